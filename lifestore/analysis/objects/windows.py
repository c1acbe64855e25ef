"""Which windows of generations to try, so as to tell a grid's objects apart."""

from collections.abc import Iterator

from lifestore.analysis.objects.clusters import Clusters, clusters_of
from lifestore.engine import Grid
from lifestore.native.stepper import Stepper

# Restless cells times steps, which is about a second's work.
MOST_WATCHED = 10**6
# An object that comes back turned or flipped has a period up to four times its population's.
MOST_TURNS = 4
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


def tries(period: int) -> Iterator[tuple[int, int]]:
    """Each window with no lead, and the first that holds a long period with one too."""
    for window in windows(period):
        yield window, 0
        if _SHORTEST_WITH_SPARKS < period <= window < MOST_TURNS * period:
            yield window, window


def clearest_clusters(grid: Grid, period: int, stepper: Stepper, retries: int = 0) -> Clusters:
    """The clusters of the first window in which all repeat, or else of the one in which most do."""
    best = None
    for window, warm_up in tries(period):
        later = grid
        for _ in range(retries + 1 if window <= 64 else 1):
            clusters = clusters_of(later, window, stepper, warm_up)
            if best is None or clusters.restless_cells < best.restless_cells:
                best = clusters
            if not best.restless_cells:
                return best
            if not (clusters.dx.any() or clusters.dy.any() or period > 4 * window):
                break  # It is a longer period that is missing, and not a ship that is in the way.
            later = stepper.step(later, _RETRY_STEPS)
    assert best
    return best
