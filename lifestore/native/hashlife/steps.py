"""Moving a pattern on by HashLife, and choosing how long each HashLife step is.

One HashLife step takes a power of two generations. Longer ones are quicker for a regular pattern,
but nothing can be shown or stored until one ends. So they start short, double while that pays, and
shorten again if one takes very long. Costs are in nanoseconds, as the kernel estimates them.
"""

from contextlib import suppress

from lifestore.engine import Grid, limits
from lifestore.engine.cells import as_tree, in_best_form
from lifestore.engine.grid import blank_like, cells_of, grid_like
from lifestore.engine.tiles import SHIFT
from lifestore.engine.tree import MAX_HEIGHT
from lifestore.errors import LimitError
from lifestore.native.hashlife.table import LONGEST_CALL, FullError, NodeTable, Square
from lifestore.native.threads import Threads, stop_if_abandoned

# What each call costs in Python, besides the kernel's work.
_CALL_COST = 150_000
# A step under the first of these is always doubled, and one over the second is given up.
_QUICK_STEP, _SLOW_STEP = 250 * 10**6, 8 * 10**9
# Doubling has paid if the step then costs less than so many times as much.
_WORTH_DOUBLING = 1.4
# A step also counts as quick if it is only this much of the whole run so far.
_SMALL_FRACTION = 1 / 64
# Steps start at 2**6 generations, the length of a tile run.
FIRST_POWER = 6
# A table that has been used may know the answer already. So a step of the full length is tried
# first, for this long.
_BRIEF_TRY = 5 * 10**6


def _lowest_bit(number: int) -> int:
    return number & -number


class HashLifeSteps:
    """A pattern, as the `square` that holds it in a table."""

    def __init__(
        self, table: NodeTable, like: Grid, square: Square, power: int, threads: Threads
    ) -> None:
        self._threads = threads
        self.table, self.square = table, square
        self.has_taken_none = True
        self._like = blank_like(like)
        self._latest_grid: tuple[Square, Grid] | None = None
        self._power = power
        self._step_cost = self._total_cost = 0  # Of the step under way, and of them all.
        self._cost_to_beat = 0  # At first, that of the last step of half the present length.

    @classmethod
    def of(
        cls, table: NodeTable, grid: Grid, power: int, threads: Threads
    ) -> "HashLifeSteps | None":
        """None if the cells do not fit a tree, or even an empty table."""
        try:
            cells = as_tree(cells_of(grid))
        except LimitError:
            return None
        for _ in range(2):  # The second try is in an empty table.
            try:
                return cls(table, grid, table.square_of(cells), power, threads)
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

    def next_length(self, steps: int) -> int:
        """The length of the next step, with so many generations to go.

        It is at most their lowest binary digit: 13 generations go as 1, 4 and 8. So the short steps
        that a count needs come first, while the pattern is still small.
        """
        return min(1 << self._power, _lowest_bit(steps))

    def try_longest_step(self, steps: int) -> int:
        """Take the longest step that there is, if that is done at once. Gives its length, or 0."""
        length = _lowest_bit(steps)
        if length <= 1 << self._power:
            return 0
        with suppress(FullError):
            if later := self._advanced(length.bit_length() - 1, _BRIEF_TRY):
                self.square, self._power = later, length.bit_length() - 1
                return length
        return 0

    def _advanced(self, power: int, nanoseconds: int) -> Square | None:
        later = self.table.advanced(self.square, power, nanoseconds, self._threads)
        if later and later.level > SHIFT + MAX_HEIGHT:
            raise limits.too_far()
        return later

    def advance(self, steps: int) -> tuple[int, int]:
        """Work for a moment. Gives the generations taken, or 0 if the step paused, and the cost."""
        length, spent_before = self.next_length(steps), self.table.spent
        power = length.bit_length() - 1
        later = self._advanced(power, LONGEST_CALL)
        cost = self.table.spent - spent_before + _CALL_COST
        self._step_cost += cost
        self._total_cost += cost
        if later is None:
            self._shorten_if_slow(power)
            return 0, cost
        self.square, self.has_taken_none = later, False
        if power == self._power:
            self._double_if_it_pays()
        self._step_cost = 0
        return length, cost

    def _shorten_if_slow(self, power: int) -> None:
        # The longer a run has taken, the longer it may wait for one step.
        is_slow = self._step_cost > _SLOW_STEP + self._total_cost // 4
        if is_slow and power > FIRST_POWER:
            self._power, self._step_cost = power - 2, 0

    def _double_if_it_pays(self) -> None:
        """A regular pattern takes hardly longer for a step of twice the length."""
        cost = self._step_cost
        is_quick = cost < max(_QUICK_STEP, self._total_cost * _SMALL_FRACTION)
        has_paid = cost < _WORTH_DOUBLING * self._cost_to_beat
        has_time_to_double = cost < _SLOW_STEP / 2
        is_first_step = not self._cost_to_beat
        if is_quick or (has_paid and has_time_to_double) or is_first_step:
            self._power += 1
            self._cost_to_beat = cost
        else:  # Stay at this length, until the pattern has become much cheaper than it is now.
            self._cost_to_beat = min(self._cost_to_beat, cost // 2)

    def next_grid(self) -> Grid:
        """The generation after its own, which it does not move on to."""
        later = None
        while later is None:
            stop_if_abandoned()
            later = self._advanced(0, LONGEST_CALL)
        return self.as_grid(later)
