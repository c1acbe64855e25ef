"""The names of B3/S23's objects and starts, and how common the commonest are in random soups."""

import pkgutil
from functools import cache
from typing import NamedTuple

from lifestore.engine import CONWAY, Rule


class Named(NamedTuple):
    name: str
    one_in: float | None


@cache
def names() -> list[tuple[str, Named]]:
    """Each code with each of its names. A code's first name is the one to show."""
    text = (pkgutil.get_data(__package__, "named_objects.txt") or b"").decode()
    rows = (line.split(maxsplit=2) for line in text.splitlines() if not line.startswith("#"))
    return [
        (code, Named(name, None if one_in == "-" else float(one_in))) for one_in, code, name in rows
    ]


@cache
def by_apgcode() -> dict[str, Named]:
    return dict(reversed(names()))  # Reversed, so that a code's first name wins.


def other_names(name: str) -> list[str]:
    """The further names of the object that is shown by this one."""
    codes = {code for code, named in by_apgcode().items() if named.name == name}
    return [named.name for code, named in names() if code in codes and named.name != name]


def known(apgcode: str | None, rule: Rule) -> Named | None:
    return by_apgcode().get(apgcode) if apgcode and rule == CONWAY else None
