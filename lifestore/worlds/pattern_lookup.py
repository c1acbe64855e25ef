"""What someone means who types a pattern at the command line or in the player."""

import os
import re

from lifestore.errors import InputError
from lifestore.formats.files import read_pattern
from lifestore.formats.parsing import as_pattern
from lifestore.formats.pattern import Pattern
from lifestore.worlds.references import parse_reference
from lifestore.worlds.store import Store

PATTERN_ENDINGS = ".rle", ".cells", ".lif", ".life", ".mc", ".txt", ".csv", ".json", ".gz"


def pattern_meant(store: Store, what: str) -> Pattern:
    """The pattern in a file, in WORLD@GEN, of a name or an apgcode, or in some text."""
    path = os.path.expanduser(what)  # noqa: PTH111
    # Unlike `Path`, `os.path` does not raise for text that is too long to be a path.
    if os.path.isfile(path) or what.lower().endswith(PATTERN_ENDINGS):  # noqa: PTH113
        return read_pattern(path)
    # An @ may also be a picture's live cell.
    if not re.fullmatch(r"[^@\n]*@[^@/\n]*\w[^@/\n]*", what):
        return _named(store, what.replace("\\n", "\n"))
    name, when = parse_reference(what)
    world = store.world(name)
    generation = world[world.number(when)]
    return Pattern.of(generation.grid).from_source(f"{generation.world}@{generation.number}")


def _named(store: Store, what: str) -> Pattern:
    try:
        return as_pattern(what)
    except (InputError, LookupError):
        if what in store:
            raise InputError(
                f"{what!r} is a world. Say which generation, as in {what}@0."
            ) from None
        raise
