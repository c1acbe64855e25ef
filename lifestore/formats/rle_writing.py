"""Writing RLE, which `rle.py` describes. NumPy turns batches of runs of live cells into text."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from lifestore.engine import Grid, Ints, Region, arrays
from lifestore.engine.listing import PlacedRuns
from lifestore.formats.golly_syntax import note_lines
from lifestore.formats.golly_worlds import as_golly_shows, cylinder_line, rule_line
from lifestore.history.origin import Origin

_LONGEST_LINE = 70
# Golly shrinks a wider world to twice this. It cannot save cells farther than this from 0,0, and
# from 2**31 on it misplaces them.
GOLLY_REACH = 10**9


def suits_golly(grid: Grid) -> bool:
    """Whether the grid is within `GOLLY_REACH`, so that Golly reads its RLE rightly."""
    if grid.size:
        return max(grid.size) <= 2 * GOLLY_REACH
    side = 2 * GOLLY_REACH + 1
    return Region(-GOLLY_REACH, -GOLLY_REACH, side, side).holds(grid.bounds)


def write(grid: Grid, origin: Origin) -> Iterator[str]:
    if grid.size is None:
        yield f"#CXRLE Pos={grid.frame.corner}\n"
    yield note_lines(origin)
    yield cylinder_line(grid) + _header_of(grid) + "\n"
    line_of_whole_items = re.compile(f".{{0,{_LONGEST_LINE - 1}}}\\D")
    line = ""  # The last line of a batch is held back, since the next batch may fill it.
    for items in _written_items(as_golly_shows(grid)):
        *full_lines, line = line_of_whole_items.findall(line + items)
        yield "".join(f"{text}\n" for text in full_lines)
    yield line + "\n"


def one_line(grid: Grid) -> str:
    """The shortest text that reads as a grid. On the open plane, it has no place and no rule."""
    return line_start(grid) + ("b!" if grid.is_empty else "".join(_written_items(grid)))


def line_start(grid: Grid) -> str:
    """What `one_line` puts before the items."""
    return f"{_header_of(grid)} " if grid.size else ""


def _header_of(grid: Grid) -> str:
    return f"x = {grid.frame.width}, y = {grid.frame.height}, rule = {rule_line(grid)}"


def _written_items(grid: Grid) -> Iterator[str]:
    left, y_before = grid.frame.corner
    x_before = left
    for x, y, lengths in arrays.runs(grid):
        ends = x + lengths
        before = np.append(x_before, ends[:-1]), np.append(y_before, y[:-1])
        yield items_for((x, y, lengths), before, left)
        x_before, y_before = int(ends[-1]), int(y[-1])
    yield "!"


def items_for(runs: PlacedRuns, before: tuple[Ints, Ints], left: int) -> str:
    """Each run of live cells takes three items, `$`, `b` and `o`, less any whose count is 0.

    `before` has, for each run, the x and the y at which the text before it leaves off.
    """
    (x, y, lengths), (x_before, y_before) = runs, before
    rows_down = y - y_before
    gaps = x - np.where(rows_down, left, x_before)
    counts = np.column_stack([rows_down, gaps, lengths]).ravel()
    tags = np.tile(np.frombuffer(b"$bo", np.uint8), len(x))
    present = np.flatnonzero(counts)
    return _items_as_text(counts[present], tags[present])


def _items_as_text(counts: Ints, tags: NDArray[np.uint8]) -> str:
    """Each count and its tag, written a decimal place at a time. A count of 1 is left out."""
    places = []  # For each decimal place, the items that have a digit there.
    which = np.flatnonzero(counts > 1)
    widths = np.ones(len(counts), np.int64)
    while len(which):
        widths[which] += 1
        places.append(which)
        which = which[counts[which] >= 10 ** len(places)]
    ends = widths.cumsum() - 1
    text = np.empty(ends[-1] + 1, np.uint8)
    text[ends] = tags
    for place, which in enumerate(places):
        text[ends[which] - 1 - place] = counts[which] // 10**place % 10 + ord("0")
    return text.tobytes().decode()
