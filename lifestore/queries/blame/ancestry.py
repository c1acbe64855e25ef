"""The clusters of some consecutive generations, and which earlier clusters each came from.

A cluster is live cells of one generation that are linked by being at most 2 apart. The live cells
in any 3x3 block are that near one another, so each live cell comes from just one cluster of the
generation before. A cluster comes from all those that its cells come from.

A world may be huge, so only an area around the cells of interest is searched. A grid is kept in
square tiles. The area is the tiles that hold those cells, and some rings: the first ring is the
tiles that touch these, the second those that touch the first, and so on. A cluster at the rim of
the area may have been cut short. `is_complete_for` tells when that matters, and the caller then
tries again with more rings.
"""

from collections.abc import Collection

import numpy as np

from lifestore.analysis.objects import components
from lifestore.analysis.objects.clusters import linked, linked_to, over_the_seams, unwrapped
from lifestore.analysis.objects.matching import are_alive
from lifestore.analysis.objects.tracks import with_halo
from lifestore.engine import Grid, Ints, arrays
from lifestore.engine.frames import Frames
from lifestore.engine.geometry import REACH
from lifestore.engine.transforms import near


class Ancestry:
    """The clusters that may lead to the `seeds`, which are live cells of the last frame.

    Clusters are numbered from 0 across all the frames, so a number also implies a generation.
    `shape_hashes`, `hashes_and_corners` and `populations` have an item for each.
    """

    def __init__(self, frames: Frames, seeds: Grid, rings: int) -> None:
        self._template = frames.like  # A grid that gives new ones their size, edges and rule.
        self._last_frame = len(frames) - 1
        area, rim = _area_and_rim(frames, seeds, rings)
        frame_index, x, y = frames.cells_within(area)
        self._x, self._y = x, y

        # Each cell is a point in time and space. One by a wrapping edge has a second point beyond
        # that edge, which links it to the cells on the other side. Those points come last.
        cell_of_point, point_x, point_y = over_the_seams(self._template, x, y)
        self._points = components.Points(frame_index[cell_of_point], point_y, point_x)
        cluster = self._cluster_of_cell = linked(self._points, cell_of_point, len(x))
        count = int(cluster.max()) + 1

        cells_by_an_edge = cell_of_point[len(x) :]
        self._unwrapped_x, self._unwrapped_y = self._unwrapped(cluster[cells_by_an_edge])
        shape_hashes, left, top = components.shapes(
            cluster, self._unwrapped_x, self._unwrapped_y, count
        )
        populations = np.bincount(cluster)
        self.shape_hashes: list[int] = shape_hashes.tolist()
        self.hashes_and_corners = np.column_stack([shape_hashes, left, top])
        self.populations: list[int] = populations.tolist()
        self._on_rim = set() if rim.is_empty else set(cluster[are_alive(rim, x, y)].tolist())

        # Two flat lists, each sorted by cluster. Cluster n has the items from cut n to cut n + 1.
        self._cells = cluster.argsort(kind="stable")
        self._cell_cuts = np.append(0, populations.cumsum())
        later, earlier = _links_in_time(self._points, cluster[cell_of_point], count)
        largest_first = np.lexsort((-populations[earlier], later))
        self._predecessors: list[int] = earlier[largest_first].tolist()
        self._predecessor_cuts: list[int] = later.searchsorted(np.arange(count + 1)).tolist()

    def predecessors(self, cluster: int) -> list[int]:
        """The clusters of the generation before that a cluster came from, the largest first."""
        cuts = self._predecessor_cuts
        return self._predecessors[cuts[cluster] : cuts[cluster + 1]]

    def is_complete_for(self, clusters: Collection[int]) -> bool:
        """Whether these clusters and their predecessors all lie clear of the rim."""
        if not self._on_rim:
            return True
        earlier = (each for cluster in clusters for each in self.predecessors(cluster))
        return self._on_rim.isdisjoint([*clusters, *earlier])

    def clusters_of_seeds(self, seeds: Ints) -> list[int]:
        """The cluster of each of some seeds, which are given as rows of x and y."""
        x, y = seeds.T
        cells = self._points.index_of(np.full(len(seeds), self._last_frame), y, x)
        clusters: list[int] = self._cluster_of_cell[cells].tolist()
        return clusters

    def cells(self, cluster: int) -> Ints:
        """Rows of x and y. On a torus, they reach past an edge rather than wrap round it."""
        own = self._cells[self._cell_cuts[cluster] : self._cell_cuts[cluster + 1]]
        return np.column_stack([self._unwrapped_x[own], self._unwrapped_y[own]])

    def one_cell_of_each(self, clusters: list[int]) -> Ints:
        firsts = self._cells[self._cell_cuts[clusters]]
        return np.column_stack([self._x[firsts], self._y[firsts]])

    def cells_of_clusters(self, clusters: list[int]) -> Grid:
        """The cells of all these clusters in one grid, whatever their generations."""
        is_wanted = np.isin(self._cluster_of_cell, clusters)
        return arrays.from_cells(self._template, self._x[is_wanted], self._y[is_wanted])

    def _unwrapped(self, clusters_by_an_edge: Ints) -> tuple[Ints, Ints]:
        """The x and y of every cell, moved so that no wrapping edge cuts a cluster in two."""
        x, y = self._x.copy(), self._y.copy()
        cells = np.flatnonzero(np.isin(self._cluster_of_cell, clusters_by_an_edge))
        if len(cells):
            _, renumbered = np.unique(self._cluster_of_cell[cells], return_inverse=True)
            x[cells], y[cells] = unwrapped(self._template, renumbered, x[cells], y[cells])
        return x, y


def _links_in_time(points: components.Points, cluster: Ints, count: int) -> tuple[Ints, Ints]:
    """Each pair of a cluster and a predecessor, once and sorted. Each point has a `cluster`."""
    came_from = np.full(len(cluster), -1)
    for dy in -1, 0, 1:
        # Search one row of the 3x3 block around each point. Any live cell there will do.
        one_frame_earlier, same_column = -1, 0
        middle_of_row = (one_frame_earlier, dy, same_column)
        point, neighbour = points.first_in_row(middle_of_row, reach=1)
        came_from[point] = cluster[neighbour]
    # A pair is packed into one number, which is quicker to sort.
    pairs = np.sort((cluster * count + came_from)[came_from >= 0])
    is_new = np.diff(pairs, prepend=-1) > 0
    return np.divmod(pairs[is_new], count)


def _area_and_rim(frames: Frames, seeds: Grid, rings: int) -> tuple[Grid, Grid]:
    """The cells within the rings that live in any frame and are linked to the seeds.

    The rim is those of them that are also linked to such a cell beyond the rings.
    """
    ever_alive = frames.envelope()
    searched = near(ever_alive, seeds, rings)
    area = arrays.from_cells(seeds, *linked_to(searched, seeds))
    return area, area & with_halo(ever_alive - searched, REACH)
