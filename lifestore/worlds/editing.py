"""The generations that are made by hand: by creating, editing and forking."""

from lifestore.engine import Grid
from lifestore.formats.pattern import Pattern, Symbols
from lifestore.history import names
from lifestore.history.edits import Edit
from lifestore.history.entries import Fingerprint
from lifestore.history.events import Created, Edited, Forked, Setting, coasting
from lifestore.storage import chain, codec
from lifestore.storage.catalog import Catalog
from lifestore.storage.world_rows import OvertakenError, WorldRows
from lifestore.worlds.reader import Reader
from lifestore.worlds.timeline import Command


def create(catalog: Catalog, name: str | None, grid: Grid, pattern: Pattern) -> WorldRows:
    name = None if name is None else names.checked(name)
    blank = Grid(grid.size, edges=grid.edges, rule=grid.rule)
    row = chain.whole(0, 0, grid, before=blank)
    setting = Setting(blank, pattern.symbols or Symbols(), pattern.origin)
    event = Created(setting, codec.Packed(row.cells))
    return catalog.add(name, [Command().entry(None, event, Fingerprint.of(grid))], [row])


def edit(reader: Reader, changes: Edit) -> None:
    try:
        _append_edit(reader, changes)
    except OvertakenError:  # A run may commit again before an edit is ready, so make it wait.
        with reader.rows.database.writing():
            _append_edit(reader, changes)


def _append_edit(reader: Reader, changes: Edit) -> None:
    world, tip = reader.rows, reader.rows.tip()
    before = reader.grid(tip.generation)
    grid, note = changes.applied(before)
    entry = Command().entry(tip, Edited(before ^ grid, note), Fingerprint.of(grid))
    world.append([entry], [chain.whole(world.id, entry.generation, grid, before)])


def fork(reader: Reader, name: str | None, generation: int, changes: Edit) -> WorldRows:
    name = None if name is None else names.checked(name)
    timeline, grid, command = reader.timeline, reader.grid(generation), Command()
    edited, rows, last_edit = None, [], timeline.span(generation).entry.last_edit
    if changes:
        (grid, note), before = changes.applied(grid), reader.before(generation)
        edited, last_edit = Edited(before ^ grid, note), generation
        rows.append(chain.whole(0, generation, grid, before))
    event = Forked(timeline.setting, reader.rows.id, generation, last_edit, edited)
    entries = [opening := command.entry(None, event, Fingerprint.of(grid))]
    ending = None if changes else timeline.ending_at(generation)
    if ending and ending.end <= generation:
        entries.append(command.entry(opening, coasting(0, ending), opening.result))
    return Catalog(reader.rows.database).add(name, entries, rows)
