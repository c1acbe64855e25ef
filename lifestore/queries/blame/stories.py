"""Since when each object has stood, and the story of one: where it came from, and how it ends."""

from dataclasses import dataclass, field, replace
from typing import Any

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

    `birthplace` is its box in generation `since`. Cells that are no object stand for only one.
    """

    generation: int
    since: int
    until: int | None
    birthplace: Region = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Story(Blame):
    """What took part in an object's birth: its `parents`, cells of the `start`, and `edits`.

    All three are None beyond the depth that was asked for. The object that was asked about also
    has what is beside it as it last stands, in `ended_by`, or else `is_ended_by_edit`.
    """

    parents: "list[Story] | None" = None
    start: bool | None = None
    edits: list[int] | None = None
    ended_by: list[PlacedObject] = field(default_factory=list, repr=False)
    is_ended_by_edit: bool = field(default=False, repr=False)


def blame(
    reader: Reader, generation: int, region: Region | None, progress: Progress | None
) -> list[Blame]:
    """Those with a live cell in the region, in reading order."""
    cursor, grid = HistoryCursor(reader, progress), reader.grid(generation)
    tracks, rest = _contents(cursor, generation, grid.cropped(region) if region else None)
    lives = lifetimes(cursor, tracks, [generation] * len(tracks))
    facts = [_facts(cursor, *each, generation) for each in zip(tracks, lives, strict=True)]
    facts += [_facts_of_cells(cursor, cells, generation) for cells in rest]
    return in_reading_order(Blame(**each) for each in facts)


def trace(
    reader: Reader,
    cell: Location,
    generation: int,
    depth: int,
    breadth: int | None,
    progress: Progress | None,
) -> Story:
    """Of each object's parents, only the first so many are traced further."""
    cursor = HistoryCursor(reader, progress)
    tracks, rest = _contents_of_cell(cursor, cell, generation)
    teller = _Teller(cursor, breadth)
    if not tracks:
        story = Story(**_facts_of_cells(cursor, rest[0], generation))
        return teller.with_parents(story, rest[0], depth)
    track, life = tracks[0], lifetimes(cursor, tracks, [generation])[0]
    story = Story(**_facts(cursor, track, life, generation))
    story = teller.with_parents(story, track.cells(cursor.clock(story.since)), depth)
    return _with_its_end(cursor, story, track)


def nearest_live_cell(grid: Grid, cell: Location) -> Location:
    """Of a grid that is not empty."""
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
    nearest, label = nearest_live_cell(grid, cell), ""
    around = grown(grid_of(grid, np.array([cell, nearest])), REACH + 1)
    for track in _contents(cursor, generation, around & grid).tracks:
        own = track.cells(cursor.clock(generation))
        offset = cell - own.min(axis=0)
        if torus := torus_of(grid):
            offset %= torus
        if ((offset >= 0) & (offset <= np.ptp(own, axis=0))).all():
            return Contents([track], [])
        if nearest in grid_of(grid, own):
            label = f" ({track.object_phases.found.label})"
    raise NotFoundError(f"{dead}. The nearest live one is {nearest}{label}.")


def _contents(cursor: HistoryCursor, generation: int, part: Grid | None) -> Contents:
    """What has a cell in a part of a generation, by the world's clock."""
    grid, ending = cursor.reader.grid(generation), cursor.reader.timeline.ending_at(generation)
    period, stepper = ending.period if ending else 1, cursor.reader.stepper
    if part is None:
        tracks, rest = contents_of(grid, period, stepper)
    else:
        tracks, rest = contents_at(grid, part, period, stepper)
    return Contents([track.moved(ticks=cursor.clock(generation)) for track in tracks], rest)


def _facts(
    cursor: HistoryCursor, track: ObjectTrack, life: range, generation: int
) -> dict[str, Any]:
    now, first = (track.cells(cursor.clock(number)) for number in (generation, life[0]))
    return facts_of(cursor.blank, now, track.object_phases.found) | _times(
        cursor, life, generation, first
    )


def _facts_of_cells(cursor: HistoryCursor, cells: Ints, generation: int) -> dict[str, Any]:
    life = range(generation, generation + 1)
    return facts_of(cursor.blank, cells) | _times(cursor, life, generation, cells)


def _times(
    cursor: HistoryCursor, life: range, generation: int, first_cells: Ints
) -> dict[str, Any]:
    return {
        "generation": generation,
        "since": life[0],
        "until": None if life[-1] >= cursor.latest else life[-1],
        "birthplace": box_of(cursor.blank, first_cells),
    }


class _Teller:
    """It traces each birth once, however many stories that is part of."""

    def __init__(self, cursor: HistoryCursor, breadth: int | None) -> None:
        self._cursor, self._breadth, self._tracer = cursor, breadth, Tracer(cursor)
        self._traced: dict[tuple[Grid, int], tuple[Causes, list[tuple[Story, Ints]]]] = {}

    def with_parents(self, story: Story, first_cells: Ints, depth: int) -> Story:
        if not depth:
            return story
        if not story.since:
            return replace(story, parents=[], start=story.period is None, edits=[])
        birth = grid_of(self._cursor.blank, first_cells), story.since
        if birth not in self._traced:
            causes = self._tracer.causes(*birth)
            self._traced[birth] = causes, self._parents(causes, story.since)
        causes, parents = self._traced[birth]
        told = [self.with_parents(*each, depth - 1) for each in parents[: self._breadth]]
        told += [parent for parent, _ in parents[len(told) :]]
        return replace(story, parents=told, start=causes.start, edits=list(causes.edits))

    def _parents(self, causes: Causes, birth: int) -> list[tuple[Story, Ints]]:
        """Each with its first cells, the latest first. Of those in one place, only the latest."""
        cursor, tracks = self._cursor, [track for track, _ in causes.met]
        lives = lifetimes(cursor, tracks, [when for _, when in causes.met])
        parents, known = [], set[object]()
        for (track, when), life in zip(causes.met, lives, strict=True):
            parent = Story(**_facts(cursor, track, life, life[-1] if life[-1] < birth else when))
            marks = {(parent.since, parent.birthplace), frozenset(parent.cells)}
            if known.isdisjoint(marks):
                parents.append((parent, track.cells(cursor.clock(parent.since))))
            known |= marks
        return sorted(parents, key=lambda each: (-each[0].generation, each[0].y, each[0].x))


def _with_its_end(cursor: HistoryCursor, story: Story, track: ObjectTrack) -> Story:
    if story.until is None:
        return story
    grid, clock = cursor.reader.grid(story.until), cursor.clock(story.until)
    own = grid_of(grid, track.cells(clock))
    if cursor.is_edit(after := story.until + 1):
        due = grid_of(grid, track.cells(cursor.clock(after)))
        if not (grown(due, 1) & cursor.changed_by_hand(after)).is_empty:
            return replace(story, is_ended_by_edit=True)
    # Whatever touches it a step later is made by cells that are at most so far from it.
    beside = _contents(cursor, story.until, grown(own, REACH + 1) & (grid - own))
    return replace(story, ended_by=beside.placed(grid, clock))
