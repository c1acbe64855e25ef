"""Consecutive grids, with the same questions answered for all of them at once.

`Frames` are tiles in a few flat arrays, which NumPy takes in one go. `TreeFrames` are for cells
that tiles do not suit. Both take and give true positions, so a caller need not know which it has.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from operator import xor

import numpy as np

from lifestore.engine.arrays import exact_table
from lifestore.engine.cells import combined
from lifestore.engine.geometry import Ints, Location, Region
from lifestore.engine.grid import (
    Grid,
    blank_like,
    cells_of,
    grid_like,
    holds_tree,
    space_of,
    tiles_of,
)
from lifestore.engine.hashes import digest_of_tiles
from lifestore.engine.limits import TileLimitError, check_near
from lifestore.engine.tiles import (
    SIDE,
    Tiles,
    Words,
    clipped,
    distinct,
    find,
    key_of,
    place_of,
    starts_anew,
)
from lifestore.engine.transforms import ZERO, light_cone, origin_for, put_back, seen_from


@dataclass(frozen=True)
class Frames:
    """The generations from `first` on, each one frame, with the size, edges and rule of `like`.

    The tiles of all frames follow one another in `keys` and `rows`. Those of the frame with index n
    run from `cuts[n]` up to `cuts[n + 1]`. The keys count from an `origin`, which is the corner of
    a tile, and is 0,0 unless the cells are far away.
    """

    like: Grid
    first: int
    keys: Ints
    rows: Words
    cuts: list[int]
    origin: Location = ZERO

    @classmethod
    def of(cls, grid: Grid, generation: int = 0) -> "Frames":
        origin = origin_for(grid) if holds_tree(grid) else ZERO
        tiles = tiles_of(seen_from(grid, origin))
        return cls(blank_like(grid), generation, tiles.keys, tiles.rows, [0, len(tiles)], origin)

    @classmethod
    def of_grids(cls, grids: Iterable[Grid], first: int = 0) -> "Frames":
        return cls.joined([cls.of(grid, first) for grid in grids])

    @classmethod
    def joined(cls, batches: Sequence["AnyFrames"]) -> "Frames":
        """Some batches as one, in tiles. It refuses cells that tiles cannot hold."""
        parts = _with_one_origin([batch.in_tiles() for batch in batches])
        if len(parts) == 1:
            return parts[0]
        cuts = [0]
        for part in parts:
            start = cuts[-1]
            cuts += [start + cut for cut in part.cuts[1:]]
        keys = np.concatenate([part.keys for part in parts])
        rows = np.concatenate([part.rows for part in parts])
        return replace(parts[0], keys=keys, rows=rows, cuts=cuts)

    def in_tiles(self) -> "Frames":
        return self

    def places(self) -> tuple[Ints, Ints]:
        """The x and the y of each tile's corner."""
        column, row = place_of(self.keys)
        return column * SIDE + self.origin.x, row * SIDE + self.origin.y

    def _counted_from(self, origin: Location) -> "Frames":
        x, y = np.array(self.places()) - np.array(origin)[:, None]
        check_near((int(np.abs([x, y]).max(initial=0)), 0, 1, 1))
        return replace(self, keys=key_of(x // SIDE, y // SIDE), origin=origin)

    def _from_origin(self, region: Region) -> Region:
        return Region(region.x - self.origin.x, region.y - self.origin.y, *region.size)

    def _grid_of(self, tiles: Tiles) -> Grid:
        return put_back(grid_like(self.like, tiles), self.origin)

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
        return self._grid_of(Tiles(self.keys[own], self.rows[own]))

    def __iter__(self) -> Iterator[Grid]:
        return (self[generation] for generation in range(self.first, self.last + 1))

    def between(self, first: int, last: int) -> "Frames":
        cuts = self.cuts[first - self.first : last - self.first + 2]
        own, cuts = slice(cuts[0], cuts[-1]), [cut - cuts[0] for cut in cuts]
        return Frames(self.like, first, self.keys[own], self.rows[own], cuts, self.origin)

    def cropped(self, region: Region) -> "Frames":
        near, rows = clipped(self.keys, self.rows, self._from_origin(region))
        cuts = near.searchsorted(self.cuts).tolist()
        return replace(self, keys=self.keys[near], rows=rows, cuts=cuts)

    def around(self, region: Region) -> "Frames":
        """The whole tiles that reach into a region, which may cross an edge."""
        distances = space_of(self.like).distances(self.keys, self._from_origin(region))
        near = np.flatnonzero(distances == 0)
        cuts = near.searchsorted(self.cuts).tolist()
        return replace(self, keys=self.keys[near], rows=self.rows[near], cuts=cuts)

    def __xor__(self, other: "Frames") -> "Frames":
        """The cells that differ, frame by frame."""
        one, other = _with_one_origin([self, other])
        keys = distinct(one.keys, other.keys)
        # A tile's frame and key as one number, which sorts by frame first.
        ours = one.frame_indexes * len(keys) + keys.searchsorted(one.keys)
        theirs = other.frame_indexes * len(keys) + keys.searchsorted(other.keys)
        places = distinct(ours, theirs)
        rows = np.zeros((len(places), SIDE), np.uint64)
        rows[places.searchsorted(ours)] = one.rows
        rows[places.searchsorted(theirs)] ^= other.rows
        frame_indexes, key = np.divmod(places, max(len(keys), 1))
        cuts = frame_indexes.searchsorted(np.arange(len(self.cuts))).tolist()
        return replace(one, keys=keys[key], rows=rows, cuts=cuts)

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
            [left + self.origin.x, top + self.origin.y, right - left + 1, bottom - top + 1]
        )
        return boxes

    def cells_within(self, area: Grid) -> tuple[Ints, Ints, Ints]:
        """The frame index, the x and the y of each live cell that also lives in another grid."""
        mask = tiles_of(seen_from(area, self.origin))
        tile = find(mask.keys, self.keys)
        own = np.flatnonzero(tile < len(mask))
        rows = self.rows[own] & mask.rows[tile[own]]
        populations = np.bitwise_count(rows).sum(axis=1, dtype=np.int64)
        x, y = Tiles(self.keys[own], rows).cells()
        return self.frame_indexes[own].repeat(populations), x + self.origin.x, y + self.origin.y

    def envelope(self) -> Grid:
        """Every cell that lives in any of these generations."""
        order = self.keys.argsort(kind="stable")
        firsts = starts_anew(keys := self.keys[order]).nonzero()[0]
        rows = np.bitwise_or.reduceat(self.rows[order], firsts)
        return self._grid_of(Tiles.pruned(keys[firsts], rows))


def _with_one_origin(parts: list[Frames]) -> list[Frames]:
    """If cells lie on both sides of the limit of tiles, only an origin out there serves for all."""
    origin = next((part.origin for part in parts if part.origin != ZERO and len(part.keys)), ZERO)
    return [part if part.origin == origin else part._counted_from(origin) for part in parts]


@dataclass(frozen=True)
class TreeFrames:
    """The generations from `first` on, each a grid of any size. Its methods are as in `Frames`."""

    first: int
    grids: list[Grid]

    @property
    def last(self) -> int:
        return self.first + len(self.grids) - 1

    def __getitem__(self, generation: int) -> Grid:
        return self.grids[generation - self.first]

    def __iter__(self) -> Iterator[Grid]:
        return iter(self.grids)

    def in_tiles(self) -> Frames:
        return Frames.of_grids(self, self.first)

    def between(self, first: int, last: int) -> "TreeFrames":
        return TreeFrames(first, self.grids[first - self.first : last + 1 - self.first])

    def cropped(self, region: Region) -> "TreeFrames":
        return TreeFrames(self.first, [grid.cropped(region) for grid in self])

    def around(self, region: Region) -> "TreeFrames":
        return TreeFrames(self.first, [light_cone(grid, region, 0) for grid in self])

    def populations(self) -> Ints:
        return exact_table([grid.population] for grid in self)[:, 0]

    def boxes(self) -> Ints:
        return exact_table(grid.bounds or (0, 0, 0, 0) for grid in self)


AnyFrames = Frames | TreeFrames


def differences(ours: AnyFrames, theirs: AnyFrames) -> AnyFrames:
    """The cells that differ, frame by frame. The two may be of different worlds."""
    if isinstance(ours, Frames) and isinstance(theirs, Frames):
        with suppress(TileLimitError):
            return ours ^ theirs
    pairs = zip(ours, theirs, strict=True)
    grids = [grid_like(a, combined(xor, cells_of(a), cells_of(b))) for a, b in pairs]
    return TreeFrames(ours.first, grids)


def flips(frames: AnyFrames, before: Grid) -> AnyFrames:
    """The cells that differ from a generation earlier."""
    all_but_last = frames.between(frames.first, frames.last - 1)
    if isinstance(frames, Frames):
        with suppress(TileLimitError):
            return frames ^ Frames.joined([Frames.of(before), all_but_last])
    return differences(frames, TreeFrames(frames.first - 1, [before, *all_but_last]))
