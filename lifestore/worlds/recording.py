"""Stepping a grid and turning its generations into snapshot rows. It reads and writes no store.

A recording works in one of two ways. If rows are close together, it computes every generation, in
step batches. If they are far apart, it skips: a `LongRun` goes from one stop to the next by the
quickest means, and shows nothing in between. A stop is a generation that needs a row: a multiple
of `every`, one that is to be checked for an ending, or the last. A row counts births and deaths,
so a skip ends one generation short of its stop, and the last step is taken singly.

Each result ends with a row, so that the caller may commit after any. If that row is not at a
multiple of `every`, it is provisional: a commit keeps it for good, and otherwise the next result
replaces it. With `every=10`, results that end at 14 and 25 leave the rows [10, 14], and then
[10, 20, 25].
"""

import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from traceback import clear_frames
from typing import NamedTuple

from lifestore.engine import Grid
from lifestore.engine.grid import nbytes
from lifestore.errors import LimitError
from lifestore.native.long_run import LongRun, is_huge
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
# Making a row takes about a tenth of this for each byte of the grid. Provisional rows are at least
# this far apart, so they slow a skip by a tenth at most.
_SECONDS_A_BYTE = 3e-8

# A grid of up to this size is cheap to step one generation at a time.
_SMALL_BYTES = 250_000
# Early in a small world's run, the last few steps before each stop are taken singly. Their digests
# show a still life or a blinker long before the first check for an ending would.
_EARLY_STEPS = 1024
_SINGLE_STEPS = 3
# A skip may give up this far short of a limit.
_STEPS_NEAR_A_LIMIT = 128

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
        self._skips = self.every >= _WORTH_SKIPPING or is_huge(self.grid)

    def results(self) -> Generator[Recorded, None, None]:
        """The results in order. Other threads step and encode ahead of the caller."""
        batches = self._by_skipping() if self._skips else self._by_stepping()
        return mapped_ahead(self._recorded, batches, self.stepper.threads, Recorded.results_ahead)

    def _recorded(self, batch: StepBatch | _StillSkipping) -> Recorded:
        if isinstance(batch, _StillSkipping):
            return Recorded(batch.reached, [], batch.reached, [], self.every, [])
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
        """The batches from a grid at one generation to another, less any that were given before."""
        for batch in step_batches(grid, at, stop):
            if batch.grids.last > self._grid_generation:
                yield self._move_to(batch)

    def _move_to(self, batch: StepBatch) -> StepBatch:
        self.grid, self._grid_generation = batch.last_grid, batch.grids.last
        return batch

    # Skipping

    def _by_skipping(self) -> Iterator[StepBatch | _StillSkipping]:
        at = yield from self._early_skips()
        with self.stepper.long_run(self.grid, at, self.last) as run:
            try:
                yield from self._long_skips(run)
            except (LimitError, MemoryError) as error:
                clear_frames(error.__traceback__)  # Let go of the run's arrays, to have room.
                yield from self._keeping_skip(run.reached, self._last_batches(run))
                raise

    def _early_skips(self) -> Generator[StepBatch, None, int]:
        """Skip to a small world's early stops, ending in single steps. Returns where it got to."""
        at = self.start
        while at < self.last and nbytes(self.grid) <= _SMALL_BYTES:
            stop = self._next_stop(at)
            if stop > self.start + _EARLY_STEPS:
                break
            grid = self.grid
            skipped = max(stop - at - _SINGLE_STEPS, 0)
            with suppress(LimitError):  # Single steps then get as near to the limit as can be.
                grid = self.stepper.step(grid, skipped)
                at += skipped
            yield from self._keeping_skip(at, self._step_batches(grid, at, stop))
            at = stop
        return at

    def _long_skips(self, run: LongRun) -> Iterator[StepBatch | _StillSkipping]:
        """A batch of one generation for each stop, and for wherever a slow skip is broken."""
        at = run.reached
        last_row_time = time.monotonic()
        while at < self.last:
            stop = self._next_stop(at)
            yield from self._skip(run, at, stop - 1, last_row_time)
            at = run.reached + 1
            if at == stop and self._is_needless_stop(stop, run):
                continue
            yield self._move_to(run.next_generation())
            last_row_time = time.monotonic()

    def _skip(
        self, run: LongRun, at: int, target: int, last_row_time: float
    ) -> Iterator[_StillSkipping]:
        """Advance a run to `target`, or until a provisional row after generation `at` is due."""
        last_report_time = last_row_time
        while run.reached < target:
            run.advance(target)
            allowed_seconds = max(self.seconds_between_rows, run.nbytes * _SECONDS_A_BYTE)
            is_row_due = time.monotonic() - last_row_time > allowed_seconds
            if is_row_due and run.reached >= at:
                return
            if time.monotonic() - last_report_time > _REPORT_SECONDS:
                yield _StillSkipping(max(run.reached, at))
                last_report_time = time.monotonic()

    def _is_needless_stop(self, stop: int, run: LongRun) -> bool:
        """Whether a stop is only for a check, which the world is far too large to be given."""
        must_be_stored = stop == self.last or stop % self.every == 0
        if must_be_stored or self.checks is None:
            return False
        # The run is still one step short of the stop, so its size is only an estimate.
        return run.nbytes > 2 * self.checks.most_bytes(stop)

    # Keeping what was computed when a skip meets a limit

    def _last_batches(self, run: LongRun) -> Iterator[StepBatch]:
        """Step a small world right up to the limit. Give a large one a row where it has got to."""
        if run.nbytes < _SMALL_BYTES:
            stop = min(run.reached + _STEPS_NEAR_A_LIMIT, self.last)
            yield from self._step_batches(run.grid, run.reached, stop)
        elif run.reached >= self._grid_generation:
            yield run.next_generation()

    def _keeping_skip(self, skipped_to: int, batches: Iterator[StepBatch]) -> Iterator[StepBatch]:
        """The batches after a skip. If the very first is past a limit, the skip's end is kept."""
        try:
            yield from batches
        except LimitError:
            if skipped_to > self._grid_generation:
                # Its row needs the generation before it, which has to be computed again.
                before = self.stepper.step(self.grid, skipped_to - 1 - self._grid_generation)
                yield from self._step_batches(before, skipped_to - 1, skipped_to)
            raise
