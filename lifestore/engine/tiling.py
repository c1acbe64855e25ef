"""Making tiles from cells, runs and arrays. Tiles are counted before any is allocated."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestore.engine import limits, tree, tree_making
from lifestore.engine.cells import Cells, as_tree, in_best_form
from lifestore.engine.geometry import Ints, Size
from lifestore.engine.limits import check_position, check_tiles
from lifestore.engine.listing import PlacedRuns, PlacedWords
from lifestore.engine.tiles import (
    EMPTY,
    SHIFT,
    SIDE,
    Tiles,
    Words,
    distinct,
    key_of,
    low_bits,
    starts_anew,
)

_WORDS_AT_ONCE = 1 << 20


def _from_words(batches: Iterable[PlacedWords]) -> Tiles:
    """The words are held as they come, and tiles are made only once their number is known."""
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


def from_runs(batches: Iterable[PlacedRuns]) -> Cells:
    far_words: list[PlacedWords] = []

    def near_words() -> Iterator[PlacedWords]:
        for x, y, length in batches:
            if not len(x):
                continue
            farthest = int(max(-x.min(), (x + length).max() - 1, -y.min(), y.max()))
            check_position(farthest)
            if farthest <= limits.MAX_TILE_POSITION:
                yield from _words_of(x, y, length)
            else:
                far_words.extend(_words_of(x, y, length))

    near = _from_words(near_words())
    return in_best_form(as_tree(near) | _tree_of_words(far_words)) if far_words else near


def _tree_of_words(batches: list[PlacedWords]) -> tree.Tree:
    column, y, words = map(np.concatenate, zip(*batches, strict=True))
    places, tile = tree.distinct_rows(np.column_stack([column, y >> SHIFT]))
    check_tiles(len(places) - 1)
    rows = np.zeros((len(places), SIDE), np.uint64)
    np.bitwise_or.at(rows, (tile, y & SIDE - 1), words)
    return tree_making.of_tiles(places[:, 0], places[:, 1], rows)


def _words_of(x: Ints, y: Ints, length: Ints) -> Iterator[PlacedWords]:
    column, bit = x >> SHIFT, x & SIDE - 1
    first = np.flatnonzero(starts_anew(column) | starts_anew(y))
    words = low_bits(length) << bit.view(np.uint64)
    yield column[first], y[first], np.bitwise_or.reduceat(words, first)

    # What is left of the runs that go on past their first word.
    long = np.flatnonzero(bit + length > SIDE)
    column, y, left = column[long] + 1, y[long], bit[long] + length[long] - SIDE
    word_counts = (left + SIDE - 1) >> SHIFT
    ends = word_counts.cumsum()
    total = int(word_counts.sum())
    check_tiles(max(word_counts.max(initial=0), total // SIDE))
    for start in range(0, total, _WORDS_AT_ONCE):
        index = np.arange(start, min(start + _WORDS_AT_ONCE, total))
        run = ends.searchsorted(index, "right")
        nth = index - ends[run] + word_counts[run]
        yield column[run] + nth, y[run], low_bits(left[run] - (nth << SHIFT))


def from_cells(cells: Sequence[Any]) -> Cells:
    """Raises ValueError unless the cells are pairs of whole numbers."""
    if not cells:
        return EMPTY
    pairs = np.array(cells)
    if pairs.shape[1:] != (2,) or pairs.dtype.kind != "i":
        raise ValueError("not pairs of whole numbers")
    check_position(max(int(pairs.max()), -int(pairs.min())))
    x, y = pairs.astype(np.int64).T
    return from_runs([(x, y, np.ones_like(x))])


def from_bands(bands: Iterable[NDArray[Any]]) -> Tiles:
    """Tiles from [y, x] arrays stacked downwards from 0,0. Whatever is not zero is alive."""

    def batches() -> Iterator[PlacedWords]:
        top = 0
        for band in bands:
            words = _packed(band)
            y, column = np.nonzero(words)
            yield column, y + top, words[y, column]
            top += len(band)

    return _from_words(batches())


def filled(size: Size, bands: Iterable[NDArray[Any]]) -> Tiles:
    """As `from_bands`, in less memory, for bands that make up a rectangle with life all over."""
    across, down = (-(-side // SIDE) for side in size)
    check_tiles(across * down)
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
