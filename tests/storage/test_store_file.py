import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import CHECKOUT, modules_after, needs_permissions, not_on_windows, sql, used_read_only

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


def schema(path):
    """All of it, but for the order and spelling of the clauses that make a table."""
    parts = {}
    for kind, name, text in sql(path, "SELECT type, name, coalesce(sql, '') FROM sqlite_master"):
        parts[name] = re.findall(r"\w+|\S", text)
        if kind == "table":
            parts[name] = (
                sql(path, f"PRAGMA table_list({name})"),
                sql(path, f"PRAGMA table_xinfo({name})"),
                sorted(key[1:] for key in sql(path, f"PRAGMA foreign_key_list({name})")),
                sorted(index[1:] for index in sql(path, f"PRAGMA index_list({name})")),
                re.findall(
                    r"AUTOINCREMENT|GENERATED.*VIRTUAL|(?:CHECK|COLLATE|DEFER|ON CONFLICT).*", text
                ),
            )
        elif kind == "index":
            parts[name] += sql(path, f"PRAGMA index_xinfo({name})")
    facts = [sql(path, f"PRAGMA {name}") for name in ("application_id", "page_size", "auto_vacuum")]
    return parts, facts, sql(path, "SELECT * FROM alembic_version")


def test_a_new_store_is_made_without_importing_alembic():
    assert "alembic" not in modules_after("lifestore.Store().create()")


def test_a_new_store_is_what_the_migrations_add_up_to(life, db):
    alembic("upgrade", "head")
    life("new --db new.db")
    assert schema("new.db") == schema(db)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param("what?.db", marks=not_on_windows("allows no ? in a name")),
        "100%20.db",
        "a b/生命.db",
    ],
)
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


READ_THEN_WRITE = """
def use(store):
    population = store["a"][3].population
    try:
        store["a"].edit([(0, 0)])
    except lifestore.StoreError as error:
        return population, str(error)
"""


@needs_permissions
def test_a_store_in_a_read_only_folder_can_be_read(store, db):
    store.create("a").evolve(5)
    population, refusal = used_read_only(db, READ_THEN_WRITE)
    assert population == 5
    assert "read-only" in refusal


def test_a_run_stops_at_the_reserve_of_free_space(life, store, db, monkeypatch):
    store.create("soup", Pattern.random("1024x1024", seed=1))
    usage = shutil.disk_usage(db)
    # The last commit may come right up to the reserve, and its pages take more than its rows.
    monkeypatch.setattr(
        shutil,
        "disk_usage",
        lambda _: usage._replace(total=10**12, free=209_000_000 - db.stat().st_size),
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
