"""Cells that lie over 10^11 apart are studied like the same cells nearer together."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lifestore import Grid, builtin_pattern

FAR = 10**17 + 11


def placed(name, x, y):
    return builtin_pattern(name).place(at=(x, y))


def counts(census):
    return {tally.name: tally.count for tally in census.objects}


def test_a_world_that_is_edited_after_its_ships_have_gone_far_settles_again(store):
    near, far = (store.create(name, placed("b-heptomino", 0, 0)) for name in ("near", "far"))
    for world, age in (near, 10**6), (far, 10**12):
        world.evolve(age)
        world.edit(placed("pi-heptomino", -300, 500))
        assert world.evolve(10**13).lifespan == age + 1 + 173
    assert counts(far.census()) == counts(near.census())
    assert far.latest.grid == far[10**12 + 1].grid.step(10**13)
    assert not any(verdict.damaged or verdict.problem for verdict in store.verify())


@settings(max_examples=15)
@given(st.lists(st.sampled_from(["glider", "blinker", "pulsar", "lwss"]), min_size=3, max_size=3))
def test_objects_across_the_whole_plane_are_each_in_their_place(names):
    corners = (-FAR, 63), (0, -1), (FAR, FAR // 3)
    parts = [placed(name, *corner) for name, corner in zip(names, corners, strict=True)]
    found = (parts[0] | parts[1] | parts[2]).objects()
    assert {Grid(cells=each.cells) for each in found} == set(parts)
    assert all(each.period for each in found)


def test_an_oscillator_that_spans_the_plane_has_its_period_and_census():
    grid = placed("block", -FAR, 0) | placed("blinker", FAR, 5)
    assert (grid.identify().kind, grid.identify().period) == ("oscillator", 2)
    assert counts(grid.census()) == {"Block": 1, "Blinker": 1}


def test_a_gun_grows_although_a_block_lies_far_away_unless_that_is_in_its_lane():
    gun = placed("gosper-gun", 0, 0)
    assert (gun | placed("block", -FAR, 0)).fate().kind == "grows"
    assert (gun | placed("block", FAR + 14, FAR)).fate(2000).kind == "unknown"


@pytest.mark.parametrize("name", ["b-heptomino", "gosper-gun", "glider"])
def test_all_that_is_said_of_a_far_pattern_is_in_its_true_place(name):
    near, far = placed(name, 0, 0), placed(name, FAR, -FAR)
    assert far.fate().grid == Grid(cells=[(x + FAR, y - FAR) for x, y in near.fate().grid])
    assert far.identify() == near.identify()
    examples = [[each.example for each in grid.census().objects] for grid in (far, near)]
    assert examples[0] == examples[1]
