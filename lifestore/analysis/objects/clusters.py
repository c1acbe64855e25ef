"""Cutting a grid into clusters that keep apart for some generations, and seeing which repeat.

Two cells can affect a third only if they are at most 2 apart. So take every cell that lives in a
window of generations, and connect those that are so near. Each cluster then does, for that window,
just what it would do alone. If it comes back to its first shape, it does so for ever. A cluster
that is not seen to come back is unsettled.

A ship may trail a spark that dies apart from it, and only the steps before show that the two belong
together. So a window may begin with a warm-up: generations whose cells help to connect the
clusters, but which come before the phase 0 that later generations are compared with.
"""

from dataclasses import dataclass, replace

import numpy as np

from lifestore.analysis.objects import components
from lifestore.analysis.objects.matching import are_alive
from lifestore.engine import Grid, Ints, Location, Rule, arrays
from lifestore.engine.geometry import REACH
from lifestore.engine.grid import torus_of
from lifestore.engine.squeezing import Squeezed
from lifestore.errors import LimitError
from lifestore.native.stepper import Stepper
from lifestore.native.tile_runs import step_batches

# A cell takes about 200 bytes while it is being looked at.
MAX_CELLS = 20_000_000
# Shapes that are studied alone lie so far into a tile that most need only one.
_MARGIN = 20


@dataclass(frozen=True)
class Clusters:
    """A grid's clusters, as a table of their cells and a table of the clusters themselves.

    A cluster that repeats has the cells of all its phases. An unsettled one has a `period` of 0,
    and only phase 0. One that lies across a wrapping seam is in one piece, and reaches past the
    edge.
    """

    # These have an item for each cell of each phase.
    cluster: Ints
    phase: Ints
    x: Ints
    y: Ints
    # These have an item for each cluster. The hash is of phase 0, and the move is in one period.
    shape_hash: Ints
    period: Ints
    dx: Ints
    dy: Ints

    @property
    def unsettled_cells(self) -> int:
        return int((self.period[self.cluster] == 0).sum())

    @property
    def first_cells(self) -> Ints:
        """A row of x and y for each cell of phase 0."""
        is_first = self.phase == 0
        return np.column_stack([self.x[is_first], self.y[is_first]])

    def reaching_into(self, part: Grid) -> "Clusters":
        """With the cells of only those clusters whose phase 0 shares a cell with a grid."""
        reaching = self.cluster[self.phase == 0][are_alive(part, *self.first_cells.T)]
        kept = np.isin(self.cluster, reaching)
        cluster, phase, x, y = self.cluster[kept], self.phase[kept], self.x[kept], self.y[kept]
        return replace(self, cluster=cluster, phase=phase, x=x, y=y)


def clusters_of(
    grid: Grid, window: int, stepper: Stepper, warm_up: int = 0, most_cells: int | None = None
) -> Clusters:
    """The clusters of a grid that is not empty or, with a `warm_up`, of it so many steps later."""
    most_cells = most_cells or MAX_CELLS
    squeezed = Squeezed(grid, warm_up + window)
    grid = squeezed.grid
    # From here on, a cell is known by its index among all those that ever live.
    x, y = arrays.cells(envelope_of(grid, warm_up + window, most_cells))
    points = components.Points(y, x)
    cluster_at = connected(grid, x, y)
    count = int(cluster_at.max()) + 1
    unwrapped_x, unwrapped_y = unwrapped(grid, cluster_at, x, y)

    def cells_of(generation: Grid) -> Ints:
        live_x, live_y = arrays.cells(generation)
        return points.index_of(live_y, live_x)

    def shapes_of(cells: Ints) -> tuple[Ints, Ints, Ints]:
        return components.shapes(cluster_at[cells], unwrapped_x[cells], unwrapped_y[cells], count)

    grid = stepper.step(grid, warm_up)
    cells = cells_of(grid)
    first_hash, first_left, first_top = shapes_of(cells)
    period, dx, dy = np.zeros((3, count), np.int64)
    phases, cells_held = [cells], len(cells)
    for steps in range(1, window + 1):
        if not len(cells) or cells_held > most_cells:
            break
        grid = stepper.step(grid, 1)
        cells = cells_of(grid)
        shape_hash, left, top = shapes_of(cells)
        is_back = (shape_hash == first_hash) & (period == 0)
        if is_back.any():
            period[is_back] = steps
            dx[is_back] = (left - first_left)[is_back]
            dy[is_back] = (top - first_top)[is_back]
            # All their phases are known now, so only the others are stepped on.
            cells = cells[~is_back[cluster_at[cells]]]
            grid = arrays.from_cells(grid, x[cells], y[cells])
        phases.append(cells)
        cells_held += len(cells)

    cells, phase = np.concatenate(phases), components.numbered(phases)
    kept = (phase == 0) | (period[cluster_at[cells]] > 0)
    cells, phase = cells[kept], phase[kept]
    true_x, true_y = squeezed.true_cells(unwrapped_x[cells], unwrapped_y[cells])
    return Clusters(cluster_at[cells], phase, true_x, true_y, first_hash, period, dx, dy)


def envelope_of(grid: Grid, steps: int, most_cells: int = MAX_CELLS) -> Grid:
    """Every cell that lives in a grid, or within so many steps after it."""
    envelope = grid
    for batch in step_batches(grid, 0, steps):
        envelope |= batch.grids.envelope()
        if envelope.population > most_cells:
            raise LimitError(f"Objects are sought among at most {most_cells:,} cells.")
    return envelope


def clusters_alone(
    shapes: list[Ints], rule: Rule, window: int, stepper: Stepper
) -> tuple[Clusters, Ints, list[Location]]:
    """The clusters of some shapes, the shape that each is of, and where each shape's 0,0 was put.

    A shape is a row of x and y for each cell. They are laid out side by side on the open plane,
    so far apart that each is alone, and studied at once.
    """
    cells = np.concatenate(shapes)
    farthest = int(np.abs(cells).max(initial=0)) + _MARGIN + window + REACH
    # No shape gets halfway to the next. A power of two puts each at the same place in a tile.
    spacing = 2 << farthest.bit_length()
    x, y = cells.T + _MARGIN
    x += spacing * components.numbered(shapes)
    clusters = clusters_of(arrays.from_cells(Grid(rule=rule), x, y), window, stepper)
    owner = np.zeros(len(clusters.period), np.int64)
    owner[clusters.cluster] = (clusters.x + spacing // 2) // spacing
    return clusters, owner, [Location(_MARGIN + spacing * n, _MARGIN) for n in range(len(shapes))]


def connected(like: Grid, x: Ints, y: Ints, reach: int = REACH) -> Ints:
    """For each cell, the number of its group. Cells are linked if they are at most so far apart."""
    cell, point_x, point_y = over_the_seams(like, x, y)
    return linked(components.Points(point_y, point_x), cell, len(x), reach)


def linked_to(grid: Grid, seeds: Grid) -> tuple[Ints, Ints]:
    """The x and y of a grid's cells that are in one group with any of some seeds."""
    x, y = arrays.cells(grid)
    group = connected(grid, x, y)
    is_linked = np.isin(group, group[are_alive(seeds, x, y)])
    return x[is_linked], y[is_linked]


def linked(points: components.Points, cell: Ints, count: int, reach: int = REACH) -> Ints:
    """For each of `count` cells, its group. Groups are numbered in the order of their first cells.

    The last axes of the points are y and x. The first `count` points are the cells themselves, and
    the others are their copies from `over_the_seams`. `cell` says which cell each point is.
    """
    run, starts, ends = points.linked_runs(reach)
    # A copy links the run that it is in to the run of its original.
    starts = np.append(starts, run[count:])
    ends = np.append(ends, run[cell[count:]])
    group_of_run = components.components(int(run.max()) + 1, starts, ends)
    group = group_of_run[run[:count]]
    first_cells = components.least(group, np.arange(count), int(group.max()) + 1)
    rank_of_group: Ints = first_cells.argsort().argsort()
    return rank_of_group[group]


def over_the_seams(like: Grid, x: Ints, y: Ints) -> tuple[Ints, Ints, Ints]:
    """The index, x and y of each cell, followed by those of the copies that a torus needs.

    A cell by the left or top edge is copied to beyond the opposite one, next to its neighbours.
    """
    cell = np.arange(len(x))
    if torus := torus_of(like):
        by_left = np.flatnonzero(x < REACH)
        cell = np.append(cell, cell[by_left])
        x, y = np.append(x, x[by_left] + torus.width), np.append(y, y[by_left])
        by_top = np.flatnonzero(y < REACH)
        cell = np.append(cell, cell[by_top])
        x, y = np.append(x, x[by_top]), np.append(y, y[by_top] + torus.height)
    return cell, x, y


def unwrapped(like: Grid, cluster: Ints, x: Ints, y: Ints) -> tuple[Ints, Ints]:
    """Cells such that a cluster across a wrapping seam is in one piece, past the edge."""
    if torus := torus_of(like):
        return in_one_piece(cluster, x, torus.width), in_one_piece(cluster, y, torus.height)
    return x, y


def set_free(grid: Grid, rule: Rule) -> Grid:
    """A finite world's cells on the open plane, in one piece if they lie across a seam."""
    as_one_cluster = np.zeros(grid.population, np.int64)
    x, y = unwrapped(grid, as_one_cluster, *arrays.cells(grid))
    return arrays.from_cells(Grid(rule=rule), x, y)


def in_one_piece(cluster: Ints, values: Ints, side: int) -> Ints:
    """Positions along a wrapping axis, shifted so that no cluster is cut by the seam.

    A cluster is taken to start after its widest gap. On a side of 10, the positions 0, 1 and 9
    start at 9, and become 10, 11 and 9.
    """
    # Packed into one number, the cluster and the position are sorted together.
    least, extent = values.min(), np.ptp(values) + 1
    owner, ordered = np.divmod(np.sort(cluster * extent + (values - least)), extent)
    ordered += least
    firsts = np.flatnonzero(np.diff(owner, prepend=-1))
    lasts = np.append(firsts[1:], len(owner)) - 1

    gap_before = np.diff(ordered, prepend=0)
    gap_before[firsts] = ordered[firsts] + side - ordered[lasts]  # This gap is across the seam.
    is_widest = gap_before == np.maximum.reduceat(gap_before, firsts)[owner]
    start = components.least(owner[is_widest], ordered[is_widest], len(firsts))
    return np.where(values < start[cluster], values + side, values)
