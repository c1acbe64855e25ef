"""Grids as people type them and as programs print them.

The rows are found first. They are then one of three things: a picture, with a character for each
cell; a table, with a field for each; or coordinates, with a line for each live cell. A matrix in
brackets is a table or coordinates. Where two readings give different cells, neither is chosen.
"""

import re
from collections import Counter
from dataclasses import replace
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple, NoReturn

from lifestore.engine import Edges, Region, Size
from lifestore.errors import NO_ADVICE, Advice, InputError, Keyword
from lifestore.formats import picture
from lifestore.formats.freeform import coordinates, symbols
from lifestore.formats.freeform.sections import Row, Sections, choice, counts_up, numbers_in
from lifestore.formats.pattern import Pattern
from lifestore.formats.world_options import WorldOptions
from lifestore.history.origin import Origin

_SHOWN = Size(30, 6)


class ReadAs(StrEnum):
    PICTURE = "picture"
    TABLE = "table"
    COORDINATES = "coordinates"
    SIZED_COORDINATES = "sized-coordinates"
    ROW_COL = "row-col"

    @classmethod
    def _missing_(cls, value: object) -> NoReturn:
        raise InputError(f"{value!r} is not a way to read a grid. Use {', '.join(cls)}.")


class Cells(NamedTuple):
    """A row with one character for each cell, where a space is a blank one."""

    row: Row
    text: str

    def error(self, problem: str, index: int, advice: Advice = NO_ADVICE) -> InputError:
        """An error at one cell, which is found again among the row's separators."""
        typed = re.finditer(r'(?i)\d[.,]0+\S*|true|false|[^\s;,"]', self.row.text)
        starts = [cell.start() for cell in typed] + [len(self.row.text)]
        before = len(self.text[:index].replace(" ", ""))
        return self.row.error(problem, starts[min(before, len(starts) - 1)], advice)


def read(
    sections: Sections, stated: WorldOptions, alive: str | None, read_as: ReadAs | None
) -> Pattern:
    titles = [title.text.strip(';\t, "#') for title in sections.titles]
    stated = stated.joined(WorldOptions.by_lines(titles, read_as is ReadAs.ROW_COL))
    origin = Origin(name="".join(titles[:1]), comments=tuple(titles[1:]))
    is_split = sections.delimiter or any(len(r.text.split(None, 1)) > 1 for r in sections.filled)
    may_be_pairs = read_as not in (ReadAs.PICTURE, ReadAs.TABLE) and (is_split or read_as)
    if may_be_pairs and (pattern := coordinates.read(sections, stated, read_as or "")):
        return replace(pattern, origin=origin)
    used, separator = symbols.used_in(row.text.strip() for row in sections.filled), ""
    is_drawn = symbols.are_all_alive(used, alive) and not sections.delimiter
    try:
        if read_as is ReadAs.PICTURE or is_drawn:
            rows = _drawn_with_blanks(sections.rows, used, read_as)
        elif is_split:
            rows, separator = _table(sections, alive), _separator(sections.filled[-1])
        else:
            rows = _marked([Cells(row, _unquoted(row)) for row in sections.rows])
        return replace(_pattern(rows, sections, stated, alive), origin=origin, separator=separator)
    except InputError as error:
        raise _as_no_grid(sections) or error from None


def _as_no_grid(sections: Sections) -> InputError | None:
    """A better refusal than a stray symbol's, for rows that are cut short or list numbers."""
    for row in sections.filled:
        if dots := re.search(r"…|(?<=[\s,;\d-])\.\.\.\s*$", row.text):
            problem = "the dots were taken for cells. If they mean 'and so on', write the rest out."
            return row.error(problem, dots.start())
    lines = [sections.fields[row] for row in sections.filled]
    values = [value for line in lines for value in line if value]
    if not all(map(str.isdecimal, values)) or len({*"".join(values)}) <= 2:
        return None
    needed = "Live cells are needed as pairs of x and y, or as a picture."
    if len({*map(len, lines)}) > 1:
        return InputError(f"Its lines of numbers differ in length. {needed}")
    is_list = sum({*value} <= {"0", "1"} for value in values) <= len(values) / 2
    return InputError(f"It is a list of numbers. {needed}") if is_list else None


def _unquoted(row: Row) -> str:
    """A table of one column has no delimiter. Anywhere else, `1.0` is three cells."""
    text = row.text.strip()
    return row.fields(None)[0] if re.fullmatch(r'(?i)\S+e[+-]00|".+"|true|false', text) else text


def _separator(row: Row) -> str:
    match = re.search(r"[\s;,]*[;,\t][\s;,]*?(?=[^;,\t ])|(?<=\S) +(?=\S)", row.text.strip())
    return re.sub(r"([;,\t])(\s*\1)+", r"\1", match[0]) if match else ""


def _marked(rows: list[Cells]) -> list[Cells]:
    """The rows of a grid that marks its dead cells, less the empty rows and columns around it."""
    filled = [index for index, row in enumerate(rows) if row.text.strip()]
    if not filled:
        raise InputError("There are no cells in it.")
    spacing = min((below - above for above, below in pairwise(filled)), default=1)
    for above, below in pairwise(filled):
        if below - above > spacing:  # Double spacing is harmless, but one gap may be a dead row.
            problem = "an empty line inside the grid. Remove it, or fill it with dead cells."
            raise rows[above + 1].row.error(problem)
    rows = [rows[index] for index in filled]
    margin = min(len(row.text) - len(row.text.lstrip()) for row in rows)
    for row in rows:
        if (blank := row.text.rstrip().find(" ", margin)) >= 0:
            raise row.error("a blank is not a cell where other dead cells are marked.", blank)
    return [Cells(row.row, row.text.strip()) for row in rows]


def _drawn_with_blanks(typed: list[Row], used: list[str], read_as: ReadAs | None) -> list[Cells]:
    """Blanks are dead cells, unless they may as well be separators or double spacing."""
    rows = [Cells(row, row.text.expandtabs()) for row in typed]
    width = max(len(row.text) for row in rows if row.text.strip())
    # A blank line above or below is a row only if it is as wide as the picture.
    inside = [i for i, row in enumerate(rows) if row.text.strip() or len(row.text) == width]
    rows = rows[inside[0] : inside[-1] + 1]
    is_padded = read_as or any(" " in row.text or not row.text for row in rows)
    drawn = [Cells(row.row, row.text[:width].ljust(width)) for row in rows] if is_padded else rows
    spaced = _without_spacing(drawn, [row.text for row in rows], read_as is ReadAs.TABLE)
    if read_as is ReadAs.PICTURE or spaced == drawn:
        return drawn
    is_matrix_of_ones = used == ["1"] and all(row.text.split() == [*row.text[::2]] for row in rows)
    if read_as is ReadAs.TABLE or is_matrix_of_ones:
        return spaced
    raise InputError(
        f"Its blanks may be dead cells, as in the picture\n{_sketch(drawn)}\n"
        f"or only spacing, as in the table\n{_sketch(spaced)}\nand these differ.",
        choice("picture", "table"),
    )


def _without_spacing(rows: list[Cells], typed: list[str], is_sure: bool) -> list[Cells]:
    """The rows less every second line, if all those are empty, and likewise the columns."""
    if not any(typed[1::2]):
        rows = rows[::2]
    if is_sure or any(re.search(r"\S \S", row.text) for row in rows):
        for first in 0, 1:
            if not any(row.text[1 - first :: 2].strip() for row in rows):
                return [Cells(row.row, row.text[first::2]) for row in rows]
    return rows


def _sketch(rows: list[Cells]) -> str:
    return "\n".join(f"│{row.text[: _SHOWN.width]}│" for row in rows[: _SHOWN.height])


def _table(sections: Sections, alive: str | None) -> list[Cells]:
    rows = []
    for row, values in _without_labels(sections):
        if long := next((value for value in values if len(value) > 1), None):
            if not set(long.lower()) <= {*symbols.ALIVE, *symbols.DEAD, " "}:
                raise row.error(f"{long[:20]!r} is not a cell.", max(row.text.find(long), 0))
            if " " in long or len(list(filter(None, values))) > 1:
                raise row.error("only some cells are separated. To end a row, use / or a new line.")
        rows.append(Cells(row, "".join([value or " " for value in values])))
    if not symbols.are_all_alive(symbols.used_in(row.text for row in rows), alive):
        return _marked(rows)
    rows = [row for row in rows if row.row.text.strip(" ")]
    width = max(len(row.text) for row in rows)
    has_blanks = any(" " in row.text for row in rows)
    return [Cells(row.row, row.text.ljust(width)) for row in rows] if has_blanks else rows


def _without_labels(sections: Sections) -> list[tuple[Row, list[str]]]:
    """The rows less the names of the columns, and less a column that numbers the rows."""
    rows = [(row, sections.fields[row]) for row in sections.rows]
    top, *below = [values for row, values in rows if not row.is_blank]
    names = [name for name in top if name]
    is_header = bool(below) and len(set(names)) == len(names)
    if all(name.isdecimal() for name in names):
        is_header &= counts_up(names) and ("2" in names or top == ["", "0", "1"])
    else:
        is_header &= all(len(name) > 1 and re.match(r"[^\W\d_]\d+$", name) for name in names) or (
            len(names) > 2 and "".join(names).isalpha()
        )
    numbers = [values[0] for values in (below if is_header else [top, *below])]
    has_corner = is_header and (top[0] == "" or len(top) < len(below[0]))
    is_numbered = counts_up(numbers) and (
        has_corner or ("2" in numbers and (is_header or sections.titles))
    )
    if is_header and (top[0] or "2" in names or is_numbered):
        rows = rows[sections.rows.index(sections.filled[0]) + 1 :]
    return [(row, values[1:] if is_numbered else values) for row, values in rows]


def _pattern(
    rows: list[Cells], sections: Sections, stated: WorldOptions, named: str | None
) -> Pattern:
    alive, dead = _checked_symbols(rows, named)
    width = Counter(len(row.text) for row in rows).most_common(1)[0][0]
    for number, row in enumerate(rows, 1):
        if (count := len(row.text)) != width:
            has = f"{count} cell{'s' * (count != 1)}"
            raise row.error(f"row {number} has {has}, but the other rows have {width}.", width)
    size = Size(width, len(rows))
    placed = [(0, y, row.text) for y, row in enumerate(rows)]
    cells = picture.cells_of(placed, alive + alive.swapcase() if alive else "\0")
    world = _world(size, sections.numbers, stated)
    pattern = Pattern.stating(cells, Region(0, 0, *size), None, world)
    is_stated = sections.numbers or stated.width or stated.height or stated.edges
    return replace(
        pattern, symbols=symbols.completed(alive, dead, named), is_size_assumed=not is_stated
    )


def _checked_symbols(rows: list[Cells], named: str | None) -> tuple[str | None, str | None]:
    used = symbols.used_in(row.text for row in rows)
    alive, dead = symbols.chosen(used, named)
    lost = "\ufffd" if named else "\ufffd…"  # These stand for cells that did not arrive.
    strays = [s for s in used if s not in (alive, dead) or not s.isprintable() or s in lost]
    blank = " " if any(" " in row.text for row in rows) else None
    if alive and not (dead or blank or named) and alive.lower() not in symbols.ALIVE:
        strays.append(alive)
    roles = {"alive": alive, "dead": dead}
    key = " and ".join(f"{s!r} is {role}" for role, s in roles.items() if s and s not in strays)
    naming = Advice("If it is the live symbol, name it with {}.", Keyword("alive"))
    for row in rows if strays else ():
        if stray := re.search(f"[{re.escape(''.join(strays))}]", row.text, re.IGNORECASE):
            problem = f"{stray[0]!r} is not a cell." + (f" Here {key}." if dead else "")
            if stray[0] == "\ufffd":
                problem = "a symbol that is not UTF-8. Save the file as UTF-8."
            raise row.error(problem, stray.start(), NO_ADVICE if dead else naming)
    return alive, dead or blank


def _world(size: Size, size_lines: list[Row], stated: WorldOptions) -> WorldOptions:
    """A grid is a world of its own size. Only a rule's suffix or its edges can say otherwise."""
    numbers = numbers_in(size_lines)
    sides = [stated.width or size.width, stated.height or size.height]
    for given in numbers, [] if stated.is_by_suffix else sides:
        if given not in ([], [size.height]) and set(size) not in map(set, pairwise(given)):
            raise InputError(
                f"It gives its size as {'x'.join(map(str, given))}, but its grid is {size}.",
                Advice("Correct that, or remove it and give {} for more room.", Keyword("size")),
            )
    if stated.is_by_suffix:
        return stated
    if stated.edges is Edges.OPEN:
        return replace(stated, width=None, height=None)
    return replace(stated, width=size.width, height=size.height)
