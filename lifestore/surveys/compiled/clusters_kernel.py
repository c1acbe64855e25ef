"""Watching an arena's clusters for a window of generations. Only the compiler imports this.

It is what `clusters.py` does with arrays, for the few hundred cells of one small soup. Each cell
that lives in the window has a row in `marks`, with a bit for each phase in which it does.
"""

from typing import Any

import numpy as np
from numba import carray

from lifestore.engine.geometry import REACH
from lifestore.native.jit import called, inlined, pointer
from lifestore.surveys.compiled import arena_kernel as arena
from lifestore.surveys.compiled.settling import CLUSTER_FIELDS, INDEX_SIZE, MARK_FIELDS, MOST_MARKS

# Across a seam, X and Y run on past the edge, so that a cluster is in one piece. KEY has the cell.
# Clusters are numbered from 1, so that _CLUSTER is 0 until the mark is linked.
X, Y, PHASES, KEY, _INDEX_POSITION, _CLUSTER = range(MARK_FIELDS)
# A cluster's marks are those that `order` lists from START to STOP. It moves DX, DY in the window.
START, STOP, DX, DY, LEFT, TOP, RIGHT, BOTTOM, IS_STILL = range(CLUSTER_FIELDS)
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
def _index_position(job: Any, x: int, y: int) -> int:
    """Where a cell is in the index, or would go."""
    index, marks, position = _index(job), marks_of(job), (x + _ROW_STRIDE * y) & INDEX_SIZE - 1
    while index[position] and marks[index[position] - 1, KEY] != (y << 32) + x:
        position = (position + _SEARCH_STRIDE) & INDEX_SIZE - 1
    return position


@inlined
def _mark_phases(job: Any, phases: int) -> bool:
    """Step through so many generations, the present one included. False if there is no room."""
    index, marks = _index(job), marks_of(job)
    cells = carray(pointer(job.listed), (MOST_MARKS, 2), np.int64)
    for n in range(job.mark_count):
        index[marks[n, _INDEX_POSITION]] = 0
    job.mark_count = 0
    for phase in range(phases):
        if phase:
            arena.step(job)
        count = arena.list_cells(job, cells)
        if count < 0:
            return False
        for n in range(count):
            x, y = cells[n, 0], cells[n, 1]
            position = _index_position(job, x, y)
            if not index[position]:
                if job.mark_count == MOST_MARKS:
                    return False
                mark = marks[job.mark_count]
                mark[X], mark[Y], mark[KEY], mark[_INDEX_POSITION] = x, y, (y << 32) + x, position
                mark[PHASES] = mark[_CLUSTER] = 0
                job.mark_count += 1
                index[position] = job.mark_count
            marks[index[position] - 1, PHASES] |= 1 << phase
    return True


@inlined
def _gather_cluster(job: Any, start: int, first: int) -> int:
    """List a mark's cluster from `start` on, and return its end, or -1 if it goes right round."""
    index, marks, order = _index(job), marks_of(job), order_of(job)
    order[start], marks[first, _CLUSTER], stop = first, job.cluster_count, start + 1
    while start < stop:
        mark, start = marks[order[start]], start + 1
        x, y = mark[X], mark[Y]
        is_inside = REACH <= x < job.width - REACH and REACH <= y < job.height - REACH
        wraps = job.wraps and not is_inside
        for near_y in range(y - REACH, y + REACH + 1):
            for near_x in range(x - REACH, x + REACH + 1):
                cell = (near_x % job.width, near_y % job.height) if wraps else (near_x, near_y)
                entry = index[_index_position(job, cell[0], cell[1])]
                if not entry:
                    continue
                near = marks[entry - 1]
                if not near[_CLUSTER]:
                    near[X], near[Y], near[_CLUSTER] = near_x, near_y, job.cluster_count
                    order[stop], stop = entry - 1, stop + 1
                elif near[X] != near_x or near[Y] != near_y:
                    return -1
    return stop


@inlined
def _box_and_count(marks: Any, own: Any, phases: int) -> tuple[int, int, int, int, int]:
    """The left, top, right and bottom of the cells in some phases, and how many they are."""
    left, top, right, bottom, count = _FAR, _FAR, -_FAR, -_FAR, 0
    for n in own:
        if marks[n, PHASES] & phases:
            left, right = min(left, marks[n, X]), max(right, marks[n, X])
            top, bottom = min(top, marks[n, Y]), max(bottom, marks[n, Y])
            count += 1
    return left, top, right, bottom, count


@inlined
def _comes_back(job: Any, mark: Any, dx: int, dy: int, window: int) -> bool:
    """Whether a mark's own cluster has a cell so far from it, a window later."""
    x, y = mark[X] + dx, mark[Y] + dy
    if job.wraps:
        x, y = x % job.width, y % job.height
    entry = _index(job)[_index_position(job, x, y)]
    if not entry:
        return False
    later = marks_of(job)[entry - 1]
    return bool(later[_CLUSTER] == mark[_CLUSTER] and later[PHASES] >> window & 1)


@inlined
def _repeats(job: Any, cluster: Any, window: int) -> bool:
    marks, own = marks_of(job), order_of(job)[cluster[START] : cluster[STOP]]
    left, top, _, _, count = _box_and_count(marks, own, 1)
    later_left, later_top, _, _, later_count = _box_and_count(marks, own, 1 << window)
    if later_count != count:
        return False
    dx, dy, is_still = later_left - left, later_top - top, 1
    for n in own:
        mark = marks[n]
        is_still &= mark[PHASES] & 1 == mark[PHASES] >> 1 & 1
        if mark[PHASES] & 1 and not _comes_back(job, mark, dx, dy, window):
            return False
    cluster[DX], cluster[DY], cluster[IS_STILL] = dx, dy, is_still
    cluster[LEFT], cluster[TOP], cluster[RIGHT], cluster[BOTTOM], _ = _box_and_count(marks, own, -1)
    return True


@called
def all_repeat(job: Any, window: int) -> bool:
    """Step through a window and one generation more, and say whether all its clusters came back."""
    job.cluster_count = stop = 0
    if not _mark_phases(job, window + 2):
        return False
    for n in range(job.mark_count):
        if not marks_of(job)[n, _CLUSTER]:
            job.cluster_count += 1
            cluster = clusters_of(job)[job.cluster_count - 1]
            cluster[START] = stop
            cluster[STOP] = stop = _gather_cluster(job, stop, n)
            if stop < 0 or not _repeats(job, cluster, window):
                return False
    return True
