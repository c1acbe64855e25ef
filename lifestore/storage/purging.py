"""Deleting the rows of a world that has been removed, in commits that keep nobody waiting long."""

import time

from sqlalchemy import delete, text

from lifestore.errors import DiskFullError
from lifestore.storage.database import Database
from lifestore.storage.tables import events, snapshots, tags, worlds

# Longer commits delete a world sooner, and keep other commands waiting longer.
_PURGE_SECONDS = 0.1
# A damaged key can lead a search to the rows of others. The plus makes SQLite look at each again.
_DELETE_NEWEST = """
    DELETE FROM {table} WHERE +world_id = :id AND rowid IN (
        SELECT rowid FROM {table} WHERE world_id = :id ORDER BY {key} DESC LIMIT :rows
    )
"""


def purge(database: Database, world_id: int) -> None:
    """Each commit needs room for its journal and frees more, so they start small and grow."""
    rows, gone = 16, False
    while not gone:
        began = time.monotonic()
        try:
            gone = _delete_newest(database, world_id, rows)
        except DiskFullError:
            if rows == 1:
                raise
            rows = max(1, rows // 4)
        else:
            if time.monotonic() - began < _PURGE_SECONDS:
                rows *= 2


def _delete_newest(database: Database, world_id: int, rows: int) -> bool:
    """Delete the newest rows of an abandoned world, and say whether it is all gone."""
    with database.writing() as connection:
        for table, key in (snapshots, "generation"), (events, "number"), (tags, "label"):
            statement = text(_DELETE_NEWEST.format(table=table.name, key=key))
            if connection.execute(statement, {"id": world_id, "rows": rows}).rowcount == rows:
                return False
        connection.execute(delete(worlds).where(worlds.c.id == world_id))
    return True
