"""Tables, which have a field for each cell, and perhaps labels for their columns and rows.

This is how pandas saves a glider. The first row and the first column are labels:

    ,0,1,2
    0,0,1,0
    1,0,0,1
    2,1,1,1

Labels of only 0 and 1 look like cells. So numbers count as labels only if they reach 2, or if the
corner above the row numbers is empty.
"""

import logging
import re

from lifestore.formats.freeform import symbols
from lifestore.formats.freeform.pictures import CellRow, without_margins
from lifestore.formats.freeform.rows import Row, counts_up
from lifestore.formats.freeform.sections import Sections

_ENDS_IN_LETTER_AND_NUMBER = re.compile(r"[^\W\d_]\d+$")
# Delimiters with any blanks around them, or else the blanks between two values.
_SEPARATOR = re.compile(r"[\s;,]*[;,\t][\s;,]*?(?=[^;,\t ])|(?<=\S) +(?=\S)")
_REPEATED_DELIMITER = re.compile(r"([;,\t])(\s*\1)+")


def cell_rows(sections: Sections, named_alive: str | None) -> list[CellRow]:
    typed, are_numbered = _below_the_header(sections)
    rows = [_cell_row(row, sections, has_label=are_numbered) for row in typed]
    used = symbols.used_in(row.text for row in rows)
    if not symbols.are_all_alive(used, named_alive):
        inside = without_margins(rows)
        _report_empty_columns([row for row in rows if row.text.strip()])
        return inside
    # Empty fields are the dead cells, as in `,x, / ,,x / x,x,x`. A row may leave out its last ones.
    rows = [row for row in rows if row.typed.text.strip(" ")]
    if not any(" " in row.text for row in rows):
        return rows
    width = max(len(row.text) for row in rows)
    return [row._replace(text=row.text.ljust(width)) for row in rows]


def _report_empty_columns(rows: list[CellRow]) -> None:
    """They may be a margin, or a delimiter after each row's last cell, or else dead cells."""
    for end, index in ("first", 0), ("last", -1):
        if all(row.text[index] == " " for row in rows):
            logging.getLogger(__name__).warning(
                "The table's %s column is empty, so it is left out. If it is dead, fill it in.", end
            )


def separator_in(row: Row) -> str:
    """What stands between two cells, such as `, `, so that a game can print its grid alike."""
    match = _SEPARATOR.search(row.text.strip())
    return _REPEATED_DELIMITER.sub(r"\1", match[0]) if match else ""


def _cell_row(row: Row, sections: Sections, has_label: bool) -> CellRow:
    """A field holds one cell. Only a row's sole field may hold more, as in `010, / 001,`."""
    values = sections.fields[row][1:] if has_label else sections.fields[row]
    long_value = next((value for value in values if len(value) > 1), None)
    if long_value:
        if not set(long_value.lower()) <= {*symbols.ALIVE, *symbols.DEAD, " "}:
            at = max(row.text.find(long_value), 0)
            raise row.error(f"{long_value[:20]!r} is not a cell.", at)
        is_sole_field = sum(map(bool, values)) == 1
        if " " in long_value or not is_sole_field:
            raise row.error("only some cells are separated. To end a row, use / or a new line.")
    text = "".join([value or " " for value in values])
    return CellRow(row, text, sections.delimiter, has_label)


def _below_the_header(sections: Sections) -> tuple[list[Row], bool]:
    """The rows without any header, and whether their first column only numbers them."""
    rows = sections.rows
    top, *below = [sections.fields[row] for row in rows if not row.is_blank]
    if below and _looks_like_header(top):
        are_numbered = _are_numbered_under_header(top, below)
        # `,0,1` may be an indented row of cells, unless row numbers stand below its empty corner.
        may_be_indented_cells = top[0] == "" and "2" not in top
        has_header = are_numbered or not may_be_indented_cells
    else:
        # A header of real words, such as `id,left,right`, has been taken for a title.
        are_numbered = bool(sections.titles) and _count_to_two([row[0] for row in (top, *below)])
        has_header = False
    if has_header:
        rows = rows[rows.index(sections.filled[0]) + 1 :]
    return rows, are_numbered


def _looks_like_header(top: list[str]) -> bool:
    """Column numbers such as `0,1,2`, R's names such as `V1,V2`, or letters such as `a,b,c`."""
    names = [name for name in top if name]
    if len(set(names)) < len(names):
        return False
    if all(name.isdecimal() for name in names):
        return _count_to_two(names) or top == ["", "0", "1"]
    are_like_v1 = all(_ENDS_IN_LETTER_AND_NUMBER.match(name) for name in names)
    are_letters = len(names) > 2 and "".join(names).isalpha()  # Two, as in `x,o`, may be cells.
    return are_like_v1 or are_letters


def _are_numbered_under_header(header: list[str], rows: list[list[str]]) -> bool:
    """Above a column of row numbers, pandas leaves the header's field empty. R leaves it out."""
    first_column = [row[0] for row in rows]
    has_empty_corner = header[0] == "" or len(header) < len(rows[0])
    return counts_up(first_column) if has_empty_corner else _count_to_two(first_column)


def _count_to_two(labels: list[str]) -> bool:
    """Whether these count up, and go far enough that they cannot be cells."""
    return "2" in labels and counts_up(labels)
