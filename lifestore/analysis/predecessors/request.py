"""A request for a predecessor: its limits, its search, and a check of the answer."""

from numbers import Real
from typing import Generic, NamedTuple, SupportsIndex

from lifestore.analysis.predecessors.search import TAKE_LESS, Search
from lifestore.analysis.predecessors.smallest import Shrinking, Smallest
from lifestore.engine.checks import check_count
from lifestore.engine.grid import AnyGrid, blank_like
from lifestore.errors import InputError, LimitError
from lifestore.native.sat import Progress, Solver, check_installed
from lifestore.native.stepper import Stepper
from lifestore.text import figure

# Live cells times the square of the steps. The area to be cut into parts grows with that.
MAX_WORK = 100_000


class Found(NamedTuple, Generic[AnyGrid]):
    """A predecessor, with what `Smallest` says is proved of its size."""

    grid: AnyGrid
    margin: int
    is_smallest: bool


def predecessor(
    grid: AnyGrid,
    steps: SupportsIndex,
    seconds: float,
    smallest: bool,
    progress: Progress | None = None,
) -> Found[AnyGrid] | None:
    """Cells that become the grid in so many steps, or None if it is proved that there are none."""
    check_installed()
    steps = check_count(steps, "The number of steps", least=1)
    if isinstance(seconds, bool) or not isinstance(seconds, Real) or not float(seconds) > 0:
        raise InputError(f"The seconds must be a number above 0, but got {seconds!r}.")
    counted, amount = "live cells", grid.population
    if grid.rule.has_b0:
        counted, amount = "cells of a world under B0", grid.frame.area
    if amount * steps**2 > MAX_WORK:
        raise LimitError(
            f"That is too much to search: the {counted} ({figure(amount)}) times the "
            f"square of the steps ({steps:,}) pass the limit of {MAX_WORK:,}.",
            TAKE_LESS,
        )
    search = Search(grid, steps, Solver(float(seconds), progress))
    if (cells := search.run()) is None:
        return None
    best = Shrinking(search, cells).run() if smallest else Smallest(set(cells))
    found = blank_like(grid).with_cells(best.cells)
    if Stepper().step(found, steps) != grid:
        raise AssertionError("The solver's answer does not step to the cells that were given.")
    return Found(found, best.margin, best.is_proved)
