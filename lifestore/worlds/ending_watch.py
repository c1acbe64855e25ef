"""Noticing that a world which is evolving has come to an ending. There are three ways.

1. Two generations of one draft have the same digest. That shows a short cycle at once.
2. At a commit, the draft's last digest is looked up among the stored generations. That shows a
   cycle which is longer than a draft.
3. At a few generations, which `ending_checks` chooses, the world is analysed. Only that can show
   an escape, since a world whose ships fly away never repeats.
"""

from contextlib import suppress

from lifestore.analysis.fate.cycles import CycleFinder
from lifestore.analysis.fate.trajectory import Trajectory
from lifestore.engine.grid import digest_of
from lifestore.errors import LimitError
from lifestore.history.endings import Cycle, Ending
from lifestore.storage.reader import Reader
from lifestore.worlds.draft import Draft
from lifestore.worlds.ending_checks import EndingChecks
from lifestore.worlds.recording import Recorded

# More digests in memory mean fewer commits.
_MOST_DIGESTS = 8_000


class EndingWatch:
    """Watches the generations of one draft."""

    def __init__(self, reader: Reader, draft: Draft) -> None:
        self._reader, self._draft = reader, draft
        self._finder = CycleFinder(draft.grid, since=draft.tip.last_edit)
        self._finder.watch(draft.tip.generation, [draft.tip.result.digest])

    @property
    def is_full(self) -> bool:
        """Whether it holds so many digests that the draft should be committed."""
        return len(self._finder.seen) > _MOST_DIGESTS

    def watch(self, recorded: Recorded, checks: EndingChecks) -> Ending | None:
        """Take in the generations that were just added to the draft. Returns any ending in them."""
        self._finder.watch(recorded.first, recorded.digests)
        if self._finder.repeat:
            return self._finder.cycle(*self._finder.repeat)
        for generation, grid in recorded.to_check:
            trajectory = Trajectory(grid, self._reader.stepper, generation, past=self._draft.grid)
            # A check looks ahead. If it meets a limit, the run will report that when it gets there.
            with suppress(LimitError):
                if ending := checks.ending(trajectory):
                    return ending
        return None

    def cycle_with_stored(self) -> Cycle | None:
        """The cycle, if the draft repeats a generation that is already stored."""
        # What follows a repeat is a repeat too, so only the last row need be looked up.
        last = self._draft.rows[-1]
        earlier = self._reader.timeline.generation_with(last.digest, self._draft.tip)
        if earlier is None:
            return None
        if digest_of(self._draft.grid(earlier)) != last.digest:
            raise self._reader.rows.damaged(earlier, "it is indexed under another digest")
        return self._finder.cycle(earlier, last.generation)
