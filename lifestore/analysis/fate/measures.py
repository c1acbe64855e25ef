"""The figures that Life's catalogues give for an object on the open plane, or for a cycle."""

from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

from lifestore.analysis.fate.cycles import prime_factors
from lifestore.analysis.objects import components
from lifestore.analysis.objects.description import PhaseCells
from lifestore.engine import Grid, Rule, neighbourhoods, rule_text
from lifestore.engine.frames import flips
from lifestore.engine.geometry import TURNS
from lifestore.engine.grid import blank_like
from lifestore.engine.transforms import at_the_origin, turned
from lifestore.native.stepper import Stepper
from lifestore.native.tile_runs import step_batches

_CELLS_AT_ONCE = 200_000


def heat_and_volatility(grid: Grid, period: int, *, moves: bool) -> tuple[float, float | None]:
    """The births and deaths in an average step, and the fraction of cells that ever change.

    A ship has no such fraction.
    """
    changes, flipped = 0, blank_like(grid)
    before = grid
    for batch in step_batches(grid, 0, period):
        changes += sum(batch.births) + sum(batch.deaths)
        if not moves:
            flipped |= flips(batch.grids, before).in_tiles().envelope()
        before = batch.last_grid
    return changes / period, None if moves else flipped.population / (flipped | grid).population


def strict_volatility(phases: PhaseCells, period: int) -> float:
    """Among the cells that ever live, the fraction that have no shorter period than the whole."""
    phase, x, y = phases
    cells, cell = np.unique(components.Points(y, x).keys, return_inverse=True)
    # One number for each cell in each phase in which it lives.
    alive = np.sort(cell * period + phase)
    has_full_period = np.full(len(cells), period > 1)
    # Any shorter period divides one of these.
    for shorter in {period // factor for factor in prime_factors(period)}:
        later = cell * period + (phase + shorter) % period
        is_dead_later = alive.take(alive.searchsorted(later), mode="clip") != later
        has_full_period &= np.bincount(cell[is_dead_later], minlength=len(cells)) > 0
    return float(has_full_period.mean())


def mod(grid: Grid, period: int) -> int:
    """The fewest steps after which an object is itself again, perhaps turned or flipped."""
    images = {at_the_origin(turned(grid, turn)) for turn in TURNS}
    # Any turn comes full circle when it is made twice or four times.
    for times in 4, 2:
        steps, remainder = divmod(period, times)
        if not remainder and at_the_origin(Stepper().step(grid, steps)) in images:
            return steps
    return period


def symmetry(grid: Grid) -> str:
    """In Catagolue's names. Stepping keeps every symmetry, so all of an object's phases have it."""
    home = at_the_origin(grid)
    kept = [turn for turn in TURNS if at_the_origin(turned(grid, turn)) == home]
    # Swapping the axes is a reflection, and so is reversing just one. The two together rotate.
    mirrors = [turn for turn in kept if turn.swaps != (turn.across != turn.down)]
    # The digit says where the middle is: 1 in a cell, 2 between two, 4 between four.
    across, down = (2 - side % 2 for side in home.frame.size)
    if not mirrors:
        return "C1" if len(kept) == 1 else f"C{len(kept)}_{across * down}"
    if len(kept) == len(TURNS):
        return f"D8_{across * down}"
    if len(kept) == 4:
        return f"D4_{'x' if mirrors[0].swaps else '+'}{across * down}"
    if mirrors[0].swaps:
        return "D2_x"
    return f"D2_+{across if mirrors[0].across < 0 else down}"


def rule_range(phases: PhaseCells, rule: Rule) -> tuple[str, str]:
    """The least and the greatest isotropic rule in which an object runs just the same.

    Only the 3x3 blocks that occur in it matter. For all the others, the least rule gives a dead
    cell and the greatest a live one.
    """
    matters = _blocks_that_occur(phases)[neighbourhoods.symmetries()].any(axis=0)
    least, greatest = rule.outcomes & matters, rule.outcomes | ~matters
    return rule_text.spelling_of(least), rule_text.spelling_of(greatest)


def _blocks_that_occur(phases: PhaseCells) -> NDArray[np.bool_]:
    """For each of the 512 blocks of 3x3 cells, whether it is anywhere in any phase."""
    phase, x, y = phases
    occurs: NDArray[np.bool_] = neighbourhoods.BLOCKS == 0  # The empty block always does.
    # To save memory the cells are taken in batches, each of whole phases.
    cuts = np.unique(phase.searchsorted(phase[::_CELLS_AT_ONCE]))
    for start, stop in pairwise([*cuts.tolist(), len(phase)]):
        points = components.Points(phase[start:stop], x[start:stop], y[start:stop])
        # Each live cell adds one bit to each of the nine blocks that it is in.
        offsets = [points.shift((0, *offset)) for offset in product((-1, 0, 1), repeat=2)]
        middles = np.add.outer(points.keys, offsets).ravel()
        bits = np.tile(1 << np.arange(9), stop - start)
        _, block = np.unique(middles, return_inverse=True)
        occurs[np.bincount(block, weights=bits).astype(int)] = True
    return occurs
