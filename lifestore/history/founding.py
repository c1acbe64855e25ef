"""The events that make a generation by hand: creating, editing and forking."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from lifestore.engine import Grid, Pair
from lifestore.engine.limits import check_count, check_tiles
from lifestore.engine.tiles import EMPTY
from lifestore.errors import InputError
from lifestore.formats import json_cells
from lifestore.formats.pattern import Pattern, Symbols
from lifestore.formats.reading import parse_pattern
from lifestore.history import names
from lifestore.history.events import End, Event, Kind, new_command
from lifestore.history.reader import Reader
from lifestore.history.snapshots import for_world, snapshot_of
from lifestore.history.timeline import OvertakenError, Timeline
from lifestore.storage import codec
from lifestore.storage.database import Database
from lifestore.storage.queries import Snapshot

State = Grid | Pattern | str
"""Cells as callers may give them. Text is read as a file's would be."""


def as_pattern(state: State) -> Pattern:
    match state:
        case Pattern():
            return state
        case Grid():
            return Pattern.of(state)
        case str():
            return parse_pattern(state)
    raise InputError(f"Cells come as a Grid, a Pattern or text, but got {type(state).__name__}.")


def check_placeable(state: State | None, at: Pair | None) -> None:
    if at is not None and state is None:
        raise InputError("A position places a pattern, but there is none to place.")


@dataclass(frozen=True)
class Edit:
    """Changes to a generation, made in this order: restore, stamp, then set and clear."""

    alive: list[Pair]
    dead: list[Pair]
    pattern: Pattern | None
    at: Pair | None
    restore: int | None

    @classmethod
    def of(
        cls,
        alive: Iterable[Pair],
        dead: Iterable[Pair],
        pattern: State | None,
        at: Pair | None,
        restore: int | None,
    ) -> "Edit | None":
        """The edit that these describe, if they describe any."""
        check_placeable(pattern, at)
        stamp = None if pattern is None else as_pattern(pattern)
        edit = cls(list(alive), list(dead), stamp, at, restore)
        return edit if edit.alive or edit.dead or stamp or restore is not None else None

    def applied(self, reader: Reader, generation: int) -> tuple[Grid, dict[str, Any]]:
        """The edited grid, and a note for the log."""
        before = reader.grid(generation)
        grid = before if self.restore is None else reader.grid(self.restore)
        if self.pattern:
            stamp = self.pattern.place(grid.size, edges=grid.edges, at=self.at)
            grid = grid.holding(grid.tiles | stamp.tiles)
        grid = grid.with_cells(self.alive, self.dead)
        check_tiles(len(grid.tiles))
        born, died, _ = before.diff(grid)
        note: dict[str, Any] = {"set": born.population, "cleared": died.population}
        if self.restore is not None:
            note["restored"] = int(self.restore)
        if self.pattern:
            note["stamped"] = self.pattern.origin.source
        return grid, {"edit": note}


def _flips(before: Grid, after: Grid) -> bytes:
    return codec.encode(before.tiles ^ after.tiles)


def create(database: Database, name: str | None, grid: Grid, pattern: Pattern) -> int:
    origin = {"symbols": pattern.symbols or Symbols(), "origin": asdict(pattern.origin)}
    details = json_cells.setting_of(grid) | origin
    row = snapshot_of(0, 0, grid, before=grid.holding(EMPTY))
    event = Event.after(None, Kind.CREATED, new_command(), End.at(0, grid), details, row.cells)
    return _found(database, name, [event], row)


def edit(reader: Reader, changes: Edit) -> None:
    timeline = reader.timeline
    while True:
        tip = timeline.tip()
        grid, note = changes.applied(reader, tip.generation)
        before = reader.grid(tip.generation)
        end = End.at(check_count(tip.generation + 1, "A generation"), grid)
        event = Event.after(tip, Kind.EDITED, new_command(), end, note, _flips(before, grid))
        with suppress(OvertakenError):
            timeline.append([event], [snapshot_of(timeline.id, end.generation, grid, before)])
            return


def fork(reader: Reader, name: str | None, generation: int, changes: Edit | None) -> int:
    source, command = reader.timeline, new_command()
    details = source.opening.detail | {"parent": source.id}
    details.pop("edit", None)
    if changes:
        grid, note = changes.applied(reader, generation)
        before = reader.grid(generation - 1) if generation else source.blank
        end, cells = End.at(generation, grid), _flips(before, grid)
        events = [Event.after(None, Kind.FORKED, command, end, details | note, cells)]
        row = snapshot_of(0, generation, grid, before)
    else:
        end = End.at(generation, reader.grid(generation))
        since = source.span(generation).event.since
        events, row = [Event.after(None, Kind.FORKED, command, end, details, since=since)], None
        if cycle := source.cycle_by(generation):
            events.append(Event.after(events[0], Kind.CYCLED, command, end, cycle._asdict()))
    return _found(source.database, name, events, row, source)


def _found(
    database: Database,
    name: str | None,
    events: list[Event],
    row: Snapshot | None,
    parent: Timeline | None = None,
) -> int:
    """Add a world with its first events and make it current, all in one commit."""
    name = None if name is None else names.checked(name)
    with database.writing(2 * len(row.cells) if row else 0) as queries:
        if parent:
            parent.row(queries)  # It may have been removed meanwhile.
        world_id = queries.add_world(names.claimed(queries, name))
        rows = [for_world(world_id, row)] if row else []
        queries.append(world_id, [event.row() for event in events], rows)
        queries.make_current(world_id)
    return world_id
