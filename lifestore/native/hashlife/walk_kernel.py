"""HashLife's recursion, on any number of threads. Only the compiler imports this.

A node's result takes three rounds. Each round joins some squares, which are its parts:

1. The node's nine overlapping squares of half the size. These are then stepped.
2. The four squares that their results make. These are stepped too or, in a HashLife step that is
   shorter than the node allows, only cut down to their middles.
3. The one square that those four make, which is the result.

Compiled code cannot recurse, so each level has a frame: the node, its round, and the round's parts,
which give way to their results. A walker is one set of frames.

Many walkers run this same recursion from the same root, and none ever waits for another. A walker
marks a node as busy when it starts on it. The others put that part off while they have any other,
and then go into it too, where they share out its parts in the same way. Two walkers that do compute
one result get the same node, so a race costs only time.

Each thread has several walkers, because most of a join is waiting for memory. A walker asks for the
memory that it needs next, and the others take their turns while that arrives.
"""

from typing import Any

import numpy as np
from numba import carray

from lifestore.engine.tiles import SHIFT
from lifestore.native.hashlife import table as at
from lifestore.native.hashlife import table_kernel as table
from lifestore.native.hashlife.tile_kernel import step_tile
from lifestore.native.jit import acquire, count_bits, inlined, low_zeros, pointer, release

# After its nine parts, a frame has its node, its round, a bit for each part that is still to step,
# and how many joins the round has.
_OWN, _ROUND, _TO_DO, _JOIN_COUNT = 9, 10, 11, 12
_FIRST, _SECOND, _LAST = range(3)
# After its four quarters, a join has their hash, the part that it makes, and a guess at its node.
_HASH, _PART, _GUESS = 4, 5, 6
# In place of a result: some walker has started on it.
_BUSY = -2
# In place of the kernel's answer: the walker has not reached the end yet.
_UNDER_WAY = -3
# What the work costs, in nanoseconds on the machine of the benchmarks.
_JOIN_COST, _ROUND_COST = 30, 30


@inlined
def _levels(job: Any) -> Any:
    """The level that each walker is on."""
    return carray(pointer(job.levels), at.MOST_WALKERS, np.uint64)


@inlined
def _frame(job: Any, walker: int) -> Any:
    """The frame that a walker is on. Unsigned indexes spare Numba its test for negative ones."""
    frames = carray(pointer(job.frames), at.FRAMES_SHAPE, np.uint32)
    return frames[_levels(job)[np.uint64(walker)], np.uint64(walker)]


@inlined
def _joins(job: Any, walker: int) -> Any:
    """Those of a walker's present round."""
    return carray(pointer(job.joins), at.JOINS_SHAPE, np.uint32)[np.uint64(walker)]


@inlined
def _known(job: Any, node: int, level: int) -> Any:
    """A node's result for the job's length of step, or else UNKNOWN or _BUSY."""
    own = table.signed_words(job, node)
    if job.power >= level - 2 or not node:
        return acquire(own, at.RESULT)
    is_of_this_length = acquire(own, at.SHORT_POWER) == job.power
    return acquire(own, at.SHORT_RESULT) if is_of_this_length else at.UNKNOWN


@inlined
def _remember(job: Any, node: int, level: int, result: int) -> None:
    own = table.signed_words(job, node)
    if job.power >= level - 2:
        release(own, at.RESULT, result)
    else:
        release(own, at.SHORT_RESULT, result)
        release(own, at.SHORT_POWER, job.power)


# A round's joins take three stages. Each asks for the memory that the next one reads.


@inlined
def _list_joins(job: Any, walker: int) -> None:
    part = frame = _frame(job, walker)
    joins, count = _joins(job, walker), 0
    if frame[_ROUND] == _FIRST:
        nodes = table.nodes_of(job)
        own = nodes[frame[_OWN]]
        nw, ne, sw, se = nodes[own[0]], nodes[own[1]], nodes[own[2]], nodes[own[3]]
        count += _is_listed(job, joins[count], 1, nw[1], ne[0], nw[3], ne[2])
        count += _is_listed(job, joins[count], 3, nw[2], nw[3], sw[0], sw[1])
        count += _is_listed(job, joins[count], 4, nw[3], ne[2], sw[1], se[0])
        count += _is_listed(job, joins[count], 5, ne[2], ne[3], se[0], se[1])
        count += _is_listed(job, joins[count], 7, sw[1], se[0], sw[3], se[2])
        part[:9] = 0
        part[0], part[2], part[6], part[8] = own[0], own[1], own[2], own[3]
        frame[_TO_DO] = 0b111_111_111
    elif frame[_ROUND] == _SECOND:
        count += _is_listed(job, joins[count], 0, part[0], part[1], part[3], part[4])
        count += _is_listed(job, joins[count], 1, part[1], part[2], part[4], part[5])
        count += _is_listed(job, joins[count], 2, part[3], part[4], part[6], part[7])
        count += _is_listed(job, joins[count], 3, part[4], part[5], part[7], part[8])
        part[:4] = 0
        frame[_TO_DO] = 0b1111
    else:
        count += _is_listed(job, joins[count], 0, part[0], part[1], part[2], part[3])
    frame[_JOIN_COUNT] = count


@inlined
def _is_listed(job: Any, join: Any, part: int, nw: int, ne: int, sw: int, se: int) -> Any:
    """Write a join down, and say whether to keep it. Empty space is node 0, and needs none."""
    hashed = table.node_hash(nw, ne, sw, se)
    join[0], join[1], join[2], join[3] = nw, ne, sw, se
    join[_HASH], join[_PART] = hashed, part
    table.prefetch_bucket(job, hashed)
    return nw | ne | sw | se != 0


@inlined
def _guess_joins(job: Any, walker: int) -> None:
    joins = _joins(job, walker)
    for n in range(_frame(job, walker)[_JOIN_COUNT]):
        joins[n, _GUESS] = table.guess(job, joins[n, _HASH])
        table.prefetch_node(job, joins[n, _GUESS])


@inlined
def _finishes_joins(job: Any, walker: int) -> bool:
    """False if the table is full."""
    joins, frame = _joins(job, walker), _frame(job, walker)
    for n in range(frame[_JOIN_COUNT]):
        nw, ne, sw, se, node = joins[n, 0], joins[n, 1], joins[n, 2], joins[n, 3], joins[n, _GUESS]
        if not table.has_quarters(job, node, nw, ne, sw, se):
            if not table.makes_room(job):
                return False
            node = table.join(job, nw, ne, sw, se)
        frame[joins[n, _PART]] = node
    job.rounds += 1
    job.spent += _ROUND_COST + _JOIN_COST * frame[_JOIN_COUNT]
    return True


# Between rounds, a walker goes down into parts whose results are not known, and up again.


@inlined
def _next_part(job: Any, frame: Any, level: int, walker: int) -> Any:
    """Fill in parts whose results are known, until one is not. Gives that one, or -1 for none."""
    unseen = np.int64(frame[_TO_DO])
    while unseen:
        part = low_zeros(unseen)
        unseen ^= 1 << part
        result = _known(job, frame[part], level - 1)
        if result >= 0:
            frame[part] = result
            frame[_TO_DO] ^= 1 << part
        elif result != _BUSY:
            return part
    busy = np.int64(frame[_TO_DO])
    if not busy:
        return -1
    # Walkers choose different ones to help with. In a crowd, they would repeat each other's work.
    for _ in range((job.first_walker + walker + level) % count_bits(busy)):
        busy &= busy - 1
    return low_zeros(busy)


@inlined
def _middle(job: Any, node: int) -> Any:
    nodes = table.nodes_of(job)
    nw, ne, sw, se = nodes[node, 0], nodes[node, 1], nodes[node, 2], nodes[node, 3]
    return table.join(job, nodes[nw, 3], nodes[ne, 2], nodes[sw, 1], nodes[se, 0])


@inlined
def _start_on(job: Any, walker: int, node: int, level: int) -> None:
    _levels(job)[walker] = level
    frame = _frame(job, walker)
    frame[_OWN], frame[_ROUND] = node, _FIRST
    if _known(job, node, level) == at.UNKNOWN:
        _remember(job, node, level, _BUSY)
        job.needed_rounds += 3
    for quarter in table.nodes_of(job)[frame[_OWN], :4]:
        table.prefetch_node(job, quarter)


@inlined
def _walk(job: Any, walker: int) -> Any:
    """Go on to the start of the next round. Gives _UNDER_WAY, FULL or the root's result."""
    while table.makes_room(job):
        frame, level = _frame(job, walker), np.int64(_levels(job)[walker]).item()
        result = _known(job, frame[_OWN], level)  # Another walker may have been quicker.
        if result < 0 and frame[_ROUND] == _LAST:
            result = np.int32(frame[0]).item()
            _remember(job, frame[_OWN], level, result)
        if result >= 0:
            if level == job.level:
                return result
            _levels(job)[walker] = level + 1
            continue

        is_only_cut = frame[_ROUND] == _SECOND and job.power < level - 2
        if is_only_cut:
            part = low_zeros(np.int64(frame[_TO_DO])) if frame[_TO_DO] else -1
        else:
            part = _next_part(job, frame, level, walker)
        if part < 0:
            frame[_ROUND] += 1
            return _UNDER_WAY

        node = frame[part]
        if level - 1 == SHIFT:
            result = step_tile(job, node, 0 if is_only_cut else 1 << min(job.power, SHIFT - 2))
            if not is_only_cut:
                _remember(job, node, SHIFT, result)
        elif is_only_cut:
            result = _middle(job, node)
        else:
            _start_on(job, walker, node, level - 1)
            return _UNDER_WAY
        frame[part] = result
        frame[_TO_DO] ^= 1 << part
    return at.FULL


@inlined
def advance(job: Any) -> Any:
    """The result of the job's node, or else PAUSED or FULL."""
    known, count = _known(job, job.node, job.level), job.walkers
    if known >= 0:
        return known
    for walker in range(count):
        _start_on(job, walker, job.node, job.level)
        _list_joins(job, walker)
        _guess_joins(job, walker)
    # The three stages go round the walkers, a third of the way apart.
    finisher, guesser, lister = 0, count // 3, count // 3 * 2
    while job.spent <= job.allowed and not acquire(table.shared_of(job), at.MUST_STOP):
        _list_joins(job, lister)
        _guess_joins(job, guesser)
        answer = _walk(job, finisher) if _finishes_joins(job, finisher) else at.FULL
        if answer != _UNDER_WAY:
            return answer
        finisher = _after(finisher, count)
        guesser, lister = _after(guesser, count), _after(lister, count)
    return at.PAUSED


@inlined
def _after(walker: int, count: int) -> int:
    return walker + 1 if walker + 1 < count else 0
