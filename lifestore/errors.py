"""What can go wrong. Every message names the cause and, where there is one, the way out."""

from collections.abc import Iterable
from typing import Self


class LifeError(Exception):
    """The base of every error that lifestore raises on purpose.

    `advice` names calls and keywords as Python has them, in backticks. The command line puts its
    own commands and options in their place.
    """

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(cause, advice)
        self.cause, self.advice = cause, advice

    def __str__(self) -> str:
        return f"{self.cause} {self.advice}".rstrip()

    def within(self, context: str) -> Self:
        """The same error, after a sentence that says what was being done."""
        return type(self)(f"{context} {self.cause}", self.advice)


class InputError(LifeError, ValueError):
    """A size, rule, name, number, pattern or dump that cannot be right."""


class LimitError(InputError):
    """A job past one of the stated limits."""


class NotFoundError(LifeError, LookupError):
    """A world, generation or built-in pattern that does not exist."""


class StoreError(LifeError):
    """A store that cannot be opened, read or written."""


class DiskFullError(StoreError):
    """A write that the disk has no room for."""


class DamageError(StoreError):
    """Stored history that fails its checks."""


def listed(words: list[str], last: str = "and") -> str:
    """Such as "a, b and c"."""
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def suggestion(typed: str, known: Iterable[str]) -> str:
    """A sentence that offers the known name nearest to a misspelt one, or nothing."""
    from difflib import get_close_matches

    folded = {name.casefold(): name for name in known}
    close = get_close_matches(typed.casefold(), folded, n=1)
    return f" Did you mean {folded[close[0]]!r}?" if close else ""
