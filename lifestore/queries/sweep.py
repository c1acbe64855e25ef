"""A world's history, for a question that moves through it either way, a little at a time."""

from bisect import bisect_left, bisect_right

from lifestore.engine import Grid
from lifestore.engine.grid import weight
from lifestore.engine.stack import GridStack
from lifestore.history.events import Edited, Forked
from lifestore.queries.pieces import Piece
from lifestore.queries.walk import Progress, walk
from lifestore.reading.reader import Reader
from lifestore.reading.timeline import Timeline

# Reading a generation costs as much as many steps, so ever longer ranges are walked from one.
_FIRST_LENGTH, _LONGEST, _MOST_BYTES = 64, 4096, 16_000_000


class Sweep:
    """Its clock counts steps. That is the generation, less the edits that took no step."""

    def __init__(self, reader: Reader, progress: Progress | None) -> None:
        self.reader, self._progress = reader, progress
        self.blank = reader.timeline.setup.blank
        self.latest = reader.rows.tip().generation
        self.edits = reader.timeline.edits(1, self.latest)
        self._held = [edit for edit in self.edits if not _is_a_step(reader.timeline, edit)]
        self._walked: GridStack | None = None
        self._length = _FIRST_LENGTH

    def clock(self, generation: int) -> int:
        return generation - bisect_right(self._held, generation)

    def is_edit(self, generation: int) -> bool:
        return bisect_left(self.edits, generation) < bisect_right(self.edits, generation)

    def is_a_step(self, generation: int) -> bool:
        return self.clock(generation) > self.clock(generation - 1)

    def changed_by_hand(self, edit: int) -> Grid:
        before = self.reader.stepper.step(self.reader.grid(edit - 1), int(self.is_a_step(edit)))
        return self.reader.grid(edit) ^ before

    def stack(self, piece: Piece, start: int, goal: int) -> GridStack:
        """Generations of a piece from `start` towards a goal: at least two, and perhaps all."""
        second = start + (goal > start) - (goal < start)
        stack = self._walked
        if not (stack and stack.first <= min(start, second) and max(start, second) <= stack.last):
            stack = self._walked = self._walk(piece, start, goes_back=goal < start)
        if self._progress:
            self._progress(start)
        first, last = sorted((start, goal))
        return stack.between(max(first, stack.first), min(last, stack.last))

    def _walk(self, piece: Piece, start: int, goes_back: bool) -> GridStack:
        room = _MOST_BYTES // max(weight(self.reader.grid(start)), 1)
        length, self._length = max(min(self._length, room), 1), min(2 * self._length, _LONGEST)
        first, last = (start - length, start) if goes_back else (start, start + length)
        stacks = walk(self.reader, max(first, piece.first), min(last, piece.last))
        return GridStack.joined(list(stacks))


def _is_a_step(timeline: Timeline, generation: int) -> bool:
    """A fork's edit replaces a generation of its parent, and is a step if that was."""
    event = timeline.span(generation).entry.event
    if isinstance(event, Forked):
        return _is_a_step(Timeline(timeline.rows_of(event.parent)), generation)
    return not isinstance(event, Edited) or event.note.stepped
