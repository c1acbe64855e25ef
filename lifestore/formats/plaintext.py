"""Plaintext, or `.cells`: comments after `!`, then rows of `O` and `.` that may stop short."""

import re
from collections.abc import Iterator
from itertools import chain

from lifestore.engine import Grid, Region
from lifestore.formats import picture
from lifestore.formats.pattern import Origin, Pattern, Symbols
from lifestore.formats.syntax import error_at, indent_at, lines

ALIVE = "Oo*"


def check_rows(text: str, rows: list[tuple[int, str]]) -> None:
    """Refuse a stray symbol, and a blank that may be meant as a dead cell."""
    key = "Here 'O' or '*' is alive and '.' is dead."
    for offset, row in rows:
        if stray := re.search(f"[^.{ALIVE}]", row):
            raise error_at(text, offset + stray.start(), f"{stray[0]!r} is not a cell. {key}")
        if indent_at(text, offset) != indent_at(text, rows[0][0]):
            raise error_at(text, offset, f"the rows do not line up. {key}")


def read(text: str) -> Pattern:
    rows: dict[int, str] = {}
    headings: dict[str, str] = {}
    comments, typed = [], []
    y, last = 0, None
    for offset, line in lines(text):
        if last is not None:
            y += text.count("\n", last, offset) - 1  # An empty line is a dead row.
        last = offset
        if heading := re.fullmatch(r"!\s*(name|author):(.*)", line, re.IGNORECASE):
            headings[heading[1].lower()] = heading[2]
        elif line.startswith("!"):
            comments.append(line[1:])
        else:
            typed.append((offset, line))
            rows[y] = line
            y += 1
    check_rows(text, typed)
    box = Region(0, 0, max(map(len, rows.values()), default=1), max(rows, default=0) + 1)
    origin = Origin(name=headings.get("name"), author=headings.get("author"), comments=(*comments,))
    return Pattern(
        picture.cells_of([(0, y, row) for y, row in rows.items()], ALIVE), box, origin=origin
    )


def write(grid: Grid, region: Region, origin: Origin) -> Iterator[str]:
    headings = {"Name: ": origin.name, "Author: ": origin.author}
    header = [f"!{label}{value}\n" for label, value in headings.items() if value]
    header += [f"!{comment}\n" for comment in origin.comments]
    return chain(header or ["!\n"], picture.write(grid, region, Symbols("O", ".")))
