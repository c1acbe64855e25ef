"""`Store(":memory:")` is a store like any other, but has no file."""

import gc
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import Engine, event

from lifestore import Pattern, Store


@pytest.fixture
def store(tmp_path):
    with Store(":memory:") as store:
        yield store
        assert all(verdict.sound for verdict in store.verify())
    assert list(tmp_path.iterdir()) == []


def test_it_does_all_that_a_store_does(store):
    assert store.names() == []
    world = store.create("r", "r-pentomino")
    world.evolve(50)
    world.fork("twin", 20, toggle=[(0, 0)]).tag("changed")
    store.survey("few", starts=["block", "blinker"])
    assert world[30].grid == world[0].grid.step(30)
    assert all(verdict.sound for verdict in store.verify(repair=True))
    store.remove("twin", "few")
    assert (store.names(), store.surveys()) == (["r"], [])


def test_each_is_its_own_and_lasts_as_long_as_it_is_in_use(store):
    store.create("kept")
    store.close()
    world = Store(":memory:").create("alone")
    gc.collect()
    assert world.evolve(4).population == 5
    assert store.names() == ["kept"]


def test_threads_share_it_from_its_first_world_on(store):
    def work(seed):
        world = store.create(f"soup-{seed}", Pattern.random("32x32", seed=seed))
        for _ in range(5):
            world.evolve(3)
            store.close()
        return world.grid == world[0].grid.step(15)

    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(work, range(4)))
        store.create("shared", "acorn")
        list(threads.map(lambda _: store["shared"].evolve(5), range(8)))
    assert (len(store.names()), store["shared"].generation) == (5, 40)


def test_ctrl_c_in_the_middle_of_a_write_loses_only_that_write(store):
    def interrupt(_cursor, statement, *_):
        if statement.startswith("INSERT INTO events"):
            raise KeyboardInterrupt

    store.create("w", "block")
    event.listen(Engine, "do_execute", interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):
            store.create("w", "glider", replace=True)
    finally:
        event.remove(Engine, "do_execute", interrupt)
    assert store["w"].population == 4


def test_a_command_refuses_it_since_its_worlds_would_be_lost(life, monkeypatch, tmp_path):
    assert "A store is a file" in life("new --db :memory:", code=1).stderr
    monkeypatch.setenv("LIFE_DB", ":memory:")
    assert "A store is a file" in life("new", code=1).stderr
    assert list(tmp_path.iterdir()) == []
