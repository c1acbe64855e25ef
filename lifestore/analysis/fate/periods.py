"""Testing a period that is given, by jumping over it.

Stored history is read through `least_repeat`, so its answers may never change.
"""

from lifestore.analysis.fate.cycles import prime_factors
from lifestore.analysis.objects.motion import Repeat
from lifestore.engine import Grid, transforms
from lifestore.native.stepper import Stepper


def least_repeat(grid: Grid, period: int, stepper: Stepper) -> Repeat | None:
    """The least period that divides this one, or None if the grid is not back after it.

    Any shorter period divides `period // p` for some prime p, so the jump pauses at each of those.
    """
    pauses = sorted({period // prime for prime in prime_factors(period)})
    later, reached = grid, 0
    for steps in *pauses, period:
        later, reached = stepper.step(later, steps - reached), steps
        if repeat := repeat_between(grid, later, steps):
            return least_repeat(grid, steps, stepper) if steps < period else repeat
    return None


def repeat_between(grid: Grid, later: Grid, steps: int) -> Repeat | None:
    """None if the shape has changed in those steps. A finite world repeats only in place."""
    if later.population != grid.population or later.frame.size != grid.frame.size:
        return None
    dx, dy = later.frame.x - grid.frame.x, later.frame.y - grid.frame.y
    expected = transforms.moved(grid, dx, dy) if dx or dy else grid
    return Repeat(steps, dx, dy) if later == expected else None
