"""What someone means who types a pattern at the command line or in the player."""

import os
import re

from lifestore.errors import Call, InputError
from lifestore.formats.files import read_pattern
from lifestore.formats.parsing import as_pattern, lacking_reading_options
from lifestore.formats.pattern import Pattern
from lifestore.formats.signatures import FILE_SUFFIXES
from lifestore.worlds.references import parse_reference
from lifestore.worlds.store import Store

# An @ may also be a live cell, as in ".@./..@/@@@". So this takes one line with a single @, and
# after it a letter or a digit but no slash.
_WORLD_AT_GENERATION = r"[^@\n]*@[^@/\n]*\w[^@/\n]*"


def is_pattern_file(what: str) -> bool:
    has_suffix = what.lower().endswith(FILE_SUFFIXES)
    # Unlike `Path`, `os.path` does not raise for text that is too long to be a path.
    return os.path.isfile(os.path.expanduser(what)) or has_suffix  # noqa: PTH111, PTH113


def pattern_meant(store: Store, what: str) -> Pattern:
    """The pattern in a file, in WORLD@GEN, of a name or an apgcode, or in some text."""
    if is_pattern_file(what):
        with lacking_reading_options(Call.READ_PATTERN):
            return read_pattern(os.path.expanduser(what))  # noqa: PTH111
    if not re.fullmatch(_WORLD_AT_GENERATION, what):
        return _name_or_text(store, what.replace("\\n", "\n"))
    name, when = parse_reference(what)
    world = store.world(name)
    return as_pattern(world[world.number(when)])


def _name_or_text(store: Store, what: str) -> Pattern:
    try:
        return as_pattern(what)
    except (InputError, LookupError):
        if what in store:
            raise InputError(
                f"{what!r} is a world. Say which generation, as in {what}@0."
            ) from None
        raise
