"""Stepping a grid and turning its generations into rows. It reads and writes no store."""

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

# Closer than this, it is quicker to look at every generation than to leap between the kept ones.
_WORTH_LEAPING = 64
# How often a long leap says where it is.
_REPORT_SECONDS = 0.1
# To store a generation takes about a tenth of this, and should not slow a leap by more.
_SECONDS_A_BYTE = 3e-8
# Until a small world's first check, a few steps after each leap show still lifes and blinkers.
_GLANCE, _GLANCING_STEPS, _SMALL_BYTES = 3, 1024, 250_000
# Enough work ahead to keep the cores busy through a commit.
_LEAD_BYTES, _LONGEST_LEAD = 3_000_000, 200
# Past this, there may be no room to make more rows while these are being committed.
_HUGE_ROWS_BYTES = 100_000_000


class Recorded(NamedTuple):
    """The rows to keep, which end with generation `reached`, and the digests from `first` on.

    `checks` are the generations in it that are due to be checked, which all have rows. With
    no rows, it only says how far a leap has come.
    """

    reached: int
    rows: list[Snapshot]
    first: int
    digests: list[bytes]
    every: int
    checks: list[tuple[int, Grid]]

    def add_to(self, rows: list[Snapshot]) -> None:
        """Extend the rows of one event. The generation that was last until now may not be kept."""
        if rows and self.rows and rows[-1].generation % self.every:
            rows.pop()
        rows += self.rows

    @property
    def bytes_kept(self) -> int:
        return chain.size_of([row for row in self.rows if row.generation % self.every == 0])

    def lead(self) -> int:
        """How many results like this one to work ahead."""
        if chain.size_of(self.rows) > _HUGE_ROWS_BYTES:
            return 1
        if not self.rows or self.rows[-1].generation % self.every:
            return 2  # Leaps take long, and a commit's worth ahead is enough.
        return min(2 + _LEAD_BYTES // chain.size_of(self.rows), _LONGEST_LEAD)


@dataclass
class Recording:
    """The generations after `start`, up to `last`. When all are taken, `grid` is the last one.

    A long leap ends in a row after about `patience` seconds, so that it can be committed.
    """

    stepper: Stepper
    world: int
    grid: Grid
    start: int
    last: int
    every: int
    checks: EndingChecks | None = None
    patience: float = inf

    def __post_init__(self) -> None:
        self._stored = self.start  # The generation of `grid`.
        self._leaps = self.every >= _WORTH_LEAPING or is_huge(self.grid)

    def results(self) -> Generator[Recorded, None, None]:
        made = self._leaping() if self._leaps else self._stepping()
        return mapped_ahead(self._recorded, made, self.stepper.threads, Recorded.lead)

    def _next_check(self, generation: int) -> int:
        return self.checks.next(generation) if self.checks else self.last + 1

    def _step_batches(self, grid: Grid, at: int, stop: int) -> Iterator[StepBatch]:
        for batch in step_batches(grid, at, stop):
            if batch.grids.last > self._stored:
                yield self._noted(batch)

    def _noted(self, batch: StepBatch) -> StepBatch:
        self.grid, self._stored = batch.last_grid, batch.grids.last
        return batch

    def _stepping(self) -> Iterator[StepBatch | int]:
        at = self.start
        while at < self.last:
            stop = self.last if self.every == 1 else min(self.last, self._next_check(at))
            yield from self._step_batches(self.grid, at, stop)
            at = stop

    def _next_stop(self, at: int) -> int:
        return min(self.last, (at // self.every + 1) * self.every, self._next_check(at))

    def _leaping(self) -> Iterator[StepBatch | int]:
        """The stretches that end in rows and, between them, how far the run has come."""
        at, end_of_glances = self.start, min(self.last, self.start + _GLANCING_STEPS)
        while at < end_of_glances and (stop := self._next_stop(at)) <= end_of_glances:
            if nbytes(self.grid) > _SMALL_BYTES:
                break
            grid = self.grid
            with suppress(LimitError):  # The stretches then get as near to the limit as can be.
                skipped = max(stop - at - _GLANCE, 0)
                grid, at = self.stepper.step(grid, skipped), at + skipped
            yield from self._at_least_to(at, self._step_batches(grid, at, stop))
            at = stop
        with self.stepper.long_run(self.grid, at, self.last) as run:
            try:
                yield from self._running(run)
            except (LimitError, MemoryError) as error:
                clear_frames(error.__traceback__)  # Let go of the leap's arrays, to have room.
                yield from self._at_least_to(run.reached, self._up_to_a_limit(run))
                raise

    def _up_to_a_limit(self, run: LongRun) -> Iterator[StepBatch]:
        """Keep what a run has reached. A small world is stepped right up to the limit."""
        if run.nbytes < _SMALL_BYTES:
            stop = min(run.reached + 2 * _WORTH_LEAPING, self.last)
            yield from self._step_batches(run.grid, run.reached, stop)
        elif run.reached >= self._stored:
            yield run.next_generation()

    def _at_least_to(self, reached: int, later: Iterator[StepBatch]) -> Iterator[StepBatch]:
        """The stretches after a leap. If the very first is past a limit, the leap's end is kept."""
        try:
            yield from later
        except LimitError:
            if reached > self._stored:  # Its row needs the generation before it, which is gone.
                before = self.stepper.step(self.grid, reached - 1 - self._stored)
                yield from self._step_batches(before, reached - 1, reached)
            raise

    def _running(self, run: LongRun) -> Iterator[StepBatch | int]:
        """The run stops one step before each row, which needs the generation before it too."""
        at = run.reached
        stored = reported = time.monotonic()
        while at < self.last:
            stop = self._next_stop(at)
            while run.reached < stop - 1:
                run.advance(stop - 1)
                patience = max(self.patience, run.nbytes * _SECONDS_A_BYTE)
                if time.monotonic() - stored > patience and run.reached >= at:
                    break
                if time.monotonic() - reported > _REPORT_SECONDS:
                    yield max(run.reached, at)
                    reported = time.monotonic()
            at = run.reached + 1
            is_only_a_check = at == stop != self.last and at % self.every
            if is_only_a_check and self.checks and run.nbytes > 2 * self.checks.most_bytes(at):
                continue
            yield self._noted(run.next_generation())
            stored = reported = time.monotonic()

    def _recorded(self, made: StepBatch | int) -> Recorded:
        if isinstance(made, int):
            return Recorded(made, [], made, [], self.every, [])
        grids, digests = made.grids, made.grids.digests()
        unbroken_since = grids.last if self._leaps else self.start  # A leap's rows are all whole.
        rows = chain.of_batch(self.world, made, digests, unbroken_since, self.every)
        checks, due = [], grids.first - 1
        while (due := self._next_check(due)) <= grids.last:
            checks.append((due, grids[due]))
        return Recorded(grids.last, rows, grids.first, digests, self.every, checks)
