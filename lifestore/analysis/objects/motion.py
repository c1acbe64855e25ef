"""How cells that come back have moved. Velocities are exact, in cells a step."""

from fractions import Fraction
from typing import NamedTuple

Velocity = tuple[Fraction, Fraction]
AT_REST = Fraction(0), Fraction(0)


class Repeat(NamedTuple):
    """Some cells are back after a `period`, moved by `dx`, `dy`."""

    period: int
    dx: int
    dy: int


def velocity_of(dx: int, dy: int, period: int) -> Velocity:
    return Fraction(dx, period), Fraction(dy, period)
