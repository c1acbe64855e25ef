"""Cells at one moment, and the size, edges and rule that say what happens next."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from operator import and_, or_, sub, xor
from typing import Any, Self, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from lifestore.engine import cells as forms
from lifestore.engine import listing, tiling
from lifestore.engine.cells import Cells
from lifestore.engine.checks import check_cell_array, check_count, check_type
from lifestore.engine.geometry import Area, Edges, Location, Pair, Region, Size
from lifestore.engine.layout import Space
from lifestore.engine.limits import MAX_WHOLE_SIDE, check_array
from lifestore.engine.rule import CONWAY, Rule
from lifestore.engine.stepping import stepped
from lifestore.engine.surfaces import TORUS, EdgesLike, Surface, size_and_surface
from lifestore.engine.tiles import EMPTY, TILE_BYTES, Tiles
from lifestore.engine.tree import Tree
from lifestore.engine.whole_space import WholeSpace
from lifestore.errors import NO_ADVICE, Advice, InputError, Keyword, LimitError
from lifestore.text import figure

_CELLS_AT_ONCE = 1 << 22


class Grid:
    """An immutable set of live cells. With a size it wraps by default; without, it is open.

    Users get the `Grid` of `lifestore.grid`, which adds to this one all that is not pure.
    """

    __slots__ = ("_cells", "_rule", "_size", "_surface")

    def __init__(
        self,
        size: Pair | None = None,
        cells: Iterable[Pair] = (),
        *,
        edges: EdgesLike | None = None,
        rule: Rule | str = CONWAY,
    ) -> None:
        self._size, self._surface = _world_of(size, edges)
        self._rule = Rule.of(rule)
        _check_steppable(self)
        self._cells = self._cells_inside(cells)

    @classmethod
    def from_numpy(
        cls, array: ArrayLike, *, edges: EdgesLike = Edges.WRAP, rule: Rule | str = CONWAY
    ) -> Self:
        """The grid of a [y, x] array of zeros and ones."""
        cells = check_cell_array(array, "A grid")
        bands = np.array_split(cells, 1 + cells.size // _CELLS_AT_ONCE)
        _, surface = size_and_surface(edges)
        size = None if surface.edges is Edges.OPEN else (cells.shape[1], cells.shape[0])
        return grid_like(cls(size, edges=edges, rule=rule), tiling.from_bands(bands))

    @property
    def size(self) -> Size | None:
        return self._size

    @property
    def edges(self) -> Edges:
        return self._surface.edges

    @property
    def surface(self) -> str | None:
        """Golly's suffix for its size and edges, such as `K40*,20`, if Golly has one."""
        return self._surface.suffix(self._size)

    @property
    def rule(self) -> Rule:
        return self._rule

    @property
    def population(self) -> int:
        return self._cells.population

    @property
    def is_empty(self) -> bool:
        return not self._cells

    @property
    def bounds(self) -> Region | None:
        """The smallest region that holds every live cell, if there is one."""
        return self._cells.bounds

    @property
    def frame(self) -> Region:
        """What a picture shows by default: the whole world or, if it is open, what lives."""
        return Region(0, 0, *self.size) if self.size else self.bounds or Region(0, 0, 1, 1)

    @property
    def cells(self) -> list[Location]:
        """The live cells, in reading order."""
        return list(self)

    def __iter__(self) -> Iterator[Location]:
        for x, y in listing.positions(self._cells):
            yield from map(Location, x.tolist(), y.tolist())

    def __contains__(self, location: Pair) -> bool:
        return bool(self._cells.cropped(Region(*Location.of(location), 1, 1)))

    def is_alive(self, location: Pair) -> bool:
        """Whether a cell lives. Unlike `in`, this refuses a location outside the world."""
        return self._inside(location) in self

    def neighbours(self, location: Pair) -> list[Location]:
        """The cells round one, across this grid's edges. Past a dead edge there are none.

        In a very small world, one cell can be a neighbour on two sides. It is then listed twice.
        """
        around = self._inside(location).neighbours()
        if self._size is None:
            return around
        x, y, exists = self._surface.inside(self._size, *np.array(around).T)
        return list(map(Location, x[exists].tolist(), y[exists].tolist()))

    def with_cells(
        self, alive: Iterable[Pair] = (), dead: Iterable[Pair] = (), *, toggle: Iterable[Pair] = ()
    ) -> Self:
        """This grid with some cells set and some cleared, and then some flipped."""
        born, died = (grid_like(self, self._cells_inside(cells)) for cells in (alive, dead))
        if both := (born & died).cells:
            raise InputError(f"The cell {both[0]} cannot be both set and cleared.")
        flipped = grid_like(self, self._cells_inside(toggle))
        return within_limits(((self | born) - died) ^ flipped)

    def __or__(self, other: "Grid") -> Self:
        if not isinstance(other, Grid):
            return NotImplemented
        return grid_like(self, forms.combined(or_, self._cells, self._cells_inside(other)))

    def __xor__(self, other: "Grid") -> Self:
        if not isinstance(other, Grid):
            return NotImplemented
        return grid_like(self, forms.combined(xor, self._cells, self._cells_inside(other)))

    def __sub__(self, other: "Grid") -> Self:
        if not isinstance(other, Grid):
            return NotImplemented
        return grid_like(self, forms.combined(sub, self._cells, other._cells))

    def __and__(self, other: "Grid") -> Self:
        if not isinstance(other, Grid):
            return NotImplemented
        return grid_like(self, forms.combined(and_, self._cells, other._cells))

    def cropped(self, region: Area) -> Self:
        """This grid with every cell outside a region dead."""
        return grid_like(self, forms.cropped(self._cells, region_in(self, region)))

    def step(self, steps: SupportsIndex = 1) -> Self:
        """The grid so many generations later."""
        steps = check_count(steps, "The number of steps")
        return grid_like(self, stepped(tiles_of(self), space_of(self), self._rule, steps))

    def to_numpy(self, region: Area | None = None) -> NDArray[np.uint8]:
        """A [y, x] array of zeros and ones, of a region or else of the `frame`."""
        frame = region_in(self, region)
        check_array(frame.area)
        return np.ascontiguousarray(self._cells.counts(frame))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.to_numpy(), dtype)

    def _cells_inside(self, cells: Iterable[Pair]) -> Cells:
        """Some cells, once they are known to lie inside this grid's world."""
        if isinstance(cells, Grid) and self.size in (None, cells.size):
            return cells._cells
        check_type(cells, Iterable, "Cells come as a list such as [(3, 4), (5, 6)]")
        listed = cells if isinstance(cells, Grid) else list(cells)
        with suppress(ValueError):  # Many cells are checked in bulk, and one by one only if wrong.
            held = listed._cells if isinstance(listed, Grid) else tiling.from_cells(listed)
            if self.size is None or self.frame.holds(held.bounds):
                return held
        return tiling.from_cells([self._inside(cell) for cell in listed])

    def _inside(self, cell: Pair) -> Location:
        x, y = location = Location.of(cell)
        if self.size and not (0 <= x < self.size.width and 0 <= y < self.size.height):
            corner = Location(self.size.width - 1, self.size.height - 1)
            raise InputError(
                f"The cell {location} is outside the {self.size} world, "
                f"which goes from 0,0 to {corner}."
            )
        return location

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Grid) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[Size | None, Surface, Rule, bytes]:
        return self._size, self._surface, self._rule, digest_of(self)

    def __repr__(self) -> str:
        return f"<Grid {space_and_rule(self)}, population {figure(self.population)}>"


def _world_of(size: Pair | None, edges: EdgesLike | None) -> tuple[Size | None, Surface]:
    usual = Edges.OPEN if size is None else Edges.WRAP
    stated, surface = size_and_surface(usual if edges is None else edges)
    size = stated if size is None else _size_of(size)
    if stated not in (None, size):
        raise InputError(f"The size is given both as {size} and as {stated}. Choose one.")
    if surface.edges is Edges.OPEN and size is not None:
        raise InputError("An open world is endless, so it takes no size. Leave one of them out.")
    if surface.edges is not Edges.OPEN and size is None:
        raise InputError(f"A world with {surface.edges} edges needs a size, such as 80x50.")
    return size, surface.fitted(size) if size else surface


def _size_of(given: Any) -> Size:
    """People also try `Grid("glider")` and `Grid(array)`, and are told what does that."""
    has_rows = isinstance(given, list | tuple) and given and isinstance(given[0], list | tuple)
    if has_rows or getattr(given, "ndim", 0) > 1:
        raise InputError(
            "A Grid starts with its size. For an array, use `Grid.from_numpy(array)`, and for "
            "the positions of cells, `Grid(cells=...)`."
        )
    if hasattr(type(given), "place"):
        raise InputError("A Grid starts with its size. For a pattern's grid, call its `place()`.")
    try:
        return Size.of(given)
    except InputError as error:
        if not isinstance(given, str) or isinstance(error, LimitError):
            raise
        ways = "For a name, use `builtin_pattern(name).place()`, and for text, `parse_pattern`."
        raise InputError(error.cause, Advice(ways)) from None


def _check_steppable(grid: Grid) -> None:
    if grid.rule.has_b0 and not grid._surface.is_closed:
        in_the_file = Advice("Put a size such as :T64,64 after the rule in the file.")
        by_rule = Advice(
            "Give it one with {}.", Keyword("rule", f"{grid.rule}:T64,64"), otherwise=in_the_file
        )
        by_size = Advice(
            "Give {}, or put one such as :T64,64 after the rule.",
            Keyword("size"),
            otherwise=by_rule,
        )
        by_edges = Advice("Give {}.", Keyword("edges", "wrap"), otherwise=by_rule)
        raise InputError(
            f"{grid.rule} is a B0 rule, which fills all empty space at once. So it runs only in a "
            "finite world whose edges are all joined.",
            by_edges if grid.size else by_size,
        )
    if grid.size and max(grid.size) > MAX_WHOLE_SIDE and is_stepped_whole(grid):
        raise LimitError(
            f"A world {_what_is_special(grid._surface, grid.rule)} is stepped whole, so its size "
            f"of {grid.size} is past the limit of {MAX_WHOLE_SIDE:,} a side."
        )


def _what_is_special(surface: Surface, rule: Rule) -> str:
    return f"under the B0 rule {rule}" if rule.has_b0 else f"on a {surface.name}"


AnyGrid = TypeVar("AnyGrid", bound=Grid)


# The rest is for lifestore itself. As methods, they would be public.


def cells_of(grid: Grid) -> Cells:
    return grid._cells


def tiles_of(grid: Grid) -> Tiles:
    """For code that needs every cell. It refuses a grid with too many, or with any too far away."""
    return forms.as_tiles(grid._cells)


def in_tiles(grid: AnyGrid) -> AnyGrid:
    """The same grid, for code that will ask for its tiles again and again."""
    return grid_like(grid, tiles_of(grid)) if holds_tree(grid) else grid


def holds_tree(grid: Grid) -> bool:
    """Whether it is large and regular, or reaches very far. HashLife is the way to step it."""
    return isinstance(grid._cells, Tree)


def space_of(grid: Grid) -> Space:
    if grid._size and is_stepped_whole(grid):
        return WholeSpace(grid._size, grid.edges, grid._surface)
    return Space(grid._size, grid.edges)


def surface_of(grid: Grid) -> Surface:
    """All that there is to say of its edges. `Grid.edges` leaves out a shift, for one."""
    return grid._surface


def space_and_rule(grid: Grid) -> str:
    """The size, edges and rule, in words."""
    space = f"{grid.size}, {grid._surface.in_words(grid.size)}" if grid.size else "open plane"
    return f"{space}, {grid.rule}"


def is_stepped_whole(grid: Grid) -> bool:
    return grid._rule.has_b0 or not grid._surface.is_plain


def check_plain(grid: Grid, job: str, advice: Advice = NO_ADVICE) -> None:
    """Refuse a job that assumes plain edges and quiet empty space, in a world that lacks either."""
    check_plain_setting(grid._surface, grid._rule, job, advice)


def check_plain_setting(surface: Surface, rule: Rule, job: str, advice: Advice = NO_ADVICE) -> None:
    """`check_plain`, before there is a grid. The `advice` is for a surface, and not for B0."""
    refusal = f"{job} does not work {_what_is_special(surface, rule)}"
    if rule.has_b0:
        raise InputError(f"{refusal}, since it needs empty space to stay empty.")
    if not surface.is_plain:
        raise InputError(f"{refusal}, since it needs plain wrap, dead or open edges.", advice)


def has_died_out(grid: Grid) -> bool:
    """Whether it is empty, and will stay so."""
    return grid.is_empty and not grid._rule.has_b0


def torus_of(grid: Grid) -> Size | None:
    """The size of a grid whose edges wrap with no shift, and None for any other."""
    return grid._size if grid._surface == TORUS else None


def grid_like(like: AnyGrid, cells: Cells) -> AnyGrid:
    """A grid of the same size, edges and rule with other cells, which the caller knows to fit."""
    grid = object.__new__(type(like))
    grid._size, grid._surface = like._size, like._surface
    grid._rule, grid._cells = like._rule, cells
    return grid


def blank_like(grid: AnyGrid) -> AnyGrid:
    return grid_like(grid, EMPTY)


def digest_of(grid: Grid) -> bytes:
    return forms.within_limits(grid._cells).digest


def nbytes(grid: Grid) -> int:
    """The bytes that a grid takes as tiles. The time of a step by tiles is proportional to it."""
    return grid._cells.tile_count * TILE_BYTES


def within_limits(grid: AnyGrid) -> AnyGrid:
    """A grid that was combined from others, in a form that can be stored."""
    return grid_like(grid, forms.within_limits(grid._cells))


def region_in(grid: Grid, region: Area | None) -> Region:
    """A region that is known to lie within a grid's world. None stands for its `frame`."""
    part = grid.frame if region is None else Region.of(region)
    if grid.size and not grid.frame.holds(part):
        raise InputError(f"The region {part} reaches outside the {grid.size} world.")
    return part


def births_and_deaths(before: Grid, after: Grid) -> tuple[int, int]:
    births = (after - before).population
    return births, before.population + births - after.population
