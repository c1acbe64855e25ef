"""Telling the objects that took part in a birth from those that were only close by.

One that is broken as soon as the traced cells reach it took part. For any other, the light cone is
run again without it, and it is a bystander if the birth goes just the same.

A soup's story reaches back for thousands of generations, which would be too many to run again for
each object. So a rerun stops after `RERUN_STEPS`. If that is before the birth, the object is a
bystander only if it still stands then, and nothing else has changed.
"""

from collections.abc import Collection
from typing import NamedTuple

from lifestore.analysis.objects.tracks import Track, with_halo, wrapped_grid
from lifestore.engine import Grid
from lifestore.engine.frames import Frames
from lifestore.engine.transforms import light_cone
from lifestore.queries.blame.history_cursor import HistoryCursor

# A longer rerun can clear more objects as bystanders, but its light cone is far larger.
RERUN_STEPS = 128
# An object that a reaction breaks seldom stands for longer than this after they have come near.
STEPS_TO_BREAK = 8


class Meeting(NamedTuple):
    """An object that a trace `met` in a generation, after which it kept apart for a period."""

    track: Track
    met: int
    life: range

    @property
    def contact(self) -> int:
        """The generation in which it was about to come near the traced cells."""
        return min(self.met + self.track.repeat.period, self.life[-1])

    def is_broken_at_once(self, birth: int) -> bool:
        return self.life[-1] < min(self.contact + STEPS_TO_BREAK, birth)

    def may_be_a_bystander(self, birth: int) -> bool:
        rerun_ends = self.met + RERUN_STEPS
        if rerun_ends < birth:
            return rerun_ends in self.life
        return not self.is_broken_at_once(birth)

    def last_took_part(self, birth: int) -> int:
        return self.life[-1] if self.is_broken_at_once(birth) else min(self.contact, birth - 1)


def bystanders_among(
    cursor: HistoryCursor, meetings: list[Meeting], newborn: Grid, birth: int
) -> set[Meeting]:
    unharmed = [meeting for meeting in meetings if meeting.may_be_a_bystander(birth)]
    unharmed.sort(key=lambda meeting: meeting.met)  # History is quicker to read forwards.
    return {meeting for meeting in unharmed if _is_bystander(cursor, meeting, newborn, birth)}


def _is_bystander(cursor: HistoryCursor, meeting: Meeting, newborn: Grid, birth: int) -> bool:
    def object_in(generation: int) -> Grid:
        return wrapped_grid(cursor.blank, meeting.track.at(cursor.clock(generation)))

    first = meeting.met
    last = min(first + RERUN_STEPS, birth)
    cursor.report(first)
    own = object_in(first)
    # Its absence is felt at most a cell farther each step, and that depends on as many cells more.
    reach = 2 * (last - first) + 2
    real = light_cone(cursor.reader.grid(first), own.bounds or own.frame, reach)
    without = real - own
    if last < birth:
        differences = _run(cursor, real, first, last) ^ _run(cursor, without, first, last)
        return differences == object_in(last)
    # The birth is the same if the newborn and all that touches it are, then and a step before.
    watched = with_halo(newborn, 1)
    for generation in birth - 1, birth:
        real, without = (_run(cursor, grid, first, generation) for grid in (real, without))
        first = generation
        differences = (real ^ without) - (object_in(generation) - newborn)
        if not (differences & watched).is_empty:
            return False
    return True


def _run(cursor: HistoryCursor, grid: Grid, first: int, last: int) -> Grid:
    """Some cells, taken from one generation to a later one, with the edits that were made."""
    step, clock = cursor.reader.stepper.step, cursor.clock
    for edit in cursor.edits:
        if first < edit <= last:
            changed = cursor.changed_by_hand(edit)
            grid = step(grid, clock(edit) - clock(first)) - changed
            grid, first = grid | (changed & cursor.reader.grid(edit)), edit
    return step(grid, clock(last) - clock(first))


def erased(frames: Frames, bystanders: Collection[Meeting], cursor: HistoryCursor) -> Frames:
    """Some frames without the bystanders, from when each was met for as long as it stands."""
    generations = range(frames.first, frames.last + 1)
    for track, met, life in bystanders:
        if met > frames.last or life[-1] < frames.first:
            continue
        own = [
            wrapped_grid(cursor.blank, track.at(cursor.clock(n)))
            if n >= met and n in life
            else cursor.blank
            for n in generations
        ]
        frames ^= Frames.of_grids(own, frames.first)
    return frames
