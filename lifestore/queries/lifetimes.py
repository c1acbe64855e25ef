"""For how long each of many objects stands, before and after a generation in which it does."""

from collections.abc import Sequence
from fractions import Fraction
from math import gcd, lcm

import numpy as np
from numpy.typing import NDArray

from lifestore.analysis.courses import Course, Courses
from lifestore.analysis.matching import Matcher
from lifestore.analysis.settling import Dispersal
from lifestore.engine import Edges, Ints
from lifestore.engine.geometry import REACH
from lifestore.engine.stack import GridStack
from lifestore.history.events import Ending
from lifestore.queries.pieces import Piece, pieces
from lifestore.queries.sweep import Sweep

# So many generations are tested at once. Most objects in a reaction last for only a few.
_FIRST_LENGTH, _LONGEST = 8, 96


def lifetimes(sweep: Sweep, courses: Sequence[Course], seen: Sequence[int]) -> list[range]:
    """The generations in which each stands without a break, around one in which it was `seen`."""
    if not courses:
        return []
    table, generations = Courses(courses), np.array(seen, np.int64)
    since = _Pursuit(sweep, courses, table, generations, -1).to(0)
    until = _Pursuit(sweep, courses, table, generations, 1).to(sweep.latest)
    return [range(first, last + 1) for first, last in zip(since, until, strict=True)]


class _Pursuit:
    """Follows objects in one direction, until each breaks.

    A time is a generation times that `sign`, so that it always rises.
    """

    def __init__(
        self, sweep: Sweep, courses: Sequence[Course], table: Courses, seen: Ints, sign: int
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
            start = int(reached[which].min()) + 1
            stop = min(start + self._length, int(goal[which].max()))
            passed = self._table.passed(which, self._sweep.clock(sign * start), stop - start)
            stack = self._sweep.stack(piece, sign * start, sign * stop, passed)
            self._test(stack, which[reached[which] < start + len(stack) - 1])
            self._length = min(2 * self._length, _LONGEST)
        reached[self._is_whole & (reached < end)] = end

    def _test(self, stack: GridStack, which: Ints) -> None:
        sign, reached = self._sign, self._reached
        end = max(sign * stack.first, sign * stack.last)
        counts = end - reached[which]
        # Where nothing has changed from two steps before, two generations stand for all.
        counts[(counts > 2) & self._are_calm(stack, which)] = 2
        own = which.repeat(counts)
        times = reached[own] + 1 + np.arange(len(own)) - (counts.cumsum() - counts).repeat(counts)
        level = sign * times - stack.first
        clock = self._sweep.clock(stack.first) + level
        breaks = ~self._table.stand(Matcher(stack), own, level, clock)
        reached[which] = end
        np.minimum.at(reached, own[breaks], times[breaks] - 1)
        self._is_whole[own[breaks]] = False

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
        (dx, dy), world = course.form.way.tolist(), self._sweep.blank
        if isinstance(ending, Dispersal):
            settlement = reader.settlement(ending)
            velocity = Fraction(dx, period), Fraction(dy, period)
            alike = (part for part in settlement.parts if part.velocity == velocity)
            cell = tuple(course.cells(self._sweep.clock(generation))[0])
            steps = generation - settlement.generation
            return period if any(cell in part.after(steps) for part in alike) else None
        if world.size and world.edges is Edges.WRAP:
            width, height = world.size
            return period * lcm(width // gcd(width, dx), height // gcd(height, dy))
        return None if dx or dy else period
