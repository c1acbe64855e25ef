"""Places and extents. X goes right and y goes down, from 0,0 at the top left."""

import re
from collections.abc import Iterable
from contextlib import suppress
from enum import StrEnum
from functools import reduce
from itertools import product
from typing import Any, NamedTuple, Self, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from lifestore.engine.checks import whole_number
from lifestore.engine.limits import MAX_TILE_POSITION, check_position
from lifestore.errors import InputError, LimitError

_NUMBER = r"\s*([+-]?\d{1,100})\s*"
_LOCATION = f"{_NUMBER},{_NUMBER}"
_SIZE = f"{_NUMBER}[xX\N{MULTIPLICATION SIGN}]{_NUMBER}"

# Two cells can affect a third only if they are at most so far apart. Every proof rests on this.
REACH = 2

Ints = NDArray[np.int64]

Pair = tuple[SupportsIndex, SupportsIndex] | str
"""A location or a size as callers may give it: two numbers, or text such as `3,4` or `80x50`."""

Area = tuple[SupportsIndex, SupportsIndex, SupportsIndex, SupportsIndex] | str
"""A region as callers may give it: four numbers, or text such as `0,0,40x20`."""


def _numbers(value: tuple[SupportsIndex, ...] | str, form: str, expected: str) -> list[int]:
    """The whole numbers in a tuple, or in text of the given form."""
    if isinstance(value, str):
        if match := re.fullmatch(form, value):
            return [int(number) for number in match.groups()]
    elif not isinstance(value, (bytes, set, dict)):  # These hold numbers, but not as an x and a y.
        with suppress(TypeError):
            if len(value) == form.count(_NUMBER):
                numbers = [number for number in map(whole_number, value) if number is not None]
                if len(numbers) == len(value):
                    return numbers
    raise InputError(f"{value!r} is not {expected}.")


class Edges(StrEnum):
    """What lies beyond the border of a world."""

    WRAP = "wrap"
    DEAD = "dead"
    OPEN = "open"
    CYLINDER = "cylinder"
    KLEIN = "klein"
    CROSS = "cross"
    SPHERE = "sphere"

    @classmethod
    def _missing_(cls, value: object) -> "Edges":
        if edges := cls.__members__.get(str(value).strip().upper()):
            return edges
        raise InputError(f"{value!r} is not a kind of edge. Use one of {', '.join(cls)}.")


class Location(NamedTuple):
    """The place of one cell."""

    x: int
    y: int

    @classmethod
    def of(cls, value: Pair) -> Self:
        x, y = _numbers(value, _LOCATION, "a cell. Give X,Y in whole numbers, such as 3,4")
        check_position(max(abs(x), abs(y)))
        return cls(x, y)

    def neighbours(self) -> list["Location"]:
        """The eight locations around this one, on the endless plane."""
        steps = -1, 0, 1
        return [Location(self.x + dx, self.y + dy) for dy in steps for dx in steps if dx or dy]

    def __str__(self) -> str:
        return f"{self.x},{self.y}"


class Size(NamedTuple):
    """A width and a height, in cells."""

    width: int
    height: int

    @classmethod
    def of(cls, value: Pair) -> Self:
        """The size of a world."""
        size = cls(*_numbers(value, _SIZE, "a size. Give WIDTHxHEIGHT, such as 80x50"))._positive()
        if max(size) > MAX_TILE_POSITION:
            raise LimitError(f"The size {size} is past the limit of {MAX_TILE_POSITION:,} a side.")
        return size

    def _positive(self) -> Self:
        if min(self) < 1:
            raise InputError(f"A size must be positive, at least 1x1, but got {self}.")
        return self

    def __str__(self) -> str:
        return f"{self.width}x{self.height}"


class Region(NamedTuple):
    """A rectangle of cells: its top left, and its size."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def of(cls, value: Area) -> Self:
        expected = "a region. Give X,Y,WIDTHxHEIGHT, such as 0,0,40x20"
        x, y, width, height = _numbers(value, f"{_LOCATION},{_SIZE}", expected)
        check_position(max(width, height) // 3)  # Room for all the plane, and a margin.
        return cls(*Location.of((x, y)), *Size(width, height)._positive())

    @staticmethod
    def around(regions: Iterable["Region | None"]) -> "Region | None":
        """The smallest region that holds them all, if there are any."""
        known = [region for region in regions if region]
        return reduce(Region.joined, known) if known else None

    @property
    def corner(self) -> Location:
        return Location(self.x, self.y)

    @property
    def size(self) -> Size:
        return Size(self.width, self.height)

    @property
    def area(self) -> int:
        return self.width * self.height

    def joined(self, other: "Region | None") -> "Region":
        """The smallest region that holds both."""
        if other is None:
            return self
        x, y = min(self.x, other.x), min(self.y, other.y)
        right = max(self.x + self.width, other.x + other.width)
        bottom = max(self.y + self.height, other.y + other.height)
        return Region(x, y, right - x, bottom - y)

    def holds(self, other: "Region | None") -> bool:
        return self.joined(other) == self

    def overlaps(self, other: "Region") -> bool:
        both = self.joined(other)
        return both.width < self.width + other.width and both.height < self.height + other.height

    def grown(self, margin: int) -> "Region":
        x, y, width, height = self
        return Region(x - margin, y - margin, width + 2 * margin, height + 2 * margin)

    def snapped(self, scale: int) -> "Region":
        """This region, grown until its corner and size are multiples of `scale`."""
        x, y = self.x // scale * scale, self.y // scale * scale
        width, height = self.x + self.width - x, self.y + self.height - y
        return Region(x, y, -(-width // scale) * scale, -(-height // scale) * scale)

    def scale_to_fit(self, room: Size) -> int:
        """The least power of two of cells to a dot, at which this region fits so many dots."""
        scale, width, height = 1, max(room.width, 2), max(room.height, 2)
        while True:
            whole = self.snapped(scale)
            if whole.width <= width * scale and whole.height <= height * scale:
                return scale
            scale *= 2

    def __str__(self) -> str:
        return f"{self.corner},{self.size}"


class Turn(NamedTuple):
    """A rotation or a reflection, about the top left corner of the cell 0,0.

    First x and y may swap. Then each runs on in its own direction (1) or against it (-1).
    """

    swaps: bool
    across: int
    down: int

    def of(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Where a cell goes, or each of an array of them."""
        x, y = (y, x) if self.swaps else (x, y)
        return x if self.across > 0 else -1 - x, y if self.down > 0 else -1 - y

    def of_array(self, array: NDArray[Any]) -> NDArray[Any]:
        """A turned view of a [..., y, x] array."""
        swapped = array.swapaxes(-1, -2) if self.swaps else array
        return swapped[..., :: self.down, :: self.across]

    def of_region(self, region: Region) -> Region:
        last = region.x + region.width - 1, region.y + region.height - 1
        return Region(*self.of(*region.corner), 1, 1).joined(Region(*self.of(*last), 1, 1))


TURNS = list(map(Turn._make, product((False, True), (1, -1), (1, -1))))
"""All eight, starting with the one that changes nothing."""
