"""Finding the places that fit a template, in a whole stack of grids at once."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifestore.engine import Grid, Ints
from lifestore.engine.frames import Frames
from lifestore.engine.grid import torus_of
from lifestore.engine.tiles import (
    SHIFT,
    SIDE,
    Words,
    bits_of,
    distinct,
    find,
    key_of,
    low_bits,
    place_of,
)

# The cells near a first live one that are read at once: so many columns from so far to its left,
# in so many rows from its own. That is half a word.
_COLUMNS, _TO_THE_LEFT, _ROWS = 8, 3, 4
_CELLS_AT_ONCE = 4000
_ONE = np.uint64(1)


class TemplateCell(NamedTuple):
    """What a template asks of one cell, so many steps later and so far from its first live cell."""

    steps: int
    dx: int
    dy: int
    is_alive: bool


_DEAD_BEFORE = {TemplateCell(0, *at, False) for at in [(-1, -1), (0, -1), (1, -1), (-1, 0)]}


class _Candidates(NamedTuple):
    """Cells that may be the first of a pattern. Their `surroundings` are as `_bit_of` has them."""

    level: Ints
    x: Ints
    y: Ints
    surroundings: Words


def _bit_of(dx: int, dy: int, is_alive: bool) -> int:
    """The bit which says that a nearby cell is sure to be so, or 0 for a cell that is too far."""
    column = dx + _TO_THE_LEFT
    is_near = 0 <= column < _COLUMNS and 0 <= dy < _ROWS
    return 1 << (is_alive * _ROWS + dy) * _COLUMNS + column if is_near else 0


class Matcher:
    """It keeps the candidates that it has listed for one template, for the next."""

    def __init__(self, frames: Frames) -> None:
        self._stack = frames
        self._candidates: dict[bool, _Candidates] = {}

    def matches(self, template: Sequence[TemplateCell], last: int) -> Ints:
        """The generation, up to `last`, and the x and y of each place that fits a template.

        Its first cells should be the likeliest to fail.
        """
        is_leading = _DEAD_BEFORE.issubset(template)
        if is_leading not in self._candidates:
            self._candidates[is_leading] = self._live_cells(is_leading)
        *places, surroundings = self._candidates[is_leading]
        misfits = sum(_bit_of(c.dx, c.dy, not c.is_alive) for c in template if not c.steps)
        hopeful = np.flatnonzero(surroundings & np.uint64(misfits) == 0)
        hopeful = hopeful[places[0][hopeful] <= last - self._stack.first]
        level, x, y = (each[hopeful] for each in places)
        left = np.array(template, np.int64).T[:, :, None]
        while len(x) and left.size:
            (steps, dx, dy, is_alive), left = np.split(left, [_CELLS_AT_ONCE // len(x) + 1], axis=1)
            fits = (self.is_alive(level + steps, x + dx, y + dy) == is_alive).all(axis=0)
            level, x, y = level[fits], x[fits], y[fits]
        return np.column_stack([level + self._stack.first, x, y])

    def _live_cells(self, only_leading: bool) -> _Candidates:
        """A leading cell has no neighbour before it in reading order, as far as its tile shows."""
        firsts = rows = self._stack.rows
        if only_leading:
            firsts = rows & ~(rows << _ONE)
            firsts[:, 1:] &= ~(rows | rows << _ONE | rows >> _ONE)[:, :-1]
        words = np.flatnonzero(firsts != 0)
        found = np.flatnonzero(bits_of(firsts.take(words)).view(np.bool_))
        word, bit = words[found >> SHIFT], found & SIDE - 1
        tile, line = word >> SHIFT, word & SIDE - 1
        start = bit - _TO_THE_LEFT
        right, left = (np.maximum(way, 0).view(np.uint64) for way in (start, -start))
        surroundings = np.empty((len(found), 2, _ROWS), np.uint8)
        for is_alive, sure in enumerate((self._sure_dead, rows)):
            padded = np.pad(sure, ((0, 0), (0, _ROWS))).ravel()
            place = word + _ROWS * tile
            for dy in range(_ROWS):
                surroundings[:, is_alive, dy] = padded[dy:].take(place) >> right << left
        column, row = place_of(self._stack.keys)
        x, y = (column << SHIFT)[tile] + bit, (row << SHIFT)[tile] + line
        return _Candidates(self._stack.frame_indexes[tile], x, y, surroundings.ravel().view("<u8"))

    @cached_property
    def _sure_dead(self) -> Words:
        """Past the edge of a wrapping world, a tile's bits say nothing of the cells."""
        dead, size = ~self._stack.rows, self._stack.like.size
        if size and (size.width % SIDE or size.height % SIDE):
            across, down = (
                low_bits(side - (at << SHIFT))
                for side, at in zip(size, place_of(self._stack.keys), strict=True)
            )
            dead &= across[:, None] * bits_of(down)
        return dead

    @cached_property
    def _tiles(self) -> tuple[Ints, NDArray[np.int32]]:
        """The keys of all levels, and the tile of each [level, key], or else -1."""
        keys = distinct(self._stack.keys)
        tiles = np.full((len(self._stack), len(keys) + 1), -1, np.int32)
        key = keys.searchsorted(self._stack.keys)
        tiles[self._stack.frame_indexes, key] = np.arange(len(key))
        return keys, tiles

    def is_alive(self, level: Ints, x: Ints, y: Ints) -> Ints:
        """1 for each of these cells that lives, and 0 for the others."""
        if not len(self._stack.keys):
            return np.zeros_like(x)
        if torus := torus_of(self._stack.like):
            x, y = x % torus.width, y % torus.height
        keys, tiles = self._tiles
        tile = tiles.take(level * tiles.shape[1] + find(keys, key_of(x >> SHIFT, y >> SHIFT)))
        words = self._stack.rows.take((tile << SHIFT) + (y & SIDE - 1)).view(np.int64)
        alive: Ints = words >> (x & SIDE - 1) & (tile >= 0)
        return alive


def are_alive(grid: Grid, x: Ints, y: Ints) -> NDArray[np.bool_]:
    return Matcher(Frames.of(grid)).is_alive(np.zeros_like(x), x, y) > 0
