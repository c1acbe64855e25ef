"""Proving that a grid on the open plane has settled, and knowing all its generations from then on.

A grid has settled if it is a set of objects that each repeat, in place or moving, and never meet.
Each object stays within a box that moves in a straight line, so two can be near each other only for
a range of generations that is easy to work out. Those near misses are checked one by one. The
result is a decomposition, which gives any generation by moving its objects, with no more stepping
than one period.

Stored history is read through `decomposition_of`, which is part of the stored format. So nothing
here may be tuned: what has to be quick, or may give up, belongs in `settling_search.py`.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import chain, combinations
from math import inf, lcm
from operator import or_

import numpy as np

from lifestore.analysis.fate.moving_boxes import MovingBoxes, approaches, encounters
from lifestore.analysis.fate.periods import least_repeat
from lifestore.analysis.fate.trajectory import Trajectory
from lifestore.analysis.objects import components
from lifestore.analysis.objects.clusters import Clusters, clusters_of
from lifestore.analysis.objects.motion import AT_REST, Repeat, Velocity
from lifestore.engine import Grid, arrays, transforms
from lifestore.engine.geometry import REACH
from lifestore.errors import LimitError
from lifestore.history.endings import Escape
from lifestore.native.stepper import Stepper

# The stored format fixes these: the longest window in periods, and the most cells in a window.
_MOST_PERIODS, _MOST_CELLS = 64, 20_000_000


@dataclass(frozen=True, eq=False)
class Part:
    """All the objects of one period and movement. They move `dx`, `dy` in each period."""

    phases: Trajectory
    period: int
    dx: int
    dy: int
    boxes: MovingBoxes

    @property
    def repeat(self) -> Repeat:
        return Repeat(self.period, self.dx, self.dy)

    @property
    def velocity(self) -> Velocity:
        return self.boxes.velocity

    def after(self, steps: int) -> Grid:
        periods, phase = divmod(steps, self.period)
        return transforms.moved(self.phases[phase], periods * self.dx, periods * self.dy)

    def earlier(self, steps: int) -> "Part":
        """The same objects, with their phase 0 so many steps earlier."""
        phases = Trajectory(self.after(-steps), self.phases.stepper) if steps else self.phases
        return replace(self, phases=phases, boxes=self.boxes.after(-steps))

    def moved(self, dx: int, dy: int) -> "Part":
        phases = Trajectory(transforms.moved(self.phases[0], dx, dy), self.phases.stepper)
        boxes = self.boxes._replace(sides=self.boxes.sides + [dx, dy] * 2)
        return replace(self, phases=phases, boxes=boxes)


@dataclass(frozen=True)
class Decomposition:
    """A settled grid as its parts at some `generation`. They can be run forwards or backwards."""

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

    def main_part(self, generation: int) -> Grid:
        """What stays in one picture: the ash or, if there is none, the largest flock of ships."""
        largest = max(self.parts, key=lambda p: (p.velocity == AT_REST, p.phases[0].population))
        return self.at(generation, largest.velocity)

    def lifespan(self, grid_at: Callable[[int], Grid], since: int) -> int:
        """The first generation, from `since` on, at which the real history is just these objects.

        They are run backwards and compared with `grid_at`, which gives the real generations.
        """

        def matches(generation: int) -> bool:
            with suppress(LimitError):
                return grid_at(generation) == self.at(generation)
            return False

        while True:
            if not matches(since):
                since += bisect_left(range(since, self.generation), True, key=matches)
            # Objects may meet, and come out just as they went in. They then match before the
            # meeting too, so the search starts again after the last such meeting.
            near = list(self.near_misses(since - self.generation, -1))
            meeting = next(
                (steps for steps in near[::-1] if not self._step_independently(steps)), None
            )
            if meeting is None:
                return since
            since = self.generation + meeting + 1

    def escape(self, grid_at: Callable[[int], Grid], since: int) -> Escape | None:
        """The ending in which ships fly off for ever. None if nothing moves, as that is a cycle."""
        if not self.moves:
            return None
        return Escape(self.lifespan(grid_at, since), self.period, self.generation)

    def is_proved(self, window: float) -> bool:
        """Whether parts that keep apart for a window of generations never meet after it."""
        for part in self.parts:
            if self.stepper.step(part.phases[0], part.period) != part.after(part.period):
                return False  # Until now, only shape hashes were compared.
        # Ships of one velocity keep their distance. If they are near, the window must have shown
        # every combination of their phases.
        for a, b in combinations(self.parts, 2):
            fly_together = a.velocity == b.velocity != AT_REST
            has_unseen_phases = fly_together and lcm(a.period, b.period) > window
            if has_unseen_phases and next(encounters(a.boxes, b.boxes, 0, 0, REACH), None):
                return False
        return all(map(self._step_independently, self.near_misses(0, inf)))

    def near_misses(self, first: int, last: float) -> Iterator[int]:
        """The steps in a range after which parts of different velocities are near, in order."""
        pairs = combinations([part.boxes for part in self.parts], 2)
        return chain.from_iterable(approaches(pairs, first, last, REACH))

    def _step_independently(self, steps: int) -> bool:
        """Whether the parts take their next step as if each were alone, and share no cell."""
        now, then = ([part.after(n) for part in self.parts] for n in (steps, steps + 1))
        both = list(map(or_, now, then))
        are_apart = reduce(or_, both).population == sum(grid.population for grid in both)
        return are_apart and self.stepper.step(reduce(or_, now), 1) == reduce(or_, then)


def decomposition_of(
    grid: Grid, generation: int, period: int, stepper: Stepper
) -> Decomposition | None:
    """The objects of a grid that is said to have settled with a period, or None if it has not.

    The grid is first tried as one ship, which must have no shorter period. Then it is cut into
    clusters, over windows of 4, 16, 64 and more generations, each without a warm-up and with one.
    """
    if grid.size or grid.is_empty:
        return None
    with suppress(LimitError):
        if (repeat := least_repeat(grid, period, stepper)) and repeat.moves:
            is_least = repeat.period == period
            return as_one_ship(grid, generation, repeat, stepper) if is_least else None
        if not repeat and stepper.step(grid, period).population != grid.population:
            return None
        window = 4
        while window <= _MOST_PERIODS * period:
            for warm_up in 0, window:
                clusters = clusters_of(grid, window, stepper, warm_up, _MOST_CELLS)
                found = as_clusters(grid, clusters, generation, warm_up, stepper)
                if found and found.is_proved(window):
                    return found if found.period == period else None
            window *= 4
    return None


def as_one_ship(grid: Grid, generation: int, repeat: Repeat, stepper: Stepper) -> Decomposition:
    """A grid that comes back further on, as one part."""
    reach = grid.frame.grown(repeat.period)  # It cannot stray farther and be back in time.
    boxes = MovingBoxes(repeat.velocity, MovingBoxes.of(reach).sides)
    return Decomposition(generation, [Part(Trajectory(grid, stepper), *repeat, boxes)], stepper)


def as_clusters(
    grid: Grid, clusters: Clusters, generation: int, warm_up: int, stepper: Stepper
) -> Decomposition | None:
    """A grid as its clusters of `warm_up` steps later, if they all repeat and run back to it."""
    if not (len(clusters.x) and clusters.period.all()):
        return None
    parts = [part.earlier(warm_up) for part in _parts(grid, clusters, stepper)]
    found = Decomposition(generation, parts, stepper)
    return found if not warm_up or found.at(generation) == grid else None


def _parts(grid: Grid, clusters: Clusters, stepper: Stepper) -> list[Part]:
    """Gathers clusters that all repeat into one part for each period and movement."""
    owner, count = clusters.cluster, len(clusters.period)
    # Each phase is moved back by as far as its box has glided, so that one box holds them all.
    periods = clusters.phase / clusters.period[owner]
    x, y = clusters.x - periods * clusters.dx[owner], clusters.y - periods * clusters.dy[owner]
    sides = components.boxes(owner, x, y, count)
    motions = np.column_stack([clusters.period, clusters.dx, clusters.dy])
    parts = []
    has_cells = np.bincount(owner, minlength=count) > 0  # A spark may die out in the warm-up.
    for period, dx, dy in sorted(set(map(tuple, motions[has_cells].tolist()))):
        is_own = has_cells & (motions == (period, dx, dy)).all(axis=1)
        first = is_own[owner] & (clusters.phase == 0)
        cells = arrays.from_cells(grid, clusters.x[first], clusters.y[first])
        boxes = MovingBoxes(Repeat(period, dx, dy).velocity, sides[is_own])
        parts.append(Part(Trajectory(cells, stepper), period, dx, dy, boxes))
    return parts
