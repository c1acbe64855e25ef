import reference
from hypothesis import given
from hypothesis import strategies as st
from support import modules_after

from lifestore import Pattern
from lifestore.analysis.cycles import first_cycle
from lifestore.engine.stepping import Stepper


@given(st.integers(0, 10**6), st.sampled_from(["wrap", "dead"]), st.integers(0, 80))
def test_a_grid_finds_its_own_cycle(seed, edges, limit):
    grid = Pattern.random("7x6", 0.4, seed).place(edges=edges)
    generations = reference.history(set(grid), limit, (7, 6), edges)
    assert first_cycle(grid, limit, Stepper()) == reference.first_repeat(generations)


def test_the_core_needs_no_store():
    modules = modules_after("import lifestore.analysis.cycles, lifestore.history.lineage")
    assert not modules & {"sqlalchemy", "sqlite3", "lifestore.storage"}
