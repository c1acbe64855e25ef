"""Cutting a grid into clusters that keep apart for some generations, and seeing which repeat.

Two cells can affect a third only if they are at most 2 apart. So take every cell that lives in a
window of generations, and connect those that are so near. Each cluster then does, for that window,
just what it would do alone. If it comes back to its first shape, it does so for ever.
"""

from dataclasses import dataclass

import numpy as np

from lifestore.analysis.objects import components
from lifestore.analysis.objects.matching import are_alive
from lifestore.engine import Grid, Ints, Rule, arrays
from lifestore.engine.geometry import REACH
from lifestore.engine.grid import torus_of
from lifestore.errors import LimitError
from lifestore.native.stepper import Stepper
from lifestore.native.tile_runs import step_batches

# Each takes about 200 bytes while it is being looked at.
MAX_CELLS = 20_000_000
# Shapes that are studied alone lie so far into a tile that most need only one.
_MARGIN = 20


@dataclass(frozen=True)
class Clusters:
    """The first four arrays have an item for each cell, and the others one for each cluster.

    A cluster that repeats has all its phases. One that was not seen to has a `period` of 0, and
    only phase 0. One that lies across a wrapping seam is in one piece, and reaches past the edge.
    """

    cluster: Ints
    phase: Ints
    x: Ints
    y: Ints
    shape: Ints
    period: Ints
    dx: Ints
    dy: Ints

    @property
    def restless_cells(self) -> int:
        return int((self.period[self.cluster] == 0).sum())


def clusters_of(
    grid: Grid, window: int, stepper: Stepper, warm_up: int = 0, most_cells: int | None = None
) -> Clusters:
    """The clusters of a grid that is not empty or, with a `warm_up`, of it so many steps later.

    A ship may trail a spark that dies apart from it. Only the steps before show that they are one.
    """
    most_cells = most_cells or MAX_CELLS
    x, y = arrays.cells(envelope_of(grid, warm_up + window, most_cells))
    cluster_at, points = connected(grid, x, y), components.Points(y, x)
    count, whole = int(cluster_at.max()) + 1, unwrapped(grid, cluster_at, x, y)

    def located(grid: Grid) -> tuple[Ints, tuple[Ints, Ints, Ints]]:
        cells = points.index_of(*arrays.cells(grid)[::-1])
        return cells, components.shapes(cluster_at[cells], whole[0][cells], whole[1][cells], count)

    cells, (shape, left, top) = located(grid := stepper.step(grid, warm_up))
    phases, (period, dx, dy) = [cells], np.zeros((3, count), np.int64)
    while len(phases) <= window and len(phases[-1]) and sum(map(len, phases)) <= most_cells:
        cells, (later_shape, later_left, later_top) = located(grid := stepper.step(grid, 1))
        if (is_back := (later_shape == shape) & (period == 0)).any():
            period[is_back] = len(phases)
            dx[is_back], dy[is_back] = (later_left - left)[is_back], (later_top - top)[is_back]
            cells = cells[~is_back[cluster_at[cells]]]
            grid = arrays.from_cells(grid, x[cells], y[cells])
        phases.append(cells)

    cells, phase = np.concatenate(phases), components.numbered(phases)
    kept = (phase == 0) | (period[cluster_at[cells]] > 0)
    cells, phase = cells[kept], phase[kept]
    return Clusters(
        cluster_at[cells], phase, whole[0][cells], whole[1][cells], shape, period, dx, dy
    )


def envelope_of(grid: Grid, steps: int, most_cells: int = MAX_CELLS) -> Grid:
    """Every cell that lives in a grid, or within so many steps after it."""
    envelope = grid
    for batch in step_batches(grid, 0, steps):
        if (envelope := envelope | batch.grids.envelope()).population > most_cells:
            raise LimitError(f"Objects are sought among at most {most_cells:,} cells.")
    return envelope


def clusters_alone(
    shapes: list[Ints], rule: Rule, window: int, stepper: Stepper
) -> tuple[Clusters, Ints]:
    """The clusters of some shapes, each alone on the open plane, and the shape that each is of.

    A shape is a row of x and y for each cell. They are laid out side by side, and studied at once.
    """
    x, y = np.concatenate(shapes).T + _MARGIN
    spacing = _spacing(shapes, window)
    x += spacing * components.numbered(shapes)
    clusters = clusters_of(arrays.from_cells(Grid(rule=rule), x, y), window, stepper)
    owner = np.zeros(len(clusters.period), np.int64)
    owner[clusters.cluster] = (clusters.x + spacing // 2) // spacing
    return clusters, owner


def laid_out_at(shapes: list[Ints], window: int) -> list[tuple[int, int]]:
    """Where `clusters_alone` puts the 0,0 of each shape."""
    spacing = _spacing(shapes, window)
    return [(_MARGIN + spacing * number, _MARGIN) for number in range(len(shapes))]


def _spacing(shapes: list[Ints], window: int) -> int:
    """No shape gets halfway to the next. A power of two puts each at the same place in a tile."""
    farthest = int(np.abs(np.concatenate(shapes)).max(initial=0)) + _MARGIN + window + REACH
    return 2 << farthest.bit_length()


def connected(like: Grid, x: Ints, y: Ints, reach: int = REACH) -> Ints:
    """For each cell, the number of its group. Cells are linked if they are at most so far apart."""
    cell, *axes = over_the_seams(like, x, y)
    return linked(components.Points(*axes[::-1]), cell, len(x), reach)


def linked_to(grid: Grid, seeds: Grid) -> tuple[Ints, Ints]:
    """The x and y of a grid's cells that are in one group with any of some seeds."""
    x, y = arrays.cells(grid)
    group = connected(grid, x, y)
    is_linked = np.isin(group, group[are_alive(seeds, x, y)])
    return x[is_linked], y[is_linked]


def linked(points: components.Points, cell: Ints, count: int, reach: int = REACH) -> Ints:
    """As `connected`, for points whose last axes are y and x, and which stand for these cells."""
    run, starts, ends = points.linked_runs(reach)
    # A point that stands in beyond a seam links its run to that of its cell.
    starts, ends = np.append(starts, run[count:]), np.append(ends, run[cell[count:]])
    group = components.components(int(run.max()) + 1, starts, ends)[run[:count]]
    first_cells = components.least(group, np.arange(count), int(group.max()) + 1)
    in_order: Ints = first_cells.argsort().argsort()[group]
    return in_order


def over_the_seams(like: Grid, x: Ints, y: Ints) -> tuple[Ints, Ints, Ints]:
    """The index, x and y of each cell. Those by a wrapping seam stand in again beyond it."""
    cell, axes = np.arange(len(x)), [x, y]
    for axis, side in enumerate(torus_of(like) or ()):
        again = np.flatnonzero(axes[axis] < REACH)
        cell = np.append(cell, cell[again])
        axes = [np.append(a, a[again] + side * (n == axis)) for n, a in enumerate(axes)]
    return cell, axes[0], axes[1]


def unwrapped(like: Grid, cluster: Ints, x: Ints, y: Ints) -> tuple[Ints, Ints]:
    """Cells such that a cluster across a wrapping seam is in one piece, past the edge."""
    if torus := torus_of(like):
        return in_one_piece(cluster, x, torus.width), in_one_piece(cluster, y, torus.height)
    return x, y


def in_one_piece(cluster: Ints, values: Ints, side: int) -> Ints:
    """Positions along a wrapping axis, such that each cluster's widest gap lies around it."""
    least, span = values.min(), np.ptp(values) + 1
    owner, ordered = np.divmod(np.sort(cluster * span + (values - least)), span)
    ordered += least
    firsts = np.flatnonzero(np.diff(owner, prepend=-1))
    lasts = np.append(firsts[1:], len(owner)) - 1
    gap_before = np.diff(ordered, prepend=0)
    gap_before[firsts] = ordered[firsts] + side - ordered[lasts]
    is_widest = gap_before == np.maximum.reduceat(gap_before, firsts)[owner]
    start = components.least(owner[is_widest], ordered[is_widest], len(firsts))
    shifted: Ints = values + side * (values < start[cluster])
    return shifted
