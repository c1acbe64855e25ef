"""Stepping many boards of one size, eight at a time. Only the compiler imports this.

Bit n of every byte is a cell of the nth of eight boards. The bytes lie in reading order, between a
row above the first and a row below the last. So a neighbour is only another address, and a word
that is read from any byte on holds 64 cells for the circuit or the muxes.
"""

from typing import Any

import numpy as np
from numba import carray

from lifestore.engine import circuit
from lifestore.engine.circuit import AdderTable
from lifestore.engine.muxes import EAST, OWN, WEST
from lifestore.engine.tiles import FULL_ROW, SIDE, Words
from lifestore.native.board_runner import TOGETHER, BoardJob
from lifestore.native.jit import CONWAY_TABLE, entry, inlined, pointer, rows_at, rule_at, run_muxes
from lifestore.native.tile_step_kernel import note_row

_JOB = np.dtype(BoardJob)
_LOWEST_BITS = np.uint64(0x01_01_01_01_01_01_01_01)


@inlined
def _bytes(address: int, count: int) -> Any:
    return carray(pointer(address), count, np.uint8)


@inlined
def _words(address: int, cells: int) -> Words:
    """The words that hold so many bytes. The last may reach past them, into room that is spare."""
    words: Words = carray(pointer(address), (cells + 7) >> 3, np.uint64)
    return words


@inlined
def _move(board: Any, cells: Any, bit: np.uint64, packs: bool) -> None:
    """Copy a board into one bit of the cells, or out of it. Both are words, or both are bytes."""
    for at in range(len(cells)):
        if packs:
            cells[at] = circuit.choose(_LOWEST_BITS << bit, board[at] << bit, cells[at])
        else:
            board[at] = cells[at] >> bit & _LOWEST_BITS


@inlined
def _move_boards(job: Any, first: int, packs: bool) -> None:
    """By words, and then by bytes, since there is no spare room after a board."""
    cells, area = job.cells + job.width, job.width * job.height
    boards, whole, rest = job.boards if packs else job.later, area & -8, area & 7
    for n in range(min(TOGETHER, job.board_count - first)):
        board, bit = boards + (first + n) * area, np.uint64(n)
        _move(_words(board, whole), _words(cells, whole), bit, packs)
        _move(_bytes(board + whole, rest), _bytes(cells + whole, rest), bit, packs)


@inlined
def _gather(job: Any, adds: bool) -> None:
    """Note every row, with what lies beyond the edges."""
    width, area = job.width, job.width * job.height
    beyond = FULL_ROW if job.wraps else np.uint64(0)
    above, first = _bytes(job.cells, width), _bytes(job.cells + width, width)
    last, below = _bytes(job.cells + area, width), _bytes(job.cells + area + width, width)
    for x in range(width):
        above[x], below[x] = last[x] & beyond, first[x] & beyond

    size = area + 2 * width
    own = _words(job.cells, size)
    before, after = _words(job.cells - 1, size), _words(job.cells + 1, size)
    row_end, row_start = _words(job.cells + width - 1, size), _words(job.cells - width + 1, size)
    is_first, is_last = _words(job.first_column, size), _words(job.first_column + 1, size)
    notes = _words(job.notes_0, size), _words(job.notes_1, size), _words(job.notes_2, size)
    for at in range(len(own)):
        left = circuit.choose(is_first[at], row_end[at] & beyond, before[at])
        right = circuit.choose(is_last[at], row_start[at] & beyond, after[at])
        note_row(own[at], (left, right), at, notes, adds)


@inlined
def _above_at_below(address: int, width: int, area: int) -> tuple[Words, Words, Words]:
    return _words(address, area), _words(address + width, area), _words(address + 2 * width, area)


@inlined
def _step_by_adder(job: Any, table: AdderTable) -> None:
    _gather(job, True)
    width, area = job.width, job.width * job.height
    ones = _above_at_below(job.notes_0, width, area)
    twos = _above_at_below(job.notes_1, width, area)
    own = _words(job.cells + width, area)
    for at in range(len(own)):
        own[at] = circuit.next_row(
            table,
            own[at],
            (ones[0][at], ones[1][at], ones[2][at]),
            (twos[0][at], twos[1][at], twos[2][at]),
        )


@inlined
def _step_by_muxes(job: Any) -> None:
    """Muxes take a column of words, of at most a tile's height."""
    _gather(job, False)
    width, height = job.width, job.height
    for top in range(0, height, SIDE):
        count = min(SIDE, height - top)
        for column in range(0, width, 8):
            corner = top * width + column
            for start, notes in (WEST, job.notes_0), (OWN, job.notes_1), (EAST, job.notes_2):
                rows = rows_at(job, start)
                for y in range(count + 2):
                    rows[y] = _words(notes + corner + y * width, 8)[0]
            rows = run_muxes(job, count)
            for y in range(count):
                _words(job.cells + corner + (y + 1) * width, 8)[0] = rows[y]


@entry
def run(job_at: int) -> int:
    """Write what each of the `boards` becomes to `later`, which may be the same array."""
    job = carray(job_at, 1, _JOB)[0]
    table = rule_at(job.table)
    for first in range(0, job.board_count, TOGETHER):
        _move_boards(job, first, True)
        for _ in range(job.steps):
            if job.mux_count:
                _step_by_muxes(job)
            elif job.conway:
                _step_by_adder(job, CONWAY_TABLE)
            else:
                _step_by_adder(job, table)
        _move_boards(job, first, False)
    return 0
