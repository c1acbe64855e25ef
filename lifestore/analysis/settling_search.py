"""Seeking the proof that a grid has settled, at a cost that suits one which may well not have."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from math import inf

from lifestore.analysis.clusters import Clusters, clusters_of
from lifestore.analysis.settling import Settlement, as_clusters, as_one_ship
from lifestore.engine import Grid
from lifestore.errors import LimitError
from lifestore.native.stepper import Stepper

# With more near misses than this still to come, the answer is "not yet".
_MOST_CHECKS = 1000
# Past this period, cutting a grid up takes far longer than seeing whether it is all one ship.
_LONG_PERIOD = 256
# Restless cells times steps, which is about a second's work.
MOST_WATCHED = 10**6
# An object that comes back turned or flipped has a period up to four times its population's.
_MOST_TURNS = 4
_RETRY_STEPS = 37
# In fewer steps, a spark cannot fall far enough behind its ship to seem apart from it.
_SHORTEST_WITH_SPARKS = 2


def seek_settlement(grid: Grid, generation: int, hint: int, stepper: Stepper) -> Settlement | None:
    """A grid's settlement, or None for "not yet". The hint is the period of its population."""
    if grid.size or grid.is_empty:
        return None
    with suppress(LimitError):
        ways = [_as_clusters, _as_one_ship]
        for way in reversed(ways) if hint > _LONG_PERIOD else ways:
            if found := way(grid, generation, hint, stepper):
                return found
    return None


def _as_clusters(grid: Grid, generation: int, hint: int, stepper: Stepper) -> Settlement | None:
    restless = 0
    for window, lead in tries(hint):
        if window > _LONG_PERIOD and window * restless > MOST_WATCHED:
            break
        clusters = clusters_of(grid, window, stepper, lead)
        restless = clusters.restless_cells
        if found := as_clusters(grid, clusters, generation, lead, stepper):
            if is_proved_soon(found, window):
                return found
            if found.period <= window:  # A longer window would show nothing new.
                break
    return None


def _as_one_ship(grid: Grid, generation: int, hint: int, stepper: Stepper) -> Settlement | None:
    later = grid
    for period in range(hint, (_MOST_TURNS + 1) * hint, hint):
        later = stepper.step(later, hint)
        if ship := as_one_ship(grid, later, generation, period, stepper):
            return ship
    return None


def is_proved_soon(settlement: Settlement, window: float) -> bool:
    beyond = list(islice(settlement.near_misses(0, inf), _MOST_CHECKS, _MOST_CHECKS + 1))
    return not beyond and settlement.is_proved(window)


def windows(period: int) -> Iterator[int]:
    """Ever longer windows, for a grid whose population has this period."""
    window = 4
    while window < max(64, _MOST_TURNS * period):
        yield window
        window *= 4
    yield window


def tries(period: int) -> Iterator[tuple[int, int]]:
    """Each window with no lead, and the first that holds a long period with one too."""
    for window in windows(period):
        yield window, 0
        if _SHORTEST_WITH_SPARKS < period <= window < _MOST_TURNS * period:
            yield window, window


def clearest_clusters(grid: Grid, period: int, stepper: Stepper, retries: int = 0) -> Clusters:
    """The clusters of the first window in which all repeat, or else of the one in which most do."""
    best = None
    for window, lead in tries(period):
        later = grid
        for _ in range(retries + 1 if window <= 64 else 1):
            clusters = clusters_of(later, window, stepper, lead)
            if best is None or clusters.restless_cells < best.restless_cells:
                best = clusters
            if not best.restless_cells:
                return best
            if not (clusters.dx.any() or clusters.dy.any() or period > 4 * window):
                break  # It is a longer period that is missing, and not a ship that is in the way.
            later = stepper.step(later, _RETRY_STEPS)
    assert best
    return best
