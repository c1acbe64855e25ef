"""Which of very many points are neighbours, and which are connected, in whole arrays.

Each point gets one number as its key, which counts along the rows as a reader would. An offset is
then the same difference between keys wherever it is taken. In rows of 100, the point below key 205
has key 305. So the neighbours of all points are found by one search among the sorted keys.

To connect points, those that are close together in one row are first joined into a run. That leaves
far fewer things to link: each point need only be linked to the first and the last point that is
within its reach in each of the next rows. `components` turns the links into groups.
"""

from collections.abc import Iterable, Sequence, Sized
from functools import cached_property
from itertools import product
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestore.engine import Ints, Region
from lifestore.engine.hashes import cell_hash
from lifestore.native.threads import stop_if_abandoned

# Offsets are small, so a gap longer than this may as well be this long. Each axis has such a margin
# at both ends too, which keeps an offset from leading into another row.
_FAR = 5
# A bitmap of all keys beats a search if it has at most so many words for each point, and in all.
_WORDS_A_POINT, _MOST_WORDS = 16, 1 << 22
_BITS = np.uint64(1) << np.arange(64, dtype=np.uint64)
_LOWER_BITS = _BITS - np.uint64(1)


def around(*reaches: int) -> list[tuple[int, ...]]:
    """The offsets within these distances along each axis, but only one of each opposite pair."""
    offsets = list(product(*(range(-reach, reach + 1) for reach in reaches)))
    return offsets[len(offsets) // 2 + 1 :]


class _Axis:
    """Numbers the values along one axis. If sparse, its gaps are shortened, so keys fit 64 bits."""

    def __init__(self, values: Ints) -> None:
        self._origin, greatest = int(values.min()) - _FAR, int(values.max())
        self.side = greatest - self._origin + _FAR
        # Shortening costs a sort, and gains little where the values outnumber the places.
        self._is_sparse = self.side > len(values)
        if self._is_sparse:
            self._values = np.unique(values)
            self._ranks = np.minimum(np.diff(self._values, prepend=self._origin), _FAR).cumsum()
            self.side = int(self._ranks[-1]) + _FAR

    def ranks_of(self, values: Ints) -> Ints:
        if self._is_sparse:
            return self._ranks[self._values.searchsorted(values)]
        return values - self._origin


class Points:
    """Points with any number of axes, sorted by key. The last axis runs along the rows."""

    def __init__(self, *axes: Ints) -> None:
        stop_if_abandoned()
        self._axes = [_Axis(values) for values in axes]
        self._sides = [axis.side for axis in self._axes]
        self.keys = self.keys_of(*axes)
        self._order = self.keys.argsort(kind="stable")  # Quicker, as each tile is in order.
        self._sorted = self.keys[self._order]

    def keys_of(self, *axes: Ints) -> Ints:
        """The keys of some points. Each coordinate must be one that an original point has."""
        ranks = [axis.ranks_of(values) for axis, values in zip(self._axes, axes, strict=True)]
        return np.ravel_multi_index(ranks, self._sides)

    def shift(self, offset: tuple[int, ...]) -> int:
        """What an offset of up to 2 along each axis adds to a key."""
        shift = 0
        for step, side in zip(offset, self._sides, strict=True):
            shift = shift * side + step
        return shift

    def index_of(self, *axes: Ints) -> Ints:
        """Where some of the points are in the arrays that were first given."""
        return self._order[self._sorted.searchsorted(self.keys_of(*axes))]

    def pairs(self, offsets: Iterable[tuple[int, ...]]) -> tuple[Ints, Ints]:
        """The indexes of each two points of which the second is at one of these offsets."""
        starts, ends = [], []
        for offset in offsets:
            stop_if_abandoned()
            wanted = self._sorted + self.shift(offset)
            found = self._sorted.searchsorted(wanted)
            is_there = self._sorted.take(found, mode="clip") == wanted
            starts.append(self._order[is_there])
            ends.append(self._order[found[is_there]])
        return np.concatenate(starts), np.concatenate(ends)

    def first_in_row(self, offset: tuple[int, ...], reach: int) -> tuple[Ints, Ints]:
        """The indexes of the points that have a neighbour, and of the first neighbour of each.

        A neighbour lies at the offset from a point, or up to `reach` to either side of that.
        """
        own, first, _ = self._ends_of_rows(offset, reach)
        return self._order[own], self._order[first]

    def linked_runs(self, reach: int) -> tuple[Ints, Ints, Ints]:
        """Each point's run, and the pairs of runs that are within reach along the last two axes.

        A run is points of one row that are each within reach of the next.
        """
        starts_a_run = np.diff(self._sorted) > reach
        run = np.append(0, starts_a_run.cumsum())
        other_axes = (0,) * (len(self._axes) - 2)
        starts, ends = [], []
        for down in range(1, reach + 1):
            # In a row, a point between the first and the last is in the run of one of them.
            own, first, last = self._ends_of_rows((*other_axes, down, 0), reach)
            own_run, first_run, last_run = run[own], run[first], run[last]
            has_two_runs = np.flatnonzero(first_run != last_run)
            starts += [own_run, own_run[has_two_runs]]
            ends += [first_run, last_run[has_two_runs]]
        run_of_point = np.empty_like(run)
        run_of_point[self._order] = run
        return run_of_point, np.concatenate(starts), np.concatenate(ends)

    def _ends_of_rows(self, offset: tuple[int, ...], reach: int) -> tuple[Ints, Ints, Ints]:
        """The points that have a neighbour, as in `first_in_row`, and the first and last of each.

        All three are given as places among the sorted keys.
        """
        stop_if_abandoned()
        shift = self.shift(offset)
        first, stop = self._count_below(shift - reach), self._count_below(shift + reach + 1)
        has_any = np.flatnonzero(first < stop)
        return has_any, first[has_any], stop[has_any] - 1

    def _count_below(self, shift: int) -> Ints:
        """For each sorted key, how many keys are less than it plus a shift."""
        wanted = self._sorted + shift
        if self._bitmap is None:
            return self._sorted.searchsorted(wanted)
        words, keys_before = self._bitmap
        word, lower_bits = wanted >> 6, _LOWER_BITS.take(wanted & 63)
        counts: Ints = keys_before.take(word) + np.bitwise_count(words.take(word) & lower_bits)
        return counts

    @cached_property
    def _bitmap(self) -> tuple[NDArray[np.uint64], Ints] | None:
        """Words with a bit for each key, and how many keys precede each. None if points are sparse.

        Counting bits is quicker than searching, and a trace asks about each point many times.
        """
        word_count = prod(self._sides) // 64 + 1
        if word_count > min(_WORDS_A_POINT * len(self._sorted), _MOST_WORDS):
            return None
        words = np.zeros(word_count, np.uint64)
        np.bitwise_or.at(words, self._sorted >> 6, _BITS.take(self._sorted & 63))
        counts = np.bitwise_count(words)
        return words, counts.cumsum(dtype=np.int64) - counts


def components(count: int, starts: Ints, ends: Ints) -> Ints:
    """For each of so many points, the number of its group, given links from `starts` to `ends`.

    This is union-find, with all the links taken at once in each round. A group's root is its
    lowest point, and the groups are numbered from 0 in the order of their roots.
    """
    root = np.arange(count)
    while len(starts):
        stop_if_abandoned()
        # Hang the higher end of each link under the lower one.
        np.minimum.at(root, np.maximum(starts, ends), np.minimum(starts, ends))
        # Halve the paths until each point leads straight to its root.
        while ((root_of_root := root[root]) != root).any():
            root = root_of_root
        # Only the links between different roots are left for the next round.
        starts, ends = root[starts], root[ends]
        apart = np.flatnonzero(starts != ends)
        starts, ends = starts[apart], ends[apart]
    is_root = root == np.arange(count)
    number_of_root: Ints = is_root.cumsum() - 1
    return number_of_root[root]


def numbered(groups: Sequence[Sized]) -> Ints:
    """For the points of some groups laid end to end, the number of the group that each is in."""
    return np.arange(len(groups)).repeat([len(group) for group in groups])


def are_within(region: Region, x: Ints, y: Ints) -> NDArray[np.bool_]:
    x, y = x - region.x, y - region.y
    return (x >= 0) & (x < region.width) & (y >= 0) & (y < region.height)


def least(group: Ints, values: NDArray[Any], count: int) -> NDArray[Any]:
    """The least value in each of so many groups. An empty group gets a huge one."""
    result = np.full(count, 2**62, values.dtype)
    np.minimum.at(result, group, values)
    return result


def boxes(group: Ints, x: NDArray[Any], y: NDArray[Any], count: int) -> NDArray[Any]:
    """A row for each group: its least x and y, and then its greatest."""
    lows = [least(group, axis, count) for axis in (x, y)]
    highs = [-least(group, -axis, count) for axis in (x, y)]
    return np.column_stack([*lows, *highs])


def shapes(group: Ints, x: Ints, y: Ints, count: int) -> tuple[Ints, Ints, Ints]:
    """The shape hash of each group, which is the same wherever it lies, and its left and top."""
    left, top = least(group, x, count), least(group, y, count)
    hashes = np.zeros(count, np.int64)
    np.add.at(hashes, group, cell_hash(x - left[group], y - top[group]).view(np.int64))
    return hashes, left, top
