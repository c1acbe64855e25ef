"""What becomes of a grid: a function of the grid alone, which needs no store."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from math import inf
from typing import TYPE_CHECKING, Generic, SupportsIndex

from lifestore.analysis.fate.endings import ending_in
from lifestore.analysis.fate.population_log import FIRST_LOOK, PopulationLog, affordable
from lifestore.analysis.fate.settling import Decomposition
from lifestore.analysis.fate.trajectory import Trajectory
from lifestore.analysis.fate.trend import Peaks, Trend
from lifestore.engine import Grid
from lifestore.engine.checks import check_count
from lifestore.engine.grid import AnyGrid, nbytes
from lifestore.history.endings import Cycle
from lifestore.native import policy
from lifestore.native.stepper import Stepper
from lifestore.notebook import tabular

if TYPE_CHECKING:
    from lifestore.analysis.fate.sources import Source

# How far a fate is sought, unless told otherwise.
LOOK_AHEAD = 100_000

# On the open plane, a run of more bytes times steps than this is jumped over, up to its end.
_MOST_TRACED = 10**9
# Up to this population a grid is likely one object, which the first look settles in NumPy.
_SMALL_POPULATION = 300
# A small finite world is quicker to step than to look at, so it takes this many bytes of steps.
_LEAST_TRACED = 1_000_000
# In bytes times steps, for the usual limit: how far a grid that keeps to a trend is followed.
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

    A grid that is not one of the first four kinds from the start `settles`, even if it dies out.
    One that `grows` is proved to, and has `sources`. One that is `unknown` has only a `trend`.
    """

    kind: Kind
    lifespan: int | None
    period: int | None
    grid: AnyGrid
    generation: int = field(repr=False)
    decomposition: Decomposition | None = field(default=None, repr=False, compare=False)
    sources: "list[Source]" = field(default_factory=list, repr=False, compare=False)
    trend: Trend | None = field(default=None, repr=False)


def of_grid(grid: Grid, limit: SupportsIndex) -> Fate[Grid]:
    stepper = Stepper()
    found = fate(Trajectory(grid, stepper), check_count(limit, "The number of steps"), since=0)
    stepper.spare_table.drop()  # The fate keeps the stepper.
    return found


def fate(trajectory: Trajectory, limit: int, since: int) -> Fate[Grid]:
    """The fate within so many steps. Each generation after `since` is one step from the last."""
    first, last = trajectory.generation, trajectory.generation + limit
    peaks, work, age, next_search = Peaks(trajectory[first].population), 0, 0, 0
    for trace in population_logs(trajectory, limit):
        steps = trace.last - first - age
        work, age = work + nbytes(trace.grid) * steps, age + steps
        peaks.add(trace.populations, age)
        ending = ending_in(trace, trajectory, since, proved_at=trace.last)
        hint = None if ending or trace.grid.size else trace.gain_period(may_be_flat=True)
        if hint and age >= next_search:
            from lifestore.analysis.fate.source_search import seek_sources

            next_search = 2 * age
            if found := seek_sources(trace.grid, trace.last, hint, trajectory.stepper):
                if sources := [source for source in found.sources if source.output]:
                    period = sources[0].body.period
                    return Fate(Kind.GROWS, None, period, trace.grid, trace.last, sources=sources)
                parts = [*found.rest, *(source.body for source in found.sources)]
                ending = Decomposition(trace.last, parts, trajectory.stepper)
        if ending:
            settled = of_ending(ending, trace, trajectory, since)
            if settled.generation <= last:
                return settled
            break
        most_work = _MOST_WORK.get(peaks.trend, inf) * max(limit / LOOK_AHEAD, 1)
        if work > most_work and not trace.grid.size:
            last = min(last, trace.last)
            break
    return Fate(Kind.UNKNOWN, None, None, trajectory[last], last, trend=peaks.trend)


def population_logs(trajectory: Trajectory, limit: int) -> Iterator[PopulationLog]:
    """A trace at ever greater ages, up to a little past the limit."""
    first, stepper = trajectory.generation, trajectory.stepper
    grid = trajectory[first]
    trace = PopulationLog(grid, first, stepper)
    while (age := trace.last - first) < limit + FIRST_LOOK:
        steps = max(FIRST_LOOK, age // (2 if grid.size else 4))
        if age or grid.population > _SMALL_POPULATION:
            policy.expect(trace.grid, limit)
            if grid.size:
                steps = max(steps, _LEAST_TRACED // (nbytes(trace.grid) + 512))
        steps = min(steps, limit + FIRST_LOOK - age)
        if grid.size is None and (skipped := steps - affordable(trace.grid, _MOST_TRACED)) > 0:
            start, steps = trace.last + skipped, steps - skipped
            trace = PopulationLog(trajectory[start], start, stepper)
        trace.extend(steps)
        trajectory.cache.keep(trace.last, trace.grid)
        yield trace


def of_ending(
    ending: Cycle | Decomposition, trace: PopulationLog, trajectory: Trajectory, since: int
) -> Fate[Grid]:
    if isinstance(ending, Decomposition):
        earliest = trace.periodic_from(ending.period) or since
        lifespan = ending.lifespan(trajectory.__getitem__, earliest)
        return of_decomposition(ending, lifespan, trajectory.generation)
    grid = trajectory[ending.start]
    kind = Kind.STILL_LIFE if ending.period == 1 else Kind.OSCILLATOR
    if ending.start > trajectory.generation:
        kind = Kind.SETTLES
    elif grid.is_empty:
        kind = Kind.EMPTY
    return Fate(kind, ending.start, ending.period, grid, ending.start)


def of_decomposition(decomposition: Decomposition, lifespan: int, generation: int) -> Fate[Grid]:
    """The fate of some generation of a grid that is known to settle."""
    kind = Kind.SETTLES
    if lifespan <= generation and len(decomposition.velocities) == 1:
        kind = Kind.SPACESHIP if decomposition.moves else Kind.OSCILLATOR
    return Fate(
        kind, lifespan, decomposition.period, decomposition.at(lifespan), lifespan, decomposition
    )
