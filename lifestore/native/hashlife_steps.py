"""Moving a pattern on by HashLife, and choosing how long each HashLife step is.

One HashLife step takes a power of two generations. Longer ones are quicker for a regular pattern,
but nothing can be shown or stored until one ends. So they start short, double while that pays, and
shorten again if one takes very long. Costs are in nanoseconds, as the kernel estimates them.
"""

from lifestore.engine import Grid, limits
from lifestore.engine.grid import blank_like, tiles_of, with_tiles, within_limits
from lifestore.engine.limits import MAX_POSITION, check_tiles, too_far
from lifestore.engine.tiles import SIDE
from lifestore.errors import LimitError
from lifestore.native.hashlife import LONGEST_CALL, FullError, NodeTable, Square
from lifestore.native.step_batch import StepBatch

# What each call costs in Python, besides the kernel's work.
_CALL_COST = 150_000
# A step under the first of these is always doubled, and one over the second is given up.
_QUICK_STEP, _SLOW_STEP = 250 * 10**6, 8 * 10**9
# Doubling has paid if the step then costs less than so many times as much.
_WORTH_DOUBLING = 1.4
# A step also counts as quick if it is only this much of the whole run so far.
_SMALL_FRACTION = 1 / 64
_FIRST_POWER = 6
# The level of the largest square that tiles can be taken out of.
_WIDEST = MAX_POSITION.bit_length() + 1


class HashLifeSteps:
    """A pattern, as the `square` that holds it in a table."""

    def __init__(self, table: NodeTable, like: Grid, square: Square, power: int) -> None:
        self.table, self.square = table, square
        self.has_taken_none = True
        self._like = blank_like(like)
        self._power, self._may_lengthen = power, True
        self._step_cost = self._total_cost = 0  # Of the step under way, and of them all.
        self._cost_to_beat = 0  # At first, that of the last step of half the present length.

    @classmethod
    def of(cls, table: NodeTable, grid: Grid, power: int = _FIRST_POWER) -> "HashLifeSteps | None":
        """None if the cells do not fit even an empty table."""
        for _ in range(2):
            try:
                return cls(table, grid, table.square_of(tiles_of(grid)), power)
            except FullError:
                table.clear()
        return None

    def grid_of(self, square: Square) -> Grid:
        return with_tiles(self._like, self.table.tiles_of(square))

    def next_length(self, steps: int) -> int:
        """The length of the next step, with so many generations to go.

        It is at most their lowest binary digit: 13 generations go as 1, 4 and 8. So the short steps
        that a count needs come first, while the pattern is still small.
        """
        return min(1 << self._power, steps & -steps)

    def advance(self, steps: int, leeway: int) -> tuple[int, int]:
        """Work for a moment. Gives the generations taken, or 0 if the step paused, and the cost.

        A step that passes a limit is tried again at half its length, to get nearer. A large pattern
        gives up once it is within `leeway` generations of the limit.
        """
        length, spent_before = self.next_length(steps), self.table.spent
        power = length.bit_length() - 1
        try:
            later = self.table.advanced(self.square, power, LONGEST_CALL)
            if later:
                self._check_limits(later)
        except LimitError:
            is_large = self.table.tile_count(self.square) > limits.MAX_TILES // 4
            if length <= (leeway if is_large else SIDE):
                raise
            later, self._power, self._may_lengthen = None, power - 1, False
        cost = self.table.spent - spent_before + _CALL_COST
        self._step_cost += cost
        self._total_cost += cost
        if later is None:
            self._shorten_if_slow(power)
            return 0, cost
        self.square, self.has_taken_none = later, False
        if power == self._power and self._may_lengthen:
            self._double_if_it_pays()
        self._step_cost = 0
        return length, cost

    def _shorten_if_slow(self, power: int) -> None:
        if self._step_cost > _SLOW_STEP + self._total_cost // 4 and power > _FIRST_POWER:
            self._power, self._step_cost = power - 2, 0

    def _double_if_it_pays(self) -> None:
        """A regular pattern takes hardly longer for a step of twice the length."""
        cost = self._step_cost
        is_quick = cost < max(_QUICK_STEP, self._total_cost * _SMALL_FRACTION)
        beats_the_mark = cost < _WORTH_DOUBLING * self._cost_to_beat and cost < _SLOW_STEP / 2
        if is_quick or beats_the_mark or not self._cost_to_beat:
            self._power += 1
            self._cost_to_beat = cost
        else:  # Stay at this length, until the pattern has become much cheaper than it is now.
            self._cost_to_beat = min(self._cost_to_beat, cost // 2)

    def _check_limits(self, square: Square) -> None:
        check_tiles(self.table.tile_count(square))
        if square.level > _WIDEST:
            raise too_far()
        if square.level == _WIDEST:
            within_limits(self.grid_of(square))

    def next_generation(self, number: int) -> StepBatch | None:
        """None if the table has no room for the step."""
        try:
            later = self.table.advanced(self.square, 0, nanoseconds=2**60)
        except FullError:
            return None
        assert later
        self._check_limits(later)
        figures = self.table.figures(self.square, later)
        return StepBatch.of_one(self.grid_of(later), number, figures)
