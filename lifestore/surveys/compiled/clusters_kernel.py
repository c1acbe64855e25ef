"""Watching an arena's clusters for a window of generations. Only the compiler imports this.

It is what `clusters.py` does with arrays, for the few hundred cells of one small soup. Each cell
that lives in the window has a row in `marks`, with a bit for each phase in which it does.
"""

from typing import Any

import numpy as np
from numba import carray

from lifestore.engine.geometry import REACH
from lifestore.engine.hashes import cell_shape
from lifestore.native.jit import called, inlined, pointer
from lifestore.surveys.compiled import arena_kernel as arena
from lifestore.surveys.compiled.settling import CLUSTER_FIELDS, INDEX_SIZE, MARK_FIELDS, MOST_MARKS

# Across a seam, X and Y run on past the edge, so that a cluster is in one piece. KEY has the cell.
X, Y, PHASES, KEY, _PLACE, _IS_LINKED = range(MARK_FIELDS)
# A cluster's marks are those that `order` lists from START to STOP. It moves DX, DY in the window.
START, STOP, DX, DY, LEFT, TOP, RIGHT, BOTTOM, SHAPE, IS_STILL = range(CLUSTER_FIELDS)
_FAR = 1 << 40
# Odd strides, so that nearby cells lie apart in the index, and a search visits all of it.
_ROW_STRIDE, _SEARCH_STRIDE = 263, 4099


@inlined
def marks_of(job: Any) -> Any:
    return carray(pointer(job.marks), (MOST_MARKS, MARK_FIELDS), np.int64)


@inlined
def order_of(job: Any) -> Any:
    return carray(pointer(job.order), MOST_MARKS, np.int64)


@inlined
def clusters_of(job: Any) -> Any:
    return carray(pointer(job.clusters), (job.cluster_count, CLUSTER_FIELDS), np.int64)


@inlined
def _index(job: Any) -> Any:
    """Finds a mark by its cell. An entry is one more than the mark's number."""
    return carray(pointer(job.index), INDEX_SIZE, np.int16)


@inlined
def _place(job: Any, x: int, y: int) -> int:
    """Where a cell is in the index, or would go."""
    index, marks, place = _index(job), marks_of(job), (x + _ROW_STRIDE * y) & INDEX_SIZE - 1
    while index[place] and marks[index[place] - 1, KEY] != (y << 32) + x:
        place = (place + _SEARCH_STRIDE) & INDEX_SIZE - 1
    return place


@inlined
def _mark_phases(job: Any, phases: int) -> bool:
    """Step through so many generations, the present one included. False if there is no room."""
    index, marks = _index(job), marks_of(job)
    cells = carray(pointer(job.listed), (MOST_MARKS, 2), np.int64)
    for n in range(job.mark_count):
        index[marks[n, _PLACE]] = 0
    job.mark_count = 0
    for phase in range(phases):
        if phase:
            arena.step(job)
        count = arena.list_cells(job, cells)
        if count < 0:
            return False
        for n in range(count):
            x, y = cells[n, 0], cells[n, 1]
            place = _place(job, x, y)
            if not index[place]:
                if job.mark_count == MOST_MARKS:
                    return False
                mark = marks[job.mark_count]
                mark[X], mark[Y], mark[KEY], mark[_PLACE] = x, y, (y << 32) + x, place
                mark[PHASES] = mark[_IS_LINKED] = 0
                job.mark_count += 1
                index[place] = job.mark_count
            marks[index[place] - 1, PHASES] |= 1 << phase
    return True


@inlined
def _link(job: Any, start: int, first: int) -> int:
    """List a mark's cluster from `start` on, and return its end, or -1 if it goes right round."""
    index, marks, order = _index(job), marks_of(job), order_of(job)
    order[start], marks[first, _IS_LINKED], stop = first, 1, start + 1
    while start < stop:
        mark, start = marks[order[start]], start + 1
        x, y = mark[X], mark[Y]
        is_inside = REACH <= x < job.width - REACH and REACH <= y < job.height - REACH
        wraps = job.wraps and not is_inside
        for near_y in range(y - REACH, y + REACH + 1):
            for near_x in range(x - REACH, x + REACH + 1):
                cell = (near_x % job.width, near_y % job.height) if wraps else (near_x, near_y)
                entry = index[_place(job, cell[0], cell[1])]
                if not entry:
                    continue
                near = marks[entry - 1]
                if not near[_IS_LINKED]:
                    near[X], near[Y], near[_IS_LINKED] = near_x, near_y, 1
                    order[stop], stop = entry - 1, stop + 1
                elif near[X] != near_x or near[Y] != near_y:
                    return -1
    return stop


@inlined
def _outline(marks: Any, own: Any, phases: int) -> tuple[int, int, int, int, int]:
    """The left, top, right and bottom of the cells in some phases, and a hash of their shape."""
    left, top, right, bottom, shape = _FAR, _FAR, -_FAR, -_FAR, np.uint64(0)
    for n in own:
        if marks[n, PHASES] & phases:
            left, right = min(left, marks[n, X]), max(right, marks[n, X])
            top, bottom = min(top, marks[n, Y]), max(bottom, marks[n, Y])
    for n in own:
        if marks[n, PHASES] & phases:
            shape += cell_shape(marks[n, X] - left, marks[n, Y] - top)
    return left, top, right, bottom, np.int64(shape)  # type: ignore[return-value]


@inlined
def _repeats(job: Any, cluster: Any, window: int) -> bool:
    marks, own = marks_of(job), order_of(job)[cluster[START] : cluster[STOP]]
    first, last = _outline(marks, own, 1), _outline(marks, own, 1 << window)
    cluster[DX], cluster[DY], cluster[SHAPE] = last[0] - first[0], last[1] - first[1], first[4]
    cluster[LEFT], cluster[TOP], cluster[RIGHT], cluster[BOTTOM], _ = _outline(marks, own, -1)
    cluster[IS_STILL] = 1
    for n in own:
        cluster[IS_STILL] &= marks[n, PHASES] & 1 == marks[n, PHASES] >> 1 & 1
    return bool(first[4] == last[4])


@called
def all_repeat(job: Any, window: int) -> bool:
    """Step through a window and one generation more, and say whether all its clusters came back."""
    job.cluster_count = stop = 0
    if not _mark_phases(job, window + 2):
        return False
    for n in range(job.mark_count):
        if not marks_of(job)[n, _IS_LINKED]:
            job.cluster_count += 1
            cluster = clusters_of(job)[job.cluster_count - 1]
            cluster[START] = stop
            cluster[STOP] = stop = _link(job, stop, n)
            if stop < 0 or not _repeats(job, cluster, window):
                return False
    return True
