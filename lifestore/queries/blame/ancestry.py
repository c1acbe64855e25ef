"""The clusters of consecutive generations, and which each came from, near some cells only.

In one generation, a cluster is live cells that are linked by being at most 2 apart. All the live
neighbours of a cell are in one cluster, so each cell comes from just one of a step before.
"""

from collections.abc import Collection

import numpy as np

from lifestore.analysis.objects import components
from lifestore.analysis.objects.clusters import linked, linked_to, over_the_seams, unwrapped
from lifestore.analysis.objects.matching import are_alive
from lifestore.engine import Grid, Ints, arrays
from lifestore.engine.frames import Frames
from lifestore.engine.geometry import REACH
from lifestore.engine.transforms import near


class Ancestry:
    """The clusters of a stack that may lead to some `seeds`, which live in its last generation.

    It looks so many `rings` of tiles around them.
    """

    def __init__(self, frames: Frames, seeds: Grid, rings: int) -> None:
        self._like, self._last = frames.like, len(frames) - 1
        area, rim = _area(frames, seeds, rings)
        level, x, y = frames.cells_within(area)
        self._x, self._y = x, y
        cell, *axes = over_the_seams(frames.like, x, y)
        self._points = points = components.Points(level[cell], *axes[::-1])
        self._cluster = cluster = linked(points, cell, len(x))
        count = int(cluster.max()) + 1

        self._whole = x.copy(), y.copy()
        if len(by_seam := np.flatnonzero(np.isin(cluster, cluster[cell[len(x) :]]))):
            group = np.unique(cluster[by_seam], return_inverse=True)[1]
            segments = unwrapped(frames.like, group, x[by_seam], y[by_seam])
            self._whole[0][by_seam], self._whole[1][by_seam] = segments
        self._order, sizes = cluster.argsort(kind="stable"), np.bincount(cluster)
        self._cuts = np.append(0, sizes.cumsum())
        self.shape: list[int] = components.shapes(cluster, *self._whole, count)[0].tolist()
        self.population: list[int] = sizes.tolist()
        self._on_rim = set() if rim.is_empty else set(cluster[are_alive(rim, x, y)].tolist())

        later, earlier = _descents(points, cluster[cell], count)
        self._earlier: list[int] = earlier[np.lexsort((-sizes[earlier], later))].tolist()
        self._firsts: list[int] = later.searchsorted(np.arange(count + 1)).tolist()

    def before(self, cluster: int) -> list[int]:
        """The clusters that one came from, the largest first."""
        return self._earlier[self._firsts[cluster] : self._firsts[cluster + 1]]

    def has_all_before(self, clusters: Collection[int]) -> bool:
        """Whether these, and those that they came from, are sure to end within the rings."""
        earlier = (before for cluster in clusters for before in self.before(cluster))
        return not self._on_rim or self._on_rim.isdisjoint([*clusters, *earlier])

    def of_seeds(self, cells: Ints) -> list[int]:
        """The cluster of each of these rows of x and y."""
        level = np.full(len(cells), self._last)
        clusters: list[int] = self._cluster[self._points.index_of(level, *cells.T[::-1])].tolist()
        return clusters

    def cells(self, cluster: int) -> Ints:
        """Rows of x and y, in one piece."""
        own = self._order[self._cuts[cluster] : self._cuts[cluster + 1]]
        return np.column_stack([axis[own] for axis in self._whole])

    def a_cell_of_each(self, clusters: list[int]) -> Ints:
        own = self._order[self._cuts[clusters]]
        return np.column_stack([self._x[own], self._y[own]])

    def envelope(self, clusters: list[int]) -> Grid:
        own = np.isin(self._cluster, clusters)
        return arrays.from_cells(self._like, self._x[own], self._y[own])


def _descents(points: components.Points, cluster: Ints, count: int) -> tuple[Ints, Ints]:
    """Each pair of a cluster and one that it came from, in order. Each point has a `cluster`."""
    came_from = np.full(len(cluster), -1)
    for down in -1, 0, 1:
        own, neighbour = points.first_in_row((-1, down, 0), 1)
        came_from[own] = cluster[neighbour]
    pairs = np.sort((cluster * count + came_from)[came_from >= 0])
    return np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], count)


def _area(frames: Frames, seeds: Grid, rings: int) -> tuple[Grid, Grid]:
    """The cells that ever live and are linked to the seeds, and the rim of those.

    A cell is on the rim if it is within reach of one that lies beyond the rings.
    """
    envelope = frames.envelope()
    x, y = linked_to(searched := near(envelope, seeds, rings), seeds)
    is_on_rim = np.zeros(len(x), np.bool_)
    if not (beyond := envelope - searched).is_empty:
        steps = np.arange(-REACH, REACH + 1)
        dx, dy = np.tile(steps, len(steps))[:, None], steps.repeat(len(steps))[:, None]
        is_on_rim |= are_alive(beyond, x + dx, y + dy).any(axis=0)
    return arrays.from_cells(seeds, x, y), arrays.from_cells(seeds, x[is_on_rim], y[is_on_rim])
