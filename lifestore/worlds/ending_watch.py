"""Noticing that a world which is evolving has come to an ending. There are three ways.

1. Two generations of one draft have the same digest. That shows a short cycle at once.
2. At a commit, the draft's last digest is looked up among the stored generations. That shows a
   cycle which is longer than a draft.
3. At a few generations, which `ending_checks` chooses, the world is analysed. Only that can show
   an escape, since a world whose ships fly away never repeats.
"""

from collections.abc import Callable
from contextlib import suppress

from lifestore.analysis.fate.cycles import CycleFinder
from lifestore.analysis.fate.trajectory import Trajectory
from lifestore.engine import Grid
from lifestore.engine.grid import digest_of
from lifestore.errors import LimitError
from lifestore.history.entries import Entry
from lifestore.storage.chain import Snapshot
from lifestore.storage.reader import Reader
from lifestore.worlds.ending_checks import EndingChecks
from lifestore.worlds.recorded import Recorded


class EndingWatch:
    """Watches the generations of one draft, which follow `tip`, until it knows their `ending`."""

    def __init__(
        self, reader: Reader, tip: Entry, grid_at: Callable[[int], Grid], checks: EndingChecks
    ) -> None:
        self.ending = tip.ending
        self._reader, self._tip, self._grid_at = reader, tip, grid_at
        self._checks = checks
        self._finder = CycleFinder(grid_at, since=tip.last_edit)
        self._finder.watch(tip.generation, [tip.result.digest])

    @property
    def has_news(self) -> bool:
        """Whether it has found an ending that the store does not have yet."""
        return self.ending != self._tip.ending

    def watch(self, recorded: Recorded) -> None:
        if self.ending:
            return
        self._finder.watch(recorded.first, recorded.digests)
        if self._finder.repeat:
            self.ending = self._finder.cycle(*self._finder.repeat)
        for generation, grid in recorded.to_check:
            trajectory = Trajectory(grid, self._reader.stepper, generation, past=self._grid_at)
            # A check looks ahead. If it meets a limit, the run will report that when it gets there.
            with suppress(LimitError):
                self.ending = self.ending or self._checks.ending(trajectory)

    def look_among_stored(self, last: Snapshot) -> None:
        """What follows a repeat is a repeat too, so only the last row need be looked up."""
        timeline = self._reader.timeline
        earlier = None if self.ending else timeline.generation_with(last.digest, self._tip)
        if earlier is None:
            return
        if digest_of(self._grid_at(earlier)) != last.digest:
            raise self._reader.rows.damaged(earlier, "it is indexed under another digest")
        self.ending = self._finder.cycle(earlier, last.generation)
