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
from lifestore.analysis.objects.tracks import Course, grid_of, grown
from lifestore.engine import Grid, Ints, Location, Region, arrays
from lifestore.engine.geometry import REACH
from lifestore.engine.grid import torus_of
from lifestore.engine.transforms import light_cone
from lifestore.errors import NotFoundError
from lifestore.queries.blame.history_cursor import Sweep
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
    sweep, grid = Sweep(reader, progress), reader.grid(generation)
    courses, rest = _contents(sweep, generation, grid.cropped(region) if region else None)
    lives = lifetimes(sweep, courses, [generation] * len(courses))
    facts = [_facts(sweep, *each, generation) for each in zip(courses, lives, strict=True)]
    facts += [_facts_of_cells(sweep, cells, generation) for cells in rest]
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
    sweep = Sweep(reader, progress)
    courses, rest = _contents_of_cell(sweep, cell, generation)
    teller = _Teller(sweep, breadth)
    if not courses:
        story = Story(**_facts_of_cells(sweep, rest[0], generation))
        return teller.with_parents(story, rest[0], depth)
    course, life = courses[0], lifetimes(sweep, courses, [generation])[0]
    story = Story(**_facts(sweep, course, life, generation))
    story = teller.with_parents(story, course.cells(sweep.clock(story.since)), depth)
    return _with_its_end(sweep, story, course)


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


def _contents_of_cell(sweep: Sweep, cell: Location, generation: int) -> Contents:
    """What a live cell is part of, or the object in whose box a dead one lies."""
    grid = sweep.reader.grid(generation)
    if grid.is_alive(cell):
        return _contents(sweep, generation, grid_of(grid, np.array([cell])))
    dead = f"The cell {cell} is dead in generation {generation:,}"
    if grid.is_empty:
        raise NotFoundError(f"{dead}, as all cells are.")
    nearest, label = nearest_live_cell(grid, cell), ""
    around = grown(grid_of(grid, np.array([cell, nearest])), REACH + 1)
    for course in _contents(sweep, generation, around & grid).courses:
        own = course.cells(sweep.clock(generation))
        offset = cell - own.min(axis=0)
        if torus := torus_of(grid):
            offset %= torus
        if ((offset >= 0) & (offset <= np.ptp(own, axis=0))).all():
            return Contents([course], [])
        if nearest in grid_of(grid, own):
            label = f" ({course.form.found.label})"
    raise NotFoundError(f"{dead}. The nearest live one is {nearest}{label}.")


def _contents(sweep: Sweep, generation: int, part: Grid | None) -> Contents:
    """What has a cell in a part of a generation, by the world's clock."""
    grid, ending = sweep.reader.grid(generation), sweep.reader.timeline.ending_at(generation)
    period, stepper = ending.period if ending else 1, sweep.reader.stepper
    if part is None:
        courses, rest = contents_of(grid, period, stepper)
    else:
        courses, rest = contents_at(grid, part, period, stepper)
    return Contents([course.moved(ticks=sweep.clock(generation)) for course in courses], rest)


def _facts(sweep: Sweep, course: Course, life: range, generation: int) -> dict[str, Any]:
    now, first = (course.cells(sweep.clock(number)) for number in (generation, life[0]))
    return facts_of(sweep.blank, now, course.form.found) | _times(sweep, life, generation, first)


def _facts_of_cells(sweep: Sweep, cells: Ints, generation: int) -> dict[str, Any]:
    life = range(generation, generation + 1)
    return facts_of(sweep.blank, cells) | _times(sweep, life, generation, cells)


def _times(sweep: Sweep, life: range, generation: int, first_cells: Ints) -> dict[str, Any]:
    return {
        "generation": generation,
        "since": life[0],
        "until": None if life[-1] >= sweep.latest else life[-1],
        "birthplace": box_of(sweep.blank, first_cells),
    }


class _Teller:
    """It traces each birth once, however many stories that is part of."""

    def __init__(self, sweep: Sweep, breadth: int | None) -> None:
        self._sweep, self._breadth, self._tracer = sweep, breadth, Tracer(sweep)
        self._traced: dict[tuple[Grid, int], tuple[Causes, list[tuple[Story, Ints]]]] = {}

    def with_parents(self, story: Story, first_cells: Ints, depth: int) -> Story:
        if not depth:
            return story
        if not story.since:
            return replace(story, parents=[], start=story.period is None, edits=[])
        birth = grid_of(self._sweep.blank, first_cells), story.since
        if birth not in self._traced:
            causes = self._tracer.causes(*birth)
            self._traced[birth] = causes, self._parents(causes, story.since)
        causes, parents = self._traced[birth]
        told = [self.with_parents(*each, depth - 1) for each in parents[: self._breadth]]
        told += [parent for parent, _ in parents[len(told) :]]
        return replace(story, parents=told, start=causes.start, edits=list(causes.edits))

    def _parents(self, causes: Causes, birth: int) -> list[tuple[Story, Ints]]:
        """Each with its first cells, the latest first. Of those in one place, only the latest."""
        sweep, courses = self._sweep, [course for course, _ in causes.met]
        lives = lifetimes(sweep, courses, [when for _, when in causes.met])
        parents, known = [], set[object]()
        for (course, when), life in zip(causes.met, lives, strict=True):
            parent = Story(**_facts(sweep, course, life, life[-1] if life[-1] < birth else when))
            marks = {(parent.since, parent.birthplace), frozenset(parent.cells)}
            if known.isdisjoint(marks):
                parents.append((parent, course.cells(sweep.clock(parent.since))))
            known |= marks
        return sorted(parents, key=lambda each: (-each[0].generation, each[0].y, each[0].x))


def _with_its_end(sweep: Sweep, story: Story, course: Course) -> Story:
    if story.until is None:
        return story
    grid, clock = sweep.reader.grid(story.until), sweep.clock(story.until)
    own = grid_of(grid, course.cells(clock))
    if sweep.is_edit(after := story.until + 1):
        due = grid_of(grid, course.cells(sweep.clock(after)))
        if not (grown(due, 1) & sweep.changed_by_hand(after)).is_empty:
            return replace(story, is_ended_by_edit=True)
    # Whatever touches it a step later is made by cells that are at most so far from it.
    beside = _contents(sweep, story.until, grown(own, REACH + 1) & (grid - own))
    return replace(story, ended_by=beside.placed(grid, clock))
