"""Finding the places that fit a template, in a whole stack of grids at once."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lifestore.engine import Edges, Ints
from lifestore.engine.stack import GridStack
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

# So many of a template's cells are tried on whole tiles, and the rest on what passes those.
_SIFTING_CELLS = 14
_CELLS_AT_ONCE = 4000


class TemplateCell(NamedTuple):
    """What a template asks of one cell, so many steps later and so far from its first live cell."""

    steps: int
    dx: int
    dy: int
    is_alive: bool


class Matcher:
    """It keeps what one template's cells have sifted, for the next that asks the same."""

    def __init__(self, stack: GridStack) -> None:
        self._stack = stack
        self._sieves: dict[TemplateCell, Words] = {}

    def matches(self, template: Sequence[TemplateCell], last: int) -> Ints:
        """The generation, up to `last`, and the x and y of each place that fits a template.

        Its first cells should be the likeliest to fail, and lie close to its first live cell.
        """
        end = int(self._stack.levels.searchsorted(last + 1 - self._stack.first))
        passed = self._stack.rows[:end].copy()
        for cell in [cell for cell in template if not cell.steps][:_SIFTING_CELLS]:
            if max(abs(cell.dx), abs(cell.dy)) < SIDE:
                passed &= self._may_be(cell)[:end]
        tile, line = np.divmod(np.flatnonzero(passed != 0), SIDE)
        word, bit = np.divmod(np.flatnonzero(bits_of(passed[tile, line]) != 0), SIDE)
        column, row = place_of(self._stack.keys[tile[word]])
        level, x, y = (
            self._stack.levels[tile[word]],
            (column << SHIFT) + bit,
            (row << SHIFT) + line[word],
        )
        left = np.array(template, np.int64).T[:, :, None]
        while len(x) and left.size:
            (steps, dx, dy, is_alive), left = np.split(left, [_CELLS_AT_ONCE // len(x) + 1], axis=1)
            fits = (self.is_alive(level + steps, x + dx, y + dy) == is_alive).all(axis=0)
            level, x, y = level[fits], x[fits], y[fits]
        return np.column_stack([level + self._stack.first, x, y])

    def _may_be(self, cell: TemplateCell) -> Words:
        """The places from which a cell is as asked, or lies in another tile."""
        if cell not in self._sieves:
            wrong = self._sure_dead if cell.is_alive else self._stack.rows
            sieve = np.zeros(wrong.shape, np.uint64)
            here = slice(max(-cell.dy, 0), SIDE - max(cell.dy, 0))
            there = slice(max(cell.dy, 0), SIDE + cell.dy)
            shift = np.right_shift if cell.dx >= 0 else np.left_shift
            shift(wrong[:, there], np.uint64(abs(cell.dx)), out=sieve[:, here])
            self._sieves[cell] = np.invert(sieve, out=sieve)
        return self._sieves[cell]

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
    def _places(self) -> tuple[Ints, Ints]:
        keys = distinct(self._stack.keys)
        return keys, self._stack.levels * (len(keys) + 1) + keys.searchsorted(self._stack.keys)

    def is_alive(self, level: Ints, x: Ints, y: Ints) -> Ints:
        """1 for each of these cells that lives, and 0 for the others."""
        if not len(self._stack.keys):
            return np.zeros_like(x)
        if self._stack.like.size and self._stack.like.edges is Edges.WRAP:
            x, y = x % self._stack.like.size.width, y % self._stack.like.size.height
        keys, places = self._places
        tile = find(places, level * (len(keys) + 1) + find(keys, key_of(x >> SHIFT, y >> SHIFT)))
        words = self._stack.rows[np.minimum(tile, len(places) - 1), y & SIDE - 1].view(np.int64)
        alive: Ints = words >> (x & SIDE - 1) & (tile < len(places))
        return alive
