"""Two ways to step the tiles of one layout: NumPy for small jobs, the kernel for large ones."""

import numpy as np

from lifestore.engine import circuit, jobs, machine_code
from lifestore.engine.circuit import Word
from lifestore.engine.grid import Grid, tiles_of
from lifestore.engine.layout import LAST_BIT, WEST_BIT, Layout
from lifestore.engine.reel import Reel, Stack
from lifestore.engine.rule import Rule
from lifestore.engine.selects import EAST, ONES, OWN, WEST, ZEROS
from lifestore.engine.tiles import (
    FULL_ROW,
    SALTS,
    SIDE,
    Ints,
    Tiles,
    Words,
    portions,
    salted,
    scrambled,
)

KERNEL = "engine.tile_kernel"

# A megabyte of cells: a reel stays in the processor's cache while it is being encoded.
_REEL_TILES = 2048


def _above_at_below(rows: Words) -> tuple[Words, Words, Words]:
    return rows[:, :-2], rows[:, 1:-1], rows[:, 2:]


def _by_adding(rule: Rule, west: Words, own: Words, east: Words, *bits: Words) -> Word:
    ones, twos = map(_above_at_below, circuit.row_sums(west, own, east, *bits))
    return circuit.next_row(rule.table, own[:, 1:-1], ones, twos)


def _by_selecting(rule: Rule, west: Words, own: Words, east: Words, *bits: Words) -> Word:
    left, right = circuit.beside(west, own, east, *bits)
    rows: dict[int, Word] = {ZEROS: np.uint64(0), ONES: FULL_ROW}
    for start, column in (WEST, left), (OWN, own), (EAST, right):
        rows.update(enumerate(map(np.ascontiguousarray, _above_at_below(column)), start))
    for result, condition, yes, no in rule.selects.tolist():
        rows[result] = circuit.choose(rows[condition], rows[yes], rows[no])
    return rows[result]


class ArrayBoard:
    """Every slot at once, in NumPy. It starts at once, and each step has a fixed overhead."""

    woken = 0

    def __init__(self, layout: Layout, grid: Grid, previous: Tiles) -> None:
        self._layout, self._grid = layout, grid
        self.rows = tiles_of(grid).rows_at(layout.keys)
        self.previous_rows = previous.rows_at(layout.keys)

    def run(self, steps: int) -> None:
        layout, rule = self._layout, self._grid.rule
        west_bit, last_bit = layout.links.view(np.uint64).T[[WEST_BIT, LAST_BIT], :, None]
        slots = np.zeros((len(self.rows) + 1, SIDE), np.uint64)
        step = _by_adding if rule.is_totalistic else _by_selecting
        for _ in range(steps):
            slots[:-1] = self.previous_rows = self.rows
            self.rows = step(rule, *slots.take(layout.gather), west_bit, last_bit) & layout.inside

    def trace(self, steps: int, slots: slice) -> Ints:
        """Run, and return the population and the fingerprint of some slots after each step."""
        totals, keys = np.empty((steps, 2), np.int64), self._layout.keys[slots].view(np.uint64)
        for step in range(steps):
            self.run(1)
            populations = np.bitwise_count(self.rows[slots]).sum(axis=1)
            prints = scrambled(keys + salted(self.rows[slots], SALTS).sum(axis=1))
            totals[step] = populations.sum(), prints[populations > 0].view(np.int64).sum()
        return totals

    def record(self, steps: int) -> Reel:
        history = [self.previous_rows, self.rows]
        for _ in range(min(steps, 1 + _REEL_TILES // (len(self.rows) + 1))):
            self.run(1)
            history.append(self.rows)
        frames = np.array(history)
        before, *populations = np.bitwise_count(frames[1:]).sum(axis=(1, 2)).tolist()
        births = np.bitwise_count(frames[2:] & ~frames[1:-1]).sum(axis=(1, 2)).tolist()
        cells, changes = self._stack(frames[2:]), self._stack(frames[2:] ^ frames[:-2])
        return Reel(self._grid, cells, changes, populations, births, before)

    def _stack(self, frames: Words) -> Stack:
        live = frames.max(axis=2) != 0
        cuts = [0, *live.sum(axis=1).cumsum().tolist()]
        return Stack(self._layout.keys[live.nonzero()[1]], frames[live], cuts)


class TileJob(jobs.Job):
    _fields_ = jobs.fields(
        *("slots", "links"),  # The layout.
        *("cells", "awake", "tallies", "scratch"),  # What the kernel works on.
        *("age", "steps"),  # The steps taken so far, and those to take now.
        "woken",  # It counts the steps of tiles that were not asleep.
        # Room for so many tiles, to write out each generation's live tiles, its changes since
        # two generations ago, and a line of totals. With no room, nothing is written.
        *("room", "keys", "rows", "totals"),
        # Or else, the slots whose population and fingerprint go in `totals`.
        *("traced_from", "traced_to"),
    )


class KernelBoard:
    """The buffers that the compiled kernel works on. A board runs, traces or records."""

    def __init__(self, layout: Layout, grid: Grid, previous: Tiles) -> None:
        slots = len(layout.keys)
        self._grid = grid
        self._population: int | None = None
        self._cells = np.zeros((2, slots + 1, SIDE), np.uint64)
        for part in portions(slots):
            self._cells[0, :-1][part] = tiles_of(grid).rows_at(layout.keys[part])
        self._cells[1, layout.keys.searchsorted(previous.keys)] = previous.rows
        self._job = TileJob(
            grid.rule,
            slots=slots,
            links=layout.links,
            cells=self._cells,
            awake=np.full((2, slots + 1), FULL_ROW),
            tallies=np.zeros((2, slots, 2), np.int64),
            scratch=np.zeros((3, SIDE + 2), np.uint64),
        )

    @property
    def woken(self) -> int:
        return int(self._job.woken)

    @property
    def rows(self) -> Words:
        return self._cells[int(self._job.age) % 2, :-1]

    @property
    def previous_rows(self) -> Words:
        return self._cells[1 - int(self._job.age) % 2, :-1]

    def run(self, steps: int) -> int:
        self._job.steps = steps
        taken = machine_code.run(KERNEL, self._job)
        self._job.age += taken
        return taken

    def trace(self, steps: int, slots: slice) -> Ints:
        totals = np.empty((steps, 4), np.int64)
        self._job.set(traced_from=slots.start, traced_to=slots.stop, totals=totals)
        self.run(steps)
        return totals[:, :2]

    def record(self, steps: int) -> Reel:
        before = self._grid.population if self._population is None else self._population
        room = self._job.slots + _REEL_TILES
        keys, rows = np.empty((2, room), np.int64), np.empty((2, room, SIDE), np.uint64)
        totals = np.empty((steps, 4), np.int64)
        self._job.set(room=room, keys=keys, rows=rows, totals=totals)
        live, changed, populations, births = totals[: self.run(steps)].T.tolist()
        self._population = populations[-1]
        cells = Stack(keys[0, : live[-1]], rows[0, : live[-1]], [0, *live])
        changes = Stack(keys[1, : changed[-1]], rows[1, : changed[-1]], [0, *changed])
        return Reel(self._grid, cells, changes, populations, births, before)
