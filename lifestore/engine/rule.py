"""What each 3x3 block makes of the cell in its middle."""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from lifestore.engine import neighbourhoods, rule_text
from lifestore.engine.checks import check_count, check_type
from lifestore.engine.geometry import Ints
from lifestore.engine.muxes import muxes_of
from lifestore.engine.neighbourhoods import IS_ALIVE, Outcomes
from lifestore.errors import InputError

# The adder circuit takes as long as about so many muxes.
_MUXES_OF_AN_ADDER = 7


def _blocks_with(counts: Iterable[SupportsIndex]) -> Outcomes:
    check_type(counts, Iterable, "A rule's neighbour counts are a set such as {2, 3}")
    checked = [check_count(count, "A count of neighbours") for count in counts]
    if max(checked, default=0) > 8:
        raise InputError(f"A cell has 0 to 8 neighbours, so a rule cannot count {max(checked)}.")
    return np.array([count in checked for count in range(9)])[neighbourhoods.neighbours()]


class Rule:
    """B3/S23 means born with 3 live neighbours, survives with 2 or 3. `of` reads any other kind.

    Rules that do the same are equal, however they were written.
    """

    def __init__(
        self, birth: Iterable[SupportsIndex], survival: Iterable[SupportsIndex] | None = None
    ) -> None:
        if survival is None:
            raise InputError("A Rule comes from `Rule.of('B3/S23')` or `Rule([3], [2, 3])`.")
        self._set_outcomes(np.where(IS_ALIVE, _blocks_with(survival), _blocks_with(birth)))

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

    @cached_property
    def table(self) -> NDArray[np.uint64]:
        """For the adder, words of all ones or all zeros: nine for birth, then nine for survival."""
        wanted = [n in counts for counts in (self.birth, self.survival) for n in range(9)]
        return np.array([2**64 - 1 if is_wanted else 0 for is_wanted in wanted], np.uint64)

    @cached_property
    def muxes(self) -> Ints:
        """The muxes that step it. There are none if the adder circuit can do that."""
        return np.zeros((0, 4), np.int64) if self.is_totalistic else muxes_of(self.outcomes)

    @cached_property
    def effort(self) -> int:
        """About how many times as long a step takes as one of B3/S23."""
        return 1 + len(self.muxes) // _MUXES_OF_AN_ADDER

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


@lru_cache(maxsize=64)
def _read(text: str) -> Rule:
    if text == str(CONWAY):  # As in nearly every store, and it needs no pattern compiled.
        return CONWAY
    return object.__new__(Rule)._set_outcomes(rule_text.outcomes_of(text))


CONWAY = Rule(birth={3}, survival={2, 3})
