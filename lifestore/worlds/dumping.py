"""A world as a dump, and a world from one."""

from collections.abc import Iterator

from lifestore.engine.stepping import Stepper
from lifestore.errors import InputError, NotFoundError, StoreError
from lifestore.history import names
from lifestore.history.entries import Entry, Fingerprint
from lifestore.history.events import Created
from lifestore.storage import dumps
from lifestore.storage.catalog import Catalog
from lifestore.storage.world_rows import OvertakenError, WorldRows
from lifestore.worlds.reader import Reader
from lifestore.worlds.recording import replayed


def dump(reader: Reader) -> Iterator[str]:
    """A fork becomes a world of its own, so nothing is left of its place in this store."""
    entries: list[Entry] = []
    for entry, event in reader.timeline.unforked():
        before, result = entries[-1] if entries else None, entry.result
        end = (before.generation if before else -1) + event.length
        if end < entry.generation:  # A fork cut it short.
            result = Fingerprint.of(reader.grid(end))
        entries.append(Entry.after(before, event, entry.command, entry.time, result))
    return dumps.write(reader.rows.name, entries)


def load(catalog: Catalog, stepper: Stepper, text: str, name: str | None) -> WorldRows:
    dumped_name, entries = dumps.read(text)
    if not isinstance(opening := entries[0].event, Created):
        raise InputError("The dump has been altered: it does not start with a new world.")
    grid = opening.setting.blank
    with catalog.building(names.checked(dumped_name if name is None else name)) as world:
        for entry in entries:
            try:
                grid, rows = replayed(stepper, world.id, grid, entry)
                world.append([entry], rows)
            except ValueError:
                raise InputError(
                    f"The dump has been altered: its events do not lead to the generation "
                    f"{entry.generation} that it describes."
                ) from None
            except (OvertakenError, NotFoundError):
                raise StoreError("The load paused for so long that it was cleared away.") from None
    return world
