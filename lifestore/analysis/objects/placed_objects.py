"""The objects of a grid as it is, which may not have settled, each in its place.

A short window misses long periods, and a long one joins a ship to what it is about to hit. So the
objects of the longest window are taken out of the grid first, then those of each shorter one. Last,
each small group of the cells that are left is run alone, to see whether it is an object that is
just about to be disturbed.

A circuit, such as a gun with an eater, repeats as a whole but is no object. Its ships are objects,
and its other parts are what they would be if it were open.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np

from lifestore.analysis.objects import components
from lifestore.analysis.objects.clusters import (
    Clusters,
    clusters_of,
    connected,
    envelope_of,
    linked_to,
    unwrapped,
)
from lifestore.analysis.objects.description import UNKNOWN, Object, heading_of
from lifestore.analysis.objects.matching import Matcher
from lifestore.analysis.objects.tracks import (
    Track,
    TrackTable,
    tracks_in,
    tracks_of_shapes,
    with_halo,
    wrapped_grid,
)
from lifestore.analysis.objects.windows import affordable_tries, windows
from lifestore.engine import Grid, Ints, Location, Region, arrays, limits
from lifestore.engine.frames import Frames
from lifestore.engine.geometry import REACH
from lifestore.engine.grid import cells_of, torus_of
from lifestore.engine.squeezing import Squeezed
from lifestore.engine.transforms import from_one_origin, light_cone, origin_for, seen_from
from lifestore.native.stepper import Stepper
from lifestore.notebook import Results, tabular

# A longer window is tried only if few cells are unsettled.
_USUAL_WINDOW = 64
# Alone, a cluster gets time enough for the common objects, if it is as small as they are.
_WINDOW_ALONE, _MOST_CELLS_ALONE = 4, 64
# Ships are sought in so many phases of an oscillator at once, which takes little longer than one.
_PHASES_AT_ONCE = 32
# The search around a part of a grid starts so far out, which is enough for a small object.
_FIRST_MARGIN = 160
# Over a long window, a stream of ships is linked without end. So past this margin, only what is
# linked over a short one is followed. If a grid is too large to be searched whole, the search stops
# there, or once it has so many cells.
_LAST_MARGIN, _MOST_CELLS_SEARCHED = 2560, 5000


@tabular("heading")
@dataclass(frozen=True, kw_only=True)
class PlacedObject:
    """An object, and the box of its live cells. With no `period`, it is cells that form no object.

    It moves `dx`, `dy` in a period. One that lies across a wrapping edge reaches past it.
    """

    apgcode: str | None
    name: str | None
    x: int
    y: int
    width: int
    height: int
    dx: int
    dy: int
    period: int | None
    label: str = field(repr=False)
    cells: tuple[Location, ...] = field(repr=False)

    @property
    def region(self) -> Region:
        return Region(self.x, self.y, self.width, self.height)

    @property
    def heading(self) -> str | None:
        """Such as "south-east", or None if it stays in place."""
        return heading_of(self.dx, self.dy)


_Placed = TypeVar("_Placed", bound=PlacedObject)


def box_of(like: Grid, cells: Ints) -> Region:
    """The box around cells that no seam cuts, with its corner wrapped into the world."""
    xs, ys = cells.T.tolist()
    x, y = min(xs), min(ys)
    size = max(xs) - x + 1, max(ys) - y + 1
    if torus := torus_of(like):
        x, y = x % torus.width, y % torus.height
    return Region(x, y, *size)


def facts_of(like: Grid, cells: Ints, found: Object = UNKNOWN) -> dict[str, Any]:
    """The fields of a `PlacedObject` whose cells are in one piece."""
    inside = cells % like.size if like.size else cells
    return box_of(like, cells)._asdict() | {
        "apgcode": found.apgcode,
        "name": found.name if found.period else None,
        "dx": found.dx,
        "dy": found.dy,
        "period": found.period,
        "label": found.label,
        "cells": tuple(map(Location._make, inside.tolist())),
    }


class Contents(NamedTuple):
    """A grid's objects, and the clusters of the cells that are in none."""

    tracks: list[Track]
    rest: list[Ints]

    def moved(self, dx: int = 0, dy: int = 0, *, ticks: int = 0) -> "Contents":
        tracks = [track.moved(dx, dy, ticks=ticks) for track in self.tracks]
        return Contents(tracks, [cells + np.array([dx, dy]) for cells in self.rest])

    def placed(self, like: Grid) -> list[PlacedObject]:
        facts = [facts_of(like, track.at(0), track.found) for track in self.tracks]
        facts += [facts_of(like, cells) for cells in self.rest]
        return in_reading_order(PlacedObject(**each) for each in facts)


def in_reading_order(found: Iterable[_Placed]) -> list[_Placed]:
    return Results(sorted(found, key=lambda each: (each.y, each.x)))


def contents_of(grid: Grid, period: int, stepper: Stepper) -> Contents:
    """A grid's contents, with tracks whose clock is 0 now. `period` hints at the longest period."""
    if grid.is_empty:
        return Contents([], [])
    squeezed = Squeezed(grid, 2 * max(windows(period)))
    near = squeezed.grid
    found = _contents(near, *_windows_tried(near, period, stepper), stepper)
    if near is grid:
        return found

    def shift_of(cells: Ints) -> Ints:
        shift: Ints = np.concatenate(squeezed.true_cells(*cells[:1].T)) - cells[0]
        return shift

    tracks = [track.moved(*shift_of(track.at(0)).tolist()) for track in found.tracks]
    return Contents(tracks, [cells + shift_of(cells) for cells in found.rest])


def contents_at(grid: Grid, part: Grid, period: int, stepper: Stepper) -> Contents:
    """Those of a grid's contents that have a cell in a part of it.

    The search widens until nothing beyond it could reach the part's clusters within a window.
    """
    if part.bounds is None:
        return Contents([], [])
    if any(origin := origin_for(part)):
        # The farthest cells might be past the limit on positions, as seen from there.
        around = light_cone(grid, part.bounds, limits.MAX_POSITION // 2)
        near, near_part = seen_from(around, origin), seen_from(part, origin)
        return contents_at(near, near_part, period, stepper).moved(*origin)
    margin, is_endless = _FIRST_MARGIN, cells_of(grid).tile_count > limits.MAX_TILES
    searched = light_cone(grid, part.bounds, margin)
    while True:
        tried, clusters = _windows_tried(searched, period, stepper)
        is_wide = margin >= _LAST_MARGIN or searched.population > _MOST_CELLS_SEARCHED
        if searched == grid or (is_endless and is_wide):
            break
        steps = max(window + warm_up for window, warm_up in tried)
        linking_steps = steps if margin < _LAST_MARGIN else _WINDOW_ALONE
        linked = arrays.from_cells(grid, *linked_to(envelope_of(searched, linking_steps), part))
        box = linked.bounds or part.bounds
        if (light_cone(grid, box, steps + REACH) - searched).is_empty:
            break
        margin *= 2
        searched |= light_cone(grid, box, margin)
    tracks, rest = _contents(searched, tried, clusters, stepper, part)
    wanted = set(part)

    def is_wanted(cells: Ints) -> bool:
        inside = cells % grid.size if grid.size else cells
        return not wanted.isdisjoint(map(tuple, inside.tolist()))

    tracks = [track for track in tracks if is_wanted(track.at(0))]
    return Contents(tracks, [cells for cells in rest if is_wanted(cells)])


def _windows_tried(
    grid: Grid, period: int, stepper: Stepper
) -> tuple[list[tuple[int, int]], Clusters]:
    """Each window and warm-up that was tried until all repeated, and the clusters of the last."""
    tried = []
    for window, warm_up, clusters in affordable_tries(grid, period, stepper, _USUAL_WINDOW):
        tried.append((window, warm_up))
        if not clusters.unsettled_cells:
            break
    return tried, clusters


def _contents(
    grid: Grid,
    tried: list[tuple[int, int]],
    clusters: Clusters,
    stepper: Stepper,
    part: Grid | None = None,
) -> Contents:
    """The `clusters` are those of the last window that was tried.

    Clusters that keep apart from a `part` may be left out, which saves naming their objects.
    """
    tracks: list[Track] = []
    rest = grid
    for attempt, (window, warm_up) in enumerate(reversed(tried)):
        if attempt > 0:
            clusters = clusters_of(rest, window, stepper, warm_up)
        if part is not None and not warm_up:  # After a warm-up, phase 0 is a later generation.
            clusters = clusters.reaching_into(part)
            rest = wrapped_grid(grid, clusters.first_cells)
        found = [track.moved(ticks=warm_up) for track, _ in tracks_in(clusters, grid.rule)]
        standing, rest = _take_out(without_circuits(found, stepper), rest)
        tracks += standing
        if rest.is_empty:
            return Contents(tracks, [])
    # The shorter reach parts an object from cells that are near it, but do not touch it.
    for reach in REACH, 1:
        standing, rest = _take_out(tracks_alone(rest, stepper, reach), rest)
        tracks += standing
    return Contents(tracks, groups_of(rest))


def without_circuits(tracks: list[Track], stepper: Stepper) -> list[Track]:
    """Those of some tracks that are objects. Copies of one shape are studied only once."""
    shapes = {track.phases: track for track in tracks}
    circuits = {phases for phases, track in shapes.items() if _is_a_circuit(track, stepper)}
    return [track for track in tracks if track.phases not in circuits]


def _is_a_circuit(whole: Track, stepper: Stepper) -> bool:
    """Whether, among cells that stay in place, a ship flies free for a whole period of its own."""
    # A whole that is back as soon as its ships are has no time to make one and to use it up.
    if whole.repeat.moves or whole.repeat.period <= _WINDOW_ALONE:
        return False
    whole = Track(whole.phases, whole.repeat)
    return any(_keeps_apart(ship, whole, clock) for ship, clock in _ships_alone(whole, stepper))


def _ships_alone(whole: Track, stepper: Stepper) -> Iterator[tuple[Track, int]]:
    """Each group of cells that would be a ship if alone, and the phase that it is in."""
    frames = whole.phases.frames
    box = frames.envelope().frame.grown(REACH)
    for first in range(0, len(frames), _PHASES_AT_ONCE):
        clocks = range(len(frames))[first : first + _PHASES_AT_ONCE]
        side_by_side = np.concatenate([whole.at(n) + np.array([n * box.width, 0]) for n in clocks])
        for track in tracks_alone(wrapped_grid(frames[0], side_by_side), stepper):
            if track.repeat.moves:
                clock = (int(track.at(0)[0, 0]) - box.x) // box.width
                yield track.moved(-clock * box.width, ticks=clock), clock


def _keeps_apart(ship: Track, whole: Track, start: int) -> bool:
    """Whether nothing else of a whole is within reach of a ship, from a time to a period later."""
    frames = whole.phases.frames
    for clock in range(start, start + ship.repeat.period + 1):
        phase = frames[clock % whole.repeat.period]
        own = wrapped_grid(phase, ship.at(clock))
        if with_halo(own, REACH) & phase != own:
            return False
    return True


def _take_out(tracks: list[Track], grid: Grid) -> tuple[list[Track], Grid]:
    """Those of some objects that stand in a grid, and the grid without them."""
    which, zeros = np.arange(len(tracks)), np.zeros(len(tracks), np.int64)
    stands = TrackTable(tracks).stand(Matcher(Frames.of(grid)), which, zeros, zeros)
    standing = [tracks[n] for n in which[stands]]
    no_cells = np.zeros((0, 2), np.int64)
    cells = np.concatenate([no_cells, *(track.at(0) for track in standing)])
    return standing, grid - wrapped_grid(grid, cells)


def tracks_alone(grid: Grid, stepper: Stepper, reach: int = REACH) -> list[Track]:
    """The objects among the groups of a grid's cells, if each were alone."""
    origin, (near,) = from_one_origin(grid)
    groups = [cells for cells in groups_of(near, reach) if len(cells) <= _MOST_CELLS_ALONE]
    if not groups:
        return []
    x, y = np.concatenate(groups).T
    hashes, left, top = components.shapes(components.numbered(groups), x, y, len(groups))
    # Each shape is run once, and its objects are then put wherever a group has that shape.
    _, firsts, shape_of_group = np.unique(hashes, return_index=True, return_inverse=True)
    studied = [groups[n] - (left[n], top[n]) for n in firsts]
    return [
        track.moved(origin.x + int(left[n]), origin.y + int(top[n]))
        for track, shape in tracks_of_shapes(studied, grid.rule, _WINDOW_ALONE, stepper)
        for n in np.flatnonzero(shape_of_group == shape)
    ]


def groups_of(grid: Grid, reach: int = REACH) -> list[Ints]:
    """The cells that are linked by being so near, each group in one piece."""
    if grid.is_empty:
        return []
    x, y = arrays.cells(grid)
    group = connected(grid, x, y, reach)
    cells = np.column_stack(unwrapped(grid, group, x, y))
    group_ends = np.bincount(group).cumsum()
    return np.split(cells[group.argsort(kind="stable")], group_ends[:-1])
