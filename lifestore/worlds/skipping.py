"""Recording a run whose snapshots are far apart, or whose grid is huge.

A `LongRun` goes from one stop to the next by the quickest means, and shows nothing in between. A
row counts births and deaths, so a skip ends one generation short of its stop, and the last step is
taken singly. But a jump by HashLife goes straight to its stop, and leaves them uncounted: 2**n - 1
generations would take a step of every length. A skip that takes long is broken by a provisional
row, so that it can be committed.
"""

import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from functools import partial
from traceback import clear_frames

from lifestore.engine import Grid
from lifestore.engine.grid import holds_tree, nbytes
from lifestore.engine.limits import TileLimitError
from lifestore.errors import LimitError
from lifestore.history.events import JUMP
from lifestore.native.long_run import LongRun
from lifestore.native.stepper import Stepper
from lifestore.native.tile_runs import step_batches
from lifestore.worlds.recorded import Encoding, Recorded, Stops

# How often a long skip says where it is.
_REPORT_SECONDS = 0.1
# Provisional rows are so many times as far apart as it takes to make one.
_SKIPPING_PER_ROW = 20

# A grid of up to this size is cheap to step one generation at a time.
_SMALL_BYTES = 250_000
# Early in a small world's run, the last few steps before each stop are taken singly. Their digests
# show a still life or a blinker long before the first check for an ending would.
_EARLY_STEPS = 1024
_SINGLE_STEPS = 3


class Skipping:
    """`grid` begins as the generation `stops.start`, and moves on to each stop."""

    def __init__(
        self, stepper: Stepper, grid: Grid, stops: Stops, seconds_between_rows: float
    ) -> None:
        self.grid, self._reached = grid, stops.start
        self._stepper, self._stops = stepper, stops
        self._seconds_between_rows = seconds_between_rows
        self._stop_seconds = self._row_seconds = 0.0  # What the latest grid and its row took.
        self._last_row_time = self._last_report_time = time.monotonic()

    def encodings(self) -> Iterator[Encoding]:
        with suppress(TileLimitError):  # A long run goes on from there, if anything can.
            yield from self._early_skips()
        if self._reached < self._stops.last:
            yield from self._by_long_run()

    def _early_skips(self) -> Iterator[Encoding]:
        """Skip to a small world's early stops, ending in single steps."""
        stops = self._stops
        while self._reached < stops.last:
            stop = stops.next(self._reached)
            is_small = nbytes(self.grid) <= _SMALL_BYTES and not holds_tree(self.grid)
            if stop > stops.start + _EARLY_STEPS or not is_small:
                return
            skipped = max(stop - self._reached - _SINGLE_STEPS, 0)
            grid = self._stepper.step(self.grid, skipped)
            for batch in step_batches(grid, self._reached + skipped, stop):
                self.grid, self._reached = batch.last_grid, batch.grids.last
                yield partial(stops.snapshots_of_batch, batch, has_earlier_rows=False)

    def _by_long_run(self) -> Iterator[Encoding]:
        with self._stepper.long_run(self.grid, self._reached, self._stops.last) as run:
            try:
                yield from self._long_skips(run)
            except (LimitError, MemoryError) as error:
                clear_frames(error.__traceback__)  # Let go of the run's arrays, to have room.
                if run.reached > self._reached:  # Keep how far it got, if that can be done.
                    run.drop_table()
                    yield self._stop_at(run, run.reached)
                raise

    def _long_skips(self, run: LongRun) -> Iterator[Encoding]:
        """Each stop, and one wherever a slow skip is broken."""
        while self._reached < self._stops.last:
            generation = yield from self._skip(run, self._next_stop(run))
            began = time.monotonic()
            encoding = self._stop_at(run, generation)
            self._stop_seconds = time.monotonic() - began
            yield encoding
            self._last_row_time = time.monotonic()

    def _next_stop(self, run: LongRun) -> int:
        """It leaves out each check that the world is too large to be given."""
        stops = self._stops
        stop = stops.next(self._reached)
        while stops.checks and stop < stops.last and stop % stops.every:
            if stops.checks.allows(stop, run.nbytes):
                break
            stop = stops.next(stop)
        return stop

    def _skip(self, run: LongRun, stop: int) -> Generator[Encoding, None, int]:
        """Advance a run until it can give the stop's row, or a provisional one that is due."""
        while run.reached < stop:
            steps = stop - run.reached
            goes_straight = self._stops.every == JUMP and steps > 1 and run.takes_hashlife(steps)
            shortfall = 0 if goes_straight else 1
            row = run.reached + shortfall
            if row == stop or (row > self._reached + 1 and self._is_row_due()):
                return row
            run.advance(stop - shortfall)
            if time.monotonic() - self._last_report_time > _REPORT_SECONDS:
                reached = max(run.reached, self._reached)
                yield partial(Recorded, reached, [], reached, [], self._stops.every, [])
                self._last_report_time = time.monotonic()
        return stop

    def _is_row_due(self) -> bool:
        row_seconds = self._stop_seconds + self._row_seconds
        allowed_seconds = max(self._seconds_between_rows, _SKIPPING_PER_ROW * row_seconds)
        return time.monotonic() - self._last_row_time > allowed_seconds

    def _stop_at(self, run: LongRun, generation: int) -> Encoding:
        """The row of the generation that a run has reached, or of the next."""
        before, self.grid = (None, run.grid) if generation == run.reached else run.with_next_grid()
        self._reached = generation
        return partial(self._of_stop, generation, self.grid, before)

    def _of_stop(self, generation: int, grid: Grid, before: Grid | None) -> Recorded:
        began = time.monotonic()
        recorded = self._stops.snapshot_of_grid(generation, grid, before)
        self._row_seconds = time.monotonic() - began
        return recorded
