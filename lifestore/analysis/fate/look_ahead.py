"""What becomes of a grid: a function of the grid alone, which needs no store.

The grid is stepped in ever longer runs, while a population log is kept. After each run:

1. If the log hints at a cycle, or that the grid has settled, we try to prove that.
2. If the population gains the same in each period, we try to prove that it has sources.
3. If it keeps growing with no proof, and has cost too much already, we give up early.

A grid's age is the number of steps since the search began. Work is counted in bytes times steps.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from math import inf
from typing import TYPE_CHECKING, Generic, SupportsIndex

from lifestore.analysis.fate import LOOK_AHEAD
from lifestore.analysis.fate.endings import ending_in
from lifestore.analysis.fate.population_log import FIRST_LOOK, PopulationLog, affordable
from lifestore.analysis.fate.settling import Decomposition
from lifestore.analysis.fate.trajectory import Trajectory
from lifestore.analysis.fate.trend import Peaks, Trend
from lifestore.engine import Grid
from lifestore.engine.checks import check_count
from lifestore.engine.grid import AnyGrid, has_died_out, nbytes
from lifestore.engine.transforms import origin_for, put_back
from lifestore.history.endings import Cycle
from lifestore.native import policy
from lifestore.native.stepper import Stepper
from lifestore.notebook import tabular

if TYPE_CHECKING:
    from lifestore.analysis.fate.growth import Growth
    from lifestore.analysis.fate.sources import Source
    from lifestore.analysis.fate.streams import Stream

# On the open plane, only so much work at the end of each run is logged. The rest is jumped over.
_MOST_LOGGED = 10**9
# Up to this population a grid is likely one object, so its first run does not load a kernel.
_SMALL_POPULATION = 300
# A small finite world is quicker to step than to look at, so each run is at least this much work.
_LEAST_LOGGED = 1_000_000
# The work after which a grid that keeps to a trend is given up. A higher limit raises it in step.
_MOST_WORK = {Trend.QUADRATIC: 10**9, Trend.LINEAR: 4 * 10**9}


class Kind(StrEnum):
    EMPTY = "empty"
    STILL_LIFE = "still life"
    OSCILLATOR = "oscillator"
    SPACESHIP = "spaceship"
    SETTLES = "settles"
    GROWS = "grows"
    UNKNOWN = "unknown"


OBJECT_KINDS = Kind.STILL_LIFE, Kind.OSCILLATOR, Kind.SPACESHIP


@tabular()
@dataclass(frozen=True)
class Fate(Generic[AnyGrid]):
    """`grid` is the generation `lifespan` if it settles, and otherwise the last one looked at.

    A grid `settles`, even if it dies out, unless it is empty or one object from the start. One that
    `grows` is proved to. It has a `growth`. One that is `unknown` has only a `trend`.
    """

    kind: Kind
    lifespan: int | None
    period: int | None
    grid: AnyGrid
    generation: int = field(repr=False)
    decomposition: Decomposition | None = field(default=None, repr=False, compare=False)
    growth: "Growth | None" = field(default=None, repr=False, compare=False)
    trend: Trend | None = field(default=None, repr=False)
    _remains: "list[Stream] | None" = field(default=None, repr=False, compare=False)

    @property
    def sources(self) -> "list[Source]":
        return self.growth.sources if self.growth else []


def of_grid(grid: Grid, limit: SupportsIndex) -> Fate[Grid]:
    stepper = Stepper()
    found = fate_anywhere(Trajectory(grid, stepper), check_count(limit, "The number of steps"), 0)
    stepper.spare_table.drop()  # The fate keeps the stepper.
    return found


def fate_anywhere(trajectory: Trajectory, limit: int, since: int) -> Fate[Grid]:
    """As `fate`, but a small pattern that is far away is studied from an origin beside it.

    The fate's grid is put back in its place. Its decomposition or growth stays as seen from there.
    """
    origin = origin_for(trajectory[trajectory.generation])
    found = fate(trajectory.seen_from(origin), limit, since)
    return replace(found, grid=put_back(found.grid, origin))


def fate(
    trajectory: Trajectory, limit: int, since: int, progress: Callable[[int], None] | None = None
) -> Fate[Grid]:
    """The fate within so many steps. There must be no edit after generation `since`."""
    first, last = trajectory.generation, trajectory.generation + limit
    peaks = Peaks(trajectory[first].population)
    age = work = next_source_search = 0
    for log in population_logs(trajectory, limit):
        if progress:
            progress(log.last)
        steps = log.last - first - age
        age += steps
        work += nbytes(log.grid) * steps
        peaks.add(log.populations, age)
        is_open = log.grid.size is None

        ending = ending_in(log, trajectory, since, proved_at=log.last)
        may_have_sources = is_open and not ending and age >= next_source_search
        if may_have_sources and (hint := log.gain_period(may_be_flat=True)):
            from lifestore.analysis.fate.source_search import seek_sources

            next_source_search = 2 * age  # The search is costly, so it is made ever more seldom.
            found = seek_sources(log.grid, log.last, hint, trajectory.stepper)
            if not isinstance(found, Decomposition | None):
                period = found.sources[0].body.period
                return Fate(Kind.GROWS, None, period, log.grid, log.last, growth=found)
            ending = found
        if ending:
            settled = of_ending(ending, log, trajectory, since)
            if settled.generation <= last:
                return settled
            break

        most_work = _MOST_WORK.get(peaks.trend, inf) * max(limit / LOOK_AHEAD, 1)
        if is_open and work > most_work:
            last = min(last, log.last)
            break
    return Fate(Kind.UNKNOWN, None, None, trajectory[last], last, trend=peaks.trend)


def population_logs(trajectory: Trajectory, limit: int) -> Iterator[PopulationLog]:
    """The population log after each of ever longer runs, up to a little past the limit."""
    first, stepper = trajectory.generation, trajectory.stepper
    grid = trajectory[first]
    log = PopulationLog(grid, first, stepper)
    # A grid that settles right at the limit needs some more generations to show it.
    final_age = limit + FIRST_LOOK
    while (age := log.last - first) < final_age:
        steps = max(FIRST_LOOK, age // (2 if grid.size else 4))
        may_be_one_object = age == 0 and grid.population <= _SMALL_POPULATION
        if not may_be_one_object:
            policy.expect(log.grid, limit)
            if grid.size:
                steps = max(steps, _LEAST_LOGGED // (nbytes(log.grid) + 512))
        steps = min(steps, final_age - age)

        logged = steps if grid.size else min(steps, affordable(log.grid, _MOST_LOGGED))
        if logged < steps:
            start = log.last + steps - logged
            log = PopulationLog(trajectory[start], start, stepper)
        log.extend(logged)
        trajectory.cache.keep(log.last, log.grid)
        yield log


def of_ending(
    ending: Cycle | Decomposition, log: PopulationLog, trajectory: Trajectory, since: int
) -> Fate[Grid]:
    if isinstance(ending, Decomposition):
        earliest = log.periodic_from(ending.period) or since
        lifespan = ending.lifespan(trajectory.__getitem__, earliest)
        return of_decomposition(ending, lifespan, trajectory.generation)
    grid = trajectory[ending.start]
    if ending.start > trajectory.generation:
        kind = Kind.SETTLES
    elif has_died_out(grid):
        kind = Kind.EMPTY
    else:
        kind = Kind.STILL_LIFE if ending.period == 1 else Kind.OSCILLATOR
    return Fate(kind, ending.start, ending.period, grid, ending.start)


def of_decomposition(decomposition: Decomposition, lifespan: int, generation: int) -> Fate[Grid]:
    """The fate of some generation of a grid that is known to settle."""
    kind = Kind.SETTLES
    if lifespan <= generation and len(decomposition.velocities) == 1:
        kind = Kind.SPACESHIP if decomposition.moves else Kind.OSCILLATOR
    return Fate(
        kind, lifespan, decomposition.period, decomposition.at(lifespan), lifespan, decomposition
    )


def remains_of(fate: Fate[AnyGrid]) -> "list[Stream] | None":
    """All that is left of a grid whose sources an edit has stopped, and None for any other."""
    return fate._remains
