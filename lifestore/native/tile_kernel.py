"""The compiled loop over the tiles of a layout. Only the compiler imports this.

Only rows that are awake are stepped, as `tile_step_kernel.py` explains. Everything is awake for the
first two steps, when there is nothing yet to compare with. `tallies` keep two figures for each
slot, so that a tile which sleeps need not be counted again.
"""

from typing import Any

import numpy as np
from numba import carray

from lifestore.engine import Ints
from lifestore.engine import layout as at
from lifestore.engine.circuit import choose
from lifestore.engine.hashes import HIGH_SALTS, LOW_SALTS, row_fingerprint, tile_salt
from lifestore.engine.tiles import FULL_ROW, SHIFT, SIDE, Words
from lifestore.native.jit import count_bits, entry, inlined, pointer, rule_at
from lifestore.native.tile_runners import TileJob
from lifestore.native.tile_step_kernel import awake_span, step_tile, wake

_JOB = np.dtype(TileJob)
_LAST, _ONE = SIDE - 1, np.uint64(1)


@inlined
def _population_and_births(before: Words, after: Words) -> tuple[int, int]:
    population = births = 0
    for y in range(SIDE):
        population += count_bits(after[y])
        births += count_bits(after[y] & ~before[y])
    return population, births


@inlined
def _population_and_fingerprint(tile: Words, key: int) -> tuple[int, int]:
    population, total = 0, np.uint64(0)
    for y in range(SIDE):
        population += count_bits(tile[y])
    for y in range(SIDE):
        total += row_fingerprint(tile[y], LOW_SALTS[y], HIGH_SALTS[y])
    return population, np.int64(total * tile_salt(key))  # type: ignore[return-value]


@inlined
def _append(keys: Ints, rows: Words, end: int, key: int, tile: Words, span: Any) -> int:
    """Write out a tile whose rows are zero outside a `span`: a first row and a count."""
    keys[end] = key
    if span[1] < SIDE:
        for y in range(SIDE):
            rows[end, y] = 0
    into = rows[end][span[0] :]
    for y in range(span[1]):
        into[y] = tile[y]
    return end + 1


@inlined
def _fill_border(now: Words, copies: Ints) -> None:
    for n in range(len(copies)):
        into, source = copies[n, 0], copies[n, 1]
        cell = now[source >> 2 * SHIFT, source >> SHIFT & _LAST] >> np.uint64(source & _LAST)
        slot, y, x = into >> 2 * SHIFT, into >> SHIFT & _LAST, np.uint64(into & _LAST)
        now[slot, y] = choose(_ONE << x, cell << x, now[slot, y])


@inlined
def _wake_beside_border(awake: Words, links: Ints) -> None:
    """A change cannot wake the rows across a join, so the tiles at an edge never sleep."""
    for slot in range(len(links)):
        if max(links[slot, at.NW], links[slot, at.SE]) > len(links):
            awake[slot] = FULL_ROW


@entry
def run(job_at: int) -> int:
    """Take as many of a job's steps as there is room for, and return how many."""
    job = carray(job_at, 1, _JOB)[0]
    slots, room, age, steps = job.slots, job.room, job.age, job.steps
    table = rule_at(job.table)
    cells = carray(pointer(job.cells), (2, job.all_slots, SIDE), np.uint64)
    links = carray(pointer(job.links), (slots, at.LINKS), np.int64)
    awake = carray(pointer(job.awake), (2, job.all_slots), np.uint64)
    copies = carray(pointer(job.copies), (job.copy_count, 2), np.int64)
    tallies = carray(pointer(job.tallies), (2, slots, 2), np.int64)
    scratch = carray(pointer(job.scratch), (3, SIDE + 2), np.uint64)
    keys = carray(pointer(job.keys), (2, room), np.int64)
    rows = carray(pointer(job.rows), (2, room, SIDE), np.uint64)
    totals = carray(pointer(job.totals), (steps, 4), np.int64)
    change = scratch[2]
    is_recording, is_logging = room > 0, job.logged_to > 0
    live = changed = 0  # How many tiles, and how many changes to tiles, have been written out.
    for step in range(steps):
        if is_recording and max(live, changed) + slots > room:
            return step
        turn = (age + step) & 1
        now, then, tally = cells[turn], cells[1 - turn], tallies[turn]
        if job.copy_count:
            _fill_border(now, copies)
            _wake_beside_border(awake[turn], links)
        population = births = 0
        for slot in range(slots):
            link = links[slot]
            if awake[turn, slot]:
                span, awake[turn, slot] = awake_span(awake[turn, slot], link), 0
                job.woken += 1
                columns = step_tile(job, table, link, span, scratch, (now, then))
                if columns:
                    wake(awake[1 - turn], None, link, span, change, columns)
                if is_recording:
                    tally[slot, 0], tally[slot, 1] = _population_and_births(now[slot], then[slot])
                    if columns:
                        changed = _append(keys[1], rows[1], changed, link[at.KEY], change, span)
                elif is_logging:
                    figures = _population_and_fingerprint(then[slot], link[at.KEY])
                    tally[slot, 0], tally[slot, 1] = figures
            if is_recording and tally[slot, 0]:
                live = _append(keys[0], rows[0], live, link[at.KEY], then[slot], (0, SIDE))
                population += tally[slot, 0]
                births += tally[slot, 1]
        if is_recording:
            totals[step, 0], totals[step, 1] = live, changed
            totals[step, 2], totals[step, 3] = population, births
        elif is_logging:
            totals[step, 0] = totals[step, 1] = 0
            for slot in range(job.logged_from, job.logged_to):
                totals[step, 0] += tally[slot, 0]
                totals[step, 1] += tally[slot, 1]
    return int(steps)
