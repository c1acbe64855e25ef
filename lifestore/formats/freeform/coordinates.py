"""Lists of live cells, with an x and a y on each line."""

import re
from dataclasses import replace

from lifestore.engine import Grid, Region
from lifestore.errors import Advice, InputError, Keyword
from lifestore.formats.freeform.sections import Row, Sections, counts_up
from lifestore.formats.pattern import Pattern
from lifestore.formats.world_options import WorldOptions

_ACROSS, _DOWN = {"x", "col", "column", "c", "j"}, {"y", "row", "r", "i"}
_WHOLE = re.compile(r"[+-]?(0|[1-9]\d{0,98})")


def _header(sections: Sections) -> tuple[list[str] | None, list[Row]]:
    """The names of the columns if an x and a y are among them, and the rows below."""
    rows = [row for row in sections.rows if not row.is_blank]
    for line, below in (rows[0].text, rows[1:]), ("".join(sections.titles[-1:]), rows):
        names = re.findall(r"\w+", line[:100].lower())
        if len(names) <= 3 and _ACROSS.intersection(names) and _DOWN.intersection(names):
            return names, below
    return None, rows


def _is_pair(values: list[str]) -> bool:
    return len(values) == 2 and all(map(_WHOLE.fullmatch, values))


def _has_count(lines: list[list[str]]) -> bool:
    """Whether a size comes first, and then the number of cells."""
    return len(lines) > 1 and _is_pair(lines[0]) and lines[1] == [str(len(lines) - 2)]


def detects(sections: Sections, fields: list[list[str]]) -> bool:
    """Two columns of only 0 and 1, with no header, are a table."""
    if not fields:
        return False
    if _header(sections)[0]:
        return True
    pairs = [[value for value in values if value] for values in fields if any(values)]
    if _has_count(pairs):
        del pairs[1]
    if not all(map(_is_pair, pairs)):
        return False
    values = {value for pair in pairs for value in pair}
    is_drawn_in_ones = {*"".join(map("".join, pairs[1:] or pairs))} == {"1"}
    return not (values <= {"0", "1"} or is_drawn_in_ones)


def read(sections: Sections, stated: WorldOptions, is_sized: bool | None) -> Pattern:
    """`is_sized` says whether the first pair is the world's size, if the user has said."""
    names, rows = _header(sections)
    values = [[value for value in row.fields(sections.delimiter) if value] for row in rows]
    if values and names and len(values[0]) == 3 and counts_up([numbers[0] for numbers in values]):
        names, values = names[-2:], [numbers[1:] for numbers in values]  # As pandas numbers rows.
    size_lines = sections.numbers
    if _has_count(values):
        size_lines, rows, values = [*size_lines, *rows[:2]], rows[2:], values[2:]
    numbers = [int(number) for row in size_lines for number in re.findall(r"\d{1,99}", row.text)]
    for row, pair in zip(rows, values, strict=True):
        if not _is_pair(pair):
            raise row.error(f"expected the x and the y of a live cell, but got {row.text[:40]!r}.")
    cells = [(int(x), int(y)) for x, y in values]
    if names and names[0] in _DOWN:
        cells = [(x, y) for y, x in cells]

    if len(numbers) in (1, 3) and numbers[-1] == len(cells):
        numbers.pop()
    elif cells and is_sized:
        numbers, cells = [*numbers, *cells[0]], cells[1:]
    elif cells and is_sized is None and not (names or numbers or stated.size):
        _check_is_not_sized(cells)
    if len(numbers) == 2:
        stated = stated.joined(WorldOptions(width=numbers[0], height=numbers[1]))
    elif numbers:
        problem = "this is neither a width and a height, nor the number of cells. Remove it."
        raise size_lines[0].error(problem)
    return pattern_of(cells, stated)


def _check_is_not_sized(cells: list[tuple[int, int]]) -> None:
    """The first pair may be a size if all the others lie within it, counted from 0 or from 1."""
    (width, height), *rest = cells
    for first in (0, 1) if min(width, height) > 0 else ():
        if all(first <= x < width + first and first <= y < height + first for x, y in rest):
            raise InputError(
                f"Its first line may be a live cell at {width},{height}, one of {len(cells)}, "
                f"or the size of a {width}x{height} world that holds the others.",
                Advice(
                    "Choose with {} or {}.",
                    Keyword("read_as", "coordinates"),
                    Keyword("read_as", "sized-coordinates"),
                ),
            )


def pattern_of(cells: list[tuple[int, int]], stated: WorldOptions) -> Pattern:
    """Cells where they say that they are, in the stated world or else on the open plane."""
    grid = Grid(stated.size, cells)
    frame = Region(0, 0, *grid.size) if grid.size else grid.frame
    return replace(Pattern.stating(grid, frame, None, stated), position=frame.corner)
