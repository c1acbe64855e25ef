"""Cells at one moment, and the size, edges and rule that say what happens next."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lifestore.engine import building, stepping
from lifestore.engine.geometry import Area, Edges, Location, Pair, Region, Size
from lifestore.engine.layout import Space
from lifestore.engine.limits import check_array, check_count
from lifestore.engine.reel import Reel
from lifestore.engine.rule import CONWAY, Rule
from lifestore.engine.tiles import Tiles
from lifestore.errors import InputError

_NOTEBOOK_PIXELS = 512


class Grid:
    """An immutable set of live cells. With a size it wraps by default; without, it is open."""

    __slots__ = ("_rule", "_space", "_tiles")

    def __init__(
        self,
        size: Pair | None = None,
        cells: Iterable[Pair] = (),
        *,
        edges: Edges | str | None = None,
        rule: Rule | str = CONWAY,
    ) -> None:
        edges = Edges(edges or (Edges.OPEN if size is None else Edges.WRAP))
        if edges is Edges.OPEN and size is not None:
            raise InputError(
                "An open world is endless, so it takes no size. Leave one of them out."
            )
        if edges is not Edges.OPEN and size is None:
            raise InputError(f"A world with {edges} edges needs a size, such as 80x50.")
        self._space = Space(None if size is None else Size.of(size), edges)
        self._rule = Rule.of(rule)
        self._tiles = self._tiles_of(cells)

    @classmethod
    def from_numpy(
        cls, array: ArrayLike, *, edges: Edges | str = Edges.WRAP, rule: Rule | str = CONWAY
    ) -> "Grid":
        """The grid of a [y, x] array of zeros and ones."""
        cells = np.asarray(array)
        if cells.ndim != 2:
            raise InputError(f"A grid needs an array of 2 dimensions, but got {cells.ndim}.")
        if cells.dtype.kind not in "biuf" or not ((cells == 0) | (cells == 1)).all():
            raise InputError("A grid needs an array of only 0 and 1, or of False and True.")
        size = None if edges == Edges.OPEN else (cells.shape[1], cells.shape[0])
        return cls(size, edges=edges, rule=rule).holding(building.from_bands([cells]))

    @property
    def size(self) -> Size | None:
        return self._space.size

    @property
    def edges(self) -> Edges:
        return self._space.edges

    @property
    def rule(self) -> Rule:
        return self._rule

    @property
    def tiles(self) -> Tiles:
        return self._tiles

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
        born, died = self._tiles_of(alive), self._tiles_of(dead)
        if both := self.holding(born - (born - died)).cells:
            raise InputError(f"The cell {both[0]} cannot be both set and cleared.")
        return self.holding((self._tiles | born) - died)

    def part(self, region: Area | None) -> Region:
        """A region that is known to lie within the world. None stands for the `frame`."""
        part = self.frame if region is None else Region.of(region)
        if self.size and not self.frame.holds(part):
            raise InputError(f"The region {part} reaches outside the {self.size} world.")
        return part

    def cropped(self, region: Area) -> "Grid":
        """This grid with every cell outside a region dead."""
        return self.holding(self._tiles.cropped(self.part(region)))

    def step(self, steps: int = 1) -> "Grid":
        """The grid so many generations later."""
        return self.holding(
            stepping.advance(
                self._space, self._rule, self._tiles, check_count(steps, "The number of steps")
            )
        )

    def diff(self, later: "Grid") -> "Diff":
        """What changes from this grid to another."""
        born, died = later.tiles - self._tiles, self._tiles - later.tiles
        return Diff(later.holding(born), self.holding(died), later.holding(later.tiles - born))

    def to_numpy(self, region: Area | None = None) -> NDArray[np.uint8]:
        """A [y, x] array of zeros and ones, of a region or else of the `frame`."""
        frame = self.part(region)
        check_array(frame.area)
        return np.ascontiguousarray(self._tiles.counts(frame))

    def holding(self, tiles: Tiles) -> "Grid":
        """A grid like this one with other cells, which the caller knows to fit."""
        grid = object.__new__(Grid)
        grid._space, grid._rule, grid._tiles = self._space, self._rule, tiles
        return grid

    def reels(self, steps: int) -> Iterator[Reel]:
        """Each of the next generations, in bulk."""
        return stepping.record(self._space, self._rule, self._tiles, steps)

    def _tiles_of(self, cells: Iterable[Pair]) -> Tiles:
        listed = cells if isinstance(cells, Grid) else list(cells)
        with suppress(ValueError):  # Many cells are checked in bulk, and one by one only if wrong.
            tiles = listed.tiles if isinstance(listed, Grid) else building.from_cells(listed)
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

    def _identity(self) -> tuple[Space, Rule, Tiles]:
        return self._space, self._rule, self._tiles

    @property
    def setting(self) -> str:
        """The size, edges and rule, in words."""
        space = f"{self.size}, {self.edges} edges" if self.size else "open plane"
        return f"{space}, {self._rule}"

    def __repr__(self) -> str:
        return f"<Grid {self.setting}, population {self.population:,}>"

    def _repr_png_(self) -> bytes | None:
        """How a notebook shows a grid."""
        from PIL import Image

        scale = self.frame.scale_to_fit(Size(_NOTEBOOK_PIXELS, _NOTEBOOK_PIXELS))
        live = self._tiles.counts(self.frame.snapped(scale), scale) > 0
        zoom = min(16, max(1, _NOTEBOOK_PIXELS // max(live.shape)))
        shades = np.where(live, 30, 235).astype(np.uint8).repeat(zoom, 0).repeat(zoom, 1)
        return Image.fromarray(shades)._repr_png_()


class Diff(NamedTuple):
    """The cells that came alive, that died, and that live in both of two grids."""

    born: Grid
    died: Grid
    unchanged: Grid

    @property
    def earlier(self) -> Grid:
        return self.died.holding(self.died.tiles | self.unchanged.tiles)

    @property
    def later(self) -> Grid:
        return self.born.holding(self.born.tiles | self.unchanged.tiles)

    @property
    def bounds(self) -> Region | None:
        """The smallest region that holds the live cells of both grids, if there are any."""
        return (self.born.tiles | self.earlier.tiles).bounds

    @property
    def frame(self) -> Region:
        """What a picture shows by default: both worlds, and all that lives in them."""
        frame = self.bounds
        for grid in self.born, self.died:
            frame = grid.frame.joined(frame) if grid.size else frame
        return frame or self.born.frame

    def cropped(self, region: Area) -> "Diff":
        part = self.born.part(region) if self.born.size == self.died.size else Region.of(region)
        return Diff(*(grid.holding(grid.tiles.cropped(part)) for grid in self))
