"""Each different neighbourhood of a grid once, so that a search does not grow with the copies.

What happens in a tile for some steps depends only on the tiles around it. Together they are a
*page*. A gun's stream of any length has only a few hundred different pages. An atlas lays them in a
row, as a small grid that can be stepped and searched like any other. What is found in the middle
tile of a page is then in every place that has that page.
"""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from lifestore.engine import limits
from lifestore.engine.cells import as_tree
from lifestore.engine.geometry import Ints
from lifestore.engine.grid import Grid, cells_of, grid_like
from lifestore.engine.tiles import SIDE, Tiles, key_of
from lifestore.engine.tree import Nodes, distinct_rows, side_by_side
from lifestore.errors import Advice, Keyword, LimitError

# A list of more places would take over a gigabyte.
MAX_COPIES = 4_000_000

_TAKE_A_REGION = Advice("Search a part with {}.", Keyword("region"))


def margin_for(reach: int) -> int:
    """The least margin of whole tiles that is wider than a reach."""
    return (reach // SIDE + 1) * SIDE


class Atlas:
    """The pages of a grid on the open plane. Each has a `margin` of tiles round its middle."""

    def __init__(self, grid: Grid, margin: int) -> None:
        rings = margin // SIDE
        tree = as_tree(cells_of(grid))
        # The root must also hold the empty tiles that have a live one on their page.
        tree = tree.padded(max(tree.height, rings.bit_length() + 1) + 1)
        self._like, self._tiles, self._rings = grid, tree.tiles, rings
        self._width = width = 2 * rings + 1
        # Larger squares have pages too. Page 0 is empty space, and page 1 is that of the root.
        pages = np.zeros((2, width, width), np.int32)
        pages[1, rings, rings] = tree.root
        # From the root down: for each page, the pages of the four quarters of its middle square.
        self._levels: list[Nodes] = []
        for nodes in reversed(tree.levels):
            quarters = side_by_side(nodes[pages].reshape(*pages.shape, 2, 2))
            needed = quarters[:, rings : rings + width + 1, rings : rings + width + 1]
            windows = sliding_window_view(needed, (width, width), axis=(1, 2))
            pages, numbers = distinct_rows(windows.reshape(-1, width * width))
            pages = pages.reshape(-1, width, width)
            limits.check_tree(nodes=int(np.count_nonzero(pages)))
            self._levels.append(numbers.reshape(-1, 4))
        self._pages = pages

    @property
    def tile_count(self) -> int:
        return int(np.count_nonzero(self._pages))

    def laid_out(self) -> Grid:
        """The pages in a row from 0,0. Only what their rings decide is true as it is stepped."""
        limits.check_tiles(self.tile_count, _TAKE_A_REGION)
        numbers = side_by_side(self._pages[None])
        row, column = numbers.nonzero()
        return grid_like(self._like, Tiles(key_of(column, row), self._tiles[numbers[row, column]]))

    def copies(self, x: Ints, y: Ints) -> tuple[Ints, Ints, Ints]:
        """Where some cells of the row of pages are in the grid: each copy's cell, x and y.

        A cell outside the middle tile of its page has no copies.
        """
        page, x = np.divmod(x, self._width * SIDE)
        x, y = x - self._rings * SIDE, y - self._rings * SIDE
        is_on_a_page = (page > 0) & (page < len(self._pages))
        cells = np.flatnonzero(is_on_a_page & (x // SIDE == 0) & (y // SIDE == 0))
        cells = cells[page[cells].argsort()]
        counts = np.bincount(page[cells], minlength=len(self._pages))
        pages, left, top = self._places(counts)
        # Each place is repeated for each cell of its page.
        repeats = counts[pages]
        first_cell, first_copy = (counts.cumsum() - counts)[pages], repeats.cumsum() - repeats
        cell = cells[np.arange(repeats.sum()) + (first_cell - first_copy).repeat(repeats)]
        return cell, left.repeat(repeats) + x[cell], top.repeat(repeats) + y[cell]

    def occurrences(self, boxes: Ints, first_x: Ints, reach: int) -> NDArray[np.object_]:
        """How often each of some groups of cells in the row of pages is in the grid.

        A box is a group's least x and y, and then its greatest. `first_x` is of the first cell in
        its top row. A group counts only on the page whose middle tile has that cell, and only if
        all that is within a `reach` of it is on the page. Counts may pass 64 bits.
        """
        times = np.array([0, 1], object)
        for quarters in self._levels:
            below = np.zeros(quarters.max() + 1, object)
            np.add.at(below, quarters.ravel(), times.repeat(4))
            times = below
        side = self._width * SIDE
        page, x = np.divmod(first_x, side)
        on_page = boxes - np.outer(page, (side, 0, side, 0))
        starts_in_middle = (x // SIDE == self._rings) & (on_page[:, 1] // SIDE == self._rings)
        is_clear_of_rim = ((on_page >= reach) & (on_page < side - reach)).all(axis=1)
        return np.where(starts_in_middle & is_clear_of_rim, times[page], 0)

    def _places(self, counts: Ints) -> tuple[Ints, Ints, Ints]:
        """The page, the x and the y of every tile whose page has a count of cells."""
        totals: list[NDArray[Any]] = [counts.astype(float)]  # They may pass any integer's range.
        for quarters in reversed(self._levels):
            totals.append(totals[-1][quarters].sum(axis=1))
        if totals.pop()[1:].sum() > MAX_COPIES:
            raise LimitError(
                f"It is in too many places to list: over {MAX_COPIES:,} in one generation.",
                _TAKE_A_REGION,
            )
        page: NDArray[Any] = np.ones(1, np.int32)
        column = row = np.zeros(1, np.int64)
        for quarters in self._levels:
            below = quarters[page].ravel()
            kept = np.flatnonzero(totals.pop()[below])
            page, parent, is_east, is_south = below[kept], kept >> 2, kept & 1, kept >> 1 & 1
            column, row = 2 * column[parent] + is_east, 2 * row[parent] + is_south
        middle = 1 << len(self._levels) - 1
        return page, (column - middle) * SIDE, (row - middle) * SIDE
