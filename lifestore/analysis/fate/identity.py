"""What a grid is, as a whole: its kind, period, speed, heat, apgcode and name."""

from collections import Counter
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import gcd

import numpy as np

from lifestore.analysis.fate import census, measures
from lifestore.analysis.fate import look_ahead as fates
from lifestore.analysis.fate.look_ahead import OBJECT_KINDS, Fate, Kind
from lifestore.analysis.fate.sources import Source, SourceKind
from lifestore.analysis.fate.trend import Trend
from lifestore.analysis.objects import apgcodes
from lifestore.analysis.objects.clusters import unwrapped
from lifestore.analysis.objects.description import Object, cells_by_phase, phases_of, with_apgcode
from lifestore.engine import Grid, Rule, arrays
from lifestore.engine.grid import AnyGrid, torus_of
from lifestore.native.stepper import Stepper
from lifestore.notebook import tabular

# How far an object in a finite world is followed on the open plane.
_ON_THE_PLANE = 2000
# Of a longer period, as of many oscillators together, only the length is given.
_LONGEST_MEASURED = 100_000
# What takes every cell of every phase is given only up to so many.
_MOST_CELLS = 3_000_000
# No well-known start has more.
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
    after a `world_period`, from its `lifespan` on.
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
        fraction = f"{cells if cells > 1 else ''}c{f'/{steps}' if steps > 1 else ''}"
        return f"{fraction} {'diagonal' if less else 'orthogonal'}"


def identify(grid: Grid, fate: Fate[AnyGrid]) -> Identity:
    kind, period = fate.kind, fate.period
    world_period = period if grid.size and not grid.is_empty else None
    if grid.size and not grid.is_empty and (lifted := _on_the_plane(grid)):
        grid, kind, period = lifted
    if fate.sources:
        return _of_sources(fate.sources, grid.rule)
    found = Identity(kind, None if kind is Kind.EMPTY else period, lifespan=fate.lifespan)
    found = replace(found, world_period=world_period)
    if kind in OBJECT_KINDS and period:
        return _of_an_object(found, grid, period)
    seen_to = fate.generation if fate.trend else None
    return replace(found, name=_name_as_a_start(grid), trend=fate.trend, seen_to=seen_to)


def _of_sources(sources: list[Source], rule: Rule) -> Identity:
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
    motion = body.period, body.dx, body.dy
    return Identity(Kind.GROWS, *motion, None, code, name, source=source.kind, emits=emits)


def _of_an_object(found: Identity, grid: Grid, period: int) -> Identity:
    later = grid if found.kind is not Kind.SPACESHIP else Stepper().step(grid, period)
    way = later.frame.x - grid.frame.x, later.frame.y - grid.frame.y
    found = replace(found, dx=way[0], dy=way[1])
    if period > _LONGEST_MEASURED:
        return found
    heat, volatility = measures.heat_and_volatility(grid, period)
    found = replace(found, heat=heat, volatility=None if any(way) else volatility)
    phases = phases_of(grid, period) if grid.population * period <= _MOST_CELLS else None
    if phases and not any(way):
        found = replace(found, strict_volatility=measures.strict_volatility(phases, period))
    if grid.size or not grid.rule.is_isotropic:
        return found
    if phases:
        least, greatest = measures.rule_range(phases, grid.rule)
        found = replace(found, min_rule=least, max_rule=greatest)
    code = apgcodes.encode(period, grid.population, any(way), cells_by_phase(grid, period))
    name, mod = _name_of(code, grid.rule), measures.mod(grid, period)
    return replace(found, apgcode=code, name=name, mod=mod, symmetry=measures.symmetry(grid))


def _name_as_a_start(grid: Grid) -> str | None:
    is_small = 0 < grid.population <= _LARGEST_START
    return _name_of(apgcodes.of_start(*arrays.cells(grid)), grid.rule) if is_small else None


def _name_of(code: str | None, rule: Rule) -> str | None:
    return with_apgcode(Object(), code, rule).name


def _on_the_plane(grid: Grid) -> tuple[Grid, Kind, int] | None:
    """A finite world's cells, their kind and period, if they are an object that it leaves free."""
    as_one_cluster = np.zeros(grid.population, np.int64)
    x, y = unwrapped(grid, as_one_cluster, *arrays.cells(grid))
    lifted = later = arrays.from_cells(Grid(rule=grid.rule), x, y)
    fate, stepper = fates.of_grid(lifted, _ON_THE_PLANE), Stepper()
    if fate.kind not in OBJECT_KINDS or not fate.period:
        return None
    for _ in range(min(fate.period, _ON_THE_PLANE)):
        grid, later = stepper.step(grid, 1), stepper.step(later, 1)
        x, y = arrays.cells(later)
        if torus := torus_of(grid):
            x, y = x % torus.width, y % torus.height
        if grid.population != len(x) or arrays.from_cells(grid, x, y) != grid:
            return None
    return lifted, fate.kind, fate.period
