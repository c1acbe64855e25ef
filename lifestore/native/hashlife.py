"""HashLife: the open plane as a quadtree in which equal squares are one node, stepped only once.

A node of level n is a square of 2**n cells a side, made of four of level n - 1. A leaf, of level 5,
is 32 rows of 32 bits, so a node of level 6 is one tile. A node remembers its result: its middle
half after 2**(n - 2) steps, which nothing outside it can affect. That is put together from the
results of 13 nodes one level lower, and for a tile, it is 16 steps of the circuit. Node 0 is empty
space of any size.

All nodes lie in one array, as eight 32-bit numbers each, and a leaf takes the room of four. This
module takes trees in and out, and `hashlife_kernel.py` does the rest.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lifestore.engine import Ints, tree
from lifestore.engine.rule import Rule
from lifestore.engine.tiles import SHIFT, SIDE, Words
from lifestore.engine.tree import MIDDLE, Nodes, Tree
from lifestore.native import jobs, machine_code

# A table never takes more than this. When it is full, it starts afresh from the present cells.
BUDGET_BYTES = 1 << 30

# After a node's four quarters come its result, its result for one shorter power of two, that power,
# and how many tiles of it are not empty.
RESULT, SHORT_RESULT, SHORT_POWER, TILES = range(4, 8)
NODE_WORDS, LEAF_NODES = 8, 4
# What the kernel is asked to do.
ADD_LEAVES, ADD_TILES, ADD_NODES, ADVANCE, INDEX_AGAIN = range(5)
# What it answers, if not a node.
PAUSED, FULL = -1, -2
# The most that the kernel adds between two checks for room.
MARGIN = 128

KERNEL = "native.hashlife_kernel"
# In nanoseconds: how long Ctrl-C may have to wait for the kernel.
LONGEST_CALL = 50 * 10**6

_HALF = SIDE // 2
_FIRST_INDEX = 1 << 14


class HashLifeJob(jobs.Job):
    _fields_ = jobs.fields(
        *("nodes", "used", "room"),  # The nodes: how many there are, and may be.
        *("index", "index_bits", "indexed"),  # Finds a node by its content.
        *("frames", "scratch"),  # What the kernel works on.
        *("task", "given", "made", "count"),  # So many leaves or quarters, and their nodes.
        *("node", "level", "power"),  # What to advance, by 2**power steps.
        *("spent", "allowed"),  # Nanoseconds, as estimated from the work.
    )


class Square(NamedTuple):
    """A node of a table, placed with its middle at 0,0."""

    node: int
    level: int


class FullError(Exception):
    """The table has reached its budget."""


class NodeTable:
    """All the nodes that HashLife has met under one rule, and their results."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        # Three quarters are for the nodes. Their pages are touched only as they fill.
        self._nodes = np.zeros((BUDGET_BYTES * 3 // 4 // 32, NODE_WORDS), np.int32)
        self._job = HashLifeJob(
            rule,
            room=len(self._nodes),
            nodes=self._nodes,
            frames=np.zeros((80, 16), np.int32),
            scratch=np.zeros((3, SIDE), np.uint64),
        )
        self.clear()

    @property
    def spent(self) -> int:
        """About how many nanoseconds the kernel has worked on this table."""
        return int(self._job.spent)

    @property
    def is_empty(self) -> bool:
        return not self._job.indexed

    def clear(self) -> None:
        self._job.used, self._job.indexed = LEAF_NODES, 0  # Node 0 serves as an empty leaf too.
        self._use_index(np.zeros(min(_FIRST_INDEX, BUDGET_BYTES // 32), np.uint64))

    def _use_index(self, index: Words) -> None:
        self._job.set(index=index, index_bits=len(index).bit_length() - 1)

    def _call(self, task: int, **arguments: int | np.ndarray) -> int:
        """Run the kernel, and give it a larger index whenever it needs one."""
        job = self._job
        while True:
            job.set(task=task, **arguments)
            if (answer := machine_code.run(KERNEL, job)) != FULL:
                return answer
            old = job.arrays["index"]
            if job.used + MARGIN > job.room or 2 * old.nbytes > BUDGET_BYTES // 4:
                raise FullError
            self._use_index(np.zeros(2 * len(old), np.uint64))
            job.set(task=INDEX_AGAIN, given=old, count=len(old))
            machine_code.run(KERNEL, job)
            del old, job.arrays["given"]  # It is half as large as the new one.

    def _added(self, task: int, contents: np.ndarray) -> Ints:
        made = np.empty(len(contents), np.int64)
        self._call(task, given=np.ascontiguousarray(contents), made=made, count=len(made))
        return made

    def _joined(self, quarters: Ints | list[list[int]]) -> Ints:
        return self._added(ADD_NODES, np.asarray(quarters, np.int64))

    def square_of(self, cells: Tree) -> Square:
        leaves = cells.tiles.view(np.uint32).reshape(-1, 2, _HALF, 2).transpose(0, 1, 3, 2)
        leaf_nodes = self._added(ADD_LEAVES, leaves.reshape(-1, _HALF))
        nodes = self._added(ADD_TILES, leaf_nodes.reshape(-1, 4))
        for quarters in cells.levels:
            nodes = self._joined(nodes[quarters])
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
        return int(self._nodes[square.node, TILES])

    def _rows(self, nodes: Nodes) -> Words:
        leaves = sliding_window_view(self._nodes.reshape(-1), _HALF)[::NODE_WORDS]
        halves = leaves[self._nodes[nodes, :4]].reshape(-1, 2, 2, _HALF).transpose(0, 1, 3, 2)
        return np.ascontiguousarray(halves).view(np.uint64).reshape(-1, SIDE)

    def advanced(self, square: Square, power: int, nanoseconds: int) -> Square | None:
        """A square after 2**power steps, or None if that takes longer. The work is not lost."""
        # Its middle half has to hold all that the cells can spread to.
        roomy = self.padded(square, max(square.level + 2, power + 3))
        later = self.later_middle(roomy, power, nanoseconds)
        return later and self._trimmed(later)

    def later_middle(self, square: Square, power: int, nanoseconds: int) -> Square | None:
        """As `advanced`, for the middle half alone, and for at most a quarter of the side."""
        allowed = self.spent + nanoseconds
        node = self._call(
            ADVANCE, node=square.node, level=square.level, power=power, allowed=allowed
        )
        return None if node == PAUSED else Square(node, square.level - 1)

    def padded(self, square: Square, level: int) -> Square:
        while square.level < level:
            nw, ne, sw, se = self._nodes[square.node, :4].tolist()
            around = self._joined([[0, 0, 0, nw], [0, 0, ne, 0], [0, sw, 0, 0], [se, 0, 0, 0]])
            square = Square(int(self._joined(around[None])[0]), square.level + 1)
        return square

    def middle(self, square: Square) -> Square:
        return Square(
            int(self._joined(self._sixteenths(square)[MIDDLE][None])[0]), square.level - 1
        )

    def _sixteenths(self, square: Square) -> np.ndarray:
        """The quarters of each quarter."""
        return np.asarray(self._nodes[self._nodes[square.node, :4], :4])

    def _trimmed(self, square: Square) -> Square:
        while square.level > SHIFT + 2:
            sixteenths = self._sixteenths(square)
            if np.count_nonzero(sixteenths) > np.count_nonzero(sixteenths[MIDDLE]):
                break
            square = self.middle(square)
        return square


class SpareTable:
    """A table that is kept between jobs, so that nearby generations are quick to reach."""

    def __init__(self) -> None:
        self._kept: list[NodeTable] = []

    def take(self, rule: Rule) -> NodeTable:
        """It is one job's alone until that gives it back, whatever other threads do."""
        with suppress(IndexError):
            if (table := self._kept.pop()).rule == rule:
                return table
        return NodeTable(rule)

    def give_back(self, table: NodeTable) -> None:
        self._kept[:] = [table]

    def drop(self) -> None:
        self._kept.clear()
