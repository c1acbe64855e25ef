"""The answers to `blame` and `trace`, put together from objects' lifetimes and parents."""

from collections.abc import Iterator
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
from lifestore.analysis.objects.tracks import Track, wrapped_grid
from lifestore.engine import Grid, Ints, Location, Region
from lifestore.engine.frames import Frames
from lifestore.engine.geometry import REACH
from lifestore.engine.grid import torus_of
from lifestore.engine.transforms import in_pieces, light_cone
from lifestore.errors import Advice, Keyword, LimitError, NotFoundError
from lifestore.queries.blame.history_cursor import HistoryCursor, live_cells_near
from lifestore.queries.blame.lifetimes import earlier_copy_that_ends, lifetimes
from lifestore.queries.blame.parents import Parent, ParentSearch
from lifestore.queries.walk import Progress
from lifestore.storage.reader import Reader

# More would make a list of hundreds of thousands of objects, which takes over a gigabyte.
MAX_BLAMED_CELLS = 1_000_000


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
    in the last generation in which it stands. For a ship in a circuit, that may be yet to come.

    A parent is as it was when it last took part. If it is a machine, its `source` is "gun",
    "puffer", "rake" or "machine", and it has run from `since` to `until`.
    """

    source: str | None = None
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
    part = grid.cropped(region) if region else grid
    if part.population > MAX_BLAMED_CELLS:
        raise LimitError(
            f"These {part.population:,} cells make too many objects to list. "
            f"The limit is {MAX_BLAMED_CELLS:,} cells.",
            Advice("Take a smaller part with {}.", Keyword("region")),
        )
    pieces = list(in_pieces(part))
    if len(pieces) == 1:
        return in_reading_order(_blames(cursor, generation, part if region else None))
    # An object that lies across a cut is found from both sides.
    found = (each for piece in pieces for each in _blames(cursor, generation, piece))
    return in_reading_order({frozenset(each.cells): each for each in found}.values())


def _blames(cursor: HistoryCursor, generation: int, part: Grid | None) -> Iterator[Blame]:
    tracks, loose_cells = _contents(cursor, generation, part)
    lives = lifetimes(cursor, tracks, [generation] * len(tracks))
    fields = [
        _fields_of_object(cursor, track, life, generation)
        for track, life in zip(tracks, lives, strict=True)
    ]
    fields += [_fields_of_loose_cells(cursor, cells, generation) for cells in loose_cells]
    return (Blame(**each) for each in fields)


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
    cursor.growth_at(generation)  # The parents need any such proof, so the lifetime can use it too.
    if not tracks:
        story = Story(**_fields_of_loose_cells(cursor, loose_cells[0], generation))
        return family_tree.with_parents(story, loose_cells[0], depth)
    track, life = tracks[0], lifetimes(cursor, tracks, [generation])[0]
    story = Story(**_fields_of_object(cursor, track, life, generation))
    story = family_tree.with_parents(story, track.at(cursor.clock(story.since)), depth)
    return _with_its_end(cursor, story, track)


def nearest_live_cell(grid: Grid, cell: Location) -> Location:
    """The grid must not be empty. The search widens until it finds a cell within its reach."""
    reach = 1
    while True:
        cone = light_cone(grid, Region(*cell, 1, 1), reach)
        _, x, y = Frames.of(cone).cells_within(cone)
        cells = np.column_stack([x, y])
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
        return _contents(cursor, generation, wrapped_grid(grid, np.array([cell])))
    dead = f"The cell {cell} is dead in generation {generation:,}"
    if grid.is_empty:
        raise NotFoundError(f"{dead}, as all cells are.")
    try:
        nearest, label = nearest_live_cell(grid, cell), ""
    except LimitError:  # The nearest cell is only a hint.
        raise NotFoundError(f"{dead}.") from None
    around = live_cells_near(grid, np.array([cell, nearest]), REACH + 1)
    for track in _contents(cursor, generation, around).tracks:
        cells = track.at(cursor.clock(generation))
        if _is_in_box_of(cells, cell, grid):
            return Contents([track], [])
        if nearest in wrapped_grid(grid, cells):
            label = f" ({track.found.label})"
    raise NotFoundError(f"{dead}. The nearest live one is {nearest}{label}.")


def _is_in_box_of(cells: Ints, cell: Location, grid: Grid) -> bool:
    offset = cell - cells.min(axis=0)
    if torus := torus_of(grid):
        offset %= torus
    return bool(((offset >= 0) & (offset <= np.ptp(cells, axis=0))).all())


def _contents(cursor: HistoryCursor, generation: int, part: Grid | None) -> Contents:
    """All that has a cell in a part of a generation. The tracks go by the world's clock."""
    reader, grid = cursor.reader, cursor.reader.grid(generation)
    ending = reader.timeline.ending_at(generation)
    period = ending.period if ending else 1
    if part is None:
        contents = contents_of(grid, period, reader.stepper)
    else:
        contents = contents_at(grid, part, period, reader.stepper)
    return contents.moved(ticks=cursor.clock(generation))


def _fields_of_object(
    cursor: HistoryCursor, track: Track, life: range, generation: int
) -> dict[str, Any]:
    """The fields that a `Blame` and a `Story` share."""
    cells = track.at(cursor.clock(generation))
    first_cells = track.at(cursor.clock(life[0]))
    description = facts_of(cursor.blank, cells, track.found)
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


class _FamilyTree:
    """Gives stories their parents."""

    def __init__(self, cursor: HistoryCursor, breadth: int | None) -> None:
        self._cursor, self._breadth, self._parents = cursor, breadth, ParentSearch(cursor)

    def with_parents(self, story: Story, first_cells: Ints, depth: int) -> Story:
        if depth == 0:
            return story
        if story.since == 0:
            is_loose_cells = story.period is None
            return replace(story, parents=[], start=is_loose_cells, edits=[])
        parents, edits, start = self._parents.of(first_cells, story.since)
        gone_into = parents[: self._breadth]
        stories = [self._story_of(parent, depth - 1) for parent in gone_into]
        stories += [self._story_of(parent, 0) for parent in parents[len(gone_into) :]]
        return replace(story, parents=stories, start=start, edits=list(edits))

    def _story_of(self, parent: Parent, depth: int) -> Story:
        cursor, (track, life, generation, machine) = self._cursor, parent
        fields = _fields_of_object(cursor, track, life, generation)
        if machine:
            box, birthplace = (machine.box(cursor.clock(n)) for n in (generation, life[0]))
            label = fields["name"] or f"period-{machine.period} {machine.kind}"
            fields.update(box._asdict(), birthplace=birthplace, source=machine.kind, label=label)
        return self.with_parents(Story(**fields), track.at(cursor.clock(life[0])), depth)


def _with_its_end(cursor: HistoryCursor, story: Story, track: Track) -> Story:
    if story.until is None:
        copy = earlier_copy_that_ends(cursor, track)
        return replace(story, ended_by=_met_by(cursor, *copy)) if copy else story
    broken_in = story.until + 1
    expected = track.at(cursor.clock(broken_in))
    if cursor.is_edit(broken_in) and cursor.is_touched_by(broken_in, expected, reach=1):
        return replace(story, is_ended_by_edit=True)
    return replace(story, ended_by=_met_by(cursor, track, story.until))


def _met_by(cursor: HistoryCursor, track: Track, until: int) -> list[PlacedObject]:
    """What is beside an object in the last generation in which it stands.

    That is studied without the object, which would keep a reflector from being seen to repeat.
    """
    grid, clock = cursor.reader.grid(until), cursor.clock(until)
    own = track.at(clock)
    others = grid - wrapped_grid(grid, own)
    # Whatever touches it a step later is made by cells that are at most so far from it.
    beside = live_cells_near(others, own, REACH + 1)
    return contents_at(others, beside, 1, cursor.reader.stepper).placed(grid)
