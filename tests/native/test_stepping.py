import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import GLIDER, cells_of
from support import grids, modules_after, python, stepped_as_an_array

from lifestore import Grid, Pattern, parse_pattern, render


def expected(grid, steps):
    rule = grid.rule
    return reference.history(set(grid), steps, grid.size, grid.edges, rule.birth, rule.survival)


@settings(max_examples=150)
@given(grids(), st.integers(1, 12))
def test_any_size_edge_and_rule_steps_as_the_reference_does(either_path, grid, steps):
    assert set(grid.step(steps)) == expected(grid, steps)[-1]


@settings(max_examples=15)
@given(grids(st.sampled_from(["B3/S23", "B36/S23"])))
def test_every_recorded_generation_of_a_long_run_is_as_the_reference_has_it(
    either_path, store, grid
):
    world = store.create(None, grid)
    world.evolve(140)
    generations = expected(grid, 140)
    assert set(grid.step(140)) == generations[-1]
    for generation, cells, before in zip(world, generations, [set(), *generations], strict=False):
        assert set(generation.grid) == cells
        assert (generation.births, generation.deaths) == (len(cells - before), len(before - cells))


@pytest.mark.parametrize("size", ["129x193", "193x129", "130x130"])
def test_growth_at_the_speed_of_light_crosses_a_narrow_last_column_or_row(either_path, size):
    grid = Grid(size, [(0, 0)], rule="B1/S")
    assert set(grid.step(66)) == expected(grid, 66)[-1]


@pytest.mark.parametrize("edges", ["wrap", "dead"])
def test_a_world_large_enough_to_share_between_cores_steps_as_a_plain_array_does(edges):
    grid = Pattern.random("1473x1601", 0.3, seed=5).place(edges=edges)
    assert np.array_equal(grid.step(70).to_numpy(), stepped_as_an_array(grid, 70))


CORNERS = {(0, 0), (6, 0), (0, 4), (6, 4)}


@pytest.mark.parametrize(
    ("grid", "after"),
    [
        (Grid("7x5", [(2, 0), (3, 0), (4, 0)]), {(3, 4), (3, 0), (3, 1)}),
        (Grid("7x5", [(6, 2), (0, 2), (1, 2)]), {(0, 1), (0, 2), (0, 3)}),
        (Grid("7x5", [(6, 2), (0, 2), (1, 2)], edges="dead"), set()),
        (Grid("7x5", CORNERS), CORNERS),
        (Grid("1x1", [(0, 0)]), set()),
        (Grid("1x1", [(0, 0)], rule="B/S8"), {(0, 0)}),
        (Grid("1x5", [(0, 2)]), {(0, 1), (0, 2), (0, 3)}),
        (Grid("2x2", cells_of("oo/..")), cells_of("oo/..")),
        (Grid("3x3", cells_of(".../ooo/...")), cells_of("ooo/ooo/ooo")),
    ],
    ids=repr,
)
def test_edges_and_tiny_worlds_count_all_eight_neighbours(either_path, grid, after):
    assert set(grid.step()) == after


def test_a_glider_crosses_the_corner_of_an_enormous_world(either_path):
    side = 10**10 + 1
    grid = Grid((side, side), {(x + side - 3, y + side - 3) for x, y in GLIDER})
    assert set(grid.step(12)) == GLIDER


@pytest.mark.parametrize(
    ("rle", "generation", "population"),
    [("b2o$2o$bo!", 1103, 116), ("bo$3bo$2o2b3o!", 5206, 633), ("6bo$2o$bo3b3o!", 130, 0)],
)
def test_published_populations_are_reached(rle, generation, population):
    assert parse_pattern(rle).place().step(generation).population == population


def test_a_game_imports_no_database_and_no_compiler():
    modules = modules_after("lifestore.create_game('0*0/0*0/0*0').evolve(50)")
    assert not modules & {"sqlalchemy", "sqlite3", "numba", "llvmlite", "pysat"}


def test_small_jobs_and_reading_import_no_compiler_alembic_or_solver(store):
    store.create("large", Pattern.random("512x512", seed=1)).evolve(200)
    store.create("small", Pattern.random("50x80", seed=1))
    program = "lifestore.Store('new.db').create()\n"
    program += "s = lifestore.Store(); s['small'].evolve(200); list(s['large'].replay())"
    program += """
from lifestore.cli.application import application
for line in "new", "evolve --steps 5", "show --gen 3":
    assert not application()(line.split(), standalone_mode=False)
"""
    assert not modules_after(program) & {"numba", "llvmlite", "alembic", "pysat"}


def test_a_world_of_very_many_tiles_steps_on_one_core():
    program = """
import os, lifestore
os.sched_getaffinity = lambda _process: {0}  # Only Linux could really be held to one core.
row = lifestore.Pattern.random("25700000x1", seed=1).place()
print(row.step(2) == row.step().step())
"""
    assert python(program) == "True\n"


@pytest.mark.parametrize("every", [1, 100])
def test_a_glider_flies_past_the_reach_of_tiles_and_can_be_exported(either_path, store, every):
    far = 10**11 - 20
    world = store.create("far", Grid(None, {(x + far, y) for x, y in GLIDER}))
    world.evolve(120, every=every)
    for number, cells in list(enumerate(reference.history(GLIDER, 120)))[::8]:
        assert set(world[number].grid) == {(x + far, y) for x, y in cells}
    assert parse_pattern(render(world.latest, "rle")).place() == world.latest.grid


def test_nothing_that_a_grid_hands_out_can_change_it(store):
    world = store.create("glider", Grid("8x8", GLIDER))
    world[0].grid.to_numpy()[:] = 1
    world[0].cells.clear()
    assert not hasattr(world[0].grid, "tiles")
    assert set(world[0].grid) == GLIDER
