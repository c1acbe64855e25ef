"""Consecutive grids in a few flat arrays, so that NumPy can take them all at once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from lifestore.engine.geometry import Ints, Region
from lifestore.engine.grid import Grid, blank_like, grid_like, space_of, tiles_of
from lifestore.engine.hashes import digest_of_tiles
from lifestore.engine.tiles import SIDE, Tiles, Words, clipped, distinct, find, starts_anew


@dataclass(frozen=True)
class Frames:
    """The generations from `first` on, each one frame, with the size, edges and rule of `like`.

    The tiles of all frames follow one another in `keys` and `rows`. Those of the frame with index n
    run from `cuts[n]` up to `cuts[n + 1]`.
    """

    like: Grid
    first: int
    keys: Ints
    rows: Words
    cuts: list[int]

    @classmethod
    def of(cls, grid: Grid, generation: int = 0) -> "Frames":
        tiles = tiles_of(grid)
        return cls(blank_like(grid), generation, tiles.keys, tiles.rows, [0, len(tiles)])

    @classmethod
    def of_grids(cls, grids: Iterable[Grid], first: int = 0) -> "Frames":
        return cls.joined([cls.of(grid, first) for grid in grids])

    @classmethod
    def joined(cls, parts: Sequence["Frames"]) -> "Frames":
        if len(parts) == 1:
            return parts[0]
        cuts = [0]
        for part in parts:
            start = cuts[-1]
            cuts += [start + cut for cut in part.cuts[1:]]
        keys = np.concatenate([part.keys for part in parts])
        rows = np.concatenate([part.rows for part in parts])
        return cls(parts[0].like, parts[0].first, keys, rows, cuts)

    def __len__(self) -> int:
        return len(self.cuts) - 1

    @property
    def last(self) -> int:
        return self.first + len(self) - 1

    @cached_property
    def frame_indexes(self) -> Ints:
        """For each tile, how many generations after the first it is."""
        return np.arange(len(self)).repeat(np.diff(self.cuts))

    def __getitem__(self, generation: int) -> Grid:
        """Only for frames as they were stepped. Cropped or combined ones may hold empty tiles."""
        own = slice(self.cuts[generation - self.first], self.cuts[generation - self.first + 1])
        return grid_like(self.like, Tiles(self.keys[own], self.rows[own]))

    def __iter__(self) -> Iterator[Grid]:
        for start, stop in pairwise(self.cuts):
            yield grid_like(self.like, Tiles(self.keys[start:stop], self.rows[start:stop]))

    def between(self, first: int, last: int) -> "Frames":
        cuts = self.cuts[first - self.first : last - self.first + 2]
        own, cuts = slice(cuts[0], cuts[-1]), [cut - cuts[0] for cut in cuts]
        return Frames(self.like, first, self.keys[own], self.rows[own], cuts)

    def cropped(self, region: Region) -> "Frames":
        near, rows = clipped(self.keys, self.rows, region)
        cuts = near.searchsorted(self.cuts).tolist()
        return replace(self, keys=self.keys[near], rows=rows, cuts=cuts)

    def around(self, region: Region) -> "Frames":
        """The whole tiles that reach into a region, which may cross an edge."""
        near = np.flatnonzero(space_of(self.like).distances(self.keys, region) == 0)
        if len(near) == len(self.keys):
            return self
        cuts = near.searchsorted(self.cuts).tolist()
        return replace(self, keys=self.keys[near], rows=self.rows[near], cuts=cuts)

    def __xor__(self, other: "Frames") -> "Frames":
        """The cells that differ, frame by frame."""
        keys = distinct(self.keys, other.keys)
        # A tile's frame and key as one number, which sorts by frame first.
        ours = self.frame_indexes * len(keys) + keys.searchsorted(self.keys)
        theirs = other.frame_indexes * len(keys) + keys.searchsorted(other.keys)
        places = distinct(ours, theirs)
        rows = np.zeros((len(places), SIDE), np.uint64)
        rows[places.searchsorted(ours)] = self.rows
        rows[places.searchsorted(theirs)] ^= other.rows
        frame_indexes, key = np.divmod(places, max(len(keys), 1))
        cuts = frame_indexes.searchsorted(np.arange(len(self.cuts))).tolist()
        return replace(self, keys=keys[key], rows=rows, cuts=cuts)

    def flips(self, before: Grid) -> "Frames":
        """The cells that differ from a generation earlier."""
        earlier = Frames.of(before, self.first - 1), self.between(self.first, self.last - 1)
        return self ^ Frames.joined(earlier)

    def digests(self) -> list[bytes]:
        return [digest_of_tiles(self.keys[a:b], self.rows[a:b]) for a, b in pairwise(self.cuts)]

    def populations(self) -> Ints:
        counts = np.bitwise_count(self.rows).sum(axis=1)
        return np.bincount(self.frame_indexes, counts, len(self)).astype(np.int64)

    def boxes(self) -> Ints:
        """The x, y, width and height of what lives in each generation, or zeros."""
        live = np.bitwise_or.reduce(self.rows, axis=1) != 0
        boxes, frame_indexes = np.zeros((len(self), 4), np.int64), self.frame_indexes[live]
        firsts = starts_anew(frame_indexes).nonzero()[0]
        sides = Tiles(self.keys[live], self.rows[live]).boxes()
        left, top = (np.minimum.reduceat(side, firsts) for side in sides[:2])
        right, bottom = (np.maximum.reduceat(side, firsts) for side in sides[2:])
        boxes[frame_indexes[firsts]] = np.column_stack(
            [left, top, right - left + 1, bottom - top + 1]
        )
        return boxes

    def cells_within(self, area: Grid) -> tuple[Ints, Ints, Ints]:
        """The frame index, the x and the y of each live cell that also lives in another grid."""
        mask = tiles_of(area)
        tile = find(mask.keys, self.keys)
        own = np.flatnonzero(tile < len(mask))
        rows = self.rows[own] & mask.rows[tile[own]]
        populations = np.bitwise_count(rows).sum(axis=1, dtype=np.int64)
        return self.frame_indexes[own].repeat(populations), *Tiles(self.keys[own], rows).cells()

    def envelope(self) -> Grid:
        """Every cell that lives in any of these generations."""
        order = self.keys.argsort(kind="stable")
        firsts = starts_anew(keys := self.keys[order]).nonzero()[0]
        rows = np.bitwise_or.reduceat(self.rows[order], firsts)
        return grid_like(self.like, Tiles.pruned(keys[firsts], rows))
