"""Making a predecessor smaller, for as long as there is time.

Each part of the area is asked for fewer cells than it has, again and again, until the solver proves
that there can be no fewer. The area then grows by a ring, since a smaller predecessor may need more
room. Only an area that is the whole of a finite world can prove that none anywhere is smaller.
"""

from contextlib import suppress
from functools import partial
from itertools import count
from typing import NamedTuple

from lifestore.analysis.predecessors.areas import Cell, Cells, with_neighbours
from lifestore.analysis.predecessors.clauses import clauses_of
from lifestore.analysis.predecessors.search import MAX_UNKNOWN_CELLS, Search
from lifestore.engine.grid import blank_like
from lifestore.engine.transforms import inverted
from lifestore.errors import LimitError
from lifestore.native.sat import Unsolved

# The open plane has no last ring. So many rings are tried, and then a small finite world whole.
_WIDEST_MARGIN = 3
# What a part is allowed at first, while others wait. It doubles once all have had their turn.
_FIRST_CONFLICTS = 3000
# A part's unknown cells times its live ones. Counting them takes about so many clauses.
MOST_COUNTED = 1_000_000


class Smallest(NamedTuple):
    """The fewest cells that were found, and what is proved of them.

    No predecessor that stays within `margin` of the given cells has fewer. If `is_proved`, none
    anywhere has.
    """

    cells: set[Cell]
    margin: int = 0
    is_proved: bool = False


class Shrinking:
    def __init__(self, search: Search, cells: list[Cell]) -> None:
        self._search, self._cells = search, set(cells)
        # Ash has the same few shapes over and over. For each, the fewest that can be true.
        self._fewest: dict[bytes, set[int]] = {}

    def run(self) -> Smallest:
        grid, area, margin = self._search.grid, self._search.area, 0
        with suppress(LimitError):  # Time has ended, or the area has grown too large.
            while self._cells and margin < _WIDEST_MARGIN and self._shrinks_fully(area):
                margin, wider = margin + 1, with_neighbours(area, grid)
                if wider == area:
                    return Smallest(self._cells, margin, is_proved=True)
                area = wider
            is_small = grid.size and grid.frame.area <= MAX_UNKNOWN_CELLS
            if is_small and self._shrinks_fully(frozenset(inverted(blank_like(grid)))):
                return Smallest(self._cells, margin, is_proved=True)
        return Smallest(self._cells, margin, is_proved=not self._cells)

    def _shrinks_fully(self, area: Cells) -> bool:
        """Shrink every part of an area. False if one has too many cells to be counted."""
        parts, is_counted = self._search.parts_of(area, is_widened=True), True
        for doublings in count():
            outcomes = [self._shrink(part, _FIRST_CONFLICTS << doublings, parts) for part in parts]
            is_counted &= None not in outcomes
            hard = (outcome is Unsolved.TOO_HARD for outcome in outcomes)
            parts = [part for part, is_hard in zip(parts, hard, strict=True) if is_hard]
            if not parts:
                break
        return is_counted

    def _shrink(self, part: Cells, conflicts: float, parts: list[Cells]) -> Unsolved | None:
        """Why a part got no smaller in the end, or None if it is too large to try."""
        solver, asked = self._search.solver, self._search.question_for(part)
        variables, shape = asked.first_generation, asked.cell_steps.tobytes()

        def adopt(answer: set[int]) -> None:
            others = self._cells - variables.keys()
            self._cells = others | {cell for cell, number in variables.items() if number in answer}
            solver.remark = f"{len(self._cells):,} cells so far"

        best = {number for cell, number in variables.items() if cell in self._cells}
        if shape in self._fewest or not best:
            adopt(self._fewest.get(shape, best))
            return Unsolved.IMPOSSIBLE
        adopt(best)
        if len(variables) * len(best) > MOST_COUNTED:
            return None
        problem = partial(clauses_of, asked.cell_steps, self._search.grid.rule)
        conflicts = conflicts if len(parts) > 1 else float("inf")
        for answer in solver.ever_smaller(problem, [*variables.values()], len(best), conflicts):
            if isinstance(answer, Unsolved):
                break
            adopt(best := answer)
        if answer is Unsolved.TOO_HARD:
            return answer
        self._fewest[shape] = best
        return Unsolved.IMPOSSIBLE
