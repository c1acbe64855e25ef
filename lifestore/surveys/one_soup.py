"""Following one soup without the kernel. As in apgsearch, it is cut off once it is seen to grow."""

from enum import StrEnum
from math import inf
from typing import NamedTuple

from lifestore.analysis.fate.endings import ending_in
from lifestore.analysis.fate.look_ahead import Fate, of_ending, population_logs
from lifestore.analysis.fate.population_log import PopulationLog
from lifestore.analysis.fate.trajectory import Trajectory
from lifestore.analysis.objects import apgcodes
from lifestore.analysis.objects.clusters import clusters_of
from lifestore.analysis.objects.description import Object, with_apgcode
from lifestore.engine import Grid, arrays
from lifestore.native.stepper import Stepper

# Growth counts as steady only once ships have had time to cross the soup, and so to be stopped.
_STEPS_TO_CROSS_A_CELL, _LEAST_AGE_OF_GROWTH = 16, 1000
# The growing part is whatever does not repeat within this window, with this margin around it.
_GROWTH_WINDOW, _GROWTH_MARGIN = 16, 48
# Alone, that part gets at least so many steps and cells in which to show its growth again.
_GROWTH_STEPS, _GROWTH_CELLS = 10_000, 10_000


class CutOff(StrEnum):
    """Why a soup has no lifespan."""

    GROWS = "grows"
    STEPS = "steps"
    SIZE = "size"


class SeenGrowth(NamedTuple):
    """A population that has lately gained the same number of cells in every period."""

    log: PopulationLog
    period: int


def follow(
    grid: Grid, limit: int, most_cells: int, stepper: Stepper
) -> Fate[Grid] | SeenGrowth | CutOff:
    """Step a soup until it settles, is seen to grow, or passes the limit on steps or on cells."""
    trajectory = Trajectory(grid, stepper)
    least_age = _least_age_of_growth(grid)
    for log in population_logs(trajectory, limit):
        if ending := ending_in(log, trajectory, 0, proved_at=log.last):
            fate = of_ending(ending, log, trajectory, 0)
            if fate.generation <= limit:
                return fate
            break
        if log.last >= least_age and (period := log.gain_period()):
            return SeenGrowth(log, period)
        if log.grid.population > most_cells:
            return CutOff.SIZE
    return CutOff.SIZE if trajectory[limit].population > most_cells else CutOff.STEPS


def _least_age_of_growth(grid: Grid) -> float:
    if grid.size:  # Nothing grows for ever in a finite world.
        return inf
    return max(_STEPS_TO_CROSS_A_CELL * max(grid.frame.size), _LEAST_AGE_OF_GROWTH)


def growing_part(growth: SeenGrowth, stepper: Stepper) -> Object:
    """The object that makes a soup grow, such as a switch engine.

    Its apgcode is made from populations, which oscillators elsewhere in the ash would disturb. So
    the part that grows is cut out and run again by itself.
    """
    grid = growth.log.grid
    clusters = clusters_of(grid, _GROWTH_WINDOW, stepper)
    restless = clusters.period[clusters.cluster] == 0
    near = arrays.from_cells(grid, clusters.x[restless], clusters.y[restless]).frame
    part = grid.cropped(near.grown(_GROWTH_MARGIN))
    if part != grid:
        limit = max(2 * growth.log.last, _GROWTH_STEPS)
        alone = follow(part, limit, 4 * grid.population + _GROWTH_CELLS, stepper)
        if isinstance(alone, SeenGrowth) and growth.period % alone.period == 0:
            growth = alone
    apgcode = apgcodes.of_growth(growth.log.later_half, growth.period)
    return with_apgcode(Object(), apgcode, grid.rule)
