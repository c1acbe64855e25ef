"""Words for messages, and users' text made safe to print."""

import re
from collections.abc import Iterable

# Control codes, line and paragraph separators, marks that reorder text, and lone surrogates.
CONTROL_CHARACTERS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

# The digits are limited, so that no text takes long to work out.
_DIGITS = r"\d{1,30}(?:[,_]\d{3}){0,9}"
_POWER = r"(\d{1,19})\^(\d{1,2})"
_SCIENTIFIC = r"(\d{1,19})(?:\.(\d{1,19}))?[eE](\d{1,2})"
# A figure of up to 21 digits is shown whole, and so every generation and position is.
_LONG_FIGURE = 10**21


def typed_number(text: str) -> int | None:
    """The exact value of 1,000, 1_000, 1.5e6 or 2^30. None if it is no such whole number."""
    text = text.strip().removeprefix("+")
    if re.fullmatch(_DIGITS, text):
        return int(text.replace(",", ""))
    if power := re.fullmatch(_POWER, text):
        return int(int(power[1]) ** int(power[2]))
    if scientific := re.fullmatch(_SCIENTIFIC, text):
        units, decimals, exponent = scientific.groups("")
        number, rest = divmod(int(units + decimals) * 10 ** int(exponent), 10 ** len(decimals))
        return None if rest else int(number)
    return None


def figure(number: int, rounded_from: int = _LONG_FIGURE) -> str:
    """A count for people to read: 1,234 or, if it is very long, rounded as in 6.8 x 10^30."""
    if number < rounded_from:
        return f"{number:,}"
    return f"{number:.1e}".replace("e+", " x 10^")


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
