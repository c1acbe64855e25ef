"""Making a tree from cells in another form: stored bytes, or tiles."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestore.engine import limits
from lifestore.engine.geometry import Ints
from lifestore.engine.tiles import SIDE, Words
from lifestore.engine.tree import MAX_HEIGHT, Nodes, Tree, built, distinct_rows


def _of_arrays(tiles: Words, levels: Sequence[Nodes], root: int) -> Tree:
    """From arrays like a tree's, in which squares may come in any order, twice, or unused."""
    return built(
        len(levels),
        [root],
        lambda level, squares: levels[level][squares],
        lambda squares: tiles[squares[:, 0]],
    )


def of_bytes(data: bytes) -> Tree:
    """The reverse of `Tree.to_bytes`. Raises ValueError if they are no tree."""
    height = int.from_bytes(data[:4], "little")
    if not 0 < height <= MAX_HEIGHT:
        raise ValueError("an impossible height")
    *node_counts, tile_count = np.frombuffer(data, np.uint32, height + 1, offset=4).tolist()
    limits.check_tree(tiles=tile_count - 1)
    start = 4 * (height + 2)
    nodes = np.frombuffer(data, np.int32, 4 * sum(node_counts), start).reshape(-1, 4)
    tiles = np.frombuffer(data, np.uint64, offset=start + nodes.nbytes).reshape(tile_count, SIDE)
    levels = np.split(nodes, np.cumsum(node_counts)[:-1])
    arrays: list[NDArray[Any]] = [tiles, *levels]
    for below, level in pairwise(arrays):
        if not (len(below) and len(level)) or below[0].any() or level[0].any():
            raise ValueError("a level does not start with empty space")
        if level.min() < 0 or level.max() >= len(below):
            raise ValueError("a node has a quarter that does not exist")
    return _of_arrays(tiles, levels, root=len(levels[-1]) - 1)


def of_tiles(column: Ints, row: Ints, rows: Words) -> Tree:
    """From tiles in different places, which come in any order."""
    tiles, numbers = distinct_rows(rows)
    places, levels = np.column_stack([column, row]), []
    farthest = int(np.maximum(places, -1 - places).max(initial=0))
    height = farthest.bit_length() + 1
    places += 1 << (height - 1)  # They now count from the root's top left.
    for _ in range(height):
        parents, parent = distinct_rows(places >> 1)
        quarters = np.zeros((len(parents), 4), np.int32)
        is_east, is_south = (places & 1).T
        quarters[parent, is_east + 2 * is_south] = numbers
        nodes, numbers = distinct_rows(quarters)
        levels.append(nodes)
        places = parents
    return _of_arrays(tiles, levels, int(numbers[0]))
