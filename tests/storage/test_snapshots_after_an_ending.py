"""A run stores what it was asked to, even once its world has repeated, died or settled."""

import io

import pytest
import reference
from support import dumped, sql

from lifestore import DamageError, builtin_pattern

BLINKER = "...../...../.ooo./...../....."


def stored(db, world=1):
    query = f"SELECT generation FROM snapshots WHERE world_id = {world} ORDER BY 1"
    return [generation for (generation,) in sql(db, query)]


@pytest.mark.parametrize(
    ("runs", "generations"),
    [
        (["--steps 5"], range(6)),
        (["--steps 5 --every 1"], range(6)),
        (["", "", "", "--steps 2"], range(6)),
        (["--steps 1002"], range(1003)),
        (["--steps 1003"], range(3)),
        (["--steps 1e6", "--steps 2"], [0, 1, 2, 10**6 + 1, 10**6 + 2]),
        (["--steps 9000 --every 1"], range(9001)),
        (["--until-repeat", "--to 25 --every 10"], [0, 1, 2, 10, 20, 25]),
        (["--until-repeat", "--to 1e6 --every 10"], [0, 1, 2]),
        (["--until-repeat", "--to 1e18 --jump"], [0, 1, 2, 10**18]),
        (["--until-repeat --every 1"], range(3)),
    ],
)
def test_a_blinker_has_the_snapshots_that_were_asked_for(life, db, runs, generations):
    life(f"new bl --text {BLINKER}")
    for options in runs:
        life(f"evolve {options}")
    assert stored(db) == list(generations)
    assert life.json("info")["cycle"] == {"start": 0, "period": 2}
    assert life.json("verify")[0]["snapshots"] == len(generations)


@pytest.mark.parametrize("name", ["diehard", "pulsar", "b-heptomino"])
@pytest.mark.parametrize("every", [None, 7])
def test_they_are_exact_in_the_world_and_in_the_dump_of_a_fork(store, db, name, every):
    world = store.create("w", builtin_pattern(name))
    ended = world.evolve(until_repeat=True)
    last = ended.generation + 80
    assert world.evolve(80, every=every).fate == ended.fate
    loaded = store.load(io.BytesIO(dumped(world.fork("fork", last - 10))), "loaded")
    truth = reference.history(set(world[0].grid), last)
    for copy, number in (world, 1), (loaded, 3):
        later = range(ended.generation + 1, copy.generation + 1)
        wanted = [n for n in later if n % (every or 1) == 0 or n == copy.generation]
        assert [n for n in stored(db, number) if n in later] == wanted
        for n in later:
            assert (set(copy[n].grid), copy[n].births) == (truth[n], len(truth[n] - truth[n - 1]))
    assert all(verdict.sound for verdict in store.verify())


def test_damage_to_one_is_noticed_and_repaired(store, tamper):
    world = store.create("w", BLINKER)
    world.evolve(2)
    world.evolve(3)
    tamper("UPDATE snapshots SET cells = flipped(cells) WHERE generation = 4")
    with pytest.raises(DamageError):
        store["w"][4]
    assert store.verify(repair=True)[0].damaged == [4]
    assert store["w"][4].grid == world[0].grid
