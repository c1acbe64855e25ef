"""A set of cells on the endless plane, at a cost that follows the cells and not the area.

The plane is cut into tiles of 64x64. A tile is 64 words, one for each row, and bit x of a word
is the cell in column x. Only tiles with a live cell are held, sorted by the key
`row * 2**32 + column`, so that equal sets are equal byte for byte.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestore.engine import limits
from lifestore.engine.geometry import Ints, Region, Turn
from lifestore.engine.hashes import digest_of_tiles

SIDE = 64
SHIFT = 6
TILE_BYTES = SIDE * SIDE // 8
FULL_ROW = np.uint64(2**SIDE - 1)

# Two megabytes of cells. An index of their bytes takes eight times that.
TILES_AT_ONCE = 1 << 12
# Turning takes a byte for each cell, so this is a megabyte.
_TURNED_AT_ONCE = 1 << 8

Words = NDArray[np.uint64]


def portions(count: int, at_once: int = TILES_AT_ONCE) -> Iterator[slice]:
    """Slices that cover so many tiles, so that temporary arrays stay small."""
    for start in range(0, count, at_once):
        yield slice(start, start + at_once)


def key_of(column: Ints, row: Ints) -> Ints:
    return (row << 32) + column


def place_of(keys: Ints) -> tuple[Ints, Ints]:
    """The column and the row of each key."""
    row = (keys + 2**31) >> 32
    return keys - (row << 32), row


def distinct(*keys: Ints) -> Ints:
    """All the keys, sorted and each once. Several times quicker than `np.unique`."""
    ordered = np.sort(np.concatenate(keys, axis=None))
    return ordered[starts_anew(ordered)]


def starts_anew(values: Ints) -> NDArray[np.bool_]:
    """Where a value differs from the one before it."""
    differs = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=differs[1:])
    return differs


def find(keys: Ints, wanted: Ints) -> Ints:
    """The index of each wanted key among sorted keys, or `len(keys)` where it is missing."""
    index = keys.searchsorted(wanted)
    if len(keys):
        index[keys.take(index, mode="clip") != wanted] = len(keys)
    return index


def low_bits(count: Ints) -> Words:
    """Words with their lowest `count` bits set. Counts outside 0 to 64 give none or all."""
    return ~(FULL_ROW << np.minimum(np.maximum(count, 0), SIDE).astype(np.uint64))


def bits_of(words: Words) -> NDArray[np.uint8]:
    """Each word as 64 zeros and ones, along a new last axis."""
    packed = words.astype("<u8", copy=False)[..., None].view(np.uint8)
    return np.unpackbits(packed, axis=-1, bitorder="little")


def clipped(keys: Ints, rows: Words, region: Region) -> tuple[Ints, Words]:
    """Which tiles reach into a region, and their rows less what lies outside it."""
    column, row = place_of(keys)
    left, top = region.x - (column << SHIFT), region.y - (row << SHIFT)
    right, bottom = left + region.width, top + region.height
    near = np.flatnonzero((left < SIDE) & (right > 0) & (top < SIDE) & (bottom > 0))
    rows = rows[near]
    is_on_the_border = (left > 0) | (right < SIDE) | (top > 0) | (bottom < SIDE)
    cut = np.flatnonzero(is_on_the_border[near])
    across = low_bits(right[near[cut]]) & ~low_bits(left[near[cut]])
    down = low_bits(bottom[near[cut]]) & ~low_bits(top[near[cut]])
    rows[cut] &= across[:, None] * bits_of(down)
    return near, rows


def turned_rows(rows: Words, turn: Turn) -> Words:
    """Each of some tiles, turned within its own square."""
    turned = np.empty_like(rows)
    for part in portions(len(rows), _TURNED_AT_ONCE):
        bits = np.ascontiguousarray(turn.of_array(bits_of(rows[part])))
        turned[part] = np.packbits(bits, axis=2, bitorder="little").view("<u8")[..., 0]
    return turned


@dataclass(frozen=True, eq=False)
class Tiles:
    """The `keys` of the tiles that have a live cell, in order, and the 64 `rows` of each."""

    keys: Ints
    rows: Words

    def __post_init__(self) -> None:
        self.keys.setflags(write=False)
        self.rows.setflags(write=False)

    @classmethod
    def pruned(cls, keys: Ints, rows: Words) -> "Tiles":
        """Tiles from sorted keys and their rows, leaving out the empty ones."""
        return cls(keys, rows).only(np.bitwise_or.reduce(rows, axis=1) != 0)

    def only(self, is_kept: NDArray[np.bool_]) -> "Tiles":
        return self if is_kept.all() else Tiles(self.keys[is_kept], self.rows[is_kept])

    @classmethod
    def joined(cls, parts: Sequence["Tiles"]) -> "Tiles":
        """Tiles from parts whose keys follow one another."""
        return cls(np.concatenate([p.keys for p in parts]), np.concatenate([p.rows for p in parts]))

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def tile_count(self) -> int:
        return len(self.keys)

    @property
    def fits_tiles(self) -> bool:
        """Tiles that have been combined may have become too many to be stepped or stored."""
        return len(self.keys) <= limits.MAX_TILES

    @property
    def nbytes(self) -> int:
        return self.rows.nbytes

    def __and__(self, other: "Tiles") -> "Tiles":
        return self - (self - other)

    def __xor__(self, other: "Tiles") -> "Tiles":
        return self._combined(other, np.bitwise_xor)

    def __or__(self, other: "Tiles") -> "Tiles":
        return self._combined(other, np.bitwise_or)

    def __sub__(self, other: "Tiles") -> "Tiles":
        if not other:
            return self
        rows = other.rows_at(self.keys)
        rows &= self.rows
        rows ^= self.rows
        return Tiles.pruned(self.keys, rows)

    def _combined(self, other: "Tiles", operation: Callable[[Words, Words], Words]) -> "Tiles":
        if not (self and other):
            return self or other
        keys = distinct(self.keys, other.keys)
        rows = self.rows_at(keys)
        shared = keys.searchsorted(other.keys)
        for part in portions(len(other)):
            rows[shared[part]] = operation(rows[shared[part]], other.rows[part])
        return Tiles.pruned(keys, rows)

    def rows_at(self, keys: Ints) -> Words:
        """A new array of the tiles with these keys, all zero where there is none."""
        if not self:
            return np.zeros((len(keys), SIDE), np.uint64)
        index = find(self.keys, keys)
        rows = self.rows.take(index, axis=0, mode="clip")
        rows[index == len(self)] = 0
        return rows

    @cached_property
    def digest(self) -> bytes:
        return digest_of_tiles(self.keys, self.rows)

    @cached_property
    def population(self) -> int:
        return int(np.bitwise_count(self.rows).sum())

    def boxes(self) -> tuple[Ints, Ints, Ints, Ints]:
        """For each tile, the leftmost, topmost, rightmost and bottommost live position."""
        x, y = (place << SHIFT for place in place_of(self.keys))
        across, down = bits_of(np.bitwise_or.reduce(self.rows, axis=1)), self.rows != 0
        return (
            x + across.argmax(axis=1),
            y + down.argmax(axis=1),
            x + (SIDE - 1) - across[:, ::-1].argmax(axis=1),
            y + (SIDE - 1) - down[:, ::-1].argmax(axis=1),
        )

    @cached_property
    def bounds(self) -> Region | None:
        """The smallest region that holds every cell, if there are any."""
        if not self:
            return None
        left, top, right, bottom = self.boxes()
        x, y = int(left.min()), int(top.min())
        return Region(x, y, int(right.max()) - x + 1, int(bottom.max()) - y + 1)

    def cropped(self, region: Region) -> "Tiles":
        near, rows = clipped(self.keys, self.rows, region)
        return Tiles.pruned(self.keys[near], rows)

    def cells(self) -> tuple[Ints, Ints]:
        """The x and the y of all the live cells, in no particular order."""
        column, row = place_of(self.keys)
        tile, line = np.nonzero(self.rows)
        words = self.rows[tile, line]
        count = np.bitwise_count(words)
        return set_bits(column[tile], words, count), ((row[tile] << SHIFT) + line).repeat(count)

    def counts(self, region: Region, scale: int = 1) -> NDArray[Any]:
        """The live cells in each `scale` x `scale` block of a region, indexed [y, x].

        The scale is a power of two, and the blocks' corners are multiples of it.
        """
        tiles, region = self.cropped(region), region.snapped(scale)
        height, width = region.height // scale, region.width // scale
        x, y = (place << SHIFT for place in place_of(tiles.keys))
        x, y = (x - region.x) // scale, (y - region.y) // scale
        if scale >= SIDE:
            counts = np.zeros((height, width), np.int64)
            np.add.at(counts, (y, x), np.bitwise_count(tiles.rows).sum(axis=1, dtype=np.int64))
            return counts
        blocks, across = blocks_of(tiles.rows, scale), SIDE // scale
        # A mosaic of whole tiles that starts one tile before the region, cut to size.
        mosaic = np.zeros((height // across + 2, across, width // across + 2, across), blocks.dtype)
        mosaic[-(-y // across), :, -(-x // across), :] = blocks
        left, top = region.x // scale % across, region.y // scale % across
        whole = mosaic.reshape(len(mosaic) * across, -1)
        return whole[top : top + height, left : left + width]


def set_bits(column: Ints, words: Words, count: NDArray[np.uint8]) -> Ints:
    """The x of every set bit."""
    index = np.flatnonzero(bits_of(words).view(np.bool_))
    return (column << SHIFT).repeat(count) + (index & SIDE - 1)


def blocks_of(rows: Words, scale: int) -> NDArray[Any]:
    """The live cells in each block of each tile, for blocks smaller than a tile."""
    if scale == 1:
        return bits_of(rows)
    across = SIDE // scale
    if scale >= 8:
        per_row = np.bitwise_count(rows.view(f"<u{scale // 8}"))
    else:
        per_row = np.bitwise_count(bits_of(rows).view(f"u{scale}"))
    counts: NDArray[Any] = per_row.reshape(-1, across, scale, across).sum(axis=2, dtype=np.uint16)
    return counts


EMPTY = Tiles(np.zeros(0, np.int64), np.zeros((0, SIDE), np.uint64))
