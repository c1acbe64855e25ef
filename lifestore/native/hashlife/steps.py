"""Moving a pattern on by HashLife, one power of two generations at a time."""

from lifestore.engine import Grid, limits
from lifestore.engine.cells import as_tree, in_best_form
from lifestore.engine.grid import blank_like, cells_of, grid_like
from lifestore.engine.tiles import SHIFT
from lifestore.engine.tree import MAX_HEIGHT
from lifestore.errors import LimitError
from lifestore.native.hashlife.table import FullError, NodeTable, Square
from lifestore.native.threads import Threads

# What each call costs in Python, besides the kernel's work, in nanoseconds.
_CALL_COST = 150_000


class HashLifeSteps:
    """A pattern, as the `square` that holds it in a table."""

    def __init__(self, table: NodeTable, like: Grid, square: Square, threads: Threads) -> None:
        self.table, self.square = table, square
        self._like, self._threads = blank_like(like), threads
        self._latest_grid: tuple[Square, Grid] | None = None

    @classmethod
    def of(cls, table: NodeTable, grid: Grid, threads: Threads) -> "HashLifeSteps | None":
        """None if the cells do not fit a tree, or even an empty table."""
        try:
            cells = as_tree(cells_of(grid))
        except LimitError:
            return None
        for _ in range(2):  # The second try is in an empty table.
            try:
                return cls(table, grid, table.square_of(cells), threads)
            except FullError:
                table.clear()
        return None

    def as_grid(self, square: Square) -> Grid:
        if not (self._latest_grid and self._latest_grid[0] == square):
            cells = in_best_form(self.table.tree_of(square))
            self._latest_grid = square, grid_like(self._like, cells)
        return self._latest_grid[1]

    @property
    def fits_tiles(self) -> bool:
        """Whether tiles could take the pattern over, and have room for it to grow."""
        is_in_reach = (1 << self.square.level) <= limits.MAX_TILE_POSITION
        return is_in_reach and self.table.tile_count(self.square) <= limits.MAX_TILES // 2

    def later(self, length: int, nanoseconds: int) -> tuple[Square | None, int]:
        """The square after one step, or None if that takes longer, and the cost of the work."""
        spent_before, power = self.table.spent, length.bit_length() - 1
        later = self.table.advanced(self.square, power, nanoseconds, self._threads)
        if later and later.level > SHIFT + MAX_HEIGHT:
            raise limits.too_far()
        return later, self.table.spent - spent_before + _CALL_COST
