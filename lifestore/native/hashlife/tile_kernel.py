"""The bottom of HashLife's recursion: stepping one tile. Only the compiler imports this."""

from typing import Any

import numpy as np
from numba import carray

from lifestore.engine import circuit
from lifestore.engine.circuit import AdderTable
from lifestore.engine.muxes import EAST, OWN, WEST
from lifestore.engine.tiles import SIDE, Words
from lifestore.native.hashlife.table_kernel import add_leaf, leaf_of, nodes_of
from lifestore.native.jit import CONWAY_TABLE, inlined, pointer, rows_at, rule_at, run_muxes

_HALF, _QUARTER = SIDE // 2, SIDE // 4
# What one step of one row costs, in nanoseconds on the machine of the benchmarks.
_ROW_COST = 2

_ZERO, _BITS, _LAST_BIT = np.uint64(0), np.uint64(32), np.uint64(SIDE - 1)


@inlined
def _step_rows_by_adder(table: AdderTable, scratch: Words, first: int, count: int) -> None:
    rows, ones, twos = scratch[0], scratch[1], scratch[2]
    near, own = rows[first - 1 :], rows[first:]
    for y in range(count + 2):
        ones[y], twos[y] = circuit.row_sums(_ZERO, near[y], _ZERO, _LAST_BIT, _LAST_BIT)
    for y in range(count):
        own[y] = circuit.next_row(
            table, own[y], (ones[y], ones[y + 1], ones[y + 2]), (twos[y], twos[y + 1], twos[y + 2])
        )


@inlined
def _step_rows_by_muxes(job: Any, rows: Words, first: int, count: int) -> None:
    left, middle, right = rows_at(job, WEST), rows_at(job, OWN), rows_at(job, EAST)
    near, own = rows[first - 1 :], rows[first:]
    for y in range(count + 2):
        left[y], right[y] = circuit.beside(_ZERO, near[y], _ZERO, _LAST_BIT, _LAST_BIT)
        middle[y] = near[y]
    later = run_muxes(job, count)
    for y in range(count):
        own[y] = later[y]


@inlined
def _step_rows(job: Any, scratch: Words, steps: int, top: int, bottom: int) -> None:
    """Step the rows that live and can still reach the middle half."""
    table, work = rule_at(job.table), 0
    for left in range(steps - 1, -1, -1):
        top, bottom = top - 1, bottom + 1
        first = max(top, _QUARTER - left)
        count = min(bottom, SIDE - _QUARTER + left) - first
        if job.conway:
            _step_rows_by_adder(CONWAY_TABLE, scratch, first, count)
        elif job.mux_count:
            _step_rows_by_muxes(job, scratch[0], first, count)
        else:
            _step_rows_by_adder(table, scratch, first, count)
        work += max(count, 0)
    job.spent += _ROW_COST * work * (1 if job.conway else 2 + job.mux_count // 6)


@inlined
def step_tile(job: Any, node: int, steps: int) -> Any:
    """The leaf in the middle of a tile, after at most 16 steps."""
    if not node:
        return 0
    nodes, scratch = nodes_of(job), carray(pointer(job.scratch), (3, SIDE), np.uint64)
    rows, top, bottom = scratch[0], 0, SIDE
    for half in range(2):
        west, east = leaf_of(job, nodes[node, 2 * half]), leaf_of(job, nodes[node, 2 * half + 1])
        for y in range(_HALF):
            rows[half * _HALF + y] = np.uint64(west[y]) | np.uint64(east[y]) << _BITS
    while not rows[top]:
        top += 1
    while not rows[bottom - 1]:
        bottom -= 1
    _step_rows(job, scratch, steps, top, bottom)
    middle = leaf_of(job, job.next_node)
    for y in range(_HALF):
        middle[y] = rows[_QUARTER + y] >> np.uint64(_QUARTER)
    return add_leaf(job)
