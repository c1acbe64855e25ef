"""Splitting typed text into its titles, its size lines, and the rows below them.

Titles and size lines make up the heading. Nothing marks where it ends, but the last row of a text
is surely a row of cells. So each line from the top is compared with the last row, until one is
neither a size line nor a title. That line and all below it are rows.

A size line of two numbers can look just like a row, so it is not always found here:

    3 3 / .o. / ..o / ooo    It is unlike the last row (`_is_size_line`).
    3 2 / 0 1 / 1 0 / 1 1    It is the size of the table below (`_size_line_above_two_columns`).
    9 8 / 2 / 1 0 / 2 1      It stays a row. coordinates.py finds it, by the count of cells below.
    9 8 / 1 0 / 2 1          It stays a row. It may be a cell, so coordinates.py asks the user.

The numbers are checked later: in coordinates.py for a list of cells, and else in typed_grids.py.
"""

import logging
import re
from dataclasses import dataclass
from functools import cached_property

from lifestore.errors import InputError
from lifestore.formats.freeform import brackets
from lifestore.formats.freeform.rows import (
    DELIMITERS,
    LONGEST_HEADER,
    Row,
    counts_up,
    delimiter_of,
    numbers_in,
    plain_value,
)
from lifestore.formats.world_options import settings_in

_ONE_TO_FOUR_POSITIVE_NUMBERS = re.compile(r"[1-9]\d{0,11}((\s*[,;]\s*|\s+)[1-9]\d{0,11}){0,3}")
# Three letters or more. NaN and null are not words, but missing values in a row.
_WORD = re.compile(r"(?<![^\W\d_])(?!nan\b|null\b)[^\W\d_]{3,}")
_COMMENT = re.compile(r"#[A-Za-z]\s|# \w\w")  # `#N Glider` or `# My ship`, but not the row `# # .`.
_END_MARK = re.compile(r'0|-1|-1[\s,;"]+-1')
_LABELLED_NUMBER = re.compile(r"[^\W\d]{2}\s*[:=]\s*\d")  # `Zeilen: 12`.


@dataclass(frozen=True)
class Sections:
    """`rows` include the blank ones. They `are_points` if they were written like `(0,0), (1,0)`."""

    titles: list[Row]
    size_lines: list[Row]
    rows: list[Row]
    delimiter: str | None
    are_points: bool = False

    @classmethod
    def of(cls, text: str) -> "Sections":
        before_matrix, matrix = brackets.split_off_matrix(text)
        lines = [Row(number, 1, line) for number, line in enumerate(before_matrix.split("\n"), 1)]
        lines = _without_closing_line(lines)
        if matrix:
            titles, size_lines = _heading_above_matrix(lines, matrix[-1])
            rows = matrix
        else:
            titles, size_lines = _heading_of(lines)
            end_of_heading = max((line.line for line in titles + size_lines), default=0)
            rows = [row for line in lines[end_of_heading:] for row in line.split_at_slashes()]
            rows = _without_closing_line(rows)
        if size_line := _size_line_above_two_columns(rows):
            size_lines.append(size_line)
            rows = rows[rows.index(size_line) + 1 :]
        are_points = brackets.are_written_as_points(text[len(before_matrix) :], matrix)
        return cls(titles, size_lines, rows, delimiter_of(rows), are_points)

    @cached_property
    def filled(self) -> list[Row]:
        """The rows that are not blank."""
        return _filled(self.rows)

    @cached_property
    def fields(self) -> dict[Row, list[str]]:
        return {row: row.fields(self.delimiter) for row in self.rows}


def _filled(rows: list[Row]) -> list[Row]:
    if filled := [row for row in rows if not row.is_blank]:
        return filled
    raise InputError("There are no cells in it.")


def _without_closing_line(lines: list[Row]) -> list[Row]:
    """In `7 8 / 2 / 2 1 / 2 2 / 0`, the count 2 shows that the last line only ends the input."""
    upwards = (line for line in reversed(lines) if not line.is_blank)
    last = next(upwards, None)
    if last is None or not _END_MARK.fullmatch(last.text.strip(DELIMITERS + ' "')):
        return lines
    for pairs_below, line in enumerate(upwards):
        numbers = numbers_in([line])
        if len(numbers) == 2:
            continue
        if pairs_below == 0 or numbers[-1:] != [pairs_below]:
            return lines
        logging.getLogger(__name__).warning(
            "The closing %r after the cells is not used.", last.text.strip()
        )
        return lines[: lines.index(last)]
    return lines


def _heading_of(lines: list[Row]) -> tuple[list[Row], list[Row]]:
    """The titles and the size lines that a text starts with."""
    *above, last_line = _filled(lines)
    last_row = last_line.split_at_slashes()[-1]
    titles: list[Row] = []
    size_lines: list[Row] = []
    for line in above:
        if titles and _is_record_under_header(line, titles[-1], last_row):
            break
        if _is_size_line(line, last_row):
            size_lines.append(line)
        elif _is_title(line, last_row):
            titles.append(line)
        else:
            break
    return titles, size_lines


def _heading_above_matrix(lines: list[Row], last_row: Row) -> tuple[list[Row], list[Row]]:
    """Here the brackets show where the rows start, so what is not a size line is a title."""
    titles: list[Row] = []
    size_lines: list[Row] = []
    for line in lines:
        if not line.is_blank:
            section = size_lines if _is_size_line(line, last_row) else titles
            section.append(line)
    return titles, size_lines


def _rough_cells(row: Row) -> list[str]:
    """A row's cells, as far as it shows by itself: `0,1,0` and `010` both have three."""
    fields = [field.lower() for field in row.fields(delimiter_of([row])) if field]
    is_unbroken = fields == [row.text.strip().lower()]
    return list(fields[0]) if is_unbroken else fields


def _is_record_under_header(line: Row, header: Row, last_row: Row) -> bool:
    """Under the header `x,y,note`, the line `5,1,top` is a live cell, though it has a word."""
    delimiter = delimiter_of([header])
    names, values, last_values = (row.fields(delimiter) for row in (header, line, last_row))
    names_more_than_axes = bool(header.axes) and len(names) > 2
    fills_the_columns = len(values) >= len(names)
    # Above plain pairs, a line of more numbers than two is still a size line.
    may_be_size_line = len(last_values) <= 2 and all(map(str.isdecimal, values))
    has_a_number = bool(numbers_in([line]))
    return names_more_than_axes and fills_the_columns and has_a_number and not may_be_size_line


# Size lines.


def _is_size_line(line: Row, last_row: Row) -> bool:
    """A few positive numbers that cannot be a row, such as `3 5` above `.***.` or `0 1 1 1 0`."""
    if not _ONE_TO_FOUR_POSITIVE_NUMBERS.fullmatch(line.text.strip(DELIMITERS + " ")):
        return False
    if _are_drawn_in_ones(line, last_row):
        return False
    cells, last_cells = _rough_cells(line), _rough_cells(last_row)
    are_rows_numbers = all(cell.lstrip("-").isdecimal() for cell in last_cells)
    if not are_rows_numbers:
        return True
    is_shaped_like_row = len(cells) == len(last_cells) and _are_spaced_alike(line, last_row)
    if is_shaped_like_row:
        belongs_to_rows = _may_be_row_of_numbers(cells, last_cells)
    else:
        belongs_to_rows = _are_column_numbers_above_numbered_rows(cells, last_cells)
    return not belongs_to_rows


def _are_drawn_in_ones(line: Row, last_row: Row) -> bool:
    """In `1 1 / 111`, the first line is two live cells, and not a size of 1x1."""
    return set(line.text + last_row.text) <= set("1 " + DELIMITERS)


def _are_spaced_alike(line: Row, last_row: Row) -> bool:
    """`3 2` and `01` have two cells each, but only one of them has a separator."""
    return line.text.strip().isdecimal() == last_row.text.strip().isdecimal()


def _may_be_row_of_numbers(cells: list[str], last_cells: list[str]) -> bool:
    """Above `1 1 1`, the lines `1 1 1` and `1 2 3` may be rows. `3 3 100` is a size and steps."""
    may_be_coordinates = len(cells) <= 2
    may_be_cells = set(cells) <= {"0", "1", *last_cells}
    may_be_column_numbers = counts_up(cells)
    return may_be_coordinates or may_be_cells or may_be_column_numbers


def _are_column_numbers_above_numbered_rows(cells: list[str], last_cells: list[str]) -> bool:
    """`1 2 3` above `3 0 1 0` numbers the columns. The row is longer by its own number."""
    return len(cells) > 1 and len(last_cells) == len(cells) + 1 and counts_up(cells)


def _size_line_above_two_columns(rows: list[Row]) -> Row | None:
    """In `3 2 / 0 1 / 1 0 / 1 1`, the first row looks like a pair, but is the size of the rest."""
    filled = [row for row in rows if not row.is_blank]
    if len(filled) < 3:
        return None
    first, *below = filled
    if sorted(_rough_cells(first)) != sorted(["2", str(len(below))]):
        return None
    if all(len(cells) == 2 and set(cells) <= {"0", "1"} for cells in map(_rough_cells, below)):
        return first
    return None


# Titles.


def _is_title(line: Row, last_row: Row) -> bool:
    """A setting such as `rule = B3/S23`, a comment, a label, or words such as `My glider`."""
    cells, last_cells = _rough_cells(line), _rough_cells(last_row)
    start = line.text[:LONGEST_HEADER]
    if settings_in(line.text) or _COMMENT.match(start) or _LABELLED_NUMBER.search(start):
        return True
    symbols = set(last_cells)
    if not any(_is_real_word(word, symbols) for word in _WORD.findall(line.text.lower())):
        return False
    return not _is_row_with_typo(cells, last_cells, last_row)


def _is_real_word(word: str, symbols: set[str]) -> bool:
    """`ship` is a word. `xoox` is a row, `xoqx` is a row with a typo, and `true` is one cell."""
    other_letters = set(word) - symbols - {"x", "o"}
    return len(other_letters) > 1 and len(plain_value(word)) > 1


def _is_row_with_typo(cells: list[str], last_cells: list[str], last_row: Row) -> bool:
    """`0,yes,0` above `1,1,0`, or `...abc..` above `..oo....`: a word, but among cells.

    As a title, such a row would be dropped in silence. As a row, it is refused with its place.
    """
    symbols = set(last_cells)
    if len(cells) == len(last_cells):
        known = sum(cell in symbols for cell in cells)
        is_table = len(last_row.fields(delimiter_of([last_row]))) > 1
        return known >= 1 if is_table else known >= len(cells) / 2
    # Its length is wrong too, so more is asked of it: letters do not count as cells.
    characters = "".join(cells)
    known = sum(character in symbols and not character.isalpha() for character in characters)
    return known >= len(characters) / 2
