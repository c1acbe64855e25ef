"""Making tiles from cells, runs and arrays. Tiles are counted before any is allocated."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestore.engine.geometry import Size, Turn
from lifestore.engine.limits import check_area, check_position, check_tiles
from lifestore.engine.tiles import (
    EMPTY,
    SHIFT,
    SIDE,
    TILES_AT_ONCE,
    Ints,
    Tiles,
    Words,
    bits_of,
    distinct,
    key_of,
    low_bits,
    place_of,
    portions,
    starts_anew,
)

_WORDS_AT_ONCE, _TURNED_AT_ONCE = 1 << 20, 1 << 8

WordBatch = tuple[Ints, Ints, Words]
"""The tile column, the y and the bits of some words."""

RunBatch = tuple[Ints, Ints, Ints]
"""The x, the y and the length of some horizontal runs of live cells."""


def from_words(batches: Iterable[WordBatch]) -> Tiles:
    held, keys, uncounted = [], [EMPTY.keys], 0
    for column, y, words in batches:
        live = words != 0
        key = key_of(column[live], y[live] >> SHIFT)
        held.append((key, (y[live] & SIDE - 1).astype(np.uint8), words[live]))
        keys.append(key)
        uncounted += len(key)
        if uncounted > _WORDS_AT_ONCE:
            keys, uncounted = [distinct(*keys)], 0
            check_tiles(len(keys[0]))
    all_keys = distinct(*keys)
    check_tiles(len(all_keys))
    rows = np.zeros(len(all_keys) * SIDE, np.uint64)
    for key, line, words in held:
        np.bitwise_or.at(rows, (all_keys.searchsorted(key) << SHIFT) + line, words)
    return Tiles(all_keys, rows.reshape(-1, SIDE))


def from_runs(batches: Iterable[RunBatch]) -> Tiles:
    return from_words(words for runs in batches if len(runs[0]) for words in _words_of(*runs))


def _words_of(x: Ints, y: Ints, length: Ints) -> Iterator[WordBatch]:
    check_position(int(max(-x.min(), (x + length).max() - 1, -y.min(), y.max())))
    column, bit = x >> SHIFT, x & SIDE - 1
    first = np.flatnonzero(starts_anew(column) | starts_anew(y))
    words = low_bits(length) << bit.view(np.uint64)
    yield column[first], y[first], np.bitwise_or.reduceat(words, first)

    # What is left of the runs that go on past their first word.
    long = np.flatnonzero(bit + length > SIDE)
    column, y, left = column[long] + 1, y[long], bit[long] + length[long] - SIDE
    spans = (left + SIDE - 1) >> SHIFT
    ends = spans.cumsum()
    total = int(spans.sum())
    check_tiles(max(spans.max(initial=0), total // SIDE))
    for start in range(0, total, _WORDS_AT_ONCE):
        index = np.arange(start, min(start + _WORDS_AT_ONCE, total))
        run = ends.searchsorted(index, "right")
        nth = index - ends[run] + spans[run]
        yield column[run] + nth, y[run], low_bits(left[run] - (nth << SHIFT))


def from_cells(cells: Sequence[Any]) -> Tiles:
    """Raises ValueError unless the cells are pairs of whole numbers."""
    if not cells:
        return EMPTY
    pairs = np.array(cells)
    if pairs.shape[1:] != (2,) or pairs.dtype.kind != "i":
        raise ValueError("not pairs of whole numbers")
    check_position(np.abs(pairs, dtype=float).max())
    x, y = pairs.astype(np.int64).T
    return from_runs([(x, y, np.ones_like(x))])


def from_bands(bands: Iterable[NDArray[Any]]) -> Tiles:
    """Tiles from [y, x] arrays stacked downwards from 0,0. Whatever is not zero is alive."""

    def batches() -> Iterator[WordBatch]:
        top = 0
        for band in bands:
            words = _packed(band)
            y, column = np.nonzero(words)
            yield column, y + top, words[y, column]
            top += len(band)

    return from_words(batches())


def filled(size: Size, bands: Iterable[NDArray[Any]]) -> Tiles:
    """As `from_bands`, in less memory, for bands that make up a rectangle with life all over."""
    check_area(*size)
    across, down = (-(-side // SIDE) for side in size)
    rows, top = np.zeros((down, across, SIDE), np.uint64), 0
    for band in bands:
        y = np.arange(top, top + len(band))
        rows[y >> SHIFT, :, y & SIDE - 1] = _packed(band)
        top += len(band)
    keys = key_of(np.arange(across), np.arange(down)[:, None])
    return Tiles.pruned(keys.ravel(), rows.reshape(-1, SIDE))


def _packed(band: NDArray[Any]) -> Words:
    """A [y, x] array as words, indexed by y and tile column."""
    height, width = band.shape
    packed = np.zeros((height, -(-width // SIDE) * 8), np.uint8)
    packed[:, : -(-width // 8)] = np.packbits(band != 0, axis=1, bitorder="little")
    return packed.view("<u8")


def moved(tiles: Tiles, dx: int, dy: int) -> Tiles:
    if tiles.bounds is None or dx == dy == 0:
        return tiles
    x, y, width, height = tiles.bounds
    check_position(max(-x - dx, -y - dy, x + width - 1 + dx, y + height - 1 + dy))
    # The corners of many tiles are cut twice, since they take twice the room of the result.
    held = list(_corners(tiles, dx, dy)) if len(tiles) <= TILES_AT_ONCE else None
    keys = distinct(*(keys for keys, _, _ in held or _corners(tiles, dx, dy)))
    check_tiles(len(keys))
    rows = np.zeros((len(keys), SIDE), np.uint64)
    for corner_keys, lines, words in held or _corners(tiles, dx, dy):
        rows[keys.searchsorted(corner_keys), lines] |= words
    return Tiles(keys, rows)


def _corners(tiles: Tiles, dx: int, dy: int) -> Iterator[tuple[Ints, slice, Words]]:
    """A moved tile lies on up to four. For each live part: its new key, its lines and its words."""
    (right, bits), (down, lines) = divmod(dx, SIDE), divmod(dy, SIDE)
    for part in portions(len(tiles)):
        (column, row), rows = place_of(tiles.keys[part]), tiles.rows[part]
        for east, shifted in enumerate([rows << np.uint64(bits), rows >> np.uint64(SIDE - bits)]):
            upper = slice(lines, SIDE), shifted[:, : SIDE - lines]
            lower = slice(0, lines), shifted[:, SIDE - lines :]
            for south, (new_lines, words) in enumerate([upper, lower]):
                if len(live := np.bitwise_or.reduce(words, axis=1).nonzero()[0]):
                    keys = key_of(column[live] + (right + east), row[live] + (down + south))
                    yield keys, new_lines, words[live]


def turned(tiles: Tiles, turn: Turn) -> Tiles:
    keys = key_of(*turn.of(*place_of(tiles.keys)))
    rows = tiles.rows[keys.argsort()]
    for part in portions(len(rows), _TURNED_AT_ONCE):
        bits = bits_of(some := rows[part])
        bits = (bits.swapaxes(1, 2) if turn.swaps else bits)[:, :: turn.down, :: turn.across]
        packed = np.packbits(np.ascontiguousarray(bits), axis=2, bitorder="little")
        some[:] = packed.view("<u8")[..., 0]
    return Tiles(np.sort(keys), rows)
