"""Many boards in one array."""

import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from support import RULES, as_map, stepped_as_an_array

from lifestore import Grid, InputError, Rule, create_game, step

SIDES = st.sampled_from([1, 2, 3, 8, 9, 33, 65, 200])
EDGES = st.sampled_from(["wrap", "dead"])
BLINKER = [[0, 0, 0], [1, 1, 1], [0, 0, 0]]


def soups(*shape, seed=1):
    return np.random.default_rng(seed).integers(0, 2, shape, np.uint8)


def cells_in(board):
    return {(x, y) for y, x in np.argwhere(board).tolist()}


@st.composite
def arrays(draw):
    """At most one side is long, so that the reference stays quick."""
    sides = draw(st.permutations([draw(SIDES), draw(st.sampled_from([1, 2, 3, 5]))]))
    many = draw(st.sampled_from([(), (1,), (8,), (11,), (3, 3)]))
    return soups(*many, *sides, seed=draw(st.integers(0, 10**6)))


def pairs_of_boards(before, after):
    assert after.shape == before.shape
    return [(cells_in(before[n]), cells_in(after[n])) for n in np.ndindex(before.shape[:-2])]


@settings(max_examples=60)
@given(arrays(), st.integers(0, 4), EDGES, RULES)
def test_each_board_steps_as_the_reference_does(either_path, cells, steps, edges, rule):
    world = cells.shape[:-3:-1], edges, Rule.of(rule).birth, Rule.of(rule).survival
    for before, after in pairs_of_boards(cells, step(cells, steps, edges, rule)):
        assert after == reference.history(before, steps, *world)[-1]


@settings(max_examples=40)
@given(arrays(), st.integers(1, 3), EDGES, st.integers(0, 10**6))
def test_each_board_steps_by_any_table_as_the_reference_does(
    either_path, cells, steps, edges, seed
):
    table = [0, *soups(511, seed=seed)]
    for board, after in pairs_of_boards(cells, step(cells, steps, edges, as_map(table))):
        for _ in range(steps):
            board = reference.step_by_table(board, cells.shape[:-3:-1], edges, table)
        assert after == board


@pytest.mark.parametrize("edges", ["wrap", "dead"])
@pytest.mark.parametrize(
    ("shape", "steps"), [((1003, 32, 32), 40), ((19, 65, 33), 1030), ((2, 300, 700), 3)]
)
def test_many_boards_many_steps_and_large_boards_come_out_right(shape, steps, edges):
    cells = soups(*shape)
    later = step(cells, steps, edges)
    for n in *range(0, len(cells), 17), -1:
        grid = Grid.from_numpy(cells[n], edges=edges)
        assert np.array_equal(later[n], stepped_as_an_array(grid, steps))


@pytest.mark.parametrize("rule", ["tlife", "B2/S34H", "B13/S012V"])
def test_boards_step_as_grids_do_under_rules_beyond_counts(either_path, rule):
    cells = soups(9, 130, 70)
    grids = [Grid.from_numpy(board, rule=rule).step(5) for board in cells]
    assert np.array_equal(step(cells, 5, rule=rule), grids)


@pytest.mark.parametrize("dtype", ["?", "u1", "i1", ">i4", "u8", "f2", "f8"])
@pytest.mark.parametrize("steps", [0, 2])
def test_any_array_gives_a_new_one_of_its_dtype_and_is_left_as_it_was(either_path, dtype, steps):
    plain = soups(7, 12, 10)
    for view in np.asarray, np.transpose, lambda array: array[::-2, 1:, ::3]:
        cells = view(plain.astype(dtype))
        later = step(cells, steps)
        assert later.dtype == dtype
        assert np.array_equal(later, step(view(plain).copy(), steps))
        assert np.array_equal(cells, view(plain))
        assert not np.shares_memory(later, cells)


def test_nested_lists_are_boards():
    assert step(BLINKER, edges="dead").tolist() == [[0, 1, 0]] * 3


@pytest.mark.parametrize("shape", [(0, 4, 5), (3, 0, 4, 5)])
def test_no_boards_give_no_boards(either_path, shape):
    step(soups(7, 12, 10))  # No boards are no work, so alone they would never load a kernel.
    assert step(np.zeros(shape)).shape == shape


def test_boards_that_die_out_take_any_number_of_steps():
    assert not step([np.eye(5)] * 9, 10**18, "dead").any()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        *(({"cells": [[[0, bad]]]}, "only 0 and 1") for bad in (2, -1, 256, 0.5, np.nan, "1", 1j)),
        ({"cells": [[0, 1], [1]]}, "all of one length"),
        ({"cells": [0, 1]}, "2 or more dimensions, but got 1"),
        ({"cells": np.zeros((2, 0, 3))}, "at least 1x1"),
        ({"edges": "open"}, "cannot have open edges"),
        ({"edges": "round"}, "not a kind of edge"),
        ({"steps": -1}, "from 0 up"),
        ({"steps": 1.5}, "whole number"),
        ({"rule": "B0/S8", "edges": "dead"}, "B0"),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        step(**{"cells": BLINKER, **arguments})


def test_a_grid_or_a_game_keeps_its_own_edges_and_rule():
    game = create_game("ooo./..../....", edges="dead", rule="B3/S")
    assert np.argwhere(step(game)).tolist() == np.argwhere(step(game.grid)).tolist() == [[1, 1]]
    assert np.argwhere(step(game, edges="wrap")).tolist() == [[1, 1], [2, 1]]
