"""What a grid is, as a whole: its kind, period, speed, heat, apgcode and name."""

from collections import Counter
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import gcd
from typing import SupportsIndex

from lifestore.analysis.fate import census, measures
from lifestore.analysis.fate import look_ahead as fates
from lifestore.analysis.fate.flights import Flight, flight_of, goes_round
from lifestore.analysis.fate.look_ahead import OBJECT_KINDS, Fate, Kind
from lifestore.analysis.fate.periods import least_repeat, repeat_between
from lifestore.analysis.fate.sources import Source, SourceKind
from lifestore.analysis.fate.trend import Trend
from lifestore.analysis.objects import apgcodes
from lifestore.analysis.objects.clusters import set_free
from lifestore.analysis.objects.description import Object, cells_by_phase, phases_of, with_apgcode
from lifestore.analysis.objects.motion import Repeat
from lifestore.analysis.objects.tracks import is_wrapped_as
from lifestore.engine import Grid, Rule, arrays
from lifestore.engine.checks import check_count
from lifestore.engine.grid import AnyGrid, cells_of, has_died_out, holds_tree, surface_of
from lifestore.engine.transforms import origin_for, seen_from
from lifestore.errors import LimitError
from lifestore.native.stepper import Stepper
from lifestore.notebook import tabular

# How far an object in a finite world is followed on the open plane.
_STEPS_ON_THE_PLANE = 2000
# A longer period, as of many oscillators together, is not stepped through to measure it.
_LONGEST_MEASURED = 100_000
# Strict volatility and the range of rules hold every cell of every phase, up to so many.
_MOST_CELLS = 3_000_000
# A given period has to be split into primes, which takes about a second at this size.
_LONGEST_GIVEN = 10**14
# A given period is stepped through, for its figures, up to so many cells over all phases.
_MOST_CELLS_MEASURED = 20_000_000
# No well-known starting pattern has more cells.
_LARGEST_START = 100


@tabular()
@dataclass(frozen=True)
class Emission:
    """So many of an object in each period of a source. It moves `dx`, `dy` in its own period."""

    apgcode: str | None
    name: str | None
    count: int
    dx: int
    dy: int


@tabular("speed")
@dataclass(frozen=True)
class Identity:
    """What does not apply is None. `dx` and `dy` are the movement in one period.

    All is proved but the `trend`, which is what the population did up to generation `seen_to`.
    An object has its shape back after a `period`. A finite world that holds it repeats as a whole
    after a `world_period`, from its `lifespan` on. A grid that is not back after a period that was
    given is `unknown`, and `seen_to` is that period. One that may be either a spaceship or an
    oscillator is `unknown` too, but has a `world_period`.
    """

    kind: Kind
    period: int | None = None
    dx: int | None = None
    dy: int | None = None
    lifespan: int | None = None
    apgcode: str | None = None
    name: str | None = None
    heat: float | None = None
    volatility: float | None = None
    source: SourceKind | None = None
    emits: tuple[Emission, ...] | None = None
    trend: Trend | None = None
    seen_to: int | None = None
    mod: int | None = None
    symmetry: str | None = None
    strict_volatility: float | None = None
    min_rule: str | None = None
    max_rule: str | None = None
    # An object is the same one in a world of any size.
    world_period: int | None = field(default=None, compare=False)

    @property
    def speed(self) -> str | None:
        """As in `c/4 diagonal`, `2c/5 orthogonal` or `(2,1)c/6`."""
        less, more = sorted((abs(self.dx or 0), abs(self.dy or 0)))
        if not (more and self.period):
            return None
        if less not in (0, more):
            common = gcd(more, less, self.period)
            return f"({more // common},{less // common})c/{self.period // common}"
        cells, steps = Fraction(more, self.period).as_integer_ratio()
        numerator = f"{cells}c" if cells > 1 else "c"
        fraction = f"{numerator}/{steps}" if steps > 1 else numerator
        direction = "diagonal" if less else "orthogonal"
        return f"{fraction} {direction}"


def identify(grid: Grid, fate: Fate[AnyGrid]) -> Identity:
    if fate.sources:
        return _of_sources(fate.sources, grid.rule)
    grid = seen_from(grid, origin_for(grid))
    kind, period, world_period = fate.kind, fate.period, None
    if grid.size and not has_died_out(grid):
        world_period = fate.period
        if free_object := _kind_on_the_plane(grid):
            grid, kind, period = free_object
    if kind is Kind.EMPTY:
        period = None
    found = Identity(kind, period, lifespan=fate.lifespan, world_period=world_period)
    if grid.size and (ship := _as_a_possible_ship(found, grid)):
        return ship
    if kind in OBJECT_KINDS and period:
        return _of_an_object(found, grid, period)
    seen_to = fate.generation if fate.trend else None
    return replace(found, name=_name_as_a_start(grid), trend=fate.trend, seen_to=seen_to)


def by_period(grid: Grid, period: SupportsIndex) -> Identity:
    """What a grid is if it is back after so many steps. Nothing else is looked for."""
    steps = check_count(period, "The period", least=1)
    if steps > _LONGEST_GIVEN:
        raise LimitError(f"The period cannot pass {_LONGEST_GIVEN:,}, which is the limit.")
    if has_died_out(grid):
        return Identity(Kind.EMPTY, lifespan=0)
    grid = seen_from(grid, origin_for(grid))
    repeat = least_repeat(grid, steps, Stepper())
    world_period = repeat.period if repeat and grid.size else None
    if grid.size and (free_object := _repeat_on_the_plane(grid, steps, world_period)):
        grid, repeat = free_object
    if grid.size:
        kind = Kind.OSCILLATOR if repeat and repeat.period > 1 else Kind.UNKNOWN
        ship = _as_a_possible_ship(Identity(kind, lifespan=0, world_period=world_period), grid)
        if ship and (ship.period is None or steps % ship.period == 0):
            return ship
    if repeat is None:
        return Identity(Kind.UNKNOWN, seen_to=steps)

    least, dx, dy = repeat
    kind = Kind.STILL_LIFE if least == 1 else Kind.OSCILLATOR
    found = Identity(Kind.SPACESHIP if dx or dy else kind, least, dx, dy, lifespan=0)
    found = replace(found, world_period=world_period)
    if holds_tree(grid) or _cells_in_a_phase(grid) * least > _MOST_CELLS_MEASURED:
        return found
    return _with_figures(found, grid, least)


def _as_a_possible_ship(found: Identity, grid: Grid) -> Identity | None:
    """What to say in place of what was found of a finite world, if it is or may be a spaceship."""
    period = found.world_period if found.kind is Kind.OSCILLATOR else None
    ship, is_known = flight_of(grid, period) if grid.rule.has_b0 else Flight()
    if ship:
        return replace(found, kind=Kind.SPACESHIP, period=ship.period, dx=ship.dx, dy=ship.dy)
    if period and (not is_known or goes_round(grid, period) or _may_cross_a_seam(grid, period)):
        return replace(found, kind=Kind.UNKNOWN, period=None)
    return None


def _may_cross_a_seam(grid: Grid, period: int) -> bool:
    """Whether it may be a ship that lies across a seam, which only a plain torus can set free.

    A cell that never dies shows that it stays in place. Under B0, `flight_of` decides instead.
    """
    if surface_of(grid).is_plain or grid.rule.has_b0:
        return False
    if period > _LONGEST_MEASURED:
        return True
    _, volatility = measures.heat_and_volatility(grid, period, moves=False)
    return volatility == 1


def _of_sources(sources: list[Source], rule: Rule) -> Identity:
    """The identity of the largest source, which has its name only if it is the only one."""
    source, body = sources[0], sources[0].body
    made = Counter[tuple[Object, int, int]]()
    for part in source.output:
        for each, count in census.objects_in_parts([part], body.phases.stepper).items():
            made[each, each.dx, each.dy] += count
    emits = tuple(
        Emission(each.apgcode, each.name if each.apgcode else each.label, count, dx, dy)
        for (each, dx, dy), count in made.most_common()
    )
    code = census.object_of_source(source).apgcode
    name = _name_of(code, rule) if len(sources) == 1 else None
    found = Identity(Kind.GROWS, body.period, body.dx, body.dy)
    return replace(found, apgcode=code, name=name, source=source.kind, emits=emits)


def _of_an_object(found: Identity, grid: Grid, period: int) -> Identity:
    later = Stepper().step(grid, period) if found.kind is Kind.SPACESHIP else grid
    dx, dy = later.frame.x - grid.frame.x, later.frame.y - grid.frame.y
    return _with_figures(replace(found, dx=dx, dy=dy), grid, period)


def _with_figures(found: Identity, grid: Grid, period: int) -> Identity:
    """Adds each figure that applies to an object, and that it is not too large for."""
    moves = bool(found.dx or found.dy)
    if period > _LONGEST_MEASURED or not cells_of(grid).fits_tiles:
        return found

    heat, volatility = measures.heat_and_volatility(grid, period, moves=moves)
    found = replace(found, heat=heat, volatility=volatility)
    phases = phases_of(grid, period) if _cells_in_a_phase(grid) * period <= _MOST_CELLS else None
    if phases and not moves:
        found = replace(found, strict_volatility=measures.strict_volatility(phases, period))

    # The other figures assume that the object is the same one however it is turned.
    if grid.size or not grid.rule.is_isotropic:
        return found
    if phases:
        least, greatest = measures.rule_range(phases, grid.rule)
        found = replace(found, min_rule=least, max_rule=greatest)
    pictured = () if apgcodes.is_always_oversized(grid, period) else cells_by_phase(grid, period)
    code = apgcodes.encode(period, grid.population, moves, pictured)
    name, mod = _name_of(code, grid.rule), measures.mod(grid, period)
    return replace(found, apgcode=code, name=name, mod=mod, symmetry=measures.symmetry(grid))


def _cells_in_a_phase(grid: Grid) -> int:
    """An estimate. Under B0, a phase that is nearly empty may be followed by a full one."""
    return grid.frame.area if grid.rule.has_b0 else grid.population


def _name_as_a_start(grid: Grid) -> str | None:
    is_small = 0 < grid.population <= _LARGEST_START and cells_of(grid).fits_tiles
    return _name_of(apgcodes.of_start(*arrays.cells(grid)), grid.rule) if is_small else None


def _name_of(code: str | None, rule: Rule) -> str | None:
    return with_apgcode(Object(), code, rule).name


def _kind_on_the_plane(grid: Grid) -> tuple[Grid, Kind, int] | None:
    """A finite world's cells moved to the open plane, with their kind and period there.

    None unless they are an object there, which the world's edges do not disturb.
    """
    if grid.rule.has_b0:
        return None
    free = set_free(grid, grid.rule)
    fate = fates.of_grid(free, _STEPS_ON_THE_PLANE)
    if fate.kind not in OBJECT_KINDS or not fate.period:
        return None
    if not _run_alike(grid, free, min(fate.period, _STEPS_ON_THE_PLANE)):
        return None
    return free, fate.kind, fate.period


def _repeat_on_the_plane(
    grid: Grid, given: int, world_period: int | None
) -> tuple[Grid, Repeat] | None:
    """As `_kind_on_the_plane`, for an object whose period divides a given one."""
    if grid.rule.has_b0 or grid.population > _MOST_CELLS:
        return None
    free, period, stepper = set_free(grid, grid.rule), world_period or given, Stepper()
    # Cells that the edges hold together may explode without them, so this comes before the jump.
    watched = min(period, _STEPS_ON_THE_PLANE, _MOST_CELLS // grid.population)
    if not _run_alike(grid, free, watched) or not (repeat := least_repeat(free, period, stepper)):
        return None
    # The edges may yet disturb it in the steps that were not watched, unless the world is back.
    for steps in {repeat.period} if world_period else {repeat.period, given}:
        if not is_wrapped_as(stepper.step(grid, steps), stepper.step(free, steps)):
            return None
    return free, repeat


def _run_alike(finite: Grid, free: Grid, most_steps: int) -> bool:
    """Whether some cells do the same in a finite world as on the open plane, until they repeat."""
    stepper, later = Stepper(), free
    for steps in range(1, most_steps + 1):
        finite, later = stepper.step(finite, 1), stepper.step(later, 1)
        if not is_wrapped_as(finite, later):
            return False
        if repeat_between(free, later, steps):
            break
    return True
