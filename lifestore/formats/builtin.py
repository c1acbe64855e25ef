"""The classic patterns that come with lifestore."""

import re
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from lifestore.analysis.objects import apgcodes, named_objects
from lifestore.engine.checks import check_type
from lifestore.errors import Advice, Call, InputError, NotFoundError
from lifestore.formats import plaintext
from lifestore.formats.pattern import Pattern
from lifestore.history.origin import Origin
from lifestore.text import suggestion


class Classic(NamedTuple):
    kind: str
    fact: str
    rows: str

    @property
    def about(self) -> str:
        return f"{self.kind}: {self.fact}"


def _mirrored(*rows: str) -> str:
    """A pattern from its top left quarter, middle row and column included."""
    whole = [row + row[-2::-1] for row in rows]
    return " ".join(whole + whole[-2::-1])


_STILL, _OSCILLATOR, _SHIP, _GUN = "still life", "oscillator", "spaceship", "gun"
_METHUSELAH = "methuselah"

CLASSICS = {
    "block": Classic(_STILL, "never changes", "OO OO"),
    "beehive": Classic(_STILL, "never changes", ".OO. O..O .OO."),
    "loaf": Classic(_STILL, "never changes", ".OO. O..O .O.O ..O."),
    "boat": Classic(_STILL, "never changes", "OO. O.O .O."),
    "tub": Classic(_STILL, "never changes", ".O. O.O .O."),
    "eater": Classic(_STILL, "eats gliders", "OO.. O.O. ..O. ..OO"),
    "blinker": Classic(_OSCILLATOR, "period 2", "OOO"),
    "toad": Classic(_OSCILLATOR, "period 2", ".OOO OOO."),
    "beacon": Classic(_OSCILLATOR, "period 2", "OO.. OO.. ..OO ..OO"),
    "clock": Classic(_OSCILLATOR, "period 2", "..O. O.O. .O.O .O.."),
    "pulsar": Classic(
        _OSCILLATOR,
        "period 3",
        _mirrored("..OOO..", ".......", "O....O.", "O....O.", "O....O.", "..OOO..", "......."),
    ),
    "figure-eight": Classic(_OSCILLATOR, "period 8", "OOO OOO OOO ...OOO ...OOO ...OOO"),
    "galaxy": Classic(
        _OSCILLATOR,
        "period 8",
        """OOOOOO.OO OOOOOO.OO .......OO OO.....OO OO.....OO OO.....OO OO....... OO.OOOOOO
        OO.OOOOOO""",
    ),
    "pentadecathlon": Classic(_OSCILLATOR, "period 15", "..O....O.. OO.OOOO.OO ..O....O.."),
    "queen-bee-shuttle": Classic(
        _OSCILLATOR,
        "period 30",
        """
        .........O............
        .......O.O............
        ......O.O.............
        OO...O..O...........OO
        OO....O.O...........OO
        .......O.O............
        .........O............
        """,
    ),
    "glider": Classic(_SHIP, "1 cell diagonally in 4 steps", ".O. ..O OOO"),
    "lwss": Classic(_SHIP, "2 cells in 4 steps, lightweight", "O..O. ....O O...O .OOOO"),
    "mwss": Classic(
        _SHIP, "2 cells in 4 steps, middleweight", "..O... O...O. .....O O....O .OOOOO"
    ),
    "hwss": Classic(
        _SHIP, "2 cells in 4 steps, heavyweight", "..OO... O....O. ......O O.....O .OOOOOO"
    ),
    "copperhead": Classic(
        _SHIP,
        "1 cell in 10 steps",
        """.OO..OO. ...OO... ...OO... O.O..O.O O......O ........ O......O .OO..OO. ..OOOO..
        ........ ...OO... ...OO...""",
    ),
    "gosper-gun": Classic(
        _GUN,
        "a glider every 30 steps",
        """
        ........................O...........
        ......................O.O...........
        ............OO......OO............OO
        ...........O...O....OO............OO
        OO........O.....O...OO..............
        OO........O...O.OO....O.O...........
        ..........O.....O.......O...........
        ...........O...O....................
        ............OO......................
        """,
    ),
    "diehard": Classic(_METHUSELAH, "dies out at generation 130", "......O. OO...... .O...OOO"),
    "b-heptomino": Classic(_METHUSELAH, "settles at generation 148", "O.OO OOO. .O.."),
    "pi-heptomino": Classic(_METHUSELAH, "settles at generation 173", "OOO O.O O.O"),
    "thunderbird": Classic(_METHUSELAH, "settles at generation 243", "OOO ... .O. .O. .O."),
    "r-pentomino": Classic(_METHUSELAH, "settles at generation 1,103", ".OO OO. .O."),
    "acorn": Classic(_METHUSELAH, "settles at generation 5,206", ".O..... ...O... OO..OOO"),
    "rabbits": Classic(_METHUSELAH, "settles at generation 17,331", "O...OOO OOO..O. .O....."),
}

# The rows of the named objects that grow. Their apgcodes describe the growth, and hold no picture.
_GROWING = {
    "Gosper glider gun": CLASSICS["gosper-gun"].rows,
    "Block-laying switch engine": "......O. ....O.OO ....O.O. ....O... ..O..... O.O.....",
    "Glider-producing switch engine": ".O.O O .O..O ...OOO . . . .........OO .........OO",
}
# What people call some patterns, where the name that is nearest in spelling is another's.
_NICKNAMES = {"glider-gun": "gosper-gun", "gun": "gosper-gun", "spaceship": "lwss"}


def builtin_names() -> list[str]:
    return list(CLASSICS)


def known_names() -> list[str]:
    """The classics, and then the other objects that have a name."""
    return list(CLASSICS | named_codes())


def _key(name: str) -> str:
    return "-".join(name.lower().replace("_", " ").split())


@cache
def named_codes() -> dict[str, str]:
    """The code of each named object, by its name as `--pattern` spells it."""
    return {_key(named.name): code for code, named in named_objects.names()}


def builtin_pattern(name: str) -> Pattern:
    """A classic, a named object or an apgcode. Letter case, spaces and hyphens do not matter."""
    check_type(name, str, "A built-in pattern's name is text")
    if classic := CLASSICS.get(key := _key(name)):
        origin = Origin(f"the built-in {key}", key, comments=(classic.about,))
        return replace(plaintext.read("\n".join(classic.rows.split())), origin=origin)
    code = named_codes().get(key, name.strip().lower())
    named = named_objects.by_apgcode().get(code)
    if rows := _GROWING.get(named.name if named else ""):
        pattern = plaintext.read("\n".join(rows.split()))
    elif cells := apgcodes.decode(code):
        if code.startswith("xs") and not code.startswith(f"xs{cells.population}_"):
            raise InputError(f"The apgcode {name[:60]!r} is mistyped: its cells do not add up.")
        pattern = Pattern.of(cells)
    elif re.match(r"(x[spq]|yl)\d+_|ov_", code):
        raise InputError(f"The apgcode {name[:60]!r} does not hold a picture of its cells.")
    else:
        nearest = suggestion(_NICKNAMES.get(key, key), known_names())
        missing = f"There is no built-in pattern {name!r}.{nearest}"
        raise NotFoundError(missing, Advice("{} lists them.", Call.BUILTIN_NAMES))
    title = _key(named.name) if named else code
    return replace(pattern, origin=Origin(f"the object {title}", title))
