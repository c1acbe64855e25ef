"""Whether a long run on the open plane is stepped by tiles or by HashLife.

HashLife is far quicker on a regular pattern and far slower on a chaotic one, and nobody can tell
beforehand which a pattern is. So HashLife gets a trial, out of a budget of time:

- The budget is a balance, which starts at zero, plus a loan. The loan is a tenth of what tiles
  would take for the rest of the run, or ten times as much if many of the tiles are alike.
  So in a long run, HashLife goes first.
- Each HashLife step adds to the balance what tiles would have taken for it, less its own cost.
- When the budget is spent, tiles take over. Each tile run adds a tenth of its cost to the balance.
- HashLife tries again once there is as much in the budget as it had for its last try.

So a run that HashLife is bad at takes little longer than it would by tiles alone.

All costs are in nanoseconds. They are estimated from the work done and never read from a clock, so
a busy machine makes the same choices as an idle one.
"""

from lifestore.engine import Grid
from lifestore.engine.cells import variety
from lifestore.engine.grid import cells_of
from lifestore.engine.tiles import SIDE
from lifestore.native import machine_code, tile_runners
from lifestore.native.hashlife import table

# Over fewer steps than these to the next stop, HashLife cannot win back the cost of its tree.
_FEWEST_STEPS = 64

# Of so many tiles, a soup has hardly two alike, and a machine has at least a tenth.
_ENOUGH_TO_JUDGE, _VARIETY_OF_A_MACHINE = 1000, 0.9

# What a tile run costs: for itself, for each tile that it lays out, and for each step of a tile.
_RUN_COST, _SLOT_COST, _TILE_STEP_COST = 200_000, 1000, 125
# What it costs to take one tile into HashLife's table, and out again.
_CONVERSION_COST = 1500

# HashLife's part of the tiles' time. More finds a regular pattern sooner, and slows a chaotic one.
_TRIAL_FRACTION = 0.1
# The loan is at least enough to try something, and never so much that a failed try is felt long.
_LEAST_LOAN, _MOST_LOAN = 3 * 10**6, 3 * 10**9
# A pattern that turns chaotic after a regular start goes back to tiles within this time.
_MOST_SAVED = 10 * 10**9
# The least budget that is worth loading HashLife's kernel for, and worth a try once it is loaded.
_FIRST_TRY, _LATER_TRY = 20 * 10**6, 2 * 10**6

# The kernel is loaded once in a process, so all of its runs save up for that together.
_saved_for_loading = 0.0
_is_loaded = False


def may_suit(grid: Grid, steps: int) -> bool:
    return grid.size is None and steps >= _FEWEST_STEPS


def is_regular(grid: Grid) -> bool:
    cells = cells_of(grid)
    return cells.tile_count > _ENOUGH_TO_JUDGE and variety(cells) < _VARIETY_OF_A_MACHINE


def can_run() -> bool:
    return machine_code.can_run(table.KERNEL, tile_runners.KERNEL)


def allowance_for_cones(grid: Grid, steps: int) -> int:
    """What HashLife may spend on following a region for so many steps. It may be nothing."""
    by_tiles = steps * (_RUN_COST // SIDE + cells_of(grid).tile_count * _TILE_STEP_COST)
    is_worth_it = may_suit(grid, steps) and _TRIAL_FRACTION * by_tiles >= _FIRST_TRY
    return by_tiles if is_worth_it and can_run() else 0


class Budget:
    """HashLife's budget in one run. The run keeps `tile_count` and `steps_left` up to date."""

    def __init__(self, is_regular: bool) -> None:
        self._trust = 1 / _TRIAL_FRACTION if is_regular else 1
        self.tile_count = self.steps_left = 0
        self._balance = 0.0  # All that has been paid in, less all that has been spent.
        self._had_for_last_try = 0.0
        # The latest measure of a step by tiles. Until there is one, the least that it can cost.
        self._measured_step_cost, self._measured_tile_count = _RUN_COST / SIDE, 0

    def allows_a_try(self, steps: int) -> bool:
        """Whether HashLife should take over from tiles, with so many steps to the next stop."""
        is_worth_loading = _is_loaded or _saved_for_loading >= _FIRST_TRY
        smallest_try = _LATER_TRY if is_worth_loading else _FIRST_TRY
        needed = max(smallest_try, self._had_for_last_try, self._worth_the_conversion)
        return steps >= _FEWEST_STEPS and self._budget >= needed and can_run()

    @property
    def left(self) -> float:
        """What HashLife may still spend. Going back to tiles has its cost too."""
        return self._budget + self.tile_count * _CONVERSION_COST / 2

    def note_try(self, converts: bool) -> None:
        global _is_loaded
        _is_loaded = True
        self._had_for_last_try = self._budget
        if converts:  # A tree goes in at next to no cost.
            self._balance -= self.tile_count * _CONVERSION_COST

    def note_tile_run(self, steps: int, slots: int, woken: int, is_typical: bool) -> None:
        """A run that was cut short by a stop is not typical, since its fixed costs weigh more."""
        global _saved_for_loading
        cost = _RUN_COST + slots * _SLOT_COST + woken * _TILE_STEP_COST
        if is_typical:
            self._measured_step_cost, self._measured_tile_count = cost / steps, self.tile_count
        self._balance += _TRIAL_FRACTION * cost
        _saved_for_loading += _TRIAL_FRACTION * cost

    def note_hashlife_work(self, steps_taken: int, cost: int) -> None:
        saved = steps_taken * self._step_cost - cost
        self._balance = min(self._balance + saved, _MOST_SAVED)

    @property
    def _step_cost(self) -> float:
        """Of one step by tiles. A tile that has come since the measure is taken to be awake."""
        new_tiles = max(self.tile_count - self._measured_tile_count, 0)
        return self._measured_step_cost + new_tiles * (2 * _SLOT_COST / SIDE + _TILE_STEP_COST)

    @property
    def _worth_the_conversion(self) -> int:
        """The least budget of which converting the tiles takes no more than a quarter."""
        return 4 * self.tile_count * _CONVERSION_COST

    @property
    def _budget(self) -> float:
        rest_by_tiles = self._step_cost * self.steps_left
        loan = min(_TRIAL_FRACTION * rest_by_tiles, _MOST_LOAN + self._worth_the_conversion)
        return self._balance + max(self._trust * loan, min(rest_by_tiles, _LEAST_LOAN))
