"""Seeking the sources in a grid, for `sources.py` to prove.

A source shows as clusters that do not repeat. Each such place is cut out and run alone, until all
its cells are alive again, perhaps moved. Whatever else is alive then is its output. A cut may miss
a part of the source, such as a gun's blocks, so the margin around it is widened until the proof
succeeds, or the cut is the whole grid.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from operator import or_, sub

import numpy as np

from lifestore.analysis.fate.growth import Growth
from lifestore.analysis.fate.returns import returns
from lifestore.analysis.fate.settling import Decomposition, Part
from lifestore.analysis.fate.settling_search import seek_decomposition
from lifestore.analysis.fate.sources import Source, body_of, never_meet, rest_of
from lifestore.analysis.fate.trajectory import Trajectory
from lifestore.analysis.objects import components
from lifestore.analysis.objects.clusters import Clusters, connected
from lifestore.analysis.objects.motion import Repeat
from lifestore.analysis.objects.windows import clearest_clusters
from lifestore.engine import Grid, Region, arrays, transforms
from lifestore.engine.frames import Frames
from lifestore.engine.grid import nbytes
from lifestore.engine.squeezing import Squeezed
from lifestore.errors import LimitError
from lifestore.native.stepper import Stepper
from lifestore.native.tile_runs import step_batches

_FIRST_MARGIN = 4
# With more unsettled places than this, the margin is widened until some of them merge.
_MOST_SOURCES = 16
# A source's period is sought up to so many times its population's, and at least so far, unless that
# would take more bytes times steps than this.
_MOST_PERIODS, _LEAST_STEPS, _MOST_WORK = 4, 1024, 250_000_000
# The longest period that is sought in its output and in the ash. It is a Cordership's.
_OBJECT_PERIOD = 96
# A cut is compared with the whole grid after so many steps, then twice as many, and so on.
_FIRST_CHECK = 32


def seek_sources(
    grid: Grid, generation: int, hint: int, stepper: Stepper
) -> Growth | Decomposition | None:
    """A grid's proved growth, or None for "not yet". The hint is the period of its growth.

    If no source makes anything, the grid has settled. That is how a ship of loose parts, such as a
    Cordership, is found among other objects.
    """
    whole, steps = Trajectory(grid, stepper), max(_MOST_PERIODS * hint, _LEAST_STEPS)
    with suppress(LimitError):
        had_sources = False
        for candidates in _candidates(grid, stepper):
            if sources := _all_as_sources(candidates, whole, generation, steps):
                had_sources = True
                if proved := _proved(grid, sources, stepper):
                    return proved
            elif had_sources:  # The margin has taken in something that does not repeat.
                break
    return None


def _candidates(grid: Grid, stepper: Stepper) -> Iterator[list[Grid]]:
    """The cells of each unsettled place, with ever wider margins, until they are the whole grid."""
    unsettled = _unsettled_boxes(clearest_clusters(grid, 1, stepper))
    clumps, margin = _Clumps(grid), _FIRST_MARGIN
    last: list[Grid] = []
    while unsettled and last != [grid]:
        unsettled = _merged([box.grown(margin) for box in unsettled])
        if len(unsettled) <= _MOST_SOURCES:
            wider = [clumps.within(box) for box in unsettled]
            if wider != last:
                yield wider
                last = wider
        margin *= 2


def _unsettled_boxes(clusters: Clusters) -> list[Region]:
    own = clusters.period[clusters.cluster] == 0
    numbers, cluster = np.unique(clusters.cluster[own], return_inverse=True)
    sides = components.boxes(cluster, clusters.x[own], clusters.y[own], len(numbers)).tolist()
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
        self._grid, squeezed = grid, Squeezed(grid, 0)
        self._x, self._y = squeezed.true_cells(*arrays.cells(squeezed.grid))
        self._clump = connected(grid, self._x, self._y, reach=1)

    def within(self, region: Region) -> Grid:
        """The whole of each clump that reaches into a region."""
        inside = components.are_within(region, self._x, self._y)
        kept = np.isin(self._clump, self._clump[inside])
        return arrays.from_cells(self._grid, self._x[kept], self._y[kept])


def _all_as_sources(
    candidates: list[Grid], whole: Trajectory, generation: int, steps: int
) -> list[Source] | None:
    """None as soon as one candidate is no source."""
    sources = []
    for cells in candidates:
        source = _source_of(cells, whole, generation, steps)
        if source is None:
            return None
        sources.append(source)
    return sources


def _source_of(cells: Grid, whole: Trajectory, generation: int, steps: int) -> Source | None:
    """Some cells of the `whole` grid as a source, if they come back within so many steps."""
    alone = _run_alone(cells, whole, min(steps, _MOST_WORK // nbytes(cells)))
    back = next(returns(cells, alone), None)
    if back is None:
        return None
    period, dx, dy = back
    output = transforms.moved(whole.stepper.step(cells, period), -dx, -dy) - cells
    # If these cells are only the body, the grid holds the output of the period before already.
    if not (output - whole[0]).is_empty:
        return _without_older_output(cells, output, back, whole, generation)
    parts = _parts_of(output, whole.stepper)
    if parts is None:
        return None
    return Source(generation, body_of(cells, back, whole.stepper), parts)


def _without_older_output(
    cells: Grid, front: Grid, back: Repeat, whole: Trajectory, generation: int
) -> Source | None:
    """The source in some cells that may hold its whole stream of output too.

    A dense stream cannot be cut from its source. What such cells gain in a period is then the far
    `front` of the stream. So we follow the stream back from there, a period's output at a time,
    and try again without its older half.
    """
    parts = _parts_of(front, whole.stepper) or []
    stream = []
    while parts:
        parts = [part.earlier(back.period).moved(back.dx, back.dy) for part in parts]
        output = reduce(or_, (part.phases[0] for part in parts))
        if not (output - cells).is_empty:
            break
        stream.append(output)
    if len(stream) < 2:
        return None
    older_half = stream[: len(stream) // 2]
    return _source_of(reduce(sub, older_half, cells), whole, generation, back.period)


def _run_alone(cells: Grid, whole: Trajectory, steps: int) -> Iterator[Frames]:
    """So many steps of some cells, or fewer if they do alone what they do not in the whole grid."""
    later, start, stop = cells, 0, min(_FIRST_CHECK, steps)
    while start < steps:
        for batch in step_batches(later, start, stop):
            yield batch.grids
        later = batch.last_grid
        if later.is_empty or not (later - whole[stop]).is_empty:
            break
        start, stop = stop, min(2 * stop, steps)


def _parts_of(cells: Grid, stepper: Stepper) -> list[Part] | None:
    """The parts of some cells, or None if they have not settled."""
    if cells.is_empty:
        return []
    decomposition = seek_decomposition(cells, 0, _OBJECT_PERIOD, stepper, needs_tight_boxes=True)
    return decomposition.parts if decomposition else None


def _proved(grid: Grid, sources: list[Source], stepper: Stepper) -> Growth | Decomposition | None:
    other_cells = rest_of(grid, sources)
    rest = None if other_cells is None else _parts_of(other_cells, stepper)
    if rest is None or not never_meet(sources, rest, stepper):
        return None
    largest_first = sorted(sources, key=lambda source: -source.body.phases[0].population)
    rest += [source.body for source in largest_first if not source.output]
    if growing := [source for source in largest_first if source.output]:
        return Growth(sources[0].generation, grid, growing, rest, stepper)
    return Decomposition(sources[0].generation, rest, stepper)
