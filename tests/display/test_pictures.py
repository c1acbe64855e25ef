import io

import numpy as np
import pytest
from PIL import Image, ImageSequence
from reference import GLIDER, history

from lifestore import Grid, InputError, Pattern, builtin_pattern, save, save_replay


def middles(image, width, height):
    """The colour in the middle of each cell, indexed [y, x]."""
    cell = image.width // width
    assert image.size == (width * cell, height * cell)
    return np.asarray(image.convert("RGB"), int)[cell // 2 :: cell, cell // 2 :: cell]


def dark_cells(image, width, height):
    return {(x, y) for y, x in np.argwhere(middles(image, width, height).sum(axis=2) < 300)}


def picture(path):
    with Image.open(path) as image:
        return image.copy()


def test_a_png_has_a_square_for_each_cell(life):
    life("new --size 9x6 --pattern glider --at 0,0")
    life("show -o a.png")
    assert dark_cells(picture("a.png"), 9, 6) == GLIDER


def test_a_diff_has_one_colour_each_for_born_died_unchanged_and_dead(life):
    life("new --text ...../...../.ooo./...../.....")
    life("evolve")
    life("diff -o a.png --cell 24")
    colours = middles(picture("a.png"), 5, 5)
    born, died = colours[1, 2], colours[2, 1]
    assert len({tuple(colour) for colour in colours.reshape(-1, 3)}) == 4
    assert (born.argmax(), died.argmax()) == (1, 0)
    assert [born.tolist(), died.tolist()] == [colours[3, 2].tolist(), colours[2, 3].tolist()]


def test_a_huge_world_is_scaled_down_and_what_lives_in_it_still_shows():
    save(Grid("1000000x1000000", [(0, 0), (999_999, 999_999)]), "a.png")
    pixels = np.asarray(picture("a.png").convert("L"))
    assert len(pixels) <= 4096
    assert np.argwhere(pixels < 240).tolist() == [[0, 0], [len(pixels) - 1] * 2]


def test_a_sparse_scaled_picture_uses_the_whole_range_of_shades():
    def shades(cells, size):
        save(Grid(size, cells), "a.png")
        return np.asarray(picture("a.png").convert("L"), int)

    ink = shades([(0, 0)], "1x1").min()
    # A pixel is 16 cells wide, and the first eight hold from 1 to 8 live cells.
    row = shades([(16 * pixel + x, 0) for pixel in range(8) for x in range(pixel + 1)], "65536x16")
    assert row[0, 7] == ink
    assert (np.diff(row[0, :8]) < 0).all()
    assert row[0, 0] < row[0, 8]


def test_a_gif_has_every_frame_within_one_fixed_frame(life):
    life("new --pattern glider")
    life("evolve --steps 8")
    life("replay --fps 20 -o a.gif")
    with Image.open("a.gif") as gif:
        assert (gif.info["duration"], gif.info["loop"]) == (50, 0)
        within_a_margin = history({(x + 2, y + 2) for x, y in GLIDER}, 8)
        assert [dark_cells(f, 9, 9) for f in ImageSequence.Iterator(gif)] == within_a_margin


def test_a_picture_of_the_open_plane_has_a_margin_unless_it_is_of_a_region(life):
    life("new --pattern blinker")
    life("show -o a.png")
    assert dark_cells(picture("a.png"), 7, 5) == {(2, 2), (3, 2), (4, 2)}
    life("show -o a.png --region 0,0,4x1")
    assert dark_cells(picture("a.png"), 4, 1) == {(0, 0), (1, 0), (2, 0)}


@pytest.mark.parametrize("command", ["show -o a.png", "diff -o a.png", "replay -o a.gif"])
def test_the_size_of_a_cell_can_be_chosen_within_a_limit(life, command):
    life("new --size 9x6 --pattern glider")
    life(f"{command} --cell 3")
    assert picture(command[-5:]).size == (27, 18)
    assert "smaller --cell" in life(f"{command} --cell 100000", code=1).stderr
    assert "--cell" in life("show -o a.rle --cell 3", code=1).stderr


def test_too_many_frames_are_refused_with_a_step_that_will_do(life, tmp_path):
    life("new")
    life("evolve --steps 1000000")
    assert "--step 101" in life("replay -o a.gif", code=1).stderr
    assert not (tmp_path / "a.gif").exists()


@pytest.mark.parametrize("grid", [Grid("9x6", GLIDER), Pattern.random("40x30", seed=1).place()])
def test_a_notebook_shows_a_grid_as_a_picture(grid):
    assert dark_cells(picture(io.BytesIO(grid._repr_png_())), *grid.size) == set(grid)


def test_a_notebook_shows_a_pattern_and_a_diff_as_pictures():
    blinker = builtin_pattern("blinker")
    assert dark_cells(picture(io.BytesIO(blinker._repr_png_())), 7, 5) == {(2, 2), (3, 2), (4, 2)}
    change = blinker.place().diff(blinker.place().step())
    colours = middles(picture(io.BytesIO(change._repr_png_())), 7, 7)
    assert (colours[2, 3].argmax(), colours[3, 2].argmax()) == (1, 0)


def pixels_of(path):
    return np.asarray(picture(path).convert("RGB"), int)


@pytest.mark.parametrize("command", ["show -o a.png", "replay -o a.gif"])
def test_grid_lines_go_round_every_cell_in_the_colours_asked_for(life, command):
    life("new --text o./..")
    life(f"{command} --cell 4 --grid --colors 'rgb(200,0,0), white'")
    signs = {(200, 0, 0): "o", (255, 255, 255): "."}
    rows = ["".join(signs.get(tuple(p), "+") for p in row) for row in pixels_of(command[-5:])]
    assert rows == ["++++++++", *["+oo+...+"] * 2, "++++++++", *["+..+...+"] * 3, "++++++++"]


@pytest.mark.parametrize("command", ["diff", "replay", "heatmap"])
def test_every_other_picture_takes_lines_and_colours_too(life, command):
    life("new --size 6x6 --pattern block")
    life("evolve")
    life(f"{command} -o a.png --grid --colors '#c80000,blue'")
    colours = {colour for _, colour in picture("a.png").convert("RGB").getcolors(1 << 16)}
    assert colours >= {(200, 0, 0), (0, 0, 255), (100, 0, 128)}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("show -o a.png --colors red", "one for dead ones"),
        ("show -o a.png --colors red,nocolour", "nocolour"),
        ("show -o a.png --colors 'rgb(300,0,0),red'", "300"),
        ("show -o a.png --grid --cell 2", "from 3"),
        ("show -o a.rle --grid", "--grid is only for a PNG"),
        ("replay -o a.gif --columns 2", "--columns is only for a strip"),
        ("replay -o a.png", "--step 3"),
        ("replay -o a.png --to 99 --cell 100", "smaller --cell"),
    ],
)
def test_a_picture_that_cannot_be_made_is_refused(life, tmp_path, line, cause):
    life("new")
    life("evolve --steps 1000")
    assert cause in life(line, code=1).stderr
    assert not list(tmp_path.glob("a.*"))


def test_a_diff_has_a_legend_below_its_cells(life):
    life("new --size 40x20 --pattern block")
    life("diff 0 0 -o a.png")
    assert "Green is born" in life("diff 0 0 -o bare.png --cell 20").stderr
    pixels, bare = pixels_of("a.png"), pixels_of("bare.png")
    assert (pixels[: len(bare)] == bare).all()
    legend = {tuple(pixel) for pixel in pixels[len(bare) :].reshape(-1, 3).tolist()}
    assert legend >= {(20, 160, 90), (244, 160, 150), (24, 52, 104), (0, 0, 0)}


def test_a_strip_has_each_frame_in_reading_order_under_a_number_of_its_own(store):
    world = store.create("w", Grid("6x6", GLIDER))
    world.evolve(3)
    save_replay(world, "a.png", columns=2, cell=5, colors=("blue", "yellow"))
    pixels = pixels_of("a.png")
    is_alive = (pixels == (0, 0, 255)).all(axis=2)
    is_cell = is_alive | (pixels == (255, 255, 0)).all(axis=2)
    tops, lefts = (np.flatnonzero(is_cell.any(axis=axis))[::30] for axis in (1, 0))
    corners = [(x, y) for y in tops for x in lefts]
    frames = [np.argwhere(is_alive[y : y + 30 : 5, x : x + 30 : 5].T) for x, y in corners]
    assert [set(map(tuple, f.tolist())) for f in frames] == history(GLIDER, 3, (6, 6), "wrap")
    assert len({pixels[y - 25 : y - 2, x : x + 90].tobytes() for x, y in corners}) == 4
    with pytest.raises(InputError, match="columns"):
        save_replay(world, "a.png", columns=0)
