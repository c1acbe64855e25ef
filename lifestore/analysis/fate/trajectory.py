"""The generations after a grid, computed when they are asked for."""

from collections.abc import Callable

from lifestore.engine import Grid
from lifestore.native.grid_cache import GridCache
from lifestore.native.stepper import Stepper

_KEPT_BYTES = 256_000_000


class Trajectory:
    """Those before `generation`, which is the grid's own, come from the `past`."""

    def __init__(
        self,
        grid: Grid,
        stepper: Stepper,
        generation: int = 0,
        past: Callable[[int], Grid] | None = None,
    ) -> None:
        self.stepper, self.generation, self._grid, self._past = stepper, generation, grid, past
        self.cache = GridCache(stepper, _KEPT_BYTES)

    def __getitem__(self, generation: int) -> Grid:
        if self._past and generation < self.generation:
            return self._past(generation)
        return self.cache.get(generation, self.generation, lambda: self._grid)
