"""An object as the text that a survey stores it by, which is called its kind, and back.

A kind is usually an apgcode, such as `xs4_33`. Under a rule that has no apgcodes it is the shape
hash in hexadecimal, followed by the period, dx, dy and population.
"""

import re

from lifestore.analysis.objects.description import UNKNOWN, Object, with_apgcode
from lifestore.engine import Rule

_UNIDENTIFIED = "unidentified"


def kind_of(found: Object) -> str:
    if found.apgcode:
        return found.apgcode
    if not found.period:
        return _UNIDENTIFIED
    figures = found.period, found.dx, found.dy, found.population
    return f"{found.shape % 2**64:016x} " + " ".join(map(str, figures))


def object_of_kind(kind: str, rule: Rule) -> Object:
    if figures := re.fullmatch(r"\w+ (\d+) (-?\d+) (-?\d+) (\d+)", kind):
        period, dx, dy, population = map(int, figures.groups())
        return Object(period=period, dx=dx, dy=dy, population=population)
    return UNKNOWN if kind == _UNIDENTIFIED else with_apgcode(Object(), kind, rule)
