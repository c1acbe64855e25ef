"""Lists of live cells, with an x and a y on each line."""

import logging
import re
from dataclasses import replace

from lifestore.engine import Grid
from lifestore.errors import Advice
from lifestore.formats.freeform.sections import DOWN, Row, Sections, choice, counts_up, numbers_in
from lifestore.formats.pattern import Pattern, Zero, as_listed
from lifestore.formats.world_options import WorldOptions

_DEAD = {"0", "dead", "no", "off"}
_WHOLE = re.compile(r"[+-]?(0|[1-9]\d{0,98})")
_notice = logging.getLogger(__name__).warning


def read(sections: Sections, stated: WorldOptions, read_as: str) -> Pattern | None:
    """Nothing, if these are not pairs. Two plain columns of only 0 and 1 are a table."""
    axes, rows, lines = _columns(sections)
    is_sure, pairs = axes or read_as, [line for line in lines if len(line) == 2]
    is_drawn_in_ones = {*"".join(map("".join, pairs[1:] or pairs))} == {"1"}
    may_be_a_table = is_drawn_in_ones or all({*pair} <= {"0", "1"} for pair in pairs)
    if may_be_a_table and not (is_sure or sections.are_points):
        return None
    # The first line is a size if lone numbers follow it, and one of them counts the cells.
    pairs_at = (n for n, line in enumerate(lines[1:], 1) if len(line) != 1)
    top = next(pairs_at, 0 if axes else len(lines))
    if [str(len(lines) - top)] not in lines[1:top] or not min(numbers_in(rows[:1]), default=0):
        top = 0
    for n, (row, line) in enumerate(zip(rows, lines, strict=True)):
        if (n >= top and len(line) != 2) or not all(map(_WHOLE.fullmatch, line)):
            if not is_sure:
                return None
            raise row.error(f"expected the x and the y of a live cell, but got {row.text[:40]!r}.")
    heading, cells = [*sections.numbers, *rows[:top]], [(int(x), int(y)) for x, y in lines[top:]]
    numbers, is_rows_first = numbers_in(heading), read_as == "row-col"
    if is_rows_first or DOWN.intersection(axes[:1]):
        cells = [(x, y) for y, x in cells]

    is_bare = read_as in ("", "row-col") and not (axes or heading or stated.size)
    if len(cells) in (numbers[2:] if len(numbers) > 1 else numbers):
        del numbers[-1 - numbers[::-1].index(len(cells))]
    elif cells and read_as == "sized-coordinates" and not numbers:
        numbers = [*cells.pop(0)]
    elif len(numbers) not in (0, 2):
        raise heading[0].error("this is neither a width and a height, nor the number of cells.")
    elif is_bare and min(cells[0]) > 0 and _counted_from(cells[1:], *cells[0]) is not None:
        problem = f"this may be a live cell, one of {len(cells)}, or the size of their world."
        by_editing = Advice("Write a size with an x between its sides, or put row,col above cells.")
        by_option = choice("coordinates", "sized-coordinates")
        raise rows[0].error(problem, advice=by_editing if is_rows_first else by_option)
    if numbers[2:]:
        _notice("These numbers above the cells are not used: %s.", str(numbers[2:])[1:-1])
    if numbers:
        width, height = numbers[1::-1] if is_rows_first else numbers[:2]
        stated = stated.joined(WorldOptions(width=width, height=height))
    if stated.size and _counted_from(cells, *stated.size) == 1:
        _notice("The pairs are counted from 1, since none has a 0 and one reaches the size.")
        cells = [(x - 1, y - 1) for x, y in cells]
    return replace(pattern_of(cells, stated), is_order_assumed=not (axes or is_rows_first))


def _columns(sections: Sections) -> tuple[list[str], list[Row], list[list[str]]]:
    """The axes that a header names, the rows below it, and their values that are positions."""
    rows, fields = sections.filled, [sections.fields[row] for row in sections.filled]
    lines = [[value for value in line if value] for line in fields]
    for header, top in (rows[0], 1), *((title, 0) for title in sections.titles[-1:]):
        words = re.findall(r"\w+", header.text[:200].lower())
        if not (axes := header.axes):
            continue
        if len(words) <= 3 and all(len(line) <= 2 for line in lines[top:]):
            return axes, rows[top:], lines[top:]
        names = [name.lower().strip("# ") for name in header.fields(sections.delimiter)[:100]]
        if len(axes) == 2 and {*axes} <= {*names} and words[:2] != ["a", "b"]:  # Not an alphabet.
            return axes, rows[top:], _named(axes, names, fields[top:])
    if all(line[:1] == lines[0][:1] for line in lines) and "".join(lines[0][:1]).isalpha():
        lines = [line[1:] if len(line) == 3 else line for line in lines]  # A word before each.
    return [], rows, lines


def _named(axes: list[str], names: list[str], lines: list[list[str]]) -> list[list[str]]:
    """The lines stay whole, and so are refused, if another column may mark a cell as dead."""
    if any(any(line[len(names) :]) for line in lines):
        if not counts_up([line[0] for line in lines]):
            return lines
        names = ["", *names]  # As R numbers rows.
    columns = {name: ["".join(line[n : n + 1]) for line in lines] for n, name in enumerate(names)}
    x, y = map(columns.pop, axes)
    numbering = [name for name in names[:1] if counts_up(columns.get(name, []))]
    unused = [name for name in columns if name and name not in numbering]
    if any(value.lower() in _DEAD for name in unused for value in columns[name]):
        return lines
    if unused:
        _notice("These columns are not used: %s.", ", ".join(map(repr, unused)))
    return [[*pair] for pair in zip(x, y, strict=True)]


def _counted_from(cells: list[tuple[int, int]], width: int, height: int) -> int | None:
    """0 or 1, whichever first puts all the cells inside a world of this size."""
    for first in 0, 1:
        if all(first <= x < width + first and first <= y < height + first for x, y in cells):
            return first
    return None


def pattern_of(cells: list[tuple[int, int]], stated: WorldOptions) -> Pattern:
    """Cells where they say that they are. With a negative position, they count from the middle."""
    grid = Grid(None, cells)
    zero = Zero.MIDDLE if min(grid.frame.corner) < 0 else Zero.TOP_LEFT
    as_listed(grid, zero, stated.size)  # A list must fit the world that it states.
    return Pattern.listing(grid, zero, stated)
