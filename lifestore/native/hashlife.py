"""HashLife: the open plane as a quadtree in which equal squares are one node, stepped only once.

A node of level n is a square of 2**n cells a side, made of four of level n - 1. A leaf, of level 5,
is 32 rows of 32 bits, so a node of level 6 is one tile. A node remembers its result: its middle
half after 2**(n - 2) steps, which nothing outside it can affect. That is put together from the
results of 13 nodes one level lower, and for a tile, it is 16 steps of the circuit. Node 0 is empty
space of any size.

All nodes lie in one array, as eight 32-bit numbers each, and a leaf takes the room of four. This
module takes tiles in and out, and `hashlife_kernel.py` does the rest.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lifestore.engine import Ints
from lifestore.engine.rule import Rule
from lifestore.engine.tiles import (
    SHIFT,
    SIDE,
    Tiles,
    Words,
    distinct,
    find,
    key_of,
    place_of,
    portions,
)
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
# Of each quarter, the quarter that is nearest to the middle.
_MIDDLE = np.arange(4), np.arange(3, -1, -1)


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

    def square_of(self, tiles: Tiles) -> Square:
        if not tiles:
            return Square(0, SHIFT + 2)
        leaves = tiles.rows.view(np.uint32).reshape(-1, 2, _HALF, 2).transpose(0, 1, 3, 2)
        leaf_nodes = self._added(ADD_LEAVES, leaves.reshape(-1, _HALF))
        nodes = self._added(ADD_TILES, leaf_nodes.reshape(-1, 4))
        places = np.array(place_of(tiles.keys))
        height = max(int(np.maximum(places, ~places).max()).bit_length(), 1) + 1
        column, row = places + (1 << height - 1)
        for _ in range(height):
            parent_keys = key_of(column >> 1, row >> 1)
            _, first, parent = np.unique(parent_keys, return_index=True, return_inverse=True)
            quarters = np.zeros((len(first), 4), np.int64)
            quarters[parent, (column & 1) + 2 * (row & 1)] = nodes
            nodes, column, row = self._joined(quarters), column[first] >> 1, row[first] >> 1
        return Square(int(nodes[0]), SHIFT + height)

    def tile_count(self, square: Square) -> int:
        return int(self._nodes[square.node, TILES])

    def _placed(self, square: Square) -> tuple[Ints, Ints]:
        """The keys of a square's tiles in order, and their nodes."""
        nodes = np.array([square.node] if square.node else [], np.int64)
        column = row = np.zeros(len(nodes), np.int64)
        for _ in range(square.level - SHIFT):
            quarters = self._nodes[nodes, :4]
            parent, which = quarters.nonzero()
            nodes = quarters[parent, which].astype(np.int64)
            column, row = 2 * column[parent] + (which & 1), 2 * row[parent] + (which >> 1)
        middle = 1 << square.level - SHIFT - 1
        keys = key_of(column - middle, row - middle)
        order = keys.argsort()
        return keys[order], nodes[order]

    def _rows(self, nodes: Ints) -> Words:
        leaves = sliding_window_view(self._nodes.reshape(-1), _HALF)[::NODE_WORDS]
        halves = leaves[self._nodes[nodes, :4]].reshape(-1, 2, 2, _HALF).transpose(0, 1, 3, 2)
        return np.ascontiguousarray(halves).view(np.uint64).reshape(-1, SIDE)

    def tiles_of(self, square: Square) -> Tiles:
        keys, nodes = self._placed(square)
        rows = np.empty((len(keys), SIDE), np.uint64)
        for part in portions(len(keys)):
            kinds, kind = np.unique(nodes[part], return_inverse=True)
            self._rows(kinds).take(kind, axis=0, out=rows[part], mode="clip")  # Else it buffers.
        return Tiles(keys, rows)

    def figures(self, before: Square, after: Square) -> tuple[int, int, int]:
        """The two populations, and the births between them. Equal tiles are counted together."""
        placed = self._placed(before), self._placed(after)
        keys = distinct(placed[0][0], placed[1][0])
        old, new = (np.append(nodes, 0)[find(own, keys)] for own, nodes in placed)
        pairs, copies = np.unique(old << 32 | new, return_counts=True)
        totals = np.zeros(3, np.int64)
        for part in portions(len(pairs)):
            was, now = self._rows(pairs[part] >> 32), self._rows(pairs[part] & 0xFFFFFFFF)
            counts = np.bitwise_count([was, now, now & ~was]).sum(axis=2, dtype=np.int64)
            totals += counts @ copies[part]
        first, second, births = totals.tolist()
        return first, second, births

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
            int(self._joined(self._sixteenths(square)[_MIDDLE][None])[0]), square.level - 1
        )

    def _sixteenths(self, square: Square) -> np.ndarray:
        """The quarters of each quarter."""
        return np.asarray(self._nodes[self._nodes[square.node, :4], :4])

    def _trimmed(self, square: Square) -> Square:
        while square.level > SHIFT + 2:
            sixteenths = self._sixteenths(square)
            if np.count_nonzero(sixteenths) > np.count_nonzero(sixteenths[_MIDDLE]):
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
