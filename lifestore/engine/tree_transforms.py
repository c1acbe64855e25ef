"""Moving and turning a tree, without expanding it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lifestore.engine.geometry import Turn
from lifestore.engine.tiles import SHIFT, SIDE, Words, turned_rows
from lifestore.engine.tree import Nodes, Tree, built, side_by_side


def moved(tree: Tree, dx: int, dy: int) -> Tree:
    """Each square of the moved tree is cut out of a block of 2x2 squares of the old one.

    Where it lies in its block is the same for all the squares of a level.
    """
    distance = max(abs(dx), abs(dy))
    height_for_the_move = distance.bit_length() + 1 - SHIFT
    old = tree.padded(max(tree.height, height_for_the_move) + 1)
    # The new root is cut at `left`, `top` from a block of the old root and three empty squares.
    left, top = -dx % old.side, -dy % old.side
    root = np.zeros((2, 2), np.int32)
    root[int(dy > 0), int(dx > 0)] = old.root

    def quarters_of(level: int, blocks: Nodes) -> Nodes:
        sixteenths = side_by_side(old.levels[level][blocks].reshape(-1, 2, 2, 2, 2))
        x, y = (left >> (SHIFT + level)) & 1, (top >> (SHIFT + level)) & 1
        return sliding_window_view(sixteenths[:, y : y + 3, x : x + 3], (2, 2), axis=(1, 2))

    def tiles_of(blocks: Nodes) -> Words:
        x, y = np.uint64(left % SIDE), top % SIDE
        west, east = (
            old.tiles[blocks[:, column::2]].reshape(-1, 2 * SIDE)[:, y : y + SIDE]
            for column in (0, 1)
        )
        return (west >> x) | (east << (np.uint64(SIDE) - x))

    return built(old.height, root.ravel().tolist(), quarters_of, tiles_of)


def turned(tree: Tree, turn: Turn) -> Tree:
    def quarters_of(level: int, squares: Nodes) -> Nodes:
        return turn.of_array(tree.levels[level][squares].reshape(-1, 2, 2))

    def tiles_of(squares: Nodes) -> Words:
        return turned_rows(tree.tiles[squares[:, 0]], turn)

    return built(tree.height, [tree.root], quarters_of, tiles_of)
