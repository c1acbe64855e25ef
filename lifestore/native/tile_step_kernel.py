"""One step of one tile, as compiled code takes it. Only the compiler imports this.

`cells` holds two generations of every slot, and a step overwrites the older one. So a row whose
surroundings equal those of two generations ago already holds its next state, and can sleep: still
lifes, blinkers and empty space cost nothing, and a glider costs a few rows. Each slot has a word in
`awake`, with a bit for each row that has to be stepped. Rows that differ from two generations ago
wake the rows around them, in whichever tiles those lie.
"""

from typing import Any

import numpy as np

from lifestore.engine import Ints, circuit
from lifestore.engine import layout as at
from lifestore.engine.circuit import AdderTable
from lifestore.engine.muxes import EAST, OWN, WEST
from lifestore.engine.tiles import FULL_ROW, SIDE, Words
from lifestore.native.jit import CONWAY_TABLE, high_zeros, inlined, low_zeros, rows_at, run_muxes

_LAST = SIDE - 1
_ONE = np.uint64(1)
# A vector loop takes so many rows at once.
_GRAIN = 4


@inlined
def awake_span(rows: np.uint64, link: Ints) -> tuple[int, int]:
    """The first row to step, and how many, from a slot's word in `awake`."""
    first, stop, height = low_zeros(rows), SIDE - high_zeros(rows), link[at.LAST_ROW] + 1
    count = min((stop - first + _GRAIN - 1) & -_GRAIN, height)
    return min(first, height - count), count


@inlined
def note_row(own: Any, sides: Any, y: int, notes: Any, adds: bool) -> None:
    """Note a row's horizontal sums for the adder, or else its three columns for the muxes."""
    if adds:
        notes[0][y], notes[1][y] = circuit.add(sides[0], own, sides[1])
    else:
        notes[0][y], notes[1][y], notes[2][y] = sides[0], own, sides[1]


@inlined
def _gather(now: Words, link: Ints, bits: Any, span: Any, notes: Any, adds: bool) -> None:
    """Note the rows of a span, and those just above and below it."""
    (first, count), west_bit, bit = span, np.uint64(bits[0]), np.uint64(bits[1])
    west, own, east = now[link[at.W]][first:], now[link[at.SELF]][first:], now[link[at.E]][first:]
    for y in range(count):
        sides = circuit.beside(west[y], own[y], east[y], west_bit, bit)
        note_row(own[y], sides, y + 1, notes, adds)
    above = (at.W, first - 1, 0) if first else (at.NW, link[at.NORTH_ROW], 0)
    is_last = first + count > link[at.LAST_ROW]
    below = (at.SW, 0, count + 1) if is_last else (at.W, first + count, count + 1)
    for left, y, into in above, below:
        row = now[link[left + 1], y]
        sides = circuit.beside(now[link[left], y], row, now[link[left + 2], y], west_bit, bit)
        note_row(row, sides, into, notes, adds)


@inlined
def _overwrite(out: Words, change: Words, y: int, row: np.uint64) -> np.uint64:
    differs: np.uint64 = row ^ out[y]
    out[y], change[y] = row, differs
    return differs


@inlined
def _add(table: AdderTable, inside: Any, count: int, scratch: Words, own: Words, out: Words) -> Any:
    ones, twos, change = scratch[0], scratch[1], scratch[2]
    columns = np.uint64(0)
    for y in range(count):
        row = inside & circuit.next_row(
            table, own[y], (ones[y], ones[y + 1], ones[y + 2]), (twos[y], twos[y + 1], twos[y + 2])
        )
        columns |= _overwrite(out, change, y, row)
    return columns


@inlined
def step_tile(
    job: Any, table: AdderTable, link: Ints, span: Any, scratch: Words, cells: Any
) -> Any:
    """Overwrite a span of rows with their next state, and return the columns that changed.

    The changes themselves are left in `scratch[2]`. The adder's branches only pass constants, which
    LLVM folds into shorter loops.
    """
    (first, count), (now, then) = span, cells
    own, out = now[link[at.SELF]][first:], then[link[at.SELF]][first:]
    bits, sums = (link[at.WEST_BIT], link[at.LAST_BIT]), (scratch[0], scratch[1], scratch[2])
    inside = FULL_ROW >> np.uint64(_LAST - bits[1])
    if job.mux_count:
        notes = rows_at(job, WEST), rows_at(job, OWN), rows_at(job, EAST)
        _gather(now, link, bits, span, notes, False)
        rows, columns = run_muxes(job, count), np.uint64(0)
        for y in range(count):
            columns |= _overwrite(out, sums[2], y, inside & rows[y])
        return columns
    if bits[0] != _LAST or bits[1] != _LAST:
        _gather(now, link, bits, span, sums, True)
    else:
        _gather(now, link, (_LAST, _LAST), span, sums, True)
    if job.conway:
        return _add(CONWAY_TABLE, inside, count, scratch, own, out)
    return _add(table, inside, count, scratch, own, out)


@inlined
def _wake_slot(awake: Words, queue: Ints | None, slot: int, rows: np.uint64) -> None:
    """A `queue` lists the slots that are awake, after how many there are."""
    if queue is not None:
        queue[queue[0] + 1] = slot
        queue[0] += (rows != 0) & (awake[slot] == 0)
    awake[slot] |= rows


@inlined
def _wake_row_of_slots(
    awake: Words, queue: Any, link: Ints, west: int, changed: Any, rows: Any
) -> None:
    # Whether a border changed is hard to predict, so it is multiplied in and not branched on.
    _wake_slot(awake, queue, link[west], rows * (changed & _ONE))
    _wake_slot(awake, queue, link[west + 1], rows)
    _wake_slot(awake, queue, link[west + 2], rows * (changed >> np.uint64(link[at.LAST_BIT])))


@inlined
def wake(awake: Words, queue: Any, link: Ints, span: Any, change: Words, columns: Any) -> None:
    """Wake the rows around the changes of a span, of which there are some."""
    first, top, bottom = span[0], 0, span[1] - 1
    while not change[top]:
        top += 1
    while not change[bottom]:
        bottom -= 1
    rows = FULL_ROW << np.uint64(first + top) & FULL_ROW >> np.uint64(_LAST - first - bottom)
    _wake_row_of_slots(awake, queue, link, at.W, columns, rows << _ONE | rows | rows >> _ONE)
    if first + top == 0:
        _wake_row_of_slots(
            awake, queue, link, at.NW, change[top], _ONE << np.uint64(link[at.NORTH_ROW])
        )
    if first + bottom == link[at.LAST_ROW]:
        _wake_row_of_slots(awake, queue, link, at.SW, change[bottom], _ONE)
