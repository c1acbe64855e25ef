"""Life 1.05 (blocks of `.` and `*`) and Life 1.06 (a list of positions)."""

import re

from lifestore.engine import Grid, Location
from lifestore.formats import picture, plaintext
from lifestore.formats.pattern import Pattern
from lifestore.formats.syntax import RuleLine, error_at, lines, origin_of, rule_in

_POSITION = re.compile(r"([+-]?\d{1,99})[\s,;]+([+-]?\d{1,99})")


def detects(text: str) -> bool:
    return bool(re.match(r"\s*#Life\s*1\.0[56]", text, re.IGNORECASE))


def read(text: str) -> Pattern:
    (_, version), *rest = lines(text)
    notes = [line for _, line in rest if line.startswith("#")]
    data = [(offset, line) for offset, line in rest if not line.startswith("#")]
    world = RuleLine.parse(rule_in(notes))
    if "1.06" in version:
        cells = [_position(text, *line) for line in data]
        return world.positioned(Grid(cells=cells), origin_of(notes))
    rows, x, y = [], 0, 0
    for offset, line in rest:
        if re.match(r"#[Pp](\s|$)", line):
            x, y = _position(text, offset, line[2:].strip() or "0 0")
        elif not line.startswith("#"):
            rows.append((x, y, line))
            y += 1
    plaintext.check_rows(text, data)
    return world.positioned(picture.cells_of(rows, plaintext.ALIVE), origin_of(notes))


def _position(text: str, offset: int, line: str) -> Location:
    if not (match := _POSITION.fullmatch(line)):
        raise error_at(text, offset, "expected a position: two whole numbers, such as '-1 0'.")
    return Location.of((int(match[1]), int(match[2])))
