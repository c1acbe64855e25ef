"""A long run of steps, a little at a time, by tiles or by HashLife as the policy has it."""

from typing import Self

from lifestore.engine import Grid
from lifestore.engine.grid import births_and_deaths, blank_like, nbytes, tiles_of
from lifestore.engine.tiles import SIDE
from lifestore.native import policy, tile_runs
from lifestore.native.hashlife import FullError, NodeTable, SpareTable
from lifestore.native.hashlife_steps import HashLifeSteps
from lifestore.native.step_batch import StepBatch
from lifestore.native.threads import Threads, stop_if_abandoned

_HUGE_BYTES = 200_000_000


def is_huge(grid: Grid) -> bool:
    """Whether there may be no room to step a grid in stretches, which hold its cells five times."""
    return nbytes(grid) > _HUGE_BYTES


class LongRun:
    """From generation `start` towards `last`. An error leaves it at the one it had `reached`."""

    def __init__(self, grid: Grid, start: int, last: int, threads: int, spare: SpareTable) -> None:
        self.reached, self._start, self._last = start, start, last
        self._like, self._grid = blank_like(grid), grid
        self._threads, self._spare = Threads(threads), spare
        self._passes: HashLifeSteps | None = None
        self._table: NodeTable | None = None
        self._account = policy.Account()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self._threads.__exit__()
        if self._table:
            self._spare.give_back(self._table)

    @property
    def grid(self) -> Grid:
        return self._passes.grid_of(self._passes.tree) if self._passes else self._grid

    @property
    def nbytes(self) -> int:
        """That of its grid, which need not be made for this."""
        return self._tiles * SIDE * 8

    @property
    def _tiles(self) -> int:
        passes = self._passes
        return passes.table.tile_count(passes.tree) if passes else len(tiles_of(self._grid))

    def next_generation(self) -> StepBatch:
        """The one after `reached`. A huge run moves on to it, so as to hold one grid less."""
        number = self.reached + 1
        if not self._passes and is_huge(before := self._grid):
            later = tile_runs.leap(before, 1, self._threads).grid
            births, _ = births_and_deaths(before, later)
            self._grid, self.reached = later, number
            return StepBatch.of_one(later, number, (before.population, later.population, births))
        batch = self._passes.next_generation(number) if self._passes else None
        return batch or next(tile_runs.step_batches(self.grid, self.reached, number))

    def advance(self, target: int) -> None:
        """Do a moment's work towards a generation. It may not complete any step."""
        stop_if_abandoned()
        steps = target - self.reached
        self._update_account()
        if not self._tiles:
            self.reached = target
        elif passes := self._passes or self._started_passes(steps):
            self._pass(passes, steps)
        else:
            self._leap(steps)

    def _update_account(self) -> None:
        self._account.tiles, self._account.steps_left = self._tiles, self._last - self.reached

    def _leap(self, steps: int) -> None:
        leap = tile_runs.leap(self._grid, steps, self._threads)
        is_typical = leap.steps >= SIDE or leap.steps < steps
        self._account.note_tile_run(leap.steps, leap.slots, leap.woken, is_typical)
        self._grid, self.reached = leap.grid, self.reached + leap.steps

    def _started_passes(self, steps: int) -> HashLifeSteps | None:
        if self._like.size or not self._account.starts_hashlife(steps):
            return None
        self._table = self._table or self._spare.take(self._like.rule)
        self._passes = HashLifeSteps.of(self._table, self._grid)
        if self._passes:
            self._grid = self._like
        return self._passes

    def _pass(self, passes: HashLifeSteps, steps: int) -> None:
        length, leeway = passes.next_length(steps), max(SIDE, (self.reached - self._start) // 64)
        try:
            taken, cost = passes.advance(steps, leeway)
        except FullError:
            self._start_afresh(passes, steps, length)
            return
        self.reached += taken
        self._account.note_pass(taken, cost)
        self._update_account()
        if not self._account.keeps_hashlife(0 if taken else length):
            self._grid, self._passes = self.grid, None

    def _start_afresh(self, passes: HashLifeSteps, steps: int, length: int) -> None:
        """Empty a full table. If one pass does not fit even then, passes are halved."""
        grid, power = self.grid, length.bit_length() - 1 - passes.is_afresh
        passes.table.clear()
        self._passes = HashLifeSteps.of(passes.table, grid, power) if power >= 0 else None
        if self._passes:
            self._passes.is_afresh = True
        else:
            self._grid = grid
            self._leap(steps)
