"""A long run of steps, a little at a time, by tiles or by HashLife as its `Budget` allows."""

from typing import Self

from lifestore.engine import Grid
from lifestore.engine.grid import births_and_deaths, blank_like, nbytes, tiles_of
from lifestore.engine.tiles import SIDE
from lifestore.native.hashlife import FullError, NodeTable, SpareTable
from lifestore.native.hashlife_policy import Budget
from lifestore.native.hashlife_steps import HashLifeSteps
from lifestore.native.step_batch import StepBatch
from lifestore.native.threads import Threads, stop_if_abandoned
from lifestore.native.tile_runs import step_batches, tile_run

_HUGE_BYTES = 200_000_000


def is_huge(grid: Grid) -> bool:
    """Whether there may be no room to step a grid in batches, which hold its cells five times."""
    return nbytes(grid) > _HUGE_BYTES


class LongRun:
    """From generation `start` towards `last`. An error leaves it at the one it had `reached`.

    Its cells are either a grid, which tiles step, or in HashLife's table.
    """

    def __init__(self, grid: Grid, start: int, last: int, threads: int, spare: SpareTable) -> None:
        self.reached, self._start, self._last = start, start, last
        self._like, self._grid = blank_like(grid), grid
        self._threads, self._spare = Threads(threads), spare
        self._hashlife: HashLifeSteps | None = None
        self._table: NodeTable | None = None
        self._budget = Budget()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self._threads.__exit__()
        if self._table:
            self._spare.give_back(self._table)

    @property
    def grid(self) -> Grid:
        return self._hashlife.grid_of(self._hashlife.square) if self._hashlife else self._grid

    @property
    def nbytes(self) -> int:
        """That of its grid, which need not be made for this."""
        return self._tile_count * SIDE * 8

    @property
    def _tile_count(self) -> int:
        if self._hashlife:
            return self._hashlife.table.tile_count(self._hashlife.square)
        return len(tiles_of(self._grid))

    def next_generation(self) -> StepBatch:
        """The one after `reached`. A huge run moves on to it, so as to hold one grid less."""
        number, before = self.reached + 1, self._grid
        if self._hashlife:
            if batch := self._hashlife.next_generation(number):
                return batch
        elif is_huge(before):
            later = tile_run(before, 1, self._threads).grid
            births, _ = births_and_deaths(before, later)
            self._grid, self.reached = later, number
            return StepBatch.of_one(later, number, (before.population, later.population, births))
        return next(step_batches(self.grid, self.reached, number))

    def advance(self, target: int) -> None:
        """Do a moment's work towards a generation. It may not complete any step."""
        stop_if_abandoned()
        steps = target - self.reached
        if not self._tile_count:
            self.reached = target
            return
        self._update_budget()
        if not (self._hashlife or self._like.size) and self._budget.allows_a_try(steps):
            self._start_hashlife()
        if self._hashlife:
            self._by_hashlife(self._hashlife, steps)
        else:
            self._by_tiles(steps)

    def _update_budget(self) -> None:
        self._budget.tile_count = self._tile_count
        self._budget.steps_left = self._last - self.reached

    def _by_tiles(self, steps: int) -> None:
        run = tile_run(self._grid, steps, self._threads)
        is_cut_short = run.steps == steps < SIDE
        self._budget.note_tile_run(run.steps, run.slots, run.woken, is_typical=not is_cut_short)
        self._grid, self.reached = run.grid, self.reached + run.steps

    def _start_hashlife(self) -> None:
        self._budget.note_try()
        self._table = self._table or self._spare.take(self._like.rule)
        self._hashlife = HashLifeSteps.of(self._table, self._grid)
        if self._hashlife:
            self._grid = self._like  # Let go of its tiles.

    def _by_hashlife(self, hashlife: HashLifeSteps, steps: int) -> None:
        length = hashlife.next_length(steps)
        leeway = max(SIDE, (self.reached - self._start) // 64)
        try:
            taken, cost = hashlife.advance(steps, leeway)
        except FullError:
            self._start_afresh(hashlife, steps, length)
            return
        self.reached += taken
        self._budget.note_hashlife_work(taken, cost)
        self._update_budget()
        if not self._budget.allows_going_on(steps_under_way=0 if taken else length):
            self._grid, self._hashlife = self.grid, None

    def _start_afresh(self, hashlife: HashLifeSteps, steps: int, length: int) -> None:
        """Empty a full table. If it filled before even one step had ended, halve the step."""
        grid, power = self.grid, length.bit_length() - 1
        if hashlife.has_taken_none:
            power -= 1
        hashlife.table.clear()
        self._hashlife = HashLifeSteps.of(hashlife.table, grid, power) if power >= 0 else None
        if not self._hashlife:
            self._grid = grid
            self._by_tiles(steps)
