"""Whether a store's schema is that of its migrations, and SQLite's own structure is sound."""

import logging
import re
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path
from urllib.parse import quote

from sqlalchemy import Connection, NullPool, create_engine

from lifestore.native.threads import Threads, result_of
from lifestore.storage import failures, tables

_TRIES = 4

Schema = dict[tuple[str, str, str], set[str]]
"""The kind, name and table of each thing in a schema, and the words of its definition."""


def check_schema(connection: Connection, revision: str, path: Path) -> None:
    """What users have added, such as a view, is no damage."""
    found = _schema_in(connection)
    for (kind, name, table), words in _schema_of(revision).items():
        if found.get((kind, name, table)) != words:
            raise failures.damaged(path, f"the {kind} {name} is not as lifestore made it")


@cache
def _schema_of(revision: str) -> Schema:
    with create_engine("sqlite://", poolclass=NullPool).begin() as blank:
        if revision == tables.REVISION:
            tables.create(blank)
        else:
            from lifestore.storage import migrate

            migrate.upgrade(blank, revision)
        return _schema_in(blank)


def _schema_in(connection: Connection) -> Schema:
    """A migration that adds a column writes it in another place, and with no FOREIGN KEY."""
    rows = connection.exec_driver_sql("SELECT type, name, tbl_name, sql FROM sqlite_master").all()
    return {
        (kind, name, table): set(re.findall(r"\w+|[^\w\s(),]+", str(sql))) - {"FOREIGN"}
        for kind, name, table, sql in rows
    }


def is_intact(path: Path) -> bool:
    """SQLite's check of the whole file. It takes no lock, so that it shuts nobody out.

    Another program's write can then make a sound file fail it. So a file is called damaged only
    after two failures during which nobody wrote.
    """
    undisturbed_failures = 0
    with closing(sqlite3.connect(path, timeout=60)) as watcher:
        for _ in range(_TRIES):
            version = watcher.execute("PRAGMA data_version").fetchall()
            if _passes(path):
                return True
            if watcher.execute("PRAGMA data_version").fetchall() == version:
                undisturbed_failures += 1
            if undisturbed_failures == 2:
                return False
    logging.getLogger(__name__).warning(
        "SQLite's own structure was not checked, since another program keeps writing to the store."
    )
    return True


def _passes(path: Path) -> bool:
    # With its slashes quoted too, SQLite cannot take the server of a network path for a URI's host.
    address = f"file:{quote(bytes(path), safe='')}?immutable=1"
    unlocked = sqlite3.connect(address, uri=True, check_same_thread=False)

    def check() -> bool:
        try:
            return bool(unlocked.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)])
        except (sqlite3.DatabaseError, UnicodeDecodeError):
            return False

    with Threads(1) as threads:  # This thread stays free for Ctrl-C.
        try:
            passed = result_of(threads.start(check))
        except BaseException:
            unlocked.interrupt()
            raise
    unlocked.close()
    return passed
