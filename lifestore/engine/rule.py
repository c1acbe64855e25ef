"""Which neighbour counts give birth, and which let a cell survive."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from lifestore.engine.limits import check_count, check_type
from lifestore.errors import InputError

_NAMES = {
    "life": "b3/s23",
    "conway": "b3/s23",
    "lifehistory": "b3/s23",
    "lifesuper": "b3/s23",
    "conway'slife": "b3/s23",
    "highlife": "b36/s23",
    "day&night": "b3678/s34678",
    "seeds": "b2/s",
}
_SPELLINGS = (
    r"b(?P<birth>[0-8]*)[/_]?s(?P<survival>[0-8]*)",
    r"s(?P<survival>[0-8]*)[/_]?b(?P<birth>[0-8]*)",
    r"(?P<survival>[0-8]*)/(?P<birth>[0-8]*)",
    # With one letter, the other part is whatever is left, if anything.
    r"b(?P<birth>[0-8]*)/?(?P<survival>[0-8]*)",
    r"s(?P<survival>[0-8]*)/?(?P<birth>[0-8]*)",
    r"(?P<birth>[0-8]*)/s(?P<survival>[0-8]*)",
    r"(?P<survival>[0-8]*)/b(?P<birth>[0-8]*)",
)
_UNSUPPORTED = {
    r"[bs\d/]*9[bs\d/]*": "a rule that counts 9 neighbours, and a cell has only 8",
    r"[bs]?\d*/[bs]?\d*/[cg]?\d+[hv]?|g\d+b\d*s\d*": "a multi-state (Generations) rule",
    r"[bs\d/][-\d/bsomp]*h": "a hexagonal rule",
    r"[bs\d/]+v": "a von Neumann rule",
    r"[bs/]*\d[-\d/bs]*[cekainyqjrtwz][-\d/bscekainyqjrtwz]*|map.{20,}": "a non-totalistic rule",
    r"r\d+,.*": "a Larger than Life rule",
    r".*:[tp][\d,]+": "a rule with a size, which goes in size and edges here",
}


def _neighbour_counts(counts: Iterable[SupportsIndex]) -> frozenset[int]:
    check_type(counts, Iterable, "A rule's neighbour counts are a set such as {2, 3}")
    return frozenset(check_count(count, "A count of neighbours") for count in counts)


@dataclass(frozen=True, init=False)
class Rule:
    """A rule in B/S form. B3/S23 means born with 3 live neighbours, survives with 2 or 3."""

    birth: frozenset[int]
    survival: frozenset[int]

    def __init__(self, birth: Iterable[SupportsIndex], survival: Iterable[SupportsIndex]) -> None:
        object.__setattr__(self, "birth", _neighbour_counts(birth))
        object.__setattr__(self, "survival", _neighbour_counts(survival))
        if 0 in self.birth:
            raise InputError(
                f"{self} is a B0 rule, which is not supported: it fills all empty space at once."
            )
        if not self.birth | self.survival <= set(range(9)):
            raise InputError(f"{self} is not a rule: a cell has 0 to 8 neighbours.")

    @classmethod
    def of(cls, value: "Rule | str") -> "Rule":
        """The rule written as `B3/S23`, `b3s23`, `S23/B3`, `23/3` or `Life`."""
        if isinstance(value, Rule):
            return value
        check_type(value, str, f"A rule is a Rule, or text such as {CONWAY}")
        text = "".join(value.lower().split())[:200]
        for spelling in _SPELLINGS:
            if match := re.fullmatch(spelling, _NAMES.get(text, text)):
                birth, survival = match["birth"], match["survival"]
                return cls(map(int, birth), map(int, survival))
        kinds = (kind for form, kind in _UNSUPPORTED.items() if re.fullmatch(form, text))
        kind = next(kinds, "a named rule table, or no rule at all")
        raise InputError(
            f"The rule {value[:60]!r} is not supported: it is {kind}. "
            f"Only B/S rules such as {CONWAY} run."
        )

    @cached_property
    def table(self) -> NDArray[np.uint64]:
        """Words of all ones or all zeros: nine for birth by neighbour count, nine for survival."""
        wanted = [n in counts for counts in (self.birth, self.survival) for n in range(9)]
        return np.array([2**64 - 1 if is_wanted else 0 for is_wanted in wanted], np.uint64)

    @cached_property
    def outcomes(self) -> NDArray[np.bool_]:
        """Whether the middle of each 3x3 block lives on. Its cells are bits in reading order."""
        blocks = np.arange(512)
        is_alive = blocks >> 4 & 1
        neighbours = np.bitwise_count(blocks) - is_alive
        outcomes: NDArray[np.bool_] = self.table[9 * is_alive + neighbours] != 0
        return outcomes

    def __str__(self) -> str:
        birth, survival = ("".join(map(str, sorted(n))) for n in (self.birth, self.survival))
        return f"B{birth}/S{survival}"


CONWAY = Rule(birth={3}, survival={2, 3})
