"""When a store cannot be used, the error names the true cause."""

import errno
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from sqlalchemy import Engine, event
from support import CHECKOUT, needs_permissions, not_on_windows, python, sql

from lifestore import DamageError, Store, StoreError


@not_on_windows("does not let an open file be replaced")
@pytest.mark.parametrize("use", [lambda world: world.info(), lambda world: world.evolve()])
def test_a_store_that_is_replaced_while_open_is_noticed(store, db, use):
    world = store.create()
    shutil.copy(db, "synced.db")
    os.replace("synced.db", db)  # noqa: PTH105
    with pytest.raises(StoreError, match="was replaced or removed while it was open"):
        use(world)


def test_an_sqlite_that_is_too_old_is_named(life, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    assert "needs SQLite 3.37" in life("new", code=1).stderr


def test_an_error_that_is_not_recognised_is_passed_on_and_not_called_damage(store, db):
    world = store.create()
    sql(db, "CREATE TRIGGER mine BEFORE INSERT ON events BEGIN SELECT no_such_function(); END")
    with pytest.raises(StoreError, match="no such function") as raised:
        world.evolve()
    assert not isinstance(raised.value, DamageError)
    assert "damage" not in str(raised.value)


def test_a_file_system_without_locks_is_named(store, db, monkeypatch):
    fcntl = pytest.importorskip("fcntl", reason="Windows has no locks of this kind")

    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    store.create()
    # On such a file system SQLite finds the store busy, as it does here.
    with closing(sqlite3.connect(db, isolation_level=None)) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        monkeypatch.setattr(fcntl, "lockf", refuse)
        with pytest.raises(StoreError, match="has no file locks"):
            store.names()


INTERRUPTED_WRITE = """
import os, sqlite3, sys
connection = sqlite3.connect(sys.argv[1], isolation_level=None)
connection.executescript("PRAGMA cache_size = 1; BEGIN; CREATE TABLE t AS SELECT zeroblob(999999)")
os._exit(0)
"""
READ_A_READ_ONLY_COPY = """
import os, shutil, sys, tempfile, lifestore
lifestore.Store("none.db").names()  # Everything is imported before root is given up.
with tempfile.TemporaryDirectory() as folder:
    for ending in "", "-journal":
        os.chmod(shutil.copy(sys.argv[1] + ending, folder), 0o444)
    os.chmod(folder, 0o555)
    user = os.geteuid()
    os.seteuid(user or 65534)
    try:
        lifestore.Store(folder + "/worlds.db").names()
    except lifestore.StoreError as error:
        print(error)
    os.seteuid(user)
"""


@needs_permissions
def test_an_interrupted_write_in_a_read_only_folder_is_named(life, db):
    life("new")
    python(INTERRUPTED_WRITE, db)
    assert "was interrupted" in python(READ_A_READ_ONLY_COPY, db)


def test_every_connection_asks_for_a_sync_of_the_file_and_its_folder(store):
    settings = set()

    def note(connection):
        ask = connection.connection.execute
        settings.add((*ask("PRAGMA fullfsync").fetchone(), *ask("PRAGMA synchronous").fetchone()))

    event.listen(Engine, "commit", note)
    store.create()
    event.remove(Engine, "commit", note)
    assert settings == {(1, 3)}


def alembic(*arguments):
    command = [sys.executable, "-m", "alembic", *arguments]
    return subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)


def test_alembic_prints_the_schema_without_making_a_store(db):
    script = alembic("upgrade", "head", "--sql").stdout
    assert not db.exists()
    with closing(sqlite3.connect(db)) as connection:
        connection.executescript(script)
    with Store() as store:
        assert store.create().evolve(3).generation == 3


def test_alembic_refuses_to_downgrade_in_plain_words(life):
    life("new")
    result = alembic("downgrade", "base")
    assert "never downgraded" in result.stdout + result.stderr
    assert "Traceback" not in result.stderr
    life("verify")
