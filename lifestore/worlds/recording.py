"""Stepping a grid and turning its generations into rows. It reads and writes no store."""

import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from traceback import clear_frames
from typing import NamedTuple

from lifestore.analysis.looking import Looks
from lifestore.engine import Grid, bulk
from lifestore.engine.reel import Reel
from lifestore.engine.run import Run, is_huge
from lifestore.engine.stepping import Stepper
from lifestore.errors import LimitError
from lifestore.storage import chain
from lifestore.storage.chain import Snapshot
from lifestore.worlds.working_ahead import mapped_ahead

# Closer than this, it is quicker to look at every generation than to leap between the kept ones.
_WORTH_LEAPING = 64
# How often a long leap says where it is.
_REPORT_SECONDS = 0.1
# To store a generation takes about a tenth of this, and should not slow a leap by more.
_SECONDS_A_BYTE = 3e-8
# Until a small world's first look, a few steps after each leap show still lifes and blinkers.
_GLANCE, _GLANCING_STEPS, _SMALL_BYTES = 3, 1024, 250_000
# Enough work ahead to keep the cores busy through a commit.
_LEAD_BYTES, _LEAD_BATCHES = 3_000_000, 200
# Past this, there may be no room to make a batch while another is being committed.
_HUGE_BATCH_BYTES = 100_000_000


class Batch(NamedTuple):
    """The rows to keep, which end with generation `reached`, and the digests from `first` on.

    `looks` are the generations in it that are due to be looked at, which all have rows. A batch
    with no rows only says how far a leap has come.
    """

    reached: int
    rows: list[Snapshot]
    first: int
    digests: list[bytes]
    every: int
    looks: list[tuple[int, Grid]]

    def add_to(self, rows: list[Snapshot]) -> None:
        """Extend the rows of one event. The generation that was last until now may not be kept."""
        if rows and self.rows and rows[-1].generation % self.every:
            rows.pop()
        rows += self.rows

    @property
    def bytes_kept(self) -> int:
        return chain.size_of([row for row in self.rows if row.generation % self.every == 0])

    def lead(self) -> int:
        """How many batches like this one to work ahead."""
        if chain.size_of(self.rows) > _HUGE_BATCH_BYTES:
            return 1
        if not self.rows or self.rows[-1].generation % self.every:
            return 2  # Leaps take long, and a commit's worth ahead is enough.
        return min(2 + _LEAD_BYTES // chain.size_of(self.rows), _LEAD_BATCHES)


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
    looks: Looks | None = None
    patience: float = inf

    def __post_init__(self) -> None:
        self._stored = self.start  # The generation of `grid`.
        self._leaps = self.every >= _WORTH_LEAPING or is_huge(self.grid)

    def batches(self) -> Generator[Batch, None, None]:
        reels = self._leaping() if self._leaps else self._stepping()
        return mapped_ahead(self._batch, reels, self.stepper.threads, Batch.lead)

    def _next_look(self, generation: int) -> int:
        return self.looks.next(generation) if self.looks else self.last + 1

    def _reels(self, grid: Grid, at: int, stop: int) -> Iterator[tuple[int, Reel]]:
        """Each reel, with the generation that it ends at."""
        for reel in self.stepper.reels(grid, stop - at):
            at += len(reel)
            if at > self._stored:
                self.grid, self._stored = reel[-1], at
                yield at, reel

    def _stepping(self) -> Iterator[tuple[int, Reel | None]]:
        at = self.start
        while at < self.last:
            stop = self.last if self.every == 1 else min(self.last, self._next_look(at))
            yield from self._reels(self.grid, at, stop)
            at = stop

    def _next_stop(self, at: int) -> int:
        return min(self.last, (at // self.every + 1) * self.every, self._next_look(at))

    def _leaping(self) -> Iterator[tuple[int, Reel | None]]:
        at, end_of_glances = self.start, min(self.last, self.start + _GLANCING_STEPS)
        while at < end_of_glances and (stop := self._next_stop(at)) <= end_of_glances:
            if bulk.weight(self.grid) > _SMALL_BYTES:
                break
            grid = self.grid
            with suppress(LimitError):  # The reels then get as near to the limit as can be.
                skipped = max(stop - at - _GLANCE, 0)
                grid, at = self.stepper.step(grid, skipped), at + skipped
            yield from self._at_least_to(at, self._reels(grid, at, stop))
            at = stop
        with Run(self.stepper, self.grid, self.last - at) as run:
            try:
                yield from self._running(run, at)
            except (LimitError, MemoryError) as error:
                clear_frames(error.__traceback__)  # Let go of the leap's arrays, to have room.
                reached = at + run.done
                yield from self._at_least_to(reached, self._up_to_a_limit(run, reached))
                raise

    def _up_to_a_limit(self, run: Run, reached: int) -> Iterator[tuple[int, Reel]]:
        """Keep what a run has reached. A small world is stepped right up to the limit."""
        if run.weight < _SMALL_BYTES:
            yield from self._reels(run.grid, reached, min(reached + 2 * _WORTH_LEAPING, self.last))
        elif reached >= self._stored:
            yield reached + 1, run.next_reel()

    def _at_least_to(
        self, reached: int, reels: Iterator[tuple[int, Reel]]
    ) -> Iterator[tuple[int, Reel]]:
        """The reels after a leap. If the very first is past a limit, the leap's end is kept."""
        try:
            yield from reels
        except LimitError:
            if reached > self._stored:  # Its row needs the generation before it, which is gone.
                before = self.stepper.step(self.grid, reached - 1 - self._stored)
                yield from self._reels(before, reached - 1, reached)
            raise

    def _running(self, run: Run, origin: int) -> Iterator[tuple[int, Reel | None]]:
        """The run stops one step before each row, which needs the generation before it too."""
        at = origin
        stored = reported = time.monotonic()
        while at < self.last:
            stop = self._next_stop(at)
            while origin + run.done < stop - 1:
                run.advance(stop - 1 - origin)
                is_overdue = time.monotonic() - stored > max(
                    self.patience, run.weight * _SECONDS_A_BYTE
                )
                if is_overdue and origin + run.done >= at:
                    break
                if time.monotonic() - reported > _REPORT_SECONDS:
                    yield max(origin + run.done, at), None
                    reported = time.monotonic()
            at = origin + run.done + 1
            is_only_a_look = at == stop != self.last and at % self.every
            if not (is_only_a_look and self.looks and run.weight > 2 * self.looks.most_bytes(at)):
                self.grid, self._stored = (reel := run.next_reel())[0], at
                yield at, reel
                stored = reported = time.monotonic()

    def _batch(self, numbered: tuple[int, Reel | None]) -> Batch:
        reached, reel = numbered
        if reel is None:
            return Batch(reached, [], reached, [], self.every, [])
        first, digests = reached - len(reel) + 1, reel.cells.digests()
        unbroken_since = reached if self._leaps else self.start  # A leap's rows are all whole.
        rows = chain.of_reel(self.world, reel, digests, first, unbroken_since, self.every)
        looks, due = [], first - 1
        while (due := self._next_look(due)) <= reached:
            looks.append((due, reel[due - first]))
        return Batch(reached, rows, first, digests, self.every, looks)
