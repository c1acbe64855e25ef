"""Light cones: the cells that decide a region for some steps, without the rest of their world.

In HashLife a node decides its middle half for a quarter as many steps as its side. For the first
half of those steps, that middle decides its own middle, and for the second half, what it has become
does. So a node that is centred on a region splits into ever smaller and shorter cones.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from lifestore.engine import Grid, Region
from lifestore.engine.cells import as_tree, in_best_form
from lifestore.engine.grid import cells_of, grid_like
from lifestore.engine.tiles import SHIFT
from lifestore.engine.transforms import light_cone, moved
from lifestore.native.hashlife import policy as hashlife_policy
from lifestore.native.hashlife.table import LONGEST_CALL, FullError, NodeTable, SpareTable, Square
from lifestore.native.threads import Threads, stop_if_abandoned

# Four tiles a side, for 64 steps.
_LOWEST_LEVEL = SHIFT + 2
# The steps of a cone are many and short, so there is little in one to share.
_ONE_THREAD = Threads(1)


class Cone(NamedTuple):
    """The cells of a `generation` that decide a region in some `numbers`, none of them earlier."""

    grid: Grid
    generation: int
    numbers: range


class Order(NamedTuple):
    """The order in which cones come.

    With a `period`, a cone is left out if it repeats one that came a multiple of that away. That
    suits a search for the first change.
    """

    is_backward: bool = False
    period: int | None = None


class Stretch(NamedTuple):
    """Some generations, and how many times a region goes through just what it does in them."""

    first: int
    last: int
    times: int


def split(cone: Cone, region: Region, spare: SpareTable, order: Order) -> Iterator[Cone]:
    """Short cones in place of a long one, for as long as HashLife finds them cheaply."""
    grid, generation, numbers = cone
    if allowance := hashlife_policy.allowance_for_cones(grid, numbers[-1] - generation):
        with spare.borrowed(grid.rule) as table:
            limit = table.spent + allowance
            for _ in range(2):  # The table may have been nearly full to begin with.
                with suppress(FullError):
                    rest = Cone(grid, generation, numbers)
                    for part in _Splitter(table, rest, region, order, limit).cones():
                        yield part
                        earlier = range(numbers.start, part.numbers.start)
                        later = range(part.numbers.stop, numbers.stop)
                        numbers = earlier if order.is_backward else later
                    return
                table.clear()
    if numbers:
        yield Cone(grid, generation, numbers)


def tally(cone: Cone, region: Region, spare: SpareTable) -> list[Stretch]:
    """A cone's numbers in order, less those that repeat others, as far as HashLife finds cheaply.

    Stretches that count as one are also alike in the generation after their last.
    """
    grid, generation, numbers = cone
    if allowance := hashlife_policy.allowance_for_cones(grid, numbers[-1] - generation):
        with spare.borrowed(grid.rule) as table:
            limit = table.spent + allowance
            for _ in range(2):  # The table may have been nearly full to begin with.
                with suppress(FullError):
                    return _Splitter(table, cone, region, Order(), limit).tally()
                table.clear()
    return [Stretch(numbers[0], numbers[-1], 1)]


class _Splitter:
    """Splits one cone. Once the table has `spent` up to a limit, it gives up as if it were full."""

    def __init__(
        self, table: NodeTable, whole: Cone, region: Region, order: Order, limit: int
    ) -> None:
        self._table, self._whole, self._region = table, whole, region
        self._order, self._limit, self._seen = order, limit, set[tuple[Square, int]]()
        low, high = np.array(region.corner), np.add(region.corner, region.size)
        # The tile whose corner is nearest to the region's middle.
        tile = (low + high + (1 << SHIFT)) >> SHIFT + 1
        reach = int(np.maximum((tile << SHIFT) - low, high - (tile << SHIFT)).max())
        self._centre: list[int] = (tile << SHIFT).tolist()
        self._lowest = max((reach - 1).bit_length() + 2, _LOWEST_LEVEL)

    def cones(self) -> Iterator[Cone]:
        return self._within(self._largest_square(), self._whole.generation)

    def tally(self) -> list[Stretch]:
        """All cones of one length are halved together, so equal ones are halved only once."""
        _, generation, numbers = self._whole
        largest = self._largest_square()
        # A cone is a square and the steps of it that are wanted.
        whole = largest, range(numbers.start - generation, numbers.stop - generation)
        counts, earliest = Counter([whole]), {whole: generation}
        for _ in range(largest.level - self._lowest):
            longer, counts = counts, Counter()
            for cone, times in longer.items():
                for delay, half in self._halves(*cone):
                    counts[half] += times
                    earliest.setdefault(half, earliest[cone] + delay)
        return [
            Stretch(earliest[square, steps] + steps[0], earliest[square, steps] + steps[-1], times)
            for (square, steps), times in counts.items()
        ]

    def _halves(self, square: Square, steps: range) -> Iterator[tuple[int, tuple[Square, range]]]:
        """Each half that has any of some steps, after how many steps it starts, and its share."""
        half = 1 << square.level - 3
        if early := range(steps.start, min(steps.stop, half)):
            yield 0, (self._table.middle(square), early)
        if late := range(max(steps.start - half, 0), steps.stop - half):
            yield half, (self._halfway(square), late)

    def _largest_square(self) -> Square:
        grid, generation, numbers = self._whole
        (x, y), level = self._centre, (numbers.stop - 1 - generation).bit_length() + 2
        square = self._table.square_of(as_tree(cells_of(moved(grid, -x, -y))))
        return self._table.padded(square, max(level, self._lowest))

    def _within(self, square: Square, generation: int) -> Iterator[Cone]:
        steps, wanted = 1 << square.level - 2, self._whole.numbers
        numbers = range(max(generation, wanted.start), min(generation + steps, wanted.stop))
        phase = generation % (self._order.period or 1)
        if not numbers or (square, phase) in self._seen:
            return
        if self._order.period and len(numbers) == steps:
            self._seen.add((square, phase))
        if square.level == self._lowest:
            centred = grid_like(self._whole.grid, in_best_form(self._table.tree_of(square)))
            grid = moved(centred, *self._centre)
            yield Cone(light_cone(grid, self._region, steps), generation, numbers)
            return
        halfway = generation + steps // 2
        for start in (halfway, generation) if self._order.is_backward else (generation, halfway):
            if start < numbers.stop:
                half = self._halfway(square) if start == halfway else self._table.middle(square)
                yield from self._within(half, start)

    def _halfway(self, square: Square) -> Square:
        while self._table.spent <= self._limit:
            stop_if_abandoned()
            if later := self._table.later_middle(
                square, square.level - 3, LONGEST_CALL, _ONE_THREAD
            ):
                return later
        raise FullError
