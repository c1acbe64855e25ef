"""What becomes of a grid: a function of the grid alone, which needs no store."""

from dataclasses import dataclass, field
from enum import StrEnum
from math import inf
from typing import SupportsIndex

from lifestore.analysis.cycles import Cycle, CycleFinder
from lifestore.analysis.future import Future
from lifestore.analysis.settling import Settlement
from lifestore.analysis.settling_search import seek_settlement
from lifestore.analysis.trace import Trace
from lifestore.engine import Grid, bulk
from lifestore.engine.limits import check_count
from lifestore.engine.stepping import Stepper

# Enough generations for a hint from the population.
FIRST_LOOK = 64
# On the open plane, a stretch of more bytes times steps than this is jumped over, up to its end.
_MOST_TRACED = 10**9
# Up to this population a grid is likely one object, which the first look settles in NumPy.
_SMALL_POPULATION = 300
# A small finite world is quicker to step than to look at, so it takes this many bytes of steps.
_LEAST_STRETCH_BYTES = 1_000_000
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


@dataclass(frozen=True)
class Fate:
    """`grid` is the generation `lifespan` if it settles, and otherwise the last one looked at.

    A grid that is not one of the first four kinds from the start `settles`, even if it dies out.
    """

    kind: Kind
    lifespan: int | None
    period: int | None
    grid: Grid
    generation: int = field(repr=False)
    settlement: Settlement | None = field(default=None, repr=False, compare=False)
    growth_code: str | None = field(default=None, repr=False)


def of_grid(grid: Grid, limit: SupportsIndex) -> Fate:
    stepper = Stepper()
    found = fate(Future(grid, stepper), check_count(limit, "The number of steps"), since=0)
    stepper.tables.clear()  # The fate keeps the stepper.
    return found


def fate(future: Future, limit: int, since: int, most_cells: float = inf) -> Fate:
    """The fate within so many steps. Each generation after `since` is one step from the last.

    It is unknown if the population passes `most_cells`.
    """
    first, stepper = future.generation, future.stepper
    grid = future[first]
    trace, last = Trace(grid, first, stepper), first + limit
    crossing = _STEPS_A_CELL * max(grid.bounds.size) if grid.bounds and not grid.size else 0
    while (age := trace.last - first) < limit + FIRST_LOOK:
        steps = max(FIRST_LOOK, age // (2 if grid.size else 4))
        if age or grid.population > _SMALL_POPULATION:
            stepper.expect(trace.grid, limit)
            if grid.size:
                steps = max(steps, _LEAST_STRETCH_BYTES // (bulk.weight(trace.grid) + 512))
        steps = min(steps, limit + FIRST_LOOK - age)
        if grid.size is None and (skipped := steps - affordable(trace.grid, _MOST_TRACED)) > 0:
            trace, steps = (
                Trace(future[trace.last + skipped], trace.last + skipped, stepper),
                steps - skipped,
            )
        trace.extend(steps)
        future.keep(trace.last, trace.grid)
        if found := _cycled(trace, future, since) or _settled(trace, future, since):
            return found if found.generation <= last else _unknown(future, last)
        may_grow = crossing and trace.last - first >= max(crossing, _LEAST_AGE_OF_GROWTH)
        if may_grow and (growth := trace.growth()):
            code = growth.apgcode if grid.rule.is_isotropic else None
            return Fate(Kind.GROWS, None, growth.period, trace.grid, trace.last, None, code)
        if trace.grid.population > most_cells:
            return _unknown(future, trace.last)
    return _unknown(future, last)


def affordable(grid: Grid, budget: int) -> int:
    """How many steps of a grid can be traced for a budget of bytes times steps."""
    return max(budget // (bulk.weight(grid) + 10_000), FIRST_LOOK)


def _unknown(future: Future, last: int) -> Fate:
    return Fate(Kind.UNKNOWN, None, None, future[last], last)


def cycle_of(trace: Trace, future: Future, since: int) -> Cycle | None:
    """The exact cycle that a trace hints at, if the grids bear it out."""
    if not (repeat := trace.repeat()):
        return None
    earlier, later = repeat
    future[max(earlier - 1, future.generation)]  # The grids that follow are stepped to from it.
    if future[earlier] != future[later]:
        return None
    return CycleFinder(future.__getitem__, since).cycle(earlier, later)


def _cycled(trace: Trace, future: Future, since: int) -> Fate | None:
    if not (cycle := cycle_of(trace, future, since)):
        return None
    grid, kind = future[cycle.start], Kind.STILL_LIFE if cycle.period == 1 else Kind.OSCILLATOR
    if cycle.start > future.generation:
        kind = Kind.SETTLES
    elif grid.is_empty:
        kind = Kind.EMPTY
    return Fate(kind, cycle.start, cycle.period, grid, cycle.start)


def _settled(trace: Trace, future: Future, since: int) -> Fate | None:
    period = None if trace.grid.size else trace.period()
    settlement = period and seek_settlement(trace.grid, trace.last, period, future.stepper)
    if not settlement:
        return None
    earliest = trace.periodic_from(settlement.period) or since
    lifespan = settlement.lifespan(future.__getitem__, earliest)
    return of_settlement(settlement, lifespan, future.generation)


def of_settlement(settlement: Settlement, lifespan: int, generation: int) -> Fate:
    """The fate of some generation of a grid that is known to settle."""
    kind = Kind.SETTLES
    if lifespan <= generation and len(settlement.velocities) == 1:
        kind = Kind.SPACESHIP if settlement.moves else Kind.OSCILLATOR
    return Fate(kind, lifespan, settlement.period, settlement.at(lifespan), lifespan, settlement)
