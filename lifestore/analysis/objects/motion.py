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

    @property
    def moves(self) -> bool:
        return bool(self.dx or self.dy)

    @property
    def velocity(self) -> Velocity:
        return Fraction(self.dx, self.period), Fraction(self.dy, self.period)
