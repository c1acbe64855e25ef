"""Stamps, and the other ways to change cells by hand."""

import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import GLIDER, cells_of, history
from support import dumped, grids

from lifestore import Grid, InputError, Pattern, Stamp, builtin_pattern, parse_pattern


def at(cells, x=0, y=0):
    """Some cells, with their top left at x, y."""
    left, top = min(x for x, _ in cells), min(y for _, y in cells)
    return {(cell_x - left + x, cell_y - top + y) for cell_x, cell_y in cells}


@given(grids(), st.sampled_from([90, 180, 270, -90, 360]))
def test_a_pattern_turns_and_flips_as_its_array_does(grid, degrees):
    pattern, array = Pattern.of(grid), np.asarray(grid)
    assert (np.asarray(pattern.rotated(degrees).place()) == np.rot90(array, -degrees // 90)).all()
    assert (np.asarray(pattern.flipped("x").place()) == array[:, ::-1]).all()
    assert (np.asarray(pattern.flipped("y").place()) == array[::-1]).all()
    assert pattern.rotated(degrees).rotated(-degrees).place() == grid


def test_a_typed_pattern_steps_as_on_the_open_plane():
    assert set(parse_pattern(".o./..o/ooo").stepped(6).place()) == history(GLIDER, 6)[6]


def test_a_stamp_is_cut_stepped_flipped_turned_and_placed_in_that_order(life):
    life("new --stamp '.o...oo/..o..oo/ooo.... ROTATE=90 at=-5,7 flip=x phase=1 region=0,0,4x4'")
    flipped = {(-x, y) for x, y in history(GLIDER, 1)[1]}
    assert life.cells() == at({(-y, x) for x, y in flipped}, -5, 7)
    assert life.json("info")["edges"] == "open"


def test_two_gliders_collide_into_a_block_in_one_command(life):
    life("new --stamp glider --stamp 'glider at=9,3 flip=x'")
    assert life.json("census")["objects"] == [{"apgcode": "xs4_33", "name": "Block", "count": 1}]


@pytest.mark.parametrize(
    "what",
    [
        "#C at phase = 2\nx = 3, y = 3\nbo$2bo$3o!",
        "glider",
        "a glider.rle",
        "source@0",
        "source@start",
        ".o./..o/ooo",
        "bo$2bo$3o!",
    ],
)
def test_a_stamp_is_a_name_a_file_a_generation_or_text(life, what):
    life("new source --size 9x9 --pattern glider")
    life("tag start")
    life("show -o 'a glider.rle'")
    life(f"new --size 30x30 --stamp '{what} at=3,4'")
    assert life.cells() == at(GLIDER, 3, 4)


def test_without_a_place_a_stamp_is_centred_or_stays_where_it_was(life):
    life("new a --size 9x9 --pattern glider --at 0,1")
    for options, corner in ("--size 9x9", (0, 1)), ("", (0, 1)), ("--size 11x11", (4, 4)):
        life(f"new {options} --stamp a@0")
        assert life.cells() == at(GLIDER, *corner)


@pytest.mark.parametrize("place", ["9,7", "-1,-1"])
def test_a_stamp_lies_across_a_wrapping_seam(life, place):
    life(f"new --size 10x8 --stamp 'glider at={place}'")
    assert life.cells() == {((x - 1) % 10, (y - 1) % 8) for x, y in GLIDER}


def test_a_world_of_stamps_takes_their_rule_and_steps_them_by_it(life):
    seeds = "x = 2, y = 1, rule = B2/S 2o!"
    life(f"new --stamp '{seeds} phase=1 at=0,0' --stamp 'block at=9,9'")
    assert life.json("info")["rule"] == "B2/S"
    assert life.cells("--region 0,0,5x5") == cells_of("oo/../oo")
    assert life.json(f"new --pattern block --stamp '{seeds} at=9,9'")["rule"] == "B2/S"
    both = f"new --stamp '{seeds}' --stamp 'x = 1, y = 1, rule = B3/S23 o!'"
    assert "--rule" in life(both, code=1).stderr


@pytest.mark.parametrize(
    ("stamp", "cause"),
    [
        ("glider at=8,8", "outside the 10x10 world"),
        ("gosper-gun", "does not fit"),
        ("glider rot=90", "no option rot="),
        ("glider at=1,1 turn=90", "no option turn="),
        ("glider x=3 y=4", "no option x="),
        ("glider rotate=45", "90, 180 or 270"),
        ("glider flip=z", "x or in y"),
        ("glider phase=-1", "phase"),
        ("glider at=1", "not a cell"),
        ("glider at=1,1 at=2,2", "twice"),
        ("glider region=50,50,2x2", "Nothing of the built-in glider"),
        ("at=1,1", "what to stamp"),
        ("glidr", "Did you mean 'glider'"),
        ("missing.rle", "Cannot read missing.rle"),
        ("w@5", "has not reached"),
        ("other@0", "no world 'other'"),
        ("w", "w@0"),
    ],
)
def test_a_bad_stamp_is_refused_by_its_cause_and_changes_nothing(life, stamp, cause):
    life("new w --size 10x10 --edges dead")
    assert cause in life(f"edit --stamp block --stamp '{stamp}'", code=1).stderr
    assert life.json("info")["generation"] == 0


def test_rectangles_are_cleared_before_stamps_land_and_cells_are_toggled_last(life):
    life("new --size 6x3 --text oooooo/oooooo/oooooo")
    life("edit --toggle 0,0 --toggle 2,2 --stamp 'oo at=0,0' --clear 0,0,4x3 --clear 5,2")
    assert life.cells() == cells_of(".o..oo/....oo/..o.o.")
    life("fork world-1@0 typed --clear 0,0,6x3 --text o.o --at 1,1")
    assert life.cells() == {(1, 1), (3, 1)}


def test_an_eater_goes_in_front_of_a_gun_without_losing_the_clock(life, store):
    life("new gun --pattern gosper-gun")
    life("evolve --steps 9")
    assert "7 set, 0 cleared" in life("edit --step --stamp 'eater at=31,17'").stderr
    life("evolve --to 200")
    gun, untouched = store["gun"], builtin_pattern("gosper-gun").place()
    assert gun[200].grid.cropped("0,0,36x9") == untouched.step(200).cropped("0,0,36x9")
    assert gun.info().cycle.period == 30
    assert (gun.why((31, 17), 10).reason, gun.why((0, 4), 10).reason) == ("edit", "survival")
    assert "after a step, stamped the built-in eater" in life("log").stdout
    assert store.load(io.BytesIO(dumped(gun)), "again")[200].grid == gun[200].grid
    assert all(verdict.sound for verdict in store.verify())


def test_the_library_takes_stamps_and_names(store):
    world = store.create(
        "w", "glider", stamps=["block at=9,0", Stamp("blinker", rotate=90, at=(0, 9))]
    )
    world.edit(pattern="tub", at=(20, 20), toggle=[(9, 0)], clear=["0,0,3x3"])
    expected = {(10, 0), (9, 1), (10, 1), (0, 9), (0, 10), (0, 11)} | at(
        cells_of(".o./o.o/.o."), 20, 20
    )
    assert set(world.latest.grid) == expected
    with pytest.raises(InputError, match="Stamps come as a list"):
        world.edit(stamps=5)


def test_a_grid_and_a_generation_are_arrays(store):
    world = store.create("w", Grid("3x2", [(2, 0)]))
    assert np.asarray(world[0]).tolist() == [[0, 0, 1], [0, 0, 0]]
    assert np.array(world[0].grid, float).dtype == float


def test_what_lies_across_a_seam_is_stamped_in_one_piece(life):
    life("new seam --size 12x8 --stamp 'glider at=11,7'")
    life("new --stamp 'seam@0 at=0,0'")
    assert life.cells() == GLIDER
    life("new --size 12x8 --stamp seam@0")
    assert life.cells() == life.cells("seam")


def test_a_world_is_made_from_an_array_and_a_pattern_is_one(store):
    array = np.asarray(builtin_pattern("glider"))
    assert store.create("w", array)[0].grid == Grid("3x3", GLIDER)
