"""Cells that are not yet placed in a world, and what is known about them."""

import os
import re
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lifestore.engine import CONWAY, Edges, Grid, Location, Pair, Region, Rule, Size, bulk
from lifestore.engine.geometry import Turn
from lifestore.engine.grid import remembered_origin, with_origin
from lifestore.engine.limits import check_type, whole_number
from lifestore.errors import InputError
from lifestore.formats import soups
from lifestore.formats.stated import Stated, by_options

CONTROL_CHARACTERS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

_TOP_LEFT = Location(0, 0)
_ROTATIONS = {
    0: Turn(False, 1, 1),
    90: Turn(True, -1, 1),
    180: Turn(False, -1, -1),
    270: Turn(True, 1, -1),
}
_FLIPS = {"x": Turn(False, -1, 1), "y": Turn(False, 1, -1)}


def printable(text: str) -> str:
    """Text that is safe on one line of a terminal or of a file's header."""
    return CONTROL_CHARACTERS.sub(" ", text).strip()


class Symbols(NamedTuple):
    """The characters of a picture."""

    alive: str = "*"
    dead: str = "."


@dataclass(frozen=True)
class Origin:
    """Where a world's first cells came from."""

    source: str = "a grid"
    name: str | None = None
    author: str | None = None
    comments: tuple[str, ...] = ()
    seed: int | None = None

    def __post_init__(self) -> None:
        for key in "source", "name", "author":
            object.__setattr__(self, key, printable(getattr(self, key) or "") or None)
        object.__setattr__(self, "comments", tuple(filter(None, map(printable, self.comments))))


@dataclass(frozen=True)
class Pattern:
    """Cells from a file, a text or chance. `place` makes a grid of them.

    `box` is the rectangle around the cells that gets centred or placed, and `position` is where
    its top left lies in the pattern's own world: one of the stated size, or else the open plane.
    """

    _cells: Grid = field(repr=False)
    box: Region
    position: Location = _TOP_LEFT
    stated: Stated = field(default=Stated(), repr=False)
    symbols: Symbols | None = None
    separator: str = ""
    origin: Origin = Origin()

    @classmethod
    def random(
        cls, size: Pair, density: float = 0.5, seed: SupportsIndex | None = None
    ) -> "Pattern":
        """A soup. The same size, density and seed give the same cells in every release."""
        width, height = size = Size.of(size)
        soups.check_density(density)
        seed = int.from_bytes(os.urandom(4)) if seed is None else _checked_seed(seed)
        cells = bulk.filled(size, soups.random_bands(size, density, seed))
        origin = Origin(f"a random soup of density {density:g} with seed {seed}", seed=seed)
        return cls(cells, Region(0, 0, *size), stated=Stated(None, width, height), origin=origin)

    @classmethod
    def soup(cls, seed: str) -> "Pattern":
        """Catagolue's 16x16 soup of a seed, on the open plane. Its address gives its rule too."""
        check_type(seed, str, "A soup's seed is text")
        seed, rule = soups.seed_and_rule(seed)
        cells, box = bulk.from_bands(soups.catagolue_soups([seed])), (0, 0, *soups.CATAGOLUE_SIZE)
        origin = Origin(f"Catagolue's soup {seed}")
        return cls(cells, Region(*box), stated=Stated(rule), origin=origin)

    @classmethod
    def of(cls, grid: Grid) -> "Pattern":
        """A grid's cells. One that comes straight from `place` still has its pattern's origin."""
        width, height = grid.size or (None, None)
        pattern = cls(
            grid, grid.frame, grid.frame.corner, Stated(grid.rule, width, height, grid.edges)
        )
        origin = remembered_origin(grid)
        return replace(pattern, origin=origin) if isinstance(origin, Origin) else pattern

    @classmethod
    def stating(
        cls, cells: Grid, box: Region, corner: Location | None, stated: Stated
    ) -> "Pattern":
        """A pattern whose box has its corner where Golly would have it: 0,0 is a world's middle."""
        if (size := stated.size) is None:
            position = corner or _TOP_LEFT
        elif corner is None:
            position = centred(box.size, size)
        else:
            position = Location(corner.x + size.width // 2, corner.y + size.height // 2)
        return cls(cells, box, position, stated)

    @property
    def size(self) -> Size | None:
        return self.stated.size

    @property
    def population(self) -> int:
        return self._cells.population

    def from_source(self, source: str) -> "Pattern":
        return replace(self, origin=replace(self.origin, source=source))

    def rotated(self, degrees: SupportsIndex) -> "Pattern":
        """Turned clockwise, by a multiple of 90 degrees."""
        if (angle := whole_number(degrees)) is None or angle % 90:
            raise InputError(f"A pattern turns by 90, 180 or 270 degrees, but got {degrees!r}.")
        return self._turned(_ROTATIONS[angle % 360])

    def flipped(self, axis: str) -> "Pattern":
        """With left and right swapped for "x", or top and bottom for "y"."""
        if not (turn := _FLIPS.get(str(axis).lower())):
            raise InputError(f"A pattern flips in x or in y, but got {axis!r}.")
        return self._turned(turn)

    def _turned(self, turn: Turn) -> "Pattern":
        turned = replace(self, _cells=bulk.turned(self._cells, turn), box=turn.of_region(self.box))
        if self.size is None:
            return turned
        world = turn.of_region(Region(0, 0, *self.size))  # It turns with the cells.
        x, y = turn.of_region(Region(*self.position, *self.box.size)).corner
        stated = replace(self.stated, width=world.width, height=world.height)
        return replace(turned, position=Location(x - world.x, y - world.y), stated=stated)

    def stepped(self, steps: SupportsIndex = 1, *, rule: Rule | str | None = None) -> "Pattern":
        """So many generations later on the open plane, by default under its own rule."""
        later = self.place(edges=Edges.OPEN, rule=rule).step(steps)
        return replace(Pattern.of(later), symbols=self.symbols, origin=self.origin)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self._cells.to_numpy(self.box), dtype)

    def _repr_png_(self) -> bytes | None:
        return self.place(edges=Edges.OPEN, rule=CONWAY)._repr_png_()

    def place(
        self,
        size: Pair | None = None,
        *,
        edges: Edges | str | None = None,
        rule: Rule | str | None = None,
        at: Pair | None = None,
    ) -> Grid:
        """The pattern as a grid. What is left out is as the pattern's file has it."""
        asked, own = by_options(size, edges, rule), self.stated
        if own.odd_grid and asked.edges is None:
            raise InputError(own.odd_grid, "To use its cells all the same, give `edges=`.")
        size = asked.size or (None if asked.edges is Edges.OPEN else own.size)
        edges = asked.edges or (None if size and own.edges is Edges.OPEN else own.edges)
        grid = Grid(size, edges=edges, rule=asked.rule or self.own_rule())
        return with_origin(grid | self._cells_in(grid, at), self.origin)

    def own_rule(self) -> Rule:
        try:
            return Rule.of(self.stated.rule or CONWAY)
        except InputError as error:
            raise InputError(error.cause, "To use its cells all the same, give `rule=`.") from None

    def _cells_in(self, grid: Grid, at: Pair | None) -> Grid:
        box, corner = self.box, self.position if at is None else Location.of(at)
        if grid.size is None:
            return bulk.moved(self._cells, corner.x - box.x, corner.y - box.y)

        def fits(box: Region) -> bool:
            return grid.frame.holds(Region(0, 0, *box.size))

        if self.size is None and not fits(box):  # A header may claim more room than cells need.
            box = self._cells.bounds or Region(0, 0, 1, 1)
        if not fits(box):
            raise InputError(
                f"The pattern is {box.size}, which does not fit in a world of {grid.size}."
            )
        if at is None and grid.size != self.size:
            corner = centred(box.size, grid.size)
        placed = bulk.moved(self._cells, corner.x - box.x, corner.y - box.y)
        if not grid.frame.holds(placed.bounds):
            raise InputError(
                f"The pattern is {box.size}, so at {corner} it does not fit in a world of "
                f"{grid.size}."
                + " Only a stamp may lie across the seam."
                * (grid.edges is Edges.WRAP)
            )
        return placed


def _checked_seed(seed: SupportsIndex) -> int:
    number = whole_number(seed)
    if number is None or not 0 <= number < 2**64:
        raise InputError(f"A seed is a whole number from 0 to 2^64 - 1, but got {seed!r}.")
    return number


def centred(box: Size, world: Size) -> Location:
    """Where Golly puts a box in a finite world."""
    return Location(world.width // 2 - box.width // 2, world.height // 2 - box.height // 2)
