"""Since when each object has stood, and the story of one: where it came from, and how it ends."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from lifestore.analysis.courses import Course, grid_of, grown
from lifestore.analysis.placed_objects import Contents, PlacedObject, contents_of, facts_of, near
from lifestore.engine import Edges, Grid, Ints, Location, Region, arrays
from lifestore.engine.geometry import REACH
from lifestore.errors import NotFoundError
from lifestore.queries.lifetimes import lifetimes
from lifestore.queries.parents import Causes, Tracer
from lifestore.queries.sweep import Sweep
from lifestore.queries.walk import Progress
from lifestore.reading.reader import Reader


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
    return sorted((Blame(**each) for each in facts), key=lambda each: (each.y, each.x))


def trace(
    reader: Reader, cell: Location, generation: int, depth: int, progress: Progress | None
) -> Story:
    sweep, grid = Sweep(reader, progress), reader.grid(generation)
    courses, rest = _contents(sweep, generation, _meant(sweep, cell, generation))
    teller = _Teller(sweep)
    if courses:
        (life,) = lifetimes(sweep, courses, [generation])
        return _with_its_end(sweep, teller.story(courses[0], life, generation, depth), courses[0])
    story = Story(**_facts_of_cells(sweep, rest[0], generation))
    if not depth:
        return story
    causes = (
        teller.tracer.causes(grid_of(grid, rest[0]), generation)
        if generation
        else Causes(start=True)
    )
    return teller.with_parents(story, causes, depth)


def _meant(sweep: Sweep, cell: Location, generation: int) -> Grid:
    """A live cell: the one given or, in the box of an object, one of that."""
    grid = sweep.reader.grid(generation)
    place = grid_of(grid, np.array([cell]))
    if grid.is_alive(cell):
        return place
    dead = f"The cell {cell} is dead in generation {generation:,}"
    if grid.is_empty:
        raise NotFoundError(f"{dead}, as all cells are.")
    cells = np.column_stack(arrays.cells(grid if (close := near(grid, place)).is_empty else close))
    nearest = cells[((cells - cell).astype(float) ** 2).sum(axis=1).argmin()]
    nearby, label = grid_of(grid, nearest[None]), ""
    for course in _contents(sweep, generation, nearby).courses:
        own = course.cells(sweep.clock(generation))
        offset, label = cell - own.min(axis=0), f" ({course.form.found.label})"
        if grid.size and grid.edges is Edges.WRAP:
            offset %= grid.size
        if ((offset >= 0) & (offset <= np.ptp(own, axis=0))).all():
            return nearby
    raise NotFoundError(f"{dead}. The nearest live one is {Location(*nearest.tolist())}{label}.")


def _contents(sweep: Sweep, generation: int, part: Grid | None) -> Contents:
    """What has a cell in a part of a generation, by the world's clock."""
    grid, ending = sweep.reader.grid(generation), sweep.reader.timeline.ending_at(generation)
    searched = grid if part is None else near(grid, part)
    courses, rest = contents_of(searched, ending.period if ending else 1, sweep.reader.stepper)
    if part is not None:
        wanted = set(part)

        def is_wanted(cells: Ints) -> bool:
            inside = cells % grid.size if grid.size else cells
            return not wanted.isdisjoint(map(tuple, inside.tolist()))

        courses, rest = [c for c in courses if is_wanted(c.cells(0))], [*filter(is_wanted, rest)]
    return Contents([course.moved(0, 0, sweep.clock(generation)) for course in courses], rest)


def _facts(sweep: Sweep, course: Course, life: range, generation: int) -> dict[str, Any]:
    blank = sweep.reader.timeline.setup.blank
    now, born = (
        facts_of(blank, course.cells(sweep.clock(number)), course.form.found)
        for number in (generation, life[0])
    )
    return now | _times(sweep, life, generation, born)


def _facts_of_cells(sweep: Sweep, cells: Ints, generation: int) -> dict[str, Any]:
    facts = facts_of(sweep.reader.timeline.setup.blank, cells)
    return facts | _times(sweep, range(generation, generation + 1), generation, facts)


def _times(sweep: Sweep, life: range, generation: int, born: dict[str, Any]) -> dict[str, Any]:
    return {
        "generation": generation,
        "since": life[0],
        "until": None if life[-1] >= sweep.latest else life[-1],
        "birthplace": Region(*(born[key] for key in Region._fields)),
    }


class _Teller:
    """It traces each birth once, however many stories that is part of."""

    def __init__(self, sweep: Sweep) -> None:
        self._sweep, self.tracer = sweep, Tracer(sweep)
        self._causes: dict[tuple[int, Grid], Causes] = {}

    def story(self, course: Course, life: range, generation: int, depth: int) -> Story:
        story = Story(**_facts(self._sweep, course, life, generation))
        if not depth:
            return story
        blank = self._sweep.reader.timeline.setup.blank
        birth = story.since, grid_of(blank, course.cells(self._sweep.clock(story.since)))
        if birth not in self._causes:
            self._causes[birth] = self.tracer.causes(*birth[::-1]) if story.since else Causes()
        return self.with_parents(story, self._causes[birth], depth)

    def with_parents(self, story: Story, causes: Causes, depth: int) -> Story:
        """The latest first. What ended the same way in the same place is listed only once."""
        courses, seen = [course for course, _ in causes.met], [when for _, when in causes.met]
        lives = lifetimes(self._sweep, courses, seen)
        parents: dict[frozenset[Location], Story] = {}
        known = set()
        for course, life, when in zip(courses, lives, seen, strict=True):
            last = life[-1] if life[-1] < story.since else when
            parent = self.story(course, life, last, 0)
            birth, cells = (parent.since, parent.birthplace), frozenset(parent.cells)
            if birth not in known and cells not in parents:
                parents[cells] = self.story(course, life, last, depth - 1) if depth > 1 else parent
            known.add(birth)
        ordered = sorted(parents.values(), key=lambda each: (-each.generation, each.y, each.x))
        return replace(story, parents=ordered, start=causes.start, edits=list(causes.edits))


def _with_its_end(sweep: Sweep, story: Story, course: Course) -> Story:
    if story.until is None:
        return story
    grid, clock = sweep.reader.grid(story.until), sweep.clock(story.until)
    own = grid_of(grid, course.cells(clock))
    if sweep.is_edit(after := story.until + 1):
        due = grid_of(grid, course.cells(sweep.clock(after)))
        if not (grown(due, 1) & sweep.changed_by_hand(after)).is_empty:
            return replace(story, is_ended_by_edit=True)
    # A cell that is born next to one that is born came from at most so far.
    courses, rest = _contents(sweep, story.until, grown(own, REACH + 1) & grid - own)
    facts = [facts_of(grid, other.cells(clock), other.form.found) for other in courses]
    facts += [facts_of(grid, cells) for cells in rest]
    return replace(story, ended_by=[PlacedObject(**each) for each in facts])
