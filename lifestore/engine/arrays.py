"""Cells to and from arrays, for code that need not know about tiles."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestore.engine import limits, listing, tiling
from lifestore.engine.cells import TAKE_A_PART
from lifestore.engine.geometry import Ints, Region, Size
from lifestore.engine.grid import (
    AnyGrid,
    Grid,
    cells_of,
    grid_like,
    holds_tree,
    surface_of,
    tiles_of,
)
from lifestore.engine.listing import PlacedRuns, PlacedWords
from lifestore.engine.tiles import EMPTY, Tiles

_BLOCK_OFFSETS = np.array([(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)])


def from_runs(batches: Iterable[PlacedRuns]) -> Grid:
    return grid_like(Grid(), tiling.from_runs(batches))


def from_bands(bands: Iterable[NDArray[Any]]) -> Grid:
    return grid_like(Grid(), tiling.from_bands(bands))


def filled(size: Size, bands: Iterable[NDArray[Any]]) -> Grid:
    return grid_like(Grid(), tiling.filled(size, bands))


def from_cells(like: AnyGrid, x: Ints, y: Ints) -> AnyGrid:
    """A grid like another, with cells that the caller knows to fit."""
    return grid_like(like, tiling.from_runs([(x, y, np.ones_like(x))]))


def cells(grid: Grid) -> tuple[Ints, Ints]:
    own = cells_of(grid)
    if isinstance(own, Tiles) or own.fits_tiles:
        return tiles_of(grid).cells()
    x, y = zip(*listing.positions(own), strict=True)
    return np.concatenate(x), np.concatenate(y)


def cell_rows(grid: Grid) -> Ints:
    """A row of x and y for each live cell."""
    return np.column_stack(cells(grid))


def cells_at(like: Grid, x: Ints, y: Ints) -> tuple[Ints, Ints, NDArray[np.bool_]]:
    """The x and y of the cells at some places, which may be just past an edge, and which exist."""
    if like.size is None:
        return x, y, np.ones(x.shape, np.bool_)
    return surface_of(like).inside(like.size, x, y)


def with_neighbours(rows: Ints) -> Ints:
    """Some rows of x and y, each with its eight neighbours. A cell may come up more than once."""
    blocks: Ints = rows[:, None] + _BLOCK_OFFSETS
    return blocks.reshape(-1, 2)


def is_listable(grid: Grid) -> bool:
    return not holds_tree(grid) or cells_of(grid).tile_count <= limits.MAX_TILES


def check_listable(grid: Grid) -> None:
    """Refuse now what `positions`, `words` and `runs` would refuse later."""
    if holds_tree(grid):
        limits.check_tiles(cells_of(grid).tile_count, TAKE_A_PART)


def positions(grid: Grid) -> Iterator[tuple[Ints, Ints]]:
    return listing.positions(cells_of(grid))


def words(grid: Grid) -> PlacedWords:
    """The x over 64, the y and the bits of each live word of 64 cells, in reading order."""
    none = EMPTY.keys, EMPTY.keys, EMPTY.rows.ravel()
    batches = listing.words(cells_of(grid), 1 << 20)
    column, y, bits = map(np.concatenate, zip(none, *batches, strict=True))
    return column, y, bits


def runs(grid: Grid) -> Iterator[PlacedRuns]:
    return listing.runs(cells_of(grid))


def counts(grid: Grid, region: Region, scale: int = 1) -> NDArray[Any]:
    """The live cells in each block of a region, which is grown to whole blocks with dead cells."""
    return cells_of(grid).counts(region, scale)


def exact_table(rows: Iterable[Iterable[int]]) -> Ints:
    """Rows of counts as an array. If any is too large for 64 bits, it holds Python's integers."""
    table = [list(row) for row in rows]
    try:
        return np.array(table, np.int64)
    except OverflowError:
        return np.array(table, object)
