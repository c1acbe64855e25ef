"""Cells to and from arrays, for code that need not know about tiles."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestore.engine import tiling
from lifestore.engine.geometry import Ints, Region, Size
from lifestore.engine.grid import AnyGrid, Grid, tiles_of, with_tiles
from lifestore.engine.tiles import EMPTY
from lifestore.engine.tiling import PlacedRuns, PlacedWords

_BLOCK_OFFSETS = np.array([(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)])


def from_runs(batches: Iterable[PlacedRuns]) -> Grid:
    return with_tiles(Grid(), tiling.from_runs(batches))


def from_bands(bands: Iterable[NDArray[Any]]) -> Grid:
    return with_tiles(Grid(), tiling.from_bands(bands))


def filled(size: Size, bands: Iterable[NDArray[Any]]) -> Grid:
    return with_tiles(Grid(), tiling.filled(size, bands))


def from_cells(like: AnyGrid, x: Ints, y: Ints) -> AnyGrid:
    """A grid like another, with cells that the caller knows to fit."""
    return with_tiles(like, tiling.from_runs([(x, y, np.ones_like(x))]))


def cells(grid: Grid) -> tuple[Ints, Ints]:
    return tiles_of(grid).cells()


def cell_rows(grid: Grid) -> Ints:
    """A row of x and y for each live cell."""
    return np.column_stack(cells(grid))


def with_neighbours(rows: Ints) -> Ints:
    """Some rows of x and y, each with its eight neighbours. A cell may come up more than once."""
    blocks: Ints = rows[:, None] + _BLOCK_OFFSETS
    return blocks.reshape(-1, 2)


def dilated(array: NDArray[Any], margin: int, *, wraps: bool) -> NDArray[Any]:
    """A [y, x] array in which every cell lives that is at most so far from a live one.

    For a crowded grid this takes far less memory than `with_neighbours`.
    """
    height, width = array.shape
    padded = np.pad(array, margin, "wrap" if wraps else "constant")
    for y, x in np.ndindex(2 * margin + 1, 2 * margin + 1):
        array = array | padded[y : y + height, x : x + width]
    return array


def positions(grid: Grid) -> Iterator[tuple[Ints, Ints]]:
    return tiles_of(grid).positions()


def words(grid: Grid) -> PlacedWords:
    """The x over 64, the y and the bits of each live word of 64 cells, in reading order."""
    none = EMPTY.keys, EMPTY.keys, EMPTY.rows.ravel()
    column, y, bits = map(np.concatenate, zip(none, *tiles_of(grid).words(1 << 20), strict=True))
    return column, y, bits


def runs(grid: Grid) -> Iterator[PlacedRuns]:
    return tiles_of(grid).runs()


def counts(grid: Grid, region: Region, scale: int = 1) -> NDArray[Any]:
    """The live cells in each block of a region, which is grown to whole blocks with dead cells."""
    return tiles_of(grid).counts(region, scale)
