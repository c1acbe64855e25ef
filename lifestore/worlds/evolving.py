"""Adding generations: commit as they come, watch for a repeat, and give way to other writers."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field

from lifestore.analysis.cycles import Cycle, CycleFinder
from lifestore.analysis.future import Future
from lifestore.engine import Grid, bulk
from lifestore.engine.limits import check_count
from lifestore.errors import LimitError
from lifestore.history.entries import Entry, Fingerprint
from lifestore.history.events import Cycled, Evolved
from lifestore.storage import chain
from lifestore.storage.chain import Snapshot
from lifestore.storage.world_rows import OvertakenError
from lifestore.worlds.reader import Reader
from lifestore.worlds.recording import Batch, Recording
from lifestore.worlds.timeline import Command

# A commit is due after any of these: the first bounds what a crash loses, the others memory.
_COMMIT_SECONDS = 0.8
_COMMIT_BYTES = 4_000_000
_COMMIT_DIGESTS = 8_000
# A run that a quicker writer keeps leaving behind makes its next few steps under the lock.
_DEFEATS_BEFORE_LOCKING = 2

Progress = Callable[[int, int], None]
"""Called now and then with the generations done and the bytes written so far."""


class _Draft:
    """The rows after `tip` that are computed and not yet committed."""

    def __init__(self, tip: Entry) -> None:
        self.tip = tip
        self.rows: list[Snapshot] = []
        self._bytes, self._deadline = 0, time.monotonic() + _COMMIT_SECONDS

    def add(self, batch: Batch) -> None:
        batch.add_to(self.rows)
        self._bytes += batch.bytes_kept

    @property
    def is_due(self) -> bool:
        return self._bytes > _COMMIT_BYTES or time.monotonic() > self._deadline


@dataclass
class Evolution:
    """One command's worth of steps. `done` counts those that are committed."""

    reader: Reader
    steps: int
    every: int = 1
    until_repeat: bool = False
    progress: Progress | None = None
    command: Command = field(default_factory=Command)
    done: int = 0
    written: int = 0

    def run(self) -> None:
        defeats = 0
        while self.done < self.steps:
            try:
                if defeats < _DEFEATS_BEFORE_LOCKING:
                    self._go_on(hurried=False)
                else:
                    with self.reader.rows.database.writing():
                        self._go_on(hurried=True)
            except OvertakenError:
                defeats += 1
            else:
                defeats = 0
                if self._draft.tip.cycle:
                    return

    def _go_on(self, hurried: bool) -> None:
        """Go on from the latest generation: to the end or, if hurried, to one early commit."""
        self._begin(tip := self.reader.rows.tip())
        last = check_count(tip.generation + self.steps - self.done, "A generation")
        if tip.cycle is None:
            self._record(tip.generation, last, hurried)
        elif not self.until_repeat:
            self._commit(tip.cycle)

    def _begin(self, tip: Entry) -> None:
        self._draft, self._finder = _Draft(tip), CycleFinder(self._grid, since=tip.last_edit)
        self._finder.watch(tip.generation, [tip.result.digest])
        self._future: Future | None = None

    def _record(self, start: int, last: int, hurried: bool) -> None:
        stepper, world = self.reader.stepper, self.reader.rows.id
        recording = Recording(stepper, world, self.reader.grid(start), start, last, self.every)
        try:
            with closing(recording.batches()) as batches:
                for batch in batches:
                    self._draft.add(batch)
                    self._finder.watch(batch.first, batch.digests)
                    reached = batch.rows[-1].generation
                    if self.progress and not hurried:
                        self.progress(self.steps - (last - reached), self.written)
                    full = self._draft.is_due or len(self._finder.seen) > _COMMIT_DIGESTS
                    if hurried or full or self._finder.repeat or reached == last:
                        self._commit(cycle := self._cycle())
                        if cycle or hurried:
                            return
        except LimitError:
            if self._draft.rows:
                self._commit(None)
            raise

    def _cycle(self) -> Cycle | None:
        if self._finder.repeat:
            return self._finder.cycle(*self._finder.repeat)
        # What follows a repeat is a repeat too, so only the last row need be looked up.
        last = self._draft.rows[-1]
        earlier = self.reader.timeline.generation_with(last.digest, self._draft.tip)
        if earlier is None:
            return None
        if bulk.digest(self._grid(earlier)) != last.digest:
            raise self.reader.rows.damaged(earlier, "it is indexed under another digest")
        return self._finder.cycle(earlier, last.generation)

    def _grid(self, generation: int) -> Grid:
        """Any generation, committed or not."""
        latest = self._draft.tip.generation
        if generation <= latest:
            return self.reader.grid(generation)
        self._future = self._future or Future(self.reader.grid(latest), self.reader.stepper, latest)
        return self._future[generation]

    def _fingerprint(self, generation: int) -> Fingerprint:
        for row in reversed(self._draft.rows):
            if row.generation == generation:
                return Fingerprint(row.population, row.digest)
        return Fingerprint.of(self._grid(generation))

    def _commit(self, cycle: Cycle | None) -> None:
        while True:
            try:
                return self._append(cycle)
            except OvertakenError:
                if not self._catch_up():
                    raise

    def _catch_up(self) -> bool:
        """If another writer has only stepped part of the same way, keep the rest of the draft."""
        draft, tip = self._draft, self.reader.rows.tip()
        rows = [row for row in draft.rows if row.generation > tip.generation]
        if tip.last_edit != draft.tip.last_edit or tip.cycle or not rows:
            return False
        draft.tip, draft.rows, self._future = tip, rows, None
        if rows[0].base is not None:  # The other writer may not have stored that base.
            before, grid = self._grid(tip.generation), self._grid(rows[0].generation)
            rows[0] = chain.whole(self.reader.rows.id, rows[0].generation, grid, before)
        return True

    def _append(self, cycle: Cycle | None) -> None:
        """Append the draft and, in a cycle, the steps that are still owed."""
        tip, rows, entries = self._draft.tip, self._draft.rows, []
        start = tip.generation
        if cycle and self.every == 1:
            rows = [row for row in rows if row.generation <= cycle.end]
        if rows:
            end = rows[-1].generation
            tip = self.command.entry(tip, Evolved(end - start, self.every), self._fingerprint(end))
            entries.append(tip)
        if cycle:
            end = tip.generation if self.until_repeat else start + self.steps - self.done
            result = self._fingerprint(cycle.first_like(end))
            tip = self.command.entry(tip, Cycled(end - tip.generation, cycle), result)
            entries.append(tip)
        self.reader.rows.append(entries, rows)
        self.done += tip.generation - start
        self.written += chain.size_of(rows)
        self._begin(tip)
