"""The generations that are made by hand: by creating, editing and forking."""

from collections.abc import Iterable
from typing import TypedDict

from lifestore.engine import Area, Edges, Grid, Pair, Size, bulk
from lifestore.errors import InputError
from lifestore.formats.pattern import Pattern, Symbols
from lifestore.formats.reading import State, as_pattern
from lifestore.formats.stamps import Stamp, Stamps, in_words, shared_rule, stamped
from lifestore.formats.stated import Stated
from lifestore.history import names
from lifestore.history.edits import Edit, check_placeable
from lifestore.history.entries import Entry, Fingerprint
from lifestore.history.events import Created, Edited, Forked, Setting, coasting
from lifestore.storage import chain, codec
from lifestore.storage.catalog import Catalog
from lifestore.storage.world_rows import OvertakenError, WorldRows
from lifestore.worlds.reader import Reader
from lifestore.worlds.timeline import Command

_STARTER_SIZE = Size(16, 12)


class Changes(TypedDict, total=False):
    """The keywords that `World.edit` and `World.fork` share, for an `Edit`."""

    toggle: Iterable[Pair]
    clear: Iterable[Area]
    pattern: State | None
    at: Pair | None
    stamps: Stamps


def first_grid(
    state: State | None, asked: Stated, at: Pair | None, stamps: list[Stamp]
) -> tuple[Grid, Pattern]:
    """A new world's cells, and the pattern that says where they came from."""
    size, rule, sources = asked.size, asked.rule, [stamp.source for stamp in stamps]
    if state is None and size is None and not stamps:
        state, size = "glider", None if asked.edges is Edges.OPEN else _STARTER_SIZE
    check_placeable(state, at)
    if state is None:
        pattern = Pattern.of(Grid(size))
    else:
        pattern = as_pattern(state)
        sources.insert(0, pattern.origin.source)
    if state is None or pattern.stated.rule is None:
        rule = rule or shared_rule(stamps)
    grid = stamped(pattern.place(size, edges=asked.edges, rule=rule, at=at), stamps)
    return grid, pattern.from_source(in_words(sources) or "a blank grid")


def creation(grid: Grid, pattern: Pattern) -> tuple[Entry, chain.Snapshot]:
    """A new world's first entry and row. Neither holds on to the grid."""
    blank = bulk.blank(grid)
    row = chain.whole(0, 0, grid, before=blank)
    setting = Setting(blank, pattern.symbols or Symbols(), pattern.origin)
    event = Created(setting, codec.Packed(row.cells))
    return Command().entry(None, event, Fingerprint.of(grid)), row


def edit(reader: Reader, changes: Edit, step: bool) -> None:
    if not changes:
        raise InputError("An edit needs cells to change, a pattern, or a generation to restore.")
    try:
        _append_edit(reader, changes, step)
    except OvertakenError:  # A run may commit again before an edit is ready, so make it wait.
        with reader.rows.database.writing():
            _append_edit(reader, changes, step)


def _append_edit(reader: Reader, changes: Edit, step: bool) -> None:
    world, tip = reader.rows, reader.rows.tip()
    before = reader.grid(tip.generation)
    canvas = reader.stepper.step(before, 1) if step else before
    grid, note = changes.applied(canvas, step)
    entry = Command().entry(tip, Edited(canvas ^ grid, note), Fingerprint.of(grid))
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
