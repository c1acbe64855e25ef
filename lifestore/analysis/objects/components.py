"""Which of very many points are neighbours, and which are connected, in whole arrays."""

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

# Farther apart than this, it makes no difference how far.
_FAR = 5
# An axis up to this long keeps its gaps.
_LONGEST_WHOLE = 1024
# A table of all keys beats a search if there are at most so many for each point, and in all.
_KEYS_A_POINT, _MOST_KEYS = 128, 1 << 22


def around(*reaches: int) -> list[tuple[int, ...]]:
    """One of each two opposite offsets within these distances."""
    offsets = list(product(*(range(-reach, reach + 1) for reach in reaches)))
    return offsets[len(offsets) // 2 + 1 :]


class _Axis:
    """Numbers the values along one axis. A long one has its gaps shortened, so keys fit 64 bits."""

    def __init__(self, values: Ints) -> None:
        self._origin, greatest = int(values.min()) - _FAR, int(values.max())
        self.side = greatest - self._origin + _FAR
        self._is_long = self.side > _LONGEST_WHOLE
        if self._is_long:
            self._values = np.unique(values)
            self._ranks = np.minimum(np.diff(self._values, prepend=self._origin), _FAR).cumsum()
            self.side = int(self._ranks[-1]) + _FAR

    def ranks_of(self, values: Ints) -> Ints:
        if self._is_long:
            return self._ranks[self._values.searchsorted(values)]
        return values - self._origin


class Points:
    """Gives each point one number as its key. Keys rise along the last axis, row after row."""

    def __init__(self, *axes: Ints) -> None:
        stop_if_abandoned()
        self.dimensions = len(axes)
        self._axes = [_Axis(values) for values in axes]
        self._sides = [axis.side for axis in self._axes]
        self.keys = self.keys_of(*axes)
        self._order = self.keys.argsort(kind="stable")  # Quicker, as each tile is in order.
        self._sorted = self.keys[self._order]

    def keys_of(self, *axes: Ints) -> Ints:
        """The keys of points whose coordinates are among those of the first ones."""
        ranks = [axis.ranks_of(values) for axis, values in zip(self._axes, axes, strict=True)]
        return np.ravel_multi_index(ranks, self._sides)

    def shift(self, offset: tuple[int, ...]) -> int:
        """What an offset of up to 2 along each axis adds to a key."""
        shift = 0
        for step, side in zip(offset, self._sides, strict=True):
            shift = shift * side + step
        return shift

    def index_of(self, *axes: Ints) -> Ints:
        return self._order[self._sorted.searchsorted(self.keys_of(*axes))]

    def pairs(self, offsets: Iterable[tuple[int, ...]]) -> tuple[Ints, Ints]:
        """The indexes of all the points that lie at one of these offsets from another."""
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
        """The points that have others at an offset, give or take a reach along the last axis.

        With them comes the first of those others.
        """
        own, first, _ = self._ends_of_rows(offset, reach)
        return self._order[own], self._order[first]

    def linked_runs(self, reach: int) -> tuple[Ints, Ints, Ints]:
        """Each point's run, and the pairs of runs that are within reach along the last two axes.

        A run is points of one row that are each within reach of the next.
        """
        run = np.append(0, (np.diff(self._sorted) > reach).cumsum())
        starts, ends, before = [], [], (0,) * (self.dimensions - 2)
        for down in range(1, reach + 1):
            # In a row, a point between the first and the last is in the run of one of them.
            own, first, last = (run[n] for n in self._ends_of_rows((*before, down, 0), reach))
            in_two = np.flatnonzero(first != last)
            starts += [own, own[in_two]]
            ends += [first, last[in_two]]
        run_of_point = np.empty_like(run)
        run_of_point[self._order] = run
        return run_of_point, np.concatenate(starts), np.concatenate(ends)

    def _ends_of_rows(self, offset: tuple[int, ...], reach: int) -> tuple[Ints, Ints, Ints]:
        """As `first_in_row`, with the last too, and all as places among the sorted keys."""
        stop_if_abandoned()
        shift = self.shift(offset)
        first, stop = self._count_below(shift - reach), self._count_below(shift + reach + 1)
        has_any = np.flatnonzero(first < stop)
        return has_any, first[has_any], stop[has_any] - 1

    def _count_below(self, shift: int) -> Ints:
        """For each sorted key, how many keys are less than it plus a shift."""
        if self._counts_below is None:
            return self._sorted.searchsorted(self._sorted + shift)
        return self._counts_below.take(self._sorted + shift).astype(np.int64)

    @cached_property
    def _counts_below(self) -> NDArray[np.int32] | None:
        """The same for every key that there could be, if the points are dense enough."""
        count, all_keys = len(self._sorted), prod(self._sides)
        if all_keys > min(_KEYS_A_POINT * count, _MOST_KEYS):
            return None
        gaps = np.diff(self._sorted, prepend=-1, append=all_keys)
        return np.arange(count + 1, dtype=np.int32).repeat(gaps)


def components(count: int, starts: Ints, ends: Ints) -> Ints:
    """For each of so many points, the number from 0 up of the group that links connect it to."""
    root = np.arange(count)
    while len(starts):
        stop_if_abandoned()
        np.minimum.at(root, np.maximum(starts, ends), np.minimum(starts, ends))
        while ((higher := root[root]) != root).any():
            root = higher
        starts, ends = root[starts], root[ends]
        apart = np.flatnonzero(starts != ends)
        starts, ends = starts[apart], ends[apart]
    numbers: Ints = (root == np.arange(count)).cumsum() - 1
    return numbers[root]


def numbered(groups: Sequence[Sized]) -> Ints:
    """For the points of some groups laid end to end, the number of the group that each is in."""
    return np.arange(len(groups)).repeat([*map(len, groups)])


def are_within(region: Region, x: Ints, y: Ints) -> NDArray[np.bool_]:
    x, y = x - region.x, y - region.y
    return (x >= 0) & (x < region.width) & (y >= 0) & (y < region.height)


def least(group: Ints, values: NDArray[Any], count: int) -> NDArray[Any]:
    """The least value in each of so many groups."""
    result = np.full(count, 2**62, values.dtype)
    np.minimum.at(result, group, values)
    return result


def boxes(group: Ints, x: NDArray[Any], y: NDArray[Any], count: int) -> NDArray[Any]:
    """A row for each group: its least x and y, and then its greatest."""
    lows = [least(group, axis, count) for axis in (x, y)]
    highs = [-least(group, -axis, count) for axis in (x, y)]
    return np.column_stack([*lows, *highs])


def shapes(group: Ints, x: Ints, y: Ints, count: int) -> tuple[Ints, Ints, Ints]:
    """A hash of each group's cells, which is the same wherever they lie, and their left and top."""
    left, top = least(group, x, count), least(group, y, count)
    hashes = np.zeros(count, np.int64)
    np.add.at(hashes, group, cell_hash(x - left[group], y - top[group]).view(np.int64))
    return hashes, left, top
