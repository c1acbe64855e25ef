"""The generations that a run has computed and not yet committed, and how they are committed."""

import time
from collections.abc import Callable
from functools import cache

from lifestore.analysis.fate.trajectory import Trajectory
from lifestore.engine import Grid
from lifestore.history.endings import Cycle, Ending, first_like
from lifestore.history.entries import Entry, Signature
from lifestore.history.events import Evolved
from lifestore.storage import chain
from lifestore.storage.chain import Snapshot
from lifestore.storage.reader import Reader
from lifestore.storage.world_rows import OvertakenError
from lifestore.worlds.ending_checks import EndingChecks
from lifestore.worlds.ending_watch import EndingWatch
from lifestore.worlds.entry_maker import EntryMaker
from lifestore.worlds.goal import Goal
from lifestore.worlds.other_writers import rebased
from lifestore.worlds.recorded import Recorded
from lifestore.worlds.thinning import Thinning

# A larger draft means fewer commits, and takes more memory.
_MOST_BYTES, _MOST_DIGESTS = 4_000_000, 8_000


class Draft:
    """`snapshots` in memory. They follow `tip`, the latest entry that the run has seen."""

    def __init__(
        self, reader: Reader, tip: Entry, goal: Goal, thinning: Thinning, checks: EndingChecks
    ) -> None:
        self.snapshots: list[Snapshot] = []
        self._reader, self._tip, self._goal, self._thinning = reader, tip, goal, thinning
        self._bytes = self._digests = 0
        self._deadline = time.monotonic() + thinning.commit_seconds
        self._grid = _grids_from(reader, tip.generation)
        self._watch = EndingWatch(reader, tip, self._grid, checks)

    def add(self, recorded: Recorded) -> None:
        recorded.add_to(self.snapshots)
        self._bytes += recorded.bytes_kept
        self._digests += len(recorded.digests)
        self._watch.watch(recorded)

    @property
    def is_due(self) -> bool:
        """Whether it is large enough or old enough to be committed, or has come to an ending."""
        is_full = self._bytes > _MOST_BYTES or self._digests > _MOST_DIGESTS
        return is_full or time.monotonic() > self._deadline or self._watch.has_news

    def commit(self, maker: EntryMaker) -> Entry:
        """Append the snapshots with their event, in one transaction. Returns the new tip.

        Raises OvertakenError, and writes nothing, if another writer has made them useless.
        """
        world = self._reader.rows
        while True:
            entries = self._entries(maker)
            try:
                world.append(entries, self.snapshots)
                break
            except OvertakenError:
                tip = world.tip()
                self.snapshots = rebased(self._reader, self.snapshots, self._tip, tip)
                self._tip = tip
        self._goal.steps_done += entries[-1].generation - self._tip.generation
        self._thinning.note_commit(chain.size_of(self.snapshots))
        return entries[-1]

    def _entries(self, maker: EntryMaker) -> list[Entry]:
        """One for the steps, and one for an ending that is new or stands for the rest."""
        tip, every, ending = self._tip, self._thinning.every, self._watch.ending
        stops_at_ending = self._goal.until_repeat or self.skips_rest
        if ending and stops_at_ending and every == 1:  # So that the same is stored in every run.
            self.snapshots = [row for row in self.snapshots if row.generation <= ending.end]
        entries = []
        if self.snapshots:
            last = self.snapshots[-1].generation
            event = Evolved(last - tip.generation, every, tip.ending)
            tip = maker.entry(tip, event, self._signature(last))
            entries.append(tip)
        if ending and (self._watch.has_news or self.skips_rest):
            entries.append(self._entry_for(ending, tip, maker))
        return entries

    def _signature(self, generation: int) -> Signature:
        for row in reversed(self.snapshots):
            if row.generation == generation:
                return Signature(row.figures[0], row.digest)
        return Signature.of(self._grid(generation))

    # Only for a world that repeats or has settled

    def look_for_stored_cycle(self) -> None:
        self._watch.look_among_stored(self.snapshots[-1])

    def forget_ending(self) -> None:
        self._watch.ending = None

    @property
    def skips_rest(self) -> bool:
        """Whether one event with no snapshots is to stand for all the steps that remain."""
        ending = self._watch.ending
        if ending is None or self._goal.until_repeat:
            return False
        start = max(ending.end, self._tip.generation)
        return not self._thinning.stores_rest(start, self._goal.last_after(self._tip))

    def _entry_for(self, ending: Ending, before: Entry, maker: EntryMaker) -> Entry:
        if not self.skips_rest:
            return maker.entry(before, Evolved(0, every=None, ending=ending), before.result)
        last = self._goal.last_after(self._tip)
        if isinstance(ending, Cycle):
            result = self._signature(first_like(ending, last))
        else:
            result = Signature.of(self._reader.decomposition(ending, self._grid).at(last))
        rest = Evolved(last - before.generation, every=None, ending=ending)
        return maker.entry(before, rest, result)


def _grids_from(reader: Reader, latest: int) -> Callable[[int], Grid]:
    """Any generation: read from the store up to the `latest`, and stepped from there after it."""

    @cache
    def later() -> Trajectory:  # Most drafts never need it.
        return Trajectory(reader.grid(latest), reader.stepper, latest)

    return lambda number: reader.grid(number) if number <= latest else later()[number]
