"""Boards that are written out on one row, as data sets have them. Both of these are a glider:

    010001111

    id,delta,start_0,start_1,start_2,start_3,start_4,start_5,start_6,start_7,start_8
    0,1,0,1,0,0,0,1,1,1,1

The first is folded into rows if the text or the user gives a size of just so many cells. In the
second, the numbered columns are the cells, and their count is a square.
"""

import logging
from dataclasses import replace
from math import isqrt
from string import digits

from lifestore.engine import Size
from lifestore.errors import Advice, Keyword, Notice
from lifestore.formats.freeform.pictures import CellRow
from lifestore.formats.freeform.rows import Row, counts_up
from lifestore.formats.freeform.sections import Sections

# A row of four cells is likelier to be a row than a board of 2x2.
_SMALLEST_BOARD = 9
_notice = logging.getLogger(__name__).warning


def is_flat(rows: list[CellRow]) -> bool:
    """Whether the cells are in one row, or in one column."""
    return len(rows) == 1 or all(len(row.text) == 1 for row in rows)


def folded(rows: list[CellRow], size: Size | None) -> list[CellRow]:
    """The rows of a board of this size, if these are its cells in one line. Else the same rows."""
    if not (size and min(size) > 1 and is_flat(rows)):
        return rows
    cells, width = "".join(row.text for row in rows), size.width
    if len(cells) != width * size.height:
        return rows
    return [CellRow(rows[0].typed, cells[n : n + width]) for n in range(0, len(cells), width)]


def notice_if_square(rows: list[CellRow]) -> Notice | None:
    cells = "".join(row.text for row in rows)
    square = _square_of(len(cells))
    if square is None or len(cells) < _SMALLEST_BOARD or len(set(cells)) == 1:
        return None
    advice = Advice("To fold it into rows, give {}.", Keyword("size", str(square)))
    return Notice(f"The {len(cells):,} cells are in one line.", advice)


def _square_of(count: int) -> Size | None:
    side = isqrt(count)
    return Size(side, side) if side * side == count else None


def numbered_columns(sections: Sections, may_fold: bool) -> tuple[Sections, Size | None]:
    """Only the numbered columns of a table that has others, and the board that a row is, if any.

    Any other table comes back as it is.
    """
    header, records = _header_and_records(sections)
    names = header.fields(sections.delimiter)
    if header.axes or not (records and _first_numbered(names)):
        return sections, None
    first_values = sections.fields[records[0]]
    if len(first_values) == len(names) + 1 and first_values[-1]:
        names = ["", *names]  # R numbers the rows, and gives that column no name.
    columns = _first_numbered(names)
    others = [names[n] for n in sorted(set(range(len(names))) - set(columns)) if names[n]]
    board = _square_of(len(columns)) if may_fold else None
    if _is_ordinary_table(names, others, board, len(records)):
        return sections, None

    if board:  # Only the first record is read. The second shows what one should look like.
        rows = [_part_of(records[0], sections, names, columns)]
        if len(records) > 1:
            second = _part_of(records[1], sections, names, columns)
            _check_is_board(rows[0], second, sections.delimiter)
    else:
        rows = [_part_of(row, sections, names, columns) for row in records]
    _report_what_is_left_out(others, board, len(records))
    titles = [title for title in sections.titles if title != header]
    return replace(sections, titles=titles, rows=rows), board


def _is_ordinary_table(
    names: list[str], others: list[str], board: Size | None, record_count: int
) -> bool:
    """Whether it is one grid, with nothing beside the cells but perhaps its row numbers.

    `others` are the names that are not numbered, and `board` is what a record could be folded to.
    """
    cell_count = board.width * board.height if board else 0
    if record_count == 1:
        return not others and cell_count < _SMALLEST_BOARD
    # A first column such as `row` numbers the rows of one board, and `id` numbers boards.
    are_boards = board and names[0].lower() == "id" and record_count != cell_count
    return not others or (others == names[:1] and not are_boards)


def _report_what_is_left_out(others: list[str], board: Size | None, record_count: int) -> None:
    if others:
        more = f" and {len(others) - 5:,} more" if len(others) > 5 else ""
        _notice("These columns are not used: %s%s.", ", ".join(map(repr, others[:5])), more)
    if board:
        which = "The row" if record_count == 1 else f"Only the first of the {record_count:,} rows"
        advice = Advice("{} keeps rows as rows.", Keyword("read_as", "table"))
        _notice(Notice(f"{which} is read, as a {board} board.", advice))


def _part_of(row: Row, sections: Sections, names: list[str], columns: list[int]) -> Row:
    """A row's values in some columns, as if only they had been typed."""
    values, between = sections.fields[row], sections.delimiter or " "
    if len(values) <= max(columns) or any(values[len(names) :]):
        raise row.error(f"this row has {len(values):,} values, but {len(names):,} are named.")
    cells = [values[n] for n in columns]
    if "" in cells:
        raise row.error(f"{names[columns[cells.index('')]]!r} has no value.")
    skipped = sum(len(value) + 1 for value in values[: min(columns)])
    return Row(row.line, row.column + skipped, between.join(cells))


def _check_is_board(first: Row, second: Row, delimiter: str | None) -> None:
    """A row of dashes under the header would pass for an empty board."""
    own, usual = set(first.fields(delimiter)), set(second.fields(delimiter))
    if usual <= {"0", "1"} and not own & {"0", "1"}:
        raise first.error("this row is no board of 0 and 1, as the next one is. Remove it.")


def _header_and_records(sections: Sections) -> tuple[Row, list[Row]]:
    """A header with a word in it has been taken for the last title."""
    first, *below = sections.filled
    is_first_a_header = below and _first_numbered(sections.fields[first])
    if sections.titles and not is_first_a_header:
        return sections.titles[-1], sections.filled
    return first, below


def _first_numbered(names: list[str]) -> list[int]:
    """Where the first four or more names such as `start_0` and `start_1` are, in their own order.

    A program that sorts the columns by name puts `start_10` before `start_2`.
    """
    by_stem: dict[str, list[int]] = {}
    for n, name in enumerate(names):
        if name[-1:].isdecimal():
            by_stem.setdefault(name.rstrip(digits), []).append(n)
    for stem, columns in by_stem.items():
        columns.sort(key=lambda n: (len(names[n]), names[n]))
        if len(columns) >= 4 and counts_up([names[n].removeprefix(stem) for n in columns]):
            return columns
    return []
