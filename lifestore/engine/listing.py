"""Live cells in reading order, in batches. They may lie anywhere, but may not be too many."""

from collections.abc import Iterator

import numpy as np

from lifestore.engine import limits
from lifestore.engine.cells import TAKE_A_PART, Cells
from lifestore.engine.geometry import Ints
from lifestore.engine.tiles import SHIFT, SIDE, Tiles, Words, place_of, set_bits

PlacedWords = tuple[Ints, Ints, Words]
"""The tile column, the y and the bits of some words."""

PlacedRuns = tuple[Ints, Ints, Ints]
"""The x, the y and the length of some horizontal runs of live cells."""


def words(cells: Cells, at_once: int = 1 << 11) -> Iterator[PlacedWords]:
    """The words that are not empty."""
    if isinstance(cells, Tiles):
        column, row = place_of(cells.keys)
        number, tiles = np.arange(len(cells), dtype=np.int32), cells.rows
    else:
        limits.check_tiles(cells.tile_count, TAKE_A_PART)
        column, row, number = cells.places()
        tiles = cells.tiles
    start = 0
    while start < len(row):
        # A batch ends with a whole row of tiles, or its lines could not be put in order.
        last_row = row[min(start + at_once // SIDE, len(row) - 1)]
        stop = int(row.searchsorted(last_row, "right"))
        rows = tiles[number[start:stop]]
        tile, line = np.nonzero(rows)
        y = (row[start + tile] << SHIFT) + line
        order = y.argsort(kind="stable")
        for part in np.split(order, range(at_once, len(order), at_once)):
            yield column[start + tile[part]], y[part], rows[tile[part], line[part]]
        start = stop


def positions(cells: Cells) -> Iterator[tuple[Ints, Ints]]:
    """The x and the y of each."""
    for column, y, bits in words(cells):
        count = np.bitwise_count(bits)
        yield set_bits(column, bits, count), y.repeat(count)


def runs(cells: Cells) -> Iterator[PlacedRuns]:
    """A run starts at a live cell with none to its west, and ends at one with none to its east."""
    one, high = np.uint64(1), np.uint64(SIDE - 1)
    for column, y, bits in words(cells):
        touching = ((np.diff(column) == 1) & (np.diff(y) == 0)).astype(np.uint64)
        west, east = bits << one, bits >> one
        west[1:] |= (bits[:-1] >> high) * touching
        east[:-1] |= (bits[1:] << high) * touching
        firsts, lasts = bits & ~west, bits & ~east
        count = np.bitwise_count(firsts)
        x = set_bits(column, firsts, count)
        yield x, y.repeat(count), set_bits(column, lasts, np.bitwise_count(lasts)) - x + 1
