"""Copying what cannot be computed again from a damaged store into a new one, and naming the rest.

That is every row but the snapshots. Worlds and surveys keep their ids. A world comes over as far as
its chain of events is unbroken.
"""

import logging
import time
from collections import defaultdict
from contextlib import suppress
from itertools import groupby, islice
from typing import NamedTuple

from sqlalchemy import Connection, insert

from lifestore.errors import InputError, StoreError
from lifestore.history import names
from lifestore.history.events import Forked
from lifestore.storage import found_rows, tables
from lifestore.storage.catalog import Catalog
from lifestore.storage.database import Database
from lifestore.storage.event_rows import EventRow, entry_of
from lifestore.storage.found_rows import NAME_INDEX
from lifestore.storage.pages import Cell, Pages, Row
from lifestore.storage.tables import SURVEY_PARTS, row_checksum
from lifestore.storage.world_rows import WorldRow

# The tables that can lose a row without any other row showing it.
_LISTS = "worlds", "tags", "surveys", "current_world"
_SURVEY_PARTS = {table.name for table in SURVEY_PARTS}
_ROWS_AT_ONCE = 1000


class Loss(NamedTuple):
    """Something that did not come over, and the world that it belongs to, if that is known."""

    world: str | None
    problem: str


class _Link(NamedTuple):
    """An event's place in its chain. Its cells may be huge, so they stay in the file."""

    world_id: int
    previous: bytes
    checksum: bytes
    cell: Cell


class Salvage:
    def __init__(self, pages: Pages, damaged: Database, new: Catalog) -> None:
        self._pages, self._damaged, self._new = pages, damaged, new
        self._rows: dict[str, list[Row]] = defaultdict(list)
        self._by_checksum: dict[bytes, _Link] = {}
        self._following: dict[tuple[int, bytes], _Link] = {}
        self._names: dict[int, str] = {}  # Of each world that was found.
        self._reached: dict[int, int] = {}  # The latest generation of each that came over.
        self._losses: list[Loss] = []

    def copy(self) -> list[Loss]:
        with self._new.database.writing() as connection:
            connection.exec_driver_sql("PRAGMA defer_foreign_keys = ON")  # Pages are in no order.
            self._scan(connection)
            worlds = self._worlds()
            self._keep_ids_used(connection)
            self._copy_surveys(connection)
            for world in worlds:
                self._copy_world(connection, world)
            self._copy_tags(connection)
            self._copy_current_world(connection)
        with suppress(StoreError):
            self._damaged.exists()  # That gives an older store the tables that it lacks.
        for table in filter(self._may_have_lost_rows, _LISTS):
            self._lose(f"The table {table} was damaged, so rows of it may be missing.")
        return self._losses

    def _lose(self, problem: str, world_id: int = 0) -> None:
        self._losses.append(Loss(self._names.get(world_id), problem))

    def _scan(self, connection: Connection) -> None:
        """The rows of surveys are many, so they go straight into the new store."""
        for table, found in groupby(found_rows.found_in(self._pages), lambda found: found[0]):
            if table in _SURVEY_PARTS:
                while rows := [row for _, row, _ in islice(found, _ROWS_AT_ONCE)]:
                    _insert(connection, table, rows)
            elif table == "events":
                for _, row, cell in found:
                    self._add_link(found_rows.as_event(row), cell)
            else:
                self._rows[table] += [row for _, row, _ in found]

    def _add_link(self, event: EventRow, cell: Cell) -> None:
        link = _Link(event["world_id"], event["previous"], event["checksum"], cell)
        self._by_checksum[link.checksum] = self._following[link.world_id, link.previous] = link

    def _keep_ids_used(self, connection: Connection) -> None:
        """A program may still hold a world or a survey that is gone, so no new one gets its id."""
        found = {"worlds": [*self._names], "surveys": [row[0] for row in self._rows["surveys"]]}
        for table, ids in found.items():
            # SQLite's own note of a table's last id looks like a row of an index of names.
            noted = [last for name, last in self._rows[NAME_INDEX] if name == table]
            _insert(connection, "sqlite_sequence", [(table, max([0, *ids, *noted]))])

    def _may_have_lost_rows(self, table: str) -> bool:
        """A table and its index each know how many rows there were, if they can be read.

        For `count(*)`, SQLite would choose for itself which of the two to read.
        """
        counts = []
        for way in "NOT INDEXED", f"INDEXED BY sqlite_autoindex_{table}_1":
            with suppress(StoreError):
                counts += self._damaged.rows(f"SELECT count(1) FROM {table} {way}")
        found = len(set(self._rows[table]))
        return not counts or any(count > found for (count,) in counts)

    # Worlds

    def _worlds(self) -> list[WorldRow]:
        """Parents first. A history whose world is gone gets one, and hidden worlds stay behind."""
        worlds: dict[int, WorldRow] = {}
        for row in self._rows["worlds"]:  # An old one has no parent or seal. Both are set later.
            worlds.setdefault(row[0], WorldRow._make((*row[:5], None, None)))
        owned = {link.checksum for world in worlds.values() for link in self._chain(world)}
        for (world_id, previous), link in self._following.items():
            if not previous and world_id not in worlds and link.checksum not in owned:
                name = self._name_for(world_id, {world.name for world in worlds.values()})
                worlds[world_id] = WorldRow(world_id, name, b"", 0, 0, None, None)
        self._names = {world.id: world.name for world in worlds.values() if world.name}
        return [worlds[world_id] for world_id in sorted(self._names)]

    def _name_for(self, world_id: int, taken: set[str | None]) -> str:
        """The index of names is a second copy of them. It looks like two other lists of names."""
        others = {*taken, *(row[1] for row in self._rows["surveys"]), "worlds", "surveys"}
        indexed = {key: name for name, key in self._rows[NAME_INDEX] if name not in others}
        name = f"recovered-{world_id}"
        with suppress(InputError):
            name = names.checked(indexed.get(world_id, ""))
        logging.getLogger(__name__).warning("World number %d is back, as %r.", world_id, name)
        return name

    def _chain(self, world: WorldRow) -> list[_Link]:
        """The events back from its head or, if those break off, on from its start."""
        chain, checksum = [], world.head
        while link := self._by_checksum.get(checksum):
            chain.append(link)
            checksum = link.previous
        if chain and not checksum:
            return chain[::-1]
        chain, checksum = [], b""
        while link := self._following.get((world.id, checksum)):
            chain.append(link)
            checksum = link.checksum
        return chain

    def _event(self, link: _Link) -> EventRow:
        return found_rows.as_event(found_rows.mended(self._pages, link.cell))

    def _copy_world(self, connection: Connection, world: WorldRow) -> None:
        chain = self._chain(world)
        opening = entry_of(self._event(chain[0])) if chain else None
        if opening is None:
            return self._lose("It is lost, since its first event is.", world.id)
        parent = None
        if isinstance(opening.event, Forked):
            parent = opening.event.parent
            if parent not in self._reached or self._reached[parent] < opening.event.last_shared:
                return self._lose("It is lost with the history that it shares.", world.id)

        head = chain[-1].checksum
        row = world._replace(head=head, touched=int(time.time()), parent_id=parent)
        _insert(connection, "worlds", [(*row[:-1], row_checksum(row.id, row.name, parent))])
        for link in chain:
            event = {**self._event(link), "world_id": world.id}
            connection.execute(insert(tables.events), event)
            self._reached[world.id] = event["generation"]
        # No checksum covers the head itself, so it may be a bit away from the true one.
        if (int.from_bytes(head) ^ int.from_bytes(world.head)).bit_count() > 1:
            last = f"It is back up to generation {self._reached[world.id]:,}."
            self._lose(f"{last} If it went further, the rest is lost.", world.id)
        return None

    def _copy_tags(self, connection: Connection) -> None:
        for row in self._rows["tags"]:
            world_id, label, generation, _ = row
            if generation <= self._reached.get(world_id, -1):
                _insert(connection, "tags", [row])
            elif world_id in self._names:
                self._lose(f"The tag {label!r} is lost with generation {generation:,}.", world_id)

    def _copy_current_world(self, connection: Connection) -> None:
        ids = [row[1] for row in self._rows["current_world"] if row[1] in self._reached]
        if ids:
            _insert(connection, "current_world", [(1, ids[0], row_checksum(1, ids[0]))])
        elif self._reached:
            logging.getLogger(__name__).warning("No world is current in the new store.")

    # Surveys

    def _copy_surveys(self, connection: Connection) -> None:
        for row in self._rows["surveys"]:
            key, _, _, wanted, _, *wanted_checksum = row
            added = [] if wanted_checksum else [row_checksum(key, wanted)]  # As a migration does.
            _insert(connection, "surveys", [(*row, *added)])
        ownerless = "WHERE survey_id NOT IN (SELECT id FROM surveys)"
        lost = f"SELECT DISTINCT survey_id FROM survey_settings {ownerless}"
        for (key,) in connection.exec_driver_sql(lost).all():
            self._lose(f"Survey number {key} is lost, since its name or its options are.")
        for table in _SURVEY_PARTS:
            connection.exec_driver_sql(f"DELETE FROM {table} {ownerless}")


def _insert(connection: Connection, table: str, rows: list[Row]) -> None:
    """A damaged page can give a row twice."""
    values = ", ".join("?" * len(rows[0]))
    connection.exec_driver_sql(f"INSERT OR IGNORE INTO {table} VALUES ({values})", rows)
