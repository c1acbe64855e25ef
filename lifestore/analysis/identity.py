"""What a grid is, as a whole: its kind, period, speed, heat, apgcode and name."""

from dataclasses import dataclass, replace
from fractions import Fraction
from math import gcd

import numpy as np

from lifestore.analysis import apgcodes
from lifestore.analysis import fate as fates
from lifestore.analysis.clusters import in_one_piece
from lifestore.analysis.fate import OBJECT_KINDS, Fate, Kind
from lifestore.analysis.objects import Object, with_apgcode
from lifestore.engine import Edges, Grid, Rule, arrays
from lifestore.engine.grid import AnyGrid
from lifestore.native.leaps import stretches
from lifestore.native.stepper import Stepper

# How far an object in a finite world is followed on the open plane.
_ON_THE_PLANE = 2000
# Of a longer period, as of many oscillators together, only the length is given.
_LONGEST_MEASURED = 100_000


@dataclass(frozen=True)
class Identity:
    """What does not apply is None. `dx` and `dy` are the movement in one period.

    `heat` is the births and deaths in an average generation. `volatility` is the share of the
    cells that ever live which also ever die.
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
    if grid.size and not grid.is_empty and (lifted := _on_the_plane(grid)):
        grid, kind, period = lifted
    if kind is Kind.EMPTY:
        return Identity(kind, lifespan=fate.lifespan)
    if kind not in OBJECT_KINDS or not period or period > _LONGEST_MEASURED:
        return _named(Identity(kind, period, lifespan=fate.lifespan), fate.growth_code, grid.rule)

    phases, changes, ever, always = [], 0, grid, grid
    for stretch in stretches(grid, 0, period):
        changes += sum(stretch.births) + sum(stretch.deaths)
        for later in stretch.grids:
            ever, always = ever | later, always & later
            phases.append(arrays.cells(later))
    way = later.frame.x - grid.frame.x, later.frame.y - grid.frame.y
    has_code = grid.size is None and grid.rule.is_isotropic
    code = apgcodes.encode(phases, moves=any(way)) if has_code else None
    volatility = None if kind is Kind.SPACESHIP else 1 - always.population / ever.population
    found = Identity(
        kind, period, *way, fate.lifespan, heat=changes / period, volatility=volatility
    )
    return _named(found, code, grid.rule)


def _named(identity: Identity, apgcode: str | None, rule: Rule) -> Identity:
    return replace(identity, apgcode=apgcode, name=with_apgcode(Object(), apgcode, rule).name)


def _on_the_plane(grid: Grid) -> tuple[Grid, Kind, int] | None:
    """A finite world's cells, their kind and period, if they are an object that it leaves free."""
    assert grid.size
    x, y = arrays.cells(grid)
    if grid.edges is Edges.WRAP:
        as_one = np.zeros_like(x)
        x, y = in_one_piece(as_one, x, grid.size.width), in_one_piece(as_one, y, grid.size.height)
    lifted = later = arrays.from_cells(Grid(rule=grid.rule), x, y)
    fate, stepper = fates.of_grid(lifted, _ON_THE_PLANE), Stepper()
    if fate.kind not in OBJECT_KINDS or not fate.period:
        return None
    for _ in range(min(fate.period, _ON_THE_PLANE)):
        grid, later = stepper.step(grid, 1), stepper.step(later, 1)
        x, y = arrays.cells(later)
        if grid.size and grid.edges is Edges.WRAP:
            x, y = x % grid.size.width, y % grid.size.height
        if grid.population != len(x) or arrays.from_cells(grid, x, y) != grid:
            return None
    return lifted, fate.kind, fate.period
