"""Seeking the proof that a grid has settled, at a cost that suits one which may well not have."""

from contextlib import suppress
from itertools import islice
from math import inf

from lifestore.analysis.clusters import clusters_of, tries
from lifestore.analysis.settling import Settlement, as_clusters, as_one_ship
from lifestore.engine import Grid
from lifestore.engine.stepping import Stepper
from lifestore.errors import LimitError

# With more near misses than this still to come, the answer is "not yet".
_MOST_CHECKS = 1000
# Past this period, cutting a grid up takes far longer than seeing whether it is all one ship.
_LONG_PERIOD = 256


def seek_settlement(grid: Grid, generation: int, hint: int, stepper: Stepper) -> Settlement | None:
    """A grid's settlement, or None for "not yet". The hint is the period of its population."""
    if grid.size or grid.is_empty:
        return None
    with suppress(LimitError):
        if hint > _LONG_PERIOD:
            later = stepper.step(grid, hint)
            if ship := as_one_ship(grid, later, generation, hint, stepper):
                return ship
        for window, lead in tries(hint):
            clusters = clusters_of(grid, window, stepper, lead)
            if not (found := as_clusters(grid, clusters, generation, lead, stepper)):
                continue
            too_many = any(islice(found.near_misses(0, inf), _MOST_CHECKS, _MOST_CHECKS + 1))
            if not too_many and found.is_proved(window):
                return found
            if found.period <= window:  # A longer window would show nothing new.
                return None
    return None
