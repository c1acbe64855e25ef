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

PhaseCells = tuple[Ints, Ints, Ints]
"""The phase, the x and the y of every cell in one period, in order of phase."""


@dataclass(frozen=True, kw_only=True)
class Object:
    """A kind of object. It moves `dx`, `dy` in a period, and is one in `one_in` of soups' objects.

    It has no period if it grows, or was not seen to repeat, or would not on the open plane. Under a
    rule that lacks the symmetries for an apgcode, the hash in `shape` tells it from others.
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
        if self.name:
            return self.name
        if not self.period:
            return "growing pattern"
        if self.apgcode:
            return self.apgcode
        if self.dx or self.dy:
            return f"period-{self.period} ship moving {self.dx},{self.dy}"
        kind = "still life" if self.period == 1 else f"period-{self.period} oscillator"
        return f"{self.population}-cell {kind}"


UNKNOWN = Object(name=_UNIDENTIFIED)


def heading_of(dx: int, dy: int) -> str | None:
    """A point of the compass, such as "south-east", or None for no movement."""
    points = {"north": dy < 0, "south": dy > 0, "west": dx < 0, "east": dx > 0}
    return "-".join(point for point, is_so in points.items() if is_so) or None


def with_apgcode(found: Object, apgcode: str | None, rule: Rule) -> Object:
    """An object with its code, and with the name and the rarity that go with that."""
    name, one_in = named_objects.known(apgcode, rule) or (None, None)
    return replace(found, apgcode=apgcode, name=name, one_in=one_in)


def object_of(phase: Ints, x: Ints, y: Ints, move: tuple[int, int], rule: Rule) -> Object:
    """The object that has these cells, in order of phase, and makes this move over all of them.

    The phases may cover several of its periods, as when it shares a cluster with a slower object.
    """
    phase_count = int(phase.max()) + 1
    hashes, left, top = components.shapes(phase, x, y, phase_count)
    like_the_first = np.flatnonzero(hashes == hashes[0])
    period = int(like_the_first[1]) if len(like_the_first) > 1 else phase_count
    dx, dy = (distance * period // phase_count for distance in move)
    cuts = phase.searchsorted(np.arange(period + 1))
    phases = [(x[start:stop], y[start:stop]) for start, stop in pairwise(cuts)]

    # With no apgcode, an object is known by one phase, which must be the same whichever came first.
    shown = 0 if rule.is_isotropic else int(hashes.argmin())
    shown_x, shown_y = phases[shown]
    example = arrays.from_cells(Grid(rule=rule), shown_x - left[shown], shown_y - top[shown])
    found = Object(period=period, dx=dx, dy=dy, population=example.population, example=example)
    if not rule.is_isotropic:
        return replace(found, shape=int(hashes[shown]))
    return with_apgcode(found, apgcodes.encode(period, found.population, any(move), phases), rule)


def cells_by_phase(grid: Grid, period: int) -> Iterator[tuple[Ints, Ints]]:
    """One phase at a time, since the frames of a long period may not fit in memory."""
    yield arrays.cells(grid)
    for batch in step_batches(grid, 0, period - 1):
        yield from map(arrays.cells, batch.grids)


def phases_of(grid: Grid, period: int) -> PhaseCells:
    xs, ys = zip(*cells_by_phase(grid, period), strict=True)
    return components.numbered(xs), np.concatenate(xs), np.concatenate(ys)
