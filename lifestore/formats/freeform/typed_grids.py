"""From the sections of a typed grid to a pattern: stages 2 to 6 of the package's docstring."""

import re
from collections import Counter
from dataclasses import replace
from enum import StrEnum
from itertools import pairwise
from typing import NoReturn

from lifestore.engine import Edges, Region, Size
from lifestore.errors import NO_ADVICE, Advice, InputError, Keyword
from lifestore.formats import picture
from lifestore.formats.freeform import coordinates, pictures, symbols, tables
from lifestore.formats.freeform.pictures import CellRow
from lifestore.formats.freeform.rows import Row, numbers_in
from lifestore.formats.freeform.sections import Sections
from lifestore.formats.pattern import Pattern
from lifestore.formats.world_options import WorldOptions
from lifestore.history.origin import Origin

_UNDECODED = "\N{REPLACEMENT CHARACTER}"
_ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}"
_AND_SO_ON = re.compile(rf"{_ELLIPSIS}|(?<=[\s,;\d-])\.\.\.\s*$")  # As in `0, 1, 0, ...`.


class ReadAs(StrEnum):
    PICTURE = "picture"
    TABLE = "table"
    COORDINATES = "coordinates"
    SIZED_COORDINATES = "sized-coordinates"
    ROW_COL = "row-col"

    @classmethod
    def _missing_(cls, value: object) -> NoReturn:
        raise InputError(f"{value!r} is not a way to read a grid. Use {', '.join(cls)}.")


def read(
    sections: Sections, stated: WorldOptions, named_alive: str | None, read_as: ReadAs | None
) -> Pattern:
    """`stated` is what is known of the world from outside the sections, such as JSON's keys."""
    titles = [title.text.strip(';\t, "#') for title in sections.titles]
    stated = stated.joined(WorldOptions.by_lines(titles, rows_first=read_as is ReadAs.ROW_COL))
    origin = Origin(name=titles[0] if titles else "", comments=tuple(titles[1:]))

    has_fields = _has_fields(sections)
    if not read_as:
        may_be_coordinates = has_fields
    else:
        may_be_coordinates = read_as not in (ReadAs.PICTURE, ReadAs.TABLE)
    if may_be_coordinates and (pattern := coordinates.read(sections, stated, read_as or "")):
        return replace(pattern, origin=origin)

    used = symbols.used_in(row.text.strip() for row in sections.filled)
    has_only_live_symbol = symbols.are_all_alive(used, named_alive) and not sections.delimiter
    separator = ""
    try:
        if has_only_live_symbol or read_as is ReadAs.PICTURE:
            rows = pictures.without_dead_symbol(sections.rows, used, read_as or "")
        elif has_fields:
            rows = tables.cell_rows(sections, named_alive)
            separator = tables.separator_in(sections.filled[-1])
        else:
            rows = pictures.with_dead_symbol(sections.rows)
        pattern = _pattern_of(rows, sections.size_lines, stated, named_alive)
    except InputError as error:
        # If the text is no grid at all, it helps more to say so than to point at one symbol.
        raise _error_if_cut_short(sections) or _error_if_only_numbers(sections) or error from None
    return replace(pattern, origin=origin, separator=separator)


def _has_fields(sections: Sections) -> bool:
    """Whether any row is split, by a delimiter as `0,1` is, or by blanks as `0 1` is."""
    if sections.delimiter:
        return True
    return any(len(row.text.split(maxsplit=1)) > 1 for row in sections.filled)


def _pattern_of(
    rows: list[CellRow], size_lines: list[Row], stated: WorldOptions, named_alive: str | None
) -> Pattern:
    alive, dead = _checked_symbols(rows, named_alive)
    size = Size(_checked_width(rows), len(rows))
    live_symbols = alive + alive.swapcase() if alive else "\0"  # No cell is a NUL.
    cells = picture.cells_of([(0, y, row.text) for y, row in enumerate(rows)], live_symbols)
    _check_stated_size(size, size_lines, stated)
    is_world_stated = size_lines or stated.width or stated.height or stated.edges
    return replace(
        Pattern.stating(cells, Region(0, 0, *size), None, _world_of(size, stated)),
        symbols=symbols.for_printing(alive, dead, named_alive),
        is_size_assumed=not is_world_stated,
    )


def _checked_symbols(rows: list[CellRow], named_alive: str | None) -> tuple[str | None, str | None]:
    """The live symbol, and the dead one or else a blank. Any other symbol is refused."""
    used = symbols.used_in(row.text for row in rows)
    alive, dead = symbols.alive_and_dead(used, named_alive)
    # These stand for cells that were lost on the way, so they are strays even as the only symbol.
    placeholders = [_UNDECODED] if named_alive else [_UNDECODED, _ELLIPSIS]
    strays = [
        symbol
        for symbol in used
        if symbol not in (alive, dead) or not symbol.isprintable() or symbol in placeholders
    ]
    blank = " " if any(" " in row.text for row in rows) else None
    # In `aaa / aaa`, an unusual symbol has no dead cell beside it to show that it is alive.
    if alive and alive.lower() not in symbols.ALIVE and not (dead or blank or named_alive):
        strays.append(alive)
    if strays:
        _refuse_first_stray(rows, strays, alive, dead)
    return alive, dead or blank


def _refuse_first_stray(
    rows: list[CellRow], strays: list[str], alive: str | None, dead: str | None
) -> None:
    if dead:
        roles = {"alive": alive, "dead": dead}
        known = [f"{s!r} is {role}" for role, s in roles.items() if s and s not in strays]
        legend, advice = f" Here {' and '.join(known)}.", NO_ADVICE
    else:
        legend, advice = "", Advice("If it is the live symbol, name it with {}.", Keyword("alive"))
    any_stray = re.compile(f"[{re.escape(''.join(strays))}]", re.IGNORECASE)
    for row in rows:
        if stray := any_stray.search(row.text):
            if stray[0] == _UNDECODED:
                problem = "a symbol that is not UTF-8. Save the file as UTF-8."
            else:
                problem = f"{stray[0]!r} is not a cell.{legend}"
            raise row.error(problem, stray.start(), advice)


def _checked_width(rows: list[CellRow]) -> int:
    """The commonest length of a row. A row of any other length is refused."""
    [(width, _)] = Counter(len(row.text) for row in rows).most_common(1)
    for number, row in enumerate(rows, 1):
        if len(row.text) != width:
            cells = "1 cell" if len(row.text) == 1 else f"{len(row.text)} cells"
            raise row.error(f"row {number} has {cells}, but the other rows have {width}.", width)
    return width


def _check_stated_size(size: Size, size_lines: list[Row], stated: WorldOptions) -> None:
    """Size lines and titles must agree with the rows.

    Only a rule's suffix may give more room. That is Golly's way to state the size of a world: the
    `:T30,20` in `B3/S23:T30,20` is a torus of 30x20.
    """
    claims = [numbers_in(size_lines)] if size_lines else []
    if not stated.is_by_suffix:
        claims.append([stated.width or size.width, stated.height or size.height])
    for numbers in claims:
        if not _describe_size(numbers, size):
            raise InputError(
                f"It gives its size as {'x'.join(map(str, numbers))}, but its grid is {size}.",
                Advice("Correct that, or remove it and give {} for more room.", Keyword("size")),
            )


def _describe_size(numbers: list[int], size: Size) -> bool:
    """A grid of 5x3 may be headed by its row count `3`, by `5 3` or `3 5`, or by `3 5 100`."""
    has_both_sides = any(set(pair) == set(size) for pair in pairwise(numbers))
    return has_both_sides or numbers == [size.height]


def _world_of(size: Size, stated: WorldOptions) -> WorldOptions:
    """A grid is a world of its own size, unless a rule's suffix or open edges say otherwise."""
    if stated.is_by_suffix:
        return stated
    if stated.edges is Edges.OPEN:
        return replace(stated, width=None, height=None)
    return replace(stated, width=size.width, height=size.height)


def _error_if_cut_short(sections: Sections) -> InputError | None:
    for row in sections.filled:
        if dots := _AND_SO_ON.search(row.text):
            problem = "the dots were taken for cells. If they mean 'and so on', write the rest out."
            return row.error(problem, dots.start())
    return None


def _error_if_only_numbers(sections: Sections) -> InputError | None:
    """For numbers that are neither cells nor pairs, such as the cell indices `7, 12, 17`."""
    lines = [sections.fields[row] for row in sections.filled]
    values = [value for line in lines for value in line if value]
    if not all(map(str.isdecimal, values)):
        return None
    if len(set("".join(values))) <= 2:  # Two digits may be a live and a dead symbol.
        return None
    needed = "Live cells are needed as pairs of x and y, or as a picture."
    if len(set(map(len, lines))) > 1:
        return InputError(f"Its lines of numbers differ in length. {needed}")
    is_mostly_cells = sum(set(value) <= {"0", "1"} for value in values) > len(values) / 2
    return None if is_mostly_cells else InputError(f"It is a list of numbers. {needed}")
