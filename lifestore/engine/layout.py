"""Which tiles a tile run can touch, and which neighbours which.

A `Layout` gives each of those tiles a number, its slot. For each slot it lists the slots around it,
so that stepping needs no search, and need not know whether it is crossing a wrapping edge.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from lifestore.engine.geometry import Edges, Ints, Region, Size
from lifestore.engine.tiles import (
    SHIFT,
    SIDE,
    Tiles,
    Words,
    bits_of,
    distinct,
    find,
    key_of,
    low_bits,
    place_of,
)

# The columns of `Layout.links`: nine slots in reading order, the last bit and row of the tile
# itself and of the tiles to its west and north, and its key.
NW, N, NE, W, SELF, E, SW, S, SE, LAST_BIT, LAST_ROW, WEST_BIT, NORTH_ROW, KEY = range(14)
LINKS = KEY + 1

_AROUND = np.array([-1, 0, 1])


@dataclass(frozen=True)
class Space:
    """A world's size and edges. An open one has no size."""

    size: Size | None
    edges: Edges

    def is_covered_by(self, keys: Ints) -> bool:
        """Whether these are all the tiles that the world has."""
        if self.size is None:
            return False
        return len(keys) == -(-self.size.width // SIDE) * -(-self.size.height // SIDE)

    def reach(self, tiles: Tiles, steps: int) -> Ints:
        """The keys of all tiles that these cells can spread to in at most 64 steps."""
        if self.is_covered_by(tiles.keys):
            return tiles.keys
        return self._around(*tiles.boxes(), steps)

    def surroundings(self, keys: Ints) -> Ints:
        """The keys of all tiles that can affect these tiles in at most 64 steps."""
        column, row = place_of(keys)
        x, y = column << SHIFT, row << SHIFT
        last_bit, last_row = self._last(column, axis=0), self._last(row, axis=1)
        return self._around(x, y, x + last_bit, y + last_row, SIDE)

    def distances(self, keys: Ints, region: Region) -> Ints:
        """At least how many steps each tile takes to affect a region, which may cross an edge."""
        gaps = []
        for axis, place in enumerate(place_of(keys)):
            # `ahead` is from the region's first cell to the tile's last. The two overlap along this
            # axis if that is from 0 to `overlap`.
            ahead = (place << SHIFT) + SIDE - 1 - region[axis]
            overlap = region.size[axis] + SIDE - 2
            if self.size and self.edges is Edges.WRAP:
                ahead %= self.size[axis]
                gaps.append(np.minimum(ahead - overlap, self.size[axis] - ahead))
            else:
                gaps.append(np.maximum(ahead - overlap, -ahead))
        farther: Ints = np.maximum(*gaps).clip(0)
        return farther

    def _around(self, left: Ints, top: Ints, right: Ints, bottom: Ints, steps: int) -> Ints:
        columns = self._touched(left - steps, left, right + steps, axis=0)
        rows = self._touched(top - steps, top, bottom + steps, axis=1)
        return distinct(key_of(columns[None], rows[:, None]))

    def _touched(self, low: Ints, own: Ints, high: Ints, axis: int) -> Ints:
        """The tiles, along one axis, that hold the positions from `low` to `high`."""
        points: Ints = np.array([low, own, high])
        if self.size is None:
            return points >> SHIFT
        extent = self.size[axis]
        if self.edges is Edges.DEAD:
            return np.clip(points, 0, extent - 1) >> SHIFT
        if extent % SIDE:  # The last tile is narrow, so both ends may lie beyond it.
            points = np.array([*points, np.maximum(low, -1), np.minimum(high, extent - 1)])
        return points % extent >> SHIFT

    def _last(self, place: Ints, axis: int) -> Ints:
        """The last bit or row that lies inside the world, for tiles at these places."""
        if self.size is None:
            return np.full_like(place, SIDE - 1)
        return np.minimum(self.size[axis] - 1 - (place << SHIFT), SIDE - 1)

    def layout(self, keys: Ints) -> "Layout":
        columns, rows = (place + _AROUND[:, None] for place in place_of(keys))
        if self.size and self.edges is Edges.WRAP:
            columns %= -(-self.size.width // SIDE)
            rows %= -(-self.size.height // SIDE)
        return Layout(keys, self._links_of(keys, columns, rows))

    def _links_of(self, keys: Ints, columns: Ints, rows: Ints) -> Ints:
        """From the three columns and the three rows of tiles around each tile."""
        slots = find(keys, key_of(columns[None], rows[:, None]).reshape(9, -1))
        west_bit, last_bit = self._last(columns[:2], axis=0)
        north_row, last_row = self._last(rows[:2], axis=1)
        return np.array([*slots, last_bit, last_row, west_bit, north_row, keys]).T.copy()


@dataclass(frozen=True)
class Layout:
    """Tiles numbered as slots. One slot past the last, always empty, stands for all the rest.

    In a world that is stepped whole, so many `border_slots` follow that one. Each of the `copies`
    is the address of a cell in them, and of the cell that it copies. Addresses count bits.
    """

    keys: Ints
    links: Ints
    border_slots: int = 0
    copies: Ints = field(default_factory=lambda: np.zeros((0, 2), np.int64))

    @property
    def all_slots(self) -> int:
        return len(self.keys) + 1 + self.border_slots

    @cached_property
    def gather(self) -> Ints:
        """Where to find each slot's 66 rows, those above and below included: west, own, east."""
        links, slots = self.links.T, np.arange(len(self.keys))
        lines = np.arange(-1, SIDE + 1).clip(0, SIDE - 1)
        index: Ints = (links[W : E + 1, :, None] << SHIFT) + lines
        index[:, :, 0] = (links[NW : NE + 1] << SHIFT) + links[NORTH_ROW]
        index[:, slots, links[LAST_ROW] + 2] = links[SW : SE + 1] << SHIFT
        return index

    @cached_property
    def edge_bits(self) -> Words:
        """For each slot, the last bit of the tile to its west, and then its own."""
        return self.links.view(np.uint64).T[[WEST_BIT, LAST_BIT], :, None]

    @cached_property
    def inside(self) -> Words:
        """For each slot, the bits of its rows that lie inside the world."""
        across, down = (low_bits(self.links[:, last] + 1) for last in (LAST_BIT, LAST_ROW))
        return across[:, None] * bits_of(down)
