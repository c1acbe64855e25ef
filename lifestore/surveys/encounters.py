"""When two objects that keep to their courses first touch, and first interact.

Objects touch when some cell has both in its 3x3 block. They interact when a step makes of them
something other than it makes of each alone. Arrays of places have x and y as their first axis.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import compress, product
from math import gcd, lcm
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifestore.analysis.fate import look_ahead as fates
from lifestore.analysis.objects.description import cells_by_phase
from lifestore.engine import Grid, Ints, Rule, neighbourhoods
from lifestore.engine.geometry import TURNS, Turn
from lifestore.engine.neighbourhoods import BLOCKS
from lifestore.errors import InputError, LimitError

MAX_SIDE, MAX_PERIOD = 64, 1000
# Of two objects side by side: every orientation, phase and offset at which they might touch.
MAX_PLACEMENTS = 4_000_000
NEVER = 2**40

_BIT_OF_CELL = np.arange(8, -1, -1).reshape(3, 3)  # Of a block's number, by row and column.
_KEY_BASE = 2**20  # More than twice any offset, and more than any period.


def symmetries(rule: Rule) -> list[Turn]:
    """The turns that a pattern can be given without a change in what it does."""
    outcomes_when_turned = rule.outcomes[neighbourhoods.symmetries()]
    is_same = (outcomes_when_turned == rule.outcomes).all(axis=1)
    return list(compress(TURNS, is_same))


class Copies(NamedTuple):
    """Many copies of an object: the orientation and age of each, and where it was at age 0."""

    orientation: Ints
    age: Ints
    place: Ints


class Mover:
    """An object in every phase, and in each orientation that is not just another of its phases."""

    def __init__(self, grid: Grid, period: int, turns: Sequence[Turn]) -> None:
        middle = np.array(grid.frame.corner) + np.array(grid.frame.size) // 2
        phases = [np.array(cells) - middle[:, None] for cells in cells_by_phase(grid, period + 1)]
        orientations: dict[frozenset[frozenset[tuple[int, int]]], list[Ints]] = {}
        for turn in turns:
            own = [np.array(turn.of(*cells)) for cells in phases]
            orientations.setdefault(frozenset(map(_shape, own)), own)
        self.rule, self.period = grid.rule, period
        self.phases = [own[:period] for own in orientations.values()]
        # How far it goes in a period, by orientation.
        self.displacement = np.array(
            [own[-1].min(1) - own[0].min(1) for own in orientations.values()]
        ).T
        # Of the square that holds it, and its neighbours, for a whole period.
        self.side = int(np.ptp(np.hstack(self.phases[0]), axis=1).max()) + 3
        most = np.arange(max(cells.shape[1] for cells in phases))
        padded = [[cells.take(most, 1, mode="wrap") for cells in own] for own in self.phases]
        self._cells = np.array(padded).transpose(2, 3, 0, 1)

    def cells(self, copies: Copies) -> Ints:
        """By [x or y, cell, copy]. A phase with fewer cells than another repeats some."""
        laps, phase = np.divmod(copies.age, self.period)
        place = copies.place + laps * self.displacement.take(copies.orientation, 1)
        cells: Ints = np.ascontiguousarray(self._cells[:, :, copies.orientation, phase])
        cells += place[:, None]
        return cells


def _shape(cells: Ints) -> frozenset[tuple[int, int]]:
    return frozenset(zip(*(cells - cells.min(1, keepdims=True)).tolist(), strict=True))


def periods_of(parts: Sequence[Grid]) -> list[int]:
    """Refuses parts that are not objects under one rule, or of which none moves."""
    periods, kinds = [], []
    for number, part in enumerate(parts, 1):
        name = f"Part {number} of the collision"
        if part.rule != parts[0].rule:
            raise InputError(f"{name} is under {part.rule}, but part 1 is under {parts[0].rule}.")
        if max(size := part.frame.size) > MAX_SIDE:
            raise LimitError(f"{name} is {size}, which is past the limit of {MAX_SIDE} a side.")
        fate = fates.of_grid(part, MAX_PERIOD)
        if fate.kind not in fates.OBJECT_KINDS or not fate.period:
            why = {
                fates.Kind.EMPTY: "has no cells",
                fates.Kind.GROWS: "grows for ever",
                fates.Kind.SETTLES: "does not come back to its own shape",
            }.get(fate.kind, f"does not repeat within {MAX_PERIOD:,} generations")
            raise InputError(
                f"{name} is not a still life, an oscillator or a spaceship: "
                f"under {part.rule} it {why}."
            )
        if fate.period > MAX_PERIOD:
            raise LimitError(f"{name} has period {fate.period:,}. The limit is {MAX_PERIOD:,}.")
        periods.append(fate.period)
        kinds.append(fate.kind)
    if fates.Kind.SPACESHIP not in kinds:
        raise InputError("The parts can never meet, since none of them is a spaceship.")
    return periods


class Encounters:
    """Every encounter in which two objects ever touch.

    An encounter is all that one placement of the pair was and will be, if they ignore each other.
    It has a key that all those placements share, and a clock that tells them apart.
    """

    def __init__(self, first: Mover, second: Mover) -> None:
        self._first, self._second = first, second
        count = (first.side + second.side) ** 2
        for mover in first, second:
            count *= len(mover.phases) * mover.period
        if count > MAX_PLACEMENTS:
            raise LimitError(
                f"Two parts of the collision can lie side by side in {count:,} ways, and the limit "
                f"is {MAX_PLACEMENTS:,}. Use smaller parts, or ones of a shorter period."
            )
        self._period = lcm(first.period, second.period)
        # How far each pair of phases is into the period that the two share.
        self._ticks = np.zeros((first.period, second.period), np.int64)
        ticks, leads = np.ogrid[: self._period, : gcd(first.period, second.period)]
        self._ticks[ticks % first.period, (ticks + leads) % second.period] = ticks

        contacts = np.hstack(list(_contacts(first, second)))
        pair = _pair_of(contacts)
        keys, clocks, closes = self._encounter(*pair)
        clocks[~closes] = -NEVER  # What keeps its distance has always touched.
        self._keys, which = np.unique(keys, return_inverse=True)
        self._touches, self._interacts = np.full((2, len(self._keys)), NEVER)
        np.minimum.at(self._touches, which, clocks)
        np.minimum.at(self._interacts, which, np.where(contacts[-1], clocks, NEVER))
        is_first = closes & (clocks == self._interacts[which])
        # For each encounter that leads to a collision, the pair as they first interact.
        self.collisions = _pair_of(contacts[:, is_first])

    def _encounter(self, ours: Copies, theirs: Copies) -> tuple[Ints, Ints, NDArray[np.bool_]]:
        """Of each placement: the key, the clock, and whether the two differ in velocity."""
        first, second = self._first, self._second
        our_move = first.displacement.take(ours.orientation, 1)
        their_move = second.displacement.take(theirs.orientation, 1)
        tick = self._ticks[ours.age % first.period, theirs.age % second.period]
        our_laps = (ours.age - tick) // first.period
        their_laps, lead = np.divmod(theirs.age - tick, second.period)
        offset = theirs.place + their_laps * their_move - ours.place - our_laps * our_move
        drift = self._period // second.period * their_move - self._period // first.period * our_move
        square = (drift * drift).sum(0)
        laps = (offset * drift).sum(0) // np.maximum(square, 1)
        key = ours.orientation * len(TURNS) + theirs.orientation
        key = key * MAX_PERIOD + lead
        for part in offset - laps * drift:
            key = key * _KEY_BASE + part
        return key, tick + laps * self._period, square > 0

    def waits(self, ours: Copies, theirs: Copies) -> tuple[Ints, Ints]:
        """The generations until each pair first touch, and interact. Negative if that is past.

        For never it is about `NEVER`, and for always about `-NEVER`.
        """
        keys, clocks, _ = self._encounter(ours, theirs)
        at = self._keys.searchsorted(keys) % len(self._keys)
        is_known = self._keys[at] == keys
        return (
            np.where(is_known, self._touches[at] - clocks, NEVER),
            np.where(is_known, self._interacts[at] - clocks, NEVER),
        )


@lru_cache(maxsize=32)
def encounters_of(first: Mover, second: Mover) -> Encounters:
    return Encounters(first, second)


def _pair_of(contacts: Ints) -> tuple[Copies, Copies]:
    offsets = contacts[4:6]
    ours = Copies(contacts[0], contacts[1], np.zeros_like(offsets))
    return ours, Copies(contacts[2], contacts[3], offsets)


def _contacts(first: Mover, second: Mover) -> Iterator[Ints]:
    """A column for each displacement to touch.

    Its rows: the orientation and phase of each, the second's x and y, and whether they interact.
    """
    outcomes = first.rule.outcomes.astype(np.int8)
    interacts = outcomes[BLOCKS[:, None] | BLOCKS] != outcomes[:, None] + outcomes
    for ours, theirs in product(_halos(first), _halos(second)):
        offsets = ours.places[:, :, None] - theirs.places[:, None, :]
        least = offsets.min((1, 2))
        x, y = offsets - least[:, None, None]
        touching, clashing = np.zeros((2, x.max() + 1, y.max() + 1), np.bool_)
        clashes = interacts[ours.blocks[:, None], theirs.blocks]
        touching[x, y] = clashing[x[clashes], y[clashes]] = True
        found = np.argwhere(touching) + least
        yield np.array(np.broadcast_arrays(*ours[:2], *theirs[:2], *found.T, clashing[touching]))


class _Halo(NamedTuple):
    """The cells that have some of an object in their block, and the numbers of those blocks."""

    orientation: int
    phase: int
    places: Ints
    blocks: Ints


def _halos(mover: Mover) -> Iterator[_Halo]:
    for orientation, phases in enumerate(mover.phases):
        for phase, cells in enumerate(phases):
            corner = cells.min(1, keepdims=True) - 1
            x, y = cells - corner
            blocks = np.zeros((x.max() + 2, y.max() + 2), np.int64)
            for (row, column), bit in np.ndenumerate(_BIT_OF_CELL):
                blocks[x + 1 - column, y + 1 - row] |= 1 << bit
            yield _Halo(orientation, phase, np.argwhere(blocks).T + corner, blocks[blocks > 0])
