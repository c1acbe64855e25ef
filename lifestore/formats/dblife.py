"""What David Bell's dbLife adds to plaintext. This is a glider:

    ! a ship
    5k5h@!
    .O
    2.O
    3O

A line of commands may move the cursor before the first row. It is skipped, though Golly counts it
as a row. A count may stand before a cell.
"""

import re

from lifestore.engine import Grid
from lifestore.formats import rle
from lifestore.formats.golly_syntax import error_at
from lifestore.formats.world_options import WorldOptions

# The cursor moves by the keys of vi, and `@` marks its place.
COMMANDS = re.compile(r"(?:(?:\d*[hjklyubn])++@!?|@!)")
_ITEMS = re.compile(r"(([1-9]\d*)?[.Oo*])*+")
_AS_RLE = str.maketrans(".O*", "boo")


def has_counts(rows: list[str]) -> bool:
    """In a picture with no `O`, such as `.1.`, a digit is the live symbol."""
    cells = "\n".join(rows)
    return bool(re.search(r"[Oo*]", cells) and re.search(r"\d", cells))


def cells_of(text: str, typed: list[tuple[int, str]], ys: list[int]) -> Grid:
    """From the offset and the text of each row, and its y."""
    items, y_before = [], 0
    for (offset, row), y in zip(typed, ys, strict=True):
        if rest := _ITEMS.sub("", row, count=1):
            problem = f"{rest[0]!r} is not a cell, or a count before one. Cells are O and dots."
            raise error_at(text, offset + len(row) - len(rest), problem)
        items += ["$" * (y - y_before), row]
        y_before = y
    return rle.cells_in("".join(items).translate(_AS_RLE), WorldOptions())
