"""Adding generations: commit as they come, watch for a repeat, and give way to other writers."""

import time
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass

from lifestore.engine.grid import check_steps
from lifestore.errors import LimitError
from lifestore.history.cycles import exact_cycle
from lifestore.history.events import Cycle, End, Event, Kind
from lifestore.history.reader import Reader
from lifestore.history.recording import Batch, Recording
from lifestore.history.timeline import OvertakenError
from lifestore.storage.queries import Snapshot, size_of

# A commit is due after any of these: the first bounds what a crash loses, the others memory.
_COMMIT_SECONDS = 0.8
_COMMIT_BYTES = 4_000_000
_COMMIT_DIGESTS = 8_000

Progress = Callable[[int, int], None]
"""Called now and then with the generations done and the bytes written so far."""

_Repeat = tuple[int, int]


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
            tip = self.reader.timeline.tip()
            check_steps(tip.generation + self.steps - self.done)
            with suppress(OvertakenError):
                if tip.cycle is None:
                    self._record(tip)
                elif not self.until_repeat:
                    self._go_round(tip, tip.cycle)
                return

    def _record(self, tip: Event) -> None:
        timeline, last = self.reader.timeline, tip.generation + self.steps - self.done
        grid = self.reader.grid(tip.generation)
        recording = Recording(timeline.id, grid, tip.generation, last, self.every)
        with closing(recording.batches()) as batches:
            while tip.generation < last:
                rows: list[Snapshot] = []
                try:
                    repeat = self._gather(rows, batches, tip, last)
                except LimitError:
                    if rows:
                        self._commit(tip, rows)
                    raise
                repeat = self._first_repeat(tip, rows, repeat)
                tip = self._commit(tip, rows)
                if repeat:
                    self._go_round(tip, exact_cycle(self.reader, tip.since, *repeat))
                    return

    def _gather(
        self, rows: list[Snapshot], batches: Iterator[Batch], tip: Event, last: int
    ) -> _Repeat | None:
        """Fill `rows` until a commit is due, or until a generation repeats one since `tip`."""
        seen, size, due = {tip.digest: tip.generation}, 0, time.monotonic() + _COMMIT_SECONDS
        for batch in batches:
            batch.add_to(rows)
            for generation, digest in enumerate(batch.digests, batch.first):
                if (earlier := seen.setdefault(digest, generation)) != generation:
                    return earlier, generation
            self.progress(self.done + generation - tip.generation, self.written)
            size += size_of(batch.rows[:-1] if generation % self.every else batch.rows)
            full = size > _COMMIT_BYTES or len(seen) > _COMMIT_DIGESTS
            if generation == last or full or time.monotonic() > due:
                break
        return None

    def _first_repeat(
        self, tip: Event, rows: list[Snapshot], repeat: _Repeat | None
    ) -> _Repeat | None:
        """Look for a repeat in the store too. If every row is kept, those after it are dropped."""

        def stored_twin(row: Snapshot) -> int | None:
            return self.reader.timeline.generation_with(row.digest, tip)

        if repeat and self.every == 1:
            del rows[repeat[1] - tip.generation :]
        # What follows a repeat is a repeat too, so the last row tells whether there is any.
        if stored_twin(rows[-1]) is None:
            return repeat
        if self.every == 1:
            del rows[bisect_left(rows, True, key=lambda row: stored_twin(row) is not None) + 1 :]
        earlier = stored_twin(rows[-1])
        return repeat if earlier is None else (earlier, rows[-1].generation)

    def _commit(self, tip: Event, rows: list[Snapshot]) -> Event:
        end = End(rows[-1].generation, rows[-1].population, rows[-1].digest)
        event = Event.after(tip, Kind.EVOLVED, self.command, end, {"every": self.every})
        self.reader.timeline.append(event, rows)
        self.done += event.steps
        self.written += size_of(rows)
        return event

    def _go_round(self, tip: Event, cycle: Cycle) -> None:
        """Record the cycle, and take the steps that are still owed within it."""
        generation = tip.generation + (0 if self.until_repeat else self.steps - self.done)
        end = End.at(generation, self.reader.grid(cycle.twin(generation)))
        event = Event.after(tip, Kind.CYCLED, self.command, end, cycle._asdict())
        self.reader.timeline.append(event)
