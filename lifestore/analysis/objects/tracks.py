"""Objects in their places, where each would be after any steps, and whether it stands there.

An object stands in a grid if its cells live, and no other live cell touches them.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifestore.analysis.objects.clusters import Clusters, clusters_alone, laid_out_at
from lifestore.analysis.objects.description import Object
from lifestore.analysis.objects.matching import Matcher
from lifestore.analysis.objects.splitting import objects_by_shape
from lifestore.engine import Grid, Ints, Region, Rule, arrays
from lifestore.engine.grid import torus_of
from lifestore.native.stepper import Stepper

_CELLS_AT_ONCE = 1 << 17


class ObjectPhases:
    """An object wherever it lies. Each phase is a row of x and y for each live cell."""

    def __init__(self, found: Object, phases: list[Ints]) -> None:
        self.found, self.phases, self.period = found, phases, len(phases)
        self.way = np.array([found.dx, found.dy])
        self.halos = [_halo_of(cells) for cells in phases]


def _halo_of(cells: Ints) -> Ints:
    """The dead cells that touch some live ones."""
    around = set(map(tuple, arrays.with_neighbours(cells).tolist()))
    return np.array(list(around.difference(map(tuple, cells.tolist()))))


class ObjectTrack(NamedTuple):
    """An object whose phase 0 is at x, y when the clock shows `start`. A step is one tick."""

    object_phases: ObjectPhases
    x: int
    y: int
    start: int = 0

    def cells(self, clock: int) -> Ints:
        """On a torus, they are in one piece and may lie anywhere past its edges."""
        laps, phase = divmod(clock - self.start, self.object_phases.period)
        cells: Ints = (
            self.object_phases.phases[phase] + laps * self.object_phases.way + (self.x, self.y)
        )
        return cells

    def moved(self, dx: int = 0, dy: int = 0, *, ticks: int = 0) -> "ObjectTrack":
        """The same so far away, and so many ticks later."""
        return ObjectTrack(self.object_phases, self.x + dx, self.y + dy, self.start + ticks)


def grid_of(like: Grid, cells: Ints) -> Grid:
    """Rows of x and y as a grid, round its edges if they wrap, and otherwise less any outside."""
    if torus := torus_of(like):
        cells = cells % torus
    elif like.size:
        cells = cells[((cells >= 0) & (cells < like.size)).all(axis=1)]
    return arrays.from_cells(like, *cells.T)


def grown(grid: Grid, margin: int) -> Grid:
    """Every cell that is at most so far from a live one."""
    for _ in range(margin):
        grid = grid_of(grid, arrays.with_neighbours(arrays.cell_rows(grid)))
    return grid


def tracks_in(clusters: Clusters, rule: Rule) -> Iterator[tuple[ObjectTrack, int]]:
    """Each object in the clusters that repeat, and which cluster it is in."""
    repeating = objects_by_shape(clusters, clusters.period > 0, rule, {})
    for found, homes, left, top, (phase, x, y) in repeating:
        if found.period:
            cells = np.column_stack([x - left[0], y - top[0]])
            cuts = pairwise(phase.searchsorted(np.arange(found.period + 1)))
            object_phases = ObjectPhases(found, [cells[start:stop] for start, stop in cuts])
            for home, *corner in np.column_stack([homes, left, top]).tolist():
                yield ObjectTrack(object_phases, *corner), home


def tracks_of_shapes(
    shapes: list[Ints], rule: Rule, window: int, stepper: Stepper
) -> Iterator[tuple[ObjectTrack, int]]:
    """Each object in some shapes, if each were alone, and which shape it is in."""
    clusters, owner = clusters_alone(shapes, rule, window, stepper)
    places = laid_out_at(shapes, window)
    for track, home in tracks_in(clusters, rule):
        x, y = places[shape := int(owner[home])]
        yield track.moved(-x, -y), shape


class TrackTable:
    """Many courses in flat arrays, to be tested at once."""

    def __init__(self, tracks: Sequence[ObjectTrack]) -> None:
        firsts, asked = {}, list[Ints]()
        for object_phases in dict.fromkeys(track.object_phases for track in tracks):
            firsts[object_phases] = len(asked)
            for live, halo in zip(object_phases.phases, object_phases.halos, strict=True):
                is_alive = np.arange(len(live) + len(halo)) < len(live)
                asked.append(np.column_stack([np.concatenate([live, halo]), is_alive]))
        rows = [
            (
                firsts[c.object_phases],
                c.object_phases.period,
                *c.object_phases.way,
                c.x,
                c.y,
                c.start,
            )
            for c in tracks
        ]
        columns = np.array(rows, np.int64).reshape(-1, 7).T
        self._first, self.period, self.dx, self.dy, self._x, self._y, self._start = columns
        self._sizes = np.array([len(cells) for cells in asked], np.int64)
        self._cuts = self._sizes.cumsum() - self._sizes
        self._asked = np.concatenate([np.zeros((0, 3), np.int64), *asked]).T.copy()
        # How far from its corner any may be in this lap, or at the start of the next or the last.
        longest_way = np.abs([self.dx, self.dy]).max(initial=0)
        self._extent = int(np.abs(self._asked).max(initial=0) + longest_way)

    def passed(self, which: Ints, clock: int, steps: int) -> Region:
        """A region that holds these courses and their halos, within so many steps of a time."""
        x, y, _ = self._places(which, np.full(len(which), clock))
        left, top = int(x.min()), int(y.min())
        corners = Region(left, top, int(x.max()) - left + 1, int(y.max()) - top + 1)
        return corners.grown(self._extent + steps)

    def stand(self, frames: Matcher, which: Ints, level: Ints, clock: Ints) -> NDArray[np.bool_]:
        """Whether each of these courses stands in that level of a stack, at that time."""
        stands = np.ones(len(which), np.bool_)
        for own, x, y, is_alive in self._asked_of(which, clock):
            stands[own[frames.is_alive(level[own], x, y) != is_alive]] = False
        return stands

    def touch(self, grid: Matcher, which: Ints, clock: Ints) -> NDArray[np.bool_]:
        """Whether each of these courses, at that time, is on or next to a cell of one grid."""
        touches = np.zeros(len(which), np.bool_)
        for own, x, y, _ in self._asked_of(which, clock):
            touches[own[grid.is_alive(np.zeros_like(x), x, y) > 0]] = True
        return touches

    def _places(self, which: Ints, clock: Ints) -> tuple[Ints, Ints, Ints]:
        """The x and the y at which each of these courses began its latest lap, and its phase."""
        laps: Ints
        laps, phase = np.divmod(clock - self._start[which], self.period[which])
        return self._x[which] + laps * self.dx[which], self._y[which] + laps * self.dy[which], phase

    def _asked_of(self, which: Ints, clock: Ints) -> Iterator[tuple[Ints, Ints, Ints, Ints]]:
        """Each cell and halo cell: the question that it is part of, its place, and if it lives."""
        left, top, phase = self._places(which, clock)
        phase += self._first[which]
        sizes = self._sizes[phase]
        for part in np.array_split(np.arange(len(which)), 1 + sizes.sum() // _CELLS_AT_ONCE):
            counts = sizes[part]
            own, skipped = part.repeat(counts), counts.cumsum() - counts
            index = np.arange(len(own)) + (self._cuts[phase[part]] - skipped).repeat(counts)
            x, y, is_alive = self._asked.take(index, axis=1)
            yield own, x + left[own], y + top[own], is_alive
