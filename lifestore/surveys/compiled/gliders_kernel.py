"""Taking gliders out and putting them back, as `gliders.py` explains. Start at `review`.

Only the compiler imports this.
"""

from typing import Any

import numpy as np
from numba import carray

from lifestore.engine import Ints
from lifestore.engine.geometry import REACH
from lifestore.native.jit import called, inlined, pointer
from lifestore.surveys.compiled import arena_kernel as arena
from lifestore.surveys.compiled.gliders import BOX, COURSES, FLIGHT_FIELDS, MOST_FLIGHTS, PERIOD

# The columns of a flight: the ages at which it began and ended, the glider's shape and corner when
# it began, and its corner at the latest review. A glider that is out is `_NOT_YET` put back.
_TAKEN, _PUT_BACK, _SHAPE, _FIRST_X, _FIRST_Y, _X, _Y = range(FLIGHT_FIELDS)
_NOT_YET = 1 << 40
_GLIDER_CELLS = 5

# Rarer reviews cost less, but need a wider margin, so gliders stay in the arena for longer.
REVIEW_EVERY = 8
# Nothing farther than this from a glider's box can affect it before the next review: other cells
# spread by at most one in a step, and the glider moves by one in a period.
_MARGIN = REVIEW_EVERY + REVIEW_EVERY // PERIOD + REACH


@inlined
def _flights(job: Any) -> Any:
    return carray(pointer(job.flights), (job.flight_count, FLIGHT_FIELDS), np.int64)


@inlined
def _course(job: Any, shape: int) -> Any:
    return carray(pointer(job.courses), COURSES, np.int64)[shape]


@inlined
def _glider_at(job: Any, flight: Ints, age: int) -> tuple[int, int, int]:
    """Its shape, and the x and y of its box."""
    course = _course(job, flight[_SHAPE])
    periods, phase = divmod(age - flight[_TAKEN], PERIOD)
    x = flight[_FIRST_X] + periods * course[PERIOD, 1] + course[phase, 1]
    y = flight[_FIRST_Y] + periods * course[PERIOD, 2] + course[phase, 2]
    return course[phase, 0], x, y


@called
def _flip(job: Any, flight: Ints, age: int, half: Any) -> int:
    """Flip a glider's cells at an age, in one half of the arena. Return the gain in live cells."""
    shape, x, y = _glider_at(job, flight, age)
    gain = 0
    for bit in range(BOX * BOX):
        if shape >> bit & 1:
            gain += 1 if arena.flip(job, half, x + bit % BOX, y + bit // BOX) else -1
    return gain


@inlined
def _take_out_or_put_back(job: Any, flight: Ints) -> None:
    """The generation before is flipped too, so that the log lacks just the glider's own changes."""
    for age in range(job.age - 1, job.age + 1):
        _flip(job, flight, age, age & 1)


@inlined
def _begin(job: Any, shape: int, x: int, y: int) -> None:
    job.flight_count += 1
    flight = _flights(job)[-1]
    flight[_TAKEN], flight[_PUT_BACK], flight[_SHAPE] = job.age, _NOT_YET, shape
    flight[_FIRST_X] = flight[_X] = x
    flight[_FIRST_Y] = flight[_Y] = y
    _take_out_or_put_back(job, flight)


@inlined
def _end(job: Any, flight: Ints) -> None:
    _take_out_or_put_back(job, flight)
    flight[_PUT_BACK] = job.age


@inlined
def _is_alone(job: Any, x: int, y: int) -> bool:
    """Whether a glider's box and its margin hold nothing but it, whether it is in or out."""
    left, top, side = x - _MARGIN, y - _MARGIN, BOX + 2 * _MARGIN
    if left < 0 or top < 0 or left + side > job.width or top + side > job.height:
        return False  # Only in the arena can it be seen to cross the edge.
    cells, flights = arena.population_of_square(job, left, top, side), _flights(job)
    for n in range(len(flights)):
        distance = max(abs(flights[n, _X] - x), abs(flights[n, _Y] - y))
        if flights[n, _PUT_BACK] == _NOT_YET and distance < BOX + _MARGIN:
            cells += _GLIDER_CELLS
    return cells == _GLIDER_CELLS


@called
def review(job: Any) -> None:
    """Leave out just those gliders that are safe for the next `REVIEW_EVERY` steps."""
    for flight in _flights(job):
        if flight[_PUT_BACK] == _NOT_YET:
            _, flight[_X], flight[_Y] = _glider_at(job, flight, job.age)
    for flight in _flights(job):
        if flight[_PUT_BACK] == _NOT_YET and not _is_alone(job, flight[_X], flight[_Y]):
            _end(job, flight)
    for slot in arena.awake_slots(job):
        shape, x, y = arena.first_awake_box(job, slot)
        is_glider = _course(job, shape)[0, 0] != 0
        if is_glider and job.flight_count < MOST_FLIGHTS and _is_alone(job, x, y):
            _begin(job, shape, x, y)


@inlined
def population(job: Any) -> int:
    """Of the gliders that are out."""
    total = 0
    for flight in _flights(job):
        if flight[_PUT_BACK] == _NOT_YET:
            total += _GLIDER_CELLS
    return total


@inlined
def put_all_back(job: Any) -> None:
    for flight in _flights(job):
        if flight[_PUT_BACK] == _NOT_YET:
            _end(job, flight)


@inlined
def add_changes(job: Any, age: int) -> int:
    """Add to the changes laid out those that the log lacks for an age, and return how many."""
    added, half = 0, np.int64(0)  # With a plain 0, Numba would compile `_flip` a second time.
    for flight in _flights(job):
        if flight[_TAKEN] < age <= flight[_PUT_BACK]:
            added += _flip(job, flight, age, half) + _flip(job, flight, age - 2, half)
    return added
