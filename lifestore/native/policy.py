"""Which way a grid is stepped: in NumPy or by a kernel, alone or with others, by tiles or HashLife.

Every way gives the same cells, so these choices change nothing but the time.
"""

from lifestore.engine import Grid
from lifestore.engine.grid import tiles_of
from lifestore.engine.tiles import SIDE
from lifestore.native import board_runner, hashlife, machine_code, tile_runners
from lifestore.native.tile_runners import KernelRunner, NumpyRunner, Runner

# NumPy or the kernel. Work is counted in steps of one tile.

# In NumPy, each step costs as much again as 20 tiles do.
_STEP_OVERHEAD = 20
# About 70 milliseconds in NumPy: worth the loading of the kernel.
_LARGE_JOB = 15_000

# The kernel is loaded once in a process, so all the small jobs of one add up to a large one.
_work_so_far = 0


def runner_for(grid: Grid, slots: int, steps: int, job_steps: int) -> type[Runner]:
    """The runner for the next `steps` of a job."""
    global _work_so_far
    expect(grid, job_steps, slots)
    _work_so_far += steps * _step_work(grid, slots)
    is_worth_it = _work_so_far > _LARGE_JOB and machine_code.can_run(tile_runners.KERNEL)
    return KernelRunner if is_worth_it else NumpyRunner


def expect(grid: Grid, steps: int, slots: int | None = None) -> None:
    """Count a job as large from its start, if it is sure to become so."""
    global _work_so_far
    work = steps * _step_work(grid, slots or len(tiles_of(grid)))
    if _work_so_far + work > _LARGE_JOB:
        _work_so_far += work


def _step_work(grid: Grid, slots: int) -> int:
    # NumPy spends most of its time on calls, and an adder takes as many as about 25 selects do.
    return (slots + _STEP_OVERHEAD) * (1 + len(grid.rule.muxes) // 25)


# Many boards together, or each as a grid.

# Making a grid of a board, and a board of it again, costs about as much as so many steps.
_CONVERSION_STEPS = 4
# With more cells than this for each board that shares a byte, tiles are quicker, since ash sleeps.
_MOST_CELLS = 1 << 15


def steps_boards_together(like: Grid, count: int, steps: int) -> bool:
    if like.frame.area > _MOST_CELLS * min(count, board_runner.TOGETHER):
        return False
    expect(like, count * (steps + _CONVERSION_STEPS))
    return _work_so_far > _LARGE_JOB and machine_code.can_run(board_runner.KERNEL)


# Tiles or HashLife. Costs are in nanoseconds, estimated from the work done.

# Shorter runs, and shorter parts of a run, are left to the tiles.
_SHORTEST_RUN, _SHORTEST_PART = 256, 64
# A leap, each of its slots, and each step of a tile that is awake.
_LEAP_COST, _SLOT_COST, _STEP_COST = 200_000, 1000, 125
# Taking a tile into HashLife's tree, and out again.
_PLANTING_COST = 1500
# HashLife's share of what tiles would take, the most that it may borrow, and the most it may save.
_SHARE, _MOST_IN_ADVANCE, _MOST_SAVED = 0.1, 3 * 10**9, 10 * 10**9
# Less than this is not worth loading HashLife, or trying it once it is loaded.
_FIRST_TRY, _LATER_TRY = 20 * 10**6, 2 * 10**6
# A short run may borrow this much, since its share would pay for nothing.
_LEAST_IN_ADVANCE = 3 * 10**6

# HashLife's share of all the runs of this process, which add up as the tiles' small jobs do.
_share_so_far = 0.0


def may_suit_hashlife(grid: Grid, steps: int) -> bool:
    return grid.size is None and steps >= _SHORTEST_RUN


def allowance_for_cones(grid: Grid, steps: int) -> int:
    """What HashLife may spend on following a region for so many steps. It may be nothing."""
    by_tiles = steps * (_LEAP_COST // SIDE + len(tiles_of(grid)) * _STEP_COST)
    is_worth_it = may_suit_hashlife(grid, steps) and _SHARE * by_tiles >= _FIRST_TRY
    can_run = is_worth_it and machine_code.can_run(hashlife.KERNEL, tile_runners.KERNEL)
    return by_tiles if can_run else 0


class Account:
    """What HashLife may spend in one long run, which has so many `tiles` and `steps_left`.

    Nobody can tell beforehand which way suits a pattern. So HashLife may spend a small share of
    what tiles would take for the whole run, and all that it saves. When it is in debt, the tiles
    take over until they have paid for another try. A job that it is bad at loses only that share.
    """

    def __init__(self) -> None:
        self.tiles = self.steps_left = 0
        # What a step by tiles cost when there were so many. At first, the least that it can.
        self._measured = _LEAP_COST / SIDE, 0
        self._balance = self._last_loss = 0.0

    def starts_hashlife(self, steps: int) -> bool:
        """Whether to try HashLife for the next steps. If so, the start is paid for."""
        global _share_so_far
        _share_so_far += _SHARE * self._step_cost * min(steps, SIDE)
        least = _LATER_TRY if _share_so_far >= _FIRST_TRY else _FIRST_TRY
        stake = max(least, self._last_loss, 4 * self.tiles * _PLANTING_COST)
        is_worth_it = steps >= _SHORTEST_PART and self._credit >= stake
        if not (is_worth_it and machine_code.can_run(hashlife.KERNEL, tile_runners.KERNEL)):
            return False
        _share_so_far += _FIRST_TRY
        self._last_loss = self._credit  # If this fails, the next try has as much again.
        self._balance -= self.tiles * _PLANTING_COST
        return True

    def note_tile_run(self, steps: int, slots: int, woken: int, is_typical: bool) -> None:
        cost = _LEAP_COST + slots * _SLOT_COST + woken * _STEP_COST
        if is_typical:
            self._measured = cost / steps, self.tiles
        self._balance += _SHARE * cost

    def note_pass(self, steps: int, cost: int) -> None:
        self._balance = min(self._balance + steps * self._step_cost - cost, _MOST_SAVED)

    def keeps_hashlife(self, steps_under_way: int) -> bool:
        """A pass that is under way is counted as if half of it were sure."""
        return self._credit + steps_under_way * self._step_cost / 2 >= 0

    @property
    def _step_cost(self) -> float:
        cost, tiles = self._measured
        return cost + max(self.tiles - tiles, 0) * 2 * _SLOT_COST / SIDE

    @property
    def _credit(self) -> float:
        by_tiles = self._step_cost * self.steps_left
        ahead = max(_SHARE * by_tiles, min(by_tiles, _LEAST_IN_ADVANCE))
        return self._balance + min(ahead, _MOST_IN_ADVANCE + 4 * self.tiles * _PLANTING_COST)
