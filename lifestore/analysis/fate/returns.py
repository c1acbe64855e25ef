"""Seeking when some cells are all alive again, perhaps moved, whatever else lives by then."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from lifestore.analysis.objects import components
from lifestore.analysis.objects.matching import Matcher, TemplateCell
from lifestore.analysis.objects.motion import Repeat
from lifestore.analysis.objects.tracks import moved_within
from lifestore.engine import Grid, Location, arrays
from lifestore.engine.frames import Frames

# Cells are sought by so many near one of their own, and as many far ones.
_SAMPLE_CELLS = 100


def returns(
    cells: Grid, batches: Iterable[Frames], is_wanted: Callable[[Repeat], bool] = lambda _: True
) -> Iterator[Repeat]:
    """Each frame in which some cells of generation 0 all live, and how far they have moved."""
    if cells.is_empty:
        return
    anchor, sample = _sample_of(cells)
    for frames in batches:
        for steps, x, y in Matcher(frames).matches(sample, frames.last).tolist():
            back = Repeat(steps, x - anchor.x, y - anchor.y)
            if is_wanted(back) and (moved_within(cells, back.dx, back.dy) - frames[steps]).is_empty:
                yield back


def _sample_of(cells: Grid) -> tuple[Location, list[TemplateCell]]:
    """A few of some cells, which seldom fit by chance, and are quicker to seek than all of them.

    One, the anchor, is in the most crowded square of 16x16. The template has the cells nearest to
    it, and an even sample of the others.
    """
    x, y = arrays.cells(cells)
    squares = components.Points(y // 16, x // 16).keys
    _, firsts, counts = np.unique(squares, return_index=True, return_counts=True)
    anchor = firsts[counts.argmax()]
    dx, dy = x - x[anchor], y - y[anchor]
    nearest_first = np.argsort(np.maximum(abs(dx), abs(dy)))
    stride = len(nearest_first) // _SAMPLE_CELLS + 1
    chosen = np.append(nearest_first[:_SAMPLE_CELLS], nearest_first[_SAMPLE_CELLS::stride])
    offsets = zip(dx[chosen].tolist(), dy[chosen].tolist(), strict=True)
    template = [TemplateCell(0, across, down, is_alive=True) for across, down in offsets]
    return Location(int(x[anchor]), int(y[anchor])), template
