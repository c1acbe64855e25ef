"""Words for messages, and users' text made safe to print."""

import re
from collections.abc import Iterable

# Control codes, line and paragraph separators, marks that reorder text, and lone surrogates.
CONTROL_CHARACTERS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Text that is safe on one line of a terminal or of a file's header."""
    return CONTROL_CHARACTERS.sub(" ", text).strip()


def listed(words: list[str], last: str = "and") -> str:
    """Such as "a, b and c"."""
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {last} {words[-1]}"


def letters_of(name: str) -> str:
    """A name as it is compared, whatever its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name.lower())


def suggestion(typed: str, known: Iterable[str]) -> str:
    """A sentence that offers the known name nearest to a misspelt one, or nothing."""
    from difflib import get_close_matches

    folded = {name.casefold(): name for name in known}
    close = get_close_matches(typed.casefold(), folded, n=1)
    return f" Did you mean {folded[close[0]]!r}?" if close else ""
