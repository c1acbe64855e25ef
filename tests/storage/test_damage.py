import sqlite3
from contextlib import nullcontext, suppress

import pytest
from support import sql

from lifestore import DamageError, Pattern

DAMAGE = {
    "a flipped bit": "UPDATE snapshots SET cells = flipped(cells) WHERE generation = 70",
    "a wrong digest": "UPDATE snapshots SET digest = flipped(digest) WHERE generation = 70",
    "a wrong base": "UPDATE snapshots SET base = 70 WHERE generation = 70",
    "a wrong population": "UPDATE snapshots SET population = population + 1 WHERE generation = 70",
    "wrong births": "UPDATE snapshots SET births = births + 1 WHERE generation = 70",
    "a missing row": "DELETE FROM snapshots WHERE generation = 70",
    "a missing tail": "DELETE FROM snapshots WHERE generation >= 70",
    "another generation's cells": """
        UPDATE snapshots SET (cells, digest, base) =
            (SELECT cells, digest, base FROM snapshots WHERE generation = 64)
        WHERE generation = 70""",
}


@pytest.fixture
def truth(store):
    world = store.create("soup", Pattern.random("70x70", seed=4))
    world.evolve(40)
    world.evolve(60)
    return list(world)


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_never_gives_wrong_output_and_spares_what_does_not_depend_on_it(
    store, truth, tamper, damage
):
    figures = list(store["soup"].stats())
    tamper(DAMAGE[damage])
    with pytest.raises(DamageError, match="generation 70 of 'soup'"):
        store["soup"][70]
    # A generation is stored as its difference from the one two before it.
    dependent = range(70, 101, 1 if damage == "a missing tail" else 2)
    for generation in truth:
        with suppress(DamageError) if generation.number in dependent else nullcontext():
            assert store["soup"][generation.number] == generation
    assert list(store["soup"].stats(0, 69)) == figures[:70]
    with suppress(DamageError):
        for found, right in zip(store["soup"].stats(), figures, strict=True):
            assert found == right


@pytest.mark.parametrize("damage", DAMAGE)
def test_verify_names_the_damage_and_repair_rebuilds_it(life, store, truth, tamper, damage):
    tamper(DAMAGE[damage])
    assert "soup: generation 70" in life("verify", code=1).stdout.replace(
        "generations", "generation"
    )
    assert "repaired" in life("verify --repair").stdout
    assert life("verify").stdout == "soup: sound, 101 snapshots checked\n"
    assert list(store["soup"]) == truth


def test_a_row_past_the_end_of_history_is_found_and_removed(store, truth, tamper):
    tamper("UPDATE snapshots SET generation = 101 WHERE generation = 100")
    assert store.verify(repair=True)[0].damaged == [100, 101]
    assert store["soup"].evolve().generation == 101


def test_verifying_a_fork_covers_what_it_inherits(store, truth, tamper):
    store["soup"].fork("fork", 80).evolve(5)
    tamper("DELETE FROM snapshots WHERE generation = 80")
    assert [(v.world, v.damaged) for v in store.verify("fork")] == [("soup", [80]), ("fork", [])]


@pytest.mark.parametrize(
    ("damage", "report", "generations"),
    [
        ("UPDATE events SET cells = flipped(cells) WHERE number = 0", "sound", 101),
        ("UPDATE events SET world_id = 5 WHERE number = 1", "sound", 101),
        ("UPDATE events SET details = replace(details, 'B3', 'B36')", "It is lost", 0),
        ("UPDATE events SET generation = 39 WHERE number = 1", "up to generation 0.", 1),
        ("DELETE FROM events WHERE number = 2", "up to generation 40.", 41),
        ("DELETE FROM events", "It is lost", 0),
    ],
)
def test_a_world_comes_over_as_far_as_its_events_are_sound_and_the_damaged_file_is_kept(
    life, store, db, truth, tamper, damage, report, generations
):
    tamper(damage)
    damaged = db.read_bytes()
    assert "'soup' is damaged" in life("verify", code=1).stdout
    assert report in life("verify --repair", code=int(generations < 101)).stdout
    assert [generation for world in store for generation in world] == truth[:generations]
    assert db.with_name("worlds.db.damaged").read_bytes() == damaged
    life("verify")


def test_what_depends_on_a_lost_part_of_a_history_is_named(life, store, truth, tamper):
    for name, generation in ("early", 40), ("late", 41):
        store["soup"].tag(name, generation)
        store["soup"].fork(name, generation)
    tamper("DELETE FROM events WHERE number = 2")
    report = life("verify --repair", code=1).stdout
    assert "late: It is lost with the history that it shares." in report
    assert "soup: The tag 'late' is lost with generation 41." in report
    assert (store.names(), store["soup"].info().tags) == (["soup", "early"], {"early": 40})


def test_a_damaged_index_leads_no_command_to_another_world_and_is_rebuilt(life, db):
    life("new aaaa")
    life("new bbbb")
    life("new cccc")
    # In the index, a name is followed by its world's id.
    db.write_bytes(db.read_bytes().replace(b"\x01cccc\x03", b"\x01cccc\x02"))
    life("info cccc", code=1)
    assert "SQLite's own structure" in life("verify", code=1).stdout
    assert "life verify --repair" in life("rm cccc --yes", code=1).stderr
    life("verify --repair")
    life("rm cccc --yes")
    assert [world["name"] for world in life.json("list")] == ["aaaa", "bbbb"]
    life("verify")


def test_a_damaged_world_can_be_removed_and_hides_no_other(life, store, truth, tamper):
    tamper("DELETE FROM events WHERE number = 2")
    store.create("fine")
    assert "fine" in life("list", code=1).stdout
    life("rm soup --yes --json")
    assert store.names() == ["fine"]


@pytest.mark.parametrize("table", ["events", "snapshots"])
@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE {table} SET population = 0",
        "DELETE FROM {table}",
        "INSERT OR REPLACE INTO {table} ({columns}) SELECT {columns} FROM {table}",
        "REPLACE INTO {table} (rowid, {columns}) SELECT rowid, 1 + {columns} FROM {table}",
        "DELETE FROM worlds",
    ],
)
def test_the_database_itself_refuses_to_change_history(db, truth, table, statement):
    columns = ", ".join(row[1] for row in sql(db, f"PRAGMA table_info({table})"))
    with pytest.raises(sqlite3.IntegrityError, match="history cannot be changed"):
        sql(db, statement.format(table=table, columns=columns))


STRAY_STATEMENTS = [
    "UPDATE OR REPLACE worlds SET name = 'soup' WHERE name = 'other'",
    "REPLACE INTO worlds (name, head, bytes, touched) VALUES ('soup', x'', 0, 1)",
    "UPDATE worlds SET head = x'00'",
    "UPDATE worlds SET name = NULL, touched = 0",
    "UPDATE current_world SET world_id = 1",
    "DELETE FROM current_world",
    "DELETE FROM alembic_version",
    "INSERT INTO alembic_version VALUES ('0001')",
    "INSERT INTO write_permit VALUES ('me')",
    """INSERT INTO events SELECT world_id, number + 10, kind, command, time, first, generation,
        since, population, digest, details, previous, checksum, cells FROM events""",
    "INSERT INTO snapshots VALUES (1, 101, 0, 0, 0, 0, x'', NULL, x'', NULL)",
]


@pytest.mark.parametrize("statement", STRAY_STATEMENTS)
def test_no_stray_statement_on_any_table_gets_through(store, db, truth, statement):
    store.create("other")
    before = db.read_bytes()
    with pytest.raises(sqlite3.IntegrityError):
        sql(db, statement)
    assert db.read_bytes() == before


def test_history_that_has_no_world_is_reported_and_given_one(life, store, truth, tamper):
    store.create("other")
    tamper("DELETE FROM worlds WHERE name = 'soup'")
    assert "has no world" in life("verify", code=1).stdout
    assert "If it went further" in life("verify --repair", code=1).stdout
    assert [g.grid for g in store["recovered-1"]] == [g.grid for g in truth]


@pytest.mark.parametrize("flip", [b"sout", b"s\xefup"])
def test_a_flipped_bit_in_a_name_is_noticed_and_the_name_restored(life, db, truth, flip):
    ((head,),) = sql(db, "SELECT head FROM worlds")
    db.write_bytes(db.read_bytes().replace(b"soup" + head, flip + head))
    for line in "show", "show soup", "list", "verify":
        result = life(line, code=1)
        assert "world number 1 is damaged" in result.output
    life("verify --repair")
    assert life.json("info soup")["generation"] == 100


def test_a_world_that_damage_has_left_nameless_is_never_swept_away(life, store, truth, tamper):
    tamper("UPDATE worlds SET name = NULL, touched = 1")
    life("new other")
    life("verify --repair", code=1)
    assert store["recovered-1"].latest.grid == truth[-1].grid


def test_a_damaged_parent_lets_no_removal_take_a_forks_history(life, store, truth, tamper):
    store["soup"].fork("fork", 50)
    tamper("UPDATE worlds SET parent_id = 3 WHERE name = 'fork'")
    assert "life verify --repair" in life("rm soup --yes", code=1).stderr
    life("verify --repair")
    assert "forks share its history" in life("rm soup --yes", code=1).stderr


def test_a_flipped_bit_in_which_world_is_current_is_noticed(life, tamper):
    for name in "abc":
        life(f"new {name}")
    tamper("UPDATE current_world SET world_id = 2")
    assert "which world is current is damaged" in life("evolve", code=1).stderr
    assert "which world is current" in life("verify", code=1).stdout
    life("use c")
    life("verify")
