"""The generations that are made by hand: by creating, editing and forking."""

from lifestore.engine import Edges, Grid, Pair, Size
from lifestore.engine.grid import blank_like
from lifestore.errors import InputError
from lifestore.formats.parsing import State, as_pattern
from lifestore.formats.pattern import Pattern, details_of, with_source
from lifestore.formats.stamps import Stamp, in_words, shared_rule, source_of, stamped
from lifestore.formats.world_options import WorldOptions
from lifestore.history import names
from lifestore.history.entries import Entry, Signature
from lifestore.history.events import Created, Edited, Evolved, Forked, Setup
from lifestore.history.origin import Symbols
from lifestore.storage import chain, codec
from lifestore.storage.catalog import Catalog
from lifestore.storage.reader import Reader
from lifestore.storage.world_rows import OvertakenError, WorldRows
from lifestore.worlds.changes import Edit, check_placeable
from lifestore.worlds.entry_maker import EntryMaker

_STARTER_SIZE = Size(16, 12)
_OTHER_STARTER_SIZES = {Edges.OPEN: None, Edges.SPHERE: Size(16, 16)}
# A new world gets its id from the catalog, which then ties the rows to it.
_NO_ID_YET = 0


def first_grid(
    state: State | None, asked: WorldOptions, at: Pair | None, stamps: list[Stamp]
) -> tuple[Grid, Pattern]:
    """A new world's cells, and the pattern that says where they came from."""
    size, rule = asked.size, asked.rule
    sources = [source_of(stamp) for stamp in stamps]
    if state is None and size is None and not stamps:
        state = "glider"
        size = _OTHER_STARTER_SIZES.get(asked.edges or Edges.WRAP, _STARTER_SIZE)
    check_placeable(state, at)
    if state is None:
        pattern = Pattern.of(Grid(size))
    else:
        pattern = as_pattern(state)
        sources.insert(0, pattern.origin.source)
    if state is None or details_of(pattern).stated.rule is None:
        rule = rule or shared_rule(stamps)
    grid = stamped(pattern.place(size, edges=asked.surface, rule=rule, at=at), stamps)
    return grid, with_source(pattern, in_words(sources) or "a blank grid")


def creation(grid: Grid, pattern: Pattern) -> tuple[Entry, chain.Snapshot]:
    """A new world's first entry and row. Neither holds on to the grid."""
    blank = blank_like(grid)
    row = chain.whole_snapshot(_NO_ID_YET, 0, grid, before=blank)
    setup = Setup(blank, details_of(pattern).symbols or Symbols(), pattern.origin)
    event = Created(setup, codec.Packed(row.cells))
    return EntryMaker().entry(None, event, Signature.of(grid)), row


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
    entry = EntryMaker().entry(
        tip, Edited(codec.Packed.of(canvas ^ grid), note), Signature.of(grid)
    )
    world.append([entry], [chain.whole_snapshot(world.id, entry.generation, grid, before)])


def fork(reader: Reader, name: str | None, generation: int, changes: Edit) -> WorldRows:
    name = None if name is None else names.checked(name)
    timeline = reader.timeline
    reader.rows.tip()  # This refuses if a repair has lost generations that the reader still keeps.
    grid = reader.grid(generation)
    last_edit = timeline.event_range(generation).entry.last_edit
    edited, rows = None, []
    if changes:  # The changed generation takes the place of the parent's.
        grid, note = changes.applied(grid)
        before = reader.before(generation)
        edited = Edited(codec.Packed.of(before ^ grid), note)
        last_edit = generation
        rows.append(chain.whole_snapshot(_NO_ID_YET, generation, grid, before))

    command = EntryMaker()
    event = Forked(timeline.setup, reader.rows.id, generation, last_edit, edited)
    opening = command.entry(None, event, Signature.of(grid))
    entries = [opening]
    ending = None if changes else timeline.ending_at(generation)
    if ending and ending.end <= generation:  # The fork need not find it again.
        found = Evolved(0, every=None, ending=ending)
        entries.append(command.entry(opening, found, opening.result))
    return Catalog(reader.rows.database).add(name, entries, rows)
