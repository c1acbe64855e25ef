"""The coordinates along the top and the left of a drawing."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from lifestore.display.console import BORDER, Line, length

# With so many cells to a unit, round positions end in many zeros, and are written as in 2.5e17.
_VAST_UNIT = 10**6


class Axis(NamedTuple):
    """One side of a drawing. It shows `length` cells, from the position `first` on.

    Each unit of `cells` cells takes `characters` characters. The first unit begins at the position
    `origin`, which may be a little before `first` when a unit has several cells.
    """

    first: int
    length: int
    origin: int
    cells: int
    characters: int

    def labels(self, least_gap: int) -> dict[int, str]:
        """Round positions as text, by the character that they belong at."""
        step = self._round_step(least_gap)
        first_multiple = -(-self.first // step) * step
        positions = range(first_multiple, self.first + self.length, step) or [self.first]
        return {self._characters_in(at - self.origin): self._label(at) for at in positions}

    def _label(self, position: int) -> str:
        if self.cells < _VAST_UNIT or position % _VAST_UNIT or not position:
            return str(position)
        return np.format_float_scientific(position, trim="-", exp_digits=1).replace("+", "")

    def _round_step(self, least_gap: int) -> int:
        """The least of 1, 2, 5, 10, 20... cells that takes `least_gap` characters or more."""
        steps: Iterator[int] = (digit * 10**power for power in count() for digit in (1, 2, 5))
        return next(step for step in steps if self._characters_in(step) >= least_gap)

    def _characters_in(self, cells: int) -> int:
        return cells // self.cells * self.characters

    @property
    def label_width(self) -> int:
        """The columns that the longest label takes, with a space."""
        ends = str(self.first), str(self.first + self.length - 1)
        return max(map(len, ends if self.cells < _VAST_UNIT else self.labels(1).values())) + 1


def ruled(box: list[Line], across: Axis, down: Axis | None) -> list[Line]:
    """The lines of a drawing with a border, with labels outside that."""
    margin = down.label_width if down else 0
    top = ""
    for column, label in across.labels(across.label_width).items():
        start = column + 1  # Past the left border.
        fits = start + len(label) <= length(box[0])
        if fits or not top:  # The first label is shown even if it sticks out.
            top = top.ljust(margin + start) + label

    lines: list[Line] = [[(top, BORDER)]]
    if down is None:
        return lines + box
    labels = down.labels(1)
    for row, line in enumerate(box, start=-1):  # Row -1 is the top border.
        label = labels.get(row, "")
        lines.append([(f"{label} ".rjust(margin), BORDER), *line])
    return lines
