"""Life 1.05 (blocks of `.` and `*`) and Life 1.06 (a list of positions)."""

import re
from dataclasses import replace

from lifestore.engine import Grid, Location
from lifestore.formats import picture, plaintext
from lifestore.formats.golly_syntax import error_at, lines, origin_of, stated_in
from lifestore.formats.golly_worlds import as_it_really_is
from lifestore.formats.pattern import Pattern, Zero

_POSITION = re.compile(r"([+-]?\d{1,99})[\s,;]+([+-]?\d{1,99})")

# Any comments, a position such as `#P -1 -1`, and a row of cells.
_FIRST_BLOCK = re.compile(r"(\s*#.*\n)*?\s*#P\s+-?\d+\s+-?\d+\s*\n\s*[.*]+\s*(\n|$)")
_VERSION_LINE = re.compile(r"\s*#Life\s*1\.0[56]", re.IGNORECASE)


def detects(text: str) -> bool:
    """Without its first line, Life 1.05 is known by a block that follows a position."""
    start = text[:100_000]
    return bool(_VERSION_LINE.match(start) or _FIRST_BLOCK.match(start))


def read(text: str) -> Pattern:
    rest = list(lines(text))
    _, first_line = rest[0]
    version = ""
    if first_line.lower().startswith("#life"):
        _, version = rest.pop(0)
    notes = [line for _, line in rest if line.startswith("#")]
    data = [(offset, line) for offset, line in rest if not line.startswith("#")]
    if "1.06" in version:
        cells = [_position(text, *line) for line in data]
        return _pattern(Grid(cells=cells), notes)
    rows, x, y = [], 0, 0
    for offset, line in rest:
        if re.match(r"#[Pp](\s|$)", line):
            x, y = _position(text, offset, line[2:].strip() or "0 0")
        elif not line.startswith("#"):
            rows.append((x, y, line))
            y += 1
    return _pattern(picture.cells_of(rows, plaintext.live_symbols(text, data, None)), notes)


def _pattern(cells: Grid, notes: list[str]) -> Pattern:
    box = cells.frame
    pattern = Pattern(cells, box, box.corner, stated_in(notes), zero=Zero.MIDDLE)
    return as_it_really_is(replace(pattern, origin=origin_of(notes)), notes)


def _position(text: str, offset: int, line: str) -> Location:
    if not (match := _POSITION.fullmatch(line)):
        raise error_at(text, offset, "expected a position: two whole numbers, such as '-1 0'.")
    return Location.of((int(match[1]), int(match[2])))
