"""The two forms in which a grid holds its live cells, and the ways between them.

`Tiles` are quick to step and to look at one by one, but every copy of a tile takes room, and they
reach only so far. A `Tree` holds any number of copies, anywhere. Users never see which a grid has.
"""

import operator
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from lifestore.engine import limits, tree, tree_making
from lifestore.engine.geometry import Region
from lifestore.engine.hashes import SALTS
from lifestore.engine.tiles import TILE_BYTES, Tiles, place_of
from lifestore.engine.tree import Tree
from lifestore.errors import Advice, Keyword, LimitError

Cells = Tiles | Tree

# Up to 8 MB, tiles are quicker for nearly every job. Past that, a tree is kept if it is so many
# times smaller, since HashLife is then likely to be the quicker way to step it.
_FEW_TILES, _MUCH_SMALLER = 1 << 14, 4

TAKE_A_PART = Advice(
    "Take a part with {}. A picture or a macrocell file (.mc) can show the whole.",
    Keyword("region"),
)
_PLACE_A_COPY = Advice("A copy of them that is placed nearer can be studied.")


def as_tiles(cells: Cells) -> Tiles:
    """Refuses a tree that does not fit in tiles."""
    if isinstance(cells, Tiles):
        return cells
    if not cells.fits_tiles:
        limits.check_tiles(cells.tile_count, TAKE_A_PART)
        is_small = limits.is_small_and_far(cells.bounds)
        limits.check_near(cells.bounds, _PLACE_A_COPY if is_small else TAKE_A_PART)
    return cells.expanded()


def as_tree(cells: Cells) -> Tree:
    if isinstance(cells, Tree):
        return cells
    return tree_making.of_tiles(*place_of(cells.keys), cells.rows)


def in_best_form(cells: Tree) -> Cells:
    """A tree's cells as a grid should hold them. Refuses any past the limit on positions."""
    if cells.height > tree.MAX_HEIGHT:
        raise limits.too_far()
    if cells.height == tree.MAX_HEIGHT:
        limits.check_bounds(cells.bounds)
    return cells if _is_worth_keeping(cells) or not cells.fits_tiles else cells.expanded()


def _is_worth_keeping(cells: Tree) -> bool:
    is_much_smaller = cells.nbytes * _MUCH_SMALLER < cells.tile_count * TILE_BYTES
    return cells.tile_count > _FEW_TILES and is_much_smaller


def variety(cells: Cells) -> float:
    """The number of different tiles, for each tile that there is. In a soup it is about 1."""
    different = len(cells.tiles if isinstance(cells, Tree) else np.unique(cells.rows @ SALTS))
    return different / max(cells.tile_count, 1)


def compacted(cells: Cells) -> Cells:
    """Tiles as a tree, if that is how `in_best_form` would hold the same cells."""
    if isinstance(cells, Tree) or len(cells) <= _FEW_TILES:
        return cells
    if variety(cells) * _MUCH_SMALLER >= 1:  # That rules out most grids, at a tenth of the cost.
        return cells
    with suppress(LimitError):
        if _is_worth_keeping(compact := as_tree(cells)):
            return compact
    return cells


def within_limits(cells: Cells) -> Cells:
    """Tiles that have been combined may have become too many, and are then held as a tree."""
    return as_tree(cells) if cells.tile_count > limits.MAX_TILES else cells


def combined(operation: Callable[[Any, Any], Any], ours: Cells, theirs: Cells) -> Cells:
    """The result of a set operation, such as `operator.xor`."""
    if isinstance(ours, Tiles) and isinstance(theirs, Tiles):
        tiles: Tiles = operation(ours, theirs)
        return tiles
    if not theirs:  # As when an edit clears no cells. No tree need be built.
        return theirs if operation is operator.and_ else ours
    return in_best_form(operation(as_tree(ours), as_tree(theirs)))


def cropped(cells: Cells, region: Region) -> Cells:
    part = cells.cropped(region)
    return in_best_form(part) if isinstance(part, Tree) else part
