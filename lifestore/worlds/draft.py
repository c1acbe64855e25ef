"""The generations that a run has computed and not yet committed, and how they are committed."""

import time

from lifestore.analysis.fate.trajectory import Trajectory
from lifestore.engine import Grid
from lifestore.history.endings import Cycle, Ending
from lifestore.history.entries import Entry, Signature
from lifestore.history.events import Evolved, event_after_ending
from lifestore.storage import chain
from lifestore.storage.chain import Snapshot
from lifestore.storage.reader import Reader
from lifestore.worlds.entry_maker import EntryMaker
from lifestore.worlds.recording import Recorded

# A larger draft means fewer commits, and takes more memory.
_MOST_BYTES, _MOST_ROWS = 4_000_000, 8_000


class Draft:
    """Snapshot `rows` in memory. They follow `tip`, the latest entry that the run has seen."""

    def __init__(self, reader: Reader, tip: Entry, commit_seconds: float) -> None:
        self.tip = tip
        self.rows: list[Snapshot] = []
        self._reader = reader
        self._bytes = 0
        self._deadline = time.monotonic() + commit_seconds
        self._after_tip: Trajectory | None = None

    def add(self, recorded: Recorded) -> None:
        recorded.add_to(self.rows)
        self._bytes += recorded.bytes_kept

    @property
    def is_due(self) -> bool:
        """Whether it is large enough, or old enough, to be committed."""
        is_full = self._bytes > _MOST_BYTES or len(self.rows) > _MOST_ROWS
        return is_full or time.monotonic() > self._deadline

    def drop_after(self, generation: int) -> None:
        self.rows = [row for row in self.rows if row.generation <= generation]

    def grid(self, generation: int) -> Grid:
        """Any generation: read from the store up to the tip, and stepped from there after it."""
        latest = self.tip.generation
        if generation <= latest:
            return self._reader.grid(generation)
        if self._after_tip is None:
            self._after_tip = Trajectory(self._reader.grid(latest), self._reader.stepper, latest)
        return self._after_tip[generation]

    def commit(
        self, maker: EntryMaker, every: int, ending: Ending | None, ending_goes_to: int | None
    ) -> tuple[Entry, int]:
        """Append the rows as one event. Returns the new tip, and the bytes of the rows.

        An `ending` is a second event in the same transaction. It takes the world on to generation
        `ending_goes_to`, if that is given, and needs no rows. Raises OvertakenError, and writes
        nothing, if `tip` is no longer the world's latest entry.
        """
        tip, rows = self.tip, self.rows
        entries = []
        if rows:
            end = rows[-1].generation
            steps, known = end - tip.generation, tip.ending
            event = event_after_ending(steps, known, every) if known else Evolved(steps, every)
            tip = maker.entry(tip, event, self._signature(end))
            entries.append(tip)
        if ending:
            end = tip.generation if ending_goes_to is None else ending_goes_to
            result = tip.result if end == tip.generation else self._signature_after(ending, end)
            tip = maker.entry(tip, event_after_ending(end - tip.generation, ending), result)
            entries.append(tip)
        self._reader.rows.append(entries, rows)
        return tip, chain.size_of(rows)

    def rebase(self, tip: Entry) -> bool:
        """Follow a tip that another writer has committed, and say whether that was possible.

        It is if the other has only taken some of the same steps, whose rows the draft then drops.
        """
        later_rows = [row for row in self.rows if row.generation > tip.generation]
        was_edited = tip.last_edit != self.tip.last_edit
        if was_edited or tip.ending or not later_rows:
            return False
        self.tip, self.rows, self._after_tip = tip, later_rows, None
        first = self.rows[0]
        if first.base is not None:  # It is a difference from a row that the other may have skipped.
            before, grid = self.grid(tip.generation), self.grid(first.generation)
            self.rows[0] = chain.whole_snapshot(
                self._reader.rows.id, first.generation, grid, before
            )
        return True

    def _signature(self, generation: int) -> Signature:
        for row in reversed(self.rows):
            if row.generation == generation:
                return Signature(row.figures[0], row.digest)
        return Signature.of(self.grid(generation))

    def _signature_after(self, ending: Ending, generation: int) -> Signature:
        """The signature of a generation that follows from an ending, without stepping to it."""
        if isinstance(ending, Cycle):
            return self._signature(ending.first_like(generation))
        decomposition = self._reader.decomposition(ending, self.grid)
        return Signature.of(decomposition.at(generation))
