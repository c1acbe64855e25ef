"""Finding the places that fit a template, in many frames at once.

A template is a list of cells that must be alive or dead, each at an offset from an anchor, which is
a live cell. The search narrows down the live cells that could be that anchor, in three stages:

1. If the template wants the four neighbours that come before its anchor in reading order to be
   dead, only such cells are candidates. They are found a whole row of a tile at a time.
2. Each candidate's surroundings, 8 cells by 4, are packed into one word. A single AND then drops
   most of the candidates that contradict the template.
3. The few that are left are tested against every cell of the template.

The first two stages see only a candidate's own tile. So the surroundings have a bit for each cell
that is surely dead, in the low half of the word, and another for each that is surely alive, in the
high half. A cell beyond the tile has neither, and is left to the third stage.
"""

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

# A candidate's surroundings: so many columns, from so far to its left, in so many rows from its own
# downwards. Each row is one byte.
_COLUMNS, _TO_THE_LEFT, _ROWS = 8, 3, 4
# Cells tested in one round. More makes fewer NumPy calls, but drops failed candidates later.
_CELLS_AT_ONCE = 4000
_ONE = np.uint64(1)


class TemplateCell(NamedTuple):
    """What a template asks of one cell, so many steps later and so far from its anchor."""

    steps: int
    dx: int
    dy: int
    is_alive: bool


_DEAD_BEFORE_IT = {TemplateCell(0, *at, False) for at in [(-1, -1), (0, -1), (1, -1), (-1, 0)]}


class _Candidates(NamedTuple):
    """Live cells that may be a template's anchor."""

    frame_index: Ints
    x: Ints
    y: Ints
    surroundings: Words


def _bit_of(dx: int, dy: int, is_alive: bool) -> int:
    """The bit of the surroundings which says that a cell is surely so, or 0 if it is too far."""
    column = dx + _TO_THE_LEFT
    if not (0 <= column < _COLUMNS and 0 <= dy < _ROWS):
        return 0
    byte = _ROWS + dy if is_alive else dy
    return 1 << (byte * _COLUMNS + column)


class Matcher:
    """Looks up cells and templates in some frames. Its candidates serve for many templates."""

    def __init__(self, frames: Frames) -> None:
        self._frames = frames
        self._candidates: dict[bool, _Candidates] = {}

    def matches(self, template: Sequence[TemplateCell], last: int) -> Ints:
        """The generation, up to `last`, and the x and y of each place that fits a template.

        It is quickest if the cells that are likeliest to fail come first in the template.
        """
        frame_index, x, y = self._likely_places(template, last)
        untested = np.array(template, np.int64).T[:, :, None]
        while len(x) and untested.size:
            at_once = _CELLS_AT_ONCE // len(x) + 1
            steps, dx, dy, is_alive = untested[:, :at_once]
            untested = untested[:, at_once:]
            fits = (self.is_alive(frame_index + steps, x + dx, y + dy) == is_alive).all(axis=0)
            frame_index, x, y = frame_index[fits], x[fits], y[fits]
        return np.column_stack([frame_index + self._frames.first, x, y])

    def _likely_places(
        self, template: Sequence[TemplateCell], last: int
    ) -> tuple[Ints, Ints, Ints]:
        """The frame index, x and y of the candidates whose surroundings allow a template."""
        only_leading = _DEAD_BEFORE_IT.issubset(template)
        if only_leading not in self._candidates:
            self._candidates[only_leading] = self._live_cells(only_leading)
        frame_index, x, y, surroundings = self._candidates[only_leading]
        contradictions = sum(
            _bit_of(cell.dx, cell.dy, not cell.is_alive) for cell in template if cell.steps == 0
        )
        likely = np.flatnonzero((surroundings & np.uint64(contradictions)) == 0)
        likely = likely[frame_index[likely] <= last - self._frames.first]
        return frame_index[likely], x[likely], y[likely]

    def _live_cells(self, only_leading: bool) -> _Candidates:
        """A leading cell has no neighbour before it in reading order, as far as its tile shows."""
        chosen = rows = self._frames.rows
        if only_leading:
            chosen = rows & ~(rows << _ONE)
            widened = rows | (rows << _ONE) | (rows >> _ONE)
            chosen[:, 1:] &= ~widened[:, :-1]
        words = np.flatnonzero(chosen != 0)
        found = np.flatnonzero(bits_of(chosen.take(words)).view(np.bool_))
        word, x_in_tile = words[found >> SHIFT], found & (SIDE - 1)
        tile, y_in_tile = word >> SHIFT, word & (SIDE - 1)
        left, top = self._frames.places()
        x, y = left[tile] + x_in_tile, top[tile] + y_in_tile
        surroundings = self._surroundings(tile, word, x_in_tile)
        return _Candidates(self._frames.frame_indexes[tile], x, y, surroundings)

    def _surroundings(self, tile: Ints, word: Ints, x_in_tile: Ints) -> Words:
        """Those of some cells. A cell's `word` is the index of its row among those of all tiles."""
        # One of these two shifts is 0. The other brings the first column to bit 0.
        first_column = x_in_tile - _TO_THE_LEFT
        right = np.maximum(first_column, 0).view(np.uint64)
        left = np.maximum(-first_column, 0).view(np.uint64)
        # Rows of zeros are added below each tile, where nothing is sure.
        padded_word = word + _ROWS * tile
        row_bytes = np.empty((len(word), 2, _ROWS), np.uint8)
        for half, sure in enumerate((self._sure_dead, self._frames.rows)):
            padded = np.pad(sure, ((0, 0), (0, _ROWS))).ravel()
            for dy in range(_ROWS):
                row_bytes[:, half, dy] = (padded[dy:].take(padded_word) >> right) << left
        return row_bytes.ravel().view("<u8")

    @cached_property
    def _sure_dead(self) -> Words:
        """The dead cells of each tile. Those past the world's edge may wrap, so are left out."""
        dead, size = ~self._frames.rows, self._frames.like.size
        if size and (size.width % SIDE or size.height % SIDE):
            column, row = place_of(self._frames.keys)
            columns_inside = low_bits(size.width - (column << SHIFT))
            rows_inside = low_bits(size.height - (row << SHIFT))
            dead &= columns_inside[:, None] * bits_of(rows_inside)
        return dead

    @cached_property
    def _tiles(self) -> tuple[Ints, NDArray[np.int32]]:
        """The tile keys that occur, and the tile at each [frame index, key index], or else -1.

        The table has one more column, all -1, for keys that do not occur.
        """
        keys = distinct(self._frames.keys)
        tiles = np.full((len(self._frames), len(keys) + 1), -1, np.int32)
        key = keys.searchsorted(self._frames.keys)
        tiles[self._frames.frame_indexes, key] = np.arange(len(key))
        return keys, tiles

    def is_alive(self, frame_index: Ints, x: Ints, y: Ints) -> Ints:
        """1 for each of these cells that lives, and 0 for the others."""
        if not len(self._frames.keys):
            return np.zeros_like(x)
        if torus := torus_of(self._frames.like):
            x, y = x % torus.width, y % torus.height
        elif any(origin := self._frames.origin):
            x, y = x - origin.x, y - origin.y
        keys, tiles = self._tiles
        key_index = find(keys, key_of(x >> SHIFT, y >> SHIFT))
        tile = tiles.take(frame_index * tiles.shape[1] + key_index)
        words = self._frames.rows.take((tile << SHIFT) + (y & (SIDE - 1))).view(np.int64)
        # The mask is 1, which picks the cell's bit, or 0 where there is no tile.
        alive: Ints = (words >> (x & (SIDE - 1))) & (tile >= 0)
        return alive


def are_alive(grid: Grid, x: Ints, y: Ints) -> NDArray[np.bool_]:
    return Matcher(Frames.of(grid)).is_alive(np.zeros_like(x), x, y) > 0
