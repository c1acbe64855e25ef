import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import GLIDER
from support import grids

from lifestore import (
    Grid,
    InputError,
    LimitError,
    Pattern,
    parse_pattern,
    render,
    save,
    save_replay,
)


@given(grids(), st.sampled_from(["rle", "json"]))
def test_rle_and_json_come_back_with_the_same_cells_places_size_rule_and_edges(grid, format):
    assert parse_pattern(render(grid, format)).place() == grid


@given(grids(), st.sampled_from(["text", "cells"]))
def test_pictures_come_back_with_the_same_shape(grid, format):
    again = parse_pattern(render(grid, format)).place(edges="open", at=grid.frame.corner)
    assert again.cells == grid.cells


@pytest.mark.parametrize("density", [0.02, 0.5, 0.999])
@pytest.mark.parametrize("format", ["rle", "text", "cells"])
def test_a_large_soup_comes_back_whole(density, format):
    grid = Pattern.random("2111x2030", density, seed=1).place()
    assert parse_pattern(render(grid, format)).place(grid.size) == grid


@pytest.mark.parametrize("grid", [Grid(), Grid("7x5")], ids=repr)
def test_an_empty_grid_comes_back_empty(grid):
    assert parse_pattern(render(grid, "rle")).place() == grid


def test_rle_is_written_as_golly_reads_it():
    assert render(Grid("7x5", [(1, 1), (2, 1), (6, 4)]), "rle") == (
        "x = 7, y = 5, rule = B3/S23:T7,5\n$b2o3$6bo!\n"
    )
    assert render(Grid(None, [(-3, 9)]), "rle").startswith("#CXRLE Pos=-3,9\n")


def test_rle_lines_keep_to_70_characters_and_never_split_a_count():
    lines = render(Pattern.random("300x300", 0.1, seed=1).place(), "rle").splitlines()[1:]
    assert max(map(len, lines)) == 70
    assert not any(line[-1].isdigit() for line in lines)


@pytest.mark.parametrize("format", ["rle", "mc", "cells"])
def test_a_long_comment_is_wrapped_so_that_golly_does_not_read_it_as_cells(store, format):
    comment = "bo" * 13_000
    world = store.create("long", f"#C {comment}\nbo$2bo$3o!")
    text = render(world, format)
    assert max(map(len, text.splitlines())) <= len("#C ") + 2000
    again = parse_pattern(text)
    assert again.place() == Grid(None, GLIDER)
    assert comment in "".join(again.origin.comments)


@pytest.mark.parametrize(("rule", "opens"), [("B017/S1", False), ("B017/S18", True)])
def test_macrocell_that_golly_cannot_open_comes_with_advice_to_write_rle(life, store, rule, opens):
    store.create("dark", Grid("8x8", GLIDER, rule=rule))
    assert ("Write RLE" not in life("show dark -o dark.mc").output) == opens
    assert "Write RLE" not in life("show dark -o dark.rle").output


def test_a_region_is_cut_out_of_a_picture_and_keeps_its_place_in_rle():
    grid = Grid("8x8", GLIDER)
    assert render(grid, region="1,1,3x2") == ".*.\n**.\n"
    cropped = parse_pattern(render(grid, "rle", region="1,1,3x2")).place()
    assert cropped == Grid("8x8", [(2, 1), (1, 2), (2, 2)])


def test_a_picture_too_large_to_be_of_use_is_refused_and_leaves_the_file_whole(tmp_path):
    (tmp_path / "old.txt").write_text("precious")
    with pytest.raises(LimitError, match=r"region.*RLE"):
        save(Grid("1000000x1000000", GLIDER), "old.txt")
    assert (tmp_path / "old.txt").read_text() == "precious"
    assert os.listdir(tmp_path) == ["old.txt"]  # noqa: PTH208


def test_a_store_is_never_written_over(store, db):
    world = store.create()
    with pytest.raises(InputError, match="is a database"):
        save(world.latest, db, "rle")
    assert world.latest.population == 5


def test_a_range_of_generations_is_one_array_over_one_frame(store):
    world = store.create("glider", Grid(None, GLIDER))
    world.evolve(8)
    array = world.to_numpy(0, 8, step=4)
    assert array.shape == (3, 5, 5)
    for t, layer in enumerate(array):
        assert {(x - t, y - t) for y, x in np.argwhere(layer)} == GLIDER
    save_replay(world, "glider.npy", 0, 8, 4)
    assert np.array_equal(np.load("glider.npy"), array)
