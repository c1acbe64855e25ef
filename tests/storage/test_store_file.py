import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import CHECKOUT, sql

from lifestore import Pattern, Store


def alembic(*arguments):
    command = [sys.executable, "-m", "alembic", *arguments]
    subprocess.run(command, cwd=CHECKOUT, check=True, capture_output=True)


@pytest.mark.parametrize("line", ["list", "verify", "patterns"])
def test_a_command_that_only_reads_creates_no_store(life, db, line):
    life(line)
    life("show", code=1)
    assert not db.exists()


def test_a_store_made_by_alembic_is_at_the_revision_that_life_expects(life, db):
    alembic("upgrade", "head")
    made = db.read_bytes()
    assert life.json("list") == []
    assert db.read_bytes() == made
    life("new")
    alembic("check")


@pytest.mark.parametrize("name", ["what?.db", "100%20.db", "a b/生命.db", ":memory:"])
def test_a_store_is_the_very_file_that_was_named(life, tmp_path, name):
    life(f"new --db '{name}'")
    assert sql(tmp_path / name, "SELECT name FROM worlds") == [("world-1",)]


def test_a_store_at_rest_is_one_file_that_can_be_copied(store, db, tmp_path):
    store.create("a").evolve(5)
    assert list(tmp_path.iterdir()) == [db]
    with Store(shutil.copy(db, "copy.db")) as copy:
        assert copy["a"].latest == store["a"].latest


def newer_store(path):
    with Store(path) as store:
        store.create()
    sql(path, "UPDATE alembic_version SET version_num = '9999'")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.write_text("Dear diary, " * 100), "not a lifestore store"),
        (lambda path: sql(path, "CREATE TABLE worlds (name)"), "another program's database"),
        (lambda path: sql(path, "PRAGMA application_id = 7"), "another program's database"),
        (newer_store, "newer lifestore"),
    ],
)
@pytest.mark.parametrize("line", ["new", "list"])
def test_a_file_that_is_not_ours_to_open_is_refused_and_left_untouched(life, db, make, cause, line):
    make(db)
    before = db.read_bytes()
    assert cause in life(line, code=1).stderr
    assert db.read_bytes() == before


def test_threads_can_create_stores_at_once():
    def create(number):
        with Store(f"{number % 2}.db") as store:
            return store.create().name

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(create, range(4))) == ["world-1", "world-1", "world-2", "world-2"]


READ_AS_NOBODY = """
import os, sys, lifestore
store = lifestore.Store(sys.argv[1])
store["a"][3], store.close()  # Everything is imported before root, whom nothing stops, is given up.
if os.getuid() == 0:
    os.setuid(65534)
print(store["a"][3].population)
store["a"].edit([(0, 0)])
"""


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_a_store_in_a_read_only_folder_can_be_read():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "worlds.db")
        with Store(path) as store:
            store.create("a").evolve(5)
        path.chmod(0o444)
        path.parent.chmod(0o555)
        command = [sys.executable, "-c", READ_AS_NOBODY, path]
        result = subprocess.run(command, capture_output=True, text=True)
    assert result.stdout == "5\n"
    assert "read-only" in result.stderr


def test_a_run_stops_at_the_reserve_of_free_space(life, store, db, monkeypatch):
    store.create("soup", Pattern.random("1024x1024", seed=1))
    usage = shutil.disk_usage(db)
    monkeypatch.setattr(
        shutil,
        "disk_usage",
        lambda _: usage._replace(total=10**12, free=210_000_000 - db.stat().st_size),
    )
    message = life("evolve --steps 5000", code=1).stderr
    assert f"kept up to generation {store['soup'].generation}." in message
    assert "--every" in message
    assert 1_000_000 < db.stat().st_size < 10_000_000
    life("verify")


def test_removing_a_world_gives_its_space_back(store, db):
    store.create("small")
    before = db.stat().st_size
    store.create("soup", Pattern.random("512x512", seed=1)).evolve(500)
    store.remove("soup")
    assert db.stat().st_size == before
