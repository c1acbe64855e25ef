"""Which world a pattern's cells get, and where in it they go. docs/placing.md has the rules."""

from lifestore.engine import CONWAY, Edges, Grid, Location, Pair, Region, Rule, Size, transforms
from lifestore.engine.grid import torus_of
from lifestore.engine.surfaces import Surface
from lifestore.errors import NO_ADVICE, Advice, InputError, Keyword
from lifestore.formats.classics import classic_of
from lifestore.formats.pattern_details import Details, Zero
from lifestore.formats.world_options import WorldOptions


def placed(cells: Grid, details: Details, asked: WorldOptions, rule: Rule, at: Pair | None) -> Grid:
    size, edges = _size_and_edges(cells, details, asked, rule)
    grid = Grid(size, edges=edges, rule=rule)
    grid |= _moved_into(grid, cells, details, at)
    return transforms.inverted(grid) if details.is_inverted and rule.has_b0 else grid


def _size_and_edges(
    cells: Grid, details: Details, asked: WorldOptions, rule: Rule
) -> tuple[Size | None, Surface | None]:
    """Those that are asked for, and else the pattern's own, as far as they go together."""
    stated = details.stated
    is_left_to_pattern = rule == CONWAY and not (asked.size or asked.edges)
    if asked.edges is Edges.OPEN or (is_left_to_pattern and classic_typed(cells, details)):
        size = asked.size
    else:
        size = asked.size or stated.size
    if size and stated.edges is Edges.OPEN:  # A world with a size cannot keep those.
        return size, asked.surface
    return size, asked.surface or stated.surface


def classic_typed(cells: Grid, details: Details) -> str | None:
    """The name of the classic that a typed grid shows, if it shows that and no more.

    Whoever types a glider with no dead margin means a glider, and not a world of 3x3.
    """
    return classic_of(cells) if details.is_size_assumed and cells.bounds == details.box else None


def _moved_into(grid: Grid, cells: Grid, details: Details, at: Pair | None) -> Grid:
    """The cells at their place in a grid. They are refused if they do not fit."""
    box = details.box
    corner = details.position if at is None else Location.of(at)
    if grid.size is None or details.zero:
        moved = transforms.moved(cells, corner.x - box.x, corner.y - box.y)
        zero = details.zero if at is None else Zero.TOP_LEFT
        return as_listed(moved, zero, grid.size, _advice_to_move_into(grid, cells, box))

    def fits(box: Region) -> bool:
        return grid.frame.holds(Region(0, 0, *box.size))

    # A header may claim more room than the cells need.
    if details.stated.size is None and not fits(box):
        box = cells.bounds or Region(0, 0, 1, 1)
    if not fits(box):
        raise InputError(
            f"The pattern is {box.size}, which does not fit in a world of {grid.size}."
        )
    if at is None and grid.size != details.stated.size:
        corner = centred(box.size, grid.size)
    moved = transforms.moved(cells, corner.x - box.x, corner.y - box.y)
    if not grid.frame.holds(moved.bounds):
        seam = " Only a stamp may lie across the seam." if torus_of(grid) else ""
        raise InputError(
            f"The pattern is {box.size}, so at {corner} it does not fit in a world of "
            f"{grid.size}.{seam}"
        )
    return moved


def _advice_to_move_into(grid: Grid, cells: Grid, box: Region) -> Advice:
    """There is none unless the cells would fit with their box at the top left."""
    if grid.size and Region(*box.corner, *grid.size).holds(cells.bounds):
        return Advice("To move all the cells inside, give {}.", Keyword("at", (0, 0)))
    return NO_ADVICE


def as_listed(
    cells: Grid, zero: Zero | None, size: Size | None, advice: Advice = NO_ADVICE
) -> Grid:
    """Move a list's cells so that they count from a world's top left. Refuse any outside it."""
    if size is None:
        return cells
    world = world_from(zero, size)
    if not world.holds(cells.bounds):
        outside = Location(*next(iter(cells - cells.cropped(world))))
        last = Location(world.x + size.width - 1, world.y + size.height - 1)
        counted = ", counted from its middle" if zero is Zero.MIDDLE else ""
        raise InputError(
            f"The cell {outside} is outside the {size} world, "
            f"which goes from {world.corner} to {last}{counted}.",
            advice,
        )
    return transforms.moved(cells, -world.x, -world.y)


def world_from(zero: Zero | None, size: Size) -> Region:
    """The region that a finite world covers, when positions count from this zero."""
    if zero is Zero.MIDDLE:
        return Region(-(size.width // 2), -(size.height // 2), *size)
    return Region(0, 0, *size)


def centred(box: Size, world: Size) -> Location:
    """Where Golly puts a box in a finite world."""
    return Location(world.width // 2 - box.width // 2, world.height // 2 - box.height // 2)
