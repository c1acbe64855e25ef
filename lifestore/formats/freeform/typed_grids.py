"""From the sections of a typed grid to a pattern: stages 2 to 6 of the package's docstring."""

import logging
import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

from lifestore.engine import Edges, Region, Size
from lifestore.errors import NO_ADVICE, Advice, InputError, Keyword, Notice
from lifestore.formats import picture
from lifestore.formats.freeform import coordinates, flat_boards, pictures, symbols, tables
from lifestore.formats.freeform.pictures import CellRow
from lifestore.formats.freeform.rows import Row, delimiter_of, numbers_in
from lifestore.formats.freeform.sections import Sections
from lifestore.formats.pattern import Pattern, details_of, stated_pattern, with_details
from lifestore.formats.read_as import ReadAs
from lifestore.formats.world_options import WorldOptions
from lifestore.history.origin import Origin

_UNDECODED = "\N{REPLACEMENT CHARACTER}"
_ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}"
_AND_SO_ON = re.compile(rf"{_ELLIPSIS}|(?<=[\s,;\d-])\.\.\.\s*$")  # As in `0, 1, 0, ...`.
_DIVIDER = re.compile(r"\s*([-=_~])\1{2,}+[\s,;]*")


def read(
    sections: Sections, stated: WorldOptions, named_alive: str | None, read_as: ReadAs | None
) -> Pattern:
    """`stated` is what is known of the world from outside the sections, such as JSON's keys."""
    board, has_fields = None, _has_fields(sections)
    if has_fields and read_as in (None, ReadAs.TABLE):
        sections, board = flat_boards.numbered_columns(sections, may_fold=read_as is None)
    titles = [title.text.strip(';\t, "#') for title in sections.titles]
    stated = stated.joined(WorldOptions.by_lines(titles, rows_first=read_as is ReadAs.ROW_COL))
    origin = Origin(name=titles[0] if titles else "", comments=tuple(titles[1:]))
    if board:
        stated = stated.joined(WorldOptions(None, *board))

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
            if read_as is ReadAs.PICTURE:
                rows = _of_stated_size(rows, sections, stated)
        elif has_fields:
            rows = tables.cell_rows(sections, named_alive)
            separator = tables.separator_in(sections.filled[-1])
        else:
            rows = pictures.with_dead_symbol(sections.rows)
        pattern = _pattern_of(rows, sections, stated, named_alive)
    except InputError as error:
        # If the text is no grid at all, it helps more to say so than to point at one symbol.
        cause = _error_if_several_boards(sections) or _error_if_cut_short(sections)
        raise cause or _error_if_only_numbers(sections) or error from None
    return with_details(replace(pattern, origin=origin), separator=separator)


def _has_fields(sections: Sections) -> bool:
    """Whether any row is split, by a delimiter as `0,1` is, or by blanks as `0 1` is."""
    if sections.delimiter:
        return True
    return any(len(row.text.split(maxsplit=1)) > 1 for row in sections.filled)


def _pattern_of(
    rows: list[CellRow], sections: Sections, stated: WorldOptions, named_alive: str | None
) -> Pattern:
    alive, dead = _checked_symbols(rows, named_alive)
    _check_widths(rows, is_picture=not _has_fields(sections))
    live_symbols = alive + alive.swapcase() if alive else "\0"  # No cell is a NUL.
    size_lines = sections.size_lines
    is_world_stated = size_lines or stated.width or stated.height or stated.edges

    def pattern_in(world: Size | None) -> Pattern:
        board = flat_boards.folded(rows, world)
        size = Size(len(board[0].text), len(board))
        cells = picture.cells_of([(0, y, row.text) for y, row in enumerate(board)], live_symbols)
        return with_details(
            stated_pattern(cells, Region(0, 0, *size), None, _world_of(size, stated)),
            symbols=symbols.for_printing(alive, dead, named_alive),
            is_size_assumed=not is_world_stated,
        )

    stated_size = _size_stated_by(size_lines, stated)
    pattern = pattern_in(stated_size)
    _check_stated_size(details_of(pattern).box.size, size_lines, stated)
    if stated_size or not flat_boards.is_flat(rows):
        return pattern
    notice = flat_boards.notice_if_square(rows)
    return with_details(pattern, resize=pattern_in, notice_without_size=notice)


def _of_stated_size(rows: list[CellRow], sections: Sections, stated: WorldOptions) -> list[CellRow]:
    """A picture whose short rows end in dead cells may be smaller than the size above it."""
    size = _size_stated_by(sections.size_lines, stated)
    has_further_numbers = len(numbers_in(sections.size_lines)) > 2  # Which two are the size?
    if size is None or stated.is_by_suffix or has_further_numbers:
        return rows
    if size.width * size.height > picture.MAX_PICTURE_CELLS:
        return rows
    sizes = {size, Size(size.height, size.width)} if sections.size_lines else {size}
    return pictures.filled_out(rows, sections.rows, sizes)


def _size_stated_by(size_lines: list[Row], stated: WorldOptions) -> Size | None:
    if stated.width and stated.height:
        return Size(stated.width, stated.height)
    numbers = numbers_in(size_lines)
    return Size(*numbers[:2]) if len(numbers) >= 2 else None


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


def _check_widths(rows: list[CellRow], is_picture: bool) -> None:
    """A row that is not of the commonest length is refused, since a cell may have been left out."""
    [(width, _)] = Counter(len(row.text) for row in rows).most_common(1)
    if is_picture:
        advice = Advice("If short rows end in dead cells, give {}.", Keyword("read_as", "picture"))
    else:
        advice = Advice("If short rows end in dead cells, write those out.")
    for number, row in enumerate(rows, 1):
        if len(row.text) != width:
            cells = "1 cell" if len(row.text) == 1 else f"{len(row.text)} cells"
            problem = f"row {number} has {cells}, but the other rows have {width}."
            raise row.error(problem, width, advice)


def _check_stated_size(size: Size, size_lines: list[Row], stated: WorldOptions) -> None:
    """Size lines and titles must agree with the rows.

    Only a rule's suffix may give more room. That is Golly's way to state the size of a world: the
    `:T30,20` in `B3/S23:T30,20` is a torus of 30x20.
    """
    claims = [numbers_in(size_lines)] if size_lines else []
    if not stated.is_by_suffix:
        claims.append([stated.width or size.width, stated.height or size.height])
    for numbers in claims:
        unused = _beside_size(numbers, size)
        if unused is None:
            raise InputError(
                f"It gives its size as {'x'.join(map(str, numbers))}, but its grid is {size}.",
                Advice(
                    "Correct that, or remove it and give {} for more room.",
                    Keyword("size"),
                    otherwise=Advice("Correct that, or remove it."),
                ),
            )
        if unused:
            shown = " ".join(map(str, unused[:20]))
            problem = f"These numbers above the cells are not used: {shown}."
            advice = Advice("For more room, give {}.", Keyword("size"))
            logging.getLogger(__name__).warning(Notice(problem, advice))


def _beside_size(numbers: list[int], size: Size) -> list[int] | None:
    """The numbers that are left once the size is taken out, or None if it is not among them.

    A grid of 5x3 may be headed by its row count `3`, by `5 3` or `3 5`, or by `3 5 100`.
    """
    for n, pair in enumerate(pairwise(numbers)):
        if set(pair) == set(size):
            return numbers[:n] + numbers[n + 2 :]
    return [] if numbers == [size.height] else None


def _world_of(size: Size, stated: WorldOptions) -> WorldOptions:
    """A grid is a world of its own size, unless a rule's suffix or open edges say otherwise."""
    if stated.is_by_suffix:
        return stated
    if stated.edges is Edges.OPEN:
        return replace(stated, width=None, height=None)
    return replace(stated, width=size.width, height=size.height)


def _error_if_several_boards(sections: Sections) -> InputError | None:
    """A line such as `-----` between rows, of a symbol that no row of cells has."""
    cells = "".join(row.text for row in sections.filled if not _DIVIDER.fullmatch(row.text))
    for row in sections.filled[1:-1]:
        if (divider := _DIVIDER.fullmatch(row.text)) and divider[1] not in cells:
            return row.error("this line seems to divide several boards. Keep only one of them.")
    return None


def _error_if_cut_short(sections: Sections) -> InputError | None:
    for row in sections.filled:
        if dots := _AND_SO_ON.search(row.text):
            problem = "the dots were taken for cells. If they mean 'and so on', write the rest out."
            return row.error(problem, dots.start())
    return None


def _error_if_only_numbers(sections: Sections) -> InputError | None:
    """For numbers that are neither cells nor pairs, such as the cell indices `7, 12, 17`."""
    rows = sections.filled
    if len(rows) == 1 and len(sections.size_lines) > 1 and len(rows[0].text.strip()) <= 2:
        rows = sections.size_lines + rows  # Above a stray last number, pairs pass for size lines.
    lines = [row.fields(sections.delimiter or delimiter_of([row])) for row in rows]
    values = [value for line in lines for value in line if value]
    if not all(map(str.isdecimal, values)):
        return None
    if len(set("".join(values))) <= 2:  # Two digits may be a live and a dead symbol.
        return None
    needed = "Live cells are needed as pairs of x and y, or as a picture."
    [(usual, _)] = Counter(map(len, lines)).most_common(1)
    # From the bottom, since a size and a count at the top are rightly of other lengths.
    for row, line in zip(reversed(rows), reversed(lines), strict=True):
        if len(line) != usual:
            lengths = f"This one has {len(line)}, and others have {usual}."
            return row.error(f"its lines of numbers differ in length. {lengths} {needed}")
    is_mostly_cells = sum(set(value) <= {"0", "1"} for value in values) > len(values) / 2
    return None if is_mostly_cells else InputError(f"It is a list of numbers. {needed}")
