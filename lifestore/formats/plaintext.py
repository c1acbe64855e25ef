"""Plaintext, or `.cells`: comments after `!`, then rows of `O` and `.` that may stop short.

dbLife is read here too, since it is plaintext with a little more (`dblife.py`).
"""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from lifestore.engine import Grid, Region
from lifestore.formats import dblife, picture
from lifestore.formats.freeform import symbols
from lifestore.formats.golly_syntax import error_at, indent_at, lines, wrapped
from lifestore.formats.pattern import Pattern, stated_pattern
from lifestore.formats.world_options import WorldOptions, meaning_of
from lifestore.history.origin import Origin, Symbols

_USUAL_ALIVE = "Oo*"


def detects(text: str) -> bool:
    return bool(re.match(rf"\s*(!.*|{dblife.COMMANDS.pattern}\s*)\n\s*\S", text))


def live_symbols(text: str, rows: list[tuple[int, str]], named: str | None) -> str:
    """`O` and `*`, or any one other symbol. A stray one is refused, and so is a blank."""
    used = [symbol for symbol in symbols.used_in(row for _, row in rows) if symbol != "."]
    usual = [symbol for symbol in used if symbol in _USUAL_ALIVE]
    other = [symbol for symbol in used[:1] if symbol not in symbols.DEAD]
    chosen = named or usual or other
    alive = "".join(symbol + symbol.swapcase() for symbol in chosen) or _USUAL_ALIVE
    for offset, row in rows:
        if stray := re.search(f"[^.{re.escape(alive)}]|\ufffd", row):
            problem = f"{stray[0]!r} is not a cell. In this format dead cells are dots."
            raise error_at(text, offset + stray.start(), problem)
        if indent_at(text, offset) != indent_at(text, rows[0][0]):
            raise error_at(text, offset, "the rows do not line up. Mark dead cells with dots.")
    return alive


def _stated_in(comments: list[str]) -> WorldOptions:
    """Comments are prose, so only one such as `!Rule: B36/S23` counts."""
    settings = []
    for comment in comments:
        setting = re.fullmatch(r"\s*(\w+)\s*[:=](.*)", comment)
        if setting and meaning_of(setting[1]):
            settings.append((setting[1], setting[2]))
    stated = WorldOptions.by_pairs(settings)
    if (stated.width or stated.height) and not stated.edges:
        logging.getLogger(__name__).warning(
            "The size in the comments is taken to be the pattern's, since they name no edges."
        )
        return replace(stated, width=None, height=None)
    return stated


def read(text: str, alive: str | None = None) -> Pattern:
    rows: dict[int, str] = {}  # By their y.
    headings: dict[str, list[str]] = {"name": [], "author": []}
    comments: list[str] = []
    typed: list[tuple[int, str]] = []
    y, previous_offset = 0, None
    for offset, line in lines(text):
        if previous_offset is not None:
            y += text.count("\n", previous_offset, offset) - 1  # An empty line is a dead row.
        previous_offset = offset
        if heading := re.fullmatch(r"!\s*(name|author):(.*)", line, re.IGNORECASE):
            headings[heading[1].lower()].append(heading[2].strip())
        elif line.startswith("!"):
            comments.append(line[1:])
        elif typed or not dblife.COMMANDS.fullmatch(line):
            typed.append((offset, line))
            rows[y] = line
            y += 1
    if alive is None and dblife.has_counts([*rows.values()]):
        cells = dblife.cells_of(text, typed, [*rows])
        width = cells.frame.x + cells.frame.width
    else:
        live = live_symbols(text, typed, alive)
        cells = picture.cells_of([(0, y, row) for y, row in rows.items()], live)
        width = max(map(len, rows.values()), default=1)
    box = Region(0, 0, width, max(rows, default=0) + 1)
    name, author = " ".join(headings["name"]), " ".join(headings["author"])
    origin = Origin(name=name, author=author, comments=tuple(comments))
    return replace(stated_pattern(cells, box, None, _stated_in(comments)), origin=origin)


def write(grid: Grid, region: Region, origin: Origin) -> Iterator[str]:
    header = wrapped("!Name: ", origin.name) + wrapped("!Author: ", origin.author)
    header += "".join(wrapped("!", comment) for comment in origin.comments)
    return chain([header or "!\n"], picture.write(grid, region, Symbols("O", ".")))
