"""After the pattern's name, the stamp of a match stamps just the cells that matched."""

import pickle
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import as_map

from lifestore import Grid, Match, Store

TURNS = [
    f"{flip} rotate={angle}" for flip in ("", "flip=x", "flip=y") for angle in (0, 90, 180, 270)
]
PERIODS = {"glider": 4, "lwss": 4, "toad": 2, "pentadecathlon": 15, "eater-1": 1, "r-pentomino": 1}
PLACES = st.integers(0, 29) | st.sampled_from([28, 29])


def stamped(store, world, text):
    """The cells of one stamp, in a world like this one."""
    blank = world[0].grid - world[0].grid
    return store.create(None, blank, stamps=[text])[0].grid


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.sampled_from(list(PERIODS)),
    st.integers(0, 14),
    st.sampled_from(TURNS),
    st.sampled_from([None, "30x30"]),
    PLACES,
    PLACES,
)
def test_a_match_is_stamped_again_in_any_turn_phase_and_place(name, phase, turn, size, x, y):
    with Store(":memory:") as store:
        stamp = f"{name} phase={phase % PERIODS[name]} {turn} at={x},{y}"
        world = store.create("w", Grid(size), stamps=[stamp])
        [match] = world.find(name)
        assert stamped(store, world, f"{name} {match.stamp}") == world[0].grid


@pytest.mark.parametrize("size", [None, "9x9"])
@pytest.mark.parametrize("name", ["glider", "toad"])
def test_so_is_a_match_that_is_repeated_through_a_cycle_or_an_escape(store, name, size):
    world = store.create("w", Grid(size), stamps=[f"{name} flip=x rotate=90 at=7,7"])
    world.evolve(10**9)
    matches = list(world.find_all(name, 10**9 - 80))
    assert len(matches) == 81
    for match in matches[::7]:
        assert stamped(store, world, f"{name} {match.stamp}") == world[match.generation].grid


def test_each_of_several_ships_keeps_its_own_stamp_as_they_fly_apart(store):
    stamps = ["glider at=20,20", "glider phase=1 flip=x at=0,20", "glider rotate=180 at=0,0"]
    world = store.create("w", Grid(), stamps=stamps)
    world.evolve(10**6)
    matches = list(world.find_all("glider", 10**6 - 30))[-3:]
    again = store.create("again", Grid(), stamps=[f"glider {match.stamp}" for match in matches])
    assert again.grid == world.grid


def lopsided_life():
    """Life, but a live cell whose only neighbour is to its west survives."""
    blocks = list(product((0, 1), repeat=9))
    table = [sum(block) == 3 or (block[4] and sum(block) == 4) for block in blocks]
    table[blocks.index((0, 0, 0, 1, 1, 0, 0, 0, 0))] = True
    return as_map(table)


@pytest.mark.parametrize(
    ("name", "rule"),
    [("glider", lopsided_life()), ("lwss", lopsided_life()), ("o../.oo", "B2/S34H")],
)
def test_so_is_a_match_under_a_rule_that_is_not_isotropic(store, name, rule):
    for turn in TURNS[:8]:
        world = store.create(None, Grid(rule=rule), stamps=[f"{name} {turn} at=3,4"])
        world.evolve(4)
        matches = list(world.find_all(name))
        assert matches[0].generation == 0
        for match in matches:
            cells = stamped(store, world, f"{name} {match.stamp}")
            assert cells == world[match.generation].grid.cropped(cells.bounds)


def test_a_pattern_that_lies_across_a_seam_is_sought_as_it_is_stamped(store):
    cut = store.create("cut", Grid("20x20"), stamps=["glider at=19,19"])
    world = store.create("w", Grid(), stamps=["glider at=3,4"])
    assert [match.stamp for match in world.find(cut)] == ["at=3,4"]


def test_a_match_unpacks_as_its_generation_and_place(store):
    [match] = store.create("w", Grid(), stamps=["r-pentomino flip=x at=3,4"]).find("r-pentomino")
    assert match == (0, 3, 4)
    assert repr(match) == "Match(generation=0, x=3, y=4, stamp='flip=x at=3,4')"
    assert pickle.loads(pickle.dumps(match)).stamp == "flip=x at=3,4"


def test_a_match_that_no_search_made_has_an_empty_stamp():
    assert repr(Match(1, 2, 3)._replace(x=5)) == "Match(generation=1, x=5, y=3, stamp='')"
