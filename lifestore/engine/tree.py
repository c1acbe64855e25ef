"""A set of cells as a quadtree, at a cost that follows what is distinct in it and not its size.

Equal squares are held once. So a breeder with 10^30 cells, most of them in a few repeating shapes,
takes a few kilobytes.

`tiles` are the distinct squares of 64x64. A node of `levels[0]` is the numbers of four tiles:
north-west, north-east, south-west and south-east. A node of each higher level is the numbers of
four nodes in the level below. In every array, number 0 is empty space. The top level has just one
other node, the root, whose middle is the top left corner of the cell 0,0.

Equal sets of cells are equal byte for byte, because `built` makes every tree: the root is as small
as it can be, and squares are numbered in the order in which they first appear.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128

from lifestore.engine import limits
from lifestore.engine.geometry import Ints, Region
from lifestore.engine.tiles import (
    SHIFT,
    SIDE,
    Tiles,
    Words,
    bits_of,
    blocks_of,
    key_of,
    low_bits,
    portions,
)

Nodes = NDArray[np.int32]

# Where each of a node's quarters lies, in quarters from its top left.
_EAST, _SOUTH = np.array([0, 1, 0, 1]), np.array([0, 0, 1, 1])
# An index into a node's sixteenths, by quarter and then by quarter of that: the four in the middle.
_MIDDLE = np.arange(4), np.arange(3, -1, -1)
# The height of a tree that reaches the limit on positions.
MAX_HEIGHT = limits.MAX_POSITION.bit_length() + 1 - SHIFT
# A node above so many levels can hold more cells than a 64-bit integer counts.
_LEVELS_OF_INT64 = 25
# The two trees of a set operation.
_OURS, _THEIRS = 0, 1


class Places(NamedTuple):
    """The column, the row and the number of each tile that is not empty, in reading order."""

    column: Ints
    row: Ints
    number: Nodes


@dataclass(frozen=True, eq=False)
class Tree:
    tiles: Words
    levels: tuple[Nodes, ...]

    @property
    def root(self) -> int:
        return len(self.levels[-1]) - 1

    @property
    def height(self) -> int:
        return len(self.levels)

    @property
    def side(self) -> int:
        """That of the root, in cells."""
        return SIDE << self.height

    @property
    def nbytes(self) -> int:
        return self.tiles.nbytes + sum(nodes.nbytes for nodes in self.levels)

    def __bool__(self) -> bool:
        return len(self.tiles) > 1

    # Figures, which go up from the tiles to the root

    @cached_property
    def _populations(self) -> list[NDArray[Any]]:
        return self._totals(np.bitwise_count(self.tiles).sum(axis=1, dtype=np.int64))

    @property
    def population(self) -> int:
        return int(self._populations[-1][self.root])

    @cached_property
    def tile_count(self) -> int:
        """How many tiles it would take, with every copy counted."""
        one_unless_empty = np.arange(len(self.tiles)).clip(max=1)
        return int(self._totals(one_unless_empty)[-1][self.root])

    def _totals(self, of_tiles: Ints) -> list[NDArray[Any]]:
        """A figure for each tile, and then its total in each node of each level."""
        totals: list[NDArray[Any]] = [of_tiles]
        for level, nodes in enumerate(self.levels):
            below = totals[-1].astype(object) if level == _LEVELS_OF_INT64 else totals[-1]
            totals.append(below[nodes].sum(axis=1))
        return totals

    @cached_property
    def bounds(self) -> Region | None:
        """The smallest region that holds every cell, if there are any."""
        if not self:
            return None
        # Each square's empty margins: at its left, top, right and bottom.
        across, down = bits_of(np.bitwise_or.reduce(self.tiles, axis=1)), self.tiles != 0
        lines = across, down, across[:, ::-1], down[:, ::-1]
        margins = np.column_stack([is_live.argmax(axis=1) for is_live in lines])
        # For each quarter and each side, 1 if another quarter lies between the two.
        is_far_side = np.column_stack([_EAST, _SOUTH, 1 - _EAST, 1 - _SOUTH])
        for level, nodes in enumerate(self.levels):
            quarter = SIDE << level
            by_quarter = margins[nodes] + quarter * is_far_side
            margins = by_quarter.min(axis=1, where=nodes[..., None] != 0, initial=2 * quarter)
        left, top, right, bottom = margins[self.root].tolist()
        side = self.side
        return Region(left - side // 2, top - side // 2, side - left - right, side - top - bottom)

    # Its cells as tiles

    @cached_property
    def fits_tiles(self) -> bool:
        """Whether `Tiles` can hold these cells."""
        return self.tile_count <= limits.MAX_TILES and limits.tiles_can_reach(self.bounds)

    def places(self) -> Places:
        """Where its tiles are. The caller has checked that `tile_count` is within the limit."""
        number = np.arange(1, self.root + 1, dtype=np.int32)
        column = row = np.zeros(len(number), np.int64)
        for nodes in reversed(self.levels):
            quarters = nodes[number].ravel()
            live = np.flatnonzero(quarters)
            number, parent, is_east, is_south = quarters[live], live >> 2, live & 1, live >> 1 & 1
            column, row = 2 * column[parent] + is_east, 2 * row[parent] + is_south
        order = row.argsort(kind="stable")  # Within a row, they came from west to east already.
        middle = 1 << self.height - 1
        return Places(column[order] - middle, row[order] - middle, number[order])

    def expanded(self) -> Tiles:
        """The same cells as tiles. The caller has checked that it `fits_tiles`."""
        column, row, number = self.places()
        return Tiles(key_of(column, row), self.tiles[number])

    @cached_property
    def digest(self) -> bytes:
        """That of its tiles if it `fits_tiles`, so that how cells are held makes no difference."""
        if not self.fits_tiles:
            return xxh3_128(self.to_bytes()).digest()
        column, row, number = self.places()
        digest = xxh3_128(key_of(column, row).data)
        for part in portions(len(number), 1 << 8):  # Each stays in the processor's cache.
            digest.update(self.tiles.take(number[part], axis=0).data)
        return digest.digest()

    def to_bytes(self) -> bytes:
        """Its height, the length of each array, the levels from the lowest, and the tiles."""
        arrays: list[NDArray[Any]] = [*self.levels, self.tiles]
        lengths = np.array([self.height, *map(len, arrays)], np.int32)
        return b"".join(array.data.cast("B") for array in (lengths, *arrays))

    def counts(self, region: Region, scale: int = 1) -> NDArray[Any]:
        """As `Tiles.counts`. Those of blocks over 2**31 cells wide are rounded, as floats."""
        whole = region.snapped(scale)
        # Blocks that reach past the region must not count the cells there.
        tree = self if whole == region else self.cropped(region)
        tree = tree.padded(_height_for(whole))
        # Going down, `mosaic` has the numbers of the squares that reach into the region, as they
        # lie. The first has its corner at x, y.
        side = tree.side
        mosaic, x, y = np.array([[tree.root]]), -side // 2, -side // 2
        level = tree.height
        while side > max(scale, SIDE):
            level, side = level - 1, side // 2
            mosaic = side_by_side(tree.levels[level][mosaic].reshape(*mosaic.shape, 2, 2))
            kept = whole.snapped(side)
            mosaic, x, y = _cut(mosaic, x, y, kept, side), kept.x, kept.y
        if scale >= SIDE:
            populations = tree._populations[level]
            return populations.astype(float if level > _LEVELS_OF_INT64 else np.int64).take(mosaic)
        numbers, mosaic = np.unique(mosaic, return_inverse=True)
        return _cut(side_by_side(blocks_of(tree.tiles[numbers], scale)[mosaic]), x, y, whole, scale)

    # New trees, which are built down from the root

    def __or__(self, other: "Tree") -> "Tree":
        return self._combined(other, np.bitwise_or, within=[])

    def __xor__(self, other: "Tree") -> "Tree":
        return self._combined(other, np.bitwise_xor, within=[])

    def __and__(self, other: "Tree") -> "Tree":
        return self._combined(other, np.bitwise_and, within=[_OURS, _THEIRS])

    def __sub__(self, other: "Tree") -> "Tree":
        return self._combined(other, lambda ours, theirs: ours & ~theirs, within=[_OURS])

    def _combined(
        self, other: "Tree", operation: Callable[[Words, Words], Words], within: list[int]
    ) -> "Tree":
        """A square of the result is described by a pair of squares, one from each tree.

        The result lies `within` neither tree, one or both. Where such a tree is empty, so is the
        result, and nothing below is looked at.
        """
        height = max(self.height, other.height)
        ours, theirs = self.padded(height), other.padded(height)

        def quarters_of(level: int, pairs: Nodes) -> Nodes:
            quarters = ours.levels[level][pairs[:, 0]], theirs.levels[level][pairs[:, 1]]
            paired = np.stack(quarters, axis=2)
            for which in within:
                paired[quarters[which] == 0] = 0
            return paired

        def tiles_of(pairs: Nodes) -> Words:
            return operation(ours.tiles[pairs[:, 0]], theirs.tiles[pairs[:, 1]])

        return built(height, [ours.root, theirs.root], quarters_of, tiles_of)

    def cropped(self, region: Region) -> "Tree":
        return self if region.holds(self.bounds) else self & _rectangle(region)

    def padded(self, height: int) -> "Tree":
        """The same cells under a root of at least this height, as a step in building a tree."""
        levels = list(self.levels)
        while len(levels) < height:
            # Each quarter of the old root goes into the inner corner of a new node.
            around = np.zeros((5, 4), np.int32)
            around[1:][_MIDDLE] = levels[-1][-1]
            root = np.arange(1, 5, dtype=np.int32) * around[1:].any(axis=1)
            levels[-1:] = around, np.stack([np.zeros_like(root), root])
        return self if height <= self.height else Tree(self.tiles, tuple(levels))


def built(
    height: int,
    root: Sequence[int],
    quarters_of: Callable[[int, Nodes], NDArray[Any]],
    tiles_of: Callable[[Nodes], Words],
) -> Tree:
    """A tree from a way to describe its squares, each by a row of numbers. All zeros is empty.

    `quarters_of` takes a level and some of its squares, and describes the four quarters of each.
    `tiles_of` gives the cells of squares of 64x64. Each description is followed only once.

    To copy a tree, a square's description would be its number there. For the union of two, it is
    its number in each.
    """
    squares, node_count = np.array([[0] * len(root), root], np.int32), 0
    quarters_by_level = []
    for level in reversed(range(height)):
        quarters = np.asarray(quarters_of(level, squares), np.int32).reshape(-1, len(root))
        squares, numbers = distinct_rows(quarters)
        quarters_by_level.append(numbers.reshape(-1, 4))
        node_count += len(squares)
        limits.check_tree(nodes=node_count)
    limits.check_tree(tiles=len(squares) - 1)
    # Different descriptions may turn out to be the same cells, or none.
    tiles, numbers = distinct_rows(tiles_of(squares))
    levels = []
    for quarters in reversed(quarters_by_level):
        nodes, numbers = distinct_rows(numbers[quarters])
        levels.append(nodes)
    return Tree(tiles, _trimmed(levels))


def _trimmed(levels: list[Nodes]) -> tuple[Nodes, ...]:
    """The levels under the smallest root, which is the old one's middle while that holds all."""
    while len(levels) > 1:
        sixteenths = levels[-2][levels[-1][-1]]
        if np.count_nonzero(sixteenths) > np.count_nonzero(sixteenths[_MIDDLE]):
            break
        levels[-2:] = [distinct_rows(sixteenths[_MIDDLE][None])[0]]
    return tuple(levels)


def distinct_rows(rows: NDArray[Any]) -> tuple[NDArray[Any], Nodes]:
    """A row of zeros and then the other distinct rows as they first appear, and each row's number.

    For the few rows that most levels have, a dictionary is many times quicker than `np.unique`.
    """
    row_bytes = rows.shape[1] * rows.itemsize
    number_of = defaultdict[bytes, int](count(1).__next__, {bytes(row_bytes): 0})
    contents = np.ascontiguousarray(rows).view(f"V{row_bytes}").ravel().tolist()
    numbers = np.fromiter(map(number_of.__getitem__, contents), np.int32, len(contents))
    return np.frombuffer(b"".join(number_of), rows.dtype).reshape(len(number_of), -1), numbers


def side_by_side(blocks: NDArray[Any]) -> NDArray[Any]:
    """Blocks that are indexed [..., block's y, block's x, y, x], side by side in one array."""
    *others, down, across, height, width = blocks.shape
    return blocks.swapaxes(-3, -2).reshape(*others, down * height, across * width)


def _cut(picture: NDArray[Any], x: int, y: int, region: Region, scale: int) -> NDArray[Any]:
    """A region of a picture that starts at x, y, and has an item for each block of a scale."""
    left, top = (region.x - x) // scale, (region.y - y) // scale
    return picture[top : top + region.height // scale, left : left + region.width // scale]


def _height_for(region: Region) -> int:
    """The height of the smallest tree that covers a region."""
    x, y, width, height = region
    reach = max(-x, -y, x + width, y + height, SIDE)
    return (reach - 1).bit_length() + 1 - SHIFT


def _rectangle(region: Region) -> Tree:
    """All the cells of a region.

    A square is described by five ones or zeros: whether it reaches into the region, and whether the
    region's left, top, right and bottom side pass through it. A side passes through all the squares
    of a level at the same place, so a level has at most nine kinds of square.
    """
    height = _height_for(region)
    left, top = (position + (SIDE << height) // 2 for position in region.corner)
    sides = np.array([left, top, left + region.width - 1, top + region.height - 1], object)
    # For each quarter and each side, which half of the square the quarter is in.
    own_half = np.column_stack([_EAST, _SOUTH, _EAST, _SOUTH])

    def quarters_of(level: int, squares: Nodes) -> NDArray[Any]:
        half_of_side = ((sides >> (SHIFT + level)) & 1).astype(np.int64)
        is_beyond_side = (own_half - half_of_side) * (-1, -1, 1, 1) > 0
        has_side = squares[:, None, 1:] != 0
        is_inside = (squares[:, :1] != 0) & ~(has_side & is_beyond_side).any(axis=2)
        quarters = np.dstack([is_inside, has_side & (own_half == half_of_side)])
        quarters[~is_inside] = 0
        return quarters

    def tiles_of(squares: Nodes) -> Words:
        ends = np.where(squares[:, 1:], (sides % SIDE).astype(np.int64), [0, 0, SIDE, SIDE])
        across, down = (low_bits(ends[:, 2:] + 1) & ~low_bits(ends[:, :2])).T
        across[squares[:, 0] == 0] = 0
        rows: Words = across[:, None] * bits_of(down)
        return rows

    return built(height, [1] * 5, quarters_of, tiles_of)
