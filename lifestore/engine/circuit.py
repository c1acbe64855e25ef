"""One step of a B/S rule as a circuit of bitwise operations, 64 cells to a word.

Every function works alike on NumPy arrays of words and, compiled, on single words. Counts are
held in bit planes: the words `ones` and `twos` are the two binary digits of 64 separate sums.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Word = Any
"""A `uint64`, or an array of them."""

AdderTable = tuple[np.uint64, ...] | NDArray[np.uint64]

_ONE = np.uint64(1)


def beside(west: Word, row: Word, east: Word, west_last: Word, last: Word) -> tuple[Word, Word]:
    """Each cell's left and right neighbours. `last` is the bit of a tile's last column."""
    return (row << _ONE) | (west >> west_last), (row >> _ONE) | ((east & _ONE) << last)


def row_sums(west: Word, row: Word, east: Word, west_last: Word, last: Word) -> tuple[Word, Word]:
    """Each cell plus its left and right neighbours."""
    left, right = beside(west, row, east, west_last, last)
    return add(left, row, right)


def next_row(
    table: AdderTable, alive: Word, ones: tuple[Word, Word, Word], twos: tuple[Word, Word, Word]
) -> Word:
    """A row's next state under a rule's table, from the sums of the rows above, at and below it."""
    # The 3x3 block, the cell included, holds one + 2 * (carry + pair + 2 * quad) live cells.
    one, carry = add(ones[0], ones[1], ones[2])
    pair, quad = add(twos[0], twos[1], twos[2])
    two_or_six = choose(quad, next_state(table, 6, one, alive), next_state(table, 2, one, alive))
    none_or_eight = choose(quad, next_state(table, 8, one, alive), next_state(table, 0, one, alive))
    fours = choose(carry ^ quad, next_state(table, 4, one, alive), none_or_eight)
    return choose(carry ^ pair, two_or_six, fours)


def next_state(table: AdderTable, total: int, one: Word, alive: Word) -> Word:
    """The next state where the block holds `total + one` live cells."""
    return choose(one, outcome(table, total + 1, alive), outcome(table, total, alive))


def outcome(table: AdderTable, total: int, alive: Word) -> Word:
    """`total` counts the cell too, so a live one has `total - 1` neighbours."""
    if total == 0:
        return table[0]
    if total == 9:
        return table[17]
    # Not `choose`: with the same two choices for every row, this form takes one instruction.
    return (alive & table[8 + total]) | (~alive & table[total])


def add(a: Word, b: Word, c: Word) -> tuple[Word, Word]:
    odd = a ^ b
    return odd ^ c, choose(odd, c, a)


def choose(condition: Word, yes: Word, no: Word) -> Word:
    return no ^ (condition & (yes ^ no))
