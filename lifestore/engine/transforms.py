"""Moving, turning and wrapping cells. Moved or turned ones are on the open plane."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

import numpy as np

from lifestore.engine import tiling, tree_transforms
from lifestore.engine.cells import Cells, as_tree, cropped, in_best_form
from lifestore.engine.geometry import Area, Ints, Location, Region, Turn
from lifestore.engine.grid import (
    AnyGrid,
    Grid,
    blank_like,
    cells_of,
    check_plain,
    grid_like,
    holds_tree,
    space_of,
    tiles_of,
)
from lifestore.engine.limits import (
    ROOM_TO_SPREAD,
    TileLimitError,
    check_bounds,
    check_tiles,
    is_small_and_far,
    tiles_can_reach,
)
from lifestore.engine.rule import CONWAY, Rule
from lifestore.engine.tiles import (
    SIDE,
    TILES_AT_ONCE,
    Tiles,
    Words,
    distinct,
    find,
    key_of,
    place_of,
    portions,
    turned_rows,
)
from lifestore.engine.tree import Tree

ZERO = Location(0, 0)


def region_alone(grid: AnyGrid, region: Area | None) -> AnyGrid:
    """A region's cells alone or, with no region, the grid as it is."""
    if region is None:
        return grid
    if grid.rule.has_b0:
        check_plain(grid, "Running a region alone")
    return _on_the_plane(grid, cells_of(grid.cropped(region)))


def near(grid: AnyGrid, part: Grid, rings: int) -> AnyGrid:
    """A grid's tiles that are within so many rings of tiles around a part of it."""
    origin = origin_for(grid) if holds_tree(grid) else ZERO
    keys, tiles = tiles_of(seen_from(part, origin)).keys, tiles_of(seen_from(grid, origin))
    for _ in range(rings if len(keys) else 0):
        keys = space_of(grid).surroundings(keys)
    return put_back(grid_like(grid, tiles.only(find(keys, tiles.keys) < len(keys))), origin)


def holding_rings(part: Grid, rings: int) -> Region:
    """A region that holds all that `near` gives. A ring may be a narrow tile and a whole one."""
    return (part.bounds or part.frame).grown(2 * SIDE * rings)


def light_cone(grid: AnyGrid, region: Region, steps: int) -> AnyGrid:
    """A grid's tiles that can affect a region within so many steps."""
    reach = region.grown(steps)
    if holds_tree(grid) and (not grid.size or grid.frame.holds(reach)):
        return grid_like(grid, cropped(cells_of(grid), reach.snapped(SIDE)))
    tiles = tiles_of(grid)
    return grid_like(grid, tiles.only(space_of(grid).distances(tiles.keys, region) <= steps))


def moved(grid: AnyGrid, dx: int, dy: int) -> AnyGrid:
    cells = cells_of(grid)
    if cells.bounds is None or dx == dy == 0:
        return _on_the_plane(grid, cells)
    x, y, width, height = cells.bounds
    check_bounds(bounds := (x + dx, y + dy, width, height))
    if isinstance(cells, Tiles) and tiles_can_reach(bounds):
        with suppress(TileLimitError):  # A moved tile may lie on four.
            return _on_the_plane(grid, _moved_tiles(cells, dx, dy))
    return _on_the_plane(grid, in_best_form(tree_transforms.moved(as_tree(cells), dx, dy)))


def _moved_tiles(tiles: Tiles, dx: int, dy: int) -> Tiles:
    # The corners are needed twice. Those of many tiles are cut again and not kept, to save memory.
    kept = list(_corners(tiles, dx, dy)) if len(tiles) <= TILES_AT_ONCE else None
    keys = distinct(*(keys for keys, _, _ in kept or _corners(tiles, dx, dy)))
    check_tiles(len(keys))
    rows = np.zeros((len(keys), SIDE), np.uint64)
    for corner_keys, lines, words in kept or _corners(tiles, dx, dy):
        rows[keys.searchsorted(corner_keys), lines] |= words
    return Tiles(keys, rows)


def at_the_origin(grid: AnyGrid) -> AnyGrid:
    """The cells of an open grid, with their top left at 0,0."""
    return moved(grid, -grid.frame.x, -grid.frame.y)


def origin_for(grid: Grid) -> Location:
    """Where to count a grid's positions from, so that tiles reach its cells.

    That is 0,0, unless the cells are far away and close together. Then it is a tile's corner beside
    them. The rule is the same everywhere, so they can be stepped and studied as seen from there.
    """
    if not grid.size and is_small_and_far(grid.bounds):
        return grid.frame.snapped(SIDE).corner
    return ZERO


def in_pieces(grid: AnyGrid) -> Iterator[AnyGrid]:
    """A grid cut up until tiles reach all of each piece from its origin. Most are one piece."""
    x, y, width, height = box = grid.frame
    if grid.size or is_small_and_far(box) or tiles_can_reach(box.grown(ROOM_TO_SPREAD)):
        yield grid
        return
    half = (width // 2, height) if width > height else (width, height // 2)
    piece = grid.cropped((x, y, *half))
    yield from in_pieces(piece)
    yield from in_pieces(grid - piece)


def seen_from(grid: AnyGrid, origin: Location) -> AnyGrid:
    """A grid with its positions counted from an origin."""
    return grid if origin == ZERO else moved(grid, -origin.x, -origin.y)


def from_one_origin(grid: Grid, *parts: Grid) -> tuple[Location, list[Grid]]:
    """The origin for a grid, and the grid and any parts of it as seen from there."""
    origin = origin_for(grid)
    return origin, [seen_from(each, origin) for each in (grid, *parts)]


def put_back(grid: AnyGrid, origin: Location) -> AnyGrid:
    """The reverse of `seen_from`."""
    return grid if origin == ZERO else moved(grid, *origin)


def _corners(tiles: Tiles, dx: int, dy: int) -> Iterator[tuple[Ints, slice, Words]]:
    """A moved tile lies on up to four. For each live part: its new key, its lines and its words."""
    (right, bits), (down, lines) = divmod(dx, SIDE), divmod(dy, SIDE)
    for part in portions(len(tiles)):
        (column, row), rows = place_of(tiles.keys[part]), tiles.rows[part]
        for east, shifted in enumerate([rows << np.uint64(bits), rows >> np.uint64(SIDE - bits)]):
            upper = slice(lines, SIDE), shifted[:, : SIDE - lines]
            lower = slice(0, lines), shifted[:, SIDE - lines :]
            for south, (new_lines, words) in enumerate([upper, lower]):
                if len(live := np.bitwise_or.reduce(words, axis=1).nonzero()[0]):
                    keys = key_of(column[live] + (right + east), row[live] + (down + south))
                    yield keys, new_lines, words[live]


def turned(grid: AnyGrid, turn: Turn) -> AnyGrid:
    cells = cells_of(grid)
    bounds = turn.of_region(cells.bounds) if cells.bounds else None
    if isinstance(cells, Tree) or not tiles_can_reach(bounds):
        return _on_the_plane(grid, in_best_form(tree_transforms.turned(as_tree(cells), turn)))
    keys = key_of(*turn.of(*place_of(cells.keys)))
    order = keys.argsort()
    return _on_the_plane(grid, Tiles(keys[order], turned_rows(cells.rows[order], turn)))


def wrapped(cells: Grid, like: AnyGrid) -> AnyGrid:
    """Cells that reach past the edges of a wrapping world by less than its size, brought inside."""
    _, _, width, height = like.frame
    inside = blank_like(like)
    for x, y in product((-width, 0, width), (-height, 0, height)):
        part = grid_like(cells, cropped(cells_of(cells), Region(x, y, width, height)))
        inside |= moved(part, -x, -y)
    return inside


def _on_the_plane(like: AnyGrid, cells: Cells) -> AnyGrid:
    return grid_like(type(like)(rule=rule_on_the_plane(like)) if like.size else like, cells)


def rule_on_the_plane(like: Grid) -> Rule:
    """For cells that are only being moved about. A B0 rule cannot go with them."""
    return CONWAY if like.rule.has_b0 else like.rule


def inverted(grid: AnyGrid) -> AnyGrid:
    """A finite world with every cell flipped."""
    _, _, width, height = grid.frame
    whole_rows = np.full(height, 0), np.arange(height), np.full(height, width)
    return grid ^ grid_like(grid, tiling.from_runs([whole_rows]))


def tile_regions(grid: Grid) -> list[Region]:
    """Small squares that together hold every live cell, however far apart those are."""
    column, row, _ = as_tree(cells_of(grid)).places()
    corners = zip((SIDE * column).tolist(), (SIDE * row).tolist(), strict=True)
    return [Region(x, y, SIDE, SIDE) for x, y in corners]
