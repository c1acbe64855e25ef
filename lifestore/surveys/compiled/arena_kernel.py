"""Loading, stepping and reading the arena of `arena.py`. Only the compiler imports this.

A job holds only the addresses of its arrays, so small functions here give them their shapes.
"""

from typing import Any

import numpy as np
from numba import carray

from lifestore.engine import Ints, layout
from lifestore.engine.hashes import HIGH_SALTS, LOW_SALTS, row_fingerprint, tile_salt
from lifestore.engine.tiles import FULL_ROW, SHIFT, SIDE
from lifestore.native.jit import called, count_bits, inlined, low_zeros, pointer, rule_at
from lifestore.native.tile_step_kernel import awake_span, step_tile, wake
from lifestore.surveys.compiled.arena import ENTRY_HEAD, LOG_SIZE, LONGEST_ENTRY
from lifestore.surveys.compiled.gliders import BOX

_ZERO, _ONE = np.uint64(0), np.uint64(1)
_WORD_BYTES = 8


@inlined
def _arrays(job: Any) -> Any:
    return (
        carray(pointer(job.links), (job.slots, layout.LINKS), np.int64),
        carray(pointer(job.cells), (2, job.slots + 1, SIDE), np.uint64),
        carray(pointer(job.awake), (2, job.slots + 1), np.uint64),
        carray(pointer(job.queue), (2, job.slots + 3), np.int64),
        carray(pointer(job.scratch), (2, SIDE + 2), np.uint64),
    )


@inlined
def _used_slots(job: Any) -> Any:
    used = carray(pointer(job.used), job.slots + 1, np.int64)
    return used[1 : used[0] + 1]


@inlined
def _note_used(job: Any, slot: int) -> None:
    is_used = carray(pointer(job.is_used), job.slots, np.int64)
    if not is_used[slot]:
        used = carray(pointer(job.used), job.slots + 1, np.int64)
        is_used[slot] = 1
        used[0] += 1
        used[used[0]] = slot


@inlined
def changes(job: Any) -> Any:
    return carray(pointer(job.changes), job.age + 1, np.int64)


@inlined
def fingerprints(job: Any) -> Any:
    return carray(pointer(job.fingerprints), job.age + 1, np.uint64)


@inlined
def is_asleep(job: Any) -> Any:
    """Whether no slot is awake, so that everything has a period of 1 or 2."""
    _, _, _, queue, _ = _arrays(job)
    return queue[job.age & 1, 0] == 0


@inlined
def _logged(job: Any) -> Any:
    return carray(pointer(job.logged), job.age + 1, np.int64)


@inlined
def _log_entry(job: Any, position: int) -> Any:
    """The head and the rows of an entry in the log."""
    address = job.log + _WORD_BYTES * (position & (LOG_SIZE - 1))
    head = carray(pointer(address), ENTRY_HEAD, np.int64)
    return head, carray(pointer(address + _WORD_BYTES * ENTRY_HEAD), SIDE, np.uint64)


@inlined
def _fingerprint(change: Any, first: int, count: int) -> Any:
    total, low_salts, high_salts = _ZERO, LOW_SALTS[first:], HIGH_SALTS[first:]
    for y in range(count):
        total += row_fingerprint(change[y], low_salts[y], high_salts[y])
    return total


@inlined
def _slot(job: Any, column: int, row: int) -> int:
    across: int = (job.width + SIDE - 1) >> SHIFT
    return row * across + column


@inlined
def clear_cells(job: Any) -> None:
    _, cells, _, _, _ = _arrays(job)
    for slot in _used_slots(job):
        for y in range(SIDE):
            cells[0, slot, y] = cells[1, slot, y] = 0


@inlined
def _reset(job: Any) -> None:
    _, _, awake, queue, _ = _arrays(job)
    clear_cells(job)
    is_used = carray(pointer(job.is_used), job.slots, np.int64)
    for slot in _used_slots(job):
        is_used[slot] = 0
    used_count = carray(pointer(job.used), 1, np.int64)
    used_count[0] = 0
    for parity in range(2):
        for n in range(queue[parity, 0]):
            awake[parity, queue[parity, n + 1]] = 0
        queue[parity, 0] = 0
    job.age = job.has_escaped = 0


@inlined
def load(job: Any, number: int) -> None:
    """Clear the arena, and put a soup in it."""
    _reset(job)
    links, cells, awake, queue, _ = _arrays(job)
    tile_rows = job.soup_rows >> SHIFT
    soups = carray(pointer(job.soups), (number + 1, tile_rows, SIDE, job.soup_words), np.uint64)
    soup = soups[number]
    for row in range(tile_rows):
        for column in range(job.soup_words):
            slot = job.first_slot + _slot(job, column, row)
            columns = _ZERO  # A bit for each column of the tile that has a live cell.
            for y in range(SIDE):
                cells[0, slot, y] = soup[row, y, column]
                columns |= cells[0, slot, y]
            _note_used(job, slot)
            if columns:  # Both of the first two steps have nothing yet to compare with.
                for parity in range(2):
                    wake(
                        awake[parity],
                        queue[parity],
                        links[slot],
                        (0, SIDE),
                        cells[0, slot],
                        columns,
                    )


@called
def step(job: Any) -> None:
    """Step every slot that is awake, log its changes, and wake the slots that those can affect."""
    links, cells, awake, queue, scratch = _arrays(job)
    parity, table = job.age & 1, rule_at(job.table)
    changed, fingerprint, position = 0, _ZERO, _logged(job)[job.age]
    for n in range(queue[parity, 0]):
        slot = queue[parity, n + 1]
        rows = awake[parity, slot]
        awake[parity, slot] = 0
        if slot == job.slots:  # The outside. Only on the open plane is it wrong to keep it dead.
            job.has_escaped = job.is_open
            continue
        link = links[slot]
        first, count = span = awake_span(rows, link)
        head, change = _log_entry(job, position)
        notes: Any = scratch[0], scratch[1], change  # The changes go straight to the log.
        columns = step_tile(job, table, link, span, notes, (cells[parity], cells[1 - parity]))
        if columns:
            wake(awake[1 - parity], queue[1 - parity], link, span, change, columns)
            _note_used(job, slot)
            head[0], head[1], head[2] = slot, first, count
            position += ENTRY_HEAD + count
            for y in range(count):
                changed += count_bits(change[y])
            if not job.is_open:
                fingerprint += _fingerprint(change, first, count) * tile_salt(link[layout.KEY])
    queue[parity, 0] = 0
    job.age += 1
    changes(job)[job.age], fingerprints(job)[job.age] = changed, fingerprint
    _logged(job)[job.age] = position


@inlined
def lay_out_changes(job: Any, age: int) -> bool:
    """Put an age's changes in an arena that is clear. False if the log has since run over them."""
    _, cells, _, _, _ = _arrays(job)
    position = _logged(job)[age - 1]
    if _logged(job)[job.age] - position > LOG_SIZE - LONGEST_ENTRY:
        return False
    while position < _logged(job)[age]:
        head, change = _log_entry(job, position)
        slot, first, count = head[0], head[1], head[2]
        for y in range(count):
            cells[0, slot, first + y] = change[y]
        position += ENTRY_HEAD + count
    return True


@inlined
def take_change(job: Any, x: int, y: int) -> bool:
    """Remove a cell from the changes that are laid out, and say whether it was among them."""
    if not (0 <= x < job.width and 0 <= y < job.height):
        return False
    _, cells, _, _, _ = _arrays(job)
    tile = cells[0, _slot(job, x >> SHIFT, y >> SHIFT)]
    row, bit = y & (SIDE - 1), _ONE << np.uint64(x & (SIDE - 1))
    was_there = tile[row] & bit
    tile[row] ^= was_there
    return bool(was_there)


@inlined
def population(job: Any) -> int:
    _, both, _, _, _ = _arrays(job)
    cells, total = both[job.age & 1], 0
    for slot in _used_slots(job):
        for y in range(SIDE):
            total += count_bits(cells[slot, y])
    return total


@inlined
def _corner(job: Any, slot: int) -> tuple[int, int]:
    links, _, _, _, _ = _arrays(job)
    key = links[slot, layout.KEY]
    return (key & 0xFFFFFFFF) << SHIFT, (key >> 32) << SHIFT


@inlined
def list_cells(job: Any, places: Ints) -> int:
    """Write down the x and y of each live cell, and return how many, or -1 if they do not fit."""
    _, both, _, _, _ = _arrays(job)
    cells, count = both[job.age & 1], 0
    for slot in _used_slots(job):
        left, top = _corner(job, slot)
        for y in range(SIDE):
            row = cells[slot, y]
            while row:
                if count == len(places):
                    return -1
                places[count, 0] = left + low_zeros(row)
                places[count, 1] = top + y
                row &= row - _ONE  # Clears the lowest bit that is set.
                count += 1
    return count


@inlined
def awake_slots(job: Any) -> Any:
    _, _, _, queue, _ = _arrays(job)
    return queue[job.age & 1, 1 : queue[job.age & 1, 0] + 1]


@inlined
def first_awake_box(job: Any, slot: int) -> tuple[int, int, int]:
    """The shape, x and y of the 3x3 box where life begins, from a slot's first awake row down."""
    _, cells, awake, _, _ = _arrays(job)
    tile, top = cells[job.age & 1, slot], low_zeros(awake[job.age & 1, slot])
    while top <= SIDE - BOX and not tile[top]:
        top += 1
    if top > SIDE - BOX:
        return 0, 0, 0
    left = low_zeros(tile[top] | tile[top + 1] | tile[top + 2])
    shape: Any = 0
    for y in range(BOX):
        shape |= (np.int64(tile[top + y] >> np.uint64(left)) & 0b111) << BOX * y
    tile_x, tile_y = _corner(job, slot)
    return shape, tile_x + left, tile_y + top


@inlined
def population_of_square(job: Any, left: int, top: int, side: int) -> int:
    """The square has to lie inside the arena."""
    right, bottom = left + side, top + side
    _, cells, _, _, _ = _arrays(job)
    is_used = carray(pointer(job.is_used), job.slots, np.int64)
    total = 0
    for row in range(top >> SHIFT, (bottom + SIDE - 1) >> SHIFT):
        for column in range(left >> SHIFT, (right + SIDE - 1) >> SHIFT):
            slot, x, y = _slot(job, column, row), column << SHIFT, row << SHIFT
            if is_used[slot]:
                inside = FULL_ROW << np.uint64(max(left - x, 0))
                inside &= FULL_ROW >> np.uint64(max(x + SIDE - right, 0))
                rows = cells[job.age & 1, slot, max(top - y, 0) : bottom - y]
                for n in range(len(rows)):
                    total += count_bits(rows[n] & inside)
    return total


@inlined
def flip(job: Any, half: int, x: int, y: int) -> bool:
    """Flip a cell, wake the rows around it for two steps, and say whether it now lives."""
    links, cells, awake, queue, scratch = _arrays(job)
    slot, row = _slot(job, x >> SHIFT, y >> SHIFT), y & (SIDE - 1)
    change = scratch[0]
    change[0] = bit = _ONE << np.uint64(x & (SIDE - 1))
    cells[half, slot, row] ^= bit
    _note_used(job, slot)
    for parity in range(2):
        wake(awake[parity], queue[parity], links[slot], (row, 1), change, bit)
    return bool(cells[half, slot, row] & bit)
