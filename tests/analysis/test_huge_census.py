"""The census of a grid that has no proved fate, and too many cells to take one by one."""

import random

import pytest
from internals import census_with_no_fate, limits

from lifestore import Grid, LimitError, builtin_pattern, parse_pattern


def scattered(seed):
    """Long rows of copies of some objects, and of one pattern that has not settled."""
    chance = random.Random(seed)
    cells = []
    for row, name in enumerate(["block", "blinker", "glider", "lwss", "pulsar", "r-pentomino"]):
        left, top = chance.randrange(-70, 0), 40 * row - chance.randrange(100, 115)
        shape = list(builtin_pattern(name).cells)
        cells += [(x + left + 64 * copy, y + top) for copy in range(400) for x, y in shape]
    return cells


def as_huge(monkeypatch, grid):
    """The same cells, once the limit is too low for them to be taken one by one."""
    monkeypatch.setattr(limits, "MAX_TILES", 1000)
    far = Grid(cells=[(10**15, 0)])
    huge = (grid | far) - far  # The cells are held anew, under that limit.
    with pytest.raises(LimitError):
        list(huge.cells)
    return huge


def counts(census):
    return {tally.label: tally.count for tally in census.objects}


@pytest.mark.parametrize("seed", range(4))
def test_a_huge_grid_has_the_census_that_it_would_have_if_it_were_small(monkeypatch, seed):
    grid = Grid(cells=scattered(seed))
    expected = counts(census_with_no_fate(grid))
    assert counts(census_with_no_fate(as_huge(monkeypatch, grid))) == expected
    assert expected["Pulsar"] == 400


def test_the_cells_of_more_objects_than_64_bits_can_count_add_up_to_the_population(store):
    nodes = [f"{n} {n - 3} {n - 3} {n - 3} {n - 3}" for n in range(4, 41)]
    grid = store.create("w", parse_pattern("\n".join(["[M2]", "**$**$$$$...***$", *nodes])))[0].grid
    census = census_with_no_fate(grid)
    assert counts(census) == {"Block": 4**37, "Blinker": 4**37}
    assert sum(each.count * each.example.population for each in census.objects) == grid.population


@pytest.mark.parametrize(("dx", "dy"), [(1, 0), (0, 1), (-1, 1)])
def test_a_huge_grid_with_a_very_long_cluster_is_refused(monkeypatch, dx, dy):
    line = [(n * dx - 1000, n * dy) for n in range(150)]
    huge = as_huge(monkeypatch, Grid(cells=scattered(0) + line))
    with pytest.raises(LimitError, match="Too many live cells to take one by one"):
        census_with_no_fate(huge)
