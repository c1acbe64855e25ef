"""The rules of Life, and of games like it: which cells are alive in the next generation.

`Rule._will_live` decides a cell's fate, and `CONWAY`, at the end, has its numbers. A rule works
that out once for every 3x3 block. `rule_circuit.py` then turns those outcomes into the circuit that
every way of stepping runs. A rule that is given as text gets its outcomes from `rule_text.py`.
"""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import SupportsIndex

import numpy as np

from lifestore.engine import neighbourhoods, rule_text
from lifestore.engine.checks import check_count, check_type
from lifestore.engine.neighbourhoods import IS_ALIVE, Outcomes
from lifestore.errors import InputError


class Rule:
    """B3/S23 means born with 3 live neighbours, survives with 2 or 3. `of` reads any other kind.

    Rules that do the same are equal, however they were written.
    """

    @staticmethod
    def _will_live(is_alive: bool, neighbours: int, birth: set[int], survival: set[int]) -> bool:
        if is_alive:
            return neighbours in survival  # With too few or too many, it dies.
        return neighbours in birth

    def __init__(
        self, birth: Iterable[SupportsIndex], survival: Iterable[SupportsIndex] | None = None
    ) -> None:
        if survival is None:
            raise InputError("A Rule comes from `Rule.of('B3/S23')` or `Rule([3], [2, 3])`.")
        counts = _checked_counts(birth), _checked_counts(survival)
        blocks = zip(IS_ALIVE.tolist(), neighbourhoods.neighbours().tolist(), strict=True)
        self._set_outcomes(np.array([self._will_live(*block, *counts) for block in blocks]))

    def _set_outcomes(self, outcomes: Outcomes) -> "Rule":
        self._bytes = outcomes.tobytes()
        return self

    @staticmethod
    def of(value: "Rule | str") -> "Rule":
        """The rule written as `B3/S23`, `23/3`, `Maze`, `B3/S2-i34q`, `B2/S34H` or `MAP...`."""
        if isinstance(value, Rule):
            return value
        check_type(value, str, "A rule is a Rule, or text such as B3/S23")
        return _read(value)

    @cached_property
    def name(self) -> str | None:
        """Its best-known name, such as "HighLife", if it has any."""
        from lifestore.engine.rule_names import best_name

        return best_name(str(self))

    @property
    def outcomes(self) -> Outcomes:
        return np.frombuffer(self._bytes, np.bool_)

    @property
    def has_b0(self) -> bool:
        """Whether a cell with no live neighbour is born, so that empty space comes alive."""
        return bool(self._bytes[0])

    @cached_property
    def neighbourhood(self) -> str:
        """How its spelling ends: "H" for hexagonal, "V" for von Neumann, and otherwise nothing."""
        return neighbourhoods.counted_neighbourhood(self.outcomes) or ""

    @property
    def birth(self) -> frozenset[int]:
        """The counts of neighbours with which, in some arrangement, a cell is born."""
        return self._counts(~IS_ALIVE)

    @property
    def survival(self) -> frozenset[int]:
        return self._counts(IS_ALIVE)

    def _counts(self, own: Outcomes) -> frozenset[int]:
        return frozenset(
            neighbourhoods.neighbours(self.neighbourhood)[own & self.outcomes].tolist()
        )

    @cached_property
    def is_totalistic(self) -> bool:
        """Whether only the count of all eight neighbours matters."""
        return neighbourhoods.counted_neighbourhood(self.outcomes) == ""

    @cached_property
    def is_isotropic(self) -> bool:
        """Whether a pattern does the same however it is turned or flipped."""
        return self.is_totalistic or neighbourhoods.is_isotropic(self.outcomes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rule) and self._bytes == other._bytes

    def __hash__(self) -> int:
        return hash(self._bytes)

    @cached_property
    def _spelling(self) -> str:
        return rule_text.spelling_of(self.outcomes)

    def __str__(self) -> str:
        return self._spelling

    def __repr__(self) -> str:
        return f"Rule.of({self._spelling!r})"


def _checked_counts(counts: Iterable[SupportsIndex]) -> set[int]:
    check_type(counts, Iterable, "A rule's neighbour counts are a set such as {2, 3}")
    checked = {check_count(count, "A count of neighbours") for count in counts}
    if max(checked, default=0) > 8:
        raise InputError(f"A cell has 0 to 8 neighbours, so a rule cannot count {max(checked)}.")
    return checked


@lru_cache(maxsize=64)
def _read(text: str) -> Rule:
    if text == str(CONWAY):  # As in nearly every store, and it needs no pattern compiled.
        return CONWAY
    return object.__new__(Rule)._set_outcomes(rule_text.outcomes_of(text))


CONWAY = Rule(birth={3}, survival={2, 3})
