"""The compiled loop over tiles. Only the compiler imports this.

`cells` holds two generations of every slot, and a step overwrites the older one. So a tile
whose surroundings equal those of two generations ago already holds its next state, and can
sleep: still lifes, blinkers and empty space cost nothing. A tile that does differ from two
generations ago wakes itself, and the neighbours along whichever borders differ. Everything is
awake for the first two steps, when there is nothing yet to compare with.

The loops over rows are kept plain, so that LLVM turns them into vector instructions. Nothing
allocates or raises, so the machine code needs none of Numba's runtime.
"""

from typing import Any, TypeVar

import numpy as np
from numba import carray, cfunc, types
from numba.extending import intrinsic, register_jitable

from lifestore.engine import circuit
from lifestore.engine import layout as at
from lifestore.engine.boards import Job
from lifestore.engine.circuit import Table
from lifestore.engine.rule import CONWAY
from lifestore.engine.tiles import FULL_ROW, SALTS, SIDE, Ints, Words, salted, scrambled

_CONWAY = tuple(CONWAY.table)
_JOB = np.dtype(Job)
_LAST = SIDE - 1
_ONE = np.uint64(1)
_OPTIONS = {"error_model": "numpy", "boundscheck": False}

_Function = TypeVar("_Function")


def _inlined(function: _Function) -> _Function:
    register_jitable(forceinline=True, **_OPTIONS)(function)
    return function


for _gate in ("row_sums", "next_row", "fate", "outcome", "add", "choose"):
    _inlined(getattr(circuit, _gate))
_inlined(salted)
_inlined(scrambled)


@intrinsic
def _count_bits(_context: Any, word: Any) -> Any:
    return types.int64(word), lambda _context, builder, _signature, args: builder.ctpop(args[0])


@intrinsic
def _pointer(_context: Any, address: Any) -> Any:
    def cast(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[0], context.get_value_type(types.voidptr))

    return types.voidptr(address), cast


@_inlined
def _in_registers(t: Words) -> Table:
    birth = t[0], t[1], t[2], t[3], t[4], t[5], t[6], t[7], t[8]
    survival = t[9], t[10], t[11], t[12], t[13], t[14], t[15], t[16], t[17]
    return birth + survival


@_inlined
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


@_inlined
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
        differs = row ^ out[y]
        out[y], change[y] = row, differs
        columns |= differs
    return columns


@_inlined
def _step_tile(
    table: Table, conway: bool, link: Ints, scratch: Words, now: Words, out: Words
) -> np.uint64:
    """The branches differ only in passing constants, which LLVM folds into shorter loops."""
    west_last, last, height = link[at.WEST_BIT], link[at.LAST_BIT], link[at.LAST_ROW] + 1
    if west_last == last == _LAST:
        _sum_rows(now, link, _LAST, _LAST, scratch[0], scratch[1])
    else:
        _sum_rows(now, link, west_last, last, scratch[0], scratch[1])
    if conway and last == _LAST and height == SIDE:
        return _apply(_CONWAY, _LAST, SIDE, scratch, now[link[at.SELF]], out)
    return _apply(table, last, height, scratch, now[link[at.SELF]], out)


@_inlined
def _wake(awake: Ints, link: Ints, change: Words, columns: np.uint64) -> None:
    bit = np.uint64(link[at.LAST_BIT])
    for west, changed in (at.NW, change[0]), (at.W, columns), (at.SW, change[link[at.LAST_ROW]]):
        awake[link[west]] |= changed & _ONE != 0
        awake[link[west + 1]] |= changed != 0
        awake[link[west + 2]] |= changed >> bit != 0


@_inlined
def _tally(before: Words, after: Words) -> tuple[int, int]:
    population = births = 0
    for y in range(SIDE):
        population += _count_bits(after[y])
        births += _count_bits(after[y] & ~before[y])
    return population, births


@_inlined
def _trace(tile: Words, key: int) -> tuple[int, int]:
    population, total = 0, np.uint64(key)
    for y in range(SIDE):
        population += _count_bits(tile[y])
    for y in range(SIDE):
        total += salted(tile[y], SALTS[y])
    return population, np.int64(scrambled(total)) if population else 0  # type: ignore[return-value]


@_inlined
def _append(keys: Ints, rows: Words, end: int, key: int, tile: Words, height: int) -> int:
    keys[end] = key
    for y in range(height):
        rows[end, y] = tile[y]
    for y in range(height, SIDE):
        rows[end, y] = 0
    return end + 1


@cfunc(types.int64(types.voidptr), **_OPTIONS)
def run(job_at: int) -> int:
    """Take as many of a `Job`'s steps as there is room for, and return how many."""
    job = carray(job_at, 1, _JOB)[0]
    slots, room, age, steps, conway = job.slots, job.room, job.age, job.steps, job.conway != 0
    table = _in_registers(carray(_pointer(job.table), 18, np.uint64))
    cells = carray(_pointer(job.cells), (2, slots + 1, SIDE), np.uint64)
    links = carray(_pointer(job.links), (slots, at.LINKS), np.int64)
    awake = carray(_pointer(job.awake), (2, slots + 1), np.int64)
    tallies = carray(_pointer(job.tallies), (2, slots, 2), np.int64)
    scratch = carray(_pointer(job.scratch), (3, SIDE + 2), np.uint64)
    keys = carray(_pointer(job.keys), (2, room), np.int64)
    rows = carray(_pointer(job.rows), (2, room, SIDE), np.uint64)
    totals = carray(_pointer(job.totals), (steps, 4), np.int64)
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
                columns = _step_tile(table, conway, link, scratch, now, then[slot])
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
