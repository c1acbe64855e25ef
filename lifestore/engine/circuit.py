"""One step of Life as a circuit of bitwise operations, 64 cells to a word.

Every function works alike on NumPy arrays of words and, compiled, on single words. Counts are
held in bit planes: the words `ones` and `twos` are the two binary digits of 64 separate sums.
"""

from typing import Any

import numpy as np

Word = Any
"""A `uint64`, or an array of them."""

_ONE = np.uint64(1)
_ALL = np.uint64(2**64 - 1)
_NONE = np.uint64(0)


def row_sums(west: Word, row: Word, east: Word, west_last: Word, last: Word) -> tuple[Word, Word]:
    """Each cell plus its left and right neighbours. `last` is the bit of a tile's last column."""
    left = (row << _ONE) | (west >> west_last)
    right = (row >> _ONE) | ((east & _ONE) << last)
    return add(left, row, right)


def next_row(
    table: int, alive: Word, ones: tuple[Word, Word, Word], twos: tuple[Word, Word, Word]
) -> Word:
    """A row's next state under `Rule.table`, from the sums of the rows above, at and below it."""
    one, carry = add(ones[0], ones[1], ones[2])
    pair, quad = add(twos[0], twos[1], twos[2])
    two, carry = pair ^ carry, pair & carry
    four, eight = quad ^ carry, quad & carry
    below_four = choose(two, fate(table, 2, one, alive), fate(table, 0, one, alive))
    from_four = choose(two, fate(table, 6, one, alive), fate(table, 4, one, alive))
    return choose(eight, fate(table, 8, one, alive), choose(four, from_four, below_four))


def fate(table: int, total: int, one: Word, alive: Word) -> Word:
    """The next state where the 3x3 block, the cell included, holds `total + one` live cells."""
    even = choose(alive, entry(table, 8 + total), entry(table, total))
    odd = choose(alive, entry(table, 9 + total), entry(table, total + 1))
    return choose(one, odd, even)


def entry(table: int, index: int) -> Word:
    return _ALL if table >> index & 1 else _NONE


def add(a: Word, b: Word, c: Word) -> tuple[Word, Word]:
    odd = a ^ b
    return odd ^ c, choose(odd, c, a)


def choose(condition: Word, yes: Word, no: Word) -> Word:
    return no ^ (condition & (yes ^ no))
