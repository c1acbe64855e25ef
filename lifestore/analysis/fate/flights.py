"""Whether the cells of a finite world are a spaceship, where they cannot simply be set free.

Empty space comes alive under a rule with B0, so an object is the cells that differ from a
background, which is all dead or all alive. Those cells can be stepped on the open plane, by a rule
without B0 that depends on the background. They are followed for as long as the world does the same.
"""

from typing import NamedTuple

import numpy as np

from lifestore.analysis.fate.cycles import prime_factors
from lifestore.analysis.fate.periods import repeat_between
from lifestore.analysis.objects.clusters import set_free
from lifestore.analysis.objects.motion import Repeat
from lifestore.analysis.objects.tracks import is_wrapped_as
from lifestore.engine import Grid, Rule, arrays, rule_text
from lifestore.engine.grid import torus_of
from lifestore.engine.transforms import inverted
from lifestore.native.stepper import Stepper

# Cells are followed for at most so many steps, and for at most so many cells in all of those.
_MOST_STEPS, _MOST_CELLS = 2000, 20_000_000
# A larger torus is not compared with its own shifts, for lack of memory.
_LARGEST_SHIFTED = 2048 * 2048


class Flight(NamedTuple):
    """`ship` is how the cells fly, if they do. Unless that `is_known`, they may fly anyway."""

    ship: Repeat | None = None
    is_known: bool = True


def flight_of(grid: Grid, world_period: int | None) -> Flight:
    """The `world_period` is given if the whole world is known to be back after so many steps."""
    background = first_background = 2 * grid.population > grid.frame.area
    cells = inverted(grid) if background else grid
    if cells.is_empty:
        return Flight()
    steps = min(world_period or _MOST_STEPS, _MOST_STEPS, _MOST_CELLS // cells.population)
    if not steps:
        return Flight(is_known=False)

    rules = {state: _seen_against(grid.rule, state) for state in (False, True)}
    free = first = set_free(cells, Rule([], []))
    stepper = Stepper()
    for step in range(1, steps + 1):
        rule, background = rules[background]
        free = stepper.step(arrays.from_cells(Grid(rule=rule), *arrays.cells(free)), 1)
        grid = stepper.step(grid, 1)
        if free.is_empty or not is_wrapped_as(inverted(grid) if background else grid, free):
            # Only on a plain torus is a ship sure to look the same as it crosses an edge.
            return Flight(is_known=bool(torus_of(grid)))
        later = arrays.from_cells(first, *arrays.cells(free))
        if background == first_background and (repeat := repeat_between(first, later, step)):
            return Flight(repeat if repeat.moves else None)
    return Flight(is_known=steps == world_period)


def goes_round(grid: Grid, period: int) -> bool:
    """Whether a torus with this least period moves as a whole, as a ship does that touches itself.

    It then has its shape back in another place after a part of the period. Half a period does not
    count, since a shift that is undone by making it again has no direction.
    """
    if not torus_of(grid) or grid.frame.area > _LARGEST_SHIFTED:
        return False
    parts = {4 if prime == 2 else prime for prime in prime_factors(period)}
    later = (Stepper().step(grid, period // part) for part in parts if period % part == 0)
    return any(_is_shifted(grid, each) for each in later)


def _is_shifted(grid: Grid, other: Grid) -> bool:
    if grid.population != other.population:
        return False
    own, others = (np.fft.rfft2(each.to_numpy().astype(float)) for each in (grid, other))
    # For every shift at once, how many live cells the two then share.
    shared = np.fft.irfft2(own.conj() * others, grid.frame.size[::-1])
    return bool(round(shared.max()) == grid.population)


def _seen_against(rule: Rule, background: bool) -> tuple[Rule, bool]:
    """The rule of the cells that differ from a background, and the background a step later."""
    # Inverting every cell of a 3x3 block reverses the order of the 512 blocks.
    outcomes = rule.outcomes[::-1] if background else rule.outcomes
    next_background = bool(outcomes[0])
    return Rule.of(rule_text.spelling_of(outcomes ^ next_background)), next_background
