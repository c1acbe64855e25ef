"""MCell, the format of Mirek's Cellebration. This is a glider on a torus:

    #MCell 4.20
    #GAME Life
    #RULE 23/3
    #BOARD 20x20
    #WRAP 1
    #L .A$..A$3A

Every line has a keyword. The `#L` lines hold the items of RLE, with `.` for a dead cell and a
capital for each other state. A game is a family of rules, and each has a notation of its own.
Unlike Golly's files, these hold the true cells under a B0 rule too.
"""

import logging
import re
from dataclasses import replace

from lifestore.engine import Grid, Location, Size
from lifestore.errors import InputError
from lifestore.formats import rle
from lifestore.formats.golly_syntax import error_at, lines
from lifestore.formats.pattern import Pattern, stated_pattern
from lifestore.formats.world_options import WorldOptions
from lifestore.history.origin import Origin

_LINE = re.compile(r"#([A-Za-z]*)\s*(.*)")
_SETTINGS = "GAME", "RULE", "GOLLY", "BOARD", "WRAP"
# These only say how MCell shows a pattern.
_LOOKS = "MCELL", "SPEED", "CCOLORS", "COLORING", "PALETTE"
# The rules of these games are written as in RLE, so `Rule` runs them or refuses them by name.
_GAMES_IN_USUAL_NOTATION = "life", "generations", "larger than life"
_LATER_STATE = re.compile("[a-j][A-X]|[B-X]")
_notice = logging.getLogger(__name__).warning


def detects(text: str) -> bool:
    return bool(re.match(r"\s*#MCell", text, re.IGNORECASE))


def read(text: str) -> Pattern:
    values = _values_by_keyword(text)
    # A long rule goes on over several lines.
    settings = {keyword: "".join(values.get(keyword, [])) for keyword in _SETTINGS}
    settings["GAME"] = settings["GAME"] or "Life"
    stated = _rule_in(settings).joined(_board_in(settings))
    items = _only_items(text)
    if settings["GAME"].lower() == "life" and not settings["GOLLY"]:
        items = _without_colours(items)
    cells = rle.cells_in(items, stated)
    known = {*_SETTINGS, *_LOOKS, "L", "N", "D", ""}
    if unused := [f"#{keyword}" for keyword in values if keyword not in known]:
        _notice("These lines are not used: %s.", ", ".join(unused[:20]))
    corner = _corner_of(cells, stated.size) if stated.size else cells.frame.corner
    origin = Origin(name=" ".join(values.get("N", [])), comments=tuple(values.get("D", [])))
    return replace(stated_pattern(cells, cells.frame, corner, stated), origin=origin)


def _values_by_keyword(text: str) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for offset, line in lines(text):
        match = _LINE.fullmatch(line)
        lacks_a_blank = re.match(r"#L[A-X]*[.$]", line)  # As in `#LA$A`.
        if not match or lacks_a_blank:
            raise error_at(text, offset, "expected a keyword and a blank, such as '#L ' for cells.")
        values.setdefault(match[1].upper(), []).append(match[2])
    return values


def _rule_in(settings: dict[str, str]) -> WorldOptions:
    """A `#GOLLY` line has the rule in Golly's notation, whatever the game."""
    game = settings["GAME"]
    if not settings["GOLLY"] and game.lower() not in _GAMES_IN_USUAL_NOTATION:
        raise InputError(
            f"It is of MCell's game {game[:40]!r}, which is not supported. Its game Life runs."
        )
    return WorldOptions.by_rule(settings["GOLLY"] or settings["RULE"])


def _board_in(settings: dict[str, str]) -> WorldOptions:
    board, wraps = settings["BOARD"] or "0x0", settings["WRAP"] or "0"
    if not (sides := re.fullmatch(r"(\d+)\s*[xX]\s*(\d+)", board)):
        raise InputError(f"It gives #BOARD as {board[:40]!r}. Make that a size such as 20x20.")
    if wraps not in ("0", "1"):
        raise InputError(f"It gives #WRAP as {wraps[:40]!r}. Make that 0 or 1.")
    torus_or_plane = "T" if wraps == "1" else "P"
    return WorldOptions.by_rule(f":{torus_or_plane}{sides[1]},{sides[2]}")


def _only_items(text: str) -> str:
    """All else becomes blanks, so that an error still has its place."""
    return re.sub(r"(?im)^[^\S\n]*#(L(?![a-z])|.*)", lambda other: " " * len(other[0]), text)


def _without_colours(items: str) -> str:
    """In the game of Life, every state is alive. The later ones show a cell's age."""
    plain, count = _LATER_STATE.subn(lambda state: "A".rjust(len(state[0])), items)
    if count:
        _notice("The colours of this pattern are dropped: every state is read as a live cell.")
    return plain


def _corner_of(cells: Grid, board: Size) -> Location:
    """Where the cells start, from the board's middle. MCell centres them, rounding up."""
    box = cells.frame
    left = box.x + (board.width + 1 - box.width) // 2
    top = box.y + (board.height + 1 - box.height) // 2
    return Location(left - board.width // 2, top - board.height // 2)
