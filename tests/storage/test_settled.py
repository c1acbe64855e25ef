import io
from functools import cache
from pathlib import Path

import pytest
import reference
from reference import GLIDER
from support import dump_lines, dumped, with_right_checksums

from lifestore import Grid, InputError, LimitError, builtin_pattern, save

B_HEPTOMINO = builtin_pattern("b-heptomino")  # It leaves ash and two gliders at generation 148.


@cache
def truth():
    return reference.history(set(B_HEPTOMINO.place()), 1300)


@pytest.fixture
def world(store):
    return store.create("b", B_HEPTOMINO)


def test_a_short_run_stores_every_generation(store, world):
    assert world.evolve(1000).lifespan is None
    assert store.verify()[0].snapshots == 1001


@pytest.mark.parametrize("every", [1, 7, 1000])
@pytest.mark.parametrize("runs", [[1300], [1023, 1, 276], [700, 600]])
def test_settling_is_noticed_across_runs_and_every_reader_is_exact(store, world, runs, every):
    for steps in runs:
        info = world.evolve(steps, every=every)
    assert (info.lifespan, info.cycle, info.fate) == (148, None, "settled at generation 148")
    rows = zip(world.replay(1000), world.stats(1000), truth()[1000:], truth()[999:], strict=False)
    for generation, figures, cells, before in rows:
        assert set(generation.grid) == cells
        assert figures[1:4] == (len(cells), len(cells - before), len(before - cells))
        assert figures[2:4] == (generation.births, generation.deaths)
    (verdict,) = store.verify()
    assert verdict.sound
    assert verdict.snapshots == 1301 or every > 1


def test_a_settled_world_goes_any_distance_and_stores_nothing(store):
    world, far = store.create("glider", Grid(None, GLIDER)), 10**10
    before = world.evolve(2000).bytes
    assert world.evolve(far - 2000).bytes - before < 500
    assert set(world[far].grid) == {(x + far // 4, y + far // 4) for x, y in GLIDER}
    assert world.diff(far).born.population == 2
    assert world.summary(parts=50).highs == [5] * 50
    assert world.bounds() == (0, 0, far // 4 + 3, far // 4 + 3)
    with pytest.raises(LimitError, match="smaller region"):
        world.to_numpy()


@pytest.mark.parametrize(("at", "inherited"), [(500, None), (1024, 148), (10**9, 148)])
def test_a_fork_inherits_it_or_finds_it_and_its_dump_loads(store, world, at, inherited):
    world.evolve(10**10)
    fork = world.fork("fork", at)
    assert fork.info().lifespan == inherited
    assert fork.evolve(10**10 - at).lifespan == 148
    loaded = store.load(io.BytesIO(dumped(fork)), "loaded")
    assert loaded.latest.grid == fork.latest.grid == world.latest.grid
    assert all(verdict.sound for verdict in store.verify())


def test_a_picture_is_the_same_whether_or_not_it_was_read_before_the_world_settled(store, world):
    world.evolve(900)
    save(world[800], "before.png")
    world.evolve(2000)
    save(world[800], "after.png")
    save(store["b"][800], "afresh.png")
    before, after, afresh = (Path(f"{n}.png").read_bytes() for n in ("before", "after", "afresh"))
    assert before != after == afresh


def test_an_edit_ends_it_and_what_came_before_stays_right(store, world):
    world.evolve(10**6)
    before = world[999_999].grid
    assert world.edit(pattern=B_HEPTOMINO, at=(1000, 0)).lifespan is None
    assert world.evolve(10**6).lifespan == 10**6 + 1 + 148
    assert store["b"][999_999].grid == before
    assert world.latest.grid == world[10**6 + 1].grid.step(3000).fate().decomposition.at(
        10**6 - 3000
    )
    assert store.verify()[0].sound


@pytest.mark.parametrize("every", [1, 100])
def test_until_repeat_stops_soon_after_it_has_settled(world, every):
    assert world.evolve(until_repeat=True, every=every).generation == 192
    assert world.evolve(until_repeat=True).generation == 192


@pytest.mark.parametrize("size", [None, "30x30"])
def test_a_cycle_that_falls_between_the_stored_generations_is_noticed(store, size):
    world = store.create("p", builtin_pattern("pentadecathlon"), size=size)
    assert world.evolve(10**15, every=10**15).cycle == (0, 15)


@pytest.mark.parametrize("first", [0, 2000])
def test_ships_fly_on_past_the_reach_of_tiles(world, first):
    world.evolve(first)
    assert world.evolve(10**12).population == 28
    assert world.latest.grid == world[0].grid.step(first + 10**12)


@pytest.mark.parametrize(
    "lie",
    [{"start": 149}, {"start": 100}, {"period": 8}, {"period": 10**15}, {"start": 0, "proved": 50}],
)
def test_a_dump_that_lies_about_settling_is_refused(store, world, lie):
    world.evolve(3000)
    lines = dump_lines(world)
    lines[-2]["details"] |= lie
    with pytest.raises(InputError, match="no settled objects"):
        store.load(io.BytesIO(with_right_checksums(lines)), "again")


@pytest.mark.parametrize("generation", [0, 100, 148, 900, 10**9])
def test_a_worlds_lifespan_is_one_of_its_own_generations(world, generation):
    world.evolve(10**9)
    assert world.fate(generation).lifespan == world.census(generation).lifespan == 148
    assert world.identify(generation).kind == "settles"
