"""The coordinates along the top and the left of a drawing."""

from itertools import count
from typing import NamedTuple

from lifestore.display.console import BORDER, Line, length
from lifestore.engine import Region


class Axis(NamedTuple):
    """So many cells from `first` on. From `origin`, each so many `cells` take some `characters`."""

    first: int
    length: int
    origin: int
    cells: int
    characters: int

    def labels(self, room: int) -> dict[int, str]:
        """Round positions by their character, which are at least so many characters apart."""
        steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
        step = next(step for step in steps if step // self.cells * self.characters >= room)
        marked = range(-(-self.first // step) * step, self.first + self.length, step)
        return {
            (position - self.origin) // self.cells * self.characters: str(position)
            for position in marked or [self.first]
        }

    @property
    def longest_label(self) -> int:
        return max(len(str(self.first)), len(str(self.first + self.length - 1)))


def label_width(frame: Region) -> int:
    """The columns that the labels on the left take."""
    return Axis(frame.y, frame.height, 0, 1, 1).longest_label + 1


def ruled(box: list[Line], across: Axis, down: Axis) -> list[Line]:
    """The lines of a drawing with a border, with labels outside that."""
    margin = down.longest_label + 1
    top, width = "", length(box[0])
    for column, label in across.labels(across.longest_label + 1).items():
        if not top or column + 1 + len(label) <= width:
            top = top.ljust(margin + 1 + column) + label
    sides = down.labels(1)
    return [
        [(top, BORDER)],
        *(
            [(f"{sides.get(row, '')} ".rjust(margin), BORDER), *line]
            for row, line in enumerate(box, -1)
        ),
    ]
