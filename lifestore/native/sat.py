"""The SAT solver, CaDiCaL, run so that it keeps to a time limit and can be stopped.

A variable is a number from 1 up. A literal is a variable, or its negative for "not". A clause is a
list of literals, and holds if any of them does. The solver seeks values that make all clauses hold.
"""

import time
from collections.abc import Callable, Iterable
from enum import Enum, auto

from pysat.solvers import Cadical195

from lifestore.errors import Advice, GaveUpError, Keyword
from lifestore.native.threads import Threads, result_of

Clauses = list[list[int]]
Progress = Callable[[float, str], None]
"""Is told the seconds that have passed, and what is being worked on."""

# Nothing can interrupt CaDiCaL, so it runs in slices, and keeps what it has learnt between them.
# Its work is counted in conflicts, or dead ends. Unlike seconds, they are the same in every run.
_CONFLICTS_IN_A_SLICE = 300
_OPTIONS = {
    # Try false first, so that few variables are true in a solution.
    "phase": 0,
    # Stay in the mode that suits problems with a solution. A short slice would never get to it.
    "stabilizeonly": 1,
    # Pauses to simplify the clauses gain nothing here, and make a slice last for seconds.
    "inprocessing": 0,
}


class Unsolved(Enum):
    IMPOSSIBLE = auto()
    TOO_HARD = auto()


class Solver:
    """Solves one problem after another, and gives up once they have taken so many seconds."""

    def __init__(self, seconds: float, progress: Progress | None = None) -> None:
        self._seconds, self._progress = seconds, progress
        self._began = time.monotonic()
        self.remark = ""

    def check_time(self) -> None:
        passed = time.monotonic() - self._began
        if passed > self._seconds:
            raise GaveUpError(
                f"The search gave up after {self._seconds:g} s, and has proved nothing.",
                Advice("Allow it longer with {}.", Keyword("seconds")),
            )
        if self._progress:
            self._progress(passed, self.remark)

    def solve(self, batches: Iterable[Clauses], conflicts: float) -> set[int] | Unsolved:
        """The true variables of a solution, if it takes at most so many conflicts to find one."""
        cadical = Cadical195()  # It frees itself, once the last slice has let go of it.
        cadical.configure(_OPTIONS)
        for clauses in batches:
            self.check_time()
            cadical.append_formula(clauses)
        # On the main thread PySAT would take over Ctrl-C, and jump out of the solver's C++ for it.
        with Threads(1) as thread:
            while conflicts > 0:
                self.check_time()
                cadical.conf_budget(_CONFLICTS_IN_A_SLICE)
                is_solved = result_of(thread.start(cadical.solve_limited))
                if is_solved:
                    return {literal for literal in cadical.get_model() if literal > 0}
                if is_solved is not None:
                    return Unsolved.IMPOSSIBLE
                conflicts -= _CONFLICTS_IN_A_SLICE
        return Unsolved.TOO_HARD
