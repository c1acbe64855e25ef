"""HashLife in passes, each of a power of two steps, and as long as proves quick."""

from lifestore.engine import Grid, limits
from lifestore.engine.grid import blank_like, tiles_of, with_tiles, within_limits
from lifestore.engine.limits import MAX_POSITION, check_position, check_tiles
from lifestore.engine.tiles import SIDE
from lifestore.errors import LimitError
from lifestore.native.hashlife import LONGEST_CALL, FullError, NodeTable, Tree
from lifestore.native.step_batch import StepBatch

# In nanoseconds: what a pass costs besides the kernel's work.
_PASS_COST = 150_000
# A pass shows no progress and can keep nothing until it ends, so passes are kept about this short.
_QUICK_PASS, _SLOW_PASS = 250 * 10**6, 8 * 10**9
_FIRST_POWER = 6
# The level of the largest tree that tiles can be taken out of.
_WIDEST = MAX_POSITION.bit_length() + 1


class HashLifeSteps:
    """A tree that moves on. It `is_afresh` if its table was emptied since the last pass ended."""

    def __init__(self, table: NodeTable, like: Grid, tree: Tree, power: int) -> None:
        self.table, self.tree, self.is_afresh = table, tree, False
        self._like, self._power, self._may_lengthen = blank_like(like), power, True
        self._pass_cost = self._last_cost = self._total_cost = 0

    @classmethod
    def of(cls, table: NodeTable, grid: Grid, power: int = _FIRST_POWER) -> "HashLifeSteps | None":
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
            later = self.table.advanced(self.tree, power, LONGEST_CALL)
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
            within_limits(self.grid_of(tree))
        return tree

    def next_generation(self, number: int) -> StepBatch | None:
        """None if the table has no room for the step."""
        try:
            later = self._checked(self.table.advanced(self.tree, 0, 2**60) or self.tree)
        except FullError:
            return None
        figures = self.table.figures(self.tree, later)
        return StepBatch.of_one(self.grid_of(later), number, figures)
