"""Adding generations: commit as they come, watch for a repeat, and give way to other writers."""

import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass

from lifestore.engine import Grid
from lifestore.engine.limits import check_count
from lifestore.errors import LimitError
from lifestore.history.cycles import exact_cycle
from lifestore.history.events import Cycle, End, Event, Kind
from lifestore.history.reader import Reader, damaged
from lifestore.history.recording import Batch, Recording
from lifestore.history.timeline import OvertakenError
from lifestore.storage.queries import Snapshot, size_of

# A commit is due after any of these: the first bounds what a crash loses, the others memory.
_COMMIT_SECONDS = 0.8
_COMMIT_BYTES = 4_000_000
_COMMIT_DIGESTS = 8_000

Progress = Callable[[int, int], None]
"""Called now and then with the generations done and the bytes written so far."""


class _Pending:
    """The generations after `tip` that are computed and not yet committed."""

    def __init__(self, reader: Reader, tip: Event) -> None:
        self.tip = tip
        self.rows: list[Snapshot] = []
        self._reader = reader
        self._seen = {tip.digest: tip.generation}
        self._repeat: tuple[int, int] | None = None
        self._recomputed: dict[int, Grid] = {}
        self._bytes, self._deadline = 0, time.monotonic() + _COMMIT_SECONDS

    def add(self, batch: Batch) -> None:
        batch.add_to(self.rows)
        self._bytes += size_of([row for row in batch.rows if row.generation % batch.every == 0])
        for generation, digest in enumerate(batch.digests, batch.first):
            if (earlier := self._seen.setdefault(digest, generation)) != generation:
                self._repeat = earlier, generation
                break

    @property
    def is_due(self) -> bool:
        full = self._bytes > _COMMIT_BYTES or len(self._seen) > _COMMIT_DIGESTS
        return full or self._repeat is not None or time.monotonic() > self._deadline

    def cycle(self) -> Cycle | None:
        repeat, last, timeline = self._repeat, self.rows[-1], self._reader.timeline
        if repeat is None:
            # What follows a repeat is a repeat too, so only the last row need be looked up.
            earlier = timeline.generation_with(last.digest, self.tip)
            if earlier is None:
                return None
            if self.end_at(earlier).digest != last.digest:
                raise damaged(timeline, earlier, "it is indexed under another digest")
            repeat = earlier, last.generation
        return exact_cycle(lambda number: self.end_at(number).digest, self.tip.since, *repeat)

    def end_at(self, generation: int) -> End:
        """The population and digest of a generation, committed or not."""
        if generation <= self.tip.generation:
            return End.at(generation, self._reader.grid(generation))
        if row := next((row for row in reversed(self.rows) if row.generation == generation), None):
            return End(generation, row.population, row.digest)
        known = max((n for n in self._recomputed if n <= generation), default=self.tip.generation)
        grid = self._recomputed.get(known) or self._reader.grid(known)
        self._recomputed[generation] = grid = grid.step(generation - known)
        return End.at(generation, grid)


@dataclass
class Evolution:
    """One command's worth of steps. `done` counts those that are committed."""

    reader: Reader
    command: str
    steps: int
    every: int
    until_repeat: bool
    progress: Progress
    done: int = 0
    written: int = 0

    def run(self) -> None:
        while self.done < self.steps:
            pending = _Pending(self.reader, self.reader.timeline.tip())
            last = check_count(pending.tip.generation + self.steps - self.done, "A generation")
            with suppress(OvertakenError):
                if pending.tip.cycle is None:
                    self._record(pending, last)
                elif not self.until_repeat:
                    self._commit(pending, pending.tip.cycle)
                return

    def _record(self, pending: _Pending, last: int) -> None:
        start = pending.tip.generation
        grid = self.reader.grid(start)
        recording = Recording(self.reader.timeline.id, grid, start, last, self.every)
        try:
            with closing(recording.batches()) as batches:
                for batch in batches:
                    pending.add(batch)
                    reached = pending.rows[-1].generation
                    self.progress(self.steps - (last - reached), self.written)
                    if pending.is_due or reached == last:
                        pending = _Pending(self.reader, self._commit(pending, pending.cycle()))
                        if pending.tip.cycle:
                            return
        except LimitError:
            if pending.rows:
                self._commit(pending, None)
            raise

    def _commit(self, pending: _Pending, cycle: Cycle | None) -> Event:
        """Append the pending rows and, in a cycle, the steps that are still owed."""
        tip, rows, events = pending.tip, pending.rows, []
        if cycle and self.every == 1:
            rows = [row for row in rows if row.generation <= cycle.end]
        if rows:
            end = pending.end_at(rows[-1].generation)
            tip = Event.after(tip, Kind.EVOLVED, self.command, end, {"every": self.every})
            events.append(tip)
        if cycle:
            owed = pending.tip.generation + self.steps - self.done
            generation = tip.generation if self.until_repeat else owed
            end = pending.end_at(cycle.twin(generation))._replace(generation=generation)
            tip = Event.after(tip, Kind.CYCLED, self.command, end, cycle._asdict())
            events.append(tip)
        self.reader.timeline.append(events, rows)
        self.done += tip.generation - pending.tip.generation
        self.written += size_of(rows)
        return tip
