"""The compiled part of HashLife, whose layout `hashlife.py` explains.

The index is open addressing. An entry has 32 bits of a content's hash above its node's number, so
a search touches no node but the right one, and the index grows without reading any.

The recursion keeps one frame for each level: the 13 parts of a node, which give way to their
results, then the node itself, and which part is next. Parts 0 to 8 are its nine overlapping
squares of half the size. Parts 9 to 12 are made from their results, and stepped again.
"""

from typing import Any

import numpy as np
from numba import carray

from lifestore.engine import circuit
from lifestore.engine.circuit import AdderTable
from lifestore.engine.hashes import SALTS
from lifestore.engine.muxes import EAST, OWN, WEST
from lifestore.engine.tiles import SHIFT, SIDE, Words
from lifestore.native import hashlife as at
from lifestore.native.jit import (
    CONWAY_TABLE,
    entry,
    inlined,
    pointer,
    prefetch,
    rows_at,
    rule_at,
    run_muxes,
)

_JOB = np.dtype(at.HashLifeJob)
_HALF, _QUARTER = SIDE // 2, SIDE // 4
_OWN, _NEXT = 13, 14
_UNKNOWN = -1
_MOST_TILES = 1 << 28
# What the work costs, in nanoseconds on the machine of the benchmarks.
_JOIN_COST, _LEAF_COST, _ROW_COST = 60, 150, 2

_ZERO, _BITS, _LAST_BIT = np.uint64(0), np.uint64(32), np.uint64(SIDE - 1)
_LOW = np.uint64(2**32 - 1)


@inlined
def _nodes(job: Any) -> Any:
    return carray(pointer(job.nodes), (job.room, at.NODE_WORDS), np.int32)


@inlined
def _index(job: Any) -> Any:
    return carray(pointer(job.index), 1 << job.index_bits, np.uint64)


@inlined
def _leaf(job: Any, node: int) -> Any:
    return carray(pointer(job.nodes + 32 * node), _HALF, np.uint32)


@inlined
def _is_full(job: Any) -> Any:
    is_crowded = job.indexed + at.MARGIN > (5 << job.index_bits) >> 3
    return is_crowded or job.used + at.MARGIN > job.room


@inlined
def _home(job: Any, hashed: Any) -> Any:
    """The place in the index at which the search for a hash starts."""
    return np.int64(hashed >> np.uint64(32 - job.index_bits))


@inlined
def _node_hash(nw: int, ne: int, sw: int, se: int) -> Any:
    """A node's hash. It is even, and a leaf's is odd, so that neither is taken for the other."""
    top, bottom = np.uint64(nw) << _BITS | np.uint64(ne), np.uint64(sw) << _BITS | np.uint64(se)
    mixed = (top ^ top >> np.uint64(31)) * SALTS[0] + (bottom ^ bottom >> np.uint64(29)) * SALTS[1]
    return (mixed ^ mixed >> _BITS) * SALTS[2] >> np.uint64(33) << np.uint64(1)


@inlined
def _enter(job: Any, place: int, hashed: Any, size: int) -> Any:
    node = job.used
    _index(job)[place] = hashed << _BITS | np.uint64(node)
    job.used, job.indexed = node + size, job.indexed + 1
    return node


@inlined
def _join(job: Any, nw: int, ne: int, sw: int, se: int, is_tile: bool) -> Any:
    """The node with these four quarters, which is added if it is new."""
    if not nw | ne | sw | se:
        return 0
    nodes, index, hashed = _nodes(job), _index(job), _node_hash(nw, ne, sw, se)
    place = _home(job, hashed)
    job.spent += _JOIN_COST
    while index[place]:
        if index[place] >> _BITS == hashed:
            old = np.int64(index[place] & _LOW)
            if (
                nodes[old, 0] == nw
                and nodes[old, 1] == ne
                and nodes[old, 2] == sw
                and nodes[old, 3] == se
            ):
                return old
        place = (place + 1) & (len(index) - 1)
    node = _enter(job, place, hashed, 1)
    nodes[node, 0], nodes[node, 1], nodes[node, 2], nodes[node, 3] = nw, ne, sw, se
    nodes[node, at.RESULT] = nodes[node, at.SHORT_POWER] = _UNKNOWN
    nodes[node, at.TILES] = 1
    if not is_tile:
        top, bottom = (
            nodes[nw, at.TILES] + nodes[ne, at.TILES],
            nodes[sw, at.TILES] + nodes[se, at.TILES],
        )
        nodes[node, at.TILES] = min(top + bottom, _MOST_TILES)
    return node


@inlined
def _add_leaf(job: Any) -> Any:
    """The leaf whose rows have been written where the next node would go."""
    words = carray(pointer(job.nodes + 32 * job.used), _QUARTER, np.uint64)
    mixed = alive = _ZERO
    for n in range(_QUARTER):
        alive |= words[n]
        mixed += (words[n] ^ words[n] >> _BITS) * SALTS[n]
    if not alive:
        return 0
    hashed = (mixed ^ mixed >> _BITS) * SALTS[_QUARTER] >> _BITS | np.uint64(1)
    index, place = _index(job), _home(job, hashed)
    job.spent += _LEAF_COST
    while index[place]:
        if index[place] >> _BITS == hashed:
            old, differs = np.int64(index[place] & _LOW), _ZERO
            others = carray(pointer(job.nodes + 32 * old), _QUARTER, np.uint64)
            for n in range(_QUARTER):
                differs |= words[n] ^ others[n]
            if not differs:
                return old
        place = (place + 1) & (len(index) - 1)
    return _enter(job, place, hashed, at.LEAF_NODES)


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
def _step_tile(job: Any, node: int, steps: int) -> Any:
    """The leaf in the middle of a tile, after at most 16 steps."""
    nodes, scratch = _nodes(job), carray(pointer(job.scratch), (3, SIDE), np.uint64)
    rows, top, bottom = scratch[0], 0, SIDE
    for half in range(2):
        west, east = _leaf(job, nodes[node, 2 * half]), _leaf(job, nodes[node, 2 * half + 1])
        for y in range(_HALF):
            rows[half * _HALF + y] = np.uint64(west[y]) | np.uint64(east[y]) << _BITS
    while not rows[top]:
        top += 1
    while not rows[bottom - 1]:
        bottom -= 1
    _step_rows(job, scratch, steps, top, bottom)
    middle = _leaf(job, job.used)
    for y in range(_HALF):
        middle[y] = rows[_QUARTER + y] >> np.uint64(_QUARTER)
    return _add_leaf(job)


@inlined
def _known(nodes: Any, node: int, level: int, power: int) -> Any:
    """A node's result for a HashLife step of 2**power, if it remembers that."""
    if power >= level - 2 or not node:
        return nodes[node, at.RESULT]
    return nodes[node, at.SHORT_RESULT] if nodes[node, at.SHORT_POWER] == power else _UNKNOWN


@inlined
def _remember(nodes: Any, node: int, level: int, power: int, result: int) -> None:
    if power >= level - 2:
        nodes[node, at.RESULT] = result
    else:
        nodes[node, at.SHORT_RESULT], nodes[node, at.SHORT_POWER] = result, power


@inlined
def _squares(job: Any, grid: Any, side: int, frame: Any, first: int, is_tile: bool) -> None:
    """Join each 2x2 of a square of nodes, into a frame. Corners of a 4x4 are there already.

    Most of the time goes in waiting for memory, so a first round only asks for the index's entries.
    """
    parts = side - 1
    for is_prefetching in True, False:
        for n in range(parts * parts):
            if side == 4 and n in (0, 2, 6, 8):
                continue
            top = n // parts * side + n % parts
            nw, ne, sw, se = grid[top], grid[top + 1], grid[top + side], grid[top + side + 1]
            if is_prefetching:
                prefetch(job.index + 8 * _home(job, _node_hash(nw, ne, sw, se)))
            else:
                frame[first + n] = _join(job, nw, ne, sw, se, is_tile)
                prefetch(job.nodes + 32 * frame[first + n])


@inlined
def _open(job: Any, frames: Any, node: int, level: int) -> None:
    """Start the frame of a node, with its nine squares."""
    nodes, frame, sixteenths = _nodes(job), frames[level], frames[0]
    frame[_OWN], frame[_NEXT] = node, 0
    for n in range(4):
        quarter = frame[n // 2 * 6 + n % 2 * 2] = nodes[node, n]
        for m in range(4):
            sixteenths[n // 2 * 8 + n % 2 * 2 + m // 2 * 4 + m % 2] = nodes[quarter, m]
    _squares(job, sixteenths, 4, frame, 0, level == SHIFT + 1)


@inlined
def _middle(job: Any, node: int, level: int) -> Any:
    nodes = _nodes(job)
    nw, ne, sw, se = nodes[node, 0], nodes[node, 1], nodes[node, 2], nodes[node, 3]
    return _join(job, nodes[nw, 3], nodes[ne, 2], nodes[sw, 1], nodes[se, 0], level == SHIFT + 1)


@inlined
def _advance(job: Any) -> Any:
    """The result of the job's node. Compiled code cannot recurse, so `frames` are its call stack.

    In a step that is shorter than a node allows, parts 0 to 8 take all the generations, and parts 9
    to 12 are only cut down to their middles.
    """
    nodes, frames = _nodes(job), carray(pointer(job.frames), (80, 16), np.int32)
    power, level, node = job.power, job.level + 1, job.node
    frames[level, _NEXT] = 0  # One frame above the top takes the answer.
    while True:
        if _is_full(job):
            return at.FULL
        # The result of `node`, which is the next part of the frame at `level`.
        is_only_cut = frames[level, _NEXT] >= 9 and power < level - 2 and node != 0
        result = _UNKNOWN if is_only_cut else _known(nodes, node, level - 1, power)
        if result == _UNKNOWN and level - 1 == SHIFT:
            result = _step_tile(job, node, 0 if is_only_cut else 1 << min(power, SHIFT - 2))
            if not is_only_cut:
                _remember(nodes, node, SHIFT, power, result)
        elif is_only_cut:
            result = _middle(job, node, level - 1)
        elif result == _UNKNOWN:
            if job.spent > job.allowed:
                return at.PAUSED
            level -= 1
            _open(job, frames, node, level)
            node = frames[level, 0]
            continue
        while level <= job.level and frames[level, _NEXT] == 12:  # That completes a frame.
            frame = frames[level]
            result = _join(job, frame[9], frame[10], frame[11], result, level == SHIFT + 1)
            _remember(nodes, frame[_OWN], level, power, result)
            level += 1
        if level > job.level:
            return result
        frame = frames[level]
        frame[frame[_NEXT]] = result
        frame[_NEXT] += 1
        if frame[_NEXT] == 9:
            _squares(job, frame, 3, frame, 9, level == SHIFT + 1)
        node = frame[frame[_NEXT]]


@entry
def run(job_at: int) -> Any:
    job = carray(job_at, 1, _JOB)[0]
    if job.task == at.ADVANCE:
        return _advance(job)
    if job.task == at.INDEX_AGAIN:
        index = _index(job)
        for old in carray(pointer(job.given), job.count, np.uint64):
            place = _home(job, old >> _BITS)
            while old and index[place]:
                place = (place + 1) & (len(index) - 1)
            index[place] |= old
        return 0
    made = carray(pointer(job.made), job.count, np.int64)
    for n in range(job.count):
        if _is_full(job):
            return at.FULL
        if job.task == at.ADD_LEAVES:
            leaf, given = (
                _leaf(job, job.used),
                carray(pointer(job.given), (job.count, _HALF), np.uint32),
            )
            for y in range(_HALF):
                leaf[y] = given[n, y]
            made[n] = _add_leaf(job)
        else:
            q = carray(pointer(job.given), (job.count, 4), np.int64)[n]
            made[n] = _join(job, q[0], q[1], q[2], q[3], job.task == at.ADD_TILES)
    return 0
