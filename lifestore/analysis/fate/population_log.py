"""The populations and fingerprints of consecutive generations, and what they hint at.

The stepper gives both at little cost. They prove nothing, but they say when a proof is worth
trying, and with what period.
"""

import numpy as np

from lifestore.engine import Grid, Ints
from lifestore.engine.grid import nbytes
from lifestore.engine.squeezing import Squeezed
from lifestore.native.stepper import Stepper

# Enough generations for a hint from the population.
FIRST_LOOK = 64

_MOST_KEPT = 1 << 21
# A population has to keep to a period for this long, or for the period itself if that is longer.
_FEWEST_MATCHES = 32
# Most periods are ruled out by a look at these few generations, counted back from the last.
_SPOT_CHECKS = 1, 2, 5, 17
# Apgcodes describe growth up to this period.
_LONGEST_GROWTH_PERIOD = 4800
# Growth has to be steady for so many generations.
_SHORTEST_GROWTH = 500


class PopulationLog:
    """Follows a grid as it steps. `last` is the number of the generation that it has reached."""

    def __init__(self, grid: Grid, generation: int, stepper: Stepper) -> None:
        self.grid, self.last, self._stepper = grid, generation, stepper
        self._totals = np.zeros((0, 2), np.int64)  # A row of population and fingerprint for each.

    def extend(self, steps: int) -> None:
        parts = [self._totals]
        squeezed = Squeezed(self.grid, steps)
        # The stepper appends its rows to the list, but stops once the grid has died out.
        self.grid = squeezed.true_grid(self._stepper.step(squeezed.grid, steps, parts))
        after_death = len(self._totals) + steps - sum(map(len, parts))
        self._totals = np.concatenate([*parts, np.zeros((after_death, 2), np.int64)])[-_MOST_KEPT:]
        self.last += steps

    def repeat(self) -> tuple[int, int] | None:
        """The first two generations that seem to be equal."""
        fingerprints = self._totals[:, 1]
        like_the_last = np.flatnonzero(fingerprints[:-1] == fingerprints[-1])
        if not len(like_the_last):
            return None
        period = len(fingerprints) - 1 - int(like_the_last[-1])
        start = self._periodic_from(fingerprints, period)
        return start, start + period

    def period(self) -> int | None:
        """The shortest period that the population has lately kept to."""
        populations = self.populations
        longest = min(len(populations) // 2, len(populations) - _FEWEST_MATCHES)
        periods = np.arange(1, longest + 1)
        for back in _SPOT_CHECKS:
            periods = periods[populations[-back - periods] == populations[-back]]
        for period in periods.tolist():
            matches = max(period, _FEWEST_MATCHES)
            if (populations[-matches:] == populations[-matches - period : -period]).all():
                return int(period)
        return None

    def periodic_from(self, period: int) -> int | None:
        """The generation from which the population has a period, unless the log starts later."""
        start = self._periodic_from(self.populations, period)
        return start if start > self._first else None

    def _periodic_from(self, values: Ints, period: int) -> int:
        differs = np.flatnonzero(values[period:] != values[:-period])
        if not len(differs):
            return self._first
        return self._first + int(differs[-1]) + 1

    @property
    def _first(self) -> int:
        """The generation of the oldest row."""
        return self.last - len(self._totals) + 1

    @property
    def populations(self) -> Ints:
        return self._totals[:, 0]

    def gain_period(self, may_be_flat: bool = False) -> int | None:
        """A period in which the population has gained the same, throughout the later half.

        With `may_be_flat`, that gain may be nothing.
        """
        populations = self.later_half
        if len(populations) < _SHORTEST_GROWTH:
            return None
        periods = np.arange(1, min(len(populations) // 4, _LONGEST_GROWTH_PERIOD))
        for back in _SPOT_CHECKS:
            now, then, before = (populations[-back - n * periods] for n in range(3))
            is_enough = now >= then if may_be_flat else now > then
            periods = periods[(now - then == then - before) & is_enough]
        for period in periods.tolist():
            gains = populations[period:] - populations[:-period]
            if (gains[period:] == gains[:-period]).all():
                return int(period)
        return None

    @property
    def later_half(self) -> Ints:
        return self.populations[len(self._totals) // 2 :]


def affordable(grid: Grid, budget: int) -> int:
    """How many steps of a grid can be logged for a budget of bytes times steps."""
    return max(budget // (nbytes(grid) + 10_000), FIRST_LOOK)
