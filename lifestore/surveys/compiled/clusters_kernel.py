"""Watching an arena's clusters for a window of generations. Only the compiler imports this.

It is what `analysis/objects/clusters.py` does with arrays, for the few hundred cells of one small
soup. Each cell that lives at any time in the window gets a *mark*: a row in `marks`, with a bit for
each phase in which it lives. The middle of a blinker has ...1111, and its ends ...0101 or ...1010.
A hash table, the *index*, finds a mark by its cell. Marks that are near enough to affect a common
cell belong to one cluster, and `order` lists the marks cluster by cluster. Start at `all_repeat`.
"""

from typing import Any

import numpy as np
from numba import carray

from lifestore.engine.geometry import REACH
from lifestore.native.jit import called, inlined, pointer
from lifestore.surveys.compiled import arena_kernel as arena
from lifestore.surveys.compiled.settling import CLUSTER_FIELDS, INDEX_SIZE, MARK_FIELDS, MOST_MARKS

# The columns of a mark. In a wrapping world, X and Y run on past the edge, so that a cluster is in
# one piece. KEY keeps the true cell, as (y << 32) + x. _CLUSTER counts from 1, and is 0 at first.
X, Y, PHASES, KEY, _INDEX_POSITION, _CLUSTER = range(MARK_FIELDS)
# A cluster's marks are those that `order` lists from START to STOP. It moves DX, DY in the window,
# and all its phases lie in the box from LEFT, TOP to RIGHT, BOTTOM.
START, STOP, DX, DY, LEFT, TOP, RIGHT, BOTTOM, IS_STILL = range(CLUSTER_FIELDS)
_FAR = 1 << 40
_ALL_PHASES = -1  # Every bit is set.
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
    index, marks = _index(job), marks_of(job)
    position = (x + _ROW_STRIDE * y) & (INDEX_SIZE - 1)
    while index[position] and marks[index[position] - 1, KEY] != (y << 32) + x:
        position = (position + _SEARCH_STRIDE) & (INDEX_SIZE - 1)
    return position


@inlined
def _mark_phases(job: Any, phases: int) -> bool:
    """Mark the cells of so many generations, from the present one on. False if out of room."""
    index, marks = _index(job), marks_of(job)
    cells = carray(pointer(job.listed), (MOST_MARKS, 2), np.int64)
    for n in range(job.mark_count):  # Forget the last window.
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
    """List the cluster of the mark `first` in `order`, from `start` on, and return where it stops.

    It is a breadth-first search, with `order` as its queue. It returns -1 for a cluster that goes
    right round a wrapping world, which shows when one mark is reached at two different positions.
    """
    index, marks, order = _index(job), marks_of(job), order_of(job)
    order[start] = first
    marks[first, _CLUSTER] = job.cluster_count
    stop = start + 1
    while start < stop:
        mark = marks[order[start]]
        start += 1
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
                    order[stop] = entry - 1
                    stop += 1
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
    return bool(later[_CLUSTER] == mark[_CLUSTER] and (later[PHASES] >> window) & 1)


@inlined
def _measure_if_repeats(job: Any, cluster: Any, window: int) -> bool:
    """If a cluster is back in its shape after the window, fill in its columns and return True."""
    marks, own = marks_of(job), order_of(job)[cluster[START] : cluster[STOP]]
    left, top, _, _, count = _box_and_count(marks, own, 1)
    later_left, later_top, _, _, later_count = _box_and_count(marks, own, 1 << window)
    if later_count != count:
        return False
    dx, dy, is_still = later_left - left, later_top - top, 1
    for n in own:
        mark = marks[n]
        lives_first, lives_second = mark[PHASES] & 1, (mark[PHASES] >> 1) & 1
        is_still &= lives_first == lives_second
        if lives_first and not _comes_back(job, mark, dx, dy, window):
            return False
    cluster[DX], cluster[DY], cluster[IS_STILL] = dx, dy, is_still
    cluster[LEFT], cluster[TOP], cluster[RIGHT], cluster[BOTTOM], _ = _box_and_count(
        marks, own, _ALL_PHASES
    )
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
            stop = _gather_cluster(job, stop, n)
            cluster[STOP] = stop
            if stop < 0 or not _measure_if_repeats(job, cluster, window):
                return False
    return True
