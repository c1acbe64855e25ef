"""Life 1.02 to 1.06, and XLife, which they come from.

Lines that start with # are notes, or begin a section. The other lines are of two kinds, which a
file of any version may have:

    #P -1 -1     A block, with the position of its top left,
    .*           and then its rows.
    #A           A list, which needs no such line,
    4 -2         and then the x and the y of each live cell.

After XLife's `#R 10 5`, a list counts from that position.
"""

import logging
import re
from dataclasses import replace

from lifestore.engine import Grid, Location
from lifestore.formats import picture, plaintext
from lifestore.formats.golly_syntax import error_at, lines, origin_of, stated_in
from lifestore.formats.golly_worlds import as_it_really_is
from lifestore.formats.pattern import Pattern
from lifestore.formats.pattern_details import Details, Zero

_POSITION = re.compile(r"([+-]?\d{1,99})[\s,;]+([+-]?\d{1,99})")
_VERSION_LINE = re.compile(r"\s*#Life\s*(1\.0\d)", re.IGNORECASE)
_SECTION = re.compile(rf"#[APR](\s+{_POSITION.pattern})?")
# XLife can include a pattern by its name, from another file or from between `#B name` and `#E`.
_INCLUDE = re.compile(r"#I\s+\S+(\s+[+-]?\d+)*|#B\s+\S+")
_EMPTY_LINE_BETWEEN_ROWS = re.compile(r"[.*] *\n\s*\n *[.*]")
_ORIGIN = Location(0, 0)


def detects(text: str) -> bool:
    """Without a version on its first line, a file is known by the section that it starts with."""
    start = text[:100_000]
    if _VERSION_LINE.match(start):
        return True
    notes: list[str] = []
    for _, line in lines(start):
        if not line.startswith("#"):
            has_cells = _POSITION.fullmatch(line) or re.fullmatch(r"[.*]+", line)
            return bool(has_cells) and any(map(_SECTION.fullmatch, notes))
        notes.append(line)
    return any(map(_INCLUDE.fullmatch, notes))


def read(text: str) -> Pattern:
    version = _VERSION_LINE.match(text)
    rest = list(lines(text))[1 if version else 0 :]
    notes = [line for _, line in rest if line.startswith("#") and not _SECTION.fullmatch(line)]
    if not version:
        _refuse_includes(text, rest)
        notes = [re.sub(r"^#U(?=\s+\S+$)", "#R", note) for note in notes]  # XLife's rule.
    is_list = version is not None and version[1] == "1.06"
    has_list = is_list or any(_POSITION.fullmatch(line) for _, line in rest)
    cells = _cells_in(text, rest, has_list)
    box = cells.frame
    pattern = Pattern(cells, Details(box, box.corner, stated_in(notes), Zero.MIDDLE))
    return as_it_really_is(replace(pattern, origin=origin_of(notes)), notes)


def _refuse_includes(text: str, rest: list[tuple[int, str]]) -> None:
    for offset, line in rest:
        if _INCLUDE.fullmatch(line):
            problem = "XLife's named parts, #B and #I, are not supported. Save it as one picture."
            raise error_at(text, offset, problem)


def _cells_in(text: str, rest: list[tuple[int, str]], has_list: bool) -> Grid:
    listed, rows, typed = [], [], []
    x, y = zero = _ORIGIN  # Where the next row goes, and what a list counts from.
    for offset, line in rest:
        if re.match(r"#[Pp](\s|$)", line):
            x, y = _position(text, offset, line[2:].strip() or "0 0")
            zero = _ORIGIN  # As in Golly, a block's position does not move a list.
        elif line.startswith("#"):
            if _SECTION.fullmatch(line):
                x, y = zero = _position(text, offset, line[2:].strip() or "0 0")
        elif has_list and line[0] not in ".*Oo":
            cell = _position(text, offset, line)
            listed.append((zero.x + cell.x, zero.y + cell.y))
        else:
            rows.append((x, y, line))
            typed.append((offset, line))
            y += 1
    drawn = picture.cells_of(rows, plaintext.live_symbols(text, typed, None))
    first_row_at = typed[0][0] if typed else len(text)
    if _EMPTY_LINE_BETWEEN_ROWS.search(text, first_row_at):
        logging.getLogger(__name__).warning(
            "An empty line between two rows is skipped, as in Golly. For a dead row, write a dot."
        )
    return drawn | Grid(cells=listed) if listed else drawn


def _position(text: str, offset: int, line: str) -> Location:
    if not (match := _POSITION.fullmatch(line)):
        raise error_at(text, offset, "expected a position: two whole numbers, such as '-1 0'.")
    return Location.of((int(match[1]), int(match[2])))
