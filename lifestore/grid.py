"""The public `Grid` and `Diff`. What is slow to import is imported when it is first used."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, Self, SupportsIndex, cast

from lifestore import engine
from lifestore.analysis.fate import LOOK_AHEAD
from lifestore.engine import Area, Region, Size
from lifestore.engine.cells import cropped
from lifestore.engine.checks import check_count, check_type
from lifestore.engine.grid import cells_of, check_plain, grid_like, region_in
from lifestore.engine.limits import check_tiles
from lifestore.errors import Advice
from lifestore.history.origin import Origin, Symbols
from lifestore.members import redirecting, refusing
from lifestore.native.stepper import Stepper

if TYPE_CHECKING:
    from lifestore.analysis.fate.census import Census
    from lifestore.analysis.fate.identity import Identity
    from lifestore.analysis.fate.look_ahead import Fate
    from lifestore.analysis.objects.placed_objects import PlacedObject

SEARCH_SECONDS = 60
# The largest picture that `print` gives. It is fixed, so that a program prints the same anywhere.
_SCREEN = Size(80, 50)


@redirecting(
    evolve="grid.step(steps)",
    run="grid.step(steps)",
    show="print(grid)",
    render="lifestore.render(grid)",
    save="lifestore.save(grid, file)",
    to_rle="lifestore.render(grid, 'rle')",
    width="grid.frame.width",
    height="grid.frame.height",
    shape="grid.to_numpy().shape",
    place="Pattern.of(grid).place",
    rotate="Pattern.of(grid).rotated(degrees)",
    flip="Pattern.of(grid).flipped(axis)",
    bounding_box="grid.bounds",
)
@refusing(length="grid.population", index="grid.is_alive((x, y))")
class Grid(engine.Grid):
    """An immutable set of live cells. With a size it wraps by default; without, it is open."""

    # The origin says which pattern a grid was placed from, so that a world can record it.
    # Grids that are computed from this one have none.
    __slots__ = ("_origin",)
    _origin: Origin

    def step(self, steps: SupportsIndex = 1) -> Self:
        """The grid so many generations later."""
        return Stepper().step(self, check_count(steps, "The number of steps"))

    def predecessor(
        self, steps: SupportsIndex = 1, seconds: float = SEARCH_SECONDS, *, smallest: bool = False
    ) -> Self | None:
        """A grid that becomes this one in so many steps, or None if there is provably none.

        With `smallest`, it has the fewest cells that are found in the time. A search that has to
        give up with none raises `LimitError`.
        """
        from lifestore.analysis.predecessors.request import predecessor

        found = predecessor(self, steps, seconds, bool(smallest))
        return found.grid if found else None

    def fate(self, limit: SupportsIndex = LOOK_AHEAD) -> "Fate[Grid]":
        """What becomes of this grid within so many generations."""
        from lifestore.analysis.fate.look_ahead import of_grid

        return public_fate(of_grid(self, limit))

    def identify(
        self, limit: SupportsIndex = LOOK_AHEAD, *, period: SupportsIndex | None = None
    ) -> "Identity":
        """What this grid is: its kind, period, speed, apgcode and name.

        A `period` is tested by one jump, in place of the search up to the `limit`.
        """
        from lifestore.analysis.fate.identity import by_period, identify

        return identify(self, self.fate(limit)) if period is None else by_period(self, period)

    def census(self, limit: SupportsIndex = LOOK_AHEAD) -> "Census[Grid]":
        """The objects that are left once this grid has settled."""
        from lifestore.analysis.fate.census import check_countable, of_fate

        check_countable(self)
        return of_fate(self.fate(limit))

    def objects(self) -> "list[PlacedObject]":
        """The objects that are in this grid now, each in its place, and any other cells."""
        from lifestore.analysis.objects.placed_objects import contents_of

        take_a_part = Advice("To study a part alone, use `Grid(cells=grid.cropped(region))`.")
        check_plain(self, "Telling objects apart", take_a_part)
        check_tiles(cells_of(self).tile_count, take_a_part)
        return contents_of(self, 1, Stepper()).placed(self)

    def diff(self, later: "Grid") -> "Diff":
        """What changes from this grid to another."""
        check_type(later, Grid, "A grid is compared with another Grid, such as `world[3].grid`")
        born = later - self
        return Diff(born, self - later, later - born)

    def __str__(self) -> str:
        return small_picture(self, Symbols()) or repr(self)

    def _repr_png_(self) -> bytes | None:
        """How a notebook shows a grid."""
        from lifestore.display.images import thumbnail

        return thumbnail(self, self.frame)


def small_picture(grid: Grid, symbols: Symbols) -> str | None:
    """A grid's rows, if it has any and they fit a screen."""
    width, height = grid.frame.size
    if width > _SCREEN.width or height > _SCREEN.height or not (grid.size or grid.bounds):
        return None
    signs = symbols.dead, symbols.alive
    return "\n".join("".join(signs[cell] for cell in row) for row in grid.to_numpy().tolist())


def public(grid: engine.Grid, origin: Origin | None = None) -> Grid:
    """One of the engine's grids, as it is handed to users."""
    own = object.__new__(Grid)
    own._size, own._surface = grid._size, grid._surface
    own._rule, own._cells = grid._rule, grid._cells
    if origin:
        own._origin = origin
    return own


def origin_in(grid: engine.Grid) -> Origin | None:
    return getattr(grid, "_origin", None)


def public_fate(fate: "Fate[engine.Grid]") -> "Fate[Grid]":
    return cast("Fate[Grid]", replace(fate, grid=public(fate.grid)))


class Diff(NamedTuple):
    """The cells that came alive, that died, and that live in both of two grids."""

    born: Grid
    died: Grid
    unchanged: Grid

    def _repr_png_(self) -> bytes | None:
        from lifestore.display.images import thumbnail

        return thumbnail(self, diff_frame(self))


def diff_bounds(diff: Diff) -> Region | None:
    """The smallest region that holds the live cells of both grids, if there are any."""
    return Region.around(grid.bounds for grid in diff)


def diff_frame(diff: Diff) -> Region:
    """What a picture shows by default: both worlds, and all that lives in them."""
    worlds = [grid.frame for grid in (diff.born, diff.died) if grid.size]
    return Region.around([diff_bounds(diff), *worlds]) or diff.born.frame


def cropped_diff(diff: Diff, region: Area) -> Diff:
    is_one_size = diff.born.size == diff.died.size
    part = region_in(diff.born, region) if is_one_size else Region.of(region)
    return Diff(*(grid_like(grid, cropped(cells_of(grid), part)) for grid in diff))
