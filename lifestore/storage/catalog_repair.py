"""Finding and mending damage to the tables and the list of worlds, which events do not cover."""

import logging
import time
from contextlib import suppress

from sqlalchemy import delete, insert, select, text

from lifestore.errors import DamageError, InputError
from lifestore.history import names
from lifestore.history.events import Forked
from lifestore.storage.catalog import Catalog
from lifestore.storage.rebuilding import is_sound, rebuild_damaged
from lifestore.storage.tables import (
    PERMIT,
    current_world,
    events,
    metadata,
    snapshots,
    survey_settings,
    surveys,
    worlds,
    write_permit,
)
from lifestore.storage.world_rows import WorldRows

_ORPHANS = select(events.c.world_id).distinct().where(events.c.world_id.not_in(select(worlds.c.id)))
_STRAY_SNAPSHOTS = snapshots.c.world_id.not_in(select(worlds.c.id))
# The index of names is a second copy of them.
_INDEXED_NAMES = text(
    "SELECT id, name FROM worlds INDEXED BY sqlite_autoindex_worlds_1 ORDER BY name"
)


def problems(catalog: Catalog) -> list[str]:
    with catalog.database.reading() as connection:
        orphans = connection.scalars(_ORPHANS).all()
    found = [f"The history of world number {orphan} has no world." for orphan in orphans]
    try:
        catalog.current()
    except DamageError as error:
        found.append(error.cause)
    return found


def repair(catalog: Catalog) -> None:
    """Rebuild the damaged tables, and give every history a world. Verifying reports the rest."""
    database = catalog.database
    if not database.exists() or database.is_outdated:
        return
    indexed: dict[int, str] = {}
    with suppress(DamageError):
        indexed = {row.id: row.name for row in database.all(_INDEXED_NAMES)}
    is_intact = database.is_intact()
    # These two are large, and checking them again would keep other commands waiting.
    skipped = (events, snapshots) if is_intact else ()
    rebuild_damaged(database, (table for table in metadata.sorted_tables if table not in skipped))
    with suppress(DamageError):
        _restore_worlds(catalog, indexed)
        if not is_intact and database.is_intact():
            with database.writing() as connection:
                connection.execute(delete(snapshots).where(_STRAY_SNAPSHOTS))
        catalog.clear_abandoned()


def before_removal(catalog: Catalog) -> None:
    """Make sure that each name leads to its own rows, and each fork to its parent."""
    database = catalog.database
    if not database.exists() or database.is_outdated:
        return
    if not all(is_sound(database, table) for table in (worlds, surveys, survey_settings)):
        repair(catalog)


def remove(catalog: Catalog, world_ids: list[int], survey_ids: list[int]) -> None:
    """Remove worlds and surveys, and repair the tables if their damage is in the way."""
    try:
        catalog.remove(world_ids, survey_ids)
    except DamageError:
        repair(catalog)
        try:
            catalog.remove(world_ids, survey_ids)
        except DamageError:
            _remove_names(catalog, world_ids, survey_ids)
    was_cleared = catalog.clear_abandoned()
    if not was_cleared:
        repair(catalog)


def _remove_names(catalog: Catalog, world_ids: list[int], survey_ids: list[int]) -> None:
    """Remove all but the surveys' results, which SQLite cannot read. Foreign keys must be off."""
    with catalog.database.migrating() as connection:
        connection.execute(insert(write_permit), {"holder": PERMIT})
        catalog.remove(world_ids, [])
        connection.execute(delete(surveys).where(surveys.c.id.in_(survey_ids)))
        connection.execute(delete(write_permit))


def _restore_worlds(catalog: Catalog, indexed: dict[int, str]) -> None:
    """Give a world to events that have none, and mend rows that fail their row checksum."""
    database = catalog.database
    if not problems(catalog) and all(row.has_right_checksum for row in catalog.worlds()):
        return
    with database.writing() as connection:
        for orphan in connection.scalars(_ORPHANS).all():
            own = select(events.c.checksum).where(events.c.world_id == orphan)
            head = connection.scalar(own.order_by(events.c.number.desc()).limit(1))
            row = {"id": orphan, "head": head, "bytes": 0, "touched": int(time.time()), "seal": 0}
            connection.execute(insert(worlds), row)
        for world in catalog.worlds():
            if not world.has_right_checksum:
                _restore_name_and_parent(catalog, world.id, indexed.get(world.id) or "")
        try:
            catalog.current()
        except DamageError:
            connection.execute(delete(current_world))


def _restore_name_and_parent(catalog: Catalog, world_id: int, indexed_name: str) -> None:
    name, parent = f"recovered-{world_id}", None
    with suppress(InputError):
        name = names.checked(indexed_name)
    with suppress(DamageError):
        if isinstance(opening := WorldRows(catalog.database, world_id).opening, Forked):
            parent = opening.parent
    catalog.set_name_and_parent(world_id, name, parent)
    logging.getLogger(__name__).warning("World number %d is back, as %r.", world_id, name)
