"""The generations after a grid, computed when they are asked for."""

from collections.abc import Callable

from lifestore.engine import Grid, bulk
from lifestore.engine.stepping import Stepper

_KEPT_BYTES, _KEPT_AT_LEAST, _KEPT_AT_MOST = 256_000_000, 3, 64


class Future:
    """Each grid is stepped to from the nearest earlier one that is kept, or is in the `past`."""

    def __init__(
        self,
        grid: Grid,
        stepper: Stepper,
        generation: int = 0,
        past: Callable[[int], Grid] | None = None,
    ) -> None:
        self.stepper, self.generation, self._past = stepper, generation, past
        self._kept = {generation: grid}

    def __getitem__(self, generation: int) -> Grid:
        if self._past and generation < self.generation:
            return self._past(generation)
        nearest = max(kept for kept in self._kept if kept <= generation)
        return self.keep(generation, self.stepper.step(self._kept[nearest], generation - nearest))

    def keep(self, generation: int, grid: Grid) -> Grid:
        self._kept[generation] = grid
        room = min(max(_KEPT_BYTES // (bulk.weight(grid) + 1), _KEPT_AT_LEAST), _KEPT_AT_MOST)
        for oldest in list(self._kept)[1 : -room + 1]:  # The first can never be made again.
            del self._kept[oldest]
        return grid
