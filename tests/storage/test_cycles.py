import io

import pytest
import reference
from reference import GLIDER
from sqlalchemy import Engine, event
from support import dumped

from lifestore import Grid, Pattern, Store, builtin_pattern

ONE_PERIOD = reference.history(GLIDER, 140, (7, 5), "wrap")


@pytest.fixture
def glider(store):
    return store.create("glider", Grid("7x5", GLIDER))


@pytest.mark.parametrize("runs", [[139, 1], [100, 39, 500], [1] * 139 + [1]])
def test_a_cycle_is_noticed_as_it_closes_and_no_sooner_also_across_runs(glider, runs):
    for steps in runs:
        assert glider.info().cycle is None
        glider.evolve(steps)
    assert glider.info().cycle == (0, 140)


def test_a_long_rest_of_a_cycle_is_not_stored_and_every_generation_is_exact(store, glider):
    assert glider.evolve(10**12).generation == 10**12
    assert store.verify()[0].snapshots == 141
    for number in 140, 141, 280, 10**12 - 1:
        cells, before = ONE_PERIOD[number % 140], ONE_PERIOD[(number - 1) % 140]
        assert set(glider[number].grid) == cells
        assert glider[number].births == len(cells - before)
        assert set(glider.diff(number).died) == before - cells


def test_a_moved_pattern_is_no_repeat(store):
    assert store.create("free", Grid(None, GLIDER)).evolve(500).cycle is None


@pytest.mark.parametrize(
    ("name", "fate"),
    [
        ("diehard", "died out at generation 130"),
        ("block", "still from generation 0"),
        ("pulsar", "period 3 from generation 0"),
    ],
)
def test_a_fate_is_put_in_words(store, name, fate):
    assert store.create(name, builtin_pattern(name)).evolve(200).fate == fate


def test_an_edit_ends_a_cycle_and_the_generations_before_it_stay_right(glider):
    glider.evolve(10**9)
    assert glider.edit(restore=0).cycle is None
    assert glider.evolve(139).cycle is None
    assert glider.evolve(1).cycle == (10**9 + 1, 140)
    assert set(glider[10**8].grid) == ONE_PERIOD[10**8 % 140]


@pytest.mark.parametrize(("at", "cycle"), [(139, None), (140, (0, 140)), (10**6, (0, 140))])
def test_a_fork_inherits_a_cycle_that_had_closed_and_finds_one_that_had_not(glider, at, cycle):
    glider.evolve(10**9)
    fork = glider.fork("fork", at)
    assert fork.info().cycle == cycle
    assert fork.evolve(1).cycle == (0, 140)
    assert set(fork.latest.grid) == ONE_PERIOD[(at + 1) % 140]


def test_until_repeat_stops_at_the_first_repeat_or_at_its_cap(glider):
    assert glider.evolve(50, until_repeat=True).generation == 50
    assert glider.evolve(until_repeat=True).generation == 140


def test_until_repeat_stops_at_the_first_repeat_of_a_generation_that_was_not_stored(glider):
    glider.evolve(100, every=10)
    assert glider.evolve(until_repeat=True).generation == 140


@pytest.mark.parametrize("every", [None, 9, 1000])
@pytest.mark.parametrize("seed", range(4))
def test_the_start_and_period_are_exact_however_few_generations_are_stored(store, every, seed):
    world = store.create("soup", Pattern.random("12x11", 0.4, seed))
    generations = reference.history(set(world[0].grid), 800, (12, 11), "wrap")
    assert world.evolve(10**12, every=every).cycle == reference.first_repeat(generations)
    assert [set(generation.grid) for generation in world.replay(0, 800)] == generations


def test_a_period_longer_than_any_commit_is_found(store):
    world = store.create("far", Grid("101x103", GLIDER))
    assert world.evolve(10**12).cycle == (0, 4 * 101 * 103)
    assert store.verify()[0].snapshots == 4 * 101 * 103 + 1


def test_nothing_goes_round_a_cycle_twice_to_measure_it(life):
    life("new --pattern pulsar")
    life("evolve --steps 1000000000")
    assert "past the limit" in life("replay -o p.npy", code=1).stderr
    with Store() as store:
        assert store.world().frame(0, 10**7).size == (15, 15)
        assert store.world().frame(0, 10**7, step=3).size == (13, 13)


@pytest.fixture
def rows_read():
    """How many generations have been asked of the `snapshots` table."""
    counts = []

    def count(_connection, _cursor, statement, values, *_rest):
        if "FROM snapshots" in statement and "snapshots.generation BETWEEN" in statement:
            counts.append(values[2] - values[1] + 1)

    event.listen(Engine, "before_cursor_execute", count)
    yield counts
    event.remove(Engine, "before_cursor_execute", count)


def test_the_cost_of_figures_in_a_cycle_follows_the_rows_asked_for(store, rows_read):
    world, period = store.create("far", Grid("31x37", GLIDER)), 4 * 31 * 37
    world.evolve(2 * period - 10)
    for _ in range(20):
        world.evolve()
    stored = [figures[1:] for figures in world.stats(1, period)]
    rows_read.clear()
    assert [figures[1:] for figures in world.stats(2 * period - 9)] == stored[-10:] + stored[:10]
    assert sum(rows_read) == 20
    assert len(list(world.stats())) == 2 * period + 11
    assert sum(rows_read) <= 20 + 2 * period + 1


def test_a_repeat_is_looked_up_at_once_however_far_a_world_has_come(store, glider):
    glider.evolve(10**17)
    glider.edit(restore=0)
    glider.evolve(100)
    assert glider.fork().evolve(100).cycle == (10**17 + 1, 140)


@pytest.mark.parametrize("at", [140, 500])
def test_a_fork_inside_a_cycle_loads_with_no_phantom_in_its_log(store, glider, at):
    glider.evolve(1000)
    loaded = store.load(io.BytesIO(dumped(glider.fork("fork", at))), "loaded")
    assert [(e.kind, e.details.get("steps")) for e in loaded.log()] == [
        ("created", None),
        ("evolved", at),
    ]
    assert loaded.info().cycle == (0, 140)
