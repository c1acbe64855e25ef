"""What becomes of a grid: a function of the grid alone, which needs no store."""

from dataclasses import dataclass, field
from enum import StrEnum
from math import inf
from typing import Generic, SupportsIndex

from lifestore.analysis.cycles import Cycle
from lifestore.analysis.endings import ending_in
from lifestore.analysis.settling import Settlement
from lifestore.analysis.trace import FIRST_LOOK, Trace, affordable
from lifestore.analysis.trajectory import Trajectory
from lifestore.engine import Grid
from lifestore.engine.checks import check_count
from lifestore.engine.grid import AnyGrid, weight
from lifestore.native import policy
from lifestore.native.stepper import Stepper

# How far a fate is sought, unless told otherwise.
LOOK_AHEAD = 100_000

# On the open plane, a run of more bytes times steps than this is jumped over, up to its end.
_MOST_TRACED = 10**9
# Up to this population a grid is likely one object, which the first look settles in NumPy.
_SMALL_POPULATION = 300
# A small finite world is quicker to step than to look at, so it takes this many bytes of steps.
_LEAST_TRACED = 1_000_000
# Growth counts as steady only once ships have had time to cross the pattern, and so to be stopped.
_STEPS_A_CELL, _LEAST_AGE_OF_GROWTH = 16, 1000


class Kind(StrEnum):
    EMPTY = "empty"
    STILL_LIFE = "still life"
    OSCILLATOR = "oscillator"
    SPACESHIP = "spaceship"
    SETTLES = "settles"
    GROWS = "grows"
    UNKNOWN = "unknown"


OBJECT_KINDS = Kind.STILL_LIFE, Kind.OSCILLATOR, Kind.SPACESHIP


@dataclass(frozen=True)
class Fate(Generic[AnyGrid]):
    """`grid` is the generation `lifespan` if it settles, and otherwise the last one looked at.

    A grid that is not one of the first four kinds from the start `settles`, even if it dies out.
    """

    kind: Kind
    lifespan: int | None
    period: int | None
    grid: AnyGrid
    generation: int = field(repr=False)
    settlement: Settlement | None = field(default=None, repr=False, compare=False)
    growth_code: str | None = field(default=None, repr=False)


def of_grid(grid: Grid, limit: SupportsIndex) -> Fate[Grid]:
    stepper = Stepper()
    found = fate(Trajectory(grid, stepper), check_count(limit, "The number of steps"), since=0)
    stepper.spare_tables.clear()  # The fate keeps the stepper.
    return found


def fate(trajectory: Trajectory, limit: int, since: int, most_cells: float = inf) -> Fate[Grid]:
    """The fate within so many steps. Each generation after `since` is one step from the last.

    It is unknown if the population passes `most_cells`.
    """
    first, stepper = trajectory.generation, trajectory.stepper
    grid = trajectory[first]
    trace, last = Trace(grid, first, stepper), first + limit
    crossing = _STEPS_A_CELL * max(grid.bounds.size) if grid.bounds and not grid.size else 0
    while (age := trace.last - first) < limit + FIRST_LOOK:
        steps = max(FIRST_LOOK, age // (2 if grid.size else 4))
        if age or grid.population > _SMALL_POPULATION:
            policy.expect(trace.grid, limit)
            if grid.size:
                steps = max(steps, _LEAST_TRACED // (weight(trace.grid) + 512))
        steps = min(steps, limit + FIRST_LOOK - age)
        if grid.size is None and (skipped := steps - affordable(trace.grid, _MOST_TRACED)) > 0:
            start, steps = trace.last + skipped, steps - skipped
            trace = Trace(trajectory[start], start, stepper)
        trace.extend(steps)
        trajectory.cache.keep(trace.last, trace.grid)
        if ending := ending_in(trace, trajectory, since, proved_at=trace.last):
            found = _of_ending(ending, trace, trajectory, since)
            return found if found.generation <= last else _unknown(trajectory, last)
        may_grow = crossing and trace.last - first >= max(crossing, _LEAST_AGE_OF_GROWTH)
        if may_grow and (growth := trace.growth()):
            code = growth.apgcode if grid.rule.is_isotropic else None
            return Fate(Kind.GROWS, None, growth.period, trace.grid, trace.last, None, code)
        if trace.grid.population > most_cells:
            return _unknown(trajectory, trace.last)
    return _unknown(trajectory, last)


def _unknown(trajectory: Trajectory, last: int) -> Fate[Grid]:
    return Fate(Kind.UNKNOWN, None, None, trajectory[last], last)


def _of_ending(
    ending: Cycle | Settlement, trace: Trace, trajectory: Trajectory, since: int
) -> Fate[Grid]:
    if isinstance(ending, Settlement):
        earliest = trace.periodic_from(ending.period) or since
        lifespan = ending.lifespan(trajectory.__getitem__, earliest)
        return of_settlement(ending, lifespan, trajectory.generation)
    grid, kind = (
        trajectory[ending.start],
        Kind.STILL_LIFE if ending.period == 1 else Kind.OSCILLATOR,
    )
    if ending.start > trajectory.generation:
        kind = Kind.SETTLES
    elif grid.is_empty:
        kind = Kind.EMPTY
    return Fate(kind, ending.start, ending.period, grid, ending.start)


def of_settlement(settlement: Settlement, lifespan: int, generation: int) -> Fate[Grid]:
    """The fate of some generation of a grid that is known to settle."""
    kind = Kind.SETTLES
    if lifespan <= generation and len(settlement.velocities) == 1:
        kind = Kind.SPACESHIP if settlement.moves else Kind.OSCILLATOR
    return Fate(kind, lifespan, settlement.period, settlement.at(lifespan), lifespan, settlement)
