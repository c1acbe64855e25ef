"""The figures of generations that are held as trees, and of the powers of two."""

import pytest
from internals import prefer_trees

from lifestore import InputError, builtin_pattern, parse_pattern


@pytest.mark.parametrize("region", [None, "5,0,40000x40000", f"5,0,{10**17}x{10**17}"])
def test_figures_of_trees_match_sets_of_cells(store, monkeypatch, region):
    gun = builtin_pattern("gosper-gun")
    plain = store.create("plain", gun)
    plain.evolve(70)
    cells = [{(x, y) for x, y in plain[n].grid if not region or x >= 5} for n in range(71)]
    expected = {
        n: (n, len(cells[n]), len(cells[n] - cells[n - 1]), len(cells[n - 1] - cells[n]), False)
        for n in range(1, 71)
    }
    prefer_trees(monkeypatch)
    world = store.create("tree", gun)
    world.evolve(70, jump=True)
    assert list(world.stats(60, region=region)) == [expected[n] for n in range(60, 71)]
    assert list(world.stats(log=True, region=region)) == [expected[2**n] for n in range(7)]


def test_a_summary_is_exact_past_64_bits(store):
    nodes = [f"{n} {n - 3} {n - 3} {n - 3} {n - 3}" for n in range(4, 51)]
    world = store.create("blocks", parse_pattern("\n".join(["[M2]", "**$**$", *nodes])))
    world.evolve(2)
    for step in (1, 2):
        summary = world.summary(0, None, step)
        assert (summary.minimum, summary.highs) == ((4**48, 0), [4**48])


def test_a_range_with_no_power_of_two_is_refused(store):
    world = store.create("gun", builtin_pattern("gosper-gun"))
    world.evolve(7)
    with pytest.raises(InputError, match="power of two"):
        world.stats(5, log=True)
