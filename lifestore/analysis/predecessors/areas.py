"""Sets of cells in a world: how they grow, and how they fall into separate parts."""

from collections.abc import Iterable, Iterator, Set
from functools import lru_cache

import numpy as np

from lifestore.engine import Grid, Size
from lifestore.engine.grid import surface_of
from lifestore.engine.surfaces import Surface

Cell = tuple[int, int]
Cells = frozenset[Cell]


def block_around(cell: Cell, world: Grid) -> list[Cell | None]:
    """A cell's 3x3 block in reading order, with None for what lies past a dead edge."""
    x, y = cell
    block = [(x + dx, y + dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]
    size = world.size
    if size is None or (0 < x < size.width - 1 and 0 < y < size.height - 1):
        return [*block]
    return _across_the_edges(tuple(block), size, surface_of(world))


@lru_cache(maxsize=4096)  # A search asks about the same cells again and again.
def _across_the_edges(places: tuple[Cell, ...], size: Size, surface: Surface) -> list[Cell | None]:
    answers = (each.tolist() for each in surface.inside(size, *np.array(places).T))
    return [(x, y) if exists else None for x, y, exists in zip(*answers, strict=True)]


def with_neighbours(cells: Iterable[Cell], world: Grid) -> Cells:
    """Some cells and their neighbours."""
    return frozenset(near for cell in cells for near in block_around(cell, world) if near)


def earlier_areas(area: Cells, steps: int, world: Grid) -> Iterator[Cells]:
    """An area, and then the cells that decide it from each of so many steps earlier."""
    yield area
    rim = area
    for _ in range(steps):
        rim = with_neighbours(rim, world) - area
        area |= rim
        yield area


def separate_parts(area: Set[Cell], world: Grid, largest: int) -> Iterator[Cells]:
    """An area cut up so that no cell's block holds cells of two parts.

    A part that passes `largest` cells is given unfinished, so that it can be refused at once.
    """
    left = set(area)
    for first in sorted(area):
        if first not in left:
            continue
        part: set[Cell] = set()
        reached = frozenset([first])
        while reached and len(part) <= largest:
            part |= reached
            left -= reached
            reached = with_neighbours(with_neighbours(reached, world), world) & left
        yield frozenset(part)
