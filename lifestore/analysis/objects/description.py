"""An object, and what is known of it. A census, an identity and a survey all draw on this."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from lifestore.analysis.objects import apgcodes, components, named_objects
from lifestore.engine import Grid, Ints, Rule, arrays
from lifestore.native.tile_runs import step_batches

_UNIDENTIFIED = "unidentified cluster"
_NO_CELLS = Grid()

Phases = tuple[Ints, Ints, Ints]
"""The phase, the x and the y of every cell in one period, in order of phase."""


@dataclass(frozen=True, kw_only=True)
class Object:
    """In random soups, one in `one_in` objects is such a one. It moves `dx`, `dy` in a period.

    With no period, it grows, or was not seen to repeat, or would not on the open plane. Under a
    rule that lacks the symmetries for an apgcode, its `shape` tells it from others.
    """

    apgcode: str | None = None
    name: str | None = None
    one_in: float | None = field(default=None, repr=False)
    period: int | None = field(default=None, repr=False)
    shape: int = field(default=0, repr=False)
    dx: int = field(default=0, repr=False, compare=False)
    dy: int = field(default=0, repr=False, compare=False)
    population: int = field(default=0, repr=False, compare=False)
    example: Grid = field(default=_NO_CELLS, repr=False, compare=False)

    @property
    def label(self) -> str:
        """Its name, or else its apgcode, or else some words."""
        if self.name or not self.period:
            return self.name or "growing pattern"
        if self.apgcode:
            return self.apgcode
        if self.dx or self.dy:
            return f"period-{self.period} ship moving {self.dx},{self.dy}"
        kind = "still life" if self.period == 1 else f"period-{self.period} oscillator"
        return f"{self.population}-cell {kind}"


UNKNOWN = Object(name=_UNIDENTIFIED)


def heading_of(dx: int, dy: int) -> str | None:
    points = {"north": dy < 0, "south": dy > 0, "west": dx < 0, "east": dx > 0}
    return "-".join(point for point, is_so in points.items() if is_so) or None


def with_apgcode(found: Object, apgcode: str | None, rule: Rule) -> Object:
    """An object with its code, and with the name and the rarity that go with that."""
    name, one_in = named_objects.known(apgcode, rule) or (None, None)
    return replace(found, apgcode=apgcode, name=name, one_in=one_in)


def object_of(phase: Ints, x: Ints, y: Ints, way: tuple[int, int], rule: Rule) -> Object:
    """From its cells in order of phase. They may go round several periods, and move some way."""
    shape, left, top = components.shapes(phase, x, y, int(phase.max()) + 1)
    period = int(next(iter(np.flatnonzero(shape[1:] == shape[0]) + 1), len(shape)))
    dx, dy = (distance * period // len(shape) for distance in way)
    cuts = phase.searchsorted(np.arange(period + 1))
    phases = [(x[a:b], y[a:b]) for a, b in pairwise(cuts)]
    n = 0 if rule.is_isotropic else int(shape.argmin())  # With no code, one phase stands for it.
    example = arrays.from_cells(Grid(rule=rule), phases[n][0] - left[n], phases[n][1] - top[n])
    found = Object(period=period, dx=dx, dy=dy, population=example.population, example=example)
    if rule.is_isotropic:
        code = apgcodes.encode(period, found.population, any(way), phases)
        return with_apgcode(found, code, rule)
    return replace(found, shape=int(shape[n]))


def cells_by_phase(grid: Grid, period: int) -> Iterator[tuple[Ints, Ints]]:
    yield arrays.cells(grid)
    for batch in step_batches(grid, 0, period - 1):
        yield from map(arrays.cells, batch.grids)


def phases_of(grid: Grid, period: int) -> Phases:
    xs, ys = zip(*cells_by_phase(grid, period), strict=True)
    return components.numbered(xs), np.concatenate(xs), np.concatenate(ys)
