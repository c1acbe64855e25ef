"""Cells that are not yet placed in a world. `placing.py` works out where they go."""

import logging
import os
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lifestore import grid as public_grid
from lifestore.engine import (
    CONWAY,
    Edges,
    Grid,
    Location,
    Pair,
    Region,
    Rule,
    Size,
    arrays,
    transforms,
)
from lifestore.engine.checks import check_type, whole_number
from lifestore.engine.geometry import Turn
from lifestore.engine.grid import surface_of
from lifestore.engine.surfaces import EdgesLike
from lifestore.errors import Advice, InputError, Keyword
from lifestore.formats import soups
from lifestore.formats.pattern_details import TOP_LEFT, Details, Zero
from lifestore.formats.placing import as_listed, centred, classic_typed, placed, world_from
from lifestore.formats.world_options import WorldOptions, by_options
from lifestore.history.origin import Origin, Symbols
from lifestore.members import redirecting, refusing

_ROTATIONS = {
    0: Turn(False, 1, 1),
    90: Turn(True, -1, 1),
    180: Turn(False, -1, -1),
    270: Turn(True, 1, -1),
}
_FLIPS = {"x": Turn(False, -1, 1), "y": Turn(False, 1, -1)}

# Keywords that people try where a game or a world is made, and what to give instead.
INSTEAD_OF_KEYWORDS = {
    **dict.fromkeys(("density", "random", "seed"), "Pattern.random(size, density, seed)"),
    **dict.fromkeys(("width", "height"), "size=(width, height)"),
    "file": "read_pattern(file)",
    "wrap": "edges='dead'",
}


# Only so that `Pattern("glider")` can be told what to call.
_NO_DETAILS = Details(Region(0, 0, 1, 1))


@redirecting(
    (public_grid.Grid, "pattern.place()"),
    evolve="pattern.place().step(steps)",
    rotate="pattern.rotated(degrees)",
    flip="pattern.flipped(axis)",
    name="pattern.origin.name",
    rle="lifestore.render(pattern, 'rle')",
    to_rle="lifestore.render(pattern, 'rle')",
    save="lifestore.save(pattern, file)",
)
@refusing(length="pattern.population")
@dataclass(frozen=True)
class Pattern:
    """Cells from a file, a text or chance. `place` makes a grid of them."""

    _cells: Grid = field(repr=False)
    _details: Details = field(default=_NO_DETAILS, repr=False)
    origin: Origin = field(default_factory=Origin)

    def __post_init__(self) -> None:
        if self._details is _NO_DETAILS:
            raise InputError(
                "A Pattern comes from `builtin_pattern(name)` or `parse_pattern(text)`."
            )

    @classmethod
    def random(
        cls, size: Pair, density: float = 0.5, seed: SupportsIndex | None = None
    ) -> "Pattern":
        """A soup. The same size, density and seed give the same cells in every release."""
        size = Size.of(size)
        soups.check_density(density)
        seed = int.from_bytes(os.urandom(4)) if seed is None else _checked_seed(seed)
        cells = arrays.filled(size, soups.random_bands(size, density, seed))
        origin = Origin(f"a random soup of density {density:g} with seed {seed}", seed=seed)
        return cls(cells, Details(Region(0, 0, *size), stated=WorldOptions(None, *size)), origin)

    @classmethod
    def soup(cls, seed: str, symmetry: str | None = None) -> "Pattern":
        """Catagolue's soup of a seed, on the open plane. An address gives its symmetry and rule."""
        check_type(seed, str, "A soup's seed is text")
        seed, symmetry, rule = soups.address_in(seed, symmetry)
        [cells] = soups.catagolue_soups([seed], symmetry)
        origin = Origin(f"Catagolue's {symmetry} soup".replace(" C1", "") + f" {seed}")
        box = Region(0, 0, *cells.shape[::-1])
        return cls(arrays.from_bands([cells]), Details(box, stated=WorldOptions(rule)), origin)

    @classmethod
    def of(cls, grid: Grid) -> "Pattern":
        """A grid's cells. One that comes straight from `place` still has its pattern's origin."""
        stated = WorldOptions.of(grid.rule, grid.size, surface_of(grid))
        details = Details(grid.frame, grid.frame.corner, stated)
        return cls(grid, details, public_grid.origin_in(grid) or Origin())

    @property
    def population(self) -> int:
        return self._cells.population

    @property
    def cells(self) -> list[Location]:
        return self._as_placed().cells

    def _as_placed(self) -> public_grid.Grid:
        """Its cells can be seen even if its file states a rule or edges that cannot be run."""
        with suppress(InputError):
            return self.place()
        return self.place(edges=Edges.OPEN, rule=CONWAY)

    def __str__(self) -> str:
        return public_grid.small_picture(self._as_placed(), Symbols()) or repr(self)

    def __or__(self, other: NoReturn) -> NoReturn:
        raise TypeError("Grids are combined, and not patterns. Call `pattern.place(at=...)` first.")

    __add__ = __and__ = __sub__ = __xor__ = __ror__ = __rand__ = __rsub__ = __rxor__ = __or__

    def as_board(self) -> "Pattern":
        """With a typed grid as the whole world, even if it shows a classic."""
        return with_details(self, is_size_assumed=False)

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
        own = self._details
        turned = replace(self, _cells=transforms.turned(self._cells, turn))
        turned = with_details(turned, box=turn.of_region(own.box), resize=None)
        if own.stated.size is None:
            return turned
        # A finite world turns with its cells, and is then moved back to where such a world starts.
        world = turn.of_region(world_from(own.zero, own.stated.size))
        x, y = turn.of_region(Region(*own.position, *own.box.size)).corner
        left, top = world_from(own.zero, world.size).corner
        position = Location(left + x - world.x, top + y - world.y)
        return with_details(turned, position=position, stated=own.stated.turned(turn))

    def stepped(self, steps: SupportsIndex = 1, *, rule: Rule | str | None = None) -> "Pattern":
        """So many generations later on the open plane, by default under its own rule."""
        later = self.place(edges=Edges.OPEN, rule=rule).step(steps)
        pattern = replace(Pattern.of(later), origin=self.origin)
        return with_details(pattern, symbols=self._details.symbols)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self._cells.to_numpy(self._details.box), dtype)

    def _repr_png_(self) -> bytes | None:
        return self.place(edges=Edges.OPEN, rule=CONWAY)._repr_png_()

    def place(
        self,
        size: Pair | None = None,
        *,
        edges: EdgesLike | None = None,
        rule: Rule | str | None = None,
        at: Pair | None = None,
    ) -> public_grid.Grid:
        """The pattern as a grid. What is left out is as the pattern's file has it."""
        asked, own = by_options(size, edges, rule), self._details
        if own.stated.odd_grid and asked.edges is None:
            raise InputError(own.stated.odd_grid, _override_with("edges"))
        if own.resize and asked.size and at is None:
            fitted: Pattern = replace(own.resize(asked.size), origin=self.origin)
            return fitted.place(None if asked.edges is Edges.OPEN else size, edges=edges, rule=rule)
        if own.notice_without_size and not asked.size:
            logging.getLogger(__name__).warning(own.notice_without_size)
        rule = Rule.of(asked.rule or own_rule(self))
        return public_grid.public(placed(self._cells, own, asked, rule, at), self.origin)


def details_of(pattern: Pattern) -> Details:
    return pattern._details


def with_details(pattern: Pattern, **changes: Any) -> Pattern:
    return replace(pattern, _details=replace(pattern._details, **changes))


def with_source(pattern: Pattern, source: str) -> Pattern:
    return replace(pattern, origin=replace(pattern.origin, source=source))


def own_rule(pattern: Pattern) -> Rule:
    try:
        return Rule.of(pattern._details.stated.rule or CONWAY)
    except InputError as error:
        raise InputError(error.cause, _override_with("rule")) from None


def classic_shown(pattern: Pattern) -> str | None:
    return classic_typed(pattern._cells, pattern._details)


def stated_pattern(
    cells: Grid, box: Region, corner: Location | None, stated: WorldOptions
) -> Pattern:
    """A pattern from a file that states a world, and perhaps where the box's `corner` lies.

    As in Golly, the corner counts from a finite world's middle, and without one it is centred.
    """
    if (size := stated.size) is None:
        position = corner or TOP_LEFT
    elif corner is None:
        position = centred(box.size, size)
    else:
        position = Location(corner.x + size.width // 2, corner.y + size.height // 2)
    return Pattern(cells, Details(box, position, stated))


def listed_pattern(cells: Grid, stated: WorldOptions) -> Pattern:
    """A pattern whose cells each go where they say. Its box is its world, if it states one."""
    box = Region(0, 0, *stated.size) if stated.size else cells.frame
    cells = as_listed(cells, Zero.TOP_LEFT, stated.size)
    return Pattern(cells, Details(box, box.corner, stated, Zero.TOP_LEFT))


def array_pattern(cells: NDArray[Any]) -> Pattern:
    """A [y, x] array of zeros and ones, which states a size but no rule and no edges."""
    grid = Grid.from_numpy(cells)
    stated = WorldOptions(None, *grid.frame.size)
    return Pattern(Grid() | grid, Details(grid.frame, stated=stated))


def _override_with(keyword: str) -> Advice:
    return Advice("To use its cells all the same, give {}.", Keyword(keyword))


def _checked_seed(seed: SupportsIndex) -> int:
    number = whole_number(seed)
    if number is None or not 0 <= number < 2**64:
        raise InputError(f"A seed is a whole number from 0 to 2^64 - 1, but got {seed!r}.")
    return number
