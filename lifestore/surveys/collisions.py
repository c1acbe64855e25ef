"""Starts in which objects meet: every displacement for two, and seeded random ways for more."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import Self

import numpy as np
from numpy.typing import NDArray

from lifestore.engine import Grid, Ints, Size, arrays
from lifestore.engine.geometry import TURNS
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
_STEPS_BEFORE_CONTACT = 4  # The generations from a start to the first contact.
_SIDES_PER_SPREAD = 4  # The parts' sides, summed and divided by this, are how far an aim strays.
_SPREADS_LATE = 2  # How far a ship may lag behind its aim.
_SPREADS_PER_BOARD = 10

# Parts are refused if fewer than so many of so many tries make a meeting.
_LEAST_SUCCESSES, _TRIAL_TRIES = 8, 4096
# A round of tries costs about the same for any fewer.
_TRIES_AT_ONCE = 32

_NEVER_MEET = "The parts can never meet: under this rule, none can run into another."


def collisions(first: Grid, second: Grid) -> Iterator[Grid]:
    """Each displacement for two objects to meet, but for shifts in time and the symmetries of the rule."""
    turns, periods = symmetries(first.rule), periods_of([first, second])
    movers = Mover(first, periods[0], TURNS[:1]), Mover(second, periods[1], turns)
    pairs = Encounters(*movers).collisions
    if not len(pairs[0].age):
        raise InputError(_NEVER_MEET)

    def distinct() -> Iterator[Grid]:
        seen = set()
        for number in range(len(pairs[0].age)):
            one = [Copies(*(field[..., [number]] for field in copies)) for copies in pairs]
            cells = _cells_after(movers, one, -_STEPS_BEFORE_CONTACT)[..., 0]
            x, y = np.unique(cells - cells.min(1, keepdims=True), axis=1)
            grid = arrays.from_cells(first, x, y)
            views = (turn.of_array(grid.to_numpy()) for turn in turns)
            shape = min((view.shape, np.packbits(view).tobytes()) for view in views)
            if shape not in seen:
                seen.add(shape)
                yield grid

    return distinct()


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
        if not any(len(encounters_of(*pair).collisions[0].age) for pair in combinations(movers, 2)):
            raise InputError(_NEVER_MEET)
        side = _SPREADS_PER_BOARD * _spread(movers)
        _, hits = _tries(movers, side, np.arange(_TRIAL_TRIES, dtype=np.uint64))
        if hits.sum() < _LEAST_SUCCESSES:
            raise LimitError("These parts can hardly ever all meet in one place. Use fewer.")
        return cls(tuple(parts), Size(side, side))

    def cells(self, numbers: range) -> NDArray[np.uint8]:
        """The meetings of those numbers, as [n, y, x]. Each is the first of its tries to hit."""
        movers, side = _movers(self.parts), self.size.width
        boards = np.zeros((len(numbers), side, side), np.uint8)
        seeds = _split_mix(np.array(numbers, np.uint64))
        waiting, tried = np.arange(len(numbers)), 0
        while len(waiting):
            each = -(-_TRIES_AT_ONCE // len(waiting))
            tries = np.add.outer(seeds[waiting], np.arange(tried, tried + each, dtype=np.uint64))
            cells, hits = _tries(movers, side, tries.ravel())
            hits = hits.reshape(tries.shape)
            done = np.count_nonzero(hits, axis=1) > 0
            x, y = cells[..., np.flatnonzero(done) * each + hits.argmax(1)[done]]
            boards[waiting[done], y, x] = 1
            waiting, tried = waiting[~done], tried + each
        return boards


@lru_cache(maxsize=8)
def _movers(parts: tuple[Grid, ...]) -> list[Mover]:
    """Equal parts share one, and so share their encounters."""
    periods = dict(zip(parts, periods_of(parts), strict=True))
    movers = {part: Mover(part, period, symmetries(part.rule)) for part, period in periods.items()}
    return [movers[part] for part in parts]


def _spread(movers: Sequence[Mover]) -> int:
    return sum(mover.side for mover in movers) // _SIDES_PER_SPREAD


def _split_mix(words: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The output of SplitMix64 after so many steps."""
    words = words * np.uint64(0x9E3779B97F4A7C15)
    words = (words ^ words >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ words >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return words ^ words >> np.uint64(31)


def _aimed(mover: Mover, spread: int, draws: Ints) -> Copies:
    """In any orientation and phase, on its displacement to a point near 0,0."""
    counts = len(mover.phases), mover.period, 2 * spread + 1, 2 * spread + 1
    laps = _SPREADS_LATE * spread // max(int(abs(mover.displacement).max()), 1) + 1
    orientation, phase, x, y, late = np.unravel_index(
        draws % (np.prod(counts) * laps), (*counts, laps)
    )
    return Copies(orientation, phase - late * mover.period, np.array([x, y]) - spread)


def _tries(
    movers: Sequence[Mover], side: int, seeds: NDArray[np.uint64]
) -> tuple[Ints, NDArray[np.bool_]]:
    """For each seed, the cells just before any two parts touch, and whether that is a meeting.

    It is if it fits, if no two have always touched, and if each ship is on course to hit a part.
    """
    words = _split_mix(_split_mix(seeds) + np.arange(1, len(movers) + 1, dtype=np.uint64)[:, None])
    draws, spread = (words >> np.uint64(1)).astype(np.int64), _spread(movers)
    copies = [_aimed(mover, spread, own) for mover, own in zip(movers, draws, strict=True)]
    # Parts that touch harmlessly in pairs may interact as three, so none may have touched.
    touch, will_hit = np.full(len(seeds), NEVER), np.zeros(draws.shape, np.bool_)
    for a, b in combinations(range(len(movers)), 2):
        to_touch, to_interact = encounters_of(movers[a], movers[b]).waits(copies[a], copies[b])
        touch = np.minimum(touch, to_touch)
        will_hit[[a, b]] |= to_interact < NEVER // 2
    ships_hit = will_hit[[mover.displacement.any() for mover in movers]].all(0)
    cells = _cells_after(movers, copies, touch - _STEPS_BEFORE_CONTACT)
    cells -= cells.min(1, keepdims=True)
    room = side - 1 - cells.max(1, keepdims=True)
    return cells + room // 2, ships_hit & (touch > -NEVER // 2) & (room >= 0).all((0, 1))


def _cells_after(movers: Sequence[Mover], copies: Sequence[Copies], steps: Ints | int) -> Ints:
    """Of all the parts, so many generations on, by [x or y, cell, copy]."""
    later = (each._replace(age=each.age + steps) for each in copies)
    return np.hstack([mover.cells(each) for mover, each in zip(movers, later, strict=True)])
