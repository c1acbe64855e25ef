"""For how long each of many objects stands, before and after a generation in which it does."""

from collections.abc import Sequence
from math import gcd, lcm

import numpy as np
from numpy.typing import NDArray

from lifestore.analysis.fate.moving_boxes import velocity_of
from lifestore.analysis.objects.matching import Matcher
from lifestore.analysis.objects.tracks import ObjectTrack, TrackTable
from lifestore.engine import Ints
from lifestore.engine.frames import Frames
from lifestore.engine.geometry import REACH
from lifestore.engine.grid import torus_of
from lifestore.history.endings import Ending, Escape
from lifestore.native.cones import Order
from lifestore.queries.blame.history_cursor import HistoryCursor
from lifestore.queries.cones import cones
from lifestore.queries.segments import Segment, segments
from lifestore.queries.walk import frames_of

# So many generations are tested at once. Most objects in a reaction last for only a few.
_FIRST_LENGTH, _LONGEST = 8, 96
# A longer way may lie in a jump, of which HashLife can leave out all that repeats.
_WORTH_SKIMMING = 4096
_NEVER = 2**62


def lifetimes(
    cursor: HistoryCursor, tracks: Sequence[ObjectTrack], seen: Sequence[int]
) -> list[range]:
    """The generations in which each stands without a break, around one in which it was `seen`."""
    if not tracks:
        return []
    table, generations = TrackTable(tracks), np.array(seen, np.int64)
    since = _Pursuit(cursor, tracks, table, generations, -1).to(0)
    until = _Pursuit(cursor, tracks, table, generations, 1).to(cursor.latest)
    return [range(first, last + 1) for first, last in zip(since, until, strict=True)]


class _Pursuit:
    """Follows objects in one direction, until each breaks.

    A time is a generation times that `sign`, so that it always rises.
    """

    def __init__(
        self,
        cursor: HistoryCursor,
        tracks: Sequence[ObjectTrack],
        table: TrackTable,
        seen: Ints,
        sign: int,
    ) -> None:
        self._cursor, self._tracks, self._table, self._sign = cursor, tracks, table, sign
        self._reached, self._is_whole = sign * seen, np.ones(len(seen), np.bool_)
        self._length = _FIRST_LENGTH

    def to(self, end: int) -> list[int]:
        """The farthest generation that each reaches."""
        sign = self._sign
        first, last = sorted((sign * int(self._reached.min()), end))
        for segment in list(segments([self._cursor.reader], first, last, REACH))[::sign]:
            if self._is_whole.any():
                self._cross(segment)
        reached: list[int] = (sign * self._reached).tolist()
        return reached

    def _cross(self, segment: Segment) -> None:
        """An object that has stood for its recurrence stands for the rest of the piece."""
        sign, reached = self._sign, self._reached
        end = max(sign * segment.first, sign * segment.last)
        goal = np.full(len(reached), end)
        if segment.period:
            ending = self._cursor.reader.timeline.ending_at(segment.last)
            for n in np.flatnonzero(self._is_whole & (reached < end)).tolist():
                time = int(reached[n])
                steps = self._recurrence(self._tracks[n], ending, sign * (time + 1))
                goal[n] = min(end, time + lcm(steps, segment.period)) if steps else end
        while len(which := np.flatnonzero(self._is_whole & (reached < goal))):
            start, farthest = int(reached[which].min()) + 1, int(goal[which].max())
            if farthest - start > _WORTH_SKIMMING and self._rest_together(which):
                self._skim(which, start, farthest)
                continue
            stop = min(start + self._length, farthest)
            passed = self._table.passed(which, self._cursor.clock(sign * start), stop - start)
            frames = self._cursor.frames(segment, sign * start, sign * stop, passed)
            end_of_stack = start + len(frames) - 1
            behind = which[reached[which] < end_of_stack]
            self._go_on(behind, end_of_stack, self._first_breaks(frames, behind))
            self._length = min(2 * self._length, _LONGEST)
        reached[self._is_whole & (reached < end)] = end

    def _rest_together(self, which: Ints) -> bool:
        """Whether these have come equally far, past the short-lived ones, and none is a ship."""
        is_any_moving = self._table.dx[which].any() or self._table.dy[which].any()
        return self._length == _LONGEST and not (is_any_moving or np.ptp(self._reached[which]))

    def _skim(self, which: Ints, start: int, stop: int) -> None:
        """Objects that stood in a stretch of time stand in any other that is just the same."""
        cursor, (first, last) = self._cursor, sorted((self._sign * start, self._sign * stop))
        order = Order(self._sign < 0, lcm(*self._table.period[which].tolist()))
        region = self._table.passed(which, 0, 0)
        for cone in cones(cursor.reader, first, last, region, order):
            breaks = np.full(len(which), _NEVER)
            for frames in frames_of(cursor.reader, cone):
                breaks = np.minimum(breaks, self._first_breaks(frames.around(region), which))
                cursor.report(frames.last)
            self._go_on(which, start - 1, breaks)
            if not len(which := which[breaks == _NEVER]):
                return
        self._reached[which] = stop

    def _go_on(self, which: Ints, time: int, breaks: Ints) -> None:
        self._is_whole[which] = breaks == _NEVER
        self._reached[which] = np.where(breaks == _NEVER, time, breaks - 1)

    def _first_breaks(self, frames: Frames, which: Ints) -> Ints:
        """For each, the first time of a stack at which it does not stand, past those it reached."""
        start, end = sorted((self._sign * frames.first, self._sign * frames.last))
        starts = np.maximum(self._reached[which] + 1, start)
        counts = end + 1 - starts
        # Where nothing has changed from two steps before, two generations stand for all.
        counts[(counts > 2) & self._are_calm(frames, which)] = 2
        own = np.arange(len(which)).repeat(counts)
        times = np.arange(len(own)) + (starts + counts - counts.cumsum()).repeat(counts)
        level = self._sign * times - frames.first
        clock = self._cursor.clock(frames.first) + level
        is_broken = ~self._table.stand(Matcher(frames), which[own], level, clock)
        breaks = np.full(len(which), _NEVER)
        np.minimum.at(breaks, own[is_broken], times[is_broken])
        return breaks

    def _are_calm(self, frames: Frames, which: Ints) -> NDArray[np.bool_]:
        table = self._table
        are_calm: NDArray[np.bool_] = table.period[which] <= 2
        are_calm &= (table.dx[which] == 0) & (table.dy[which] == 0)
        if len(frames) > 2 and len(resting := which[are_calm]):
            earlier = frames.between(frames.first, frames.last - 2)
            changes = earlier ^ frames.between(frames.first + 2, frames.last)
            stirred = Matcher(Frames.of(changes.envelope()))
            touched = (table.touch(stirred, resting, np.full(len(resting), n)) for n in (0, 1))
            are_calm[are_calm] = ~np.logical_or(*touched)
        return are_calm

    def _recurrence(self, track: ObjectTrack, ending: Ending | None, generation: int) -> int | None:
        """The steps, if any, after which an object is back in its place among what is around it."""
        reader, period = self._cursor.reader, track.object_phases.period
        dx, dy = track.object_phases.way.tolist()
        if isinstance(ending, Escape):
            decomposition = reader.decomposition(ending)
            velocity = velocity_of(dx, dy, period)
            alike = (part for part in decomposition.parts if part.velocity == velocity)
            cell = tuple(track.cells(self._cursor.clock(generation))[0])
            steps = generation - decomposition.generation
            return period if any(cell in part.after(steps) for part in alike) else None
        if torus := torus_of(self._cursor.blank):
            width, height = torus
            return period * lcm(width // gcd(width, dx), height // gcd(height, dy))
        return None if dx or dy else period
