"""Light cones: the cells that decide a region for some steps, without the rest of their world.

In HashLife a node decides its middle half for a quarter as many steps as its side. For the first
half of those steps, that middle decides its own middle, and for the second half, what it has become
does. So a node that is centred on a region splits into ever smaller and shorter cones.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from lifestore.engine import Grid, Region
from lifestore.engine.grid import tiles_of, with_tiles
from lifestore.engine.tiles import SHIFT, Tiles, key_of
from lifestore.engine.transforms import light_cone
from lifestore.native import policy
from lifestore.native.hashlife import LONGEST_CALL, FullError, NodeTable, SpareTable, Tree
from lifestore.native.threads import stop_if_abandoned

# Four tiles a side, for 64 steps.
_LOWEST_LEVEL = SHIFT + 2


class Cone(NamedTuple):
    """The cells of a `generation` that decide a region in some `numbers`, none of them earlier."""

    grid: Grid
    generation: int
    numbers: range


def split(cone: Cone, region: Region, spare: SpareTable, looks_back: bool) -> Iterator[Cone]:
    """Short cones in place of a long one, for as long as HashLife finds them cheaply.

    For one who `looks_back`, the latest come first, and those that repeat a later one are left out.
    """
    grid, generation, numbers = cone
    if allowance := policy.allowance_for_cones(grid, numbers[-1] - generation):
        table = spare.take(grid.rule)
        limit = table.spent + allowance
        try:
            for _ in range(2):  # The table may have been nearly full to begin with.
                with suppress(FullError):
                    rest = Cone(grid, generation, numbers)
                    for part in _Splitter(table, rest, region, looks_back, limit).cones():
                        yield part
                        earlier = range(numbers.start, part.numbers.start)
                        numbers = earlier if looks_back else range(part.numbers.stop, numbers.stop)
                    return
                table.clear()
        finally:
            spare.give_back(table)
    if numbers:
        yield Cone(grid, generation, numbers)


class _Splitter:
    """It gives up, as if the table were full, once that has spent up to a `limit`."""

    def __init__(
        self, table: NodeTable, whole: Cone, region: Region, looks_back: bool, limit: int
    ) -> None:
        self._table, self._whole, self._region = table, whole, region
        self._looks_back, self._limit, self._seen = looks_back, limit, set[Tree]()
        low, high = np.array(region.corner), np.add(region.corner, region.size)
        tile = (low + high + (1 << SHIFT)) >> SHIFT + 1
        reach = int(np.maximum((tile << SHIFT) - low, high - (tile << SHIFT)).max())
        self._centre = key_of(*tile)
        self._lowest = max((reach - 1).bit_length() + 2, _LOWEST_LEVEL)

    def cones(self) -> Iterator[Cone]:
        grid, generation, numbers = self._whole
        tiles, level = tiles_of(grid), (numbers.stop - 1 - generation).bit_length() + 2
        tree = self._table.tree_of(Tiles(tiles.keys - self._centre, tiles.rows))
        return self._within(self._table.padded(tree, max(level, self._lowest)), generation)

    def _within(self, tree: Tree, generation: int) -> Iterator[Cone]:
        steps, wanted = 1 << tree.level - 2, self._whole.numbers
        numbers = range(max(generation, wanted.start), min(generation + steps, wanted.stop))
        if not numbers or tree in self._seen:
            return
        if self._looks_back and numbers == range(generation, generation + steps):
            self._seen.add(tree)
        if tree.level == self._lowest:
            tiles = self._table.tiles_of(tree)
            grid = with_tiles(self._whole.grid, Tiles(tiles.keys + self._centre, tiles.rows))
            yield Cone(light_cone(grid, self._region, steps), generation, numbers)
            return
        halfway = generation + steps // 2
        for start in (halfway, generation) if self._looks_back else (generation, halfway):
            if start < numbers.stop:
                half = self._halfway(tree) if start == halfway else self._table.middle(tree)
                yield from self._within(half, start)

    def _halfway(self, tree: Tree) -> Tree:
        while self._table.spent <= self._limit:
            stop_if_abandoned()
            if later := self._table.later_middle(tree, tree.level - 3, LONGEST_CALL):
                return later
        raise FullError
