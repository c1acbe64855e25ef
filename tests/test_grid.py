import numpy as np
import pytest
from reference import GLIDER, cells_of

from lifestore import Grid, InputError, LimitError, Location, Rule


def test_a_world_starts_all_dead():
    assert Grid("10x10").is_empty
    assert Grid((50, 80)).cells == []


def test_a_world_is_not_empty_once_any_cell_lives():
    assert not Grid("10x10").with_cells(alive=[(1, 1)]).is_empty


@pytest.mark.parametrize("size", [(0, 5), (5, 0), (-1, 5), "0x0", "-3x4"])
def test_a_size_must_be_positive(size):
    with pytest.raises(InputError, match="must be positive"):
        Grid(size)


@pytest.mark.parametrize("size", ["10", "ten", "1.5x2", (1.5, 2), (1, 2, 3), 7])
def test_a_size_is_two_whole_numbers(size):
    with pytest.raises(InputError, match="WIDTHxHEIGHT"):
        Grid(size)


def test_a_location_finds_its_neighbours():
    assert set(Location(1, 1).neighbours()) == cells_of("ooo/o.o/ooo")


@pytest.mark.parametrize("cell", [(-1, 0), (0, -1), (7, 0), (0, 5)])
def test_a_position_in_a_sized_world_is_inside_it_and_never_negative(cell):
    with pytest.raises(InputError, match="outside the 7x5 world"):
        Grid("7x5", [cell])
    with pytest.raises(InputError, match="outside the 7x5 world"):
        Grid("7x5").is_alive(cell)


def test_an_open_world_has_negative_positions():
    assert Grid(cells=[(-70, -1)]).cells == [(-70, -1)]


def test_a_location_is_dead_by_default():
    assert not Grid("3x3", [(0, 0)]).is_alive(Location(1, 1))


def middle_lives_on(picture):
    return Grid("3x3", cells_of(picture), edges="dead").step().is_alive((1, 1))


@pytest.mark.parametrize("picture", ["o../.o./..o", "o.o/.o./.o."])
def test_a_live_cell_survives_with_two_or_three_neighbours(picture):
    assert middle_lives_on(picture)


@pytest.mark.parametrize("picture", [".../.o./...", "o../.o./..."])
def test_a_live_cell_dies_of_underpopulation(picture):
    assert not middle_lives_on(picture)


@pytest.mark.parametrize("picture", ["o.o/.o./o.o", "ooo/ooo/ooo"])
def test_a_live_cell_dies_of_overcrowding(picture):
    assert not middle_lives_on(picture)


def test_a_dead_cell_with_exactly_three_neighbours_comes_alive():
    assert middle_lives_on("o.o/.../.o.")
    assert not middle_lives_on("o.o/.../...")
    assert not middle_lives_on("o.o/.../o.o")


def test_an_empty_world_stays_empty():
    assert Grid("10x10").step(100).is_empty


def test_stepping_leaves_the_grid_as_it_was():
    grid = Grid("8x8", GLIDER)
    grid.step(3)
    assert set(grid) == GLIDER


def test_cells_come_in_reading_order():
    cells = [(200, -3), (-100, 5), (3, 5), (90, 5), (0, 70)]
    assert Grid(cells=reversed(cells)).cells == cells


def test_grids_are_equal_when_cells_size_edges_and_rule_are():
    grid = Grid("8x8", GLIDER)
    assert {grid} == {Grid((8, 8), GLIDER, edges="wrap", rule="23/3")}
    others = Grid("9x8", GLIDER), Grid("8x8", GLIDER, edges="dead"), grid.step()
    assert grid not in (*others, Grid("8x8", GLIDER, rule="B36/S23"))


def test_a_diff_tells_born_from_died_from_unchanged():
    blinker = Grid("5x5", cells_of("...../...../.ooo."))
    born, died, unchanged = blinker.diff(blinker.step())
    assert born.cells == [(2, 1), (2, 3)]
    assert died.cells == [(1, 2), (3, 2)]
    assert unchanged.cells == [(2, 2)]


def test_a_grid_goes_to_an_array_indexed_by_y_then_x_and_back():
    array = np.random.default_rng(1).integers(0, 2, (70, 131))
    grid = Grid.from_numpy(array)
    assert grid.size == (131, 70)
    assert set(grid) == {(x, y) for y, x in zip(*array.nonzero(), strict=True)}
    assert np.array_equal(grid.to_numpy(), array)
    assert np.array_equal(grid.to_numpy((60, 3, 70, 65)), array[3:68, 60:130])


@pytest.mark.parametrize("array", [[1, 0], [[2]], [[0.5]], [["o"]]])
def test_an_array_must_be_a_table_of_zeros_and_ones(array):
    with pytest.raises(InputError, match="needs an array"):
        Grid.from_numpy(array)


def test_an_array_too_large_to_hold_is_refused():
    with pytest.raises(LimitError, match="smaller region"):
        Grid("1000000x1000000").to_numpy()


@pytest.mark.parametrize("spelling", ["B3/S23", "b3/s23", "23/3", "B3S23", "S23/B3", "Life"])
def test_conways_rule_has_many_spellings(spelling):
    assert str(Rule.of(spelling)) == "B3/S23"


@pytest.mark.parametrize(
    ("rule", "kind"),
    [
        ("B2a/S/3", "multi-state"),
        ("345/2/4", "multi-state"),
        ("R5,C0,M1,S34..58,B34..45,NM", "Larger than Life"),
        ("WireWorld", "rule table"),
        ("B9/S23", "only 8"),
    ],
)
def test_an_unsupported_rule_is_refused_by_name(rule, kind):
    with pytest.raises(InputError, match=kind):
        Rule.of(rule)


def test_grids_combine_as_sets_do_in_the_world_of_the_left_one():
    a, b = {(0, 0), (70, 1)}, {(70, 1), (5, 5)}
    left, right = Grid("80x8", a, rule="B36/S23"), Grid(None, b)
    results = left | right, left & right, left - right, left ^ right
    assert results == tuple(Grid("80x8", c, rule="B36/S23") for c in (a | b, a & b, a - b, a ^ b))
    with pytest.raises(InputError, match="outside the 80x8 world"):
        left | Grid(None, [(-1, 0)])


def test_cells_are_toggled_after_others_are_set_and_cleared():
    grid = Grid("5x5", [(0, 0), (1, 1)])
    assert set(grid.with_cells(toggle=[(0, 0), (2, 2)])) == {(1, 1), (2, 2)}
    assert grid.with_cells([(3, 3)], [(1, 1)], toggle=[(3, 3), (1, 1)]) == grid
    with pytest.raises(InputError, match="outside"):
        grid.with_cells(toggle=[(5, 0)])
