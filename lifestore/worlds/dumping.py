"""A world as a dump, and a world from one."""

from collections.abc import Iterator
from typing import cast

from lifestore.errors import InputError, NotFoundError, StoreError
from lifestore.history import names
from lifestore.history.entries import Entry, Signature
from lifestore.history.events import Created
from lifestore.native.stepper import Stepper
from lifestore.storage import dumps, tags
from lifestore.storage.catalog import Catalog
from lifestore.storage.reader import Reader
from lifestore.storage.world_rows import OvertakenError, WorldRows
from lifestore.worlds.recomputing import FalseEventError, is_within_the_format, recomputed


def dump(reader: Reader) -> Iterator[str]:
    """A fork becomes a world of its own, so nothing is left of its place in this store."""
    entries: list[Entry] = []
    for entry, event in reader.timeline.unforked():
        before = entries[-1] if entries else None
        command, result = entry.command, entry.result
        if before and event.length == 0:  # It only records that an ending was found.
            if before.ending:  # A fork has recorded the same one again.
                continue
            command = before.command
        first = before.generation + 1 if before else 0
        last = first + event.length - 1
        if last < entry.generation:  # A fork has cut the event short.
            result = Signature.of(reader.grid(last))
        entries.append(Entry.after(before, event, command, entry.time, result))
    return dumps.write(reader.rows.name, entries, reader.timeline.tags())


def load(catalog: Catalog, stepper: Stepper, text: str, name: str | None) -> WorldRows:
    """A dump's checksums prove nothing, so every event is recomputed and every claim checked."""
    dumped_name, entries, labels = dumps.read(text)
    blank = cast(Created, entries[0].event).setup.blank
    for entry in entries:
        if not is_within_the_format(entry, blank):
            steps = f"{entry.event.length:,} steps"
            raise InputError(f"The dump is not genuine: no event of lifestore's takes {steps}.")
    with catalog.building(names.checked(dumped_name if name is None else name)) as world:
        try:
            reader = Reader(world, stepper)
            for expected in recomputed(reader, entries, blank):
                if expected.entry:
                    world.append([expected.entry], expected.rows)
                else:
                    world.add_ahead(expected.rows)
            tags.replace_all(world, labels)
        except FalseEventError as error:
            raise InputError(f"The dump has been altered: {error}") from None
        except (OvertakenError, NotFoundError):
            raise StoreError("The load paused for so long that it was cleared away.") from None
    return world
