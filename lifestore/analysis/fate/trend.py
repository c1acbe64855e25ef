"""What a population has been seen to do. It proves nothing."""

from enum import StrEnum

import numpy as np

from lifestore.engine import Ints

# A peak gains twice or four times as much when its age doubles, give or take this share.
_TOLERANCE = 0.2


class Trend(StrEnum):
    LINEAR = "linear"
    QUADRATIC = "quadratic"
    IRREGULAR = "irregular"


class Peaks:
    """The greatest population so far, by age. Growth often comes in waves, and this rides them."""

    def __init__(self, first: int) -> None:
        self._ages, self._peaks, self._age = np.zeros(1, np.int64), np.array([first]), 0

    def add(self, latest: Ints, age: int) -> None:
        """The populations of some generations, which end at an age."""
        new = latest[self._age - age :]
        peaks = np.maximum.accumulate(np.append(self._peaks[-1], new))
        records = np.flatnonzero(np.diff(peaks))
        self._ages = np.append(self._ages, age - len(new) + 1 + records)
        self._peaks, self._age = np.append(self._peaks, new[records]), age

    @property
    def trend(self) -> Trend:
        ages = self._age >> np.array([3, 2, 1, 0])
        gains = np.diff(self._peaks[self._ages.searchsorted(ages, "right") - 1])
        for trend, factor in (Trend.LINEAR, 2), (Trend.QUADRATIC, 4):
            if gains.all() and np.allclose(gains[1:], factor * gains[:-1], _TOLERANCE):
                return trend
        return Trend.IRREGULAR
