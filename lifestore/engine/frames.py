"""Many consecutive generations at once, for the questions that are asked of all of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lifestore.engine.geometry import Edges, Region
from lifestore.engine.grid import Grid, tiles_of, with_tiles
from lifestore.engine.reel import Reel
from lifestore.engine.tiles import (
    SHIFT,
    SIDE,
    Ints,
    Tiles,
    Words,
    bits_of,
    clipped,
    distinct,
    find,
    key_of,
    low_bits,
    place_of,
    starts_anew,
)

# A byte counts this far, so eight cells of a row can be added up at once in one word.
_MOST_A_BYTE = 255
_EVERY_BYTE = np.uint64(0x0101010101010101)
# So many of a template's cells are tried on whole tiles, and the rest on what passes those.
_SIFTING_CELLS = 14
_CELLS_AT_ONCE = 4000


class Cell(NamedTuple):
    """What a template asks of one cell, so many steps later and so far from its first live cell."""

    steps: int
    dx: int
    dy: int
    is_alive: bool


@dataclass(frozen=True)
class Frames:
    """`count` generations from `first` on. Tile i is of generation `first + frame[i]`, in order."""

    like: Grid
    first: int
    count: int
    frame: Ints
    keys: Ints
    rows: Words

    @classmethod
    def of_grid(cls, generation: int, grid: Grid) -> "Frames":
        tiles = tiles_of(grid)
        return cls(grid, generation, 1, np.zeros_like(tiles.keys), tiles.keys, tiles.rows)

    @classmethod
    def of_reel(cls, first: int, reel: Reel) -> "Frames":
        frame = np.arange(len(reel)).repeat(np.diff(reel.cells.cuts))
        return cls(reel.like, first, len(reel), frame, reel.cells.keys, reel.cells.rows)

    @classmethod
    def joined(cls, parts: Sequence["Frames"]) -> "Frames":
        if len(parts) == 1:
            return parts[0]
        first, count = parts[0].first, sum(part.count for part in parts)
        frame = np.concatenate([part.frame + (part.first - first) for part in parts])
        keys = np.concatenate([part.keys for part in parts])
        rows = np.concatenate([part.rows for part in parts])
        return cls(parts[0].like, first, count, frame, keys, rows)

    @property
    def last(self) -> int:
        return self.first + self.count - 1

    @property
    def weight(self) -> int:
        return self.rows.nbytes

    def between(self, first: int, last: int) -> "Frames":
        own = slice(*self.frame.searchsorted([first - self.first, last + 1 - self.first]))
        frame = self.frame[own] - (first - self.first)
        return Frames(self.like, first, last - first + 1, frame, self.keys[own], self.rows[own])

    def grid(self, generation: int) -> Grid:
        one = self.between(generation, generation)
        return with_tiles(self.like, Tiles.pruned(one.keys.copy(), one.rows.copy()))

    def cropped(self, region: Region) -> "Frames":
        near, rows = clipped(self.keys, self.rows, region)
        return replace(self, frame=self.frame[near], keys=self.keys[near], rows=rows)

    def __xor__(self, other: "Frames") -> "Frames":
        """The cells that differ, generation by generation."""
        keys = distinct(self.keys, other.keys)
        ours, theirs = (f.frame * len(keys) + keys.searchsorted(f.keys) for f in (self, other))
        places = distinct(ours, theirs)
        rows = np.zeros((len(places), SIDE), np.uint64)
        rows[places.searchsorted(ours)] = self.rows
        rows[places.searchsorted(theirs)] ^= other.rows
        frame, key = np.divmod(places, max(len(keys), 1))
        return replace(self, frame=frame, keys=keys[key], rows=rows)

    def flips(self, before: Grid) -> "Frames":
        """The cells that differ from a generation earlier."""
        earlier = Frames.of_grid(self.first - 1, before), self.between(self.first, self.last - 1)
        return self ^ Frames.joined(earlier)

    def populations(self) -> Ints:
        counts = np.bitwise_count(self.rows).sum(axis=1)
        return np.bincount(self.frame, counts, self.count).astype(np.int64)

    def boxes(self) -> Ints:
        """The x, y, width and height of what lives in each generation, or zeros."""
        live = np.bitwise_or.reduce(self.rows, axis=1) != 0
        boxes, frame = np.zeros((self.count, 4), np.int64), self.frame[live]
        firsts = starts_anew(frame).nonzero()[0]
        sides = Tiles(self.keys[live], self.rows[live]).boxes()
        left, top = (np.minimum.reduceat(side, firsts) for side in sides[:2])
        right, bottom = (np.maximum.reduceat(side, firsts) for side in sides[2:])
        boxes[frame[firsts]] = np.column_stack([left, top, right - left + 1, bottom - top + 1])
        return boxes

    def add_to(self, counts: Ints, region: Region, times: int) -> None:
        """Add to a [y, x] array of a region how often each cell lives, so many times over."""
        inside = self.cropped(region)
        order = inside.keys.argsort(kind="stable")
        keys, rows = inside.keys[order], inside.rows[order]
        starts = starts_anew(keys).nonzero()[0].tolist()
        columns, tile_rows = place_of(keys[starts])
        lefts, tops = (columns << SHIFT) - region.x, (tile_rows << SHIFT) - region.y
        for start, stop, x, y in zip(starts, [*starts[1:], len(keys)], lefts, tops, strict=False):
            total = _added_up(rows[start:stop])[max(-y, 0) :, max(-x, 0) :]
            place = counts[max(y, 0) : y + SIDE, max(x, 0) : x + SIDE]
            place += times * total[: place.shape[0], : place.shape[1]]

    def matches(self, template: Sequence[Cell], last: int) -> Ints:
        """The generation, up to `last`, and the x and y of each place that fits a template.

        Its first cells should be the likeliest to fail, and lie close to its first live cell.
        """
        end = int(self.frame.searchsorted(last + 1 - self.first))
        passed = self.rows[:end].copy()
        for cell in [cell for cell in template if not cell.steps][:_SIFTING_CELLS]:
            if max(abs(cell.dx), abs(cell.dy)) < SIDE:
                passed &= self._may_be(cell)[:end]
        tile, line = np.divmod(np.flatnonzero(passed != 0), SIDE)
        word, bit = np.divmod(np.flatnonzero(bits_of(passed[tile, line]) != 0), SIDE)
        column, row = place_of(self.keys[tile[word]])
        frame, x, y = self.frame[tile[word]], (column << SHIFT) + bit, (row << SHIFT) + line[word]
        left = np.array(template, np.int64).T[:, :, None]
        while len(x) and left.size:
            (steps, dx, dy, is_alive), left = np.split(left, [_CELLS_AT_ONCE // len(x) + 1], axis=1)
            fits = (self._is_alive(frame + steps, x + dx, y + dy) == is_alive).all(axis=0)
            frame, x, y = frame[fits], x[fits], y[fits]
        return np.column_stack([frame + self.first, x, y])

    @cached_property
    def _sieves(self) -> dict[Cell, Words]:
        return {}

    def _may_be(self, cell: Cell) -> Words:
        """The places from which a cell is as asked, or lies in another tile."""
        if cell not in self._sieves:
            wrong = self._sure_dead if cell.is_alive else self.rows
            sieve = np.zeros(wrong.shape, np.uint64)
            here = slice(max(-cell.dy, 0), SIDE - max(cell.dy, 0))
            there = slice(max(cell.dy, 0), SIDE + cell.dy)
            shift = np.right_shift if cell.dx >= 0 else np.left_shift
            shift(wrong[:, there], np.uint64(abs(cell.dx)), out=sieve[:, here])
            self._sieves[cell] = np.invert(sieve, out=sieve)
        return self._sieves[cell]

    @cached_property
    def _sure_dead(self) -> Words:
        """Past the edge of a wrapping world, a tile's bits say nothing of the cells."""
        dead, size = ~self.rows, self.like.size
        if size and (size.width % SIDE or size.height % SIDE):
            across, down = (
                low_bits(side - (at << SHIFT))
                for side, at in zip(size, place_of(self.keys), strict=True)
            )
            dead &= across[:, None] * bits_of(down)
        return dead

    @cached_property
    def _places(self) -> tuple[Ints, Ints]:
        keys = distinct(self.keys)
        return keys, self.frame * (len(keys) + 1) + keys.searchsorted(self.keys)

    def _is_alive(self, frame: Ints, x: Ints, y: Ints) -> Ints:
        if self.like.size and self.like.edges is Edges.WRAP:
            x, y = x % self.like.size.width, y % self.like.size.height
        keys, places = self._places
        tile = find(places, frame * (len(keys) + 1) + find(keys, key_of(x >> SHIFT, y >> SHIFT)))
        words = self.rows[np.minimum(tile, len(places) - 1), y & SIDE - 1].view(np.int64)
        alive: Ints = words >> (x & SIDE - 1) & (tile < len(places))
        return alive


def _added_up(tiles: Words) -> Ints:
    """In how many of some tiles each cell lives."""
    total = np.zeros((SIDE, 8, 8), np.int64)
    for start in range(0, len(tiles), _MOST_A_BYTE):
        bits = np.arange(8, dtype=np.uint64)[:, None, None]
        sums = (tiles[start : start + _MOST_A_BYTE] >> bits & _EVERY_BYTE).sum(axis=1)
        total += sums.view(np.uint8).reshape(8, SIDE, 8).transpose(1, 2, 0)
    return total.reshape(SIDE, SIDE)
