"""Finding and mending damage to the list of worlds, which the events do not cover."""

import logging
import time
from contextlib import suppress

from sqlalchemy import delete, insert, select, text

from lifestore.errors import DamageError, InputError
from lifestore.history import names
from lifestore.history.events import Forked
from lifestore.storage.catalog import Catalog
from lifestore.storage.tables import current_world, events, worlds
from lifestore.storage.world_rows import WorldRows

_ORPHANS = select(events.c.world_id).distinct().where(events.c.world_id.not_in(select(worlds.c.id)))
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
    database = catalog.database
    with database.reading() as connection:
        indexed = {row.id: row.name for row in connection.execute(_INDEXED_NAMES)}
    database.reindex()
    if not problems(catalog) and all(row.is_sealed for row in catalog.worlds()):
        return
    with database.writing() as connection:
        for orphan in connection.scalars(_ORPHANS).all():
            own = select(events.c.checksum).where(events.c.world_id == orphan)
            head = connection.scalar(own.order_by(events.c.number.desc()).limit(1))
            row = {"id": orphan, "head": head, "bytes": 0, "touched": int(time.time()), "seal": 0}
            connection.execute(insert(worlds), row)
        for world in catalog.worlds():
            if not world.is_sealed:
                _relabel(catalog, world.id, indexed.get(world.id) or "")
        try:
            catalog.current()
        except DamageError:
            connection.execute(delete(current_world))


def _relabel(catalog: Catalog, world_id: int, indexed_name: str) -> None:
    name, parent = f"recovered-{world_id}", None
    with suppress(InputError):
        name = names.checked(indexed_name)
    with suppress(DamageError):
        if isinstance(opening := WorldRows(catalog.database, world_id).opening, Forked):
            parent = opening.parent
    catalog.label(world_id, name, parent)
    logging.getLogger(__name__).warning("World number %d is back, as %r.", world_id, name)
