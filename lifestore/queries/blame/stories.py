"""The answers to `blame` and `trace`, put together from objects' lifetimes and parents."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from lifestore.analysis.objects.placed_objects import (
    Contents,
    PlacedObject,
    box_of,
    contents_at,
    contents_of,
    facts_of,
    in_reading_order,
)
from lifestore.analysis.objects.tracks import ObjectTrack, grid_of, grown
from lifestore.engine import Grid, Ints, Location, Region, arrays
from lifestore.engine.geometry import REACH
from lifestore.engine.grid import torus_of
from lifestore.engine.limits import TileLimitError
from lifestore.engine.transforms import light_cone
from lifestore.errors import NotFoundError
from lifestore.queries.blame.history_cursor import HistoryCursor
from lifestore.queries.blame.lifetimes import lifetimes
from lifestore.queries.blame.parents import Causes, Tracer
from lifestore.queries.walk import Progress
from lifestore.storage.reader import Reader


@dataclass(frozen=True, kw_only=True)
class Blame(PlacedObject):
    """An object as it is in a `generation`. It stands from `since` to `until`, or to the latest.

    `birthplace` is its box in generation `since`. Cells that are no object count as standing for
    just the one generation.
    """

    generation: int
    since: int
    until: int | None
    birthplace: Region = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Story(Blame):
    """What took part in an object's birth: its `parents`, cells of the `start`, and `edits`.

    All three are None beyond the depth that was asked for. The object that was asked about also
    tells how it ends, if it does: either `is_ended_by_edit`, or `ended_by` lists what is beside it
    in the last generation in which it stands.
    """

    parents: "list[Story] | None" = None
    start: bool | None = None
    edits: list[int] | None = None
    ended_by: list[PlacedObject] = field(default_factory=list, repr=False)
    is_ended_by_edit: bool = field(default=False, repr=False)


def blame(
    reader: Reader, generation: int, region: Region | None, progress: Progress | None
) -> list[Blame]:
    """The objects, and the cells that are none, that reach into a region. In reading order."""
    cursor, grid = HistoryCursor(reader, progress), reader.grid(generation)
    tracks, loose_cells = _contents(cursor, generation, grid.cropped(region) if region else None)
    lives = lifetimes(cursor, tracks, [generation] * len(tracks))
    fields = [
        _fields_of_object(cursor, track, life, generation)
        for track, life in zip(tracks, lives, strict=True)
    ]
    fields += [_fields_of_loose_cells(cursor, cells, generation) for cells in loose_cells]
    return in_reading_order(Blame(**each) for each in fields)


def trace(
    reader: Reader,
    cell: Location,
    generation: int,
    depth: int,
    breadth: int | None,
    progress: Progress | None,
) -> Story:
    """The story of what is at a cell, with its parents, their parents, and so on to a `depth`.

    All of an object's parents are listed, but only the first `breadth` are traced further.
    """
    cursor = HistoryCursor(reader, progress)
    tracks, loose_cells = _contents_of_cell(cursor, cell, generation)
    family_tree = _FamilyTree(cursor, breadth)
    if not tracks:
        story = Story(**_fields_of_loose_cells(cursor, loose_cells[0], generation))
        return family_tree.with_parents(story, loose_cells[0], depth)
    track, life = tracks[0], lifetimes(cursor, tracks, [generation])[0]
    story = Story(**_fields_of_object(cursor, track, life, generation))
    story = family_tree.with_parents(story, track.cells(cursor.clock(story.since)), depth)
    return _with_its_end(cursor, story, track)


def nearest_live_cell(grid: Grid, cell: Location) -> Location:
    """The grid must not be empty. The search widens until it finds a cell within its reach."""
    reach = 1
    while True:
        cells = arrays.cell_rows(light_cone(grid, Region(*cell, 1, 1), reach))
        gaps = np.abs(cells - cell)
        if torus := torus_of(grid):
            gaps = np.minimum(gaps, torus - gaps)
        distances = np.hypot(*gaps.T)
        if (distances <= reach).any():
            return Location(*cells[distances.argmin()].tolist())
        reach *= 2


def _contents_of_cell(cursor: HistoryCursor, cell: Location, generation: int) -> Contents:
    """What a live cell is part of, or the object in whose box a dead one lies."""
    grid = cursor.reader.grid(generation)
    if grid.is_alive(cell):
        return _contents(cursor, generation, grid_of(grid, np.array([cell])))
    dead = f"The cell {cell} is dead in generation {generation:,}"
    if grid.is_empty:
        raise NotFoundError(f"{dead}, as all cells are.")
    try:
        nearest, label = nearest_live_cell(grid, cell), ""
    except TileLimitError:  # The search has taken in too many cells, or ones too far away.
        raise NotFoundError(f"{dead}.") from None
    around = grown(grid_of(grid, np.array([cell, nearest])), REACH + 1)
    for track in _contents(cursor, generation, around & grid).tracks:
        cells = track.cells(cursor.clock(generation))
        if _is_in_box_of(cells, cell, grid):
            return Contents([track], [])
        if nearest in grid_of(grid, cells):
            label = f" ({track.object_phases.found.label})"
    raise NotFoundError(f"{dead}. The nearest live one is {nearest}{label}.")


def _is_in_box_of(cells: Ints, cell: Location, grid: Grid) -> bool:
    offset = cell - cells.min(axis=0)
    if torus := torus_of(grid):
        offset %= torus
    return bool(((offset >= 0) & (offset <= np.ptp(cells, axis=0))).all())


def _contents(cursor: HistoryCursor, generation: int, part: Grid | None) -> Contents:
    """All that has a cell in a part of a generation. The tracks go by the world's clock."""
    grid, ending = cursor.reader.grid(generation), cursor.reader.timeline.ending_at(generation)
    period, stepper = ending.period if ending else 1, cursor.reader.stepper
    if part is None:
        tracks, loose_cells = contents_of(grid, period, stepper)
    else:
        tracks, loose_cells = contents_at(grid, part, period, stepper)
    clock = cursor.clock(generation)
    return Contents([track.moved(ticks=clock) for track in tracks], loose_cells)


def _fields_of_object(
    cursor: HistoryCursor, track: ObjectTrack, life: range, generation: int
) -> dict[str, Any]:
    """The fields that a `Blame` and a `Story` share."""
    cells = track.cells(cursor.clock(generation))
    first_cells = track.cells(cursor.clock(life[0]))
    description = facts_of(cursor.blank, cells, track.object_phases.found)
    return description | _fields_of_life(cursor, life, generation, first_cells)


def _fields_of_loose_cells(cursor: HistoryCursor, cells: Ints, generation: int) -> dict[str, Any]:
    """The same for cells that are no object."""
    life = range(generation, generation + 1)
    return facts_of(cursor.blank, cells) | _fields_of_life(cursor, life, generation, cells)


def _fields_of_life(
    cursor: HistoryCursor, life: range, generation: int, first_cells: Ints
) -> dict[str, Any]:
    return {
        "generation": generation,
        "since": life[0],
        "until": None if life[-1] >= cursor.latest else life[-1],
        "birthplace": box_of(cursor.blank, first_cells),
    }


class _Parent(NamedTuple):
    """A story that has no parents yet, and the cells at its birth, from which to trace them."""

    story: Story
    first_cells: Ints


class _FamilyTree:
    """Gives stories their parents. A birth that is in several stories is traced only once."""

    def __init__(self, cursor: HistoryCursor, breadth: int | None) -> None:
        self._cursor, self._breadth, self._tracer = cursor, breadth, Tracer(cursor)
        self._births: dict[tuple[Grid, int], tuple[Causes, list[_Parent]]] = {}

    def with_parents(self, story: Story, first_cells: Ints, depth: int) -> Story:
        if depth == 0:
            return story
        if story.since == 0:
            is_loose_cells = story.period is None
            return replace(story, parents=[], start=is_loose_cells, edits=[])
        causes, parents = self._traced(grid_of(self._cursor.blank, first_cells), story.since)
        stories = [
            self.with_parents(parent.story, parent.first_cells, depth - 1)
            for parent in parents[: self._breadth]
        ]
        stories += [parent.story for parent in parents[len(stories) :]]
        return replace(story, parents=stories, start=causes.start, edits=list(causes.edits))

    def _traced(self, cells: Grid, birth: int) -> tuple[Causes, list[_Parent]]:
        if (cells, birth) not in self._births:
            causes = self._tracer.causes(cells, birth)
            self._births[cells, birth] = causes, self._parents(causes, birth)
        return self._births[cells, birth]

    def _parents(self, causes: Causes, birth: int) -> list[_Parent]:
        """The objects among some causes, with their lifetimes. The latest come first.

        Only the first meeting with a parent, which is the latest, is kept. There are two kinds of
        repeat. A glider that is met twice is in two places, but has one birth. The block of a gun
        is made again and again, so it has many births, but one place.
        """
        cursor = self._cursor
        tracks = [track for track, _ in causes.objects]
        met_in = [generation for _, generation in causes.objects]
        lives = lifetimes(cursor, tracks, met_in)
        parents: list[_Parent] = []
        births_seen: set[tuple[int, Region]] = set()
        places_seen: set[frozenset[Location]] = set()
        for track, met, life in zip(tracks, met_in, lives, strict=True):
            # A parent is shown as it last stood or, if it lived to see the birth, as it was met.
            shown_in = life[-1] if life[-1] < birth else met
            story = Story(**_fields_of_object(cursor, track, life, shown_in))
            own_birth = (story.since, story.birthplace)
            place = frozenset(story.cells)
            is_met_again = own_birth in births_seen
            is_made_again = place in places_seen
            if not (is_met_again or is_made_again):
                parents.append(_Parent(story, track.cells(cursor.clock(story.since))))
            births_seen.add(own_birth)
            places_seen.add(place)
        parents.sort(key=lambda parent: (-parent.story.generation, parent.story.y, parent.story.x))
        return parents


def _with_its_end(cursor: HistoryCursor, story: Story, track: ObjectTrack) -> Story:
    if story.until is None:
        return story
    grid, clock = cursor.reader.grid(story.until), cursor.clock(story.until)
    own = grid_of(grid, track.cells(clock))
    broken_in = story.until + 1
    if cursor.is_edit(broken_in):
        expected = grid_of(grid, track.cells(cursor.clock(broken_in)))
        if not (grown(expected, 1) & cursor.changed_by_hand(broken_in)).is_empty:
            return replace(story, is_ended_by_edit=True)
    # Whatever touches it a step later is made by cells that are at most so far from it.
    beside = _contents(cursor, story.until, grown(own, REACH + 1) & (grid - own))
    return replace(story, ended_by=beside.placed(grid, clock))
