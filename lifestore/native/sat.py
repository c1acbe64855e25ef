"""The SAT solver, CaDiCaL, run so that it keeps to a time limit and can be stopped.

A variable is a number from 1 up. A literal is a variable, or its negative for "not". A clause is a
list of literals, and holds if any of them does. The solver seeks values that make all clauses hold.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from itertools import cycle
from typing import Any

from lifestore.errors import Advice, GaveUpError, Keyword, LifeError
from lifestore.native.threads import Threads, result_of

Clauses = list[list[int]]
Problem = Callable[[], Iterable[Clauses]]
"""Gives its clauses in batches, as often as it is asked."""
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
# Those options suit loose patterns, and CaDiCaL's own suit dense ones. So if the first solver has
# not succeeded within so many conflicts, it takes turns with a second.
_HEAD_START = 20_000


class Unsolved(Enum):
    IMPOSSIBLE = auto()
    TOO_HARD = auto()


def check_installed() -> None:
    try:
        import pysat  # noqa: F401
    except ImportError:
        raise LifeError(
            "A search for a predecessor needs a SAT solver, so install lifestore[predecessor], "
            "as by `pip install '.[predecessor]'` in lifestore's folder."
        ) from None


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

    def solve(self, problem: Problem, conflicts: float) -> set[int] | Unsolved:
        """The true variables of a solution, if it takes at most so many conflicts to find one."""
        first = self._loaded(problem, _OPTIONS)
        answer = self._by_turns([first], min(conflicts, _HEAD_START))
        if answer is not Unsolved.TOO_HARD or conflicts <= _HEAD_START:
            return answer
        return self._by_turns([first, self._loaded(problem, {})], conflicts - _HEAD_START)

    def ever_smaller(
        self, problem: Problem, counted: list[int], below: int, conflicts: float
    ) -> Iterator[set[int] | Unsolved]:
        """Solutions in which fewer and fewer of some variables are true, and then why they end.

        The first has fewer than `below`, which is at least 1. Each may take so many conflicts.
        """
        from pysat.card import ITotalizer

        cadical = self._loaded(problem, _OPTIONS)
        # A totalizer counts the true ones: its output n is true if more than n are.
        with ITotalizer(counted, ubound=below, top_id=max(cadical.nof_vars(), *counted)) as total:
            cadical.append_formula(total.cnf.clauses)
            more_than = list(total.rhs)
        while below:
            cadical.add_clause([-more_than[below - 1]])
            answer = self._by_turns([cadical], conflicts)
            yield answer
            if isinstance(answer, Unsolved):
                return
            below = len(answer.intersection(counted))
        yield Unsolved.IMPOSSIBLE

    def _loaded(self, problem: Problem, options: dict[str, int]) -> Any:
        from pysat.solvers import Cadical195

        cadical = Cadical195()  # It frees itself, once the last slice has let go of it.
        cadical.configure(options)
        for clauses in problem():
            self.check_time()
            cadical.append_formula(clauses)
        return cadical

    def _by_turns(self, solvers: list[Any], conflicts: float) -> set[int] | Unsolved:
        """PySAT holds Python's lock while it solves, so two threads would be no quicker."""
        turns = cycle(solvers)
        # On the main thread PySAT would take over Ctrl-C, and jump out of the solver's C++ for it.
        with Threads(1) as thread:
            while conflicts > 0:
                self.check_time()
                cadical = next(turns)
                cadical.conf_budget(_CONFLICTS_IN_A_SLICE)
                is_solved = result_of(thread.start(cadical.solve_limited))
                if is_solved:
                    return {literal for literal in cadical.get_model() if literal > 0}
                if is_solved is not None:
                    return Unsolved.IMPOSSIBLE
                conflicts -= _CONFLICTS_IN_A_SLICE / len(solvers)
        return Unsolved.TOO_HARD
