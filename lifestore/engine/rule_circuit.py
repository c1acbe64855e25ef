"""A rule as the data that its circuit runs on: in NumPy, in the kernels and in HashLife alike."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifestore.engine.geometry import Ints
from lifestore.engine.muxes import muxes_of
from lifestore.engine.rule import Rule

# The adder circuit takes as long as about so many muxes.
_MUXES_AS_SLOW_AS_THE_ADDER = 7


class RuleCircuit(NamedTuple):
    """A rule that only counts neighbours has no `muxes`, and is stepped by the adder.

    The adder's `table` is words of all ones or all zeros: nine for birth, then nine for survival.
    """

    table: NDArray[np.uint64]
    muxes: Ints

    @property
    def effort(self) -> int:
        """About how many times as long a step takes as one of B3/S23."""
        return 1 + len(self.muxes) // _MUXES_AS_SLOW_AS_THE_ADDER


@lru_cache(maxsize=1024)
def circuit_of(rule: Rule) -> RuleCircuit:
    lives = [count in counts for counts in (rule.birth, rule.survival) for count in range(9)]
    table = np.array([2**64 - 1 if is_alive else 0 for is_alive in lives], np.uint64)
    muxes = np.zeros((0, 4), np.int64) if rule.is_totalistic else muxes_of(rule.outcomes)
    return RuleCircuit(table, muxes)
