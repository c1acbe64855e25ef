"""Finding a picture's rows among titles, separators and margins, however it was typed or saved."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from lifestore.formats.pattern import Symbols
from lifestore.formats.syntax import error_at, indent_at, lines

# Each symbol, and its partner in a picture that is all alive or all dead.
ALIVE = {"*": "0", "o": ".", "#": ".", "x": ".", "1": "0", "█": ".", "■": "□"}
DEAD = {"0": "*", ".": "o", "-": "X", "_": "X", "·": "*", "□": "■"}

_DELIMITERS = ";,\t"
_SPELT_OUT = re.compile(r"([01])(?:[.,]0+(?:e[+-]?0+)?|e[+-]0+)|(true)|(false)", re.IGNORECASE)


class Row(NamedTuple):
    offset: int
    indent: int
    typed: str
    cells: str
    """One character a cell. A space is a spreadsheet's empty cell."""

    def offset_of(self, index: int) -> int:
        """Where in the text the cell at an index was typed."""
        fields = re.finditer(f'{_SPELT_OUT.pattern}|[^\\s;,"]', self.typed, re.IGNORECASE)
        starts = [field.start() for field in fields] + [len(self.typed)]
        return self.offset + starts[min(len(self.cells[:index].replace(" ", "")), len(starts) - 1)]


def separator_of(text: str) -> str:
    """What stands between the cells of a picture's last row."""
    row = text.strip().rpartition("\n")[2].rpartition("/")[2].strip()
    match = re.match(r"\S([\s;,]+)\S", row)
    return match[1] if match else ""


def titles_and_rows(text: str, alive: str | None) -> tuple[list[str], list[Row]]:
    typed = [line for line in lines(text) if line[1].strip(_DELIMITERS + ' "')]
    titles = []
    for _, line in typed[:-1]:
        if not _is_title(line, typed[-1][1], alive or ""):
            break
        titles.append(line.strip(_DELIMITERS + ' "#'))
    rows = []
    for offset, line in typed[len(titles) :]:
        for part in re.finditer(r"(?<![^/])(\s*+)([^/]+)", line):
            indent = len(part[1]) if part.start() else indent_at(text, offset)
            rows.append(Row(offset + part.start(2), indent, part[2], _cells(part[2])))
    return titles, rows


def _is_title(line: str, last_row: str, alive: str) -> bool:
    """Whether a line is words. A row with a slip in it, or a word in one field, is not."""
    symbols = {*_cells(last_row).lower(), *alive.lower()} - {" "}
    fields, marks = _fields(line), _cells(line).lower().replace(" ", "")
    if len(fields) == len(_fields(last_row)) > 1 and symbols.intersection(map(_cell, fields)):
        return False
    has_cell = any(mark in symbols and not mark.isalpha() for mark in marks)
    if has_cell and len(line) == len(last_row) == len(marks):
        return False
    letters = [mark for mark in marks if mark.isalpha() and mark not in symbols]
    if set(marks) <= {*ALIVE, *DEAD} or len(set(letters)) < 2 or marks[0] in ".*":
        return False
    mostly_letters = len(letters) >= 3 and 2 * len(letters) >= len(marks)
    return len(letters) == len(marks) or mostly_letters or len(set(letters)) >= 5


def _fields(row: str) -> list[str]:
    return row.split(next((delimiter for delimiter in _DELIMITERS if delimiter in row), None))


def _cells(row: str) -> str:
    fields = _fields(row)
    if len(fields) == 1 and not re.fullmatch(r'\S+e[+-]00|".*"', row):
        return fields[0]  # Unseparated, `1.0` is three cells.
    return "".join(map(_cell, fields))


@lru_cache(maxsize=64)
def _cell(field: str) -> str:
    field = field.strip().strip('"')
    if match := _SPELT_OUT.fullmatch(field):
        return match[1] or ("1" if match[2] else "0")
    return "".join(field.split()) or " "


def check_fields(text: str, rows: list[Row]) -> None:
    """Separators stand between all cells or none. Anything else may be rows on one line."""
    for row in rows:
        if len(fields := _fields(row.typed)) > 1:
            cells = [cell for cell in map(_cell, fields) if cell != " "]
            if len(cells) > 1 and any(len(cell) > 1 for cell in cells):
                problem = "only some cells are separated. To end a row, use / or a new line."
                raise error_at(text, row.offset, problem)


def without_margins(text: str, rows: list[Row], symbols: Symbols) -> list[Row]:
    """The rows less a spreadsheet's empty columns. A blank might be meant as a dead cell."""
    problem = f"a blank is not a cell. Mark every dead cell, with {symbols.dead!r}."
    if not any(symbols.dead in row.cells for row in rows):
        for row in rows:
            if " " in row.cells or row.indent != rows[0].indent:
                raise error_at(text, row.offset, problem)
    margin = min(len(row.cells) - len(row.cells.lstrip()) for row in rows)
    for row in rows:
        if (blank := row.cells.rstrip().find(" ", margin)) >= 0:
            raise error_at(text, row.offset_of(blank), problem)
    return [row._replace(cells=row.cells.strip()) for row in rows]


def check_gaps(text: str, rows: list[Row]) -> None:
    """Double spacing is harmless, but one gap may be a dead row or the start of another picture."""
    breaks = [text.count("\n", a.offset, b.offset) for a, b in pairwise(rows)]
    spacing = max(min(breaks, default=1), 1)
    for row, count in zip(rows, breaks, strict=False):
        if count > spacing:
            problem = "an empty line inside the picture. Remove it, or fill it with dead cells."
            raise error_at(text, text.index("\n", row.offset) + 1, problem)
