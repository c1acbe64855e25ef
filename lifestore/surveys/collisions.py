"""Starts in which objects meet: every way for two, and seeded random ways for more.

The collisions of two objects are read from their `Encounters`. Three or more have too many, so a
*meeting* of them is drawn at random. One *try* gives each part an orientation and a phase, and aims
it at a point near 0,0. The *spread* is how far from 0,0 that point may be. A try fails if a ship
would miss everything, or if the parts do not fit on the board. Meeting number n is the first try
that succeeds in a series seeded by n, so it is the same in whatever batch it is made.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from math import ceil
from typing import Self

import numpy as np
from numpy.typing import NDArray

from lifestore.engine import Grid, Ints, Size, arrays
from lifestore.engine.geometry import TURNS, Turn
from lifestore.errors import InputError, LimitError
from lifestore.surveys.encounters import (
    NEVER,
    Copies,
    Encounters,
    Mover,
    encounters_of,
    periods_of,
    symmetries,
)

MAX_PARTS = 8

# Stored surveys rest on these, and on how a meeting is drawn. They must never change.
_STEPS_BEFORE_CONTACT = 4  # A start is so many generations before any two parts touch.
_SIDES_PER_SPREAD = 4  # The spread is the sum of the parts' sides, divided by this.
_SPREADS_LATE = 2  # How far a ship may lag behind its aim.
_SPREADS_PER_BOARD = 10  # The side of the square board that a meeting has to fit.

# Parts are refused if a trial of so many tries has too few successes, as drawing would take ages.
_LEAST_SUCCESSES, _TRIAL_TRIES = 8, 4096
# A round makes at least so many tries, since fewer would cost about the same.
_TRIES_AT_ONCE = 32

_NEVER_MEET = "The parts can never meet: under this rule, none can run into another."


def collisions(first: Grid, second: Grid) -> Iterator[Grid]:
    """Each way for two objects to meet, but for shifts in time and the symmetries of the rule."""
    turns = symmetries(first.rule)
    first_period, second_period = periods_of([first, second])
    # To turn the first as well would only give turned copies of the same collisions.
    movers = Mover(first, first_period, TURNS[:1]), Mover(second, second_period, turns)
    encounters = Encounters(*movers)
    if not encounters.collision_count:
        raise InputError(_NEVER_MEET)
    numbers = range(encounters.collision_count)
    starts = (_start_of_collision(first, movers, encounters, number) for number in numbers)
    return _without_turned_copies(starts, turns)


def _start_of_collision(
    like: Grid, movers: Sequence[Mover], encounters: Encounters, number: int
) -> Grid:
    pair = [Copies(*(field[..., [number]] for field in copies)) for copies in encounters.collisions]
    cells = _cells_after(movers, pair, -_STEPS_BEFORE_CONTACT)[..., 0]
    x, y = np.unique(cells - cells.min(axis=1, keepdims=True), axis=1)
    return arrays.from_cells(like, x, y)


def _without_turned_copies(grids: Iterator[Grid], turns: Sequence[Turn]) -> Iterator[Grid]:
    seen = set()
    for grid in grids:
        cells = grid.to_numpy()
        views = (turn.of_array(cells) for turn in turns)
        canonical_form = min((view.shape, np.packbits(view).tobytes()) for view in views)
        if canonical_form not in seen:
            seen.add(canonical_form)
            yield grid


@dataclass(frozen=True)
class Meetings:
    """An endless, numbered series of random meetings of some objects."""

    parts: tuple[Grid, ...]
    size: Size

    @classmethod
    def of(cls, parts: Sequence[Grid]) -> Self:
        if len(parts) > MAX_PARTS:
            raise LimitError(f"A collision has at most {MAX_PARTS} parts, but got {len(parts)}.")
        movers = _movers(tuple(parts))
        if not any(encounters_of(*pair).collision_count for pair in combinations(movers, 2)):
            raise InputError(_NEVER_MEET)
        side = _SPREADS_PER_BOARD * _spread(movers)
        _, succeeded = _tries(movers, side, np.arange(_TRIAL_TRIES, dtype=np.uint64))
        if succeeded.sum() < _LEAST_SUCCESSES:
            raise LimitError("These parts can hardly ever all meet in one place. Use fewer.")
        return cls(tuple(parts), Size(side, side))

    def cells(self, numbers: range) -> NDArray[np.uint8]:
        """The meetings of those numbers, as [n, y, x]."""
        movers, side = _movers(self.parts), self.size.width
        boards = np.zeros((len(numbers), side, side), np.uint8)
        seeds = _split_mix(np.array(numbers, np.uint64))
        waiting, tried = np.arange(len(numbers)), 0
        while len(waiting):
            tries_each = ceil(_TRIES_AT_ONCE / len(waiting))
            try_numbers = np.arange(tried, tried + tries_each, dtype=np.uint64)
            try_seeds = np.add.outer(seeds[waiting], try_numbers)  # By [meeting, try].
            cells, succeeded = _tries(movers, side, try_seeds.ravel())
            succeeded = succeeded.reshape(try_seeds.shape)

            done = np.count_nonzero(succeeded, axis=1) > 0
            first_success = succeeded.argmax(axis=1)[done]
            x, y = cells[..., np.flatnonzero(done) * tries_each + first_success]
            boards[waiting[done], y, x] = 1
            waiting, tried = waiting[~done], tried + tries_each
        return boards


@lru_cache(maxsize=8)
def _movers(parts: tuple[Grid, ...]) -> list[Mover]:
    """Equal parts share one mover, so that their encounters are worked out only once."""
    periods = dict(zip(parts, periods_of(parts), strict=True))
    movers = {part: Mover(part, period, symmetries(part.rule)) for part, period in periods.items()}
    return [movers[part] for part in parts]


def _spread(movers: Sequence[Mover]) -> int:
    return sum(mover.side for mover in movers) // _SIDES_PER_SPREAD


def _split_mix(words: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """For each word n, the nth output of the random generator SplitMix64."""
    words = words * np.uint64(0x9E3779B97F4A7C15)
    words = (words ^ words >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ words >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return words ^ words >> np.uint64(31)


def _aimed(mover: Mover, spread: int, draws: Ints) -> Copies:
    """For each random number, a copy in any orientation and phase, bound for a point near 0,0."""
    cells_per_period = max(int(abs(mover.displacement).max()), 1)
    most_periods_late = _SPREADS_LATE * spread // cells_per_period
    aims = 2 * spread + 1
    # One random number makes all five choices, as its digits in these bases.
    choices = len(mover.phases), mover.period, aims, aims, most_periods_late + 1
    orientation, phase, x, y, periods_late = np.unravel_index(draws % np.prod(choices), choices)
    return Copies(orientation, phase - periods_late * mover.period, np.array([x, y]) - spread)


def _tries(
    movers: Sequence[Mover], side: int, seeds: NDArray[np.uint64]
) -> tuple[Ints, NDArray[np.bool_]]:
    """For each seed, the cells just before any two parts touch, and whether that is a meeting.

    It is one if it fits the board, if no two parts have always touched, and if each ship is on its
    way to hit some other part.
    """
    part_numbers = np.arange(1, len(movers) + 1, dtype=np.uint64)
    words = _split_mix(_split_mix(seeds) + part_numbers[:, None])
    draws = (words >> np.uint64(1)).astype(np.int64)  # By [part, try], and never negative.
    spread = _spread(movers)
    copies = [_aimed(mover, spread, own) for mover, own in zip(movers, draws, strict=True)]

    # Parts that touch harmlessly in pairs may interact as three, so none may have touched.
    first_touch = np.full(len(seeds), NEVER)
    will_hit = np.zeros(draws.shape, np.bool_)
    for a, b in combinations(range(len(movers)), 2):
        to_touch, to_interact = encounters_of(movers[a], movers[b]).waits(copies[a], copies[b])
        first_touch = np.minimum(first_touch, to_touch)
        will_hit[[a, b]] |= to_interact < NEVER // 2
    is_ship = [mover.displacement.any() for mover in movers]
    all_ships_hit = will_hit[is_ship].all(axis=0)
    were_once_apart = first_touch > -NEVER // 2

    cells = _cells_after(movers, copies, first_touch - _STEPS_BEFORE_CONTACT)
    cells -= cells.min(axis=1, keepdims=True)
    spare = side - 1 - cells.max(axis=1, keepdims=True)
    fits = (spare >= 0).all(axis=(0, 1))
    centred = cells + spare // 2
    return centred, all_ships_hit & were_once_apart & fits


def _cells_after(movers: Sequence[Mover], copies: Sequence[Copies], steps: Ints | int) -> Ints:
    """The cells of all the parts, so many generations on, by [x or y, cell, copy]."""
    later = (each._replace(age=each.age + steps) for each in copies)
    return np.hstack([mover.cells(each) for mover, each in zip(movers, later, strict=True)])
