"""Stepping a grid and turning its generations into rows. It reads and writes no store."""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from lifestore.engine import Grid, bulk
from lifestore.engine.limits import MAX_GENERATION
from lifestore.engine.reel import Reel
from lifestore.engine.stepping import Stepper
from lifestore.errors import LimitError
from lifestore.storage import chain
from lifestore.storage.chain import Snapshot
from lifestore.worlds.working_ahead import mapped_ahead

# Closer than this, it is quicker to look at every generation than to leap between the kept ones.
_WORTH_LEAPING = 64
_LEAP_SECONDS = 0.1
# The first leap steps about so many bytes of cells in all.
_FIRST_LEAP_BYTES = 256_000_000
# The generations looked at after a leap: enough to notice still lifes and blinkers.
_GLANCE = 3
# Enough work ahead to keep the cores busy through a commit.
_LEAD_BYTES, _LEAD_BATCHES = 3_000_000, 200


class Batch(NamedTuple):
    """The rows to keep, which end with the last generation, and the digests from `first` on.

    `looks` are the generations in it that are due to be looked at, which all have rows.
    """

    rows: list[Snapshot]
    first: int
    digests: list[bytes]
    every: int
    looks: list[tuple[int, Grid]]

    def add_to(self, rows: list[Snapshot]) -> None:
        """Extend the rows of one event. The generation that was last until now may not be kept."""
        if rows and rows[-1].generation % self.every:
            rows.pop()
        rows += self.rows

    @property
    def bytes_kept(self) -> int:
        return chain.size_of([row for row in self.rows if row.generation % self.every == 0])

    def lead(self) -> int:
        """How many batches like this one to work ahead."""
        return min(2 + _LEAD_BYTES // chain.size_of(self.rows), _LEAD_BATCHES)


@dataclass
class Recording:
    """The generations after `start`, up to `last`. When all are taken, `grid` is the last one."""

    stepper: Stepper
    world: int
    grid: Grid
    start: int
    last: int
    every: int
    next_look: Callable[[int], int] = lambda _after: MAX_GENERATION + 1

    def batches(self) -> Generator[Batch, None, None]:
        return mapped_ahead(self._batch, self._reels(), self.stepper.threads, Batch.lead)

    def _reels(self) -> Iterator[tuple[int, Reel]]:
        at, leap = self.start, min(1024, 8 + _FIRST_LEAP_BYTES // (bulk.weight(self.grid) + 1))
        while at < self.last:
            stop = self.last if self.every == 1 else min(self.last, self.next_look(at))
            if self.every >= _WORTH_LEAPING:
                stop = min(stop, (at // self.every + 1) * self.every, at + leap + _GLANCE)
                skipped, began = max(0, stop - at - _GLANCE), time.monotonic()
                with suppress(LimitError):  # The reels then get as near to the limit as can be.
                    self.grid, at = self.stepper.step(self.grid, skipped), at + skipped
                # Leaps are kept short enough for commits and for Ctrl-C.
                slow = time.monotonic() - began > _LEAP_SECONDS
                leap = skipped // 2 + 1 if slow else max(leap, 2 * skipped)
            for reel in self.stepper.reels(self.grid, stop - at):
                yield at + 1, reel
                at += len(reel)
            self.grid = reel[-1]

    def _batch(self, numbered: tuple[int, Reel]) -> Batch:
        first, reel = numbered
        digests = reel.cells.digests()
        rows = chain.of_reel(self.world, reel, digests, first, self.start, self.every)
        looks, due = [], first - 1
        while (due := self.next_look(due)) < first + len(reel):
            looks.append((due, reel[due - first]))
        return Batch(rows, first, digests, self.every, looks)
