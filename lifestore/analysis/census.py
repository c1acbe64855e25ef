"""Counting the objects that a grid leaves behind."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from lifestore.analysis import named_objects
from lifestore.analysis.clusters import Clusters, clusters_of, tries
from lifestore.analysis.fate import Fate
from lifestore.analysis.fate import fate as fate_of
from lifestore.analysis.future import Future
from lifestore.analysis.objects import UNKNOWN, Object, objects_in
from lifestore.engine import Grid, Region, Rule, bulk
from lifestore.engine.stepping import Stepper
from lifestore.errors import listed

UNIDENTIFIED = "unidentified cluster"

# In a finite world a ship may be passing close to something, so a few later moments are tried too.
_RETRIES, _RETRY_STEPS = 6, 37
_LONGEST_WINDOW, _LONGEST_WORD = 1 << 16, 48
_GROWTH_WINDOW, _GROWTH_MARGIN, _GROWTH_STEPS = 16, 48, 10_000


def described(period: int, dx: int, dy: int, population: int) -> str:
    """Words for an object that has no apgcode."""
    if dx or dy:
        return f"period-{period} ship moving {dx},{dy}"
    return f"{population}-cell {'still life' if period == 1 else f'period-{period} oscillator'}"


@dataclass(frozen=True)
class Tally:
    """How many there are of one object. In random soups, one in `one_in` objects is such a one."""

    apgcode: str | None
    name: str | None
    count: int
    one_in: float | None = field(repr=False)
    example: Grid = field(repr=False, compare=False)
    period: int | None = field(default=None, repr=False)
    dx: int = field(default=0, repr=False, compare=False)
    dy: int = field(default=0, repr=False, compare=False)

    @property
    def label(self) -> str:
        if self.name or self.example.is_empty:
            return self.name or "growing pattern"
        figures = self.period or 1, self.dx, self.dy, self.example.population
        return self.apgcode or described(*figures)

    def __str__(self) -> str:
        name = (
            self.label if len(self.label) <= _LONGEST_WORD else f"{self.label[:_LONGEST_WORD]}..."
        )
        if "'" not in name and re.match("[A-Z][a-z]", name):
            name = name[0].lower() + name[1:]
        if self.count == 1:
            return f"{'an' if re.match('[aeioux]|11|R-', name) else 'a'} {name}"
        if not re.fullmatch(r"([-a-z]+ ){0,2}[-a-z]+[^s]", name) or re.search(
            " (and|at|on|with) ", name
        ):
            return f"{self.count:,} of {name}"
        return f"{self.count:,} {re.sub('loaf$', 'loave', name)}s"


@dataclass(frozen=True)
class Census:
    """The objects, commonest first. With no `lifespan`, they are those of a grid still changing."""

    lifespan: int | None
    objects: list[Tally]

    def in_words(self, most: int = 12) -> str:
        words = [str(tally) for tally in self.objects[:most]]
        if rest := sum(tally.count for tally in self.objects[most:]):
            words.append(f"{rest:,} more")
        return listed(words) or "nothing"

    __str__ = in_words


def of_fate(fate: Fate) -> Census:
    return Census(fate.lifespan, _tallies(objects_of(fate), fate.grid))


def objects_of(fate: Fate, stepper: Stepper | None = None) -> Counter[Object]:
    grid, stepper = fate.grid, stepper or Stepper()
    if fate.settlement:  # By then its objects are clear of one another.
        grid = fate.settlement.at(fate.settlement.generation)
    period = 1 if fate.lifespan is None else min(fate.period or 1, _LONGEST_WINDOW)
    retries = _RETRIES if grid.size and fate.lifespan is not None and period > 1 else 0
    counts = _counted(grid, period, stepper, retries)
    if fate.growth_code and counts.pop(UNKNOWN, 0):
        counts[growing_part(fate, stepper)] = 1
    return counts


def growing_part(fate: Fate, stepper: Stepper) -> Object:
    """Its code is made from populations, so it is run again without any oscillators far away."""
    clusters = clusters_of(fate.grid, _GROWTH_WINDOW, stepper)
    restless = clusters.period[clusters.cluster] == 0
    near = bulk.from_cells(fate.grid, clusters.x[restless], clusters.y[restless]).frame
    part = fate.grid.cropped(near.grown(_GROWTH_MARGIN))
    limit, most_cells = max(2 * fate.generation, _GROWTH_STEPS), 4 * fate.grid.population + 10_000
    alone = fate if part == fate.grid else fate_of(Future(part, stepper), limit, 0, most_cells)
    is_same = alone.growth_code and alone.period and (fate.period or 0) % alone.period == 0
    return Object(alone.growth_code if is_same else fate.growth_code, Grid())


def out_of_view(ships: Grid, period: int, frame: Region) -> Census:
    """Those of some objects that have no cell in a frame."""
    return Census(None, _tallies(_counted(ships, period, Stepper(), 0, frame), ships))


def _counted(
    grid: Grid, period: int, stepper: Stepper, retries: int, besides: Region | None = None
) -> Counter[Object]:
    if grid.is_empty:
        return Counter()
    clusters = _clearest(grid, period, stepper, retries)
    chosen = np.ones(len(clusters.period), np.bool_)
    if besides:
        x, y = clusters.x - besides.x, clusters.y - besides.y
        inside = (x >= 0) & (x < besides.width) & (y >= 0) & (y < besides.height)
        chosen[clusters.cluster[inside & (clusters.phase == 0)]] = False
    return objects_in(clusters, chosen, grid.rule)


def _clearest(grid: Grid, period: int, stepper: Stepper, retries: int) -> Clusters:
    """The clusters of the first window in which all repeat, or else of the one in which most do."""
    best = None
    for window, lead in tries(period):
        later = grid
        for _ in range(retries + 1 if window <= 64 else 1):
            clusters = clusters_of(later, window, stepper, lead)
            if best is None or clusters.restless_cells < best.restless_cells:
                best = clusters
            if not best.restless_cells:
                return best
            if not (clusters.dx.any() or clusters.dy.any() or period > 4 * window):
                break  # It is a longer period that is missing, and not a ship that is in the way.
            later = stepper.step(later, _RETRY_STEPS)
    assert best
    return best


def _tally(found: Object, count: int, rule: Rule) -> Tally:
    name, one_in = named_objects.known(found.apgcode, rule) or (None, None)
    name = name if found.apgcode or found.period else UNIDENTIFIED
    motion = found.period, found.dx, found.dy
    return Tally(found.apgcode, name, count, one_in, found.example, *motion)


def _tallies(counts: Counter[Object], grid: Grid) -> list[Tally]:
    tallies = [_tally(found, count, grid.rule) for found, count in counts.items()]
    return sorted(tallies, key=lambda t: (-t.count, t.name is None, t.name or t.apgcode or t.label))
