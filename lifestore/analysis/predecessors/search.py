"""The search for a predecessor, and for a proof that there is none.

A predecessor is sought in an area around the live cells, with all else dead. Each step back adds a
ring of cells to that area. Parts of it that are too far apart to meet are solved one by one, so the
cost follows the live cells and not the size of the world. All the steps are solved together, since
a predecessor that is picked for one step seldom has one of its own.

A failure there proves nothing, as a predecessor may need more room. The proof is that a part's own
cells cannot be made, whatever is around them. If that fails too, the part grows by a ring, perhaps
into another, and the solver is allowed twice as many conflicts, or dead ends, on it.
"""

import math
from itertools import accumulate, count
from numbers import Real
from typing import SupportsIndex

from lifestore.analysis.predecessors.areas import (
    Cell,
    Cells,
    earlier_areas,
    separate_parts,
    with_neighbours,
)
from lifestore.analysis.predecessors.clauses import Question, clauses_of, question
from lifestore.engine import Grid
from lifestore.engine.checks import check_count
from lifestore.engine.grid import AnyGrid, blank_like
from lifestore.engine.transforms import inverted
from lifestore.errors import Advice, GaveUpError, InputError, Keyword, LimitError
from lifestore.native.sat import Progress, Solver, Unsolved
from lifestore.native.stepper import Stepper
from lifestore.text import figure

# Live cells times the square of the steps. The area to be cut into parts grows with that.
MAX_WORK = 100_000
# The unknown cells of one part, in all its generations. Each takes about 330 clauses in Life.
MAX_UNKNOWN_CELLS = 10_000
# What the solver is allowed in the first round, which is about a second. With more, it would stay
# longer on a part that only needs more room.
_FIRST_CONFLICTS = 20_000
_LESS = Advice("Take fewer cells, or fewer {}.", Keyword("steps"))


def predecessor(
    grid: AnyGrid, steps: SupportsIndex, seconds: float, progress: Progress | None = None
) -> AnyGrid | None:
    """Cells that become the grid in so many steps, or None if it is proved that there are none."""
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
            _LESS,
        )
    cells = _Search(grid, steps, Solver(float(seconds), progress)).run()
    if cells is None:
        return None
    found = blank_like(grid).with_cells(cells)
    if Stepper().step(found, steps) != grid:
        raise AssertionError("The solver's answer does not step to the cells that were given.")
    return found


class _Search:
    def __init__(self, grid: Grid, steps: int, solver: Solver) -> None:
        self._grid, self._steps, self._solver = grid, steps, solver
        self._live = frozenset(grid)
        self._solved: dict[Cells, list[Cell]] = {}
        # Ash has the same few shapes over and over, and each is solved once.
        self._answers: dict[tuple[bytes, float], set[int] | Unsolved] = {}

    def run(self) -> list[Cell] | None:
        area = self._first_area()
        for rounds_done in count():
            conflicts = _FIRST_CONFLICTS << rounds_done
            parts = self._parts_of(area, is_widened=rounds_done > 0)
            failed: set[Cell] = set()
            for number, part in enumerate(parts, 1):
                self._solver.remark = f"part {number:,} of {len(parts):,}" if len(parts) > 1 else ""
                if part in self._solved:
                    continue
                found = self._find(part, conflicts)
                if not isinstance(found, Unsolved):
                    self._solved[part] = found
                elif self._is_whole_world(part) or self._is_impossible(part, conflicts):
                    return None
                else:
                    failed |= part
            if not failed:
                break
            area |= with_neighbours(failed, self._grid)
        return [cell for part in parts for cell in self._solved[part]]

    def _first_area(self) -> Cells:
        """Empty space can be left out only if it stays empty."""
        if self._grid.rule.has_b0:
            return frozenset(inverted(blank_like(self._grid)))
        return with_neighbours(self._live, self._grid)

    def _parts_of(self, area: Cells, is_widened: bool) -> list[Cells]:
        """The parts of an area that keep apart through all the steps, each within the limit."""
        if not area:
            return []
        for cells in earlier_areas(area, self._steps - 1, self._grid):
            self._solver.check_time()
            earliest = cells
        parts = []
        for earliest_part in separate_parts(earliest, self._grid, MAX_UNKNOWN_CELLS):
            self._solver.check_time()
            part = earliest_part & area
            if len(earliest_part) > MAX_UNKNOWN_CELLS or self._is_too_large(part):
                limit = f"the limit of {MAX_UNKNOWN_CELLS:,} unknown cells in one connected part"
                if is_widened:
                    raise GaveUpError(f"The search gave up at {limit}, and has proved nothing.")
                raise LimitError(f"That is too much to search: it passes {limit}.", _LESS)
            parts.append(part)
        return parts

    def _is_too_large(self, part: Cells) -> bool:
        totals = accumulate(map(len, earlier_areas(part, self._steps - 1, self._grid)))
        return any(total > MAX_UNKNOWN_CELLS for total in totals)

    def _is_whole_world(self, part: Cells) -> bool:
        """Only a whole finite world has no neighbour outside itself."""
        return with_neighbours(part, self._grid) == part

    def _find(self, part: Cells, conflicts: float) -> list[Cell] | Unsolved:
        """Cells that make a part's live cells, and leave everything else dead."""
        if self._is_whole_world(part):  # There is nothing wider to try, so this has to decide.
            conflicts = math.inf
        cone = self._cone(part)
        asked = question(self._grid, self._live, unknown=cone[1:], checked=cone[:-1])
        answer = self._answer(asked, conflicts)
        if isinstance(answer, Unsolved):
            return answer
        return [cell for cell, variable in asked.first_generation.items() if variable in answer]

    def _is_impossible(self, part: Cells, conflicts: float) -> bool:
        """Whether nothing can make a part's cells, even if it may do as it likes outside them."""
        cone = self._cone(part)
        asked = question(self._grid, self._live, unknown=cone[:-1], checked=cone[1:])
        return self._answer(asked, conflicts) is Unsolved.IMPOSSIBLE

    def _cone(self, part: Cells) -> list[Cells]:
        """An area for each generation, from the earliest and widest to the part itself."""
        return list(earlier_areas(part, self._steps, self._grid))[::-1]

    def _answer(self, asked: Question, conflicts: float) -> set[int] | Unsolved:
        self._solver.check_time()
        key = asked.cell_steps.tobytes(), conflicts
        if key not in self._answers:
            clauses = clauses_of(asked.cell_steps, self._grid.rule)
            self._answers[key] = self._solver.solve(clauses, conflicts)
        return self._answers[key]
