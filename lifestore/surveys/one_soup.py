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
_GROWTH_WINDOW, _GROWTH_MARGIN, _GROWTH_STEPS = 16, 48, 10_000


class CutOff(StrEnum):
    """Why a soup has no lifespan."""

    GROWS = "grows"
    STEPS = "steps"
    SIZE = "size"


class SeenGrowth(NamedTuple):
    log: PopulationLog
    period: int


def follow(
    grid: Grid, limit: int, most_cells: int, stepper: Stepper
) -> Fate[Grid] | SeenGrowth | CutOff:
    trajectory = Trajectory(grid, stepper)
    least_age = (
        inf
        if grid.size
        else max(_STEPS_TO_CROSS_A_CELL * max(grid.frame.size), _LEAST_AGE_OF_GROWTH)
    )
    for log in population_logs(trajectory, limit):
        if ending := ending_in(log, trajectory, 0, proved_at=log.last):
            if (fate := of_ending(ending, log, trajectory, 0)).generation <= limit:
                return fate
            break
        if log.last >= least_age and (period := log.gain_period()):
            return SeenGrowth(log, period)
        if log.grid.population > most_cells:
            return CutOff.SIZE
    return CutOff.SIZE if trajectory[limit].population > most_cells else CutOff.STEPS


def growing_part(growth: SeenGrowth, stepper: Stepper) -> Object:
    """Its code is made from populations, so it is run again without any oscillators far away."""
    grid = growth.log.grid
    clusters = clusters_of(grid, _GROWTH_WINDOW, stepper)
    restless = clusters.period[clusters.cluster] == 0
    near = arrays.from_cells(grid, clusters.x[restless], clusters.y[restless]).frame
    if (part := grid.cropped(near.grown(_GROWTH_MARGIN))) != grid:
        limit = max(2 * growth.log.last, _GROWTH_STEPS)
        alone = follow(part, limit, 4 * grid.population + 10_000, stepper)
        if isinstance(alone, SeenGrowth) and growth.period % alone.period == 0:
            growth = alone
    return with_apgcode(
        Object(), apgcodes.of_growth(growth.log.later_half, growth.period), grid.rule
    )
