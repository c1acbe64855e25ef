"""Finding a node by its content, and adding it if it is new. Only the compiler imports this.

The index is a hash table with open addressing. An entry has 32 bits of a content's hash above its
node's number. So a search touches no node but the right one, and the index grows without reading
any. A search starts at the front of a bucket of eight entries, which is one line of the processor's
cache, and seldom has to go past it.

Threads share the table, and take no lock. Each has a chunk of free nodes to itself. To add a node,
it writes it there, and then swaps its entry into an empty place of the index. If another thread has
just taken that place, the search goes on, and may find that the other has added the very same node.
"""

from typing import Any

import numpy as np
from numba import carray

from lifestore.engine.hashes import SALTS
from lifestore.engine.tiles import SIDE
from lifestore.native.hashlife import table as at
from lifestore.native.jit import acquire, add_to, inlined, pointer, prefetch, swap_if_zero

_LEAF_ROWS, _LEAF_WORDS, _NODE_BYTES = SIDE // 2, SIDE // 4, at.NODE_BYTES
_BUCKET = 8
# What it costs to find or add a leaf, in nanoseconds on the machine of the benchmarks.
_LEAF_COST = 150

_ZERO, _BITS, _LOW = np.uint64(0), np.uint64(32), np.uint64(2**32 - 1)


@inlined
def nodes_of(job: Any) -> Any:
    return carray(pointer(job.nodes), (job.room, at.NODE_WORDS), np.uint32)


@inlined
def signed_words(job: Any, node: int) -> Any:
    """A node's words with their signs, since a result that is not known is negative."""
    return carray(pointer(job.nodes + _NODE_BYTES * np.int64(node)), at.NODE_WORDS, np.int32)


@inlined
def leaf_of(job: Any, node: int) -> Any:
    return carray(pointer(job.nodes + _NODE_BYTES * node), _LEAF_ROWS, np.uint32)


@inlined
def shared_of(job: Any) -> Any:
    return carray(pointer(job.shared), at.SHARED_WORDS, np.int64)


@inlined
def _index(job: Any) -> Any:
    return carray(pointer(job.index), 1 << job.index_bits, np.uint64)


@inlined
def makes_room(job: Any) -> bool:
    """Whether this thread may add one more node or leaf. It takes a new chunk if it needs one."""
    if job.next_node + at.LEAF_NODES <= job.chunk_end:
        return True
    shared = shared_of(job)
    indexed = add_to(shared, at.INDEXED, job.newly_indexed) + job.newly_indexed
    job.newly_indexed = 0
    if indexed > (3 << job.index_bits) >> 2:  # Searches get long in a fuller index.
        return False
    start = add_to(shared, at.USED, job.chunk)
    if start + job.chunk > job.room:
        return False
    job.next_node, job.chunk_end = start, start + job.chunk
    return True


@inlined
def _home(job: Any, hashed: Any) -> Any:
    """The place in the index at which the search for a hash starts."""
    return np.uint64(hashed) >> np.uint64(32 - job.index_bits) & ~np.uint64(_BUCKET - 1)


@inlined
def _after(job: Any, place: Any) -> Any:
    return (place + np.uint64(1)) & np.uint64((1 << job.index_bits) - 1)


@inlined
def node_hash(nw: int, ne: int, sw: int, se: int) -> Any:
    """It is even, and a leaf's is odd, so that neither is taken for the other."""
    top, bottom = np.uint64(nw) << _BITS | np.uint64(ne), np.uint64(sw) << _BITS | np.uint64(se)
    mixed = (top ^ top >> np.uint64(31)) * SALTS[0] + (bottom ^ bottom >> np.uint64(29)) * SALTS[1]
    return (mixed ^ mixed >> _BITS) * SALTS[2] >> np.uint64(33) << np.uint64(1)


@inlined
def prefetch_bucket(job: Any, hashed: Any) -> None:
    prefetch(job.index + 8 * np.int64(_home(job, hashed)))


@inlined
def prefetch_node(job: Any, node: int) -> None:
    prefetch(job.nodes + _NODE_BYTES * np.int64(node))


@inlined
def guess(job: Any, hashed: Any) -> Any:
    """The node with this hash in its own bucket, or else 0. It takes no branch, to be quick.

    It needs no `acquire`, since a read of the node cannot start until its number is known.
    """
    bucket = carray(pointer(job.index + 8 * np.int64(_home(job, hashed))), _BUCKET, np.uint64)
    least = ~_ZERO
    for n in range(_BUCKET):  # Of an entry with this hash, only the node is left.
        least = min(least, bucket[n] ^ np.uint64(hashed) << _BITS)
    return least * np.uint64(least <= _LOW)


@inlined
def has_quarters(job: Any, node: Any, nw: int, ne: int, sw: int, se: int) -> Any:
    old = nodes_of(job)[node]
    return not (old[0] ^ nw) | (old[1] ^ ne) | (old[2] ^ sw) | (old[3] ^ se)


@inlined
def _enter(job: Any, place: int, hashed: Any, size: int) -> Any:
    """Enter what was written at `next_node`. Gives 0, or the entry of a thread that was quicker."""
    other = swap_if_zero(_index(job), place, np.uint64(hashed) << _BITS | np.uint64(job.next_node))
    if not other:
        job.next_node += size
        job.newly_indexed += 1
    return other


@inlined
def join(job: Any, nw: int, ne: int, sw: int, se: int) -> Any:
    """The node with these four quarters."""
    if not nw | ne | sw | se:
        return 0
    hashed = node_hash(nw, ne, sw, se)
    index, place = _index(job), _home(job, hashed)
    while True:
        found = acquire(index, place)
        if not found:
            node, new = job.next_node, signed_words(job, job.next_node)
            new[0], new[1], new[2], new[3] = nw, ne, sw, se
            new[at.RESULT] = new[at.SHORT_POWER] = at.UNKNOWN
            new[at.TILES] = 0
            found = _enter(job, place, hashed, 1)
            if not found:
                return node
        if found >> _BITS == hashed and has_quarters(job, found & _LOW, nw, ne, sw, se):
            return np.int64(found & _LOW)
        place = _after(job, place)


@inlined
def _leaf_words(job: Any, node: int) -> Any:
    return carray(pointer(job.nodes + _NODE_BYTES * node), _LEAF_WORDS, np.uint64)


@inlined
def add_leaf(job: Any) -> Any:
    """The leaf whose rows have been written at `next_node`."""
    node, words = job.next_node, _leaf_words(job, job.next_node)
    mixed = alive = _ZERO
    for n in range(_LEAF_WORDS):
        alive |= words[n]
        mixed += (words[n] ^ words[n] >> _BITS) * SALTS[n]
    if not alive:
        return 0
    hashed = (mixed ^ mixed >> _BITS) * SALTS[_LEAF_WORDS] >> _BITS | np.uint64(1)
    index, place = _index(job), _home(job, hashed)
    job.spent += _LEAF_COST
    while True:
        found = acquire(index, place)
        if not found:
            found = _enter(job, place, hashed, at.LEAF_NODES)
            if not found:
                return node
        if found >> _BITS == hashed:
            others, differs = _leaf_words(job, np.int64(found & _LOW).item()), _ZERO
            for n in range(_LEAF_WORDS):
                differs |= words[n] ^ others[n]
            if not differs:
                return np.int64(found & _LOW)
        place = _after(job, place)


@inlined
def index_again(job: Any, entries: Any) -> None:
    """Move some entries to their places in an index that has doubled. No other thread is at work.

    Each goes about twice as far along. So if the last goes first, they may lie in the index itself.
    """
    index = _index(job)
    for n in range(len(entries) - 1, -1, -1):
        entry, entries[n] = entries[n], 0
        place = _home(job, entry >> _BITS)
        while entry and index[place]:
            place = _after(job, place)
        index[place] |= entry
