"""The search for a predecessor, and for a proof that there is none.

A predecessor is sought in an area around the live cells, with all else dead. Each step back adds a
ring of cells to that area. Parts of it that are too far apart to meet are solved one by one, so the
cost follows the live cells and not the size of the world. All the steps are solved together, since
a predecessor that is picked for one step seldom has one of its own.

A failure there proves nothing, as a predecessor may need more room. The proof is that a part's own
cells cannot be made, whatever is around them. If that fails too, the part's margin doubles, perhaps
into another, and the solver is allowed twice as many conflicts, or dead ends, on it.
"""

import math
from functools import partial
from itertools import accumulate, count

from lifestore.analysis.predecessors.areas import (
    Cell,
    Cells,
    earlier_areas,
    separate_parts,
    with_neighbours,
)
from lifestore.analysis.predecessors.clauses import Question, clauses_of, question
from lifestore.engine import Grid
from lifestore.engine.grid import blank_like
from lifestore.engine.transforms import inverted
from lifestore.errors import Advice, GaveUpError, Keyword, LimitError
from lifestore.native.sat import Solver, Unsolved

# The unknown cells of one part, in all its generations. Each takes about 330 clauses in Life.
MAX_UNKNOWN_CELLS = 10_000
# What the solver is allowed in the first round, which is about a second. With more, it would stay
# longer on a part that only needs more room.
_FIRST_CONFLICTS = 20_000
TAKE_LESS = Advice("Take fewer cells, or fewer {}.", Keyword("steps"))


class Search:
    def __init__(self, grid: Grid, steps: int, solver: Solver) -> None:
        self.grid, self._steps, self.solver = grid, steps, solver
        self._live = frozenset(grid)
        self.area = self._first_area()
        self._solved: dict[Cells, list[Cell]] = {}
        # Ash has the same few shapes over and over, and each is solved once.
        self._answers: dict[tuple[bytes, float], set[int] | Unsolved] = {}

    def run(self) -> list[Cell] | None:
        for rounds_done in count():
            conflicts = _FIRST_CONFLICTS << rounds_done
            seeks_proof = rounds_done % 2 == 0  # Most parts that fail only need more room.
            parts = self.parts_of(self.area, is_widened=rounds_done > 0)
            failed: set[Cell] = set()
            for number, part in enumerate(parts, 1):
                self.solver.remark = f"part {number:,} of {len(parts):,}" if len(parts) > 1 else ""
                if part in self._solved:
                    continue
                found = self._find(part, conflicts)
                if not isinstance(found, Unsolved):
                    self._solved[part] = found
                elif self._is_whole_world(part) or (
                    seeks_proof and self._is_impossible(part, conflicts)
                ):
                    return None
                else:
                    failed |= part
            if not failed:
                break
            *_, widened = earlier_areas(frozenset(failed), 1 << rounds_done, self.grid)
            self.area |= widened
        return [cell for part in parts for cell in self._solved[part]]

    def _first_area(self) -> Cells:
        """Empty space can be left out only if it stays empty."""
        if self.grid.rule.has_b0:
            return frozenset(inverted(blank_like(self.grid)))
        return with_neighbours(self._live, self.grid)

    def parts_of(self, area: Cells, is_widened: bool) -> list[Cells]:
        """The parts of an area that keep apart through all the steps, each within the limit."""
        if not area:
            return []
        for cells in earlier_areas(area, self._steps - 1, self.grid):
            self.solver.check_time()
            earliest = cells
        parts = []
        for earliest_part in separate_parts(earliest, self.grid, MAX_UNKNOWN_CELLS):
            self.solver.check_time()
            part = earliest_part & area
            if len(earliest_part) > MAX_UNKNOWN_CELLS or self._is_too_large(part):
                limit = f"the limit of {MAX_UNKNOWN_CELLS:,} unknown cells in one connected part"
                if is_widened:
                    raise GaveUpError(f"The search gave up at {limit}, and has proved nothing.")
                raise LimitError(f"That is too much to search: it passes {limit}.", TAKE_LESS)
            parts.append(part)
        return parts

    def _is_too_large(self, part: Cells) -> bool:
        totals = accumulate(map(len, earlier_areas(part, self._steps - 1, self.grid)))
        return any(total > MAX_UNKNOWN_CELLS for total in totals)

    def _is_whole_world(self, part: Cells) -> bool:
        """Only a whole finite world has no neighbour outside itself."""
        return with_neighbours(part, self.grid) == part

    def _find(self, part: Cells, conflicts: float) -> list[Cell] | Unsolved:
        """Cells that make a part's live cells, and leave everything else dead."""
        if self._is_whole_world(part):  # There is nothing wider to try, so this has to decide.
            conflicts = math.inf
        asked = self.question_for(part)
        answer = self._answer(asked, conflicts)
        if isinstance(answer, Unsolved):
            return answer
        return [cell for cell, variable in asked.first_generation.items() if variable in answer]

    def question_for(self, part: Cells) -> Question:
        cone = self._cone(part)
        return question(self.grid, self._live, unknown=cone[1:], checked=cone[:-1])

    def _is_impossible(self, part: Cells, conflicts: float) -> bool:
        """Whether nothing can make a part's cells, even if it may do as it likes outside them."""
        cone = self._cone(part)
        asked = question(self.grid, self._live, unknown=cone[:-1], checked=cone[1:])
        return self._answer(asked, conflicts) is Unsolved.IMPOSSIBLE

    def _cone(self, part: Cells) -> list[Cells]:
        """An area for each generation, from the earliest and widest to the part itself."""
        return list(earlier_areas(part, self._steps, self.grid))[::-1]

    def _answer(self, asked: Question, conflicts: float) -> set[int] | Unsolved:
        self.solver.check_time()
        key = asked.cell_steps.tobytes(), conflicts
        if key not in self._answers:
            problem = partial(clauses_of, asked.cell_steps, self.grid.rule)
            self._answers[key] = self.solver.solve(problem, conflicts)
        return self._answers[key]
