"""Stepping a grid and turning its generations into snapshots. It reads and writes no store.

Generations are computed in batches, and other threads encode them meanwhile. Only if the snapshots
are far apart, or the grid is huge, is the work left to `skipping.py`.
"""

from collections.abc import Generator, Iterator
from contextlib import suppress
from functools import partial
from math import inf
from operator import call

from lifestore.engine import Grid
from lifestore.engine.grid import holds_tree, nbytes
from lifestore.engine.limits import TileLimitError
from lifestore.native.parallel_map import mapped_ahead
from lifestore.native.stepper import Stepper
from lifestore.native.tile_runs import step_batches
from lifestore.worlds.recorded import Encoding, Recorded, Stops

# With rows closer than this, it is quicker to compute every generation than to skip.
_WORTH_SKIPPING = 64
# Batches need tiles, and five times their room. Past this many bytes, there may not be so much.
_HUGE_BYTES = 200_000_000


class Recording:
    """`grid` begins as the generation `stops.start`, and moves on with the stepping."""

    def __init__(
        self, stepper: Stepper, grid: Grid, stops: Stops, seconds_between_rows: float = inf
    ) -> None:
        self.grid, self._reached = grid, stops.start
        self._stepper, self._stops = stepper, stops
        self._seconds_between_rows = seconds_between_rows

    def results(self) -> Generator[Recorded, None, None]:
        """The results in order. Other threads step and encode ahead of the caller."""
        return mapped_ahead(call, self._stepped(), self._stepper.threads, Recorded.results_ahead)

    def _stepped(self) -> Iterator[Encoding]:
        is_huge = nbytes(self.grid) > _HUGE_BYTES or holds_tree(self.grid)
        if self._stops.every < _WORTH_SKIPPING and not is_huge:
            with suppress(TileLimitError):  # Skipping goes on from there, if anything can.
                yield from self._every_generation()
        if self._reached < self._stops.last:
            yield from self._by_skipping()

    def _every_generation(self) -> Iterator[Encoding]:
        stops = self._stops
        while self._reached < stops.last:
            # A generation that is checked needs a row, and the end of a batch always gets one.
            end = stops.last if stops.every == 1 else stops.next_check(self._reached)
            for batch in step_batches(self.grid, self._reached, min(end, stops.last)):
                self.grid, self._reached = batch.last_grid, batch.grids.last
                yield partial(stops.snapshots_of_batch, batch)

    def _by_skipping(self) -> Iterator[Encoding]:
        from lifestore.worlds.skipping import Skipping

        stops = self._stops._replace(start=self._reached)
        skipping = Skipping(self._stepper, self.grid, stops, self._seconds_between_rows)
        for encoding in skipping.encodings():
            self.grid = skipping.grid
            yield encoding
