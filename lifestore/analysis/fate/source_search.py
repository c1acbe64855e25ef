"""Seeking the sources in a grid: its restless places are run alone, with ever more around them."""

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from itertools import takewhile
from operator import or_
from typing import NamedTuple

import numpy as np

from lifestore.analysis.fate.settling import Part
from lifestore.analysis.fate.settling_search import seek_decomposition
from lifestore.analysis.fate.sources import Source, body_of, near_output_in, never_meet
from lifestore.analysis.fate.trajectory import Trajectory
from lifestore.analysis.objects import components
from lifestore.analysis.objects.clusters import Clusters, connected
from lifestore.analysis.objects.matching import Matcher, TemplateCell
from lifestore.analysis.objects.windows import clearest_clusters
from lifestore.engine import Grid, Region, arrays, transforms
from lifestore.engine.grid import nbytes
from lifestore.errors import LimitError
from lifestore.native.stepper import Stepper
from lifestore.native.tile_runs import step_batches

_FIRST_MARGIN, _MOST_SOURCES = 4, 16
# A source's period is sought up to so many times its population's, and at least so far, unless that
# would take more bytes times steps than this.
_MOST_PERIODS, _LEAST_STEPS, _MOST_WORK = 4, 1024, 250_000_000
# The longest period that is sought in its output and in the ash. It is a Cordership's.
_OBJECT_PERIOD = 96
_FIRST_CHECK, _LANDMARK_CELLS = 32, 100


class Growth(NamedTuple):
    """A grid as its sources, the largest first, and the parts of all else."""

    sources: list[Source]
    rest: list[Part]


def seek_sources(grid: Grid, generation: int, hint: int, stepper: Stepper) -> Growth | None:
    """None is "not yet". The hint is the period in which the population gains the same."""
    whole, steps = Trajectory(grid, stepper), max(_MOST_PERIODS * hint, _LEAST_STEPS)
    with suppress(LimitError):
        had_sources = False
        for candidates in _candidates(grid, stepper):
            found = (_source_of(cells, whole, generation, steps) for cells in candidates)
            sources = list(filter(None, takewhile(bool, found)))
            if len(sources) == len(candidates):
                had_sources = True
                if growth := _proved(grid, sources, stepper):
                    return growth
            elif had_sources:  # The margin has taken in something that does not repeat.
                break
    return None


def _candidates(grid: Grid, stepper: Stepper) -> Iterator[list[Grid]]:
    """The cells of each restless place, with ever wider margins, until they are the whole grid."""
    restless = _restless_boxes(clearest_clusters(grid, 1, stepper))
    clumps, margin = _Clumps(grid), _FIRST_MARGIN
    last: list[Grid] = []
    while restless and last != [grid]:
        restless = _merged([box.grown(margin) for box in restless])
        if len(restless) <= _MOST_SOURCES and (wider := [*map(clumps.within, restless)]) != last:
            yield (last := wider)
        margin *= 2


def _restless_boxes(clusters: Clusters) -> list[Region]:
    own = clusters.period[clusters.cluster] == 0
    kinds, cluster = np.unique(clusters.cluster[own], return_inverse=True)
    sides = components.boxes(cluster, clusters.x[own], clusters.y[own], len(kinds)).tolist()
    return [Region(x, y, right - x + 1, bottom - y + 1) for x, y, right, bottom in sides]


def _merged(regions: list[Region]) -> list[Region]:
    """Any that overlap become the region around both."""
    apart: list[Region] = []
    for region in regions:
        while other := next(filter(region.overlaps, apart), None):
            apart.remove(other)
            region = region.joined(other)
        apart.append(region)
    return apart


class _Clumps:
    """A grid's cells, joined where they touch, so that an object is seldom cut in two."""

    def __init__(self, grid: Grid) -> None:
        self._grid, (self._x, self._y) = grid, arrays.cells(grid)
        self._clump = connected(grid, self._x, self._y, reach=1)

    def within(self, region: Region) -> Grid:
        """The whole of each clump that reaches into a region."""
        inside = components.are_within(region, self._x, self._y)
        kept = np.isin(self._clump, self._clump[inside])
        return arrays.from_cells(self._grid, self._x[kept], self._y[kept])


def _source_of(cells: Grid, whole: Trajectory, generation: int, steps: int) -> Source | None:
    if not (back := _first_return(cells, whole, min(steps, _MOST_WORK // nbytes(cells)))):
        return None
    (period, dx, dy), stepper = back, whole.stepper
    output = transforms.moved(stepper.step(cells, period), -dx, -dy) - cells
    if not (output - whole[0]).is_empty:
        return _with_half_its_stream(cells, output, back, whole, generation)
    if (parts := _parts_of(output, stepper)) is None:
        return None
    return Source(generation, body_of(cells, period, dx, dy, stepper), parts)


def _with_half_its_stream(
    cells: Grid, front: Grid, back: tuple[int, int, int], whole: Trajectory, generation: int
) -> Source | None:
    """A dense stream cannot be told from its source, so the cells may hold all of it."""
    period, dx, dy = back
    parts, members = _parts_of(front, whole.stepper) or [], []
    while parts:
        parts = [part.earlier(period).moved(dx, dy) for part in parts]
        member = reduce(or_, (part.phases[0] for part in parts))
        if not (member - cells).is_empty:
            break
        members.append(member)
    if len(members) < 2:
        return None
    without_older_half = reduce(Grid.__sub__, members[: len(members) // 2], cells)
    return _source_of(without_older_half, whole, generation, period)


def _first_return(cells: Grid, whole: Trajectory, steps: int) -> tuple[int, int, int] | None:
    """After how many steps all of some cells are alive again, and how far they have moved.

    None as soon as they do alone what they do not do in the whole grid.
    """
    (x0, y0, template), later = _landmark(cells), cells
    start, last = 0, min(_FIRST_CHECK, steps)
    while start < steps:
        for batch in step_batches(later, start, last):
            for period, x, y in Matcher(batch.grids).matches(template, last).tolist():
                if (transforms.moved(cells, x - x0, y - y0) - batch.grids[period]).is_empty:
                    return period, x - x0, y - y0
        later, start, last = batch.last_grid, last, min(2 * last, steps)
        if later.is_empty or not (later - whole[start]).is_empty:
            break
    return None


def _landmark(cells: Grid) -> tuple[int, int, list[TemplateCell]]:
    """A cell where they are most crowded, those near it and some far ones, which seldom match."""
    x, y = arrays.cells(cells)
    squares = components.Points(y >> 4, x >> 4).keys
    _, firsts, counts = np.unique(squares, return_index=True, return_counts=True)
    x0, y0 = (int(axis[firsts[counts.argmax()]]) for axis in (x, y))
    order = np.argsort(np.maximum(abs(x - x0), abs(y - y0)))[1:]
    near, far = order[:_LANDMARK_CELLS], order[_LANDMARK_CELLS :: len(order) // _LANDMARK_CELLS + 1]
    chosen = np.append(near, far)
    offsets = zip((x[chosen] - x0).tolist(), (y[chosen] - y0).tolist(), strict=True)
    return x0, y0, [TemplateCell(0, dx, dy, True) for dx, dy in offsets]


def _parts_of(cells: Grid, stepper: Stepper) -> list[Part] | None:
    """None unless they have settled."""
    if cells.is_empty:
        return []
    decomposition = seek_decomposition(cells, 0, _OBJECT_PERIOD, stepper)
    return decomposition.parts if decomposition else None


def _proved(grid: Grid, sources: list[Source], stepper: Stepper) -> Growth | None:
    if not (found := near_output_in(grid, sources)):
        return None
    outputs, rest = found[0], _parts_of(found[1], stepper)
    if rest is None or not never_meet(sources, outputs, rest, stepper):
        return None
    return Growth(sorted(sources, key=lambda source: -source.body.phases[0].population), rest)
