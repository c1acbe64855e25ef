"""The generations of a world whose ending is known, which can be had without taking each step."""

from collections.abc import Generator
from contextlib import suppress

from lifestore.engine import Grid
from lifestore.errors import DamageError
from lifestore.history.endings import Cycle, Ending, first_like
from lifestore.history.events import Evolved
from lifestore.storage.reader import Reader
from lifestore.worlds.recorded import Recorded, Stops
from lifestore.worlds.recording import Recording


class AfterEnding:
    """What follows `grid`, which is generation `start`."""

    def __init__(self, reader: Reader, ending: Ending, grid: Grid, start: int) -> None:
        self._reader, self._ending, self._grid, self._start = reader, ending, grid, start

    def grid(self, generation: int) -> Grid:
        if generation == self._start:
            return self._grid
        with suppress(DamageError):  # Without the ending's snapshots, it takes longer.
            if isinstance(self._ending, Cycle):
                return self._reader.grid(first_like(self._ending, generation))
            return self._reader.decomposition(self._ending).at(generation)
        steps = Evolved(generation - self._start, ending=self._ending)
        return steps.applied(self._grid, self._reader.stepper.step)

    def results(self, last: int, every: int) -> Generator[Recorded, None, None]:
        """The rows of the multiples of `every`, and of the last, as a `Recording` gives them."""
        stops = Stops(self._reader.rows.id, self._start, last, every)
        if every == 1:  # Stepping is quicker then, and its rows are only differences.
            yield from Recording(self._reader.stepper, self._grid, stops).results()
            return
        for generation in *range(stops.next(self._start), last, every), last:
            before, grid = self.grid(generation - 1), self.grid(generation)
            yield stops.snapshot_of_grid(generation, grid, before)
