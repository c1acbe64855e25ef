"""Writing macrocell. The tree is built a level at a time, and equal squares share one line."""

from collections.abc import Iterator
from itertools import product
from textwrap import wrap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestore.engine import Grid, Ints, transforms
from lifestore.engine.grid import tiles_of
from lifestore.engine.tiles import SHIFT, SIDE, Tiles, Words, distinct, key_of, place_of, portions
from lifestore.formats.golly_syntax import notes_of
from lifestore.formats.world_options import rule_line
from lifestore.history.origin import Origin

_LEAF_LEVEL = 3
# Golly takes what follows the first 10,000 bytes of a comment for a line of the tree.
_LONGEST_NOTE = 2000
# For each byte of a leaf, its row of cells. The lowest bit is the leftmost cell.
_LEAF_ROWS = ["".join(cells[::-1]).rstrip(".") + "$" for cells in product(".*", repeat=8)]


def write(grid: Grid, origin: Origin) -> Iterator[str]:
    yield f"[M2] (lifestore)\n#R {rule_line(grid)}\n"
    for tag, note in notes_of(origin):
        yield "".join(f"#{tag} {line}\n" for line in wrap(note, _LONGEST_NOTE))
    if grid.is_empty:
        return
    width, height = grid.size or (0, 0)
    tiles = _one_cell_up(tiles_of(transforms.moved(grid, -(width // 2), -(height // 2))))
    for level, nodes in enumerate(_levels(tiles), _LEAF_LEVEL):
        for part in portions(len(nodes)):
            yield _leaf_lines(nodes[part]) if level == _LEAF_LEVEL else _lines(level, nodes[part])


def _one_cell_up(tiles: Tiles) -> Tiles:
    """Golly's row 0 is the last above a tree's middle. `moved` would refuse the topmost row."""
    above = tiles.keys - key_of(np.array(0), np.array(1))
    crosses = tiles.rows[:, 0] != 0
    keys = distinct(tiles.keys, above[crosses])
    rows = np.zeros((len(keys), SIDE), np.uint64)
    rows[keys.searchsorted(tiles.keys), :-1] = tiles.rows[:, 1:]
    rows[keys.searchsorted(above[crosses]), -1] = tiles.rows[crosses, 0]
    return Tiles.pruned(keys, rows)


def _levels(tiles: Tiles) -> list[NDArray[Any]]:
    """Each level's distinct nodes: leaves as 8 bytes, and others as their quarters' numbers."""
    levels: list[NDArray[Any]] = []

    def numbered(nodes: NDArray[Any]) -> Ints:
        """Add a level. Nodes count from 1 through the whole file, and an empty square is 0."""
        is_live = nodes.any(axis=-1)
        kinds, kind_of_node = _kinds(nodes[is_live])
        numbers = np.zeros(is_live.shape, np.int64)
        numbers[is_live] = 1 + sum(map(len, levels)) + kind_of_node
        levels.append(kinds)
        return numbers

    kinds, kind_of_tile = _kinds(tiles.rows)
    squares = numbered(_leaves(kinds))
    for _ in range(_LEAF_LEVEL, SHIFT):
        squares = numbered(_in_fours(squares))

    numbers, (column, row) = squares.ravel()[kind_of_tile], place_of(tiles.keys)
    # The root has its middle at 0,0, and reaches 2**reach tiles each way.
    reach = int(max(column.max(), row.max(), ~column.min(), ~row.min())).bit_length()
    column, row = column + 2**reach, row + 2**reach
    for _ in range(reach + 1):
        parents, parent_of = np.unique(key_of(column >> 1, row >> 1), return_inverse=True)
        quarters = np.zeros((len(parents), 4), np.int64)
        quarters[parent_of, row % 2 * 2 + column % 2] = numbers
        numbers, (column, row) = numbered(quarters), place_of(parents)
    return levels


def _kinds(rows: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    """The distinct rows, and which of them each row is. `np.unique` with an axis is far slower."""
    whole_rows = rows.view(f"V{rows[0].nbytes}").ravel()
    kinds, kind_of_row = np.unique(whole_rows, return_inverse=True)
    return kinds.view(rows.dtype).reshape(len(kinds), -1), kind_of_row


def _leaves(tiles: Words) -> NDArray[np.uint8]:
    """The 8 bytes of each leaf, by [tile, y, x]."""
    return tiles.astype("<u8", copy=False).view(np.uint8).reshape(-1, 8, 8, 8).swapaxes(2, 3)


def _in_fours(squares: Ints) -> Ints:
    """From numbers by [tile, y, x], the four quarters of each square that is twice as wide."""
    half = squares.shape[1] // 2
    return squares.reshape(-1, half, 2, half, 2).swapaxes(2, 3).reshape(-1, half, half, 4)


def _leaf_lines(leaves: NDArray[np.uint8]) -> str:
    pictures = ("".join([_LEAF_ROWS[row] for row in leaf]) for leaf in leaves.tolist())
    return "".join(f"{picture.rstrip('$')}$\n" for picture in pictures)


def _lines(level: int, nodes: Ints) -> str:
    return "".join(f"{level} {nw} {ne} {sw} {se}\n" for nw, ne, sw, se in nodes.tolist())
