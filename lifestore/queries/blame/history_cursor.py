"""A world's history, for a question that moves through it either way, a little at a time."""

from bisect import bisect_left, bisect_right

from lifestore.engine import Grid, Region
from lifestore.engine.frames import Frames
from lifestore.engine.grid import nbytes
from lifestore.history.events import Edited, Forked
from lifestore.queries.segments import Segment
from lifestore.queries.walk import Progress, part_of, walk
from lifestore.storage.reader import Reader
from lifestore.storage.timeline import Timeline

# Reading a generation costs as much as many steps, so ever longer ranges are walked from one.
_FIRST_LENGTH, _LONGEST, _MOST_BYTES = 64, 4096, 16_000_000
# What is followed moves, so more is walked than is asked for.
_MARGIN = 256


class HistoryCursor:
    """Its clock counts steps. That is the generation, less the edits that took no step."""

    def __init__(self, reader: Reader, progress: Progress | None) -> None:
        self.reader, self._progress = reader, progress
        self.blank = reader.timeline.setup.blank
        self.latest = reader.rows.tip().generation
        self.edits = reader.timeline.edits(1, self.latest)
        self._stepless = [edit for edit in self.edits if not _is_a_step(reader.timeline, edit)]
        self._walked: Frames | None = None
        self._covered: Region | None = None
        self._length = _FIRST_LENGTH

    def clock(self, generation: int) -> int:
        return generation - bisect_right(self._stepless, generation)

    def is_edit(self, generation: int) -> bool:
        return bisect_left(self.edits, generation) < bisect_right(self.edits, generation)

    def is_a_step(self, generation: int) -> bool:
        return self.clock(generation) > self.clock(generation - 1)

    def changed_by_hand(self, edit: int) -> Grid:
        before = self.reader.stepper.step(self.reader.grid(edit - 1), int(self.is_a_step(edit)))
        return self.reader.grid(edit) ^ before

    def report(self, generation: int) -> None:
        if self._progress:
            self._progress(generation)

    def frames(self, segment: Segment, start: int, goal: int, region: Region) -> Frames:
        """Generations of a piece from `start` towards a goal: at least two, and perhaps all.

        The cells outside the region may be missing or wrong.
        """
        second = start + (goal > start) - (goal < start)
        frames = self._walked
        if self._covered and not self._covered.holds(region):
            frames, self._length = None, max(self._length // 4, _FIRST_LENGTH)
        if not (
            frames and frames.first <= min(start, second) and max(start, second) <= frames.last
        ):
            self._covered = self._widened(region)
            frames = self._walked = self._walk(segment, start, goes_back=goal < start)
        self.report(start)
        first, last = sorted((start, goal))
        return frames.between(max(first, frames.first), min(last, frames.last))

    def _widened(self, region: Region) -> Region | None:
        """None stands for the whole world."""
        wider, size = region.grown(_MARGIN), self.blank.size
        return None if size and wider.width >= size.width and wider.height >= size.height else wider

    def _walk(self, segment: Segment, start: int, goes_back: bool) -> Frames:
        room = _MOST_BYTES // max(nbytes(part_of(self.reader, start, self._covered)), 1)
        length, self._length = max(min(self._length, room), 1), min(2 * self._length, _LONGEST)
        first, last = (start - length, start) if goes_back else (start, start + length)
        first, last = max(first, segment.first), min(last, segment.last)
        return Frames.joined(list(walk(self.reader, first, last, region=self._covered)))


def _is_a_step(timeline: Timeline, generation: int) -> bool:
    """A fork's edit replaces a generation of its parent, and is a step if that was."""
    event = timeline.event_range(generation).entry.event
    if isinstance(event, Forked):
        return _is_a_step(Timeline(timeline.rows_of(event.parent)), generation)
    return not isinstance(event, Edited) or event.note.stepped
