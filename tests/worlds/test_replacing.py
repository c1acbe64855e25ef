"""Starting a named world again: all of it happens, or nothing."""

import pytest
from sqlalchemy import Engine, event
from support import cells_by_generation, python, sql

from lifestore import DiskFullError, InputError, NotFoundError, builtin_pattern

BLOCK = builtin_pattern("block").place()


@pytest.fixture
def old(store):
    """The history of the world 'w', which is not the current one."""
    world = store.create("w", "acorn")
    world.evolve(5)
    world.tag("young", 2)
    store.create("other")
    return cells_by_generation(world)


def assert_untouched(store, old):
    assert cells_by_generation(store["w"]) == old
    assert store["w"].info().tags == {"young": 2}
    assert store.world().name != "w"
    assert all(verdict.sound for verdict in store.verify())


def test_nothing_is_left_of_a_replaced_world(store, old, db):
    before = store["w"]
    world = store.create("w", BLOCK, replace=True)
    assert (world.generation, world.grid, world.info().tags) == (0, BLOCK, {})
    assert (store.names(), store.world().name) == (["other", "w"], "w")
    assert sql(db, "SELECT count(*) FROM snapshots") == [(2,)]
    with pytest.raises(NotFoundError, match="removed"):
        before.evolve()


def test_a_free_name_needs_no_replacing(life):
    assert life.json("new w --replace --pattern block")["population"] == 4


def test_a_world_may_start_again_from_one_of_its_own_generations(life, old):
    life("new w --replace --stamp w@3")
    assert life.cells("w@0") == old[3]


def test_the_refusal_of_a_taken_name_mentions_replacing_only_where_that_works(life, store, old):
    assert "--replace" in life("new w", code=1).stderr
    with pytest.raises(InputError, match=r"exists already.*replace=True"):
        store.create("w")
    for line in "fork other w", "rename other w":
        assert "--replace" not in life(line, code=1).stderr


def test_replacing_needs_a_name(life, store, old):
    assert "needs the name" in life("new --replace", code=2).stderr
    assert store.names() == ["w", "other"]


def test_a_world_with_forks_is_not_replaced_but_a_fork_is(life, store, old):
    life("fork w@2 twin")
    assert "forks share its history: 'twin'" in life("new w --replace", code=1).stderr
    life("new twin --replace")
    assert_untouched(store, old)
    life("new w --replace")


def test_a_survey_is_not_replaced(store):
    store.survey("s", starts=["block"])
    with pytest.raises(InputError, match="A survey named"):
        store.create("s", replace=True)
    assert len(store.survey("s")) == 1


@pytest.mark.parametrize("bad", ["--pattern nothing", "--rule B9", "--size 2x2 --pattern acorn"])
def test_a_bad_new_state_leaves_the_old_world_whole(life, store, old, bad):
    life(f"new w --replace {bad}", code=1)
    assert_untouched(store, old)


REPLACE = """
import os, lifestore
from sqlalchemy import Engine, event

@event.listens_for(Engine, "before_cursor_execute")
def meddle(connection, cursor, statement, *_):
    if statement.startswith({statement!r}):
        {mishap}

try:
    lifestore.Store().create("w", lifestore.Pattern.random("2000x2000"), replace=True)
except lifestore.DiskFullError:
    print("full")
"""


def test_a_kill_just_before_the_commit_leaves_the_old_world_whole(store, old):
    python(REPLACE.format(statement="DELETE FROM write_permit", mishap="os._exit(9)"), code=9)
    assert_untouched(store, old)


def test_a_disk_that_fills_leaves_the_old_world_whole(store, old):
    no_more_pages = "cursor.execute('PRAGMA max_page_count = 1').fetchall()"
    assert python(REPLACE.format(statement="INSERT INTO events", mishap=no_more_pages)) == "full\n"
    assert_untouched(store, old)


def test_a_disk_too_full_to_free_the_old_world_does_not_fail_the_new_one(store, old, db):
    def refuse_to_delete(_connection, _cursor, statement, *_):
        if "DELETE FROM snapshots" in statement:
            raise DiskFullError("The disk is full.")

    event.listen(Engine, "before_cursor_execute", refuse_to_delete)
    try:
        assert store.create("w", BLOCK, replace=True).grid == BLOCK
    finally:
        event.remove(Engine, "before_cursor_execute", refuse_to_delete)
    assert sql(db, "SELECT count(*) FROM worlds WHERE name IS NULL") == [(1,)]
    store.create()
    assert sql(db, "SELECT count(*) FROM worlds WHERE name IS NULL") == [(0,)]
