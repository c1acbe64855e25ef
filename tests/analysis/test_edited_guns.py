"""A gun that is edited when it is old: what is proved of it is held to the cells themselves."""

import pytest

from lifestore import builtin_pattern

AGE, LATER = 150_000, 30_000


def placed(name, x, y):
    return builtin_pattern(name).place(at=(x, y))


def jump(world, steps):
    world.evolve(steps, every=steps)


def old_gun(store, age=AGE):
    world = store.create("gun", placed("gosper-gun", 0, 0))
    jump(world, age)
    return world


def counts(census):
    return {tally.name: tally.count for tally in census.objects}


def glider_near(world, x):
    found = world.latest.grid.cropped((x - 40, x - 60, 80, 80)).objects()
    return sorted(found, key=lambda each: abs(each.x - x))[0]


@pytest.mark.parametrize("age", [4 * 10**6, 10**13 + 7])
def test_a_beehive_beside_an_old_gun_adds_one_object_to_its_census(store, age):
    world = old_gun(store, age)
    unedited = store.create("unedited", placed("gosper-gun", 0, 0))
    jump(unedited, age + 5 * 10**6)
    world.edit(placed("beehive", -70, -40))
    jump(world, 5 * 10**6)
    assert counts(world.census()) == counts(unedited.census()) | {"Beehive": 1}
    assert abs(counts(world.census())["Glider"] - (age + 5 * 10**6) / 30) < 1
    assert world.identify() == unedited.identify()
    assert world.fate().grid == world.latest.grid


@pytest.mark.parametrize("step", [False, True])
def test_a_glider_that_is_taken_out_of_the_stream_stays_missing_after_more_edits(store, step):
    world = old_gun(store)
    unedited = store.create("unedited", placed("gosper-gun", 0, 0))
    jump(unedited, AGE + 2 * LATER + 2 * step)
    world.edit(dead=glider_near(world, 20_000).cells)
    world.edit(placed("beehive", -70, -40), step=step)
    jump(world, LATER)
    world.edit(placed("block", -90, 40), step=step)
    jump(world, LATER)
    expected = counts(unedited.census()) | {"Beehive": 1, "Block": 1}
    assert counts(world.census()) == expected | {"Glider": expected["Glider"] - 1}


def test_an_old_gun_that_is_cleared_away_leaves_its_gliders_settled(store):
    world = old_gun(store, 3 * 10**12)
    world.edit(placed("block", -70, -40), dead=world.latest.grid.cropped((-5, -5, 45, 18)))
    jump(world, LATER)
    census = world.census()
    assert counts(census) == {"Glider": (world.latest.grid.population - 4) / 5, "Block": 1}
    assert census.lifespan == 3 * 10**12 + 1


@pytest.mark.parametrize("x", [10_000, 50_000])
def test_a_block_in_the_lane_of_an_old_gun_is_not_taken_for_harmless(store, x):
    world = old_gun(store)
    glider = glider_near(world, 10_000)
    world.edit(placed("block", glider.x + x - 10_000 + 4, glider.y + x - 10_000 + 4))
    assert world.fate(limit=600).kind == "unknown"


def test_the_figures_of_an_edited_gun_are_those_of_its_grids(store):
    world = old_gun(store)
    world.edit(placed("blinker", -70, -40), dead=glider_near(world, 20_000).cells)
    jump(world, LATER)
    rows = list(world.stats(AGE + 2))
    for row in rows[::9973] + rows[-4:]:
        before, grid = (world[row.generation - back].grid for back in (1, 0))
        born, died = (grid - before).population, (before - grid).population
        assert (row.population, row.births, row.deaths) == (grid.population, born, died)


def test_a_glider_that_is_older_than_an_edit_has_the_birth_that_it_had_without_it(store):
    world = old_gun(store, 4 * 10**6)
    jump(unedited := store.create("unedited", placed("gosper-gun", 0, 0)), 9 * 10**6)
    world.edit(placed("beehive", -70, -40))
    jump(world, 5 * 10**6)
    region = 2 * 10**6, 2 * 10**6 - 20, 10, 20
    births = [[each.since for each in both.blame(region=region)] for both in (world, unedited)]
    assert births[0] == births[1] != []
