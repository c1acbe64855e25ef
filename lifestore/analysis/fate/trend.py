"""What a population has been seen to do. It proves nothing."""

from enum import StrEnum

import numpy as np

from lifestore.engine import Ints

# A peak gains twice or four times as much when its age doubles, give or take this fraction.
_TOLERANCE = 0.2


class Trend(StrEnum):
    LINEAR = "linear"
    QUADRATIC = "quadratic"
    IRREGULAR = "irregular"


class Peaks:
    """The greatest population so far, by age. Unlike the population, it never falls back."""

    def __init__(self, first: int) -> None:
        # Each record population, and the age at which it was set.
        self._peaks, self._ages = np.array([first]), np.zeros(1, np.int64)
        self._age = 0

    def add(self, latest: Ints, age: int) -> None:
        """The populations of some generations, which end at an age."""
        steps = age - self._age
        new = latest[-steps:]
        peaks = np.maximum.accumulate(np.append(self._peaks[-1], new))
        records = np.flatnonzero(np.diff(peaks))
        self._ages = np.append(self._ages, age - len(new) + 1 + records)
        self._peaks, self._age = np.append(self._peaks, new[records]), age

    @property
    def trend(self) -> Trend:
        """How the peak rose from an eighth of the age to a quarter, to a half, and to now."""
        ages = self._age // np.array([8, 4, 2, 1])
        latest_records = self._ages.searchsorted(ages, "right") - 1
        return trend_of(self._peaks[latest_records].tolist())


def trend_of(populations: list[int]) -> Trend:
    """How some populations rose, of which each is at twice the age of the one before."""
    gains = np.diff(np.array(populations, float))
    for trend, factor in (Trend.LINEAR, 2), (Trend.QUADRATIC, 4):
        if gains.all() and np.allclose(gains[1:], factor * gains[:-1], rtol=_TOLERANCE):
            return trend
    return Trend.IRREGULAR
