"""The worlds of a store: their names, which is current, and how they come and go.

Loading or removing a large world takes many commits, yet must seem to happen at once. So a world
without a name is hidden. A load names its world last, and a removal takes the name away first. A
hidden world that nobody is writing to is abandoned, and its rows are deleted bit by bit.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from typing import Any

from sqlalchemy import Executable, delete, insert, select, text, update

from lifestore.errors import Advice, Call, DamageError, InputError, Keyword
from lifestore.history import names
from lifestore.history.entries import Entry
from lifestore.history.events import Forked
from lifestore.storage import chain
from lifestore.storage.chain import Snapshot
from lifestore.storage.database import Database
from lifestore.storage.purging import purge
from lifestore.storage.tables import (
    SURVEY_PARTS,
    current_world,
    events,
    row_checksum,
    surveys,
    worlds,
)
from lifestore.storage.world_rows import WorldRow, WorldRows

# A load commits about once a second, so one that has been silent this long has died.
_ABANDONED_SECONDS = 30

_HISTORIES_WITH_NO_WORLD = select(events.c.world_id).except_(select(worlds.c.id))
# The recursion hops from one survey's rows to the next's, so that the lock is brief.
_RESULTS_WITH_NO_SURVEY = """
    WITH RECURSIVE ids(id) AS (
        SELECT min(survey_id) FROM {table}
        UNION SELECT (SELECT min(survey_id) FROM {table} WHERE survey_id > id) FROM ids
    ) SELECT id FROM ids WHERE id NOT NULL EXCEPT SELECT id FROM surveys
"""
# A damaged key can lead a search to the rows of others. The plus makes SQLite look at each again.
_DELETE_OF_SURVEY = "DELETE FROM {table} WHERE survey_id = :id AND +survey_id = :id"


class Catalog:
    def __init__(self, database: Database) -> None:
        self.database = database

    def _all(self, query: Executable) -> Sequence[Any]:
        return self.database.all(query) if self.database.exists() else []

    def _worlds_where(self, *conditions: Any) -> list[WorldRow]:
        query = select(worlds).where(*conditions).order_by(worlds.c.id)
        return list(map(WorldRow._make, self._all(query)))

    def worlds(self) -> list[WorldRow]:
        """Every world that is not hidden. One whose row is damaged is among them, named or not."""
        rows = self._worlds_where()
        return [row for row in rows if row.name is not None or not row.has_right_checksum]

    def surveys(self) -> dict[str, int]:
        """The id of each survey, oldest first. No survey has the name of a world."""
        rows = self._all(select(surveys.c.name, surveys.c.id).order_by(surveys.c.id))
        return {str(name): survey_id for name, survey_id in rows}  # Damage can change a type.

    def named(self, name: str) -> int | None:
        by_id = worlds.c.id.in_(select(worlds.c.id).where(worlds.c.name == name).correlate(None))
        # A damaged index must never lead a command, least of all `rm`, to another world.
        for row in self._worlds_where(by_id):
            if row.name == name:
                return row.checked().id
        return None

    def current(self) -> int | None:
        for key, world_id, stored_checksum in self._all(select(current_world)):
            if stored_checksum != row_checksum(key, world_id):
                problem = "The record of which world is current is damaged."
                raise DamageError(problem, Advice("Choose one with {}.", Call.USE))
            return int(world_id)
        return None

    def add(
        self, name: str | None, entries: list[Entry], rows: list[Snapshot], replace: bool = False
    ) -> WorldRows:
        """Add a world with its first events and make it current, all in one commit.

        With `replace`, the same commit abandons a world of that name.
        """
        opening = entries[0].event
        with self.database.writing(2 * chain.size_of(rows)):  # The event has the cells too.
            parent = None
            if isinstance(opening, Forked):  # Its parent may have been removed meanwhile.
                parent = WorldRows(self.database, opening.parent).row().id
            elif name is not None:
                self._make_way(name, replace)
            world = self._add_hidden(parent)
            world.append(entries, [chain.for_world(world.id, row) for row in rows])
            self.rename(world, name)
            self.use(world)
        return world

    def _make_way(self, name: str, replace: bool) -> None:
        if (old := self.named(name)) is None:
            return
        if not replace:
            advice = Advice("To start it again, give {}.", Keyword("replace", True))
            raise InputError(names.taken(name).cause, advice)
        if forks := [repr(row.checked().name) for row in self.worlds() if row.parent_id == old]:
            raise InputError(
                f"Cannot replace {name!r} while forks share its history: {', '.join(forks)}. "
                "Remove those first, or choose another name."
            )
        self._abandon(old)

    @contextmanager
    def building(self, name: str) -> Iterator[WorldRows]:
        """A world that nobody sees until the block ends well. Then it is named, and current."""
        with self.database.writing():
            self.claimed(name)
            world = self._add_hidden(None)
        try:
            yield world
            with self.database.writing():
                self.rename(world, name)
                self.use(world)
        except BaseException:
            self._abandon(world.id)
            raise
        finally:
            with suppress(DamageError):  # Verifying reports it.
                self.clear_abandoned()

    def _add_hidden(self, parent: int | None) -> WorldRows:
        row = {"head": b"", "bytes": 0, "touched": int(time.time())}
        with self.database.writing() as connection:
            world_id = connection.execute(insert(worlds), row).lastrowid
            self._set_name_and_parent(world_id, None, parent)
        return WorldRows(self.database, world_id)

    def _set_name_and_parent(
        self, world_id: int, name: str | None, parent: int | None, **more: Any
    ) -> None:
        checksum = row_checksum(world_id, name, parent)
        values = {"name": name, "parent_id": parent, "seal": checksum, **more}
        with self.database.writing() as connection:
            connection.execute(update(worlds).where(worlds.c.id == world_id), values)

    def use(self, world: WorldRows) -> None:
        with self.database.writing() as connection:
            row = {"id": 1, "world_id": world.row().id, "seal": row_checksum(1, world.id)}
            connection.execute(insert(current_world).prefix_with("OR REPLACE"), row)

    def rename(self, world: WorldRows, name: str | None) -> None:
        with self.database.writing():
            self._set_name_and_parent(world.id, self.claimed(name), world.row().parent_id)

    def claimed(self, name: str | None) -> str:
        """A name, if it is free. For None, the first free one of world-1, world-2 and so on."""
        if name is None:
            taken = {row.name for row in self._all(select(worlds.c.name))} | self.surveys().keys()
            numbered = (f"world-{number}" for number in count(1))
            return next(each for each in numbered if each not in taken)
        if self._worlds_where(worlds.c.name == name):
            raise names.taken(name)
        if name in self.surveys():
            raise names.taken(name, "survey")
        return name

    # Removing

    def removable(self, chosen: list[int], with_forks: bool) -> dict[int, str]:
        """The ids and names of some worlds and their forks. Forks are refused unless asked for."""
        rows, doomed = self.worlds(), set(chosen)
        forks: list[WorldRow] = []
        for row in rows:  # A fork comes after its parent.
            if row.checked().parent_id in doomed and row.id not in doomed:
                doomed.add(row.id)
                forks.append(row)
        found = {row.id: str(row.name) for row in rows if row.id in doomed}
        if forks and not with_forks:
            raise InputError(
                f"Cannot remove {found[forks[0].parent_id or 0]!r} while forks share its history: "
                f"{', '.join(repr(fork.name) for fork in forks)}. Nothing was removed.",
                Advice("Remove them too with {}.", Keyword("forks", True)),
            )
        return found

    def remove(self, chosen: list[int], survey_ids: list[int]) -> None:
        """Remove surveys and hide worlds, in one commit. `clear_abandoned` deletes their rows."""
        with self.database.writing() as connection:
            for survey_id in survey_ids:
                for table in SURVEY_PARTS:
                    statement = text(_DELETE_OF_SURVEY.format(table=table.name))
                    connection.execute(statement, {"id": survey_id})
                connection.execute(delete(surveys).where(surveys.c.id == survey_id))
            for world_id in self.removable(chosen, with_forks=False):
                self._abandon(world_id)

    def _abandon(self, world_id: int) -> None:
        with self.database.writing() as connection:
            self._set_name_and_parent(world_id, None, None, head=b"", touched=0)
            connection.execute(delete(current_world).where(current_world.c.world_id == world_id))

    def clear_abandoned(self) -> None:
        """Clear away what removals and unfinished loads have left."""
        if not self._abandoned():  # There is rarely anything, so look before locking.
            return
        with self.database.writing():
            abandoned = self._abandoned()
            for world_id in abandoned:
                self._abandon(world_id)
        for world_id in abandoned:
            purge(self.database, world_id)

    def _abandoned(self) -> list[int]:
        idle = worlds.c.touched < int(time.time()) - _ABANDONED_SECONDS
        hidden = self._worlds_where(worlds.c.name.is_(None), idle)
        return [row.id for row in hidden if row.has_right_checksum]

    # Verifying

    def check(self) -> None:
        """Raise DamageError unless every history and every result has an owner."""
        for (orphan,) in self._all(_HISTORIES_WITH_NO_WORLD):
            raise DamageError(f"The history of world number {orphan} has no world.")
        for table in SURVEY_PARTS:
            if self._all(text(_RESULTS_WITH_NO_SURVEY.format(table=table.name))):
                raise DamageError("Some rows of results belong to no survey.")
        self.current()
