"""Studying cells that lie too far apart for tiles, by closing up the empty space between them.

Nothing travels faster than a cell a step. So for a given number of steps, a wide empty band of rows
or columns may as well be narrower, as long as nothing can cross half of it. The squeezed grid is
stepped and studied like any other, and what is found there is then put back in its true place.
"""

from typing import Generic

import numpy as np

from lifestore.engine import limits, tree_making
from lifestore.engine.cells import as_tree, in_best_form
from lifestore.engine.geometry import Ints
from lifestore.engine.grid import AnyGrid, cells_of, grid_like, tiles_of
from lifestore.engine.tiles import SIDE, Tiles, key_of, place_of


class Squeezed(Generic[AnyGrid]):
    """A `grid` that does for so many steps what another does. Near 0,0, it is that one itself."""

    def __init__(self, grid: AnyGrid, steps: int) -> None:
        self.grid = grid
        self._axes: tuple[_Axis, _Axis] | None = None
        cells = cells_of(grid)
        is_near = limits.tiles_can_reach(grid.frame.grown(steps))
        if is_near or grid.size or grid.is_empty or cells.tile_count > limits.MAX_TILES:
            return
        column, row, _ = as_tree(cells).places()
        self._axes = _Axis(column, steps), _Axis(row, steps)
        self.grid = self.part(grid)

    def part(self, cells: AnyGrid) -> AnyGrid:
        """Some of the true grid's cells, as they lie in the squeezed one."""
        if not self._axes:
            return cells
        tree, (across, down) = as_tree(cells_of(cells)), self._axes
        column, row, number = tree.places()
        keys = key_of(across.squeezed(column), down.squeezed(row))
        return grid_like(cells, Tiles(keys, tree.tiles[number]))

    def true_cells(self, x: Ints, y: Ints) -> tuple[Ints, Ints]:
        """Where some cells of the squeezed grid, or of those steps, really are."""
        if not self._axes:
            return x, y
        across, down = self._axes
        return x + SIDE * across.shift(x // SIDE), y + SIDE * down.shift(y // SIDE)

    def true_grid(self, later: AnyGrid) -> AnyGrid:
        """The grid that a later one of the squeezed grid stands for."""
        if not self._axes or later.is_empty:
            return later
        tiles, (across, down) = tiles_of(later), self._axes
        column, row = place_of(tiles.keys)
        column, row = column + across.shift(column), row + down.shift(row)
        return grid_like(later, in_best_form(tree_making.of_tiles(column, row, tiles.rows)))


class _Axis:
    """The columns, or the rows, of tiles that are not empty: as they are, and as squeezed."""

    def __init__(self, places: Ints, steps: int) -> None:
        # The tiles to spare keep cells on either side of a gap from seeming to be neighbours.
        self._half_gap = steps // SIDE + 3
        self._true = np.unique(places)
        gaps = np.diff(self._true, prepend=self._true[0])
        self._squeezed = np.minimum(gaps, 2 * self._half_gap).cumsum()

    def squeezed(self, places: Ints) -> Ints:
        return self._squeezed[self._true.searchsorted(places)]

    def shift(self, places: Ints) -> Ints:
        """How far each squeezed place is from its true one, going by the nearer side of a gap."""
        beside = self._squeezed.searchsorted(places + self._half_gap, "right") - 1
        shifts: Ints = (self._true - self._squeezed)[beside]
        return shifts
