"""The patterns that lifestore knows by name: the classics, and other named objects."""

import re
from dataclasses import replace
from functools import cache

from lifestore.analysis.objects import apgcodes, named_objects
from lifestore.engine.checks import check_type
from lifestore.errors import Advice, Call, InputError, NotFoundError
from lifestore.formats import plaintext
from lifestore.formats.classics import CLASSICS
from lifestore.formats.pattern import Pattern
from lifestore.history.origin import Origin
from lifestore.text import suggestion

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
