"""The worlds of a store: their names, which is current, and how they come and go."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from lifestore.errors import DiskFullError, InputError
from lifestore.history import names
from lifestore.history.entries import Entry
from lifestore.history.events import Forked
from lifestore.storage import chain
from lifestore.storage.chain import Snapshot
from lifestore.storage.database import Database
from lifestore.storage.tables import current_world, events, snapshots, worlds
from lifestore.storage.world_rows import WorldRow, WorldRows

# A load commits about once a second, so one that has been silent this long has died.
_ABANDONED_SECONDS = 30
_PURGE_SECONDS = 0.1

_NAMED = worlds.c.name.is_not(None)


class Catalog:
    def __init__(self, database: Database) -> None:
        self.database = database

    def _where(self, *conditions: Any) -> list[WorldRow]:
        if not self.database.exists():
            return []
        with self.database.reading() as connection:
            return _rows(connection, *conditions)

    def worlds(self) -> list[WorldRow]:
        return self._where(_NAMED)

    def named(self, name: str) -> WorldRow | None:
        by_id = worlds.c.id.in_(select(worlds.c.id).where(worlds.c.name == name).correlate(None))
        # A damaged index must never lead a command, least of all `rm`, to another world.
        return next((row for row in self._where(by_id) if row.name == name), None)

    def current(self) -> WorldRow | None:
        return next(iter(self._where(worlds.c.id.in_(select(current_world.c.world_id)))), None)

    def add(self, name: str | None, entries: list[Entry], rows: list[Snapshot]) -> WorldRows:
        """Add a world with its first events and make it current, all in one commit."""
        opening = entries[0].event
        parent = opening.parent if isinstance(opening, Forked) else None
        with self.database.writing(2 * chain.size_of(rows)) as connection:
            if parent:
                WorldRows(self.database, parent).row(connection)  # It may have been removed.
            world = self._begin(connection, parent)
            world.append_within(connection, entries, [chain.for_world(world.id, r) for r in rows])
            _publish(connection, world, name)
        return world

    @contextmanager
    def building(self, name: str) -> Iterator[WorldRows]:
        """A world that nobody sees until the block ends well. Then it is named, and current."""
        with self.database.writing() as connection:
            _claimed(connection, name)
            world = self._begin(connection, None)
        try:
            yield world
            with self.database.writing() as connection:
                _publish(connection, world, name)
        except BaseException:
            with self.database.writing() as connection:
                _abandon(connection, world.id)
            raise
        finally:
            self.sweep()

    def _begin(self, connection: Connection, parent: int | None) -> WorldRows:
        row = {"head": b"", "bytes": 0, "touched": int(time.time()), "parent_id": parent}
        return WorldRows(self.database, connection.execute(insert(worlds), row).lastrowid)

    def use(self, world: WorldRows) -> None:
        with self.database.writing() as connection:
            _make_current(connection, world.row(connection).id)

    def rename(self, world: WorldRows, name: str) -> None:
        with self.database.writing() as connection:
            _change(connection, world.row(connection).id, name=_claimed(connection, name))

    def check_removable(self, world: WorldRows) -> None:
        with self.database.reading() as connection:
            _check_no_forks(connection, world)

    def remove(self, world: WorldRows) -> None:
        """Take a world out of sight in one commit, then off the disk in small ones."""
        with self.database.writing() as connection:
            _check_no_forks(connection, world)
            _abandon(connection, world.id)
        self.sweep()

    def sweep(self) -> None:
        """Clear away what removals, and loads that never finished, have left."""
        idle = ~_NAMED, worlds.c.touched < int(time.time()) - _ABANDONED_SECONDS
        if not self._where(*idle):  # There is rarely anything, so look before locking.
            return
        with self.database.writing() as connection:
            abandoned = _rows(connection, *idle)
            for world in abandoned:
                _abandon(connection, world.id)
        for world in abandoned:
            self._purge(world.id)

    def _purge(self, world_id: int) -> None:
        """Each commit needs room for its journal and frees more, so they start small and grow."""
        rows, gone = 16, False
        while not gone:
            began = time.monotonic()
            try:
                with self.database.writing() as connection:
                    last = _delete_newest(connection, world_id, rows)
            except DiskFullError:
                if rows == 1:
                    raise
                rows = max(1, rows // 4)
            else:
                gone, rows = last, rows * 2 if time.monotonic() - began < _PURGE_SECONDS else rows


def _rows(connection: Connection, *conditions: Any) -> list[WorldRow]:
    query = select(worlds).where(*conditions).order_by(worlds.c.id)
    return list(map(WorldRow._make, connection.execute(query)))


def _change(connection: Connection, world_id: int, **values: Any) -> None:
    connection.execute(update(worlds).where(worlds.c.id == world_id), values)


def _claimed(connection: Connection, name: str | None) -> str:
    """A name, if it is free. For None, the first free one of world-1, world-2 and so on."""
    if name is None:
        taken = set(connection.scalars(select(worlds.c.name)))
        return next(name for number in count(1) if (name := f"world-{number}") not in taken)
    if _rows(connection, worlds.c.name == name):
        raise names.taken(name)
    return name


def _publish(connection: Connection, world: WorldRows, name: str | None) -> None:
    _change(connection, world.row(connection).id, name=_claimed(connection, name))
    _make_current(connection, world.id)


def _make_current(connection: Connection, world_id: int) -> None:
    replacing = insert(current_world).prefix_with("OR REPLACE")
    connection.execute(replacing, {"id": 1, "world_id": world_id})


def _check_no_forks(connection: Connection, world: WorldRows) -> None:
    name = world.row(connection).name
    if forks := [repr(fork.name) for fork in _rows(connection, worlds.c.parent_id == world.id)]:
        raise InputError(
            f"Cannot remove {name!r} while forks share its history. "
            f"Remove them first: {', '.join(forks)}."
        )


def _abandon(connection: Connection, world_id: int) -> None:
    _change(connection, world_id, name=None, head=b"", touched=0, parent_id=None)
    connection.execute(delete(current_world).where(current_world.c.world_id == world_id))


def _delete_newest(connection: Connection, world_id: int, rows: int) -> bool:
    """Delete the newest rows of an abandoned world, and say whether it is all gone."""
    for table, key in (snapshots, snapshots.c.generation), (events, events.c.number):
        own = table.c.world_id == world_id
        newest = select(key).where(own).order_by(key.desc()).limit(rows)
        if connection.execute(delete(table).where(own, key.in_(newest))).rowcount == rows:
            return False
    connection.execute(delete(worlds).where(worlds.c.id == world_id))
    return True
