"""Seeking when some cells are all alive again, perhaps moved, whatever else lives by then."""

from collections.abc import Iterator

import numpy as np

from lifestore.analysis.objects import components
from lifestore.analysis.objects.matching import Matcher, TemplateCell
from lifestore.analysis.objects.motion import Repeat
from lifestore.engine import Grid, arrays
from lifestore.engine.frames import Frames

# Cells are sought by so many near one of their own, and as many far ones.
_SAMPLE_CELLS = 100


class Sample:
    """A few of some cells, which seldom fit by chance, and are quicker to seek than all of them.

    One, the anchor, is in the most crowded square of 16x16. The template has the cells nearest to
    it, and an even sample of the others.
    """

    def __init__(self, cells: Grid) -> None:
        x, y = arrays.cells(cells)
        squares = components.Points(y // 16, x // 16).keys
        _, firsts, counts = np.unique(squares, return_index=True, return_counts=True)
        anchor = firsts[counts.argmax()]
        dx, dy = x - x[anchor], y - y[anchor]
        nearest_first = np.argsort(np.maximum(abs(dx), abs(dy)))[1:]
        stride = len(nearest_first) // _SAMPLE_CELLS + 1
        chosen = np.append(nearest_first[:_SAMPLE_CELLS], nearest_first[_SAMPLE_CELLS::stride])
        offsets = zip(dx[chosen].tolist(), dy[chosen].tolist(), strict=True)
        self._template = [TemplateCell(0, across, down, is_alive=True) for across, down in offsets]
        self._x, self._y = int(x[anchor]), int(y[anchor])

    def returns_in(self, frames: Frames, last: int) -> Iterator[Repeat]:
        """In which frames, up to `last`, the sample is alive again, and how far it has moved."""
        for steps, x, y in Matcher(frames).matches(self._template, last).tolist():
            yield Repeat(steps, x - self._x, y - self._y)
