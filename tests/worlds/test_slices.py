"""A world is indexed and sliced as a list of its generations is."""

from itertools import product

import numpy as np
import pytest

from lifestore import InputError, NotFoundError


@pytest.fixture
def world(store):
    world = store.create("w", "glider", size="8x8")
    world.evolve(20)
    world.edit(toggle=[(0, 0)])
    world.evolve(19)
    return world


def test_a_negative_index_counts_back_from_the_latest(world, store):
    assert [world[-1], world[np.int64(-2)], world[-41]] == [world[40], world[39], world[0]]
    store["w"].evolve()
    assert world[-1].number == 41
    with pytest.raises(NotFoundError, match="its first is 0, or -42"):
        world[-43]


def test_a_negative_generation_is_an_error_everywhere_else(world, life):
    for call in world.info, world.number, world.replay, world.diff, world.fate:
        with pytest.raises(InputError, match="from 0 up"):
            call(-1)
    with pytest.raises(InputError, match="from 0 up"):
        world.edit(restore=-1)
    assert "-1" in life("show --gen=-1", code=2).stderr


def test_a_slice_has_what_a_list_would(world):
    generations, ends = list(world), (None, -99, -3, 2, 39, 10**30)
    for asked in map(slice, *zip(*product(ends, ends, (None, 17, -1)), strict=True)):
        assert list(world[asked]) == generations[asked]


def test_a_slice_is_a_sequence_that_stays_as_it_was(world):
    part, generations = world[-10:], list(world)[-10:]
    world.evolve()
    assert part == generations == world[31:41]
    assert part != world[30:40]
    assert (part[-1], part[2:4], len(part)) == (generations[-1], generations[2:4], 10)
    assert (world[35] in part, world[3] in part) == (True, False)
    assert np.array_equal(part, world.to_numpy(31, 40))
    with pytest.raises(IndexError):
        part[10]


def test_tags_may_be_the_ends_of_a_slice(world):
    world.tag("from", 3)
    world.tag("until", 6)
    assert [each.number for each in world["from":"until"]] == [3, 4, 5]
    with pytest.raises(NotFoundError, match="nosuch"):
        world["nosuch":]


def test_a_huge_slice_reads_only_what_is_asked_of_it(store):
    world = store.create("w", "blinker")
    world.evolve(to=10**18 - 1, jump=True)
    assert len(world[:]) == 10**18
    assert world[::-1][1].number == 10**18 - 2
    assert next(iter(world[5:])) == world[5]
    assert world[-1] in world[:]


@pytest.mark.parametrize("asked", [slice(1.5), slice(True, 3), slice(0, 3, 0), slice(0, 3, "a")])
def test_a_wrong_slice_is_an_input_error(world, asked):
    with pytest.raises(InputError, match="slice"):
        world[asked]
