"""The generations after a grid, computed when they are asked for."""

from collections.abc import Callable

from lifestore.engine import Grid, Location
from lifestore.engine.transforms import seen_from
from lifestore.native.grid_cache import GridCache
from lifestore.native.stepper import Stepper

_KEPT_BYTES = 256_000_000


class Trajectory:
    """Gives grids by generation. `generation` is that of `grid`, and `past` gives earlier ones."""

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

    def seen_from(self, origin: Location) -> "Trajectory":
        grid = seen_from(self._grid, origin)
        past = self._past and (lambda generation: seen_from(self[generation], origin))
        return Trajectory(grid, self.stepper, self.generation, past)

    def keep(self, generation: int) -> None:
        """Compute a generation now, so that those after it are stepped to from there."""
        self.cache.keep(generation, self[generation])
