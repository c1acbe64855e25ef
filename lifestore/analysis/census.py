"""Counting the objects that a grid leaves behind."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Generic

import numpy as np

from lifestore.analysis.clusters import Clusters, clusters_of
from lifestore.analysis.fate import Fate
from lifestore.analysis.fate import fate as fate_of
from lifestore.analysis.objects import UNKNOWN, Object, with_apgcode
from lifestore.analysis.settling_search import tries
from lifestore.analysis.splitting import objects_in
from lifestore.analysis.trajectory import Trajectory
from lifestore.engine import Grid, Region, arrays
from lifestore.engine.grid import AnyGrid
from lifestore.native.stepper import Stepper
from lifestore.text import listed

# In a finite world a ship may be passing close to something, so a few later moments are tried too.
_RETRIES, _RETRY_STEPS = 6, 37
_LONGEST_WINDOW, _LONGEST_WORD = 1 << 16, 48
_GROWTH_WINDOW, _GROWTH_MARGIN, _GROWTH_STEPS = 16, 48, 10_000


@dataclass(frozen=True, kw_only=True)
class Tally(Object, Generic[AnyGrid]):
    """How many there are of one object."""

    count: int
    example: AnyGrid = field(repr=False, compare=False)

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
class Census(Generic[AnyGrid]):
    """The objects, commonest first. With no `lifespan`, they are those of a grid still changing."""

    lifespan: int | None
    objects: list[Tally[AnyGrid]]

    def in_words(self, most: int = 12) -> str:
        words = [str(tally) for tally in self.objects[:most]]
        if rest := sum(tally.count for tally in self.objects[most:]):
            words.append(f"{rest:,} more")
        return listed(words) or "nothing"

    __str__ = in_words


def of_fate(fate: Fate[AnyGrid]) -> Census[AnyGrid]:
    return Census(fate.lifespan, _tallies(objects_of(fate), fate.grid))


def objects_of(fate: Fate[AnyGrid], stepper: Stepper | None = None) -> Counter[Object]:
    grid: Grid = fate.grid
    stepper = stepper or Stepper()
    if fate.settlement:  # By then its objects are clear of one another.
        grid = fate.settlement.at(fate.settlement.generation)
    period = 1 if fate.lifespan is None else min(fate.period or 1, _LONGEST_WINDOW)
    retries = _RETRIES if grid.size and fate.lifespan is not None and period > 1 else 0
    counts = _counted(grid, period, stepper, retries)
    if fate.growth_code and counts.pop(UNKNOWN, 0):
        counts[growing_part(fate, stepper)] = 1
    return counts


def growing_part(fate: Fate[AnyGrid], stepper: Stepper) -> Object:
    """Its code is made from populations, so it is run again without any oscillators far away."""
    clusters = clusters_of(fate.grid, _GROWTH_WINDOW, stepper)
    restless = clusters.period[clusters.cluster] == 0
    near = arrays.from_cells(fate.grid, clusters.x[restless], clusters.y[restless]).frame
    part = fate.grid.cropped(near.grown(_GROWTH_MARGIN))
    limit, most_cells = max(2 * fate.generation, _GROWTH_STEPS), 4 * fate.grid.population + 10_000
    alone = fate if part == fate.grid else fate_of(Trajectory(part, stepper), limit, 0, most_cells)
    is_same = alone.growth_code and alone.period and (fate.period or 0) % alone.period == 0
    return with_apgcode(Object(), (alone if is_same else fate).growth_code, fate.grid.rule)


def out_of_view(ships: Grid, period: int, frame: Region) -> Census[Grid]:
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


def _tallies(counts: Counter[Object], like: AnyGrid) -> list[Tally[AnyGrid]]:
    """Their examples are grids of the class of the one that was counted."""
    plane = type(like)(rule=like.rule)
    tallies: list[Tally[AnyGrid]] = []
    for found, count in counts.items():
        facts: dict[str, Any] = vars(found) | {"example": plane | found.example}
        tallies.append(Tally(count=count, **facts))
    return sorted(tallies, key=lambda t: (-t.count, t.name is None, t.name or t.apgcode or t.label))
