from dataclasses import replace

import pytest

from lifestore import Grid, InputError, Origin, Pattern, parse_pattern, read_pattern, render, save

FAR = 10**11
GLIDER = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]
BLOCK = [(0, 0), (1, 0), (0, 1), (1, 1)]


def soup(size, **world):
    return Pattern.random(size, seed=1).place(**world)


def tree_of(text):
    return [line for line in text.splitlines()[1:] if not line.startswith("#")]


@pytest.mark.parametrize(
    "grid",
    [
        Grid(),
        Grid((1, 1)),
        Grid((1, 1), [(0, 0)]),
        Grid((7, 2), edges="dead", rule="B36/S23"),
        Grid(None, [(0, 0)]),
        Grid(None, [(-64, -63), (63, 64)]),
        Grid(None, [(-65, -64), (64, 65)]),
        Grid(None, [(-FAR, -FAR), (FAR, FAR), (FAR, -FAR), (-FAR, FAR)]),
        Grid((10**10, 10**10 + 1), [(0, 0), (10**10 - 1, 10**10)]),
        soup((150, 70), edges="open", at=(-1000, -33)),
        soup((131, 67)),
        soup((64, 128), edges="dead"),
        *(soup((9, 8), rule=rule) for rule in ["B2-a/S12", "B2/S34H", "B2/S013V", "B/S"]),
    ],
)
def test_macrocell_is_read_back_as_the_same_world(grid):
    assert parse_pattern(render(grid, "mc")).place() == grid


def test_a_tree_has_its_middle_where_golly_has_it():
    lowest = [".*$..*$***$", "4 1 0 0 0", "5 2 0 0 0", "6 3 0 0 0", "7 0 0 0 4"]
    assert tree_of(render(Grid(None, [(x, y + 1) for x, y in GLIDER]), "mc")) == lowest
    assert tree_of(render(Grid((11, 9), [(x + 5, y + 5) for x, y in GLIDER]), "mc")) == lowest


def test_equal_squares_are_written_once():
    cells = [(x, y + 1) for x in range(0, 512, 8) for y in range(0, 512, 8)]
    assert len(tree_of(render(Grid(None, cells), "mc"))) == 8


def test_a_region_is_saved_in_its_place_by_the_ending_mc(tmp_path):
    grid = soup((100, 90))
    save(grid, tmp_path / "part.mc", region="60,5,30x70")
    assert (tmp_path / "part.mc").read_text().startswith("[M2]")
    assert read_pattern(tmp_path / "part.mc").place() == grid.cropped("60,5,30x70")


def test_notes_stay_on_comment_lines_that_golly_can_read(store):
    origin = Origin("a\n#R B2/S", author="b\r***$", comments=("4 1 1 1 1\n" + "\u5b57" * 9000,))
    grid = Grid(None, GLIDER)
    text = render(store.create("w", replace(Pattern.of(grid), origin=origin)).latest, "mc")
    assert tree_of(text) == tree_of(render(grid, "mc"))
    assert max(map(len, text.encode().splitlines())) < 10_000
    assert parse_pattern(text).place() == grid
    assert parse_pattern(text).origin.name == "w"


@pytest.mark.parametrize(
    ("grid", "region", "code"),
    [
        (Grid(None, GLIDER), None, "xq4_153"),
        (Grid((12, 12), GLIDER), None, "xq4_153"),
        (Grid(None, [*BLOCK, (9, 9)]), "0,0,4x4", "xs4_33"),
    ],
)
def test_an_object_is_written_as_its_apgcode(grid, region, code):
    assert render(grid, "apgcode", region) == f"{code}\n"


@pytest.mark.parametrize(
    ("grid", "why"),
    [
        (Grid(), "no cell is alive"),
        (Grid(None, BLOCK[:3]), "not one object"),
        (Grid(None, BLOCK, rule="B/S23H"), "orientation"),
        (Grid((4, 4), [(x, y) for x in range(4) for y in (0, 2)]), "this world's edges"),
    ],
)
def test_cells_without_an_apgcode_are_told_why_and_leave_no_file(grid, why, tmp_path):
    with pytest.raises(InputError, match=why):
        save(grid, tmp_path / "code.txt", "apgcode")
    assert not (tmp_path / "code.txt").exists()
