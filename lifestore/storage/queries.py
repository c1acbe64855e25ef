"""Every question put to the tables, and every change made to them."""

import time
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from sqlalchemy import (
    Connection,
    Select,
    bindparam,
    case,
    delete,
    func,
    insert,
    select,
    text,
    update,
)

from lifestore.storage.tables import SHELF_BITS, current_world, events, snapshots, worlds

EventRow = Mapping[Any, Any]

# What a row takes besides its cells, indexes included.
_ROW_BYTES = 100


class WorldRow(NamedTuple):
    """A world has no name while it is being loaded or removed."""

    id: int
    name: str | None
    head: bytes
    bytes: int
    touched: int


class Snapshot(NamedTuple):
    """A generation as stored. With a `base`, `cells` are those that differ from that generation."""

    world_id: int
    generation: int
    population: int
    births: int
    deaths: int
    checksum: int
    digest: bytes
    base: int | None
    cells: bytes

    @property
    def figures(self) -> tuple[int, int, int, int]:
        return self.generation, self.population, self.births, self.deaths


def size_of(rows: Sequence[Snapshot]) -> int:
    return sum([len(row.cells) for row in rows]) + _ROW_BYTES * len(rows)


_EVENTS = select(*events.c[1:]).where(events.c.world_id == bindparam("world"))
_LAST_EVENT = _EVENTS.order_by(events.c.number.desc()).limit(1)
_COVERING_EVENT = (
    _EVENTS.where(events.c.generation >= bindparam("generation"))
    .order_by(events.c.generation, events.c.number)
    .limit(1)
)
_WORLD = select(worlds).where(worlds.c.id == bindparam("world"))
_IN_RANGE = (snapshots.c.world_id == bindparam("world")) & snapshots.c.generation.between(
    bindparam("first"), bindparam("last")
)
_SNAPSHOTS = (
    select(*snapshots.c[Snapshot._fields]).where(_IN_RANGE).order_by(snapshots.c.generation)
)
_FIGURES = _SNAPSHOTS.with_only_columns(
    *snapshots.c["generation", "population", "births", "deaths", "checksum", "digest"]
)

# Rows go to the driver as they are, many to a statement. SQLite then works on them without the
# GIL, while other threads make the next ones.
_ADD_SNAPSHOTS = f"INSERT INTO snapshots ({', '.join(Snapshot._fields)}) VALUES "
_ONE_ROW = f"({', '.join('?' * len(Snapshot._fields))})"
_ROWS_A_STATEMENT = 128
_WITH_DIGEST = text(f"""
    WITH RECURSIVE shelves(shelf) AS (
        SELECT :first >> {SHELF_BITS}
        UNION ALL SELECT shelf + 1 FROM shelves WHERE shelf < :last >> {SHELF_BITS}
    )
    SELECT generation FROM snapshots INDEXED BY snapshots_by_digest
    WHERE world_id = :world AND shelf IN shelves AND digest = :digest
        AND generation BETWEEN :first AND :last
    LIMIT 1
""")


class Queries:
    """The queries of one transaction."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._run = connection.execute

    def is_intact(self) -> bool:
        return bool(self._connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar() == "ok")

    def reindex(self) -> None:
        self._connection.exec_driver_sql("REINDEX")

    # Worlds

    def _worlds(self, query: Select[Any], **values: Any) -> list[WorldRow]:
        return list(map(WorldRow._make, self._run(query, values)))

    def world(self, world_id: int) -> WorldRow | None:
        return next(iter(self._worlds(_WORLD, world=world_id)), None)

    def world_named(self, name: str) -> WorldRow | None:
        found = self._run(select(worlds.c.id).where(worlds.c.name == name)).scalar()
        row = None if found is None else self.world(found)
        # A damaged index must never lead a command, least of all `rm`, to another world.
        return row if row and row.name == name else None

    def current_world(self) -> WorldRow | None:
        return next(iter(self._worlds(select(worlds).join(current_world))), None)

    def named_worlds(self) -> list[WorldRow]:
        return self._worlds(select(worlds).where(worlds.c.name.is_not(None)).order_by(worlds.c.id))

    def abandoned_worlds(self, idle_seconds: int) -> list[WorldRow]:
        idle = worlds.c.touched < int(time.time()) - idle_seconds
        return self._worlds(select(worlds).where(worlds.c.name.is_(None), idle))

    def forks_of(self, world_id: int) -> list[WorldRow]:
        details = case((func.json_valid(events.c.details), events.c.details))
        forked = events.c.number == 0, func.json_extract(details, "$.parent") == world_id
        return self._worlds(select(worlds).join(events).where(worlds.c.name.is_not(None), *forked))

    def add_world(self, name: str | None) -> int:
        row = {"name": name, "head": b"", "bytes": 0, "touched": int(time.time())}
        return self._run(insert(worlds), row).lastrowid

    def name_world(self, world_id: int, name: str | None) -> None:
        self._run(update(worlds).where(worlds.c.id == world_id).values(name=name))

    def make_current(self, world_id: int) -> None:
        self._run(insert(current_world).prefix_with("OR REPLACE"), {"id": 1, "world_id": world_id})

    def abandon_world(self, world_id: int) -> None:
        """Take a world from everyone's sight, and leave its rows for `purge`."""
        gone = {"name": None, "head": b"", "touched": 0}
        self._run(update(worlds).where(worlds.c.id == world_id).values(gone))
        self._run(delete(current_world).where(current_world.c.world_id == world_id))

    def purge(self, world_id: int, rows: int) -> bool:
        """Delete the newest rows of an abandoned world, and say whether it is all gone."""
        for table, key in (snapshots, snapshots.c.generation), (events, events.c.number):
            own = table.c.world_id == world_id
            newest = select(key).where(own).order_by(key.desc()).limit(rows)
            if self._run(delete(table).where(own, key.in_(newest))).rowcount == rows:
                return False
        self._run(delete(worlds).where(worlds.c.id == world_id))
        return True

    # Events

    def append(self, world_id: int, new: Sequence[EventRow], rows: Sequence[Snapshot]) -> bool:
        """Add events with their snapshots, unless another has come since the one they follow."""
        added = size_of(rows)
        added += sum(len(e["cells"] or b"") + len(e["details"]) + _ROW_BYTES for e in new)
        advance = (
            update(worlds)
            .where(worlds.c.id == world_id, worlds.c.head == new[0]["previous"])
            .values(
                head=new[-1]["checksum"], bytes=worlds.c.bytes + added, touched=int(time.time())
            )
        )
        if not self._run(advance).rowcount:
            return False
        self._run(insert(events), [{"world_id": world_id, **event} for event in new])
        self._add_snapshots(rows)
        return True

    def _events(self, query: Select[Any], **values: Any) -> Sequence[EventRow]:
        return self._run(query, values).mappings().all()

    def last_event(self, world_id: int) -> EventRow | None:
        return next(iter(self._events(_LAST_EVENT, world=world_id)), None)

    def covering_event(self, world_id: int, generation: int) -> EventRow | None:
        return next(
            iter(self._events(_COVERING_EVENT, world=world_id, generation=generation)), None
        )

    def events_from(self, world_id: int, number: int, count: int) -> Sequence[EventRow]:
        page = _EVENTS.where(events.c.number >= number).order_by(events.c.number).limit(count)
        return self._events(page, world=world_id)

    def first_event_like(self, world_id: int, kind: str, since: int) -> EventRow | None:
        like = _COVERING_EVENT.where(events.c.kind == kind, events.c.since == since)
        return next(iter(self._events(like, world=world_id, generation=since)), None)

    # Snapshots

    def snapshots(self, world_id: int, first: int, last: int) -> list[Snapshot]:
        rows = self._run(_SNAPSHOTS, {"world": world_id, "first": first, "last": last})
        return list(map(Snapshot._make, rows))

    def figures(self, world_id: int, first: int, last: int) -> Sequence[Sequence[Any]]:
        """Generation, population, births, deaths, checksum and digest."""
        return self._run(_FIGURES, {"world": world_id, "first": first, "last": last}).all()

    def generation_with(self, world_id: int, digest: bytes, first: int, last: int) -> int | None:
        values = {"world": world_id, "digest": digest, "first": first, "last": last}
        return self._run(_WITH_DIGEST, values).scalar()

    def snapshots_out_of_history(self, world_id: int) -> list[int]:
        """The generations of rows before 0 or after the last event."""
        last = select(func.max(events.c.generation)).where(events.c.world_id == world_id)
        outside = ~snapshots.c.generation.between(0, last.scalar_subquery())
        query = select(snapshots.c.generation).where(snapshots.c.world_id == world_id, outside)
        return list(self._run(query).scalars())

    def repair(self, world: WorldRow, generations: list[int], rows: Sequence[Snapshot]) -> None:
        self.name_world(world.id, None)  # The triggers guard only a world that has a name.
        doomed = [{"world": world.id, "first": number, "last": number} for number in generations]
        self._run(delete(snapshots).where(_IN_RANGE), doomed)
        self._add_snapshots(rows)
        self.name_world(world.id, world.name)

    def _add_snapshots(self, rows: Sequence[Snapshot]) -> None:
        for start in range(0, len(rows), _ROWS_A_STATEMENT):
            some = rows[start : start + _ROWS_A_STATEMENT]
            statement = _ADD_SNAPSHOTS + ", ".join([_ONE_ROW] * len(some))
            self._connection.exec_driver_sql(statement, tuple(chain.from_iterable(some)))
