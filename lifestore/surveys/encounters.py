"""When two objects that move in straight lines first touch, and first interact.

Objects *touch* when some cell has both in its 3x3 block. They *interact* when a step makes of them
something other than it makes of each alone.

Nothing is stepped to find this out. Imagine that the two pass through each other. One placement of
the pair then leads to the next for ever, and that whole series is an *encounter*: for example, a
glider on one lane past a block. Arithmetic gives any placement a *key*, which names its encounter,
and a *clock*, which says how far along the encounter it is. There are only so many placements in
which the two touch, so we list them all once, and keep the earliest clock for each key. The wait
until any placement touches is then a look-up and a subtraction.

Arrays of positions have x and y as their first axis.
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

# Limits on each object of a collision.
MAX_SIDE, MAX_PERIOD = 64, 1000
# Of two objects side by side: every orientation, phase and offset at which they might touch.
MAX_PLACEMENTS = 4_000_000
# A number of generations that stands for infinity. Real clocks are tiny beside it.
NEVER = 2**40

# Which bit of a block's number each of its cells is, by row and column.
_BIT_OF_CELL = np.arange(8, -1, -1).reshape(3, 3)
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
    position: Ints


class Mover:
    """An object in every phase, and in each orientation that is not just another of its phases.

    `phases[orientation][phase]` are its cells, and `displacement[:, orientation]` is how far it
    goes in a period. A square of `side` holds it, and its neighbours, for a whole period.
    """

    def __init__(self, grid: Grid, period: int, turns: Sequence[Turn]) -> None:
        self.rule, self.period = grid.rule, period
        orientations = _distinct_orientations(grid, period, turns)
        self.phases = [phases[:period] for phases in orientations]
        moves = [phases[period].min(axis=1) - phases[0].min(axis=1) for phases in orientations]
        self.displacement = np.array(moves).T
        all_cells = np.hstack(self.phases[0])
        longest_side = int(np.ptp(all_cells, axis=1).max()) + 1
        self.side = longest_side + 2
        self._cells = _as_one_array(self.phases)

    def cells(self, copies: Copies) -> Ints:
        """By [x or y, cell, copy]. A phase with fewer cells than another repeats some."""
        periods, phase = np.divmod(copies.age, self.period)
        position = copies.position + periods * self.displacement.take(copies.orientation, axis=1)
        cells: Ints = np.ascontiguousarray(self._cells[:, :, copies.orientation, phase])
        cells += position[:, None]
        return cells


def _distinct_orientations(grid: Grid, period: int, turns: Sequence[Turn]) -> list[list[Ints]]:
    """For each orientation, the cells at ages 0 to `period`, counted from the grid's middle."""
    middle = np.array(grid.frame.corner) + np.array(grid.frame.size) // 2
    phases = [np.array(cells) - middle[:, None] for cells in cells_by_phase(grid, period + 1)]
    by_shapes: dict[frozenset[frozenset[tuple[int, int]]], list[Ints]] = {}
    for turn in turns:
        turned = [np.array(turn.of(*cells)) for cells in phases]
        by_shapes.setdefault(frozenset(map(_shape, turned)), turned)
    return list(by_shapes.values())


def _shape(cells: Ints) -> frozenset[tuple[int, int]]:
    x, y = (cells - cells.min(axis=1, keepdims=True)).tolist()
    return frozenset(zip(x, y, strict=True))


def _as_one_array(orientations: list[list[Ints]]) -> Ints:
    """By [x or y, cell, orientation, phase]. Cells are repeated to make all phases as long."""
    indexes = np.arange(max(cells.shape[1] for cells in orientations[0]))
    padded = [
        [cells.take(indexes, axis=1, mode="wrap") for cells in phases] for phases in orientations
    ]
    return np.array(padded).transpose(2, 3, 0, 1)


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

    `collisions` has the pair as they first interact, for each encounter in which they come to.
    """

    def __init__(self, first: Mover, second: Mover) -> None:
        _check_placements(first, second)
        self._first, self._second = first, second
        self._joint_period = lcm(first.period, second.period)
        self._ticks = _ticks_by_phases(first.period, second.period)

        contacts = _Contacts(*np.hstack(list(_contacts(first, second))))
        keys, clocks, differ_in_velocity = self._keys_and_clocks(*contacts.pair())
        clocks[~differ_in_velocity] = -NEVER  # What keeps its distance has always touched.
        self._keys, encounter = np.unique(keys, return_inverse=True)
        self._first_touch = np.full(len(self._keys), NEVER)
        np.minimum.at(self._first_touch, encounter, clocks)
        self._first_interaction = np.full(len(self._keys), NEVER)
        interacting_clocks = np.where(contacts.interact, clocks, NEVER)
        np.minimum.at(self._first_interaction, encounter, interacting_clocks)

        is_first = differ_in_velocity & (clocks == self._first_interaction[encounter])
        self.collisions = _Contacts(*(column[is_first] for column in contacts)).pair()
        self.collision_count = int(is_first.sum())

    def _keys_and_clocks(
        self, ours: Copies, theirs: Copies
    ) -> tuple[Ints, Ints, NDArray[np.bool_]]:
        """Of each placement: the key, the clock, and whether the two differ in velocity."""
        first, second, joint_period = self._first, self._second, self._joint_period
        our_move = first.displacement.take(ours.orientation, axis=1)
        their_move = second.displacement.take(theirs.orientation, axis=1)

        # Wind the pair back to the start of their joint period, where ours is in phase 0.
        tick = self._ticks[ours.age % first.period, theirs.age % second.period]
        our_periods = (ours.age - tick) // first.period
        their_periods, their_phase = np.divmod(theirs.age - tick, second.period)
        our_position = ours.position + our_periods * our_move
        offset = theirs.position + their_periods * their_move - our_position

        # Each joint period adds the drift to the offset. Take away as many whole drifts as it
        # holds, and what is left is the same for every placement of the encounter.
        drift = joint_period // second.period * their_move - joint_period // first.period * our_move
        drift_squared = (drift * drift).sum(axis=0)
        joint_periods = (offset * drift).sum(axis=0) // np.maximum(drift_squared, 1)
        x, y = offset - joint_periods * drift

        # The key has these as its digits: both orientations, their phase, x and y.
        key = ours.orientation * len(TURNS) + theirs.orientation
        key = key * MAX_PERIOD + their_phase
        key = (key * _KEY_BASE + x) * _KEY_BASE + y
        return key, tick + joint_periods * joint_period, drift_squared > 0

    def waits(self, ours: Copies, theirs: Copies) -> tuple[Ints, Ints]:
        """The generations until each pair first touch, and interact. Negative if that is past.

        For never it is about `NEVER`, and for always about `-NEVER`.
        """
        keys, clocks, _ = self._keys_and_clocks(ours, theirs)
        encounter = self._keys.searchsorted(keys).clip(max=len(self._keys) - 1)
        ever_touch = self._keys[encounter] == keys
        return (
            np.where(ever_touch, self._first_touch[encounter] - clocks, NEVER),
            np.where(ever_touch, self._first_interaction[encounter] - clocks, NEVER),
        )


def _check_placements(first: Mover, second: Mover) -> None:
    count = (first.side + second.side) ** 2
    for mover in first, second:
        count *= len(mover.phases) * mover.period
    if count > MAX_PLACEMENTS:
        raise LimitError(
            f"Two parts of the collision can lie side by side in {count:,} ways, and the limit "
            f"is {MAX_PLACEMENTS:,}. Use smaller parts, or ones of a shorter period."
        )


def _ticks_by_phases(our_period: int, their_period: int) -> Ints:
    """By [our phase, their phase], how many generations the pair is into its joint period.

    A joint period starts with ours in phase 0, and theirs in a phase below the greatest common
    divisor of the periods. Every pair of phases comes from exactly one such start.
    """
    table = np.zeros((our_period, their_period), np.int64)
    ticks, their_start = np.ogrid[: lcm(our_period, their_period), : gcd(our_period, their_period)]
    table[ticks % our_period, (ticks + their_start) % their_period] = ticks
    return table


@lru_cache(maxsize=32)
def encounters_of(first: Mover, second: Mover) -> Encounters:
    return Encounters(first, second)


class _Contacts(NamedTuple):
    """Placements in which two objects touch. Ours is at 0,0, and theirs at `x`, `y`."""

    our_orientation: Ints
    our_phase: Ints
    their_orientation: Ints
    their_phase: Ints
    x: Ints
    y: Ints
    interact: Ints

    def pair(self) -> tuple[Copies, Copies]:
        offsets = np.array([self.x, self.y])
        ours = Copies(self.our_orientation, self.our_phase, np.zeros_like(offsets))
        return ours, Copies(self.their_orientation, self.their_phase, offsets)


def _contacts(first: Mover, second: Mover) -> Iterator[Ints]:
    """Every way to touch, as arrays that have a row for each field of `_Contacts`."""
    # By [our block, their block]: whether both together give other than the sum of each alone.
    outcomes = first.rule.outcomes.astype(np.int8)
    blocks_interact = outcomes[BLOCKS[:, None] | BLOCKS] != outcomes[:, None] + outcomes
    for ours, theirs in product(_halos(first), _halos(second)):
        # They touch at each offset that lays a cell of their halo on a cell of ours.
        offsets = ours.positions[:, :, None] - theirs.positions[:, None, :]
        corner = offsets.min(axis=(1, 2))
        x, y = offsets - corner[:, None, None]
        touch, interact = np.zeros((2, x.max() + 1, y.max() + 1), np.bool_)
        touch[x, y] = True
        cells_interact = blocks_interact[ours.blocks[:, None], theirs.blocks]
        interact[x[cells_interact], y[cells_interact]] = True

        their_x, their_y = (np.argwhere(touch) + corner).T
        poses = ours.orientation, ours.phase, theirs.orientation, theirs.phase
        yield np.array(np.broadcast_arrays(*poses, their_x, their_y, interact[touch]))


class _Halo(NamedTuple):
    """The cells that have some of an object in their block, and the numbers of those blocks."""

    orientation: int
    phase: int
    positions: Ints
    blocks: Ints


def _halos(mover: Mover) -> Iterator[_Halo]:
    for orientation, phases in enumerate(mover.phases):
        for phase, cells in enumerate(phases):
            corner = cells.min(axis=1, keepdims=True) - 1
            x, y = cells - corner
            blocks = np.zeros((x.max() + 2, y.max() + 2), np.int64)
            for (row, column), bit in np.ndenumerate(_BIT_OF_CELL):
                blocks[x + 1 - column, y + 1 - row] |= 1 << bit
            positions = np.argwhere(blocks).T + corner
            yield _Halo(orientation, phase, positions, blocks[blocks > 0])
