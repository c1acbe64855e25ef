"""Writing a damaged table again from its own rows.

SQLite finds a row by its key, so in a table that is out of order, or that disagrees with its index,
a statement may miss rows or hit the wrong ones. Only a scan from end to end can be trusted.
So the rows are scanned into a table called `salvage`, mended there, and then copied back.
"""

import logging
from collections.abc import Iterable
from contextlib import suppress
from itertools import pairwise
from typing import Any

from sqlalchemy import Column, Connection, Table

from lifestore.errors import DamageError
from lifestore.storage import bit_flips
from lifestore.storage.database import Database
from lifestore.storage.tables import SURVEY_RESULTS, current_world, events, snapshots, worlds

# No checksum says which world an event belongs to, but two indexes do, and they outvote the table.
_AGREED_KEYS = """
    SELECT rowid AS place, world_id, number FROM events INDEXED BY sqlite_autoindex_events_1
    INTERSECT SELECT rowid, world_id, number FROM events INDEXED BY events_by_generation
"""
_OUTVOTE_KEYS_OF_EVENTS = f"""
    UPDATE salvage SET world_id = agreed.world_id, number = agreed.number
    FROM ({_AGREED_KEYS}) AS agreed WHERE salvage.place = agreed.place
        AND agreed.place IN (SELECT place FROM salvage GROUP BY place HAVING count(*) = 1)
"""
# A row of these that SQLite cannot read may go, since the events give it again.
_REPLACEABLE = worlds, current_world, snapshots
_TRIGGERS = "SELECT name, sql FROM sqlite_master WHERE type = 'trigger' AND tbl_name = ?"


def rebuild_damaged(database: Database, tables: Iterable[Table]) -> None:
    """A table that cannot be rebuilt without loss is left as it is, for verifying to report."""
    for table in tables:
        if not is_sound(database, table):
            with suppress(DamageError):
                unreadable = _unreadable(database, table) if table in _REPLACEABLE else []
                outvote = table is events and _can_read(database, _AGREED_KEYS)
                with database.migrating() as connection:
                    _rebuild(connection, table, unreadable, outvote)
                logging.getLogger(__name__).warning("Rebuilt the table %s.", table.name)


def is_sound(database: Database, table: Table) -> bool:
    with suppress(DamageError), database.reading() as connection:
        run = connection.exec_driver_sql
        if run(f"PRAGMA integrity_check({table.name})").scalar() != "ok":
            return False
        if has_right_checksum := bit_flips.ROW_CHECKS.get(table):
            rows = run(f"SELECT * FROM {table.name} NOT INDEXED")
            if not all(has_right_checksum(*row) for row in rows.all()):
                return False
        has_rowids: bool = table.dialect_options["sqlite"]["with_rowid"]
        return has_rowids or _is_in_order(connection, table)
    return False


def _is_in_order(connection: Connection, table: Table) -> bool:
    """Older releases of SQLite do not check that, in a table without rowids."""
    query = f"SELECT {', '.join(table.primary_key.columns.keys())} FROM {table.name}"
    with suppress(TypeError), connection.exec_driver_sql(query) as keys:  # A type can change.
        return all(before < after for before, after in pairwise(map(tuple, keys)))
    return False


def _can_read(database: Database, query: str, *values: object) -> bool:
    with suppress(DamageError):
        database.rows(query, *values)
        return True
    return False


def _unreadable(database: Database, table: Table) -> list[int]:
    """The rowids of the rows that SQLite cannot read, found by halving.

    Damage ends a transaction, so each try takes its own.
    """
    counts = ", ".join(f"count({column.name})" for column in table.columns)
    query = f"SELECT {counts} FROM {table.name} NOT INDEXED WHERE rowid BETWEEN ? AND ?"

    def among(rowids: list[int]) -> list[int]:
        if _can_read(database, query, rowids[0], rowids[-1]):
            return []
        if len(rowids) == 1:
            return rowids
        half = len(rowids) // 2
        return among(rowids[:half]) + among(rowids[half:])

    rowids = [rowid for (rowid,) in database.rows(f"SELECT rowid FROM {table.name} NOT INDEXED")]
    return among(rowids) if rowids else []


def _rebuild(connection: Connection, table: Table, unreadable: list[int], outvote: bool) -> None:
    run = connection.exec_driver_sql
    columns = [column for column in table.columns if column.computed is None]
    names = ", ".join(column.name for column in columns)
    values = ", ".join(map(_of_its_type, columns))
    place = ", rowid AS place" if outvote else ""
    where = f"WHERE rowid NOT IN ({', '.join(map(str, unreadable))})" if unreadable else ""
    run(f"CREATE TABLE salvage AS SELECT {values}{place} FROM {table.name} NOT INDEXED {where}")
    if outvote:
        run(_OUTVOTE_KEYS_OF_EVENTS)
    if table in bit_flips.ROW_CHECKS:
        _undo_flips(connection, table)

    # With no triggers, SQLite empties a table and its indexes without looking at the rows.
    triggers = run(_TRIGGERS, (table.name,)).all()
    for name, _ in triggers:
        run(f"DROP TRIGGER {name}")
    run(f"DELETE FROM {table.name}")
    # Of two rows with one key, either will do if it is checked and computed again afterwards.
    on_conflict = "IGNORE" if table in (snapshots, current_world, *SURVEY_RESULTS) else "ABORT"
    run(f"INSERT OR {on_conflict} INTO {table.name} ({names}) SELECT {names} FROM salvage")
    for _, definition in triggers:
        run(definition)
    run("DROP TABLE salvage")


def _of_its_type(column: Column[Any]) -> str:
    """Damage can give a value a type that its column refuses."""
    value = column.name if column.nullable else f"ifnull({column.name}, 0)"
    return f"CAST({value} AS {column.type}) AS {column.name}"


def _undo_flips(connection: Connection, table: Table) -> None:
    driver: Any = connection.connection.driver_connection
    # Damaged text has to keep its bytes. The connection is closed after this transaction.
    driver.text_factory = lambda data: data.decode(errors="surrogateescape")
    for place, *row in driver.execute("SELECT rowid, * FROM salvage").fetchall():
        if flip := bit_flips.find(table, row):
            column, value = flip
            driver.execute(f"UPDATE salvage SET {column} = ? WHERE rowid = ?", (value, place))
