"""The generations after a grid, computed when they are asked for."""

from lifestore.engine import Grid
from lifestore.engine.stepping import Stepper


class Future:
    """Each grid is stepped to from the nearest earlier one that was asked for."""

    def __init__(self, grid: Grid, stepper: Stepper, generation: int = 0) -> None:
        self._stepper, self._known = stepper, {generation: grid}

    def __getitem__(self, generation: int) -> Grid:
        nearest = max(known for known in self._known if known <= generation)
        self._known[generation] = self._stepper.step(self._known[nearest], generation - nearest)
        return self._known[generation]
