"""Recording a run whose snapshots are far apart, or whose grid is huge.

A `LongRun` goes from one stop to the next by the quickest means, and shows nothing in between. A
row counts births and deaths, so a skip ends one generation short of its stop, and the last step is
taken singly. A skip that takes long is broken by a provisional row, so that it can be committed.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from traceback import clear_frames

from lifestore.engine import Grid
from lifestore.engine.grid import holds_tree, nbytes
from lifestore.engine.limits import TileLimitError
from lifestore.errors import LimitError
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
        self._row_seconds = 0.0  # How long the latest stop's row took to make.
        self._last_report_time = time.monotonic()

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
                    yield self._stop_after(run)
                raise

    def _long_skips(self, run: LongRun) -> Iterator[Encoding]:
        """Each stop, and one wherever a slow skip is broken."""
        at = run.reached
        last_row_time, stop_seconds = time.monotonic(), 0.0

        def is_row_due() -> bool:
            row_seconds = stop_seconds + self._row_seconds
            allowed_seconds = max(self._seconds_between_rows, _SKIPPING_PER_ROW * row_seconds)
            return time.monotonic() - last_row_time > allowed_seconds

        while at < self._stops.last:
            stop = self._stops.next(at)
            yield from self._skip(run, at, stop - 1, is_row_due)
            at = run.reached + 1
            if at == stop and self._is_needless_stop(stop, run) and not is_row_due():
                continue
            began = time.monotonic()
            made = self._stop_after(run)
            stop_seconds = time.monotonic() - began
            yield made
            last_row_time = time.monotonic()

    def _stop_after(self, run: LongRun) -> Encoding:
        generation = run.reached + 1
        before, self.grid = run.with_next_grid()
        self._reached = generation
        return partial(self._of_stop, generation, self.grid, before)

    def _of_stop(self, generation: int, grid: Grid, before: Grid) -> Recorded:
        began = time.monotonic()
        recorded = self._stops.snapshot_of_grid(generation, grid, before)
        self._row_seconds = time.monotonic() - began
        return recorded

    def _skip(
        self, run: LongRun, at: int, target: int, is_row_due: Callable[[], bool]
    ) -> Iterator[Encoding]:
        """Advance a run to `target`, or until a provisional row after generation `at` is due."""
        while run.reached < target:
            run.advance(target)
            if is_row_due() and run.reached >= at:
                return
            if time.monotonic() - self._last_report_time > _REPORT_SECONDS:
                reached = max(run.reached, at)
                yield partial(Recorded, reached, [], reached, [], self._stops.every, [])
                self._last_report_time = time.monotonic()

    def _is_needless_stop(self, stop: int, run: LongRun) -> bool:
        """Whether a stop is only for a check, which the world is far too large to be given."""
        must_be_stored = stop == self._stops.last or stop % self._stops.every == 0
        if must_be_stored or self._stops.checks is None:
            return False
        # The run is still one step short of the stop, so its size is only an estimate.
        return run.nbytes > 2 * self._stops.checks.most_bytes(stop)
