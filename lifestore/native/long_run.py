"""A run of steps, a little at a time, by tiles or by HashLife.

Where both can do the job, a `Budget` chooses. HashLife always takes a grid that comes as a tree,
and one that outgrows tiles.
"""

from contextlib import suppress
from math import inf
from typing import Self

from lifestore.engine import Grid
from lifestore.engine.cells import compacted
from lifestore.engine.grid import blank_like, cells_of, grid_like, holds_tree, in_tiles
from lifestore.engine.limits import TileLimitError
from lifestore.engine.tiles import SIDE, TILE_BYTES
from lifestore.errors import LimitError
from lifestore.native.hashlife import policy as hashlife_policy
from lifestore.native.hashlife.lengths import StepLengths
from lifestore.native.hashlife.steps import HashLifeSteps
from lifestore.native.hashlife.table import LONGEST_CALL, FullError, NodeTable, SpareTable
from lifestore.native.threads import Threads, stop_if_abandoned
from lifestore.native.tile_runs import tile_run


class LongRun:
    """From generation `start` towards `last`. An error leaves it at the one it had `reached`.

    Its cells are either a grid, which tiles step, or in HashLife's table.
    """

    def __init__(self, grid: Grid, start: int, last: int, threads: int, spare: SpareTable) -> None:
        self.reached, self._last = start, last
        self._like, self._grid = blank_like(grid), grid
        self._threads, self._spare = Threads(threads), spare
        self._hashlife: HashLifeSteps | None = None
        self._table: NodeTable | None = None
        self._may_suit_hashlife = hashlife_policy.may_suit(grid, last - start)
        is_regular = self._may_suit_hashlife and hashlife_policy.is_regular(grid)
        self._budget, self._lengths = hashlife_policy.Budget(is_regular), StepLengths()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self._threads.__exit__()
        if self._table:
            self._spare.give_back(self._table, error)

    def drop_table(self) -> None:
        """Call this to go on after an error. A half-changed table can only have its cells read."""
        self._table = None
        if self._hashlife:
            self._grid, self._hashlife = self.grid, None

    @property
    def grid(self) -> Grid:
        """It is held in the same form whichever way made it, so that it is stored the same."""
        if self._hashlife:
            return self._hashlife.as_grid(self._hashlife.square)
        if self._may_suit_hashlife:
            return grid_like(self._like, compacted(cells_of(self._grid)))
        return self._grid

    @property
    def nbytes(self) -> int:
        """The bytes that its grid takes as tiles. The grid need not be made for this."""
        return self._tile_count * TILE_BYTES

    @property
    def _tile_count(self) -> int:
        if self._hashlife:
            return self._hashlife.table.tile_count(self._hashlife.square)
        return cells_of(self._grid).tile_count

    def with_next_grid(self) -> tuple[Grid, Grid]:
        """The generation that it has reached, and the one after. It may move on to that one.

        HashLife does not, so that its steps from one such pair to the next are as long as the
        distance between them, which is often a power of two.
        """
        before, number = self.grid, self.reached + 1
        with suppress(FullError):
            while self._hashlife:
                stop_if_abandoned()
                if later := self._hashlife.later(1, LONGEST_CALL)[0]:
                    return before, self._hashlife.as_grid(later)
        while self.reached < number:
            self.advance(number)
        return before, self.grid

    def advance(self, target: int) -> None:
        """Do a moment's work towards a generation. It may not complete any step."""
        stop_if_abandoned()
        steps = target - self.reached
        has_died_out = not self._tile_count and not self._like.rule.has_b0
        if has_died_out:
            self.reached = target
        elif self._hashlife:
            self._by_hashlife(self._hashlife, steps)
        else:
            has_switched = self.takes_hashlife(steps) and self._start_hashlife()
            if not has_switched:
                self._by_tiles(steps)

    def takes_hashlife(self, steps: int) -> bool:
        """Whether so many steps would be left to HashLife."""
        self._update_budget()
        if self._hashlife or holds_tree(self._grid):
            return True
        return self._may_suit_hashlife and self._budget.allows_a_try(steps)

    def _update_budget(self) -> None:
        self._budget.tile_count = self._tile_count
        self._budget.steps_left = self._last - self.reached

    def _by_tiles(self, steps: int, *, or_by_hashlife: bool = True) -> None:
        try:
            run = tile_run(self._grid, steps, self._threads)
        except TileLimitError as error:
            if or_by_hashlife and self._start_hashlife():
                return
            raise self._refusal(error) from None
        is_cut_short = run.steps == steps and steps < SIDE  # By the target, and not by the cells.
        self._budget.note_tile_run(run.steps, run.slots, run.woken, is_typical=not is_cut_short)
        self._grid, self.reached = run.grid, self.reached + run.steps

    def _refusal(self, error: TileLimitError) -> LimitError:
        """For cells that neither tiles nor HashLife can step."""
        if self._like.size:
            reason = "HashLife works only on the open plane"
        elif hashlife_policy.can_run():
            reason = "they do not fit HashLife's table"
        else:
            reason = "HashLife needs compiled code, which cannot run here"
        return LimitError(f"These cells cannot be stepped, since {reason}. {error.cause}")

    def _start_hashlife(self) -> bool:
        """Move the cells into HashLife's table, if that can be done."""
        if self._like.size or not hashlife_policy.can_run():
            return False
        self._budget.note_try(converts=not holds_tree(self._grid))
        self._table = self._table or self._spare.take(self._like.rule)
        self._hashlife = HashLifeSteps.of(self._table, self._grid, self._threads)
        if self._hashlife:
            self._grid = self._like  # Let go of its tiles.
        return self._hashlife is not None

    def _by_hashlife(self, hashlife: HashLifeSteps, steps: int) -> None:
        length = self._lengths.next(steps)
        # Half of the budget is kept for shorter steps, which pay sooner.
        allowance = self._budget.left / 2 if hashlife.fits_tiles else inf
        try:
            later, cost = hashlife.later(length, int(min(max(allowance, 0), LONGEST_CALL)))
        except FullError:
            self._start_afresh(hashlife, steps, length)
            return
        if later:
            hashlife.square, self.reached = later, self.reached + length
        self._lengths.note_work(length, cost, later is not None, allowance)
        self._budget.note_hashlife_work(length if later else 0, cost)
        self._update_budget()
        if self._budget.left < 0 and hashlife.fits_tiles and self.reached < self._last:
            self._grid, self._hashlife = in_tiles(self.grid), None

    def _start_afresh(self, hashlife: HashLifeSteps, steps: int, length: int) -> None:
        """Empty a full table, and go on from the present cells."""
        self._grid, self._hashlife = self.grid, None
        hashlife.table.clear()
        if self._spare.on_full:
            self._spare.on_full()
        if self._lengths.makes_way(length):
            self._hashlife = HashLifeSteps.of(hashlife.table, self._grid, self._threads)
        if self._hashlife:
            self._grid = self._like
        else:
            self._by_tiles(steps, or_by_hashlife=False)
