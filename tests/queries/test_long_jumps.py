"""Questions about the whole of a jump, which cannot go through its generations one by one."""

import numpy as np
import pytest
from internals import give_up_on_growth_soon

from lifestore import LimitError, Region, builtin_pattern

STREAM = Region(10, -3, 70, 60)


def gun(store, name, steps, **options):
    world = store.create(name, "gosper-gun")
    world.evolve(steps, **options)
    return world


@pytest.mark.parametrize("count", ["alive", "changes"])
@pytest.mark.parametrize("first", [0, 1237])
def test_the_heat_of_an_old_gun_is_that_of_a_young_one_and_more_periods(store, count, first):
    periods = 10**12
    young, old = gun(store, "young", 2000), gun(store, "old", 2000 + 30 * periods, jump=True)

    def heat(world, last):
        return world.heatmap(first, last, count=count, region=STREAM)

    one_period = heat(young, 1993) - heat(young, 1963)
    assert np.array_equal(heat(old, old.generation - 7), heat(young, 1993) + periods * one_period)


def test_the_heat_of_a_region_counts_an_edit_between_two_jumps(store):
    world = gun(store, "w", 10**9, jump=True)
    world.edit(alive=[(70, 0), (71, 0), (72, 0)])
    world.evolve(10**9, jump=True)
    blinker = Region(70, -1, 3, 3)
    upright, flat = 10**9 // 2, 10**9 // 2 + 1
    assert world.heatmap(region=blinker).tolist() == [
        [0, upright, 0],
        [flat, flat + upright, flat],
        [0, upright, 0],
    ]
    assert world.heatmap(count="changes", region=blinker)[1].tolist() == [10**9 + 1, 1, 10**9 + 1]


@pytest.mark.parametrize("step", [1, 7])
def test_the_bounds_of_an_old_gun_hold_its_start_and_its_end(store, step):
    world = gun(store, "w", 7 * 10**12, jump=True)
    ends = world.bounds(0, 700, step), world.bounds(world.generation - 700, step=step)
    assert world.bounds(step=step) == ends[0].joined(ends[1])


def test_a_summary_with_a_small_step_over_a_long_jump_takes_fewer_samples(store):
    world = gun(store, "w", 10**13, jump=True)
    summary = world.summary(step=10)
    assert summary.samples <= 64
    assert summary.maximum.generation % 10 == 0
    assert summary.maximum.population == world[summary.maximum.generation].population > 10**12


def test_a_long_range_of_huge_generations_is_refused_and_a_short_one_answered(store, monkeypatch):
    """The gun's gliders meet a block at last, so no proof of growth holds."""
    give_up_on_growth_soon(monkeypatch)
    block = [(10**13 + x, 10**13 + y) for x in (14, 15) for y in (0, 1)]
    world = store.create("w", builtin_pattern("gosper-gun").place().with_cells(block))
    world.evolve(10**12, jump=True)
    first = world.generation - 10**6
    with pytest.raises(LimitError, match="`first=` and `last=`"):
        next(world.stats(first))
    with pytest.raises(LimitError, match="`first=` and `last=`"):
        world.bounds(first)
    assert next(world.stats(first, first + 3)).population == world[first].population
    assert world.bounds(first, first) == world[first].grid.bounds


@pytest.mark.parametrize("step", [10, 1000])
def test_a_chart_with_a_step_takes_fewer_samples_of_a_long_settled_history(store, step):
    world = store.create("r", "r-pentomino")
    world.evolve(10**12)
    summary = world.summary(step=step)
    assert (summary.samples <= 64, summary.maximum.population) == (True, 116)
