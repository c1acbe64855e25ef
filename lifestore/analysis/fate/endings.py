"""Looking for an ending where a population log hints at one."""

from lifestore.analysis.fate.cycles import CycleFinder
from lifestore.analysis.fate.population_log import PopulationLog
from lifestore.analysis.fate.settling import Decomposition
from lifestore.analysis.fate.settling_search import seek_decomposition
from lifestore.analysis.fate.trajectory import Trajectory
from lifestore.history.endings import Cycle


def ending_in(
    log: PopulationLog, trajectory: Trajectory, since: int, proved_at: int
) -> Cycle | Decomposition | None:
    """A grid's cycle, or the decomposition of generation `proved_at`, or None for "not yet".

    There must be no edit after generation `since`.
    """
    if repeat := log.repeat():
        earlier, later = repeat
        # The cycle finder will ask for the generation before `earlier`, and nothing steps back.
        trajectory.keep(max(earlier - 1, trajectory.generation))
        if trajectory[earlier] == trajectory[later]:
            return CycleFinder(trajectory.__getitem__, since).cycle(earlier, later)
    if log.grid.size:  # A finite world can end only in a cycle.
        return None
    if hint := log.period():
        return seek_decomposition(trajectory[proved_at], proved_at, hint, trajectory.stepper)
    return None
