"""Looking for an ending, a cycle or a settlement, where a trace hints at one."""

from lifestore.analysis.fate.cycles import CycleFinder
from lifestore.analysis.fate.population_log import Trace
from lifestore.analysis.fate.settling import Settlement
from lifestore.analysis.fate.settling_search import seek_settlement
from lifestore.analysis.fate.trajectory import Trajectory
from lifestore.history.endings import Cycle


def ending_in(
    trace: Trace, trajectory: Trajectory, since: int, proved_at: int
) -> Cycle | Settlement | None:
    """Each generation after `since` is one step from the last. A settlement is of `proved_at`."""
    if repeat := trace.repeat():
        earlier, later = repeat
        # The grids that follow are then stepped to from this one.
        trajectory[max(earlier - 1, trajectory.generation)]
        if trajectory[earlier] == trajectory[later]:
            return CycleFinder(trajectory.__getitem__, since).cycle(earlier, later)
    if trace.grid.size or not (hint := trace.period()):
        return None
    return seek_settlement(trajectory[proved_at], proved_at, hint, trajectory.stepper)
