"""One world's rows: its events and snapshots, checked as they are read."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain as concatenated
from typing import Any, NamedTuple

from sqlalchemy import (
    Connection,
    Executable,
    Select,
    bindparam,
    delete,
    func,
    insert,
    or_,
    select,
    text,
    update,
)

from lifestore.engine import Ints
from lifestore.engine.arrays import exact_table
from lifestore.errors import Advice, Call, DamageError, NotFoundError, StoreError
from lifestore.history.entries import Entry
from lifestore.history.events import Opening
from lifestore.storage import chain, event_rows
from lifestore.storage.chain import Snapshot
from lifestore.storage.database import Database
from lifestore.storage.event_rows import EventRow, entry_of
from lifestore.storage.tables import SHELF_BITS, events, row_checksum, snapshots, worlds

# More at once means fewer queries, and a longer hold on the lock.
_EVENTS_AT_ONCE = 100
# For more rows than this, it is quicker to fetch figures in bulk.
_FEW_ROWS = 64

_WORLD = select(worlds).where(worlds.c.id == bindparam("world"))
_EVENTS = select(events).where(events.c.world_id == bindparam("world"))
_LAST_EVENT = _EVENTS.order_by(events.c.number.desc()).limit(1)
_LAST_NUMBER = _LAST_EVENT.with_only_columns(events.c.number).scalar_subquery()
_HEAD = _WORLD.with_only_columns(worlds.c.head, _LAST_NUMBER)
_TIP = _LAST_EVENT.add_columns(worlds.c.head).join(worlds)
_HAS_EVENT = _EVENTS.with_only_columns(events.c.number).where(
    events.c.number == bindparam("number"), events.c.checksum == bindparam("checksum")
)
_UPDATE_WORLD = (
    update(worlds)
    .where(worlds.c.id == bindparam("world"))
    .values(bytes=worlds.c.bytes + bindparam("added"))
)
_ADD_EVENT_WITH_ROOM = insert(events).values(cells=func.zeroblob(bindparam("room")))
_COVERING_EVENT = (
    _EVENTS.where(events.c.generation >= bindparam("generation"))
    .order_by(events.c.generation, events.c.number)
    .limit(1)
)
_FIRST_ENDING = _COVERING_EVENT.where(
    or_(*(events.c.kind == kind for kind in event_rows.ENDINGS)),
    events.c.since == bindparam("generation"),
)
_IN_RANGE = (snapshots.c.world_id == bindparam("world")) & snapshots.c.generation.between(
    bindparam("first"), bindparam("last")
)
_SNAPSHOTS = (
    select(*snapshots.c[Snapshot._fields]).where(_IN_RANGE).order_by(snapshots.c.generation)
)
_DELETE = delete(snapshots).where(_IN_RANGE)
_FIGURES = _SNAPSHOTS.with_only_columns(*snapshots.c[Snapshot._fields[:-2]])
_FIGURES_AS_TEXT = text("""
    SELECT group_concat(generation), group_concat(population), group_concat(births),
        group_concat(deaths), hex(group_concat(digest, '')), group_concat(checksum)
    FROM snapshots WHERE world_id = :world AND generation BETWEEN :first AND :last
""")
# The index of digests is split into shelves (see `tables`). This looks in each shelf that holds
# a row, and skips the empty ones, of which a jump leaves very many.
_WITH_DIGEST = text(f"""
    WITH RECURSIVE shelves(shelf) AS (
        SELECT :first >> {SHELF_BITS}
        UNION ALL SELECT (
            SELECT min(generation) >> {SHELF_BITS} FROM snapshots
            WHERE world_id = :world
                AND generation BETWEEN (shelves.shelf + 1) << {SHELF_BITS} AND :last
        ) FROM shelves WHERE shelf NOT NULL
    )
    SELECT generation FROM main.snapshots INDEXED BY snapshots_by_digest
    WHERE world_id = :world AND shelf IN shelves AND digest = :digest
        AND generation BETWEEN :first AND :last
    LIMIT 1
""")

# Rows go to the driver as they are, many to a statement. SQLite then works on them without the
# GIL, while other threads make the next ones.
_ADD_SNAPSHOTS = f"INSERT INTO snapshots (world_id, {', '.join(Snapshot._fields)}) VALUES "
_ROWS_A_STATEMENT = 128


class OvertakenError(Exception):
    """Another writer added to the world first."""


class WorldRow(NamedTuple):
    """A row of `worlds`. A world has no name while it is being loaded or removed.

    `head` is the checksum of its latest event. `touched` is the time of its latest write, and
    `seal` is the row checksum.
    """

    id: int
    name: str | None
    head: bytes
    bytes: int
    touched: int
    parent_id: int | None
    seal: int | None

    @property
    def has_right_checksum(self) -> bool:
        return self.seal == row_checksum(self.id, self.name, self.parent_id)

    @property
    def is_removed(self) -> bool:
        """Only the lack of a name is evidence, since no checksum covers `touched`."""
        return self.checked().name is None and not self.touched

    def checked(self) -> "WorldRow":
        if not self.has_right_checksum:
            raise DamageError(
                f"The name or the parent of world number {self.id} is damaged.",
                Advice("{} restores them.", Call.REPAIR),
            )
        return self


class WorldRows:
    """History only grows, so whatever has been read of it may be kept.

    The exception is a repair that loses events. What is kept may then be false, so `tip` refuses.
    """

    def __init__(self, database: Database, world_id: int) -> None:
        self.database, self.id = database, world_id
        self._recent: deque[Entry] = deque(maxlen=4)
        self._tip_seen: tuple[int, bytes] | None = None  # Its number and its checksum.

    def _all(self, query: Executable, **values: object) -> Sequence[Any]:
        return self.database.all(query, world=self.id, **values)

    def _entry(self, query: Select[Any], **values: Any) -> Entry | None:
        return next((entry_of(row._mapping) for row in self._all(query, **values)), None)

    def row(self) -> WorldRow:
        for row in map(WorldRow._make, self._all(_WORLD)):
            if not row.is_removed:
                return row
        raise NotFoundError("The world has been removed.")

    def check_exists(self) -> None:
        """Raise NotFoundError if the world has been removed."""
        self.row()

    @property
    def name(self) -> str:
        return str(self.row().name or "")

    # Events

    def tip(self) -> Entry:
        """The latest entry."""
        for row in self._all(_TIP):
            if row.checksum == row.head and (entry := entry_of(row._mapping)):
                self._check_grown_to(row)
                self._tip_seen = row.number, row.checksum
                self._recent.appendleft(entry)
                return entry
        raise self._damaged_event("its latest event")

    def _check_grown_to(self, tip: Any) -> None:
        if self._tip_seen is None:
            return
        number, checksum = self._tip_seen
        is_at_the_end = checksum in (tip.checksum, tip.previous)  # That saves a query.
        if not (is_at_the_end or self._all(_HAS_EVENT, number=number, checksum=checksum)):
            raise StoreError(
                f"World {self.name!r} has lost generations while it was open. "
                "Get it from the store again."
            )

    @cached_property
    def opening(self) -> Opening:
        if not isinstance(event := self.covering(0).event, Opening):
            raise self._damaged_event("its first event")
        return event

    def covering(self, generation: int) -> Entry:
        """The entry that accounts for a generation that the world has reached."""
        for known in tuple(self._recent):  # Another thread may add to them.
            if known.first <= generation <= known.generation:
                return known
        entry = self._entry(_COVERING_EVENT, generation=generation)
        if not (entry and entry.first <= generation <= entry.generation):
            raise self._damaged_event(f"the event for generation {generation}")
        self._recent.appendleft(entry)
        return entry

    def entries(self) -> Iterator[Entry]:
        """The world's own entries, in an unbroken chain from the first to the latest."""
        tip, previous, first = self.tip(), b"", 0
        for number in range(0, tip.number + 1, _EVENTS_AT_ONCE):
            page = events.c.number.between(number, min(number + _EVENTS_AT_ONCE - 1, tip.number))
            for row in self._all(_EVENTS.where(page).order_by(events.c.number)):
                if row.previous != previous or not (entry := entry_of(row._mapping)):
                    raise self._damaged_event(f"the event for generation {first}")
                yield entry
                previous, first = row.checksum, entry.generation + 1
        if first <= tip.generation:  # A damaged index can end a search early.
            raise self._damaged_event(f"the event for generation {first}")

    def first_ended(self, last_edit: int) -> Entry | None:
        """The entry that found what the world came to after an edit, if any has."""
        return self._entry(_FIRST_ENDING, generation=last_edit)

    def append(self, entries: list[Entry], rows: Sequence[Snapshot]) -> None:
        """Add events with their snapshots, unless another has come since the one they follow."""
        with self.database.writing(chain.size_of(rows)) as connection:
            head, latest = connection.execute(_HEAD, {"world": self.id}).first() or (b"", None)
            # A world that is being removed has no head, whatever events are left.
            next_number = latest + 1 if head and latest is not None else 0
            if entries[0].number != next_number:
                raise OvertakenError
            new = event_rows.rows_of(entries, previous=head)
            added = chain.size_of(rows) + sum(map(_size_of, new))
            advanced = {"head": new[-1]["checksum"], "touched": int(time.time())}
            connection.execute(_UPDATE_WORLD, {"world": self.id, "added": added, **advanced})
            for row in new:
                self._add_event(connection, row)
            self._add_snapshots(connection, rows)

    def _add_event(self, connection: Connection, row: EventRow) -> None:
        """Cells are written straight into the row, once it is there.

        They can be huge, and SQLite would keep a copy of a parameter after the statement ends.
        """
        values = {"world_id": self.id, **row}
        cells = values.pop("cells")
        if cells is None:
            connection.execute(insert(events), values)
            return
        added = connection.execute(_ADD_EVENT_WITH_ROOM, values | {"room": len(cells)})
        driver: Any = connection.connection.driver_connection
        with driver.blobopen(events.name, "cells", added.lastrowid) as blob:
            blob.write(cells)

    def _damaged_event(self, what: str) -> DamageError:
        return DamageError(
            f"World {self.name!r} is damaged: {what} is missing or fails its checksum.",
            Advice("{} saves what it can.", Call.REPAIR),
        )

    # Snapshots

    def snapshots(self, first: int, last: int) -> list[Snapshot]:
        """The rows as they are, unchecked."""
        return list(map(Snapshot._make, self._all(_SNAPSHOTS, first=first, last=last)))

    def figures(self, first: int, last: int) -> Ints:
        """The population, births and deaths of generations that are all stored."""
        if last - first > _FEW_ROWS:
            [columns] = self._all(_FIGURES_AS_TEXT, first=first, last=last)
            if (table := chain.figures_in_bulk(self.id, first, last, columns)) is not None:
                return table
        rows = self._all(_FIGURES, first=first, last=last)
        chain.check_figures(self, first, last, rows)
        return exact_table(map(chain.exact_figures, rows))

    def generation_with(self, digest: bytes, first: int, last: int) -> int | None:
        found = self._all(_WITH_DIGEST, digest=digest, first=first, last=last)
        return found[0].generation if found else None

    def strays(self) -> list[int]:
        """The generations of rows before 0 or after the last event."""
        last = _EVENTS.with_only_columns(func.max(events.c.generation)).scalar_subquery()
        own = select(snapshots.c.generation).where(snapshots.c.world_id == self.id)
        outside = own.where(snapshots.c.generation < 0), own.where(snapshots.c.generation > last)
        return [row.generation for query in outside for row in self._all(query)]

    def repair(self, generations: list[int], rows: Sequence[Snapshot]) -> None:
        """Delete the rows of some generations, and add others."""
        with self.database.writing(chain.size_of(rows)) as connection:
            self.check_exists()
            for number in generations:
                connection.execute(_DELETE, {"world": self.id, "first": number, "last": number})
            self._add_snapshots(connection, rows)

    def add_ahead(self, rows: Sequence[Snapshot]) -> None:
        """Add rows whose event is still to come, to a world that nobody sees yet."""
        with self.database.writing(chain.size_of(rows)) as connection:
            self.check_exists()
            added = {"added": chain.size_of(rows), "touched": int(time.time())}
            connection.execute(_UPDATE_WORLD, {"world": self.id, **added})
            self._add_snapshots(connection, rows)

    def _add_snapshots(self, connection: Connection, rows: Sequence[Snapshot]) -> None:
        one_row = f"({self.id:d}{', ?' * len(Snapshot._fields)})"
        for start in range(0, len(rows), _ROWS_A_STATEMENT):
            some = rows[start : start + _ROWS_A_STATEMENT]
            statement = _ADD_SNAPSHOTS + ", ".join([one_row] * len(some))
            connection.exec_driver_sql(statement, tuple(concatenated.from_iterable(some)))

    def damaged(self, generation: int, problem: str) -> DamageError:
        return DamageError(
            f"Generation {generation} of {self.name!r} is damaged: {problem}.",
            Advice("{} rebuilds it from the events.", Call.REPAIR),
        )


def _size_of(row: EventRow) -> int:
    return len(row["cells"] or b"") + len(row["details"]) + chain.ROW_BYTES
