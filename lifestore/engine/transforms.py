"""Moving, turning and wrapping cells. But for `wrapped`, each gives them on the open plane."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from lifestore.engine.geometry import Area, Ints, Region, Turn
from lifestore.engine.grid import AnyGrid, Grid, space_of, tiles_of, with_tiles
from lifestore.engine.limits import check_bounds, check_tiles
from lifestore.engine.tiles import (
    EMPTY,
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


def lifted(grid: AnyGrid, region: Area | None) -> AnyGrid:
    """A region's cells alone or, with no region, the grid as it is."""
    return grid if region is None else _on_the_plane(grid, tiles_of(grid.cropped(region)))


def near(grid: AnyGrid, part: Grid, rings: int) -> AnyGrid:
    """A grid's tiles that are within so many rings of tiles around a part of it."""
    keys, tiles = tiles_of(part).keys, tiles_of(grid)
    for _ in range(rings if len(keys) else 0):
        keys = space_of(grid).surroundings(keys)
    return with_tiles(grid, tiles.only(find(keys, tiles.keys) < len(keys)))


def holding_rings(part: Grid, rings: int) -> Region:
    """A region that holds all that `near` gives. A ring may be a narrow tile and a whole one."""
    return (part.bounds or part.frame).grown(2 * SIDE * rings)


def light_cone(grid: AnyGrid, region: Region, steps: int) -> AnyGrid:
    """A grid's tiles that can affect a region within so many steps."""
    tiles = tiles_of(grid)
    return with_tiles(grid, tiles.only(space_of(grid).distances(tiles.keys, region) <= steps))


def moved(grid: AnyGrid, dx: int, dy: int) -> AnyGrid:
    tiles = tiles_of(grid)
    if tiles.bounds is None or dx == dy == 0:
        return _on_the_plane(grid, tiles)
    x, y, width, height = tiles.bounds
    check_bounds((x + dx, y + dy, width, height))
    # The corners are needed twice. Those of many tiles are cut again and not kept, to save memory.
    kept = list(_corners(tiles, dx, dy)) if len(tiles) <= TILES_AT_ONCE else None
    keys = distinct(*(keys for keys, _, _ in kept or _corners(tiles, dx, dy)))
    check_tiles(len(keys))
    rows = np.zeros((len(keys), SIDE), np.uint64)
    for corner_keys, lines, words in kept or _corners(tiles, dx, dy):
        rows[keys.searchsorted(corner_keys), lines] |= words
    return _on_the_plane(grid, Tiles(keys, rows))


def at_the_origin(grid: AnyGrid) -> AnyGrid:
    """The cells of an open grid, with their top left at 0,0."""
    return moved(grid, -grid.frame.x, -grid.frame.y)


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
    tiles = tiles_of(grid)
    keys = key_of(*turn.of(*place_of(tiles.keys)))
    order = keys.argsort()
    return _on_the_plane(grid, Tiles(keys[order], turned_rows(tiles.rows[order], turn)))


def wrapped(cells: Grid, like: AnyGrid) -> AnyGrid:
    """Cells that reach past the edges of a wrapping world by less than its size, brought inside."""
    _, _, width, height = like.frame
    inside = EMPTY
    for x, y in product((-width, 0, width), (-height, 0, height)):
        part = with_tiles(cells, tiles_of(cells).cropped(Region(x, y, width, height)))
        inside |= tiles_of(moved(part, -x, -y))
    return with_tiles(like, inside)


def _on_the_plane(like: AnyGrid, tiles: Tiles) -> AnyGrid:
    return with_tiles(type(like)(rule=like.rule) if like.size else like, tiles)
