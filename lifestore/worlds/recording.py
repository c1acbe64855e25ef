"""Stepping a grid and turning its generations into snapshot rows. It reads and writes no store.

A recording works in one of two ways. If rows are close together, it computes every generation, in
step batches. If they are far apart, it skips: a `LongRun` goes from one stop to the next by the
quickest means, and shows nothing in between. A stop is a generation that needs a row: a multiple
of `every`, one that is to be checked for an ending, or the last. A row counts births and deaths,
so a skip ends one generation short of its stop, and the last step is taken singly. Step batches
need tiles, and five times their room. So a tree or a huge grid is always recorded by skipping.

Each result ends with a row, so that the caller may commit after any. If that row is not at a
multiple of `every`, it is provisional: a commit keeps it for good, and otherwise the next result
replaces it. With `every=10`, results that end at 14 and 25 leave the rows [10, 14], and then
[10, 20, 25].
"""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from traceback import clear_frames
from typing import NamedTuple

from lifestore.engine import Grid
from lifestore.engine.grid import holds_tree, nbytes
from lifestore.engine.limits import TileLimitError
from lifestore.errors import LimitError
from lifestore.native.long_run import LongRun
from lifestore.native.parallel_map import mapped_ahead
from lifestore.native.step_batch import StepBatch
from lifestore.native.stepper import Stepper
from lifestore.native.tile_runs import step_batches
from lifestore.storage import chain
from lifestore.storage.chain import Snapshot
from lifestore.worlds.ending_checks import EndingChecks

# With rows closer than this, it is quicker to compute every generation than to skip.
_WORTH_SKIPPING = 64
# How often a long skip says where it is.
_REPORT_SECONDS = 0.1
# Provisional rows are so many times as far apart as it takes to make one.
_SKIPPING_PER_ROW = 20
# Past this many bytes, there may be no room to step a grid in batches.
_HUGE_BYTES = 200_000_000

# A grid of up to this size is cheap to step one generation at a time.
_SMALL_BYTES = 250_000
# Early in a small world's run, the last few steps before each stop are taken singly. Their digests
# show a still life or a blinker long before the first check for an ending would.
_EARLY_STEPS = 1024
_SINGLE_STEPS = 3

# Working further ahead keeps the cores busy through a commit, and takes more memory.
_BYTES_AHEAD = 3_000_000
_MOST_RESULTS_AHEAD = 200
# Past this, there may be no room to make more rows while these are being committed.
_HUGE_ROWS_BYTES = 100_000_000


class Recorded(NamedTuple):
    """One result: the rows of a step batch or, with no rows, only word of how far a skip has come.

    The last row is that of generation `reached`. `digests` are those of every generation from
    `first` to there. `to_check` has the generations that are due to be checked for an ending.
    """

    reached: int
    rows: list[Snapshot]
    first: int
    digests: list[bytes]
    every: int
    to_check: list[tuple[int, Grid]]

    def add_to(self, rows: list[Snapshot]) -> None:
        """Extend the rows of one event, replacing a provisional row at their end."""
        if rows and self.rows and self._is_provisional(rows[-1]):
            rows.pop()
        rows += self.rows

    @property
    def bytes_kept(self) -> int:
        return chain.size_of([row for row in self.rows if not self._is_provisional(row)])

    def results_ahead(self) -> int:
        """How many results like this one other threads should make ahead of the caller."""
        size = chain.size_of(self.rows)
        if size > _HUGE_ROWS_BYTES:
            return 1
        if not self.rows or self._is_provisional(self.rows[-1]):
            return 2  # Such results take long to make, so two last through a commit.
        return min(2 + _BYTES_AHEAD // size, _MOST_RESULTS_AHEAD)

    def _is_provisional(self, row: Snapshot) -> bool:
        return row.generation % self.every != 0


class _StillSkipping(NamedTuple):
    reached: int


class _Stop(NamedTuple):
    """The end of a skip: a generation, and the grid before it."""

    generation: int
    grid: Grid
    before: Grid


_Made = StepBatch | _Stop | _StillSkipping


@dataclass
class Recording:
    """The generations after `start`, up to `last`.

    `grid` begins as generation `start`, and moves on to the end of each step batch. A skip that
    takes over `seconds_between_rows` is broken by a provisional row, so that it can be committed.
    """

    stepper: Stepper
    world: int
    grid: Grid
    start: int
    last: int
    every: int
    checks: EndingChecks | None = None
    seconds_between_rows: float = inf

    def __post_init__(self) -> None:
        self._grid_generation = self.start
        self._row_seconds = 0.0  # How long the latest stop's row took to make.
        self._last_report_time = time.monotonic()
        is_huge = nbytes(self.grid) > _HUGE_BYTES
        self._skips = self.every >= _WORTH_SKIPPING or is_huge or holds_tree(self.grid)

    def results(self) -> Generator[Recorded, None, None]:
        """The results in order. Other threads step and encode ahead of the caller."""
        made = self._made()
        return mapped_ahead(self._recorded, made, self.stepper.threads, Recorded.results_ahead)

    def _made(self) -> Iterator[_Made]:
        with suppress(TileLimitError):  # A long run goes on from there, if anything can.
            yield from self._early_skips() if self._skips else self._by_stepping()
        if self._grid_generation < self.last:
            yield from self._by_long_run()

    def _recorded(self, made: _Made) -> Recorded:
        if isinstance(made, _StillSkipping):
            return Recorded(made.reached, [], made.reached, [], self.every, [])
        return self._of_stop(made) if isinstance(made, _Stop) else self._of_batch(made)

    def _of_stop(self, stop: _Stop) -> Recorded:
        generation, grid, before = stop
        began = time.monotonic()
        row = chain.whole_snapshot(self.world, generation, grid, before)
        self._row_seconds = time.monotonic() - began
        to_check = [(generation, grid)] if self._next_check(generation - 1) == generation else []
        return Recorded(generation, [row], generation, [row.digest], self.every, to_check)

    def _of_batch(self, batch: StepBatch) -> Recorded:
        grids = batch.grids
        digests = grids.digests()
        # A row can be a difference only from an earlier row, and a skip leaves none to use.
        unbroken_since = grids.last if self._skips else self.start
        rows = chain.of_batch(self.world, batch, digests, unbroken_since, self.every)
        to_check = []
        due = self._next_check(grids.first - 1)
        while due <= grids.last:
            to_check.append((due, grids[due]))
            due = self._next_check(due)
        return Recorded(grids.last, rows, grids.first, digests, self.every, to_check)

    def _next_check(self, after: int) -> int:
        return self.checks.next(after) if self.checks else self.last + 1

    def _next_stop(self, after: int) -> int:
        next_multiple = (after // self.every + 1) * self.every
        return min(next_multiple, self._next_check(after), self.last)

    # Computing every generation

    def _by_stepping(self) -> Iterator[StepBatch]:
        at = self.start
        while at < self.last:
            # A generation that is checked needs a row, and the end of a batch always gets one.
            stop = self.last if self.every == 1 else min(self._next_check(at), self.last)
            yield from self._step_batches(self.grid, at, stop)
            at = stop

    def _step_batches(self, grid: Grid, at: int, stop: int) -> Iterator[StepBatch]:
        for batch in step_batches(grid, at, stop):
            self.grid, self._grid_generation = batch.last_grid, batch.grids.last
            yield batch

    # Skipping

    def _early_skips(self) -> Iterator[StepBatch]:
        """Skip to a small world's early stops, ending in single steps."""
        at = self.start
        while at < self.last and nbytes(self.grid) <= _SMALL_BYTES and not holds_tree(self.grid):
            stop = self._next_stop(at)
            if stop > self.start + _EARLY_STEPS:
                return
            skipped = max(stop - at - _SINGLE_STEPS, 0)
            yield from self._step_batches(self.stepper.step(self.grid, skipped), at + skipped, stop)
            at = stop

    def _by_long_run(self) -> Iterator[_Stop | _StillSkipping]:
        with self.stepper.long_run(self.grid, self._grid_generation, self.last) as run:
            try:
                yield from self._long_skips(run)
            except (LimitError, MemoryError) as error:
                clear_frames(error.__traceback__)  # Let go of the run's arrays, to have room.
                if run.reached > self._grid_generation:  # Keep how far it got, if that can be done.
                    run.drop_table()
                    yield self._stop_after(run)
                raise

    def _long_skips(self, run: LongRun) -> Iterator[_Stop | _StillSkipping]:
        """Each stop, and one wherever a slow skip is broken."""
        at = run.reached
        last_row_time, stop_seconds = time.monotonic(), 0.0

        def is_row_due() -> bool:
            row_seconds = stop_seconds + self._row_seconds
            allowed_seconds = max(self.seconds_between_rows, _SKIPPING_PER_ROW * row_seconds)
            return time.monotonic() - last_row_time > allowed_seconds

        while at < self.last:
            stop = self._next_stop(at)
            yield from self._skip(run, at, stop - 1, is_row_due)
            at = run.reached + 1
            if at == stop and self._is_needless_stop(stop, run) and not is_row_due():
                continue
            began = time.monotonic()
            made = self._stop_after(run)
            stop_seconds = time.monotonic() - began
            yield made
            last_row_time = time.monotonic()

    def _stop_after(self, run: LongRun) -> _Stop:
        generation = run.reached + 1
        before, self.grid = run.with_next_grid()
        self._grid_generation = generation
        return _Stop(generation, self.grid, before)

    def _skip(
        self, run: LongRun, at: int, target: int, is_row_due: Callable[[], bool]
    ) -> Iterator[_StillSkipping]:
        """Advance a run to `target`, or until a provisional row after generation `at` is due."""
        while run.reached < target:
            run.advance(target)
            if is_row_due() and run.reached >= at:
                return
            if time.monotonic() - self._last_report_time > _REPORT_SECONDS:
                yield _StillSkipping(max(run.reached, at))
                self._last_report_time = time.monotonic()

    def _is_needless_stop(self, stop: int, run: LongRun) -> bool:
        """Whether a stop is only for a check, which the world is far too large to be given."""
        must_be_stored = stop == self.last or stop % self.every == 0
        if must_be_stored or self.checks is None:
            return False
        # The run is still one step short of the stop, so its size is only an estimate.
        return run.nbytes > 2 * self.checks.most_bytes(stop)
