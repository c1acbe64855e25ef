"""Cells at one moment, and the size, edges and rule that say what happens next."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from lifestore.engine import building
from lifestore.engine.geometry import Area, Edges, Location, Pair, Region, Size
from lifestore.engine.limits import check_array, check_count, check_tiles, check_type
from lifestore.engine.rule import CONWAY, Rule
from lifestore.engine.tiles import Tiles
from lifestore.errors import InputError

if TYPE_CHECKING:
    from lifestore.analysis.census import Census
    from lifestore.analysis.fate import Fate
    from lifestore.analysis.identity import Identity

# How far a fate is sought, unless told otherwise.
LOOK_AHEAD = 100_000

_CELLS_AT_ONCE = 1 << 22


class Grid:
    """An immutable set of live cells. With a size it wraps by default; without, it is open."""

    __slots__ = ("_edges", "_origin", "_rule", "_size", "_tiles", "_work")

    def __init__(
        self,
        size: Pair | None = None,
        cells: Iterable[Pair] = (),
        *,
        edges: Edges | str | None = None,
        rule: Rule | str = CONWAY,
    ) -> None:
        usual = Edges.OPEN if size is None else Edges.WRAP
        edges = usual if edges is None else Edges(edges)
        if edges is Edges.OPEN and size is not None:
            raise InputError(
                "An open world is endless, so it takes no size. Leave one of them out."
            )
        if edges is not Edges.OPEN and size is None:
            raise InputError(f"A world with {edges} edges needs a size, such as 80x50.")
        self._size, self._edges = None if size is None else Size.of(size), edges
        self._rule, self._work = Rule.of(rule), 0
        self._tiles = self._tiles_of(cells)
        self._origin: object = None

    @classmethod
    def from_numpy(
        cls, array: ArrayLike, *, edges: Edges | str = Edges.WRAP, rule: Rule | str = CONWAY
    ) -> "Grid":
        """The grid of a [y, x] array of zeros and ones."""
        try:
            cells = np.asarray(array)
        except ValueError:
            raise InputError("A grid needs an array whose rows are all of one length.") from None
        if cells.ndim != 2:
            raise InputError(f"A grid needs an array of 2 dimensions, but got {cells.ndim}.")
        bands = np.array_split(cells, 1 + cells.size // _CELLS_AT_ONCE)
        if cells.dtype.kind not in "biuf" or not all(((b == 0) | (b == 1)).all() for b in bands):
            raise InputError("A grid needs an array of only 0 and 1, or of False and True.")
        size = None if Edges(edges) is Edges.OPEN else (cells.shape[1], cells.shape[0])
        return with_tiles(cls(size, edges=edges, rule=rule), building.from_bands(bands))

    @property
    def size(self) -> Size | None:
        return self._size

    @property
    def edges(self) -> Edges:
        return self._edges

    @property
    def rule(self) -> Rule:
        return self._rule

    @property
    def population(self) -> int:
        return self._tiles.population

    @property
    def is_empty(self) -> bool:
        return not self._tiles

    @property
    def bounds(self) -> Region | None:
        """The smallest region that holds every live cell, if there is one."""
        return self._tiles.bounds

    @property
    def frame(self) -> Region:
        """What a picture shows by default: the whole world or, if it is open, what lives."""
        return Region(0, 0, *self.size) if self.size else self.bounds or Region(0, 0, 1, 1)

    @property
    def cells(self) -> list[Location]:
        """The live cells, in reading order."""
        return list(self)

    def __iter__(self) -> Iterator[Location]:
        for x, y in self._tiles.positions():
            yield from map(Location, x.tolist(), y.tolist())

    def __contains__(self, location: Pair) -> bool:
        return bool(self._tiles.cropped(Region(*Location.of(location), 1, 1)))

    def is_alive(self, location: Pair) -> bool:
        """Whether a cell lives. Unlike `in`, this refuses a location outside the world."""
        return self._inside(location) in self

    def with_cells(self, alive: Iterable[Pair] = (), dead: Iterable[Pair] = ()) -> "Grid":
        """This grid with some cells set and some cleared."""
        born, died = (with_tiles(self, self._tiles_of(cells)) for cells in (alive, dead))
        if both := (born & died).cells:
            raise InputError(f"The cell {both[0]} cannot be both set and cleared.")
        changed = (self | born) - died
        check_tiles(len(changed._tiles))
        return changed

    def __or__(self, other: "Grid") -> "Grid":
        if not isinstance(other, Grid):
            return NotImplemented
        return with_tiles(self, self._tiles | self._tiles_of(other))

    def __xor__(self, other: "Grid") -> "Grid":
        if not isinstance(other, Grid):
            return NotImplemented
        return with_tiles(self, self._tiles ^ self._tiles_of(other))

    def __sub__(self, other: "Grid") -> "Grid":
        if not isinstance(other, Grid):
            return NotImplemented
        return with_tiles(self, self._tiles - other._tiles)

    def __and__(self, other: "Grid") -> "Grid":
        if not isinstance(other, Grid):
            return NotImplemented
        return self - (self - other)

    def cropped(self, region: Area) -> "Grid":
        """This grid with every cell outside a region dead."""
        return with_tiles(self, self._tiles.cropped(region_in(self, region)))

    def step(self, steps: SupportsIndex = 1) -> "Grid":
        """The grid so many generations later."""
        from lifestore.engine.stepping import Stepper

        # A grid carries the work that led to it, so that a loop of single steps is one job.
        stepper = Stepper(work=self._work)
        later = stepper.step(self, check_count(steps, "The number of steps"))
        later._work = stepper.work
        return later

    def fate(self, limit: SupportsIndex = LOOK_AHEAD) -> "Fate":
        """What becomes of this grid within so many generations."""
        from lifestore.analysis import fate

        return fate.of_grid(self, limit)

    def identify(self, limit: SupportsIndex = LOOK_AHEAD) -> "Identity":
        """What this grid is: its kind, period, speed, apgcode and name."""
        from lifestore.analysis import identity

        return identity.identify(self, self.fate(limit))

    def census(self, limit: SupportsIndex = LOOK_AHEAD) -> "Census":
        """The objects that are left once this grid has settled."""
        from lifestore.analysis import census

        return census.of_fate(self.fate(limit))

    def diff(self, later: "Grid") -> "Diff":
        """What changes from this grid to another."""
        check_type(later, Grid, "A grid is compared with another Grid")
        born = later - self
        return Diff(born, self - later, later - born)

    def to_numpy(self, region: Area | None = None) -> NDArray[np.uint8]:
        """A [y, x] array of zeros and ones, of a region or else of the `frame`."""
        frame = region_in(self, region)
        check_array(frame.area)
        return np.ascontiguousarray(self._tiles.counts(frame))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.to_numpy(), dtype)

    def _tiles_of(self, cells: Iterable[Pair]) -> Tiles:
        if isinstance(cells, Grid) and self.size in (None, cells.size):
            return cells._tiles
        check_type(cells, Iterable, "Cells come as a list such as [(3, 4), (5, 6)]")
        listed = cells if isinstance(cells, Grid) else list(cells)
        with suppress(ValueError):  # Many cells are checked in bulk, and one by one only if wrong.
            tiles = listed._tiles if isinstance(listed, Grid) else building.from_cells(listed)
            if self.size is None or self.frame.holds(tiles.bounds):
                return tiles
        return building.from_cells([self._inside(cell) for cell in listed])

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

    def _identity(self) -> tuple[Size | None, Edges, Rule, Tiles]:
        return self._size, self._edges, self._rule, self._tiles

    @property
    def setting(self) -> str:
        """The size, edges and rule, in words."""
        space = f"{self.size}, {self.edges} edges" if self.size else "open plane"
        return f"{space}, {self._rule}"

    def __repr__(self) -> str:
        return f"<Grid {self.setting}, population {self.population:,}>"

    def _repr_png_(self) -> bytes | None:
        """How a notebook shows a grid."""
        from lifestore.display.images import thumbnail

        return thumbnail(self)


def tiles_of(grid: Grid) -> Tiles:
    return grid._tiles


def with_tiles(like: Grid, tiles: Tiles) -> Grid:
    """A grid of the same size, edges and rule with other cells, which the caller knows to fit."""
    grid = object.__new__(Grid)
    grid._size, grid._edges, grid._rule = like._size, like._edges, like._rule
    grid._tiles, grid._work, grid._origin = tiles, like._work, None
    return grid


def with_origin(like: Grid, origin: object) -> Grid:
    """An equal grid that remembers where its cells came from. No grid made from it does."""
    grid = with_tiles(like, like._tiles)
    grid._origin = origin
    return grid


def remembered_origin(grid: Grid) -> object:
    return grid._origin


def region_in(grid: Grid, region: Area | None) -> Region:
    """A region that is known to lie within a grid's world. None stands for its `frame`."""
    part = grid.frame if region is None else Region.of(region)
    if grid.size and not grid.frame.holds(part):
        raise InputError(f"The region {part} reaches outside the {grid.size} world.")
    return part


def lifted(grid: Grid, region: Area | None) -> Grid:
    """A region's cells alone on the open plane, or with no region, the grid as it is."""
    return grid if region is None else Grid(rule=grid.rule) | grid.cropped(region)


def births_and_deaths(before: Grid, after: Grid) -> tuple[int, int]:
    births = (after - before).population
    return births, before.population + births - after.population


class Diff(NamedTuple):
    """The cells that came alive, that died, and that live in both of two grids."""

    born: Grid
    died: Grid
    unchanged: Grid

    @property
    def earlier(self) -> Grid:
        return self.died | self.unchanged

    @property
    def later(self) -> Grid:
        return self.born | self.unchanged

    @property
    def bounds(self) -> Region | None:
        """The smallest region that holds the live cells of both grids, if there are any."""
        return (Grid() | self.born | self.earlier).bounds

    @property
    def frame(self) -> Region:
        """What a picture shows by default: both worlds, and all that lives in them."""
        frame = self.bounds
        for grid in self.born, self.died:
            frame = grid.frame.joined(frame) if grid.size else frame
        return frame or self.born.frame

    def cropped(self, region: Area) -> "Diff":
        alike = self.born.size == self.died.size
        part = region_in(self.born, region) if alike else Region.of(region)
        return Diff(*(with_tiles(grid, grid._tiles.cropped(part)) for grid in self))

    def _repr_png_(self) -> bytes | None:
        from lifestore.display.images import thumbnail

        return thumbnail(self)
