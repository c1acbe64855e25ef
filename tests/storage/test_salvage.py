"""A repair makes a new store from what is sound, wherever the damaged one is and whoever has it."""

import os
import shutil
import sqlite3
import stat
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
from sqlite_pages import pages_by_kind
from support import CHECKOUT, all_succeed, not_on_windows, sql

from lifestore import NotFoundError, Pattern, Store, StoreError

TAGS = {"one": 1, "two": 2, "three": 3}


@pytest.fixture
def world(store):
    world = store.create("w", "glider")
    world.evolve(3)
    for label, generation in TAGS.items():
        world.tag(label, generation)
    store.create("v", "block")
    return world


def flip(db, at, mask):
    data = bytearray(db.read_bytes())
    data[at] ^= mask
    db.write_bytes(data)
    return bytes(data)


def start_of(db, kind):
    return pages_by_kind(db.read_bytes())[kind][0]["header"].start


def spoil_an_index(db):
    return flip(db, start_of(db, "snapshots_by_digest leaf"), 0xFF)


def assert_whole(store):
    assert (store.names(), store.world().name) == (["w", "v"], "v")
    assert (store["w"].generation, store["w"].info().tags) == (3, TAGS)
    assert all(verdict.sound for verdict in store.verify())


def files(db):
    return {path.name: path.read_bytes() for path in db.parent.iterdir()}


@pytest.mark.parametrize("byte", range(9))
def test_no_flip_in_the_types_of_a_world_lets_a_removal_take_it(life, store, world, db, byte):
    ((head,),) = sql(db, "SELECT head FROM worlds WHERE name = 'w'")
    flip(db, db.read_bytes().index(b"w" + head) - 1 - byte, 16)
    with Store() as opened, pytest.raises(StoreError):
        opened.remove("v")
    life("verify --repair")
    assert_whole(store)


def test_a_flipped_bit_in_which_world_is_current_is_put_right(life, store, world, db):
    ((seal,),) = sql(db, "SELECT seal FROM current_world")
    flip(db, db.read_bytes().index(seal.to_bytes(8)) - 1, 4)
    life("verify --repair")
    assert_whole(store)


def test_tags_that_a_page_no_longer_counts_are_reported(life, world, db):
    damaged = flip(db, start_of(db, "tags leaf") + 4, 2)
    repair = life("verify --repair", code=1)
    assert "The table tags was damaged, so rows of it may be missing." in repair.stdout
    assert files(db)["worlds.db.damaged"] == damaged


@pytest.mark.parametrize("words", [b"write_permit) BEGIN", b"population INTEGER", b"CREATE INDEX"])
def test_damage_to_the_schema_is_reported_and_repaired(life, store, world, db, words):
    flip(db, db.read_bytes().rindex(words) + 1, 4)
    assert "is damaged" in life("verify", code=1).stdout
    life("verify --repair")
    assert_whole(store)


@pytest.mark.parametrize("byte", [0, 16, 18, 20, 47, 68])
def test_with_a_damaged_header_it_is_still_known_for_a_store(life, store, world, db, byte):
    store.close()
    flip(db, byte, 16)
    assert "life verify --repair" in life("evolve", code=1).stderr
    assert "is damaged" in life("verify", code=1).stdout
    store.verify(repair=True)
    assert_whole(store)


@pytest.mark.parametrize("release", ["1.0.0", "2.0.0", "3.0.0", "4.0.0"])
def test_a_migration_stops_at_damage_and_the_repair_works(life, db, release):
    released = CHECKOUT / "tests" / "releases" / release / "worlds.db"
    shutil.copyfile(released, db)
    damaged = flip(db, start_of(db, "snapshots leaf"), 0xFF)
    assert "life verify --repair" in life("list", code=1).stderr
    life("verify --repair")
    assert files(db)["worlds.db.damaged"] == damaged
    assert life.json("list") == life.json(f"list --db {shutil.copyfile(released, 'sound.db')}")


def refuse(*_):
    raise PermissionError


@pytest.mark.parametrize("refused", [None, "link"])
def test_others_that_have_the_store_open_go_on_with_the_new_one(
    life, store, world, db, monkeypatch, refused
):
    damaged = spoil_an_index(db)
    if refused:  # As for a file that is open on Windows, the new store is written over the old.
        monkeypatch.setattr(Path, "hardlink_to", refuse)
    with closing(sqlite3.connect(db)) as other:
        other.execute("SELECT * FROM worlds").fetchall()
        life("verify --repair")
    assert_whole(store)
    assert world.evolve(2).generation == 5
    assert files(db).keys() == {"worlds.db", "worlds.db.damaged"}
    assert files(db)["worlds.db.damaged"] == damaged


@pytest.mark.parametrize("edits", [0, 1, 3])
def test_a_world_that_is_open_does_not_build_on_generations_that_are_lost(
    store, world, tamper, edits
):
    world.edit(alive=[(9, 9), (9, 10), (10, 9)])
    assert world[4].population == 8
    tamper("DELETE FROM events WHERE kind = 'edited'")
    store.verify(repair=True)
    for _ in range(edits):
        store["w"].edit(toggle=[(20, 20)])
    uses = partial(world.edit, restore=4), partial(world.fork, "f", 4), partial(world.tag, "t", 4)
    for add in world.evolve, *uses:
        with pytest.raises(StoreError, match="Get it from the store again"):
            add()
    assert store["w"].evolve().generation == 4 + edits
    assert all(verdict.sound for verdict in store.verify())


def test_a_fork_can_be_studied_without_the_generation_that_its_edit_replaced(store, world, tamper):
    world.evolve()
    world.fork("f", alive=[(20, 20), (20, 21), (21, 20), (21, 21)]).evolve(4)
    tamper("DELETE FROM events WHERE world_id = 1 AND number = 2")
    store.verify(repair=True)
    assert store["w"].generation == 3
    assert sorted(found.name for found in store["f"].blame()) == ["Block", "Glider"]


def test_nothing_new_takes_the_place_of_a_world_or_a_survey_that_is_gone(store, tamper):
    lost, removed = store.create("lost", "block"), store.create("removed", "block")
    survey = store.survey("old", 1, size=(4, 4))
    store.remove("removed", "old")
    tamper("DELETE FROM events")
    store.verify(repair=True)
    store.create("one"), store.create("two"), store.survey("new", 1, size=(5, 5))
    for read in lost.info, removed.info, lambda: list(survey):
        with pytest.raises(NotFoundError, match="removed"):
            read()


def test_a_write_that_comes_during_a_salvage_waits_and_is_not_lost(store, world, db, spawn):
    spoil_an_index(db)
    writers = []

    def progress(_size):
        if not writers:
            writers.append(spawn("tag w@0 late"))
            assert "Waiting" in writers[0].stderr.readline()

    store.verify(repair=True, progress=progress)
    all_succeed(writers)
    assert store["w"].info().tags == {"late": 0, **TAGS}


def test_without_room_for_a_copy_it_is_refused_before_it_starts(life, world, db, monkeypatch):
    damaged = spoil_an_index(db)
    usage = shutil.disk_usage(db)._replace(total=0, free=len(damaged) - 1)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert "nearly full" in life("verify --repair", code=1).stderr
    assert files(db) == {"worlds.db": damaged}


def test_a_disk_that_fills_leaves_the_old_store(store, db, spawn):
    resource = pytest.importorskip("resource", reason="Windows cannot limit the size of files")
    store.create("soup", Pattern.random("256x256", seed=1)).evolve(200)
    damaged, limit = spoil_an_index(db), (400_000, 400_000)
    repair = spawn(
        "verify --repair", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    )
    assert "is full" in repair.communicate()[1]
    assert files(db) == {"worlds.db": damaged}


def test_a_second_salvage_keeps_both_damaged_files(life, world, db):
    first = spoil_an_index(db)
    life("verify --repair")
    second = flip(db, start_of(db, "events_by_generation leaf"), 0xFF)
    life("verify --repair")
    assert [files(db)[f"worlds.db.damaged{end}"] for end in ("", "-2")] == [first, second]


@not_on_windows("has neither such permissions nor such links")
def test_the_new_store_has_the_permissions_and_the_links_of_the_old(life, world, db):
    spoil_an_index(db)
    db.chmod(0o640)
    os.symlink(db, "link.db")  # noqa: PTH211
    life("verify --repair --db link.db")
    assert (Path("link.db").is_symlink(), stat.S_IMODE(db.stat().st_mode)) == (True, 0o640)
    life("verify")
