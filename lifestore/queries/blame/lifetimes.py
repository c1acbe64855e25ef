"""For how long each of many objects stands, before and after a generation in which it does."""

from collections.abc import Sequence
from math import gcd, lcm

import numpy as np
from numpy.typing import NDArray

from lifestore.analysis.fate.moving_boxes import velocity_of
from lifestore.analysis.objects.matching import Matcher
from lifestore.analysis.objects.tracks import Course, CourseTable
from lifestore.engine import Ints
from lifestore.engine.frames import GridStack
from lifestore.engine.geometry import REACH
from lifestore.engine.grid import torus_of
from lifestore.history.endings import Dispersal, Ending
from lifestore.native.cones import Order
from lifestore.queries.blame.history_cursor import Sweep
from lifestore.queries.cones import cones
from lifestore.queries.segments import Piece, pieces
from lifestore.queries.walk import stacks_of

# So many generations are tested at once. Most objects in a reaction last for only a few.
_FIRST_LENGTH, _LONGEST = 8, 96
# A longer way may lie in a jump, of which HashLife can leave out all that repeats.
_WORTH_SKIMMING = 4096
_NEVER = 2**62


def lifetimes(sweep: Sweep, courses: Sequence[Course], seen: Sequence[int]) -> list[range]:
    """The generations in which each stands without a break, around one in which it was `seen`."""
    if not courses:
        return []
    table, generations = CourseTable(courses), np.array(seen, np.int64)
    since = _Pursuit(sweep, courses, table, generations, -1).to(0)
    until = _Pursuit(sweep, courses, table, generations, 1).to(sweep.latest)
    return [range(first, last + 1) for first, last in zip(since, until, strict=True)]


class _Pursuit:
    """Follows objects in one direction, until each breaks.

    A time is a generation times that `sign`, so that it always rises.
    """

    def __init__(
        self, sweep: Sweep, courses: Sequence[Course], table: CourseTable, seen: Ints, sign: int
    ) -> None:
        self._sweep, self._courses, self._table, self._sign = sweep, courses, table, sign
        self._reached, self._is_whole = sign * seen, np.ones(len(seen), np.bool_)
        self._length = _FIRST_LENGTH

    def to(self, end: int) -> list[int]:
        """The farthest generation that each reaches."""
        sign = self._sign
        first, last = sorted((sign * int(self._reached.min()), end))
        for piece in list(pieces([self._sweep.reader], first, last, REACH))[::sign]:
            if self._is_whole.any():
                self._cross(piece)
        reached: list[int] = (sign * self._reached).tolist()
        return reached

    def _cross(self, piece: Piece) -> None:
        """An object that has stood for its recurrence stands for the rest of the piece."""
        sign, reached = self._sign, self._reached
        end = max(sign * piece.first, sign * piece.last)
        goal = np.full(len(reached), end)
        if piece.period:
            ending = self._sweep.reader.timeline.ending_at(piece.last)
            for n in np.flatnonzero(self._is_whole & (reached < end)).tolist():
                time = int(reached[n])
                steps = self._recurrence(self._courses[n], ending, sign * (time + 1))
                goal[n] = min(end, time + lcm(steps, piece.period)) if steps else end
        while len(which := np.flatnonzero(self._is_whole & (reached < goal))):
            start, farthest = int(reached[which].min()) + 1, int(goal[which].max())
            if farthest - start > _WORTH_SKIMMING and self._rest_together(which):
                self._skim(which, start, farthest)
                continue
            stop = min(start + self._length, farthest)
            passed = self._table.passed(which, self._sweep.clock(sign * start), stop - start)
            stack = self._sweep.stack(piece, sign * start, sign * stop, passed)
            end_of_stack = start + len(stack) - 1
            behind = which[reached[which] < end_of_stack]
            self._go_on(behind, end_of_stack, self._first_breaks(stack, behind))
            self._length = min(2 * self._length, _LONGEST)
        reached[self._is_whole & (reached < end)] = end

    def _rest_together(self, which: Ints) -> bool:
        """Whether these have come equally far, past the short-lived ones, and none is a ship."""
        is_any_moving = self._table.dx[which].any() or self._table.dy[which].any()
        return self._length == _LONGEST and not (is_any_moving or np.ptp(self._reached[which]))

    def _skim(self, which: Ints, start: int, stop: int) -> None:
        """Objects that stood in a stretch of time stand in any other that is just the same."""
        sweep, (first, last) = self._sweep, sorted((self._sign * start, self._sign * stop))
        order = Order(self._sign < 0, lcm(*self._table.period[which].tolist()))
        region = self._table.passed(which, 0, 0)
        for cone in cones(sweep.reader, first, last, region, order):
            breaks = np.full(len(which), _NEVER)
            for stack in stacks_of(sweep.reader, cone):
                breaks = np.minimum(breaks, self._first_breaks(stack.around(region), which))
                sweep.report(stack.last)
            self._go_on(which, start - 1, breaks)
            if not len(which := which[breaks == _NEVER]):
                return
        self._reached[which] = stop

    def _go_on(self, which: Ints, time: int, breaks: Ints) -> None:
        self._is_whole[which] = breaks == _NEVER
        self._reached[which] = np.where(breaks == _NEVER, time, breaks - 1)

    def _first_breaks(self, stack: GridStack, which: Ints) -> Ints:
        """For each, the first time of a stack at which it does not stand, past those it reached."""
        start, end = sorted((self._sign * stack.first, self._sign * stack.last))
        starts = np.maximum(self._reached[which] + 1, start)
        counts = end + 1 - starts
        # Where nothing has changed from two steps before, two generations stand for all.
        counts[(counts > 2) & self._are_calm(stack, which)] = 2
        own = np.arange(len(which)).repeat(counts)
        times = np.arange(len(own)) + (starts + counts - counts.cumsum()).repeat(counts)
        level = self._sign * times - stack.first
        clock = self._sweep.clock(stack.first) + level
        is_broken = ~self._table.stand(Matcher(stack), which[own], level, clock)
        breaks = np.full(len(which), _NEVER)
        np.minimum.at(breaks, own[is_broken], times[is_broken])
        return breaks

    def _are_calm(self, stack: GridStack, which: Ints) -> NDArray[np.bool_]:
        table = self._table
        are_calm: NDArray[np.bool_] = table.period[which] <= 2
        are_calm &= (table.dx[which] == 0) & (table.dy[which] == 0)
        if len(stack) > 2 and len(resting := which[are_calm]):
            earlier = stack.between(stack.first, stack.last - 2)
            changes = earlier ^ stack.between(stack.first + 2, stack.last)
            stirred = Matcher(GridStack.of(changes.envelope()))
            touched = (table.touch(stirred, resting, np.full(len(resting), n)) for n in (0, 1))
            are_calm[are_calm] = ~np.logical_or(*touched)
        return are_calm

    def _recurrence(self, course: Course, ending: Ending | None, generation: int) -> int | None:
        """The steps, if any, after which an object is back in its place among what is around it."""
        reader, period = self._sweep.reader, course.form.period
        dx, dy = course.form.way.tolist()
        if isinstance(ending, Dispersal):
            settlement = reader.settlement(ending)
            velocity = velocity_of(dx, dy, period)
            alike = (part for part in settlement.parts if part.velocity == velocity)
            cell = tuple(course.cells(self._sweep.clock(generation))[0])
            steps = generation - settlement.generation
            return period if any(cell in part.after(steps) for part in alike) else None
        if torus := torus_of(self._sweep.blank):
            width, height = torus
            return period * lcm(width // gcd(width, dx), height // gcd(height, dy))
        return None if dx or dy else period
