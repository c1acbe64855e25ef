"""What each release stored opens whole. Later releases add to this file, and change nothing."""

import io
import shutil
import sqlite3
import subprocess
import sys

import pytest
from reference import GLIDER, cells_of, history
from support import (
    CHECKOUT,
    all_succeed,
    cells_by_generation,
    history_rows,
    needs_permissions,
    python,
    sql,
    used_read_only,
)

from lifestore import Store

FIRST_RELEASE = CHECKOUT / "tests" / "releases" / "1.0.0"
TORUS = (7, 5), "wrap"


def r_pentomino(left, top):
    return {(left + x, top + y) for x, y in cells_of(".oo/oo./.o.")}


@pytest.fixture(scope="module")
def expected():
    """Every generation of each world, as the plain reference gives it."""
    torus = history(GLIDER, 1000, *TORUS)  # A cycle, then an edit.
    torus += history(torus[2], 20, *TORUS)
    return {
        "torus": torus,
        "branch": torus[:70] + history(torus[70] | {(0, 0)}, 25, *TORUS),  # With --every 10.
        "walled": history(r_pentomino(55, 50), 150, (70, 66), "dead", (3, 8)),  # With --every 64.
        "plane": history(r_pentomino(-2, -1), 140),
        "twin": torus[:1010] + history(torus[1010], 5, *TORUS),
    }


def test_a_store_of_the_first_release_opens_whole_and_goes_on(expected):
    with Store(shutil.copy(FIRST_RELEASE / "worlds.db", "old.db")) as store:
        assert {world.name: cells_by_generation(world) for world in store} == expected
        assert store["torus"].fork("lap", 1000).info().cycle == (0, 140)
        assert [figures.generation for figures in store["torus"].stats() if figures.edited] == [
            1001
        ]
        store["plane"].evolve(3)
        assert set(store["plane"].latest.cells) == history(expected["plane"][-1], 3)[-1]
        assert [verdict.sound for verdict in store.verify()] == [True] * 6


@pytest.mark.parametrize("name", ["branch", "twin"])
def test_a_dump_of_the_first_release_loads_whole(store, expected, name):
    assert cells_by_generation(store.load(FIRST_RELEASE / f"{name}.jsonl")) == expected[name]


PARENTS = {"torus": None, "branch": 1, "walled": None, "plane": None, "twin": 1}


@pytest.fixture
def old(db):
    """The default store, as the first release left it."""
    return shutil.copyfile(FIRST_RELEASE / "worlds.db", db)


def assert_migrated_whole(path, rows, expected):
    with Store(path) as store:
        assert {world.name: cells_by_generation(world) for world in store} == expected
        assert [verdict.sound for verdict in store.verify()] == [True] * 5
    assert dict(sql(path, "SELECT name, parent_id FROM worlds")) == PARENTS
    assert history_rows(path) == rows
    assert sql(path, "PRAGMA integrity_check") == [("ok",)]
    assert sql(path, "PRAGMA foreign_key_check") == []


def test_migrating_gives_each_fork_its_parent_and_changes_no_history(old, expected):
    rows = history_rows(old)
    with Store(old) as store:
        store.names()
    assert dict(sql(old, "SELECT name, parent_id FROM worlds")) == PARENTS
    keys = [row[2:5] for row in sql(old, "PRAGMA foreign_key_list(worlds)")]
    assert ("worlds", "parent_id", "id") in keys
    assert_migrated_whole(old, rows, expected)


@pytest.mark.parametrize("table", ["worlds", "events", "snapshots"])
def test_a_migrated_store_is_guarded_as_a_new_one_is(old, store, table):
    store.names()
    with pytest.raises(sqlite3.IntegrityError, match="history cannot be changed"):
        sql(old, f"DELETE FROM {table}")


OPEN_ON_CUE = """
import sys, alembic.command
from lifestore import Store
print("ready", flush=True)
sys.stdin.readline()
with Store() as store:
    assert store["branch"].info().forked_from == ("torus", 70)
"""


def test_processes_that_open_an_old_store_at_once_all_succeed(old, expected, launch):
    rows = history_rows(old)
    command = [sys.executable, "-c", OPEN_ON_CUE]
    processes = [launch(command, stdin=subprocess.PIPE) for _ in range(4)]
    assert [process.stdout.readline() for process in processes] == ["ready\n"] * 4
    for process in processes:
        print(file=process.stdin, flush=True)
    all_succeed(processes)
    assert_migrated_whole(old, rows, expected)


DIE_WHILE_MIGRATING = """
import os, sys, lifestore
from sqlalchemy import Engine, event

@event.listens_for(Engine, sys.argv[1])
def die(connection, cursor, statement, *_):
    if statement.lstrip().startswith("UPDATE alembic_version"):
        os._exit(9)
    if statement.startswith("BEGIN"):  # With no cache, unfinished work reaches the file.
        cursor.connection.execute("PRAGMA cache_size = 1")

lifestore.Store().names()
"""


@pytest.mark.parametrize("moment", ["before_cursor_execute", "after_cursor_execute"])
def test_a_store_opens_whole_after_a_kill_in_the_middle_of_its_migration(old, expected, moment):
    rows = history_rows(old)
    python(DIE_WHILE_MIGRATING, moment, code=9)
    assert_migrated_whole(old, rows, expected)


READ_ALL_THEN_WRITE = """
import io

def use(store):
    dump = io.BytesIO()
    store["branch"].dump(dump)
    seen = {
        "names": store.names(),
        "inherited": store["twin"][30].cells,
        "forked_from": store["branch"].info().forked_from,
        "sound": [verdict.sound for verdict in store.verify()],
        "dump": dump.getvalue().decode(),
    }
    try:
        store["plane"].evolve()
    except lifestore.StoreError as error:
        seen["refusal"] = str(error)
    return seen
"""


@needs_permissions
def test_an_old_store_in_a_read_only_folder_can_be_read_and_is_left_as_it_was(store, expected):
    seen = used_read_only(FIRST_RELEASE / "worlds.db", READ_ALL_THEN_WRITE)
    assert seen["names"] == list(expected)
    assert set(map(tuple, seen["inherited"])) == expected["twin"][30]
    assert seen["forked_from"] == ["torus", 70]
    assert seen["sound"] == [True] * 5
    assert cells_by_generation(store.load(io.BytesIO(seen["dump"].encode()))) == expected["branch"]
    assert "read-only" in seen["refusal"]
