"""Two ways to step the tiles of one layout: NumPy for small jobs, the kernel for large ones."""

import threading
from collections.abc import Callable
from functools import cache

import numpy as np

from lifestore.engine import circuit
from lifestore.engine.layout import LAST_BIT, WEST_BIT, Layout
from lifestore.engine.reel import Reel, Stack
from lifestore.engine.rule import CONWAY, Rule
from lifestore.engine.tiles import SIDE, Ints, Tiles, Words

# A megabyte of cells: a reel stays in the processor's cache while it is being encoded.
_REEL_TILES = 2048

_loading = threading.Lock()


class ArrayBoard:
    """Every slot at once, in NumPy. It starts at once, and each step has a fixed overhead."""

    def __init__(self, layout: Layout, rule: Rule, tiles: Tiles, previous: Tiles) -> None:
        self._layout, self._table = layout, rule.table
        self.rows, self.previous_rows = tiles.rows_at(layout.keys), previous.rows_at(layout.keys)

    def run(self, steps: int) -> None:
        layout = self._layout
        west_bit, last_bit = layout.links.view(np.uint64).T[[WEST_BIT, LAST_BIT], :, None]
        slots = np.zeros((len(self.rows) + 1, SIDE), np.uint64)
        for _ in range(steps):
            slots[:-1] = self.previous_rows = self.rows
            west, own, east = slots.take(layout.gather)
            ones, twos = (
                (sums[:, :-2], sums[:, 1:-1], sums[:, 2:])
                for sums in circuit.row_sums(west, own, east, west_bit, last_bit)
            )
            self.rows = circuit.next_row(self._table, self.rows, ones, twos) & layout.inside

    def record(self, steps: int) -> Reel:
        history = [self.previous_rows, self.rows]
        for _ in range(min(steps, 1 + _REEL_TILES // (len(self.rows) + 1))):
            self.run(1)
            history.append(self.rows)
        frames = np.array(history)
        before, *populations = np.bitwise_count(frames[1:]).sum(axis=(1, 2)).tolist()
        births = np.bitwise_count(frames[2:] & ~frames[1:-1]).sum(axis=(1, 2)).tolist()
        cells, changes = self._stack(frames[2:]), self._stack(frames[2:] ^ frames[:-2])
        return Reel(cells, changes, populations, births, before)

    def _stack(self, frames: Words) -> Stack:
        live = frames.max(axis=2) != 0
        cuts = [0, *live.sum(axis=1).cumsum().tolist()]
        return Stack(self._layout.keys[live.nonzero()[1]], frames[live], cuts)


class KernelBoard:
    """The buffers that the compiled kernel works on. A board either runs or records, not both."""

    def __init__(self, layout: Layout, rule: Rule, tiles: Tiles, previous: Tiles) -> None:
        self._slots, self._conway, self._age = len(layout.keys), rule == CONWAY, 0
        self._tiles = tiles
        self._population: int | None = None
        self._cells = np.zeros((2, self._slots + 1, SIDE), np.uint64)
        self._cells[0, :-1] = tiles.rows_at(layout.keys)
        self._cells[1, layout.keys.searchsorted(previous.keys)] = previous.rows
        awake = np.ones((2, self._slots + 1), np.int64)
        tallies = np.zeros((2, self._slots, 2), np.int64)
        scratch = np.zeros((3, SIDE + 2), np.uint64)
        self._buffers = rule.table, self._cells, layout.links, awake, tallies, scratch

    @property
    def rows(self) -> Words:
        return self._cells[self._age % 2, :-1]

    @property
    def previous_rows(self) -> Words:
        return self._cells[1 - self._age % 2, :-1]

    def run(self, steps: int) -> None:
        self._call(steps, room=0)

    def record(self, steps: int) -> Reel:
        before = self._tiles.population if self._population is None else self._population
        keys, rows, totals = self._call(steps, room=self._slots + _REEL_TILES)
        live, changed, populations, births = totals.T.tolist()
        self._population = populations[-1]
        cells = Stack(keys[0, : live[-1]], rows[0, : live[-1]], [0, *live])
        changes = Stack(keys[1, : changed[-1]], rows[1, : changed[-1]], [0, *changed])
        return Reel(cells, changes, populations, births, before)

    def _call(self, steps: int, room: int) -> tuple[Ints, Words, Ints]:
        keys, rows = np.empty((2, room), np.int64), np.empty((2, room, SIDE), np.uint64)
        totals = np.empty((steps if room else 0, 4), np.int64)
        addresses = [array.ctypes.data for array in (*self._buffers, keys, rows, totals)]
        with _loading:
            kernel = _kernel()
        taken = kernel(*addresses, self._slots, room, self._conway, self._age, steps)
        self._age += taken
        return keys, rows, totals[:taken]


@cache
def _kernel() -> Callable[..., int]:
    from lifestore import native

    return native.load("lifestore.engine.kernel", "run", arguments=14)
