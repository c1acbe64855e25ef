"""Cells to and from arrays, for the formats and drawings that need not know about tiles."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestore.engine import building
from lifestore.engine.building import RunBatch, WordBatch
from lifestore.engine.geometry import Region, Size, Turn
from lifestore.engine.grid import Grid, tiles_of, with_tiles
from lifestore.engine.limits import check_position, check_tiles
from lifestore.engine.tiles import EMPTY, Ints, scrambled

__all__ = ["Ints", "RunBatch", "scrambled"]


def blank(like: Grid) -> Grid:
    return with_tiles(like, EMPTY)


def from_runs(batches: Iterable[RunBatch]) -> Grid:
    return with_tiles(Grid(), building.from_runs(batches))


def from_bands(bands: Iterable[NDArray[Any]]) -> Grid:
    return with_tiles(Grid(), building.from_bands(bands))


def filled(size: Size, bands: Iterable[NDArray[Any]]) -> Grid:
    return with_tiles(Grid(), building.filled(size, bands))


def from_cells(like: Grid, x: Ints, y: Ints) -> Grid:
    """A grid like another, with cells that the caller knows to fit."""
    return with_tiles(like, building.from_runs([(x, y, np.ones_like(x))]))


def cells(grid: Grid) -> tuple[Ints, Ints]:
    return tiles_of(grid).cells()


def moved(grid: Grid, dx: int, dy: int) -> Grid:
    """A grid's cells on the open plane, under its rule."""
    return with_tiles(Grid(rule=grid.rule), building.moved(tiles_of(grid), dx, dy))


def turned(grid: Grid, turn: Turn) -> Grid:
    """A grid's cells on the open plane, under its rule."""
    return with_tiles(Grid(rule=grid.rule), building.turned(tiles_of(grid), turn))


def wrapped(cells: Grid, like: Grid) -> Grid:
    """Cells that reach past the edges of a wrapping world by less than its size, brought inside."""
    _, _, width, height = like.frame
    inside = EMPTY
    for x, y in product((-width, 0, width), (-height, 0, height)):
        inside |= building.moved(tiles_of(cells).cropped(Region(x, y, width, height)), -x, -y)
    return with_tiles(like, inside)


def positions(grid: Grid) -> Iterator[tuple[Ints, Ints]]:
    return tiles_of(grid).positions()


def words(grid: Grid) -> WordBatch:
    """The x over 64, the y and the bits of each live stretch of 64 cells, in reading order."""
    none = EMPTY.keys, EMPTY.keys, EMPTY.rows.ravel()
    column, y, bits = map(np.concatenate, zip(none, *tiles_of(grid).words(1 << 20), strict=True))
    return column, y, bits


def runs(grid: Grid) -> Iterator[RunBatch]:
    return tiles_of(grid).runs()


def counts(grid: Grid, region: Region, scale: int = 1) -> NDArray[Any]:
    """The live cells in each block of a region, which is grown to whole blocks with dead cells."""
    return tiles_of(grid).counts(region, scale)


def within_limits(grid: Grid) -> Grid:
    check_tiles(len(tiles_of(grid)))
    if grid.size is None and grid.bounds:
        x, y, width, height = grid.bounds
        check_position(max(-x, -y, x + width - 1, y + height - 1))
    return grid


def digest(grid: Grid) -> bytes:
    return tiles_of(grid).digest


def weight(grid: Grid) -> int:
    """About how many bytes a grid takes, to which the time of a step is proportional too."""
    return tiles_of(grid).rows.nbytes
