"""The compiled loop over tiles. Only the compiler imports this.

`cells` holds two generations of every slot, and a step overwrites the older one. So a tile
whose surroundings equal those of two generations ago already holds its next state, and can
sleep: still lifes, blinkers and empty space cost nothing. A tile that does differ from two
generations ago wakes itself, and the neighbours along whichever borders differ. Everything is
awake for the first two steps, when there is nothing yet to compare with.
"""

from typing import Any

import numpy as np
from numba import carray

from lifestore.engine import circuit
from lifestore.engine import layout as at
from lifestore.engine.boards import Job
from lifestore.engine.circuit import Table
from lifestore.engine.jit import (
    CONWAY_TABLE,
    count_bits,
    entry,
    inlined,
    pointer,
    rows_at,
    rule_at,
    selected,
)
from lifestore.engine.selects import EAST, OWN, WEST
from lifestore.engine.tiles import FULL_ROW, SALTS, SIDE, Ints, Words, salted, scrambled

_JOB = np.dtype(Job)
_LAST = SIDE - 1
_ONE = np.uint64(1)


@inlined
def _sum_rows(now: Words, link: Ints, west_last: int, last: int, ones: Words, twos: Words) -> None:
    """The horizontal sums of a tile's rows and of the rows just above and below, each once."""
    west_bit, bit = np.uint64(west_last), np.uint64(last)
    west, own, east = now[link[at.W]], now[link[at.SELF]], now[link[at.E]]
    for y in range(SIDE):
        ones[y + 1], twos[y + 1] = circuit.row_sums(west[y], own[y], east[y], west_bit, bit)
    for first, y, into in (at.NW, link[at.NORTH_ROW], 0), (at.SW, 0, link[at.LAST_ROW] + 2):
        ones[into], twos[into] = circuit.row_sums(
            now[link[first], y], now[link[first + 1], y], now[link[first + 2], y], west_bit, bit
        )


@inlined
def _overwrite(out: Words, change: Words, y: int, row: np.uint64) -> np.uint64:
    differs: np.uint64 = row ^ out[y]
    out[y], change[y] = row, differs
    return differs


@inlined
def _apply(
    table: Table, last: int, height: int, scratch: Words, own: Words, out: Words
) -> np.uint64:
    """Overwrite `out` with the next state, note its changes, and return their columns."""
    ones, twos, change = scratch[0], scratch[1], scratch[2]
    inside = FULL_ROW >> np.uint64(_LAST - last)
    columns = np.uint64(0)
    for y in range(height):
        row = inside & circuit.next_row(
            table, own[y], (ones[y], ones[y + 1], ones[y + 2]), (twos[y], twos[y + 1], twos[y + 2])
        )
        columns |= _overwrite(out, change, y, row)
    return columns


@inlined
def _select(job: Any, link: Ints, change: Words, now: Words, out: Words) -> np.uint64:
    """As `_apply`, for a rule that the adder cannot step."""
    west_bit, bit = np.uint64(link[at.WEST_BIT]), np.uint64(link[at.LAST_BIT])
    left, middle, right = rows_at(job, WEST), rows_at(job, OWN), rows_at(job, EAST)
    west, own, east = now[link[at.W]], now[link[at.SELF]], now[link[at.E]]
    for y in range(SIDE):
        left[y + 1], right[y + 1] = circuit.beside(west[y], own[y], east[y], west_bit, bit)
        middle[y + 1] = own[y]
    for first, y, into in (at.NW, link[at.NORTH_ROW], 0), (at.SW, 0, link[at.LAST_ROW] + 2):
        middle[into] = now[link[first + 1], y]
        left[into], right[into] = circuit.beside(
            now[link[first], y], middle[into], now[link[first + 2], y], west_bit, bit
        )
    rows, inside = selected(job, SIDE), FULL_ROW >> (np.uint64(_LAST) - bit)
    columns = np.uint64(0)
    for y in range(link[at.LAST_ROW] + 1):
        columns |= _overwrite(out, change, y, inside & rows[y])
    return columns


@inlined
def _step_tile(
    job: Any, table: Table, link: Ints, scratch: Words, now: Words, out: Words
) -> np.uint64:
    """The adder's branches only pass constants, which LLVM folds into shorter loops."""
    if job.select_count:
        return _select(job, link, scratch[2], now, out)
    west_last, last, height = link[at.WEST_BIT], link[at.LAST_BIT], link[at.LAST_ROW] + 1
    if west_last == last == _LAST:
        _sum_rows(now, link, _LAST, _LAST, scratch[0], scratch[1])
    else:
        _sum_rows(now, link, west_last, last, scratch[0], scratch[1])
    if job.conway and last == _LAST and height == SIDE:
        return _apply(CONWAY_TABLE, _LAST, SIDE, scratch, now[link[at.SELF]], out)
    return _apply(table, last, height, scratch, now[link[at.SELF]], out)


@inlined
def _wake(awake: Ints, link: Ints, change: Words, columns: np.uint64) -> None:
    bit = np.uint64(link[at.LAST_BIT])
    for west, changed in (at.NW, change[0]), (at.W, columns), (at.SW, change[link[at.LAST_ROW]]):
        awake[link[west]] |= changed & _ONE != 0
        awake[link[west + 1]] |= changed != 0
        awake[link[west + 2]] |= changed >> bit != 0


@inlined
def _tally(before: Words, after: Words) -> tuple[int, int]:
    population = births = 0
    for y in range(SIDE):
        population += count_bits(after[y])
        births += count_bits(after[y] & ~before[y])
    return population, births


@inlined
def _trace(tile: Words, key: int) -> tuple[int, int]:
    population, total = 0, np.uint64(key)
    for y in range(SIDE):
        population += count_bits(tile[y])
    for y in range(SIDE):
        total += salted(tile[y], SALTS[y])
    return population, np.int64(scrambled(total)) if population else 0  # type: ignore[return-value]


@inlined
def _append(keys: Ints, rows: Words, end: int, key: int, tile: Words, height: int) -> int:
    keys[end] = key
    for y in range(height):
        rows[end, y] = tile[y]
    for y in range(height, SIDE):
        rows[end, y] = 0
    return end + 1


@entry
def run(job_at: int) -> int:
    """Take as many of a `Job`'s steps as there is room for, and return how many."""
    job = carray(job_at, 1, _JOB)[0]
    slots, room, age, steps = job.slots, job.room, job.age, job.steps
    table = rule_at(job.table)
    cells = carray(pointer(job.cells), (2, slots + 1, SIDE), np.uint64)
    links = carray(pointer(job.links), (slots, at.LINKS), np.int64)
    awake = carray(pointer(job.awake), (2, slots + 1), np.int64)
    tallies = carray(pointer(job.tallies), (2, slots, 2), np.int64)
    scratch = carray(pointer(job.scratch), (3, SIDE + 2), np.uint64)
    keys = carray(pointer(job.keys), (2, room), np.int64)
    rows = carray(pointer(job.rows), (2, room, SIDE), np.uint64)
    totals = carray(pointer(job.totals), (steps, 4), np.int64)
    change = scratch[2]
    traces, live, changed = job.traced_to > 0, 0, 0
    for step in range(steps):
        if room and max(live, changed) + slots > room:
            return step
        turn = (age + step) & 1
        now, then, tally = cells[turn], cells[1 - turn], tallies[turn]
        population = births = 0
        for slot in range(slots):
            link = links[slot]
            if awake[turn, slot]:
                awake[turn, slot] = 0
                job.woken += 1
                columns = _step_tile(job, table, link, scratch, now, then[slot])
                if columns:
                    _wake(awake[1 - turn], link, change, columns)
                if room:
                    tally[slot, 0], tally[slot, 1] = _tally(now[slot], then[slot])
                    if columns:
                        height = link[at.LAST_ROW] + 1
                        changed = _append(keys[1], rows[1], changed, link[at.KEY], change, height)
                elif traces:
                    tally[slot, 0], tally[slot, 1] = _trace(then[slot], link[at.KEY])
            if room and tally[slot, 0]:
                live = _append(keys[0], rows[0], live, link[at.KEY], then[slot], SIDE)
                population += tally[slot, 0]
                births += tally[slot, 1]
        if room:
            totals[step, 0], totals[step, 1] = live, changed
            totals[step, 2], totals[step, 3] = population, births
        elif traces:
            totals[step, 0] = totals[step, 1] = 0
            for slot in range(job.traced_from, job.traced_to):
                totals[step, 0] += tally[slot, 0]
                totals[step, 1] += tally[slot, 1]
    return int(steps)
