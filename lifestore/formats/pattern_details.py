"""What a pattern's file or text says beside its cells. Readers fill it in, for `placing.py`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from lifestore.engine import Location, Region, Size
from lifestore.errors import Notice
from lifestore.formats.world_options import WorldOptions
from lifestore.history.origin import Symbols

TOP_LEFT = Location(0, 0)


class Zero(Enum):
    """Where in a finite world a list of positions has its 0,0."""

    TOP_LEFT = auto()
    MIDDLE = auto()  # Only in Life 1.0x and XLife, which are defined round a centre.


@dataclass(frozen=True)
class Details:
    """What is known about a pattern beside its cells. Users do not see it.

    `box` is the rectangle around the cells that gets centred or placed, and `position` is where
    its top left lies in the pattern's own world: one of the stated size, or else the open plane.

    A pattern that was read from a list of positions is never centred, since each of its cells says
    where it goes. It has a `zero`, which is the place in a finite world that they count from.

    `symbols` and `separator` are those of a typed grid, so that it can be printed the same way.
    """

    box: Region
    position: Location = TOP_LEFT
    stated: WorldOptions = field(default=WorldOptions())
    zero: Zero | None = None
    symbols: Symbols | None = None
    separator: str = ""
    # The cells of an image, or of a board on one row, depend on the size of the world to fill.
    # This gives the `Pattern` for a size.
    resize: Callable[[Size], Any] | None = field(default=None, compare=False)
    notice_without_size: Notice | None = field(default=None, compare=False)
    is_order_assumed: bool = False  # Bare pairs were taken as x, y.
    is_size_assumed: bool = False  # A typed grid states no world.
    is_inverted: bool = False  # Under B0, its cells are the dead ones.
