"""Seeking the proof that a grid has settled, at a cost that suits one which may well not have."""

from contextlib import suppress
from itertools import islice
from math import inf

from lifestore.analysis.fate.periods import repeat_between
from lifestore.analysis.fate.settling import Decomposition, as_clusters, as_one_ship
from lifestore.analysis.objects.windows import MOST_TURNS, MOST_WATCHED, affordable_tries
from lifestore.engine import Grid
from lifestore.errors import LimitError
from lifestore.native.stepper import Stepper

# With more near misses than this still to come, the answer is "not yet".
_MOST_CHECKS = 1000
# Past this period, cutting a grid up takes far longer than seeing whether it is all one ship.
# So it does for a large grid, at any period.
_LONG_PERIOD = 256


def seek_decomposition(
    grid: Grid, generation: int, hint: int, stepper: Stepper, *, needs_tight_boxes: bool = False
) -> Decomposition | None:
    """A grid's decomposition, or None for "not yet". The hint is the period of its population.

    A large grid is first tried as one ship, which is quick, but gives one loose box for all of it.
    """
    if grid.size or grid.is_empty:
        return None
    with suppress(LimitError):
        attempts = [_as_clusters, _as_one_ship]
        is_slow_to_cut_up = hint > _LONG_PERIOD or hint * grid.population > MOST_WATCHED
        if is_slow_to_cut_up and not needs_tight_boxes:
            attempts.reverse()
        for attempt in attempts:
            if found := attempt(grid, generation, hint, stepper):
                return found
    return None


def _as_clusters(grid: Grid, generation: int, hint: int, stepper: Stepper) -> Decomposition | None:
    for window, warm_up, clusters in affordable_tries(grid, hint, stepper, _LONG_PERIOD):
        if found := as_clusters(grid, clusters, generation, warm_up, stepper):
            if is_proved_soon(found, window):
                return found
            if found.period <= window:  # A longer window would show nothing new.
                break
    return None


def _as_one_ship(grid: Grid, generation: int, hint: int, stepper: Stepper) -> Decomposition | None:
    later = grid
    for period in range(hint, (MOST_TURNS + 1) * hint, hint):
        later = stepper.step(later, hint)
        if (repeat := repeat_between(grid, later, period)) and repeat.moves:
            return as_one_ship(grid, generation, repeat, stepper)
    return None


def is_proved_soon(decomposition: Decomposition, window: float) -> bool:
    """As `Decomposition.is_proved`, but False if that would have too many near misses to check."""
    near_misses = list(islice(decomposition.near_misses(0, inf), _MOST_CHECKS + 1))
    return len(near_misses) <= _MOST_CHECKS and decomposition.is_proved(window)
