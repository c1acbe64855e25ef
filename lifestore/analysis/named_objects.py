"""The names of the commonest objects of B3/S23, and how common they are in random soups."""

import pkgutil
from functools import cache
from typing import NamedTuple

from lifestore.engine import CONWAY, Rule


class Named(NamedTuple):
    name: str
    one_in: float


@cache
def by_apgcode() -> dict[str, Named]:
    text = (pkgutil.get_data(__package__, "named_objects.txt") or b"").decode()
    rows = (line.split(maxsplit=2) for line in text.splitlines() if not line.startswith("#"))
    return {apgcode: Named(name, float(one_in)) for one_in, apgcode, name in rows}


def known(apgcode: str | None, rule: Rule) -> Named | None:
    return by_apgcode().get(apgcode or "") if rule == CONWAY else None
