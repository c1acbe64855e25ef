"""Stepping a grid and turning its generations into rows. It reads and writes no store."""

import time
from collections.abc import Generator, Iterator
from typing import NamedTuple

from lifestore.engine import Grid
from lifestore.engine.reel import Reel
from lifestore.history.events import Event, Kind
from lifestore.history.pipeline import mapped_ahead
from lifestore.history.snapshots import snapshot_of, snapshots_of
from lifestore.storage.queries import Snapshot, size_of

# Closer than this, it is quicker to look at every generation than to leap between the kept ones.
_WORTH_LEAPING = 64
_LEAP_SECONDS = 0.1
# The generations looked at after a leap: enough to notice still lifes and blinkers.
_GLANCE = 3
# Enough work ahead to keep the cores busy through a commit.
_LEAD_BYTES, _LEAD_BATCHES = 3_000_000, 200


class Batch(NamedTuple):
    """The rows to keep, which end with the last generation, and the digests from `first` on."""

    rows: list[Snapshot]
    first: int
    digests: list[bytes]
    every: int

    def add_to(self, rows: list[Snapshot]) -> None:
        """Extend the rows of one event. The generation that was last until now may not be kept."""
        if rows and rows[-1].generation % self.every:
            rows.pop()
        rows += self.rows

    def lead(self) -> int:
        """How many batches like this one to work ahead."""
        return min(2 + _LEAD_BYTES // size_of(self.rows), _LEAD_BATCHES)


class Recording:
    """The generations after `start`, up to `last`. When all are taken, `grid` is the last one."""

    def __init__(self, world_id: int, grid: Grid, start: int, last: int, every: int) -> None:
        self.grid = grid
        self._world_id, self._start, self._last, self._every = world_id, start, last, every

    def batches(self) -> Generator[Batch, None, None]:
        return mapped_ahead(self._batch, self._reels(), most_ahead=Batch.lead)

    def _reels(self) -> Iterator[tuple[int, Reel]]:
        at, leap = self._start, min(1024, 8 + 500_000 // (len(self.grid.tiles) + 1))
        while at < self._last:
            stop = self._last
            if self._every >= _WORTH_LEAPING:
                stop = min(stop, (at // self._every + 1) * self._every, at + leap + _GLANCE)
                skipped, began = max(0, stop - at - _GLANCE), time.monotonic()
                self.grid, at = self.grid.step(skipped), at + skipped
                # Leaps are kept short enough for commits and for Ctrl-C.
                slow = time.monotonic() - began > _LEAP_SECONDS
                leap = skipped // 2 + 1 if slow else max(leap, 2 * skipped)
            for reel in self.grid.reels(stop - at):
                yield at + 1, reel
                at += len(reel)
            self.grid = self.grid.holding(reel.cells[len(reel) - 1])

    def _batch(self, numbered: tuple[int, Reel]) -> Batch:
        first, reel = numbered
        digests = reel.cells.digests()
        rows = snapshots_of(self._world_id, reel, digests, first, self._start, self._every)
        return Batch(rows, first, digests, self._every)


def replayed(world_id: int, grid: Grid, event: Event) -> tuple[Grid, list[Snapshot]]:
    """The grid that an event ends at, and the rows that it promises.

    Raises ValueError unless that grid is the one that the event names.
    """
    rows: list[Snapshot] = []
    if event.kind == Kind.EVOLVED:
        recording = Recording(world_id, grid, event.first - 1, event.generation, event.every)
        for batch in recording.batches():
            batch.add_to(rows)
        after = recording.grid
    else:
        after = event.applied(grid)
        if event.cells is not None:
            rows.append(snapshot_of(world_id, event.generation, after, grid))
    if (after.tiles.digest, after.population) != (event.digest, event.population):
        raise ValueError("the replay does not match the event")
    return after, rows
