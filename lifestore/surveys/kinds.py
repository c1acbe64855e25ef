"""An object as the text that a survey stores it by, and back."""

import re

from lifestore.analysis.objects.description import UNKNOWN, Object, with_apgcode
from lifestore.engine import Rule

_UNIDENTIFIED = "unidentified"


def kind_of(found: Object) -> str:
    """An apgcode or, without one, a hash of the shape and what can be said of it."""
    if found.apgcode or not found.period:
        return found.apgcode or _UNIDENTIFIED
    figures = found.period, found.dx, found.dy, found.population
    return f"{found.shape % 2**64:016x} " + " ".join(map(str, figures))


def object_of_kind(kind: str, rule: Rule) -> Object:
    if figures := re.fullmatch(r"\w+ (\d+) (-?\d+) (-?\d+) (\d+)", kind):
        period, dx, dy, population = map(int, figures.groups())
        return Object(period=period, dx=dx, dy=dy, population=population)
    return UNKNOWN if kind == _UNIDENTIFIED else with_apgcode(Object(), kind, rule)
