"""A jump goes straight to its end, within the memory that it is given."""

import io
import pickle

import pytest
from support import dumped, sql

from lifestore import InputError, Store, builtin_pattern

GUN = builtin_pattern("gosper-gun").place()
FAR = 2**30


def changes_at(generation):
    born, died, _ = GUN.step(generation - 1).diff(GUN.step(generation))
    return born.population, died.population


@pytest.fixture
def gun(store):
    world = store.create("gun", GUN)
    world.evolve(FAR, jump=True)
    return world


def test_the_births_and_deaths_that_it_did_not_see_are_exact_wherever_they_are_shown(life, gun, db):
    assert sql(db, f"SELECT births, deaths FROM snapshots WHERE generation = {FAR}") == [(-1, -1)]
    expected = changes_at(FAR)
    assert (gun.latest.births, gun.latest.deaths) == expected
    assert [row[2:4] for row in gun.stats(FAR - 1)] == [changes_at(FAR - 1), expected]
    assert [row[2:4] for row in gun.stats(FAR, log=True)] == [expected]
    assert ",{},{},".format(*expected) in life(f"stats --from {FAR} --csv").stdout
    assert (gun.fork("fork").latest.births, gun.diff().died.population) == expected


def test_a_generation_has_them_when_it_is_pickled_or_its_store_is_closed(gun):
    with Store() as store:
        closed = store["gun"].latest
    for generation in closed, pickle.loads(pickle.dumps(gun.latest)):
        assert (generation.births, generation.deaths) == changes_at(FAR)


def test_it_verifies_and_loads_and_its_damage_is_repaired(store, gun, tamper):
    assert store.load(io.BytesIO(dumped(gun)), "loaded").grid == gun.grid
    assert [verdict.sound for verdict in store.verify()] == [True, True]
    tamper(f"UPDATE snapshots SET births = 7 WHERE generation = {FAR} AND world_id = 1")
    assert store.verify("gun", repair=True)[0].damaged == [FAR]
    assert store["gun"].latest.births == changes_at(FAR)[0]


def test_with_every_they_are_stored(store, db):
    store.create("gun", GUN).evolve(FAR, every=FAR // 2)
    query = f"SELECT births, deaths FROM snapshots WHERE generation IN ({FAR // 2}, {FAR})"
    assert sql(db, query) == [changes_at(FAR // 2), changes_at(FAR)]


@pytest.mark.parametrize("hashed", ["roomy"], indirect=True)
@pytest.mark.parametrize(("memory", "is_advised"), [("1M", True), ("1.5 gb", False)])
def test_a_table_that_keeps_filling_gives_the_same_cells_and_suggests_more(
    hashed, life, store, caplog, memory, is_advised
):
    life("new soup --size 300x300 --random 0.4 --seed 1 --edges open")
    start = store["soup"].grid
    life(f"evolve --steps 4096 --jump --memory '{memory}'")
    assert caplog.text.count("give it more with `memory=`") == is_advised
    assert store["soup"].grid == start.step(4096)


@pytest.mark.parametrize("memory", ["lots", "8", "-1G", "65G", 1000, 2.5e9])
def test_a_size_that_makes_no_sense_is_refused(store, memory):
    world = store.create("gun", GUN)
    with pytest.raises(InputError, match="from 1M to 64G"):
        world.evolve(5, jump=True, memory=memory)
    assert world.evolve(5, jump=True, memory=2**28).generation == 5
