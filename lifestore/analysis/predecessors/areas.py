"""Sets of cells in a world: how they grow, and how they fall into separate parts."""

from collections.abc import Iterable, Iterator, Set

from lifestore.engine import Edges, Grid

Cell = tuple[int, int]
Cells = frozenset[Cell]


def block_around(cell: Cell, world: Grid) -> list[Cell | None]:
    """A cell's 3x3 block in reading order, with None for what lies past a dead edge."""
    x, y = cell
    block = [(x + dx, y + dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]
    if world.size is None:
        return [*block]
    width, height = world.size
    if world.edges is Edges.WRAP:
        return [(x % width, y % height) for x, y in block]
    return [(x, y) if 0 <= x < width and 0 <= y < height else None for x, y in block]


def grown(cells: Iterable[Cell], world: Grid) -> Cells:
    """Some cells and their neighbours."""
    return frozenset(near for cell in cells for near in block_around(cell, world) if near)


def light_cone(area: Cells, steps: int, world: Grid) -> Iterator[Cells]:
    """An area, and then the cells that decide it from each of so many steps earlier."""
    yield area
    rim = area
    for _ in range(steps):
        rim = grown(rim, world) - area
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
            reached = grown(grown(reached, world), world) & left
        yield frozenset(part)
