"""What a recording is asked for, and the snapshots that it gives.

Each result ends with a row, so that the caller may commit after any. If that row is not at a
multiple of `every`, it is provisional: a commit keeps it for good, and otherwise the next result
replaces it. With `every=10`, results that end at 14 and 25 leave the rows [10, 14], and then
[10, 20, 25].
"""

from collections.abc import Callable
from typing import NamedTuple

from lifestore.engine import Grid
from lifestore.native.step_batch import StepBatch
from lifestore.storage import chain
from lifestore.storage.chain import Snapshot
from lifestore.worlds.ending_checks import EndingChecks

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


Encoding = Callable[[], Recorded]
"""The work of making snapshots of some generations that have been computed."""


class Stops(NamedTuple):
    """The generations of a world that need a row, after `start`.

    They are the multiples of `every`, those that are to be checked for an ending, and the `last`.
    """

    world: int
    start: int
    last: int
    every: int
    checks: EndingChecks | None = None

    def next_check(self, after: int) -> int:
        return self.checks.next(after) if self.checks else self.last + 1

    def next(self, after: int) -> int:
        next_multiple = (after // self.every + 1) * self.every
        return min(next_multiple, self.next_check(after), self.last)

    def snapshots_of_batch(self, batch: StepBatch, has_earlier_rows: bool = True) -> Recorded:
        """A row can be a difference only from an earlier row, and a skip leaves none to use."""
        grids = batch.grids
        digests = grids.digests()
        unbroken_since = self.start if has_earlier_rows else grids.last
        rows = chain.of_batch(self.world, batch, digests, unbroken_since, self.every)
        to_check = []
        due = self.next_check(grids.first - 1)
        while due <= grids.last:
            to_check.append((due, grids[due]))
            due = self.next_check(due)
        return Recorded(grids.last, rows, grids.first, digests, self.every, to_check)

    def snapshot_of_grid(self, generation: int, grid: Grid, before: Grid | None) -> Recorded:
        row = chain.whole_snapshot(self.world, generation, grid, before)
        to_check = [(generation, grid)] if self.next_check(generation - 1) == generation else []
        return Recorded(generation, [row], generation, [row.digest], self.every, to_check)
