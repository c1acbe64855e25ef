"""A long run of steps, a little at a time, by tiles or by HashLife: whichever is proving quicker.

Nobody can tell beforehand which suits a pattern. So a run keeps accounts, in nanoseconds that are
estimated from the work done. HashLife may spend a small share of what tiles would take for the
whole run, and all that it saves. When it is in debt, the tiles take over until they have paid for
another try, so a job that it is bad at loses only that share.
"""

from typing import TYPE_CHECKING, NamedTuple, Self

from lifestore.engine import bulk, hashlife, limits, machine_code
from lifestore.engine.grid import Grid, births_and_deaths, tiles_of, with_tiles
from lifestore.engine.hashlife import FullError, Table, Tree
from lifestore.engine.limits import MAX_POSITION, check_position, check_tiles
from lifestore.engine.reel import Reel
from lifestore.engine.threads import Threads
from lifestore.engine.tiles import EMPTY, SIDE
from lifestore.errors import LimitError

if TYPE_CHECKING:
    from lifestore.engine.stepping import Stepper

# Shorter runs, and shorter stretches of a run, are left to the tiles.
SHORTEST_HASHED, _SHORTEST_STRETCH = 256, 64

_MILLISECOND = 10**6
# A leap, each of its slots, and each step of a tile that is awake.
_LEAP_COST, _SLOT_COST, _STEP_COST = 200_000, 1000, 125
# A pass of HashLife, and taking a tile into its tree and out again.
_PASS_COST, _PLANTING_COST = 150_000, 1500
_SHARE, _MOST_IN_ADVANCE, _MOST_SAVED = 0.1, 3000 * _MILLISECOND, 10_000 * _MILLISECOND
# Less than this is not worth a new table, or even one that is there.
_FIRST_TRY, _LATER_TRY = 20 * _MILLISECOND, 2 * _MILLISECOND
_LONGEST_CALL = 50 * _MILLISECOND
# A pass shows no progress and can keep nothing until it ends, so passes are kept about this short.
_QUICK_PASS, _SLOW_PASS = 250 * _MILLISECOND, 8000 * _MILLISECOND
_FIRST_POWER = 6
# The level of the largest tree that tiles can be taken out of.
_WIDEST = MAX_POSITION.bit_length() + 1
_HUGE_BYTES = 200_000_000


def is_huge(grid: Grid) -> bool:
    """Whether there may be no room to step a grid in reels, which hold its cells five times."""
    return bulk.weight(grid) > _HUGE_BYTES


class Leap(NamedTuple):
    """`woken` is how many steps of tiles the busiest thread took, or would have under B3/S23."""

    grid: Grid
    steps: int
    slots: int
    woken: int


class Run:
    """`done` counts the steps taken, of so many in all. An error leaves it where it was."""

    def __init__(self, stepper: "Stepper", grid: Grid, steps: int) -> None:
        self.done = 0
        self._stepper, self._steps, self._threads = stepper, steps, Threads(stepper.threads)
        self._like, self._grid = with_tiles(grid, EMPTY), grid
        self._hashing: _Hashing | None = None
        self._table: Table | None = None
        # What a step by tiles cost when there were so many. At first, the least that it can.
        self._measured = _LEAP_COST / SIDE, 0
        self._balance, self._last_loss = 0.0, 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self._threads.__exit__()
        if self._table:
            self._stepper.tables[:] = [self._table]

    @property
    def grid(self) -> Grid:
        return self._hashing.grid_of(self._hashing.tree) if self._hashing else self._grid

    @property
    def weight(self) -> int:
        """As `bulk.weight` would give it."""
        return self._tiles * SIDE * 8

    @property
    def _tiles(self) -> int:
        hashing = self._hashing
        return hashing.table.tile_count(hashing.tree) if hashing else len(tiles_of(self._grid))

    def next_reel(self) -> Reel:
        """The next generation alone. Only a huge grid goes on to it, so as to hold one less."""
        if not self._hashing and is_huge(before := self._grid):
            later = self._stepper.step(before, 1)
            births, _ = births_and_deaths(before, later)
            self._grid, self.done = later, self.done + 1
            return Reel.of_one(later, later.population, births, before.population)
        reel = self._hashing.next_reel() if self._hashing else None
        return reel or next(self._stepper.reels(self.grid, 1))

    def advance(self, target: int) -> None:
        """Do a moment's work towards so many steps done. It may not complete any."""
        if not self._tiles:
            self.done = target
        elif self._hashing or self._starts_hashing(target - self.done):
            self._hash(target - self.done)
        else:
            self._leap(target - self.done)

    def _leap(self, steps: int) -> None:
        leap = self._stepper.leap(self._grid, steps, self._threads)
        cost = _LEAP_COST + leap.slots * _SLOT_COST + leap.woken * _STEP_COST
        if leap.steps >= min(steps, SIDE) == SIDE or leap.steps < steps:
            self._measured = cost / leap.steps, self._tiles
        self._grid, self.done = leap.grid, self.done + leap.steps
        self._balance += _SHARE * cost

    @property
    def _step_cost(self) -> float:
        cost, tiles = self._measured
        return cost + max(self._tiles - tiles, 0) * 2 * _SLOT_COST / SIDE

    @property
    def _credit(self) -> float:
        ahead = _SHARE * self._step_cost * (self._steps - self.done)
        return self._balance + min(ahead, _MOST_IN_ADVANCE + 4 * self._tiles * _PLANTING_COST)

    def _starts_hashing(self, steps: int) -> bool:
        least = _LATER_TRY if self._table or self._stepper.tables else _FIRST_TRY
        stake = max(least, self._last_loss, 4 * self._tiles * _PLANTING_COST)
        if self._like.size or steps < _SHORTEST_STRETCH or self._credit < stake:
            return False
        if not machine_code.can_run(hashlife.KERNEL):
            return False
        self._table = self._table or self._taken_table()
        self._last_loss = self._credit  # If this fails, the next try has as much again.
        self._balance -= self._tiles * _PLANTING_COST
        self._hashing = _Hashing.of(self._table, self._grid)
        if self._hashing:
            self._grid = self._like
        return self._hashing is not None

    def _taken_table(self) -> Table:
        """The stepper's table is this run's alone until it ends, whatever other threads do."""
        try:
            table = self._stepper.tables.pop()
        except IndexError:
            return Table(self._like.rule)
        return table if table.rule == self._like.rule else Table(self._like.rule)

    def _hash(self, steps: int) -> None:
        assert self._hashing
        step_cost, length = self._step_cost, self._hashing.next_length(steps)
        try:
            taken, cost = self._hashing.advance(steps, leeway=max(SIDE, self.done // 64))
        except FullError:
            self._start_afresh(steps, length)
            return
        self.done += taken
        self._balance = min(self._balance + taken * step_cost - cost, _MOST_SAVED)
        self._stepper.work += cost // _STEP_COST
        hoped_for = 0 if taken else length * step_cost / 2
        if self._credit + hoped_for < 0:
            self._grid, self._hashing = self.grid, None

    def _start_afresh(self, steps: int, length: int) -> None:
        """Empty a full table. If one pass does not fit even then, passes are halved."""
        assert self._hashing
        assert self._table
        grid, power = self.grid, length.bit_length() - 1 - self._hashing.is_afresh
        self._table.clear()
        self._hashing = _Hashing.of(self._table, grid, power) if power >= 0 else None
        if self._hashing:
            self._hashing.is_afresh = True
        else:
            self._grid = grid
            self._leap(steps)


class _Hashing:
    """A tree that moves on in passes, each of a power of two steps."""

    def __init__(self, table: Table, like: Grid, tree: Tree, power: int) -> None:
        self.table, self.tree, self.is_afresh = table, tree, False
        self._like, self._power, self._may_lengthen = with_tiles(like, EMPTY), power, True
        self._pass_cost = self._last_cost = self._total_cost = 0

    @classmethod
    def of(cls, table: Table, grid: Grid, power: int = _FIRST_POWER) -> "_Hashing | None":
        """None if the cells do not fit even an empty table."""
        for _ in range(2):
            try:
                return cls(table, grid, table.tree_of(tiles_of(grid)), power)
            except FullError:
                table.clear()
        return None

    def grid_of(self, tree: Tree) -> Grid:
        return with_tiles(self._like, self.table.tiles_of(tree))

    def next_length(self, steps: int) -> int:
        """The short passes come first, while the pattern is small, and then all are aligned."""
        return min(1 << self._power, steps & -steps)

    def advance(self, steps: int, leeway: int) -> tuple[int, int]:
        """The steps taken, if a pass ends, and the cost. A large tree stops short of a limit."""
        length, before = self.next_length(steps), self.table.spent
        power = length.bit_length() - 1
        try:
            later = self.table.advanced(self.tree, power, _LONGEST_CALL)
            later = later and self._checked(later)
        except LimitError:
            is_large = self.table.tile_count(self.tree) > limits.MAX_TILES // 4
            if length <= (leeway if is_large else SIDE):
                raise
            later, self._power, self._may_lengthen = None, power - 1, False
        cost = self.table.spent - before + _PASS_COST
        self._pass_cost, self._total_cost = self._pass_cost + cost, self._total_cost + cost
        if later:
            self.tree, self.is_afresh = later, False
            self._after_pass(power)
        elif self._pass_cost > _SLOW_PASS + self._total_cost // 4 and power > _FIRST_POWER:
            self._power, self._pass_cost = power - 2, 0
        return length if later else 0, cost

    def _after_pass(self, power: int) -> None:
        """Double the passes while they are quick, or while that makes them little slower."""
        cost, self._pass_cost = self._pass_cost, 0
        if power == self._power and self._may_lengthen:
            is_cheap = cost < min(1.4 * self._last_cost, _SLOW_PASS / 2)
            if cost < max(_QUICK_PASS, self._total_cost / 64) or is_cheap or not self._last_cost:
                self._power, self._last_cost = power + 1, cost
            else:
                self._last_cost = min(self._last_cost, cost // 2)

    def _checked(self, tree: Tree) -> Tree:
        check_tiles(self.table.tile_count(tree))
        if tree.level >= _WIDEST:
            check_position(0 if tree.level == _WIDEST else 1 << _WIDEST)
            bulk.within_limits(self.grid_of(tree))
        return tree

    def next_reel(self) -> Reel | None:
        try:
            later = self._checked(self.table.advanced(self.tree, 0, 2**60) or self.tree)
        except FullError:
            return None
        before, population, births = self.table.figures(self.tree, later)
        return Reel.of_one(self.grid_of(later), population, births, before)
