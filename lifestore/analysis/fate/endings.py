"""Looking for an ending, a cycle or a settlement, where a trace hints at one."""

from lifestore.analysis.fate.cycles import CycleFinder
from lifestore.analysis.fate.population_log import PopulationLog
from lifestore.analysis.fate.settling import Decomposition
from lifestore.analysis.fate.settling_search import seek_decomposition
from lifestore.analysis.fate.trajectory import Trajectory
from lifestore.history.endings import Cycle


def ending_in(
    trace: PopulationLog, trajectory: Trajectory, since: int, proved_at: int
) -> Cycle | Decomposition | None:
    """Each generation after `since` is one step from the last. A settlement is of `proved_at`."""
    if repeat := trace.repeat():
        earlier, later = repeat
        # The grids that follow are then stepped to from this one.
        trajectory[max(earlier - 1, trajectory.generation)]
        if trajectory[earlier] == trajectory[later]:
            return CycleFinder(trajectory.__getitem__, since).cycle(earlier, later)
    if trace.grid.size or not (hint := trace.period()):
        return None
    return seek_decomposition(trajectory[proved_at], proved_at, hint, trajectory.stepper)
