"""From a name as people type it to a rule, and from a rule to its name."""

import pkgutil
import re
from functools import cache

from lifestore.errors import InputError
from lifestore.text import listed, suggestion

# What a typed name may differ in besides its letter case: a little, and failing that, more.
_IGNORED = (r"\s", r"[-\s_'\N{RIGHT SINGLE QUOTATION MARK}]")


@cache
def named_rules() -> dict[str, str]:
    """Each name, with the spelling of its rule."""
    table = (pkgutil.get_data(__package__, "named_rules.txt") or b"").decode()
    rows = (line.split(maxsplit=1) for line in table.splitlines() if not line.startswith("#"))
    return {name: rule for rule, name in rows}


@cache
def _names_without(ignored: str) -> dict[str, list[str]]:
    """The names, grouped by what is left of each in lower case and without some characters."""
    names: dict[str, list[str]] = {}
    for name in named_rules():
        names.setdefault(re.sub(ignored, "", name.lower()), []).append(name)
    return names


def names_like(typed: str) -> list[str]:
    """The names that fit best. Some differ only as `Conway` and `Conway--` do."""
    if typed in named_rules():
        return [typed]
    for ignored in _IGNORED:
        if names := _names_without(ignored).get(re.sub(ignored, "", typed.lower())):
            return names
    return []


def rule_named(typed: str) -> str | None:
    names = names_like(typed)
    if len(names) > 1:
        choices = listed([f"{name!r} ({named_rules()[name]})" for name in names], "or")
        raise InputError(f"It could be {choices}. Spell one of them exactly.")
    return named_rules()[names[0]] if names else None


def best_name(spelling: str) -> str | None:
    return next((name for name, rule in named_rules().items() if rule == spelling), None)


def suggested_name(typed: str) -> str:
    return suggestion(typed, named_rules())
