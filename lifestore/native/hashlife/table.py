"""HashLife: the open plane as a quadtree in which equal squares are one node, stepped only once.

A node of level n is a square of 2**n cells a side, made of four of level n - 1. A leaf, of level 5,
is 32 rows of 32 bits, so a node of level 6 is one tile. A node remembers its result: its middle
half after 2**(n - 2) steps, which nothing outside it can affect. That is put together from the
results of 13 nodes one level lower, and for a tile, it is 16 steps of the circuit. Node 0 is empty
space of any size.

All nodes lie in one array, as eight 32-bit numbers each, and a leaf takes the room of four. This
module takes trees in and out, and `walk_kernel.py` has the recursion. With several
threads, the numbers of the nodes differ from run to run. A `Tree` numbers them anew, so that
nothing else depends on them.
"""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from lifestore.engine import Ints, tree
from lifestore.engine.rule import Rule
from lifestore.engine.tiles import SHIFT, SIDE, Words
from lifestore.engine.tree import Nodes, Tree
from lifestore.native import jobs, machine_code
from lifestore.native.threads import Threads, result_of

# The most that a table takes, by default. When it is full, it starts afresh from the present cells.
BUDGET_BYTES = 1 << 30
# With less, hardly any pattern fits. With more, the numbers of the nodes would not fit 32 bits.
LEAST_BYTES, MOST_BYTES = 1 << 20, 1 << 36

# After a node's four quarters come its result, its result for one shorter power of two, that power,
# and how many tiles of it are not empty, or 0 until they have been counted.
RESULT, SHORT_RESULT, SHORT_POWER, TILES = range(4, 8)
NODE_WORDS, LEAF_NODES = 8, 4
NODE_BYTES = 4 * NODE_WORDS
# A result that has not been computed.
UNKNOWN = -1
# What the kernel is asked to do.
ADD_LEAVES, ADD_NODES, JOIN, ADVANCE, COUNT_TILES, INDEX_AGAIN = range(6)
# What it answers, if not a node.
PAUSED, FULL = -1, -2
# What all threads share: how many nodes have been handed out and how many indexed, and whether to
# stop. That is read all the time, so it lies in another line of the processor's cache.
USED, INDEXED, MUST_STOP, SHARED_WORDS = 0, 1, 16, 32
# A walker is one run of the recursion, and a thread takes turns among several. Each has a frame for
# every level, and up to five joins under way. A join finds the node that has four given quarters.
MOST_LEVELS, MOST_WALKERS = 80, 9
FRAMES_SHAPE, JOINS_SHAPE = (MOST_LEVELS, MOST_WALKERS, 16), (MOST_WALKERS, 5, 8)

KERNEL = "native.hashlife.entry_kernel"
# In nanoseconds: how long Ctrl-C may have to wait for the kernel.
LONGEST_CALL = 50 * 10**6

_HALF = SIDE // 2
_CACHE_LINE = 64
# A small index stays in the processor's cache, and doubles when it must.
_FIRST_INDEX = 1 << 14
# So many entries at the front of the index are copied out while it doubles in place.
_ENTRIES_SET_ASIDE = 512
# Each thread may add a chunk of nodes to an index that is already full enough. With at most so many
# threads, and chunks of this part of the index, there is always room for that.
_MOST_THREADS, _CHUNKS_IN_THE_INDEX = 16, 128
# A larger chunk saves next to no time, and wastes the memory that is left in it.
_LARGEST_CHUNK = 1024
# In nanoseconds: a step that takes less than this is left to one walker on one thread.
_WORTH_SHARING = 500_000
# More walkers hide more of the waits for memory. But a pattern has work for only so many, and the
# rest repeat it. So their number is adjusted, to keep the work done between these multiples of the
# work needed.
_FIRST_WALKERS, _LEAST_REPETITION, _MOST_REPETITION = 4, 1.15, 1.4


class HashLifeJob(jobs.Job):
    """Each thread has one."""

    _fields_ = jobs.fields(
        *("nodes", "room", "shared"),  # The nodes, how many there may be, and the shared counts.
        *("index", "index_bits"),  # Finds a node by its content.
        *("chunk", "next_node", "chunk_end", "newly_indexed"),  # This thread's free nodes.
        *("walkers", "first_walker"),  # How many it has, and how many the threads before it have.
        *("rounds", "needed_rounds"),  # How many they have done, and how many one would have.
        *("frames", "levels", "joins", "scratch"),  # What they work on.
        *("task", "given", "made", "count"),  # So many leaves or quarters, and their nodes.
        *("nw", "ne", "sw", "se"),  # Or the quarters of just one.
        *("node", "level", "power"),  # What to advance, by 2**power steps.
        *("spent", "allowed"),  # Nanoseconds, as estimated from the work.
    )


class Square(NamedTuple):
    """A node of a table, placed with its middle at 0,0."""

    node: int
    level: int


class FullError(Exception):
    """The table has reached its budget."""


def _aligned_zeros(shape: tuple[int, ...], kind: type[np.integer]) -> NDArray[Any]:
    """An array that starts on a line of the processor's cache, so that no row lies across two."""
    size = math.prod(shape) * np.dtype(kind).itemsize
    spare = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -spare.ctypes.data % _CACHE_LINE
    return spare[start : start + size].view(kind).reshape(shape)


class NodeTable:
    """All the nodes that HashLife has met under one rule, and their results."""

    def __init__(self, rule: Rule, most_bytes: int) -> None:
        self.rule, self.most_bytes = rule, most_bytes
        # About a quarter is for the index, whose length is a power of two, and the rest is for the
        # nodes. Their pages are touched only as they fill.
        self._most_entries = 1 << round(math.log2(most_bytes / 4 / 8))
        most_nodes = (most_bytes - 8 * self._most_entries) // NODE_BYTES
        self._nodes = _aligned_zeros((most_nodes, NODE_WORDS), np.int32)
        self._shared = _aligned_zeros((SHARED_WORDS,), np.int64)
        self._job = self._new_job()
        self._jobs, self._walkers = [self._job], _FIRST_WALKERS
        self.clear()

    def _new_job(self) -> HashLifeJob:
        return HashLifeJob(
            self.rule,
            room=len(self._nodes),
            nodes=self._nodes,
            shared=self._shared,
            frames=_aligned_zeros(FRAMES_SHAPE, np.uint32),
            levels=_aligned_zeros((MOST_WALKERS,), np.uint64),
            joins=_aligned_zeros(JOINS_SHAPE, np.uint32),
            scratch=_aligned_zeros((3, SIDE), np.uint64),
        )

    @property
    def spent(self) -> int:
        """About how many nanoseconds the kernel has worked on this table, on the first thread."""
        return int(self._job.spent)

    def clear(self) -> None:
        self._shared[[USED, INDEXED]] = LEAF_NODES, 0  # Node 0 serves as an empty leaf too.
        for job in self._jobs:
            job.set(next_node=0, chunk_end=0, newly_indexed=0)
        self._room_for_index = _aligned_zeros((self._most_entries,), np.uint64)
        self._use_index(self._room_for_index[:_FIRST_INDEX])

    def _use_index(self, index: Words) -> None:
        self._index = index
        chunk = min(len(index) // _CHUNKS_IN_THE_INDEX, _LARGEST_CHUNK)
        for job in self._jobs:
            job.set(index=index, index_bits=len(index).bit_length() - 1, chunk=chunk)

    def _grow_index(self) -> None:
        """For when the kernel says that it is full. Raises FullError if that will not help."""
        old = self._index
        if self._shared[USED] > len(self._nodes) or len(old) == len(self._room_for_index):
            raise FullError
        self._use_index(self._room_for_index[: 2 * len(old)])
        # The first entries would be in the way of their own new places, so they wait aside.
        aside = old[:_ENTRIES_SET_ASIDE].copy()
        old[:_ENTRIES_SET_ASIDE] = 0
        for entries in old[_ENTRIES_SET_ASIDE:], aside:
            self._call(INDEX_AGAIN, given=entries, count=len(entries))

    def _call(self, task: int, **arguments: int | np.ndarray) -> int:
        while True:
            self._job.task = task
            self._job.set(**arguments)
            if (answer := machine_code.run(KERNEL, self._job)) != FULL:
                return answer
            self._grow_index()

    def _added(self, task: int, contents: np.ndarray) -> Ints:
        made = np.empty(len(contents), np.int64)
        self._call(task, given=np.ascontiguousarray(contents), made=made, count=len(made))
        return made

    def _joined(self, nw: int, ne: int, sw: int, se: int) -> int:
        job = self._job  # A small step makes a dozen of these, and `set` would double their cost.
        job.nw, job.ne, job.sw, job.se = nw, ne, sw, se
        return self._call(JOIN)

    def square_of(self, cells: Tree) -> Square:
        leaves = cells.tiles.view(np.uint32).reshape(-1, 2, _HALF, 2).transpose(0, 1, 3, 2)
        leaf_nodes = self._added(ADD_LEAVES, leaves.reshape(-1, _HALF))
        nodes = self._added(ADD_NODES, leaf_nodes.reshape(-1, 4))
        for quarters in cells.levels:
            nodes = self._added(ADD_NODES, nodes[quarters])
        return self.padded(Square(int(nodes[cells.root]), SHIFT + cells.height), SHIFT + 2)

    def tree_of(self, square: Square) -> Tree:
        return tree.built(
            square.level - SHIFT,
            [square.node],
            lambda _level, nodes: self._nodes[nodes, :4],
            lambda nodes: self._rows(nodes[:, 0]),
        )

    def tile_count(self, square: Square) -> int:
        """With every copy counted, up to a few hundred million."""
        counted = int(self._nodes[square.node, TILES])
        return counted or self._call(COUNT_TILES, node=square.node, level=square.level)

    def _rows(self, nodes: Nodes) -> Words:
        leaves = sliding_window_view(self._nodes.reshape(-1), _HALF)[::NODE_WORDS]
        halves = leaves[self._nodes[nodes, :4]].reshape(-1, 2, 2, _HALF).transpose(0, 1, 3, 2)
        return np.ascontiguousarray(halves).view(np.uint64).reshape(-1, SIDE)

    def advanced(
        self, square: Square, power: int, nanoseconds: int, threads: Threads
    ) -> Square | None:
        """A square after 2**power steps, or None if that takes longer. The work is not lost."""
        # Its middle half has to hold all that the cells can spread to.
        roomy = self.padded(square, max(square.level + 2, power + 3))
        later = self.later_middle(roomy, power, nanoseconds, threads)
        return later and self._trimmed(later)

    def later_middle(
        self, square: Square, power: int, nanoseconds: int, threads: Threads
    ) -> Square | None:
        """As `advanced`, for the middle half alone. The steps are at most a quarter of the side.

        One walker tries first, since most steps are over before threads could start.
        """
        deadline = self.spent + nanoseconds
        task = {"node": square.node, "level": square.level, "power": power}
        alone = min(nanoseconds, _WORTH_SHARING)
        answer = self._advance_on(threads, count=1, walkers=1, task=task, nanoseconds=alone)
        if answer == PAUSED:
            count = min(threads.count, _MOST_THREADS)
            answer = self._advance_on(threads, count, self._walkers, task, deadline - self.spent)
            self._adjust_walkers(self._jobs[:count])
        return None if answer == PAUSED else Square(answer, square.level - 1)

    def _adjust_walkers(self, working: list[HashLifeJob]) -> None:
        done = sum(job.rounds for job in working)
        needed = sum(job.needed_rounds for job in working)
        if done > _MOST_REPETITION * needed:
            self._walkers = max(self._walkers - 1, 1)
        elif done < _LEAST_REPETITION * needed:
            self._walkers = min(self._walkers + 1, MOST_WALKERS)

    def _advance_on(
        self, threads: Threads, count: int, walkers: int, task: dict[str, int], nanoseconds: int
    ) -> int:
        """A node's result or PAUSED, from so many threads with so many walkers each."""
        while len(self._jobs) < count:
            self._jobs.append(self._new_job())
            self._use_index(self._index)  # This tells the new job of it.
        working = self._jobs[:count]
        for number, job in enumerate(working):
            job.set(**task, walkers=walkers, first_walker=number * walkers)
            job.set(rounds=0, needed_rounds=0, allowed=job.spent + nanoseconds)
        while True:
            answers = self._answers(threads, working)
            if (result := max(answers)) >= 0:
                return result
            if FULL not in answers:
                return PAUSED
            self._grow_index()

    def _answers(self, threads: Threads, working: list[HashLifeJob]) -> list[int]:
        """Advance with all the jobs at once. The first is done on this thread."""
        for job in working:
            job.task = ADVANCE
        self._shared[MUST_STOP] = 0
        others: list[Future[int]] = []
        try:
            others += (threads.start(machine_code.run, KERNEL, job) for job in working[1:])
            own = machine_code.run(KERNEL, self._job)
        finally:  # Even after Ctrl-C, no thread may be left at work on the table.
            self._shared[MUST_STOP] = 1
            answers = [result_of(other) for other in others]
        return [own, *answers]

    def padded(self, square: Square, level: int) -> Square:
        join = self._joined
        while square.level < level:
            nw, ne, sw, se = self._quarters(square.node)
            around = join(0, 0, 0, nw), join(0, 0, ne, 0), join(0, sw, 0, 0), join(se, 0, 0, 0)
            square = Square(join(*around), square.level + 1)
        return square

    def middle(self, square: Square) -> Square:
        nw, ne, sw, se = map(self._quarters, self._quarters(square.node))
        return Square(self._joined(nw[3], ne[2], sw[1], se[0]), square.level - 1)

    def _quarters(self, node: int) -> list[int]:
        quarters: list[int] = self._nodes[node, :4].tolist()
        return quarters

    def _trimmed(self, square: Square) -> Square:
        while square.level > SHIFT + 2:
            nw, ne, sw, se = map(self._quarters, self._quarters(square.node))
            del nw[3], ne[2], sw[1], se[0]  # That leaves the twelve squares around its middle.
            if any(nw + ne + sw + se):
                break
            square = self.middle(square)
        return square


class SpareTable:
    """A table that is kept between jobs, so that nearby generations are quick to reach."""

    def __init__(self) -> None:
        self.most_bytes = BUDGET_BYTES
        self.on_full: Callable[[], None] | None = None  # For whoever can give it more.
        self._kept: list[NodeTable] = []

    def take(self, rule: Rule) -> NodeTable:
        """It is one job's alone until that gives it back, whatever other threads do."""
        with suppress(IndexError):
            table = self._kept.pop()
            if (table.rule, table.most_bytes) == (rule, self.most_bytes):
                return table
        return NodeTable(rule, self.most_bytes)

    def give_back(self, table: NodeTable, error: BaseException | None) -> None:
        """An error that ended the job may have left the table half changed, so it is not kept."""
        if error is None or isinstance(error, GeneratorExit):  # That comes only between changes.
            self._kept[:] = [table]

    @contextmanager
    def borrowed(self, rule: Rule) -> Iterator[NodeTable]:
        table = self.take(rule)
        try:
            yield table
        except BaseException as error:
            self.give_back(table, error)
            raise
        self.give_back(table, None)

    def drop(self) -> None:
        self._kept.clear()
