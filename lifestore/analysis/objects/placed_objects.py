"""The objects of a grid as it is, which may not have settled, each in its place.

A short window misses long periods, and a long one joins a ship to what it is about to hit. So a
cell belongs to the longest window in which its cluster repeats. What is left is tried alone.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np

from lifestore.analysis.objects import components
from lifestore.analysis.objects.clusters import (
    Clusters,
    clusters_of,
    connected,
    envelope_of,
    linked_to,
    unwrapped,
)
from lifestore.analysis.objects.description import UNKNOWN, Object, heading_of
from lifestore.analysis.objects.matching import Matcher
from lifestore.analysis.objects.tracks import (
    ObjectTrack,
    TrackTable,
    grid_of,
    tracks_in,
    tracks_of_shapes,
)
from lifestore.analysis.objects.windows import MOST_WATCHED, tries
from lifestore.engine import Grid, Ints, Location, Region, arrays
from lifestore.engine.frames import Frames
from lifestore.engine.geometry import REACH
from lifestore.engine.grid import torus_of
from lifestore.engine.transforms import light_cone
from lifestore.native.stepper import Stepper
from lifestore.notebook import Results, tabular

# A longer window is tried only if few cells are restless.
_USUAL_WINDOW = 64
# Alone, a cluster gets time enough for the common objects, if it is as small as they are.
_WINDOW_ALONE, _MOST_CELLS_ALONE = 4, 64
# The search around a part of a grid starts so far out, which is enough for a small object.
_FIRST_MARGIN = 160


@tabular("heading")
@dataclass(frozen=True, kw_only=True)
class PlacedObject:
    """An object, and the box of its live cells. With no `period`, they are cells that are none.

    It moves `dx`, `dy` in a period. One that lies across a wrapping edge reaches past it.
    """

    apgcode: str | None
    name: str | None
    x: int
    y: int
    width: int
    height: int
    dx: int
    dy: int
    period: int | None
    label: str = field(repr=False)
    cells: tuple[Location, ...] = field(repr=False)

    @property
    def region(self) -> Region:
        return Region(self.x, self.y, self.width, self.height)

    @property
    def heading(self) -> str | None:
        """Such as "south-east", or None if it stays in place."""
        return heading_of(self.dx, self.dy)


_Placed = TypeVar("_Placed", bound=PlacedObject)


def box_of(like: Grid, cells: Ints) -> Region:
    """Of cells that are in one piece. Its corner is inside the world."""
    xs, ys = cells.T.tolist()
    x, y = min(xs), min(ys)
    size = max(xs) - x + 1, max(ys) - y + 1
    if torus := torus_of(like):
        x, y = x % torus.width, y % torus.height
    return Region(x, y, *size)


def facts_of(like: Grid, cells: Ints, found: Object = UNKNOWN) -> dict[str, Any]:
    """The fields of a `PlacedObject` whose cells are in one piece."""
    inside = cells % like.size if like.size else cells
    return box_of(like, cells)._asdict() | {
        "apgcode": found.apgcode,
        "name": found.name if found.period else None,
        "dx": found.dx,
        "dy": found.dy,
        "period": found.period,
        "label": found.label,
        "cells": tuple(map(Location._make, inside.tolist())),
    }


class Contents(NamedTuple):
    """A grid's objects, and the clusters of the cells that are in none."""

    tracks: list[ObjectTrack]
    rest: list[Ints]

    def placed(self, like: Grid, clock: int = 0) -> list[PlacedObject]:
        facts = [
            facts_of(like, track.cells(clock), track.object_phases.found) for track in self.tracks
        ]
        facts += [facts_of(like, cells) for cells in self.rest]
        return in_reading_order(PlacedObject(**each) for each in facts)


def in_reading_order(found: Iterable[_Placed]) -> list[_Placed]:
    return Results(sorted(found, key=lambda each: (each.y, each.x)))


def contents_of(grid: Grid, period: int, stepper: Stepper) -> Contents:
    """The `period` is a hint of the longest that there may be. The grid's clock shows 0."""
    if grid.is_empty:
        return Contents([], [])
    return _contents(grid, *_windows_tried(grid, period, stepper), stepper)


def contents_at(grid: Grid, part: Grid, period: int, stepper: Stepper) -> Contents:
    """Those of a grid's contents that have a cell in a part of it.

    The search widens until nothing beyond it could reach the part's clusters within a window.
    """
    if part.bounds is None:
        return Contents([], [])
    searched = light_cone(grid, part.bounds, margin := _FIRST_MARGIN)
    while True:
        tried, clusters = _windows_tried(searched, period, stepper)
        if searched == grid:
            break
        steps = max(window + warm_up for window, warm_up in tried)
        linked = arrays.from_cells(grid, *linked_to(envelope_of(searched, steps), part))
        box = linked.bounds or part.bounds
        if (light_cone(grid, box, steps + REACH) - searched).is_empty:
            break
        searched |= light_cone(grid, box, margin := 2 * margin)
    tracks, rest = _contents(searched, tried, clusters, stepper)
    wanted = set(part)

    def is_wanted(cells: Ints) -> bool:
        inside = cells % grid.size if grid.size else cells
        return not wanted.isdisjoint(map(tuple, inside.tolist()))

    tracks = [track for track in tracks if is_wanted(track.cells(0))]
    return Contents(tracks, [cells for cells in rest if is_wanted(cells)])


def _windows_tried(
    grid: Grid, period: int, stepper: Stepper
) -> tuple[list[tuple[int, int]], Clusters]:
    """Each window and its lead, up to one in which all repeats, and the clusters of the last."""
    tried, restless = [], 0
    for window, warm_up in tries(period):
        if window > _USUAL_WINDOW and window * restless > MOST_WATCHED:
            break
        clusters = clusters_of(grid, window, stepper, warm_up)
        tried.append((window, warm_up))
        if not (restless := clusters.restless_cells):
            break
    return tried, clusters


def _contents(
    grid: Grid, tried: list[tuple[int, int]], clusters: Clusters, stepper: Stepper
) -> Contents:
    tracks, left = list[ObjectTrack](), grid
    for window, warm_up in reversed(tried):
        if left is not grid:
            clusters = clusters_of(left, window, stepper, warm_up)
        found = [track.moved(ticks=warm_up) for track, _ in tracks_in(clusters, grid.rule)]
        if (left := _taken(left, found, tracks)).is_empty:
            return Contents(tracks, [])
    for reach in REACH, 1:
        left = _taken(left, tracks_alone(left, stepper, reach), tracks)
    return Contents(tracks, groups_of(left))


def _taken(grid: Grid, found: list[ObjectTrack], tracks: list[ObjectTrack]) -> Grid:
    """Add those that stand in a grid to the courses, and give what is left of it."""
    which, zeros = np.arange(len(found)), np.zeros(len(found), np.int64)
    stands = TrackTable(found).stand(Matcher(Frames.of(grid)), which, zeros, zeros)
    tracks += (standing := [found[n] for n in which[stands]])
    cells = [np.zeros((0, 2), np.int64), *(track.cells(0) for track in standing)]
    return grid - grid_of(grid, np.concatenate(cells))


def tracks_alone(grid: Grid, stepper: Stepper, reach: int = REACH) -> list[ObjectTrack]:
    """The objects among the groups of a grid's cells, if each were alone."""
    groups = [cells for cells in groups_of(grid, reach) if len(cells) <= _MOST_CELLS_ALONE]
    if not groups:
        return []
    x, y = np.concatenate(groups).T
    shapes, left, top = components.shapes(components.numbered(groups), x, y, len(groups))
    _, firsts, kind = np.unique(shapes, return_index=True, return_inverse=True)
    studied = [groups[n] - (left[n], top[n]) for n in firsts]
    return [
        track.moved(int(left[n]), int(top[n]))
        for track, shape in tracks_of_shapes(studied, grid.rule, _WINDOW_ALONE, stepper)
        for n in np.flatnonzero(kind == shape)
    ]


def groups_of(grid: Grid, reach: int = REACH) -> list[Ints]:
    """The cells that are linked by being so near, each group in one piece."""
    if grid.is_empty:
        return []
    group = connected(grid, *(cells := arrays.cells(grid)), reach)
    whole = np.column_stack(unwrapped(grid, group, *cells))[group.argsort(kind="stable")]
    return np.split(whole, np.bincount(group).cumsum()[:-1])
