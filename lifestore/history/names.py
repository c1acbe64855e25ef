"""What a world may be called."""

import re
import unicodedata

from lifestore.errors import InputError
from lifestore.text import CONTROL_CHARACTERS

_LONGEST = 200
NUMBER_LIKE = r"[+-]?\d[\d,_.]*([eE^]\d+)?"


def normalised(name: str) -> str:
    """One spelling for names that look the same, such as an accent typed in one or two keys."""
    if not isinstance(name, str):
        raise InputError(f"A name is text, but got {type(name).__name__}.")
    return unicodedata.normalize("NFC", name).strip()


def checked(name: str) -> str:
    typed, name = name, normalised(name)
    if CONTROL_CHARACTERS.search(typed):
        raise InputError(f"A name cannot hold a control character, as {typed!r} does.")
    if not 0 < len(name) <= _LONGEST:
        raise InputError(f"A name has from 1 to {_LONGEST} characters, but got {len(name)}.")
    if "@" in name:
        raise InputError(f"A name cannot hold '@', which marks a generation, as {name!r} does.")
    if re.fullmatch(r"[+-]?\d+", name):
        raise InputError(f"A name cannot be all digits: {name} would read as a generation.")
    return name


def taken(name: str, by: str = "world") -> InputError:
    return InputError(f"A {by} named {name!r} exists already. Choose another name.")


def checked_label(label: str) -> str:
    """A tag's label is held to what a name is, and must not look like any kind of number."""
    if re.fullmatch(NUMBER_LIKE, label := checked(label)):
        raise InputError(f"A tag cannot be called {label!r}, which would read as a generation.")
    return label
