"""Lists of live cells, with an x and a y on each line.

    9 8      Perhaps a width and a height,
    3        perhaps the number of cells,
    2 1      and then the cells, perhaps under a header such as `x,y` or `id,row,col`.
    2 2
    2 3

A size of two numbers looks like a cell, so sections.py leaves it among the rows. It is taken as the
size if the number of cells follows it, or if the user says "sized-coordinates". In the bare text
`9 8 / 1 0 / 2 1`, the other cells fit into 9x8, so both readings are likely and it is refused.

`read_as` is the value of a `ReadAs`, or empty if the user has not said how to read the text.
"""

import logging
import re
from dataclasses import replace
from typing import NamedTuple

from lifestore.engine import Grid
from lifestore.errors import NO_ADVICE, Advice, Keyword
from lifestore.formats.freeform.rows import Y_NAMES, Row, advice_to_read_as, counts_up, numbers_in
from lifestore.formats.freeform.sections import Sections
from lifestore.formats.pattern import Pattern, listed_pattern, with_details
from lifestore.formats.world_options import WorldOptions

_WORDS_FOR_DEAD = {"0", "dead", "no", "off"}
_WHOLE_NUMBER = re.compile(r"[+-]?(0|[1-9]\d{0,98})")  # Not `010`, which is a row of a picture.
_MOST_COLUMNS = 100
_IF_A_SQUARE = Advice(
    "If it is the side of a square world, give {}.", Keyword("read_as", "sized-coordinates")
)
_notice = logging.getLogger(__name__).warning

_Cells = list[tuple[int, int]]


class _Listing(NamedTuple):
    """The axes that a header names, if any, the rows below it, and the values of each row."""

    axes: list[str]
    rows: list[Row]
    values: list[list[str]]


def read(sections: Sections, stated: WorldOptions, read_as: str) -> Pattern | None:
    """The pattern, or None if the rows are not coordinates, and so may be a picture or a table."""
    listing = _listing_in(sections)
    must_be_coordinates = bool(listing.axes or read_as)
    if not (must_be_coordinates or sections.are_points) and _may_be_a_grid(listing.values):
        return None
    first_cell = _count_size_lines_among_rows(listing)
    if bad_row := _first_bad_row(listing, first_cell):
        if not must_be_coordinates:
            return None
        got = bad_row.text[:40]
        raise bad_row.error(f"expected the x and the y of a live cell, but got {got!r}.")

    cells = [(int(x), int(y)) for x, y in listing.values[first_cell:]]
    is_rows_first = read_as == "row-col"
    if is_rows_first or (listing.axes and listing.axes[0] in Y_NAMES):
        cells = [(x, y) for y, x in cells]

    size_lines = sections.size_lines + listing.rows[:first_cell]
    is_count_given = len(cells) in numbers_in(size_lines)
    if read_as != "coordinates" and not is_count_given:
        _refuse_if_last_may_be_end_mark(cells, listing)
    stated = without_lone_side(stated)
    may_start_with_size = read_as in ("", "row-col") and not listing.axes
    if may_start_with_size and not (size_lines or stated.size):
        _refuse_if_first_may_be_size(cells, listing.rows[0], is_rows_first)
    is_size_promised = read_as == "sized-coordinates"
    sides = _size_in(size_lines, len(cells), is_size_promised and not stated.size)
    if is_size_promised and cells and not size_lines:
        sides = cells.pop(0)
    if sides:
        width, height = sides[::-1] if is_rows_first else sides
        stated = stated.joined(WorldOptions(width=width, height=height))

    if stated.size and _are_counted_from_one(cells, *stated.size):
        _notice("The pairs are counted from 1, since none has a 0 and one reaches the size.")
        cells = [(x - 1, y - 1) for x, y in cells]
    is_order_known = listing.axes or is_rows_first
    return with_details(pattern_of(cells, stated), is_order_assumed=not is_order_known)


def pattern_of(cells: _Cells, stated: WorldOptions) -> Pattern:
    """Cells where they say that they are. One outside the stated world is refused."""
    return listed_pattern(Grid(None, cells), stated)


# Which columns hold the positions.


def _listing_in(sections: Sections) -> _Listing:
    rows = sections.filled
    if listing := _listing_under(rows[0], rows[1:], sections):
        return listing
    # A header with a word in it, such as `row,col`, has been taken for the last title.
    if sections.titles and (listing := _listing_under(sections.titles[-1], rows, sections)):
        return listing
    values = _values_of(rows, sections)
    if _start_with_same_word(values):
        values = [line[1:] if len(line) == 3 else line for line in values]
    return _Listing([], rows, values)


def _values_of(rows: list[Row], sections: Sections) -> list[list[str]]:
    fields = sections.fields
    return [[value for value in fields[row] if value] for row in rows]


def _start_with_same_word(values: list[list[str]]) -> bool:
    """As in `cell 2 1 / cell 2 2`."""
    start = values[0][:1]
    return "".join(start).isalpha() and all(line[:1] == start for line in values)


def _listing_under(header: Row, rows: list[Row], sections: Sections) -> _Listing | None:
    """The listing, if this is a header that names the axes."""
    axes = header.axes
    if not axes:
        return None
    values = _values_of(rows, sections)
    is_short_header = len(header.first_words) <= 3  # Such as `x,y` or `Cells (x, y):`.
    if is_short_header and all(len(line) <= 2 for line in values):
        return _Listing(axes, rows, values)

    fields = header.fields(sections.delimiter)[:_MOST_COLUMNS]
    names = [name.lower().strip("# ") for name in fields]
    has_column_for_each_axis = len(axes) == 2 and set(axes) <= set(names)  # As `id,x,y,note` has.
    is_alphabet = header.first_words[:2] == ["a", "b"]  # A table's `a,b,c,...,i` has a c and an i.
    if has_column_for_each_axis and not is_alphabet:
        records = [sections.fields[row] for row in rows]
        return _Listing(axes, rows, _axis_columns(axes, names, records))
    return None


def _axis_columns(axes: list[str], names: list[str], records: list[list[str]]) -> list[list[str]]:
    """The two values of each record that are under the axes' names.

    Where it is not safe to drop the other values, the records come back whole. They are then
    refused for not being pairs.
    """
    has_unnamed_column = any(any(record[len(names) :]) for record in records)
    if has_unnamed_column:
        # R numbers the rows, and gives that column no name: `x y / 1 5 7 / 2 5 8`.
        if not counts_up([record[0] for record in records]):
            return records
        names = ["", *names]
    columns = {
        name: [record[n] if n < len(record) else "" for record in records]
        for n, name in enumerate(names)
    }
    first_axis, second_axis = columns.pop(axes[0]), columns.pop(axes[1])
    if counts_up(columns.get(names[0], [])):  # A first column such as `id` only numbers the rows.
        columns.pop(names[0], None)
    unused = [name for name in columns if name]
    # `x,y,state / 2,2,dead` lists a cell that is not alive.
    may_list_dead_cells = any(
        value.lower() in _WORDS_FOR_DEAD for name in unused for value in columns[name]
    )
    if may_list_dead_cells:
        return records
    if unused:
        _notice("These columns are not used: %s.", ", ".join(map(repr, unused)))
    return [list(pair) for pair in zip(first_axis, second_axis, strict=True)]


# Whether the rows are coordinates at all.


def _may_be_a_grid(values: list[list[str]]) -> bool:
    """`0 1 / 1 0 / 1 1` is a table of two columns, and `11  11 / 11  11` is a picture."""
    pairs = [line for line in values if len(line) == 2]
    if not pairs:  # An ordinary table, such as `0 1 0 / 0 0 1`.
        return True
    below_any_size = pairs[1:] or pairs
    is_drawn_in_ones = set("".join(map("".join, below_any_size))) == {"1"}
    return is_drawn_in_ones or all(set(pair) <= {"0", "1"} for pair in pairs)


def _first_bad_row(listing: _Listing, first_cell: int) -> Row | None:
    """The first row that is not of whole numbers, or that should be a cell and is not a pair."""
    for n, (row, line) in enumerate(zip(listing.rows, listing.values, strict=True)):
        if n >= first_cell and len(line) != 2:
            return row
        if not all(map(_WHOLE_NUMBER.fullmatch, line)):
            return row
    return None


def _refuse_if_last_may_be_end_mark(cells: _Cells, listing: _Listing) -> None:
    """Many programs read pairs until `-1 -1`. Among other negative pairs, it is just a cell."""
    if len(cells) > 1 and cells[-1] == (-1, -1) and min(map(min, cells[:-1])) >= 0:
        advice = Advice(
            "Remove it, or keep it as a cell by listing it earlier or by giving {}.",
            Keyword("read_as", "coordinates"),
        )
        problem = "this may be a live cell, or a mark for the end of the list."
        raise listing.rows[-1].error(problem, advice=advice)


# The size of the world.


def _count_size_lines_among_rows(listing: _Listing) -> int:
    """How many of the first rows are really size lines, which is two in `6 9 / 1 / 2 1`.

    `6 9` looks like a cell, so the heading ended before it. But lone numbers follow it, and one of
    them is the number of the rows that are left.
    """
    values = listing.values
    end = 1
    while end < len(values) and len(values[end]) == 1:
        end += 1
    cell_count = len(values) - end
    if listing.axes and cell_count <= 0:  # A header promises cells.
        return 0
    is_count_given = [str(cell_count)] in values[1:end]
    is_first_row_positive = min(numbers_in(listing.rows[:1]), default=0) > 0
    return end if is_count_given and is_first_row_positive else 0


def without_lone_side(stated: WorldOptions) -> WorldOptions:
    """A list of cells does not show the other side of its world, as a picture does."""
    if (stated.width is None) == (stated.height is None):
        return stated
    _notice("It gives only one of the width and the height, so that is not used.")
    return replace(stated, width=None, height=None)


def _size_in(
    size_lines: list[Row], cell_count: int, is_size_promised: bool
) -> tuple[int, int] | None:
    """The sides in size lines, whose numbers are `9 8`, a count of cells, or `9 8` and a count.

    Beside such a count there may be further numbers, such as how many steps a program should take.
    A lone number is the side of a square only if the user has said that there is a size.
    """
    numbers = numbers_in(size_lines)
    if is_size_promised and len(numbers) == 1:
        return numbers[0], numbers[0]
    if numbers in ([], [cell_count]):
        return None
    further = numbers[2:]
    if cell_count in further:
        last_match = max(n for n, number in enumerate(further) if number == cell_count)
        del further[last_match]
    elif len(numbers) != 2:
        problem = "this is neither a width and a height, nor the number of cells."
        may_be_side = len(numbers) == 1
        raise size_lines[0].error(problem, advice=_IF_A_SQUARE if may_be_side else NO_ADVICE)
    if further:
        _notice("These numbers above the cells are not used: %s.", ", ".join(map(str, further)))
    return numbers[0], numbers[1]


def _refuse_if_first_may_be_size(cells: _Cells, first_row: Row, is_rows_first: bool) -> None:
    """`9 8 / 1 0 / 2 1` may be three cells, or two cells in a world of 9x8."""
    (width, height), *others = cells
    if min(width, height) <= 0:
        return
    if not any(_all_fit(others, width, height, counted_from) for counted_from in (0, 1)):
        return
    if is_rows_first:
        advice = Advice("Write a size with an x between its sides, or put row,col above cells.")
    else:
        advice = advice_to_read_as("coordinates", "sized-coordinates")
    problem = f"this may be a live cell, one of {len(cells)}, or the size of their world."
    raise first_row.error(problem, advice=advice)


def _are_counted_from_one(cells: _Cells, width: int, height: int) -> bool:
    """In a world of 5x5, the cells `5 2 / 5 3` fit only if its top left is 1,1."""
    return not _all_fit(cells, width, height, 0) and _all_fit(cells, width, height, 1)


def _all_fit(cells: _Cells, width: int, height: int, counted_from: int) -> bool:
    right, bottom = width + counted_from, height + counted_from
    return all(counted_from <= x < right and counted_from <= y < bottom for x, y in cells)
