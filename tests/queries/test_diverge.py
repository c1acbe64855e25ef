"""Comparing worlds whose histories are too long or too large to go through."""

import tracemalloc
from itertools import islice
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from internals import compare_worlds_with_little_work, prefer_trees

from lifestore import Grid, InputError, Store, builtin_pattern

LAST = 40
CELLS = st.tuples(st.integers(0, 7), st.integers(0, 7))
EDITS = st.dictionaries(st.integers(1, LAST), CELLS, max_size=3)
BLINKER = [(-50, 0), (-50, 1), (-50, 2)]
EATER = [(0, 0), (1, 0), (0, 1), (2, 1), (2, 2), (2, 3), (3, 3)]


def edited_world(store, name, start, edits):
    world = store.create(name, start)
    for number, cell in sorted(edits.items()):
        world.evolve(to=number - 1, jump=True)
        world.edit(toggle=[cell], step=True)
    world.evolve(to=LAST, jump=True)
    return world


@settings(max_examples=25)
@given(
    cells=st.sets(CELLS, min_size=8, max_size=30),
    edits=st.tuples(EDITS, EDITS),
    size=st.sampled_from([None, "12x12"]),
    other_rule=st.sampled_from(["B3/S23", "B3/S23", "B36/S23"]),
    region=st.sampled_from([None, None, (2, 2, 4, 4), (10, 9, 2, 3)]),
    first=st.sampled_from([0, 7]),
    work=st.sampled_from([0, 200_000]),
    as_trees=st.booleans(),
)
def test_what_is_said_to_be_exact_is_so_however_few_generations_are_compared(
    cells, edits, size, other_rule, region, first, work, as_trees
):
    with (
        TemporaryDirectory() as folder,
        Store(f"{folder}/life.db") as store,
        pytest.MonkeyPatch.context() as patch,
    ):
        if as_trees:
            prefer_trees(patch)
        a = edited_world(store, "a", Grid(size, cells), edits[0])
        b = edited_world(store, "b", Grid(size, cells, rule=other_rule), edits[1])
        truth = {}
        for number in range(first, LAST + 1):
            differing = Grid(None, set(a[number].grid) ^ set(b[number].grid))
            differing = differing.cropped(region) if region else differing
            truth[number] = (number, differing.population, differing.bounds)
        assert list(a.damage(b, first, region=region)) == list(truth.values())
        compare_worlds_with_little_work(patch, work)
        found = a.diverge(b, first, region=region)

    apart = [number for number, count, _ in truth.values() if count]
    if (region is None and other_rule == "B3/S23") or found.samples is None:
        assert found.first_is_exact
        assert found.rejoined_is_exact
    if found.first_is_exact:
        assert found.first == min(apart, default=None)
    if found.rejoined_is_exact:
        assert found.rejoined == (apart[-1] + 1 if apart and apart[-1] < LAST else None)
    if found.peak:
        assert found.first in apart
        assert found.rejoined not in apart
        assert found.peak == truth[found.peak.generation]
        assert found.samples or found.peak == max(truth.values(), key=lambda row: row[1])


@pytest.fixture
def gun(store):
    world = store.create("gun", "gosper-gun")
    world.evolve(10**13, jump=True)
    return world


def test_the_last_generations_of_two_old_guns_are_all_compared(gun):
    other = gun.fork("other", gun.generation - 64, alive=BLINKER)
    other.evolve(64)
    found = gun.diverge(other)
    assert (found.first, found.rejoined, found.samples) == (gun.generation - 64, None, None)
    assert found.peak == (found.first, 3, (-50, 0, 1, 3))


def test_a_long_stream_is_compared_in_less_memory_than_its_cells_would_take(store):
    world = store.create("gun", "gosper-gun")
    world.evolve(3 * 10**7, jump=True)
    other = world.fork("other", world.generation - 64, alive=BLINKER)
    other.evolve(64, jump=True)
    tracemalloc.start()
    try:
        rows = list(islice(world.damage(other, world.generation - 64), 3))
        assert tracemalloc.get_traced_memory()[1] < 100_000_000
    finally:
        tracemalloc.stop()
    assert [each.cells for each in rows] == [3, 3, 3]


def test_a_healing_after_a_billion_generations_is_exact_until_an_edit_undoes_it(store):
    def healed(distance):
        """The fork has a glider, which is bound for an eater that both worlds have."""
        eater = [(distance + x, distance + y) for x, y in EATER]
        start = builtin_pattern("gosper-gun").place(at=(500, 0)).with_cells(eater)
        world = store.create(f"world{distance}", start)
        other = world.fork(f"other{distance}", alive=[(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])
        for each in world, other:
            each.evolve(8 * distance, jump=True)
        return world, other

    near, its_fork = healed(50)
    last_apart = max(each.generation for each in near.damage(its_fork) if each.cells)
    assert last_apart < 250
    world, other = healed(50 + 10**9)
    found = world.diverge(other)
    assert (found.first, found.rejoined) == (0, last_apart + 1 + 4 * 10**9)
    assert found.samples

    world.evolve(1)
    other.edit(alive=BLINKER, step=True)
    assert (world.diverge(other).first, world.diverge(other).rejoined) == (0, None)


def test_damage_is_followed_to_a_far_region(gun, monkeypatch):
    other = gun.fork("other", 0, alive=[(-99, 0), (-98, 1), (-100, 2), (-99, 2), (-98, 2)])
    other.evolve(to=gun.generation, jump=True)
    near = gun.diverge(other, last=500, region=(-50, 50, 4, 4))
    compare_worlds_with_little_work(monkeypatch, 10**8)
    far = gun.diverge(other, region=(10**6 - 50, 10**6 + 50, 4, 4))
    assert (far.first, far.first_is_exact) == (near.first + 4 * 10**6, True)
    assert (far.rejoined, far.rejoined_is_exact) == (near.rejoined + 4 * 10**6, False)


def test_a_region_must_lie_in_both_worlds(store):
    large, small = store.create("large", Grid("20x20")), store.create("small", Grid("9x9"))
    with pytest.raises(InputError, match="outside the 9x9 world"):
        large.diverge(small, region=(0, 0, 12, 12))
