"""Seeking the proof that a grid has settled, at a cost that suits one which may well not have."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from math import inf

from lifestore.analysis.clusters import clusters_of
from lifestore.analysis.settling import Settlement, as_clusters, as_one_ship
from lifestore.engine import Grid
from lifestore.errors import LimitError
from lifestore.native.stepper import Stepper

# With more near misses than this still to come, the answer is "not yet".
_MOST_CHECKS = 1000
# Past this period, cutting a grid up takes far longer than seeing whether it is all one ship.
_LONG_PERIOD = 256
# In fewer steps, a spark cannot fall far enough behind its ship to seem apart from it.
_SHORTEST_WITH_SPARKS = 2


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


def windows(period: int) -> Iterator[int]:
    """Ever longer windows, for a grid whose population has this period.

    An object that comes back turned or flipped has a period up to four times its population's.
    """
    window = 4
    while window < max(64, 4 * period):
        yield window
        window *= 4
    yield window


def tries(period: int) -> Iterator[tuple[int, int]]:
    """Each window with no lead, and the first that holds a long period with one too."""
    for window in windows(period):
        yield window, 0
        if _SHORTEST_WITH_SPARKS < period <= window < 4 * period:
            yield window, window
