import reference
from hypothesis import given
from hypothesis import strategies as st
from support import modules_after

from lifestore import Pattern


@given(st.integers(0, 10**6), st.sampled_from(["wrap", "dead"]))
def test_in_a_finite_world_the_fate_is_the_exact_cycle(either_path, seed, edges):
    grid = Pattern.random("7x6", 0.4, seed).place(edges=edges)
    generations, fate = reference.history(set(grid), 400, (7, 6), edges), grid.fate()
    assert (fate.lifespan, fate.period) == reference.first_repeat(generations)
    assert set(fate.grid) == generations[fate.lifespan]


def test_a_world_that_is_shared_between_cores_has_the_same_fate_as_its_history(store):
    world = store.create("soup", Pattern.random("1600x1600", 0.06, seed=3), edges="dead")
    fate = world[0].grid.fate()
    assert world.evolve(until_repeat=True).cycle == (fate.lifespan, fate.period)


def test_the_core_needs_no_store():
    modules = modules_after("lifestore.Grid().census(); import lifestore.history.lineage")
    assert not modules & {"sqlalchemy", "sqlite3", "lifestore.storage"}
