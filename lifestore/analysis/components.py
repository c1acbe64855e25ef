"""Which of very many points are neighbours, and which are connected, in whole arrays."""

from collections.abc import Iterable
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestore.engine import Ints
from lifestore.engine.hashes import cell_shape
from lifestore.native.threads import stop_if_abandoned

# Farther apart than this, it makes no difference how far.
_FAR = 5


def around(*reaches: int) -> list[tuple[int, ...]]:
    """One of each two opposite offsets within these distances."""
    offsets = list(product(*(range(-reach, reach + 1) for reach in reaches)))
    return offsets[len(offsets) // 2 + 1 :]


class Points:
    """Gives each point one number as its key. Long gaps are shortened, so that it fits 64 bits."""

    def __init__(self, *axes: Ints) -> None:
        stop_if_abandoned()
        self.dimensions = len(axes)
        self._values = [np.unique(axis) for axis in axes]
        self._ranks = [
            np.minimum(np.diff(values, prepend=values[0] - _FAR), _FAR).cumsum()
            for values in self._values
        ]
        self._sides = [int(ranks[-1]) + _FAR for ranks in self._ranks]
        self.keys = self.keys_of(*axes)
        self._order = self.keys.argsort()
        self._sorted = self.keys[self._order]

    def keys_of(self, *axes: Ints) -> Ints:
        """The keys of points whose coordinates are among those of the first ones."""
        places = zip(self._ranks, self._values, axes, strict=True)
        ranks = [ranks[values.searchsorted(axis)] for ranks, values, axis in places]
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

    def ends_of_rows(self, offset: tuple[int, ...], reach: int) -> tuple[Ints, Ints, Ints]:
        """The points that have others at an offset, give or take a reach along the last axis.

        With them come the first and the last of those others.
        """
        stop_if_abandoned()
        middle = self._sorted + self.shift(offset)
        first = self._sorted.searchsorted(middle - reach)
        last = self._sorted.searchsorted(middle + reach, "right") - 1
        has_any = np.flatnonzero(first <= last)
        return self._order[has_any], self._order[first[has_any]], self._order[last[has_any]]


def components(count: int, starts: Ints, ends: Ints) -> Ints:
    """For each of so many points, the number from 0 up of the group that links connect it to."""
    root = np.arange(count)
    while len(starts):
        stop_if_abandoned()
        np.minimum.at(root, np.maximum(starts, ends), np.minimum(starts, ends))
        while ((higher := root[root]) != root).any():
            root = higher
        apart = root[starts] != root[ends]
        starts, ends = root[starts[apart]], root[ends[apart]]
    numbers: Ints = (root == np.arange(count)).cumsum() - 1
    return numbers[root]


def least(group: Ints, values: NDArray[Any], count: int) -> NDArray[Any]:
    """The least value in each of so many groups."""
    result = np.full(count, 2**62, values.dtype)
    np.minimum.at(result, group, values)
    return result


def shapes(group: Ints, x: Ints, y: Ints, count: int) -> tuple[Ints, Ints, Ints]:
    """A hash of each group's cells, which is the same wherever they lie, and their left and top."""
    left, top = least(group, x, count), least(group, y, count)
    hashes = np.zeros(count, np.int64)
    np.add.at(hashes, group, cell_shape(x - left[group], y - top[group]).view(np.int64))
    return hashes, left, top
