"""Proving that a grid on the open plane has settled, and knowing all its generations from then on.

A grid has settled if it is a set of objects that each repeat, in place or moving, and never meet.
Each object stays within a box that moves in a straight line, so two can be near each other only
for a stretch of generations that is easy to work out. Those few generations are checked one by one.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, reduce
from itertools import chain, combinations, islice
from math import ceil, inf, lcm
from operator import or_
from typing import NamedTuple

import numpy as np

from lifestore.analysis import linking
from lifestore.analysis.clusters import Clusters, clusters_of, tries
from lifestore.analysis.courses import AT_REST, Course, Velocity, approaches, encounters
from lifestore.analysis.future import Future
from lifestore.engine import Grid, bulk
from lifestore.engine.limits import MAX_POSITION
from lifestore.engine.stepping import Stepper
from lifestore.errors import LimitError

# With more near misses than this still to come, the answer is "not yet".
_MOST_CHECKS = 1000
_LONG_PERIOD = 256


class Settling(NamedTuple):
    """From generation `start` on, a world is objects that never meet, and some of them move.

    That was proved at generation `end`. Every object repeats within `period`.
    """

    start: int
    period: int
    end: int


@dataclass(frozen=True, eq=False)
class Part:
    """All the objects of one period and movement."""

    phases: Future
    period: int
    dx: int
    dy: int
    course: Course

    @property
    def velocity(self) -> Velocity:
        return self.course.velocity

    def after(self, steps: int) -> Grid:
        laps, phase = divmod(steps, self.period)
        return bulk.moved(self.phases[phase], laps * self.dx, laps * self.dy)

    def earlier(self, steps: int) -> "Part":
        phases = Future(self.after(-steps), self.phases.stepper) if steps else self.phases
        return replace(self, phases=phases, course=self.course.after(-steps))


@dataclass(frozen=True)
class Settlement:
    """A grid as its parts at some `generation`. They can be wound to any other, back as well."""

    generation: int
    parts: list[Part]
    stepper: Stepper

    @cached_property
    def period(self) -> int:
        return lcm(*(part.period for part in self.parts))

    @cached_property
    def velocities(self) -> set[Velocity]:
        return {part.velocity for part in self.parts}

    @property
    def moves(self) -> bool:
        return self.velocities != {AT_REST}

    def at(self, generation: int, velocity: Velocity | None = None) -> Grid:
        """All the objects, or those of one velocity."""
        parts = (part for part in self.parts if velocity in (None, part.velocity))
        return reduce(or_, (part.after(generation - self.generation) for part in parts))

    def focus(self, generation: int) -> Grid:
        """What stays in one picture: the ash or, if there is none, the largest flock of ships."""
        largest = max(self.parts, key=lambda p: (p.velocity == AT_REST, p.phases[0].population))
        return self.at(generation, largest.velocity)

    def check_reach(self, generation: int) -> None:
        """Refuse a generation by which a ship would have passed the limit of positions."""
        for part in self.parts:
            boxes = part.course.after(generation - self.generation).boxes
            if (beyond := np.abs(boxes).max() - MAX_POSITION) > 0:
                last = generation - ceil(Fraction(beyond) / max(map(abs, part.velocity)))
                raise LimitError(
                    f"By generation {generation:,} a ship would have flown past the limit of "
                    f"{MAX_POSITION:,} cells from 0,0. There is room up to about {last:,}."
                )

    def lifespan(self, grid_at: Callable[[int], Grid], since: int) -> int:
        """The first generation, from `since` on, that these objects are wound back to."""

        def matches(generation: int) -> bool:
            with suppress(LimitError):
                return grid_at(generation) == self.at(generation)
            return False

        while True:
            if not matches(since):
                since += bisect_left(range(since, self.generation), True, key=matches)
            # Objects that meet and come out as they went in match before it, too.
            near = list(self._near_misses(since - self.generation, -1))
            meeting = next((steps for steps in near[::-1] if not self._pass(steps)), None)
            if meeting is None:
                return since
            since = self.generation + meeting + 1

    def settling(self, grid_at: Callable[[int], Grid], since: int) -> Settling | None:
        """None if nothing moves, since that is a cycle."""
        if not self.moves:
            return None
        return Settling(self.lifespan(grid_at, since), self.period, self.generation)

    def is_proved(self, window: int) -> bool:
        """Whether parts that keep apart for a window of generations never meet after it."""
        for part in self.parts:
            if self.stepper.step(part.phases[0], part.period) != part.after(part.period):
                return False  # Shapes were compared by their hashes.
        for a, b in combinations(self.parts, 2):
            is_untried = a.velocity == b.velocity != AT_REST and lcm(a.period, b.period) > window
            if is_untried and next(encounters(a.course, b.course, 0, 0, linking.REACH), None):
                return False
        near = list(islice(self._near_misses(0, inf), _MOST_CHECKS + 1))
        return all(map(self._pass, near[:_MOST_CHECKS])) and len(near) <= _MOST_CHECKS

    def _near_misses(self, first: int, last: float) -> Iterator[int]:
        """The steps in a range after which parts of different velocities are near, in order."""
        pairs = combinations([part.course for part in self.parts], 2)
        return chain.from_iterable(approaches(pairs, first, last, linking.REACH))

    def _pass(self, steps: int) -> bool:
        """Whether the parts take their next step as if each were alone, and share no cell."""
        now, then = ([part.after(n) for part in self.parts] for n in (steps, steps + 1))
        both = list(map(or_, now, then))
        are_apart = reduce(or_, both).population == sum(grid.population for grid in both)
        return are_apart and self.stepper.step(reduce(or_, now), 1) == reduce(or_, then)


def settlement_of(
    grid: Grid, generation: int, period: int, stepper: Stepper, *, prove: bool = True
) -> Settlement | None:
    """A grid's settlement, or None for "not yet". `period` is a hint from its population."""
    if grid.size or grid.is_empty:
        return None
    with suppress(LimitError):
        if period > _LONG_PERIOD and (ship := _as_one_ship(grid, period, stepper)):
            return Settlement(generation, [ship], stepper)
        for window, lead in tries(period):
            clusters = clusters_of(grid, window, stepper, lead)
            if not (len(clusters.x) and clusters.period.all()):
                continue
            parts = [part.earlier(lead) for part in _parts(grid, clusters, stepper)]
            settlement = Settlement(generation, parts, stepper)
            if lead and settlement.at(generation) != grid:
                return None
            if not prove or settlement.is_proved(window):
                return settlement
            if settlement.period <= window:  # A longer window would show nothing new.
                return None
    return None


def _as_one_ship(grid: Grid, period: int, stepper: Stepper) -> Part | None:
    """A whole grid that comes back further on needs no cutting up, which would take far longer."""
    later = stepper.step(grid, period)
    dx, dy = later.frame.x - grid.frame.x, later.frame.y - grid.frame.y
    if not (dx or dy) or bulk.moved(grid, dx, dy) != later:
        return None
    reach = grid.frame.grown(period)  # It cannot stray farther and be back in time.
    course = Course((Fraction(dx, period), Fraction(dy, period)), Course.of(reach).boxes)
    return Part(Future(grid, stepper), period, dx, dy, course)


def _parts(grid: Grid, clusters: Clusters, stepper: Stepper) -> list[Part]:
    owner, count = clusters.cluster, len(clusters.period)
    laps = clusters.phase / clusters.period[owner]
    axes = clusters.x - laps * clusters.dx[owner], clusters.y - laps * clusters.dy[owner]
    sides = [sign * linking.least(owner, sign * axis, count) for sign in (1, -1) for axis in axes]
    boxes, motions = (
        np.column_stack(sides),
        np.column_stack([clusters.period, clusters.dx, clusters.dy]),
    )
    parts, has_cells = [], np.bincount(owner, minlength=count) > 0  # Sparks die out in a lead.
    for period, dx, dy in sorted(set(map(tuple, motions[has_cells].tolist()))):
        is_own = has_cells & (motions == (period, dx, dy)).all(axis=1)
        first = is_own[owner] & (clusters.phase == 0)
        cells = bulk.from_cells(grid, clusters.x[first], clusters.y[first])
        course = Course((Fraction(dx, period), Fraction(dy, period)), boxes[is_own])
        parts.append(Part(Future(cells, stepper), period, dx, dy, course))
    return parts
