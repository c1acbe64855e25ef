"""Gliders that fly on outside the arena.

Over half of the tiles that a soup wakes hold only a glider on its way out. So on the open plane, a
glider with nothing near it is taken out, and where it is at any later age is calculated. It is put
back before anything can reach it, and before a window is watched. Each such absence is a *flight*.
The arena's log lacks a glider's changes during a flight, so they are added when the log is read.

A glider's *shape* is its 3x3 box as nine bits, in reading order from the lowest.
"""

from functools import lru_cache
from itertools import product

import numpy as np

from lifestore.engine import Edges, Grid, Ints, Rule
from lifestore.native.jobs import Values

BOX, PERIOD = 3, 4
SHAPES = 1 << BOX * BOX
# The dimensions of the table of courses. A shape's course has a row for each number of steps from 0
# to `PERIOD`: the shape by then, and the x and y by which its box has moved. It is all zeros for a
# shape that is no glider.
COURSES = SHAPES, PERIOD + 1, 3
# Once a soup has had so many flights, its further gliders stay in the arena.
MOST_FLIGHTS, FLIGHT_FIELDS = 256, 7
GLIDER_FIELDS = "courses", "flights", "flight_count"

_GLIDER = np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]])


def room_for_gliders(rule: Rule) -> Values:
    flights = np.empty((MOST_FLIGHTS, FLIGHT_FIELDS), np.int64)
    return {"courses": _courses(rule), "flights": flights}


@lru_cache(maxsize=8)
def _courses(rule: Rule) -> Ints:
    """Only of the gliders that fly under this rule just as they do in Life."""
    courses = np.zeros(COURSES, np.int64)
    for across, down in product((1, -1), repeat=2):
        phases = [Grid.from_numpy(_GLIDER[::down, ::across], edges=Edges.OPEN)]
        for _ in range(2 * PERIOD - 1):
            phases.append(phases[-1].step())
        blank = Grid(rule=rule)
        under_the_rule = [blank | phase for phase in phases]
        if all(under_the_rule[n].step() == under_the_rule[n + 1] for n in range(PERIOD)):
            places = np.array([(_shape_of(grid), *grid.frame.corner) for grid in phases])
            for n, (shape, x, y) in enumerate(places[:PERIOD]):
                courses[shape] = places[n : n + PERIOD + 1] - (0, x, y)
    return courses


def _shape_of(glider: Grid) -> int:
    return sum(1 << int(bit) for bit in np.flatnonzero(glider.to_numpy()))
