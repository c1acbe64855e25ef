"""How the edges of a finite world are joined, and Golly's suffixes for that, such as `K40*,20`.

As in Golly, a cell at an edge takes its missing neighbours from a border around the world. Each
cell of that border is a copy of one inside. `Surface.inside` says of which, and that is all that
there is to a surface.
"""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifestore.engine.geometry import Edges, Ints, Size, Turn
from lifestore.errors import InputError

_LETTERS = {
    "T": Edges.WRAP,
    "P": Edges.DEAD,
    "K": Edges.KLEIN,
    "C": Edges.CROSS,
    "S": Edges.SPHERE,
}
_NAMES = {
    Edges.WRAP: "shifted torus",
    Edges.CYLINDER: "cylinder",
    Edges.KLEIN: "Klein bottle",
    Edges.CROSS: "cross-surface",
    Edges.SPHERE: "sphere",
}
_JOINS = {
    Edges.CYLINDER: "The sides wrap, and the top and bottom are dead.",
    Edges.CROSS: "The top joins the bottom, and the left joins the right, each with a twist.",
    Edges.SPHERE: "The top joins the left side, and the bottom joins the right.",
}
_SIDE = r"(\d{1,99})(\*?)([+-]\d{1,99})?"  # A length, perhaps a twist, and perhaps a shift.
_SUFFIX = f"([{''.join(_LETTERS)}]){_SIDE}(?:,{_SIDE})?"


class Surface(NamedTuple):
    """A kind of edges, with the details that a torus or a Klein bottle may have.

    What crosses the top or the bottom is moved along it by `shift`, and on a Klein bottle is also
    mirrored. If the surface `is_sideways`, that happens at the left and the right instead.
    """

    edges: Edges
    shift: int = 0
    is_sideways: bool = False

    @property
    def is_plain(self) -> bool:
        """Whether it is the open plane, or has dead edges, or is a torus with no shift."""
        return not self.shift and self.edges in (Edges.WRAP, Edges.DEAD, Edges.OPEN)

    @property
    def is_closed(self) -> bool:
        """Whether every edge is joined to another."""
        return self.edges not in (Edges.DEAD, Edges.OPEN, Edges.CYLINDER)

    def fitted(self, size: Size) -> "Surface":
        """The same surface in its simplest form, for a world of this size."""
        if self.edges is Edges.SPHERE and size.width != size.height:
            raise InputError(
                "A sphere joins its top to its left side, so it must be square, "
                f"but the size is {size}."
            )
        if not self.shift:
            return self
        side = size.height if self.is_sideways else size.width
        distance = abs(self.shift) % side
        if self.edges is Edges.KLEIN:  # Any other shift gives one of these two, moved along.
            return self._replace(shift=int(distance > 0 and side % 2 == 0))
        if not distance:
            return Surface(self.edges)
        return self._replace(shift=distance if self.shift > 0 else -distance)

    def turned(self, turn: Turn) -> "Surface | None":
        """The surface of a world that is turned with its cells, or None if there is none such."""
        is_sideways = self.is_sideways != turn.swaps
        match self.edges:
            case Edges.WRAP if self.shift:
                return Surface(self.edges, self.shift * turn.across * turn.down, is_sideways)
            case Edges.KLEIN:
                along_the_twist = turn.down if is_sideways else turn.across
                reverses_a_shift = self.shift and along_the_twist < 0
                return None if reverses_a_shift else self._replace(is_sideways=is_sideways)
            case Edges.CYLINDER:
                return None if turn.swaps else self
            case Edges.SPHERE:  # Its diagonal has to stay where it is.
                return self if turn.across == turn.down else None
        return self

    def inside(self, size: Size, x: Ints, y: Ints) -> tuple[Ints, Ints, NDArray[np.bool_]]:
        """The x and y of the cells that some places stand for, and which of those there are.

        A place is in the world or in the border around it. Past a dead edge there is no cell.
        """
        if self.is_sideways:
            upright = self._replace(is_sideways=False)
            y, x, exists = upright.inside(Size(size.height, size.width), y, x)
            return x, y, exists
        width, height = size
        across, down = x // width, y // height  # Each is -1 or 1 past an edge, and otherwise 0.
        nearest_x, nearest_y = x.clip(0, width - 1), y.clip(0, height - 1)
        exists = np.ones(x.shape, np.bool_)
        match self.edges:
            case Edges.DEAD:
                exists = (across == 0) & (down == 0)
            case Edges.CYLINDER:
                exists = down == 0
            case Edges.WRAP:
                x = x + self.shift * down
            case Edges.KLEIN:
                x = np.where(down, width - 1 - self.shift - x, x)
            case Edges.CROSS:
                x, y = np.where(down, width - 1 - x, x), np.where(across, height - 1 - y, y)
            case Edges.SPHERE:
                x, y = np.where(across | down, [nearest_y, nearest_x], [x, y])
        if self.edges in (Edges.CROSS, Edges.SPHERE):  # Each corner is its own neighbour.
            x, y = np.where(across * down, [nearest_x, nearest_y], [x, y])
        return x % width, y % height, exists

    def suffix(self, size: Size | None) -> str | None:
        """What Golly writes after a rule and a colon. It has none for the plane or a cylinder."""
        letter = next((letter for letter, edges in _LETTERS.items() if edges is self.edges), None)
        if size is None or letter is None:
            return None
        if self.edges is Edges.SPHERE:
            return f"{letter}{size.width}"
        marks = "*" if self.edges is Edges.KLEIN else ""
        marks += f"{self.shift:+}" if self.shift else ""
        if self.is_sideways:
            return f"{letter}{size.width},{size.height}{marks}"
        return f"{letter}{size.width}{marks},{size.height}"

    @property
    def name(self) -> str:
        """Such as "wrap edges" or "Klein bottle"."""
        return f"{self.edges} edges" if self.is_plain else _NAMES[self.edges]

    def in_words(self, size: Size | None) -> str:
        """Its name, and its suffix wherever that may tell more."""
        has_variants = self.shift or self.edges is Edges.KLEIN
        return f"{self.name} ({self.suffix(size)})" if has_variants else self.name

    @property
    def joins_in_words(self) -> str | None:
        """A sentence on how the edges join, unless the surface is plain."""
        if self.is_plain or self.edges in _JOINS:
            return _JOINS.get(self.edges)
        ways = ["a twist"] if self.edges is Edges.KLEIN else []
        ways += [f"a shift of {self.shift}"] if self.shift else []
        how = " and ".join(ways)
        if self.is_sideways:
            return f"The left joins the right with {how}, and the top and bottom wrap."
        return f"The top joins the bottom with {how}, and the sides wrap."


TORUS = Surface(Edges.WRAP)

EdgesLike = Edges | Surface | str
"""Edges as callers may give them. Text is the name of a kind, or a suffix such as `K40*,20`."""


def size_and_surface(edges: EdgesLike) -> tuple[Size | None, Surface]:
    """The surface that some edges stand for, and the size if they give one."""
    if isinstance(edges, Surface):
        return None, edges
    if is_suffix(edges):
        return read_suffix(edges.strip().removeprefix(":"))
    return None, Surface(Edges(edges))


def is_suffix(value: object) -> bool:
    """Whether it is meant as one, with or without its colon."""
    return isinstance(value, str) and bool(re.match(r"\s*:?[a-zA-Z]\d", value))


def read_suffix(suffix: str) -> tuple[Size | None, Surface]:
    """The size and the surface of a suffix, which comes without its colon."""
    if not (match := re.fullmatch(_SUFFIX, "".join(suffix.split()).upper())):
        raise _refusal(suffix, "it is of no known kind. Those that run are :T, :P, :K, :C and :S")
    letter, width, twist, shift, height, side_twist, side_shift = match.groups("")
    edges, sides = _LETTERS[letter], (int(width), int(height or width))
    if not any(sides) and letter in "TP":  # In Golly a side of 0 is endless.
        return None, Surface(Edges.OPEN)
    if not all(sides):
        raise _refusal(suffix, "it is half-infinite, since a side of 0 is endless")
    if (twist or side_twist) and edges is not Edges.KLEIN:
        raise _refusal(suffix, "only a Klein bottle, :K, takes a * for its twist")
    if twist and side_twist:
        raise _refusal(suffix, "a Klein bottle has one twist. With two it is a cross-surface, :C")

    shifts = int(shift or 0), int(side_shift or 0)
    is_sideways = not twist if edges is Edges.KLEIN else bool(shifts[1])
    own_shift, other_shift = shifts[::-1] if is_sideways else shifts
    if own_shift and edges not in (Edges.WRAP, Edges.KLEIN):
        raise _refusal(suffix, "only a torus or a Klein bottle can have a shift")
    if other_shift and edges is Edges.KLEIN:
        raise _refusal(suffix, "a Klein bottle can shift only the edges that are twisted")
    if other_shift:
        raise _refusal(suffix, "only one pair of edges can be shifted")
    size = Size.of(sides)
    return size, Surface(edges, own_shift, is_sideways).fitted(size)


def _refusal(suffix: str, reason: str) -> InputError:
    return InputError(f"The grid {':' + suffix[:40]!r} is not supported: {reason}.")
