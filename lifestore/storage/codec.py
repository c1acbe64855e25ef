"""Cells as bytes.

Most rows of most tiles are zero, and so are most bytes of the other rows, all the more in the
difference between two generations. Two levels of bitmap say which are not, and zstd then has a
fraction of the bytes to work on. One zstd frame holds, all little-endian:

    count        4 bytes
    keys         8 bytes a tile: its key, less the key before it
    row masks    8 bytes a tile: bit y is set if row y is not zero
    byte masks   1 byte for each such row: bit i is set if its byte i is not zero
    bytes        those bytes

A grid that holds a tree is stored as that tree. Its frame has four bytes of all ones in place of
the count, and then `Tree.to_bytes`.
"""

import threading
from itertools import pairwise
from operator import xor
from typing import NamedTuple

import numpy as np
import zstandard
from numpy.typing import NDArray

from lifestore.engine import tree_making
from lifestore.engine.cells import Cells, combined, in_best_form
from lifestore.engine.frames import Frames
from lifestore.engine.grid import Grid, cells_of, grid_like, tiles_of
from lifestore.engine.limits import MAX_TILES, check_near
from lifestore.engine.tiles import SIDE, TILES_AT_ONCE, Tiles, portions

# A difference can touch the tiles of both generations.
_MOST_TILES = 2 * MAX_TILES
_MOST_BYTES_A_TILE = 16 + SIDE * 9

_TREE_MARK = b"\xff" * 4

# Life repeats few long strings, so the search for them is kept short.
_PARAMETERS = zstandard.ZstdCompressionParameters.from_level(1, min_match=7, hash_log=6)


class _Zstd(threading.local):
    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(compression_params=_PARAMETERS).compress
        self.compress_tree = zstandard.ZstdCompressor().compress
        self.decompress = zstandard.ZstdDecompressor().decompress


_zstd = _Zstd()


class Packed(NamedTuple):
    """An event's cells."""

    data: bytes

    @classmethod
    def of(cls, grid: Grid) -> "Packed":
        return cls(encode(grid))

    def unpacked(self) -> Grid:
        cells = _decoded(self.data)
        if isinstance(cells, Tiles):  # Those of a dump may be empty, or anywhere.
            cells = Tiles.pruned(cells.keys, cells.rows)
            check_near(cells.bounds)
        return grid_like(Grid(), cells)


def encode(grid: Grid) -> bytes:
    cells = cells_of(grid)
    if isinstance(cells, Tiles):
        return encode_all(Frames.of(grid))[0]
    return _zstd.compress_tree(_TREE_MARK + cells.to_bytes())


def encode_all(frames: Frames) -> list[bytes]:
    """The bytes of each frame. Encoding them together costs far less than one by one.

    Each section of the layout is made once, for all the frames, and then cut where they meet.
    """
    if len(frames.keys) > TILES_AT_ONCE:
        return [_zstd.compress(_laid_out(tiles_of(grid))) for grid in frames]
    gaps = frames.keys.copy()
    gaps[1:] -= frames.keys[:-1]
    firsts = [start for start, stop in pairwise(frames.cuts) if start < stop]
    gaps[firsts] = frames.keys[firsts]  # A frame's first key has none before it.
    row_masks, rows = _without_zeros(frames.rows.ravel())
    byte_masks, values = _without_zeros(rows.view(np.uint8))
    row_cuts = _set_before(row_masks.view(np.uint64), frames.cuts)
    value_cuts = _set_before(byte_masks, row_cuts)

    all_gaps, all_row_masks = gaps.tobytes(), row_masks.tobytes()
    all_byte_masks, all_values = byte_masks.tobytes(), values.tobytes()
    compress = _zstd.compress
    cuts = pairwise(zip(frames.cuts, row_cuts, value_cuts, strict=True))
    return [
        compress(
            (end_tile - tile).to_bytes(4, "little")
            + all_gaps[tile * 8 : end_tile * 8]
            + all_row_masks[tile * 8 : end_tile * 8]
            + all_byte_masks[row:end_row]
            + all_values[value:end_value]
        )
        for (tile, row, value), (end_tile, end_row, end_value) in cuts
    ]


def _laid_out(tiles: Tiles) -> memoryview:
    """The layout of one large grid, filled in a portion at a time so as to need little memory."""
    head = len(tiles).to_bytes(4, "little") + np.diff(tiles.keys, prepend=0).tobytes()
    live_rows, live_bytes = np.count_nonzero(tiles.rows), np.count_nonzero(tiles.rows.view("u1"))
    # Where the next row masks, byte masks and bytes go.
    *places, size = np.cumsum([len(head), 8 * len(tiles), live_rows, live_bytes]).tolist()
    content = np.empty(size, np.uint8).data
    content[: len(head)] = head
    for part in portions(len(tiles)):
        row_masks, rows = _without_zeros(tiles.rows[part].ravel())
        for section, data in enumerate([row_masks, *_without_zeros(rows.view(np.uint8))]):
            content[places[section] : places[section] + len(data)] = data.data
            places[section] += len(data)
    return content


def _without_zeros(
    values: NDArray[np.unsignedinteger],
) -> tuple[NDArray[np.uint8], NDArray[np.unsignedinteger]]:
    """A bitmap of which values are not zero, and those values."""
    present = values != 0
    return np.packbits(present, bitorder="little"), values.compress(present)


def _set_before(masks: NDArray[np.unsignedinteger], cuts: list[int]) -> list[int]:
    """How many bits are set before each cut."""
    totals = np.zeros(len(masks) + 1, np.int64)
    np.bitwise_count(masks).cumsum(dtype=np.int64, out=totals[1:])
    before: list[int] = totals[cuts].tolist()
    return before


def decode(data: bytes, base: Grid) -> Grid:
    """A grid with the cells in some bytes flipped. Raises ValueError if they are no encoding."""
    flips = _decoded(data)
    return grid_like(base, flips if base.is_empty else combined(xor, cells_of(base), flips))


def _decoded(data: bytes) -> Cells:
    try:
        if zstandard.frame_content_size(data) > _MOST_TILES * _MOST_BYTES_A_TILE:
            raise ValueError("too many bytes")
        raw = _zstd.decompress(data, allow_extra_data=False)
    except (zstandard.ZstdError, TypeError) as error:
        raise ValueError(error) from None
    if raw.startswith(_TREE_MARK):
        return in_best_form(tree_making.of_bytes(raw[len(_TREE_MARK) :]))
    return _tiles_in(raw)


def _tiles_in(raw: bytes) -> Tiles:
    count = int.from_bytes(raw[:4], "little")
    if count > _MOST_TILES:
        raise ValueError("too many tiles")
    keys = np.frombuffer(raw, "<i8", count, offset=4).cumsum()
    row_masks = np.frombuffer(raw, np.uint8, count * 8, offset=4 + count * 8)
    rest = np.frombuffer(raw, np.uint8, offset=4 + count * 16)
    live_rows = _bit_count(row_masks)
    byte_masks, values = rest[:live_rows], rest[live_rows:]
    if len(byte_masks) != live_rows or (keys[1:] <= keys[:-1]).any():
        raise ValueError("inconsistent")
    rows = np.zeros((count, SIDE), np.uint64)
    for start in range(0, count, TILES_AT_ONCE):
        rows_at = _set_bits(row_masks[start * 8 : (start + TILES_AT_ONCE) * 8])
        bytes_at = _set_bits(byte_masks[: len(rows_at)])
        if len(bytes_at) > len(values):
            raise ValueError("too few bytes")
        present = np.zeros(len(rows_at) * 8, np.uint8)
        present[bytes_at] = values[: len(bytes_at)]
        rows[start:].ravel()[rows_at] = present.view("<u8")
        byte_masks, values = byte_masks[len(rows_at) :], values[len(bytes_at) :]
    if len(values):
        raise ValueError("bytes left over")
    return Tiles(keys, rows)


def _bit_count(masks: NDArray[np.uint8]) -> int:
    return int.from_bytes(masks.data).bit_count()


def _set_bits(masks: NDArray[np.uint8]) -> NDArray[np.intp]:
    return np.unpackbits(masks, bitorder="little").view(np.bool_).nonzero()[0]
