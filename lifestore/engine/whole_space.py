"""A finite world that is stepped whole: one on a surface that is not plain, or under a B0 rule.

Elsewhere, empty space stays empty and a cell affects only those near it, so most tiles can be left
out. Here neither need hold. So every tile takes part in every run, and counts as near every region.
Around them lies a ring of border tiles. They are never stepped, but before each step, the cells
just outside the world are copied into them from those that they are joined to.
"""

from dataclasses import dataclass

import numpy as np

from lifestore.engine.geometry import Ints, Region, Size
from lifestore.engine.layout import NW, SE, Layout, Space
from lifestore.engine.surfaces import Surface
from lifestore.engine.tiles import SHIFT, SIDE, Tiles, key_of, place_of

_AROUND = np.array([-1, 0, 1])


@dataclass(frozen=True)
class WholeSpace(Space):
    size: Size
    surface: Surface

    @property
    def _tiles(self) -> Size:
        """How many tiles the world has, across and down."""
        return Size(*(-(-side // SIDE) for side in self.size))

    def _all_keys(self) -> Ints:
        across, down = self._tiles
        return key_of(np.arange(across), np.arange(down)[:, None]).ravel()

    def reach(self, tiles: Tiles, steps: int) -> Ints:
        return self._all_keys()

    def surroundings(self, keys: Ints) -> Ints:
        return self._all_keys()

    def distances(self, keys: Ints, region: Region) -> Ints:
        return np.zeros_like(keys)

    def layout(self, keys: Ints) -> Layout:
        """The keys are those of all its tiles."""
        slots = self._slots()
        columns, rows = (place + _AROUND[:, None] for place in place_of(keys))
        links = self._links_of(keys, columns, rows)
        links[:, NW : SE + 1] = slots[rows[:, None] + 1, columns[None] + 1].reshape(9, -1).T
        return Layout(keys, links, slots.size - len(keys), self._copies(slots))

    def _slots(self) -> Ints:
        """The slot of each tile, by row and column from -1. The border's follow the empty one."""
        across, down = self._tiles
        slots = np.full((down + 2, across + 2), -1)
        slots[1:-1, 1:-1] = np.arange(across * down).reshape(down, across)
        slots[slots < 0] = np.arange(across * down, slots.size) + 1
        return slots

    def _copies(self, slots: Ints) -> Ints:
        """For each cell around the world, its own address and that of the cell that it copies."""
        width, height = self.size
        along, up = np.arange(-1, width + 1), np.arange(height)
        x = np.concatenate([along, along, np.full(height, -1), np.full(height, width)])
        y = np.concatenate([np.full(width + 2, -1), np.full(width + 2, height), up, up])
        source_x, source_y, exists = self.surface.inside(self.size, x, y)
        # The last tile may be narrow. What lies past it still starts a tile of its own.
        x[x == width], y[y == height] = (count * SIDE for count in self._tiles)

        def address(x: Ints, y: Ints) -> Ints:
            slot = slots[(y >> SHIFT) + 1, (x >> SHIFT) + 1]
            return (slot * SIDE + y % SIDE) * SIDE + x % SIDE

        return np.column_stack([address(x, y), address(source_x, source_y)])[exists]
