"""Boxes that move in straight lines, and the generations in which they are near one another.

An object that repeats stays inside a box that glides at its average velocity. Along each axis, two
such boxes are near for one interval of time, which a division gives. They are near each other where
the intervals of the two axes overlap.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from math import inf, nextafter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifestore.analysis.objects.motion import AT_REST, Velocity
from lifestore.engine import Region

Sides = NDArray[Any]
"""A row for each box: its left, top, right and bottom at step 0. They need not be whole numbers."""

# Sides are floats. Boxes count as this much nearer, so that rounding never hides an approach.
_ROUNDING = 0.01
# Past about 10^12 that is too little, and they count as nearer by this part of their positions.
_RELATIVE_ROUNDING = 2**-48
_PAIRS_AT_ONCE = 1 << 20


class MovingBoxes(NamedTuple):
    """Objects of one velocity, in their boxes at some moment from which steps are counted."""

    velocity: Velocity
    sides: Sides

    @classmethod
    def of(cls, region: Region, *, only_edges: bool = False) -> "MovingBoxes":
        """A region at rest, as one box or as a thin box for each of its four edges."""
        left, top = region.corner
        right, bottom = left + region.width - 1, top + region.height - 1
        edges = [(x, top, x, bottom) for x in (left, right)]
        edges += [(left, y, right, y) for y in (top, bottom)]
        return cls(AT_REST, np.array(edges if only_edges else [(left, top, right, bottom)], float))

    def after(self, steps: int) -> "MovingBoxes":
        dx, dy = (float(speed * steps) for speed in self.velocity)
        return MovingBoxes(self.velocity, self.sides + np.array([dx, dy, dx, dy]))


def approaches(
    pairs: Iterable[tuple[MovingBoxes, MovingBoxes]], first: int, last: float, near: int
) -> Iterator[range]:
    """The steps in a range at which boxes of different velocities are so near, in order."""
    crossing = (pair for pair in pairs if pair[0].velocity != pair[1].velocity)
    meetings = sorted(met for a, b in crossing for met in encounters(a, b, first, last, near))
    for start, stop in meetings:
        if stop >= first:  # Approaches may overlap, and no step is given twice.
            yield range(max(start, first), stop + 1)
            first = stop + 1


def encounters(
    a: MovingBoxes, b: MovingBoxes, first: int, last: float, near: int
) -> Iterator[tuple[int, int]]:
    """The first and last step, within a range, of each approach between two sets of boxes."""
    velocity = [float(own - other) for own, other in zip(a.velocity, b.velocity, strict=True)]
    # Past 2^53 steps the range's own ends are rounded, so it is widened here and trimmed below.
    earliest, latest = nextafter(first, -inf), nextafter(last, inf)

    def when_near(ours: Sides, theirs: Sides) -> _Intervals:
        shape = len(ours), len(theirs)
        start, stop = np.full(shape, earliest), np.full(shape, latest)
        margin = _rounding_of(ours, theirs)
        for axis, speed in enumerate(velocity):
            # They are near while the distance that ours has gone lies between these two.
            least = theirs[:, axis] - ours[:, axis + 2, None] - near - margin
            most = theirs[:, axis + 2] - ours[:, axis, None] + near + margin
            if speed:
                enters, leaves = (least, most) if speed > 0 else (most, least)
                start, stop = np.maximum(start, enters / speed), np.minimum(stop, leaves / speed)
            else:
                stop[(least > 0) | (most < 0)] = -inf
        return _Intervals(np.ceil(start), np.floor(stop), np.ceil(start) <= stop)

    # Most ships are past everything else, which the box around all of it shows.
    ours = a.sides[when_near(a.sides, _box_around(b.sides)).meet[:, 0]]
    if not len(ours):
        return
    theirs = b.sides[when_near(_box_around(ours), b.sides).meet[0]]
    at_once = _PAIRS_AT_ONCE // (len(theirs) + 1) + 1
    for top in range(0, len(ours), at_once):
        start, stop, meet = when_near(ours[top : top + at_once], theirs)
        for begins, ends in zip(map(int, start[meet]), map(int, stop[meet]), strict=True):
            if begins <= last and ends >= first:
                yield max(begins, first), int(min(ends, last))


def _rounding_of(ours: Sides, theirs: Sides) -> NDArray[Any]:
    """How much nearer each [our box, their box] count as being."""
    farthest = np.maximum.outer(np.abs(ours).max(axis=1), np.abs(theirs).max(axis=1))
    margins: NDArray[Any] = np.maximum(_ROUNDING, farthest * _RELATIVE_ROUNDING)
    return margins


class _Intervals(NamedTuple):
    """For each [our box, their box]: the first and last step near, and whether there is any."""

    start: NDArray[Any]
    stop: NDArray[Any]
    meet: NDArray[np.bool_]


def _box_around(boxes: Sides) -> Sides:
    return np.append(boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0))[None]


class SweptRegion(NamedTuple):
    """All that some boxes can reach from now on, at any of some velocities or any mix of them.

    Each box stands for copies of itself too, all the way along a `trail`.
    """

    velocities: tuple[Velocity, ...]
    sides: Sides
    trail: Velocity = AT_REST

    @classmethod
    def of(cls, boxes: MovingBoxes, *also: Velocity) -> "SweptRegion":
        return cls((boxes.velocity, *also), boxes.sides)

    def may_meet(self, other: "SweptRegion", near: int) -> bool:
        """False if, for each two boxes, there is a direction in which they are apart for ever.

        That is one in which ours is ahead already, and never falls back at any of the velocities.
        """
        drifts = [(a - c, b - d) for a, b in self.velocities for c, d in other.velocities]
        trails = [self.trail, (-other.trail[0], -other.trail[1])]
        margin = near + _rounding_of(self.sides, other.sides)[..., None]
        # Where ours lie, as seen from theirs.
        least = self.sides[:, None, :2] - other.sides[:, 2:] - margin
        most = self.sides[:, None, 2:] - other.sides[:, :2] + margin
        are_apart = np.zeros(least.shape[:2], np.bool_)
        for x, y in _directions_to_try(drifts + trails):
            never_falls_back = all(x * dx + y * dy >= 0 for dx, dy in drifts)
            if never_falls_back:
                direction = np.array([float(x), float(y)])
                least_ahead = np.minimum(least * direction, most * direction).sum(axis=2)
                trails_behind = -sum(min(float(x * dx + y * dy), 0.0) for dx, dy in trails)
                are_apart |= least_ahead > trails_behind
        return not are_apart.all()


def _directions_to_try(drifts: list[Velocity]) -> list[Velocity]:
    """Those at right angles to the sides of a swept region, which run along an axis or a drift."""
    directions = [(Fraction(1), Fraction(0)), (Fraction(0), Fraction(1))]
    for x, y in drifts:
        if length := max(abs(x), abs(y)):
            directions.append((-y / length, x / length))
    return directions + [(-x, -y) for x, y in directions]
