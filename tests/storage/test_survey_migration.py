"""The surveys of release 2.0.0 get their checksums, and lose nothing by it."""

import json
import shutil

import pytest
from support import CHECKOUT, history_rows, needs_permissions, python, sql, used_read_only

from lifestore import Store

RELEASED = CHECKOUT / "tests" / "releases" / "2.0.0" / "worlds.db"


@pytest.fixture(autouse=True)
def old(db):
    shutil.copyfile(RELEASED, db)


def results(path):
    return [sql(path, f"SELECT * FROM {table}") for table in ("survey_soups", "survey_objects")]


@pytest.fixture
def assert_whole(life, db, old):
    before = results(db), history_rows(db)

    def check():
        life("verify")
        assert (results(db), history_rows(db)) == before
        assert sql(db, "SELECT * FROM write_permit") == []

    return check


def test_an_upgrade_is_announced_once_and_copies_no_history(spawn, db, assert_whole):
    where = "SELECT rootpage FROM sqlite_master WHERE name = 'snapshots'"
    before = sql(db, where)
    notice = f"Upgraded the store {db}. Older releases of lifestore will not open it.\n"
    assert [spawn("list").communicate()[1] for _ in range(2)] == [notice, ""]
    assert sql(db, where) == before
    assert_whole()


def test_a_new_store_is_not_announced(spawn):
    assert "Upgraded" not in spawn("new --db new.db").communicate()[1]


def test_a_migrated_survey_is_checked_as_a_new_one_is(life, tamper, assert_whole):
    life("list")
    tamper("UPDATE survey_soups SET lifespan = lifespan + 4096 WHERE number = 1")
    assert "is damaged" in life("survey search", code=1).stderr
    life("verify --repair")
    assert_whole()


def test_a_survey_of_many_blocks_is_carried_over(life, tamper, db):
    with Store("fresh.db") as store:
        fresh = store.survey("search", 600, root="k_")
        expected = list(fresh), fresh.objects
    [(key,)] = sql(db, "SELECT id FROM surveys WHERE name = 'search'")
    for table, rows in zip(("survey_soups", "survey_objects"), results("fresh.db"), strict=True):
        columns = ", ".join(f"json_extract(value, '$[{n}]')" for n in range(1, len(rows[0])))
        tamper(f"REPLACE INTO {table} SELECT {key}, {columns} FROM json_each(?)", json.dumps(rows))
    with Store() as store:
        assert (list(store.survey("search")), store.survey("search").objects) == expected
    life("verify")


def test_a_gap_in_an_old_survey_is_not_hidden_by_a_new_checksum(life, tamper, store):
    tamper("DELETE FROM survey_soups WHERE number = 1")
    assert "is damaged" in life("survey search", code=1).stderr
    life("verify --repair")
    mended, fresh = store.survey("search", 30, root="k_"), store.survey("fresh", 30, root="k_")
    assert (list(mended), mended.objects) == (list(fresh), fresh.objects)


def test_an_old_survey_with_a_damaged_plan_shuts_out_no_world(life, tamper):
    tamper("UPDATE surveys SET plan = '{' WHERE name = 'sweep'")
    assert life.json("info")["name"] == "branch"
    assert "'sweep' is damaged" in life("verify", code=1).stdout


DIE_AT = """
import os, sys, lifestore
from sqlalchemy import Engine, event

@event.listens_for(Engine, "after_cursor_execute")
def die(connection, cursor, statement, *_):
    if statement.lstrip().startswith(sys.argv[1]):
        os._exit(9)
    if statement.startswith("BEGIN"):  # With no cache, unfinished work reaches the file.
        cursor.connection.execute("PRAGMA cache_size = 1")

lifestore.Store().names()
"""


@pytest.mark.parametrize(
    "statement", ["ALTER TABLE", "INSERT INTO survey_settings", "UPDATE alembic_version"]
)
def test_a_killed_migration_loses_nothing(db, assert_whole, statement):
    python(DIE_AT, statement, code=9)
    assert sql(db, "SELECT * FROM alembic_version") == [("0002",)]
    assert_whole()


READ_ALL = """
def use(store):
    surveys = [
        (s.name, s.wanted, list(s), s.settings, s.objects, s.longest_lived())
        for s in store.surveys()
    ]
    return store.names(), surveys, [verdict.sound for verdict in store.verify()]
"""


@needs_permissions
def test_in_a_read_only_folder_it_reads_as_it_does_once_migrated():
    seen = used_read_only(RELEASED, READ_ALL)
    migrated = f"import json, lifestore{READ_ALL}print(json.dumps(use(lifestore.Store())))"
    assert seen == json.loads(python(migrated))
    assert {survey[0] for survey in seen[1]} == {"search", "sweep"}
    assert seen[2] == [True] * 4


@needs_permissions
def test_in_a_read_only_folder_it_still_tells_what_each_soup_left():
    program = """
def use(store):
    return [soup.seed for soup in store.survey("search").leaving("boat")]
"""
    seeds = used_read_only(RELEASED, program)
    migrated = f"import json, lifestore{program}print(json.dumps(use(lifestore.Store())))"
    assert seeds == json.loads(python(migrated)) != []
