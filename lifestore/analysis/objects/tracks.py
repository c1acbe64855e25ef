"""Object tracks: where an object would be after any number of steps, and whether it is there.

A track is an object's phases, with a place and a time. Time is read from a clock that ticks once
for each step, and starts wherever the caller likes.

An object's halo is the dead cells that touch it. It stands in a grid if all its cells are alive
there, and all of its halo is dead.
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
from lifestore.engine.grid import cells_of, grid_like, torus_of
from lifestore.native.stepper import Stepper

_CELLS_AT_ONCE = 1 << 17
# Under this rule nothing dies, and each step brings to life every cell that touches a live one.
_SPREADING = Rule.of("B12345678/S012345678")


class Phases:
    """An object wherever it lies. It moves by `way` in a period.

    Each phase, and each halo, is an array with a row of x and y for each cell. A machine has no
    halo, since it may be touched by its own sparks and by what it makes.
    """

    def __init__(self, found: Object, phases: list[Ints], has_halo: bool = True) -> None:
        self.found, self.phases, self.period = found, phases, len(phases)
        self.way = np.array([found.dx, found.dy])
        self.halos = [_halo_of(cells) if has_halo else cells[:0] for cells in phases]


def _halo_of(cells: Ints) -> Ints:
    """The dead cells that touch some live ones."""
    around = set(map(tuple, arrays.with_neighbours(cells).tolist()))
    return np.array(list(around.difference(map(tuple, cells.tolist()))))


class Track(NamedTuple):
    """An object whose phase 0 is at x, y when the clock shows `start`. A step is one tick."""

    object_phases: Phases
    x: int
    y: int
    start: int = 0

    def at(self, clock: int) -> Ints:
        """Its cells at some time. On a torus they are in one piece, and may lie past the edges."""
        own = self.object_phases
        periods, phase = divmod(clock - self.start, own.period)
        cells: Ints = own.phases[phase] + periods * own.way + (self.x, self.y)
        return cells

    def moved(self, dx: int = 0, dy: int = 0, *, ticks: int = 0) -> "Track":
        """The same so far away, and so many ticks later."""
        return Track(self.object_phases, self.x + dx, self.y + dy, self.start + ticks)


def wrapped_grid(like: Grid, cells: Ints) -> Grid:
    """Rows of x and y as a grid, round its edges if they wrap, and otherwise less any outside."""
    if torus := torus_of(like):
        cells = cells % torus
    elif like.size:
        cells = cells[((cells >= 0) & (cells < like.size)).all(axis=1)]
    return arrays.from_cells(like, *cells.T)


def with_halo(grid: Grid, margin: int) -> Grid:
    """Every cell that is at most so far from a live one."""
    spreading = grid_like(Grid(grid.size, edges=grid.edges, rule=_SPREADING), cells_of(grid))
    return grid_like(grid, cells_of(spreading.step(margin)))


def tracks_in(clusters: Clusters, rule: Rule) -> Iterator[tuple[Track, int]]:
    """Each object in the clusters that repeat, and which cluster it is in."""
    repeating = objects_by_shape(clusters, clusters.period > 0, rule, {})
    for found, cluster_numbers, left, top, (phase, x, y) in repeating:
        if found.period:
            cells = np.column_stack([x - left[0], y - top[0]])
            cuts = pairwise(phase.searchsorted(np.arange(found.period + 1)))
            object_phases = Phases(found, [cells[start:stop] for start, stop in cuts])
            for cluster, *corner in np.column_stack([cluster_numbers, left, top]).tolist():
                yield Track(object_phases, *corner), cluster


def tracks_of_shapes(
    shapes: list[Ints], rule: Rule, window: int, stepper: Stepper
) -> Iterator[tuple[Track, int]]:
    """Each object in some shapes, if each were alone, and which shape it is in."""
    clusters, owner = clusters_alone(shapes, rule, window, stepper)
    places = laid_out_at(shapes, window)
    for track, cluster in tracks_in(clusters, rule):
        shape = int(owner[cluster])
        x, y = places[shape]
        yield track.moved(-x, -y), shape


class TrackTable:
    """Many tracks in flat arrays, to be tested at once.

    The methods take `which`, an array of indexes of tracks. Their other arrays have an item for
    each of those, so one track can be asked about at many times.
    """

    def __init__(self, tracks: Sequence[Track]) -> None:
        # The phases of all the objects are numbered in one series. Each has a row of x, y and
        # whether it lives, for each of its cells and its halo's.
        phases: list[Ints] = []
        first_phase: dict[Phases, int] = {}
        for own in dict.fromkeys(track.object_phases for track in tracks):
            first_phase[own] = len(phases)
            for live, halo in zip(own.phases, own.halos, strict=True):
                is_alive = np.arange(len(live) + len(halo)) < len(live)
                phases.append(np.column_stack([np.concatenate([live, halo]), is_alive]))
        self._phase_sizes = np.array([len(cells) for cells in phases], np.int64)
        self._phase_starts = self._phase_sizes.cumsum() - self._phase_sizes
        self._cells = np.concatenate([np.zeros((0, 3), np.int64), *phases]).T.copy()

        rows = [
            (first_phase[own], own.period, *own.way, x, y, start) for own, x, y, start in tracks
        ]
        columns = np.array(rows, np.int64).reshape(-1, 7).T
        self._first_phase, self.period, self.dx, self.dy, self._x, self._y, self._start = columns

        # How far from its corner any cell may be in this period, or as the next or last one starts.
        longest_move = np.abs([self.dx, self.dy]).max(initial=0)
        self._extent = int(np.abs(self._cells).max(initial=0) + longest_move)

    def passed(self, which: Ints, clock: int, steps: int) -> Region:
        """A region that holds these objects and their halos, within so many steps of a time."""
        x, y, _ = self._places(which, np.full(len(which), clock))
        left, top = int(x.min()), int(y.min())
        corners = Region(left, top, int(x.max()) - left + 1, int(y.max()) - top + 1)
        return corners.grown(self._extent + steps)

    def stand(
        self, frames: Matcher, which: Ints, frame_index: Ints, clock: Ints
    ) -> NDArray[np.bool_]:
        """Whether each of these objects, as it is at its time, stands in its frame."""
        stands = np.ones(len(which), np.bool_)
        for own, x, y, is_alive in self._cells_to_test(which, clock):
            stands[own[frames.is_alive(frame_index[own], x, y) != is_alive]] = False
        return stands

    def touch(self, grid: Matcher, which: Ints, clock: Ints) -> NDArray[np.bool_]:
        """Whether each of these objects, as it is at its time, is on or next to a grid's cells."""
        touches = np.zeros(len(which), np.bool_)
        for own, x, y, _ in self._cells_to_test(which, clock):
            touches[own[grid.is_alive(np.zeros_like(x), x, y) > 0]] = True
        return touches

    def _places(self, which: Ints, clock: Ints) -> tuple[Ints, Ints, Ints]:
        """The x and the y at which each of these objects began its latest period, and its phase."""
        periods: Ints
        periods, phase = np.divmod(clock - self._start[which], self.period[which])
        return (
            self._x[which] + periods * self.dx[which],
            self._y[which] + periods * self.dy[which],
            phase,
        )

    def _cells_to_test(self, which: Ints, clock: Ints) -> Iterator[tuple[Ints, Ints, Ints, Ints]]:
        """In batches, each cell and halo cell: its index in `which`, x, y, and whether it lives."""
        left, top, phase = self._places(which, clock)
        phase += self._first_phase[which]
        sizes = self._phase_sizes[phase]
        batch_count = 1 + sizes.sum() // _CELLS_AT_ONCE
        for batch in np.array_split(np.arange(len(which)), batch_count):
            counts = sizes[batch]
            own = batch.repeat(counts)
            # Each object's cells lie together, both in the batch and in the table.
            start_in_batch = counts.cumsum() - counts
            start_in_table = self._phase_starts[phase[batch]]
            index = np.arange(len(own)) + (start_in_table - start_in_batch).repeat(counts)
            x, y, is_alive = self._cells.take(index, axis=1)
            yield own, x + left[own], y + top[own], is_alive
