"""Getting a generation by stepping as little as can be."""

from collections import OrderedDict
from collections.abc import Callable

from lifestore.engine import Grid
from lifestore.engine.grid import cells_of
from lifestore.native.stepper import Stepper

_FEWEST, _MOST = 3, 128
# Over a shorter distance than this, tiles are likely to do the stepping.
_LONG_DISTANCE = 1024


class GridCache:
    """Keeps the generations that were used last, up to about so many bytes."""

    def __init__(self, stepper: Stepper, most_bytes: int) -> None:
        self._stepper, self._most_bytes, self._bytes = stepper, most_bytes, 0
        self._kept: OrderedDict[int, Grid] = OrderedDict()

    def get(self, generation: int, since: int, grid_of_since: Callable[[], Grid]) -> Grid:
        """A generation, given that each one after `since` is one step from the last."""
        if generation in self._kept:
            self._kept.move_to_end(generation)
            return self._kept[generation]
        if generation == since:
            return self.keep(generation, grid_of_since())
        nearest = max((kept for kept in self._kept if since < kept < generation), default=since)
        # HashLife takes a step for each binary 1 in a distance, so 2**n is quicker than 2**n - 1.
        distance = generation - nearest
        ends_in_binary_ones = distance % 4 == 3
        has_the_one_before = nearest > since and nearest - 1 in self._kept
        if distance > _LONG_DISTANCE and ends_in_binary_ones and has_the_one_before:
            nearest -= 1
        grid = self.get(nearest, since, grid_of_since)
        return self.keep(generation, self._stepper.step(grid, generation - nearest))

    def keep(self, generation: int, grid: Grid) -> Grid:
        self._bytes += 0 if generation in self._kept else cells_of(grid).nbytes
        self._kept[generation] = grid
        while len(self._kept) > (_FEWEST if self._bytes > self._most_bytes else _MOST):
            self._bytes -= cells_of(self._kept.popitem(last=False)[1]).nbytes
        return grid
