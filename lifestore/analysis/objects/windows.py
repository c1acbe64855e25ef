"""Which windows of generations to try, so as to tell a grid's objects apart.

A window has to be as long as an object's period to show that it repeats. But a longer one costs
more, and joins a ship to whatever it passes. So short windows are tried first.
"""

from collections.abc import Iterator

from lifestore.analysis.objects.clusters import Clusters, clusters_of
from lifestore.engine import Grid
from lifestore.native.stepper import Stepper

# Unsettled cells times steps, which is about a second's work.
MOST_WATCHED = 10**6
# An object that comes back turned or flipped has a period up to four times its population's.
MOST_TURNS = 4
# A retry is so many steps later, by when a ship may have left what it was passing.
_RETRY_STEPS = 37
# In fewer steps, a spark cannot fall far enough behind its ship to seem apart from it.
_SHORTEST_WITH_SPARKS = 2


def windows(period: int) -> Iterator[int]:
    """Ever longer windows, for a grid whose population has this period."""
    window = 4
    while window < max(64, MOST_TURNS * period):
        yield window
        window *= 4
    yield window


def _tries(period: int) -> Iterator[tuple[int, int]]:
    """Each window to try, with its warm-up.

    All are tried with none. The first that holds a period long enough for sparks is tried with one
    too.
    """
    for window in windows(period):
        yield window, 0
        is_first_to_hold_it = period <= window < MOST_TURNS * period
        if is_first_to_hold_it and period > _SHORTEST_WITH_SPARKS:
            yield window, window


def affordable_tries(
    grid: Grid, period: int, stepper: Stepper, long_window: int
) -> Iterator[tuple[int, int, Clusters]]:
    """Each window, its warm-up and its clusters. A long one is tried if few cells are unsettled."""
    unsettled = 0
    for window, warm_up in _tries(period):
        if window > long_window and window * unsettled > MOST_WATCHED:
            break
        clusters = clusters_of(grid, window, stepper, warm_up)
        unsettled = clusters.unsettled_cells
        yield window, warm_up, clusters


def clearest_clusters(grid: Grid, period: int, stepper: Stepper, retries: int = 0) -> Clusters:
    """The clusters of the first window in which all repeat, or else of the one in which most do."""
    best = None
    for window, warm_up in _tries(period):
        later = grid
        attempts = 1 + retries if window <= 64 else 1  # Long windows cost too much to retry.
        for _ in range(attempts):
            clusters = clusters_of(later, window, stepper, warm_up)
            if best is None or clusters.unsettled_cells < best.unsettled_cells:
                best = clusters
            if not best.unsettled_cells:
                return best
            may_have_ships = clusters.dx.any() or clusters.dy.any() or period > 4 * window
            if not may_have_ships:
                break  # It is a longer period that is missing, and not a ship that is in the way.
            later = stepper.step(later, _RETRY_STEPS)
    assert best
    return best
