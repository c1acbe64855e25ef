"""The two runners of one layout's tiles: NumPy for small jobs, and the kernel for large ones.

A runner does one of three things. `run` only steps. `log_populations` also notes each generation's
population and fingerprint. `record` gives every generation in full.
"""

import numpy as np

from lifestore.engine import Ints
from lifestore.engine.frames import Frames
from lifestore.engine.grid import Grid, tiles_of
from lifestore.engine.hashes import HIGH_SALTS, LOW_SALTS, row_fingerprint, tile_salt
from lifestore.engine.layout import Layout
from lifestore.engine.stepping import next_rows
from lifestore.engine.tiles import FULL_ROW, SIDE, Tiles, Words, portions
from lifestore.native import jobs, machine_code
from lifestore.native.step_batch import StepBatch

KERNEL = "native.tile_kernel"

# A megabyte of cells: a batch stays in the processor's cache while it is being encoded.
_BATCH_TILES = 2048


class NumpyRunner:
    """Every slot at once, in NumPy. It starts at once, and each step has a fixed overhead."""

    woken = 0

    def __init__(self, layout: Layout, grid: Grid, previous: Tiles) -> None:
        self._layout, self._grid = layout, grid
        self.rows = tiles_of(grid).rows_at(layout.keys)
        self.previous_rows = previous.rows_at(layout.keys)

    def run(self, steps: int) -> None:
        for _ in range(steps):
            self.previous_rows = self.rows
            self.rows = next_rows(self.rows, self._layout, self._grid.rule)

    def log_populations(self, steps: int, slots: slice) -> Ints:
        """Run, and return the population and the fingerprint of some slots after each step."""
        totals, salts = np.empty((steps, 2), np.int64), tile_salt(self._layout.keys[slots])
        for step in range(steps):
            self.run(1)
            rows = self.rows[slots]
            fingerprints = row_fingerprint(rows, LOW_SALTS, HIGH_SALTS).sum(axis=1) * salts
            totals[step] = np.bitwise_count(rows).sum(), fingerprints.view(np.int64).sum()
        return totals

    def record(self, first: int, steps: int) -> StepBatch:
        """The generations from `first` on: so many, or as many as there is room for."""
        history = [self.previous_rows, self.rows]
        for _ in range(min(steps, 1 + _BATCH_TILES // (len(self.rows) + 1))):
            self.run(1)
            history.append(self.rows)
        rows = np.array(history)
        before, *populations = np.bitwise_count(rows[1:]).sum(axis=(1, 2)).tolist()
        births = np.bitwise_count(rows[2:] & ~rows[1:-1]).sum(axis=(1, 2)).tolist()
        grids, changes = self._frames(first, rows[2:]), self._frames(first, rows[2:] ^ rows[:-2])
        return StepBatch(grids, changes, populations, births, before)

    def _frames(self, first: int, rows: Words) -> Frames:
        live = rows.max(axis=2) != 0
        keys, cuts = self._layout.keys[live.nonzero()[1]], live.sum(axis=1).cumsum().tolist()
        return Frames(self._grid, first, keys, rows[live], [0, *cuts])


class TileJob(jobs.Job):
    _fields_ = jobs.fields(
        *("slots", "links", "all_slots", "copies", "copy_count"),  # The layout.
        *("cells", "awake", "tallies", "scratch"),  # What the kernel works on.
        *("age", "steps"),  # The steps taken so far, and those to take now.
        "woken",  # It counts the steps of tiles that were not asleep.
        # Room for so many tiles, to write out each generation's live tiles, its changes since
        # two generations ago, and a line of totals. With no room, nothing is written.
        *("room", "keys", "rows", "totals"),
        # Or else, the slots whose population and fingerprint go in `totals`.
        *("logged_from", "logged_to"),
    )


class KernelRunner:
    """The buffers that the compiled kernel works on."""

    def __init__(self, layout: Layout, grid: Grid, previous: Tiles) -> None:
        slots = len(layout.keys)
        self._grid = grid
        self._population: int | None = None
        self._cells = np.zeros((2, layout.all_slots, SIDE), np.uint64)
        for part in portions(slots):
            self._cells[0, :slots][part] = tiles_of(grid).rows_at(layout.keys[part])
        self._cells[1, layout.keys.searchsorted(previous.keys)] = previous.rows
        self._job = TileJob(
            grid.rule,
            slots=slots,
            links=layout.links,
            all_slots=layout.all_slots,
            copies=layout.copies,
            copy_count=len(layout.copies),
            cells=self._cells,
            awake=np.full((2, layout.all_slots), FULL_ROW),
            tallies=np.zeros((2, slots, 2), np.int64),
            scratch=np.zeros((3, SIDE + 2), np.uint64),
        )

    @property
    def woken(self) -> int:
        return int(self._job.woken)

    @property
    def rows(self) -> Words:
        return self._cells[int(self._job.age) % 2, : self._job.slots]

    @property
    def previous_rows(self) -> Words:
        return self._cells[1 - int(self._job.age) % 2, : self._job.slots]

    def run(self, steps: int) -> int:
        self._job.steps = steps
        taken = machine_code.run(KERNEL, self._job)
        self._job.age += taken
        return taken

    def log_populations(self, steps: int, slots: slice) -> Ints:
        totals = np.empty((steps, 4), np.int64)
        self._job.set(logged_from=slots.start, logged_to=slots.stop, totals=totals)
        self.run(steps)
        return totals[:, :2]

    def record(self, first: int, steps: int) -> StepBatch:
        before = self._grid.population if self._population is None else self._population
        room = self._job.slots + _BATCH_TILES
        keys, rows = np.empty((2, room), np.int64), np.empty((2, room, SIDE), np.uint64)
        totals = np.empty((steps, 4), np.int64)
        self._job.set(room=room, keys=keys, rows=rows, totals=totals)
        live, changed, populations, births = totals[: self.run(steps)].T.tolist()
        self._population = populations[-1]
        grids, changes = (
            Frames(self._grid, first, keys[n, : cuts[-1]], rows[n, : cuts[-1]], [0, *cuts])
            for n, cuts in enumerate([live, changed])
        )
        return StepBatch(grids, changes, populations, births, before)


Runner = NumpyRunner | KernelRunner
