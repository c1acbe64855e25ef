"""The figures that Life's catalogues give for an object on the open plane, or for a cycle."""

from itertools import pairwise, product

import numpy as np

from lifestore.analysis.fate.cycles import prime_factors
from lifestore.analysis.objects import components
from lifestore.analysis.objects.description import Phases
from lifestore.engine import Grid, Rule, neighbourhoods, rule_text
from lifestore.engine.geometry import TURNS
from lifestore.engine.grid import blank_like
from lifestore.engine.transforms import at_the_origin, turned
from lifestore.native.stepper import Stepper
from lifestore.native.tile_runs import step_batches

_CELLS_AT_ONCE = 200_000


def heat_and_volatility(grid: Grid, period: int) -> tuple[float, float]:
    """The births and deaths in an average step, and the share of its cells that ever change."""
    changes, flipped = 0, blank_like(grid)
    before = grid
    for batch in step_batches(grid, 0, period):
        changes += sum(batch.births) + sum(batch.deaths)
        flipped |= batch.grids.flips(before).envelope()
        before = batch.last_grid
    return changes / period, flipped.population / (flipped | grid).population


def strict_volatility(phases: Phases, period: int) -> float:
    """Among the cells that ever live, the share that have no shorter period than the whole."""
    phase, x, y = phases
    cells, cell = np.unique(components.Points(y, x).keys, return_inverse=True)
    lives, is_strict = np.sort(cell * period + phase), np.full(len(cells), period > 1)
    for factor in set(prime_factors(period)):
        sooner = cell * period + (phase + period // factor) % period
        differs = lives.take(lives.searchsorted(sooner), mode="clip") != sooner
        is_strict &= np.bincount(cell[differs], minlength=len(cells)) > 0
    return float(is_strict.mean())


def mod(grid: Grid, period: int) -> int:
    """The fewest steps after which an object is itself again, perhaps turned or flipped."""
    images = {at_the_origin(turned(grid, turn)) for turn in TURNS}
    # Any turn comes full circle when it is made twice or four times.
    sooner = (period // times for times in (4, 2) if period % times == 0)
    return next((n for n in sooner if at_the_origin(Stepper().step(grid, n)) in images), period)


def symmetry(grid: Grid) -> str:
    """In Catagolue's names. Stepping keeps every symmetry, so all of an object's phases have it."""
    home = at_the_origin(grid)
    kept = [turn for turn in TURNS if at_the_origin(turned(grid, turn)) == home]
    mirrors = [turn for turn in kept if (turn.across == turn.down) == turn.swaps]
    # The digit says where the middle is: 1 in a cell, 2 between two, 4 between four.
    across, down = (2 - side % 2 for side in home.frame.size)
    if not mirrors:
        return "C1" if len(kept) == 1 else f"C{len(kept)}_{across * down}"
    if len(kept) == len(TURNS):
        return f"D8_{across * down}"
    if len(kept) == 4:
        return f"D4_{'x' if mirrors[0].swaps else '+'}{across * down}"
    return "D2_x" if mirrors[0].swaps else f"D2_+{across if mirrors[0].across < 0 else down}"


def rule_range(phases: Phases, rule: Rule) -> tuple[str, str]:
    """The least and the greatest isotropic rule in which an object runs just the same."""
    occurs = neighbourhoods.BLOCKS == 0
    cuts = np.unique(phases[0].searchsorted(phases[0][::_CELLS_AT_ONCE]))
    for start, stop in pairwise([*cuts.tolist(), len(phases[0])]):
        points = components.Points(*(axis[start:stop] for axis in phases))
        offsets = [points.shift((0, *offset)) for offset in product((-1, 0, 1), repeat=2)]
        middle = np.unique(np.add.outer(points.keys, offsets).ravel(), return_inverse=True)[1]
        occurs[np.bincount(middle, np.tile(1 << np.arange(9), stop - start)).astype(int)] = True
    matters = occurs[neighbourhoods.symmetries()].any(axis=0)
    least, greatest = rule.outcomes & matters, rule.outcomes | ~matters
    return rule_text.spelling_of(least), rule_text.spelling_of(greatest)
