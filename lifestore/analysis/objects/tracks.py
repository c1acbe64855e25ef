"""Tracks: where cells that repeat would be after any number of steps, and whether they are there.

A track is the phases of an object or a machine, with a place and a time. Time is read from a clock
that ticks once for each step, and starts wherever the caller likes.

An object's halo is the dead cells that touch it. It stands in a grid if all its cells are alive
there, and all of its halo is dead.
"""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifestore.analysis.objects.clusters import Clusters, clusters_alone
from lifestore.analysis.objects.description import UNKNOWN, Object
from lifestore.analysis.objects.matching import Matcher
from lifestore.analysis.objects.motion import Repeat
from lifestore.analysis.objects.splitting import objects_by_shape
from lifestore.engine import Grid, Ints, Location, Region, Rule, arrays
from lifestore.engine.frames import Frames
from lifestore.engine.grid import cells_of, grid_like, torus_of
from lifestore.engine.limits import MAX_TILE_POSITION
from lifestore.engine.transforms import from_one_origin, put_back
from lifestore.native.stepper import Stepper
from lifestore.native.tile_runs import frames_from

_CELLS_AT_ONCE = 1 << 17
# Under this rule nothing dies, and each step brings to life every cell that touches a live one.
_SPREADING = Rule.of("B12345678/S012345678")


class Phases:
    """One period of cells on the open plane. Tracks share it, so that each answer is found once.

    A machine has no halo, since it may be touched by its own sparks and by what it makes.
    """

    def __init__(self, frames: Frames, has_halo: bool = False) -> None:
        self.frames, self.matcher, self._has_halo = frames, Matcher(frames), has_halo
        self.cells = cache(lambda phase: arrays.cell_rows(frames[phase]))

    @cached_property
    def corner(self) -> Location:
        return self.frames[0].frame.corner

    @cached_property
    def tests(self) -> list[Ints]:
        """For each phase, its cells and halo: rows of x and y from the corner, and 1 if alive."""
        tests = []
        for live in map(self.cells, range(len(self.frames))):
            cells = np.concatenate([live, _halo_of(live)]) if self._has_halo else live
            is_alive = np.arange(len(cells)) < len(live)
            tests.append(np.column_stack([cells - self.corner, is_alive]))
        return tests


def _halo_of(cells: Ints) -> Ints:
    """The dead cells that touch some live ones."""
    around = set(map(tuple, arrays.with_neighbours(cells).tolist()))
    return np.array(list(around.difference(map(tuple, cells.tolist()))))


class Track(NamedTuple):
    """Cells that repeat. When the clock shows `start`, they are phase 0, moved by `x`, `y`."""

    phases: Phases
    repeat: Repeat
    start: int = 0
    found: Object = UNKNOWN
    x: int = 0
    y: int = 0

    @classmethod
    def of(cls, grid: Grid, repeat: Repeat, start: int) -> "Track":
        """Of a grid that runs by itself."""
        return cls(Phases(frames_from(grid, repeat.period)), repeat, start)

    def at(self, clock: int) -> Ints:
        """A row of x and y for each cell. On a torus they are in one piece, even past the edges."""
        phase, offset = self._phase_and_offset(clock)
        cells: Ints = self.phases.cells(phase) + offset
        return cells

    def are_alive(self, cells: Ints, clock: int) -> Ints:
        """For each row of x and y, 1 if that cell is one of its own at a time, and otherwise 0."""
        phase, offset = self._phase_and_offset(clock)
        # Nothing lives out of the reach of tiles, and positions there cannot be looked up.
        x, y = (cells - offset).clip(-MAX_TILE_POSITION, MAX_TILE_POSITION).T
        return self.phases.matcher.is_alive(np.full(len(cells), phase), x, y)

    def moved(self, dx: int = 0, dy: int = 0, *, ticks: int = 0) -> "Track":
        """The same so far away, and so many ticks later."""
        phases, repeat, start, found, x, y = self
        return Track(phases, repeat, start + ticks, found, x + dx, y + dy)

    def _phase_and_offset(self, clock: int) -> tuple[int, tuple[int, int]]:
        period, dx, dy = self.repeat
        periods, phase = divmod(clock - self.start, period)
        return phase, (self.x + periods * dx, self.y + periods * dy)


def wrapped_grid(like: Grid, cells: Ints) -> Grid:
    """Rows of x and y as a grid, round its edges if they wrap, and otherwise less any outside."""
    if torus := torus_of(like):
        cells = cells % torus
    elif like.size:
        cells = cells[((cells >= 0) & (cells < like.size)).all(axis=1)]
    return arrays.from_cells(like, *cells.T)


def is_wrapped_as(finite: Grid, free: Grid) -> bool:
    """Whether a finite world holds just the cells that a grid on the open plane does."""
    if finite.population != free.population:
        return False
    x, y, exists = arrays.cells_at(finite, *arrays.cells(free))
    return arrays.from_cells(finite, x[exists], y[exists]) == finite


def moved_within(grid: Grid, dx: int, dy: int) -> Grid:
    """A grid's cells moved within its own world."""
    return wrapped_grid(grid, arrays.cell_rows(grid) + np.array([dx, dy])) if dx or dy else grid


def with_halo(grid: Grid, margin: int) -> Grid:
    """Every cell that is at most so far from a live one."""
    origin, (near,) = from_one_origin(grid)
    spreading = grid_like(Grid(grid.size, edges=grid.edges, rule=_SPREADING), cells_of(near))
    return put_back(grid_like(grid, cells_of(spreading.step(margin))), origin)


def tracks_in(clusters: Clusters, rule: Rule) -> Iterator[tuple[Track, int]]:
    """Each object in the clusters that repeat, and which cluster it is in."""
    repeating = objects_by_shape(clusters, clusters.period > 0, rule, {})
    for found, cluster_numbers, left, top, (phase, x, y) in repeating:
        if found.period:
            grids = (
                arrays.from_cells(found.example, x[phase == n], y[phase == n])
                for n in range(found.period)
            )
            phases = Phases(Frames.of_grids(grids), has_halo=True)
            first = Track(phases, Repeat(found.period, found.dx, found.dy), found=found)
            copies = np.column_stack([cluster_numbers, left - left[0], top - top[0]])
            for cluster, dx, dy in copies.tolist():
                yield first.moved(dx, dy), cluster


def tracks_of_shapes(
    shapes: list[Ints], rule: Rule, window: int, stepper: Stepper
) -> Iterator[tuple[Track, int]]:
    """Each object in some shapes, if each were alone, and which shape it is in."""
    clusters, owner, places = clusters_alone(shapes, rule, window, stepper)
    for track, cluster in tracks_in(clusters, rule):
        shape = int(owner[cluster])
        x, y = places[shape]
        yield track.moved(-x, -y), shape


def population_of(tracks: list[Track], clock: int = 0) -> int:
    return sum(len(track.at(clock)) for track in tracks)


class TrackTable:
    """Many tracks in flat arrays, to be tested at once.

    The methods take `which`, an array of indexes of tracks. Their other arrays have an item for
    each of those, so one track can be asked about at many times.
    """

    def __init__(self, tracks: Sequence[Track]) -> None:
        # The phases of all the objects are numbered in one series.
        phases: list[Ints] = []
        first_phase: dict[Phases, int] = {}
        for own in dict.fromkeys(track.phases for track in tracks):
            first_phase[own] = len(phases)
            phases += own.tests
        self._phase_sizes = np.array([len(cells) for cells in phases], np.int64)
        self._phase_starts = self._phase_sizes.cumsum() - self._phase_sizes
        self._cells = np.concatenate([np.zeros((0, 3), np.int64), *phases]).T.copy()

        rows = [
            (first_phase[own], *repeat, own.corner.x + x, own.corner.y + y, start)
            for own, repeat, start, _, x, y in tracks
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
