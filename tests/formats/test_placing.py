"""Where lists of cells and typed pictures land, in the commands and in Python."""

from pathlib import Path

import pytest
from internals import by_apgcode
from reference import GLIDER, cells_of, history

from lifestore import (
    Grid,
    InputError,
    Stamp,
    builtin_names,
    builtin_pattern,
    create_game,
    parse_pattern,
    render,
)

CELLS = {(1, 0), (2, 0), (4, 1)}
# In a world of 9x6, whose middle is 4,3, each of these is CELLS.
LISTS = [
    "(1,0),(2,0),(4,1)",
    "row,col\n0,1\n0,2\n1,4",
    "size: 9x6\n1,0\n2,0\n4,1",
    "size: 5x2\n1,0\n2,0\n4,1",
    "size: 50x50\n1,0\n2,0\n4,1",
    "[[1, 0], [2, 0], [4, 1]]",
    '{"width": 7, "height": 7, "cells": [[1, 0], [2, 0], [4, 1]]}',
    "#Life 1.06\n-3 -3\n-2 -3\n0 -2",
    "#Life 1.06\n#R B3/S23:T20,20\n-3 -3\n-2 -3\n0 -2",
    "#Life 1.05\n#P -3 -3\n**\n...*",
]


@pytest.mark.parametrize("text", LISTS)
def test_a_list_lands_where_it_says_in_every_call(store, text):
    blank = store.create("blank", size="9x6")
    worlds = [
        store.create("made", text, size="9x6"),
        store.create("stamped", size="9x6", stamps=[Stamp(text)]),
        blank.fork("forked", pattern=text),
    ]
    blank.edit(pattern=text)
    for world in blank, *worlds:
        assert world.latest.grid == Grid("9x6", CELLS), world.name


def test_a_list_lands_where_it_says_in_every_command(life):
    text = "'(1,0),(2,0),(4,1)'"
    life(f"new made --size 9x6 --text {text}")
    life(f"new stamped --size 9x6 --stamp {text}")
    life("new edited --size 9x6")
    life(f"fork edited forked --text {text}")
    life(f"edit edited --text {text}")
    for name in "made", "stamped", "edited", "forked":
        assert life.cells(name) == CELLS, name


def test_pairs_of_0_and_1_in_round_brackets_are_a_list_unless_they_look_like_a_matrix():
    block = Grid("5x5", cells_of("oo/oo"))
    for text in "(0,0),(1,0),(0,1),(1,1)", "[(0, 0), (1, 0), (0, 1), (1, 1)]":
        assert parse_pattern(text).place("5x5") == block
    assert parse_pattern("((0,0),(1,0))").place().size == (2, 2)
    assert parse_pattern("(0,0),(1,0),(0,0)").place().size == (2, 3)
    assert parse_pattern("(0,0,0),(1,0,1)").place().size == (3, 2)


def test_a_list_of_starts_in_a_survey_lands_where_it_says(store):
    survey = store.survey("s", starts=[LISTS[0], LISTS[4], LISTS[7]], size="9x6")
    assert [survey.grid(survey[n]) for n in range(3)] == [Grid("9x6", CELLS)] * 3


@pytest.mark.parametrize(
    ("text", "grid"),
    [
        ("#Life 1.06\n0 0\n1 2", Grid(None, [(0, 0), (1, 2)])),
        ("(-1,0),(1,2)", Grid(None, [(-1, 0), (1, 2)])),
        ("size: 5x5\n1,0\n1,2", Grid("5x5", [(1, 0), (1, 2)])),
        ("#Life 1.06\n#R B3/S23:T5,5\n0 0\n1 2", Grid("5x5", [(2, 2), (3, 4)])),
    ],
)
def test_only_a_life_file_counts_from_the_middle_of_its_world(text, grid):
    pattern = parse_pattern(text)
    assert pattern.place() == grid
    assert pattern.rotated(90).rotated(270).place() == grid


def test_a_list_turns_with_the_world_that_it_states():
    turned = parse_pattern("size: 5x4\n0,0\n2,0").rotated(90)
    assert turned.place() == Grid("4x5", [(3, 0), (3, 2)])


@pytest.mark.parametrize("text", [LISTS[0], "(-3,-3),(-2,-3),(0,-2)", LISTS[7]])
def test_at_moves_the_top_left_of_a_list(text):
    assert parse_pattern(text).place("9x6", at=(5, 4)) == Grid("9x6", [(5, 4), (6, 4), (8, 5)])


def test_a_stamp_of_a_list_is_cut_and_flipped_where_it_lies(store):
    cut, flipped = Stamp("(1,0),(2,0),(40,1)", region="0,0,3x3"), Stamp(LISTS[0], flip="x")
    assert set(store.create(size="9x6", stamps=[cut])[0].grid) == {(1, 0), (2, 0)}
    assert set(store.create(size="9x6", stamps=[flipped])[0].grid) == {(4, 0), (3, 0), (1, 1)}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--text '(1,2),(5,2)'", "cell 5,2 is outside the 5x5 world, which goes from 0,0 to 4,4"),
        ("--stamp '(1,2),(5,2)'", "cell 5,2 is outside"),
        ("--text '(0,2),(3,2)' --at 2,0", "cell 5,0 is outside"),
        ("--text '(-1,0),(3,0)'", "-1,0 is outside the 5x5 world, which goes from 0,0 to 4,4"),
        ("--text '#Life 1.06\n3 0'", "3,0 is outside the 5x5 world, which goes from -2,-2 to 2,2"),
    ],
)
def test_a_listed_cell_outside_the_world_is_refused_by_name(life, store, options, cause):
    assert cause in life(f"new --size 5x5 {options}", code=1).stderr
    assert store.names() == []


OUTSIDE = "The cell -1,0 is outside the 6x6 world, which goes from 0,0 to 5,5."
NEGATIVE_LISTS = [
    "(0,0),(1,0),(-1,0)",
    "[[0, 0], [1, 0], [-1, 0]]",
    '{"cells": [{"x": 0, "y": 0}, {"x": 1, "y": 0}, {"x": -1, "y": 0}]}',
    "row,col\n0,0\n0,1\n0,-1",
]
MOVED = {(0, 0), (1, 0), (2, 0)}


@pytest.mark.parametrize("text", NEGATIVE_LISTS)
@pytest.mark.parametrize("line", ["new --size 6x6 made", "edit blank", "fork blank forked"])
def test_a_negative_position_is_refused_until_at_moves_the_cells(life, line, text):
    life("new blank --size 6x6")
    said = life(f"{line} --file -", stdin=text, code=1).stderr
    assert said == f"Error: {OUTSIDE} To move all the cells inside, give --at 0,0.\n"
    life(f"{line} --file - --at 0,0", stdin=text)
    assert life.cells(line.split()[-1]) == MOVED


def refusal_of(call, *arguments, **keywords):
    with pytest.raises(InputError) as refused:
        call(*arguments, **keywords)
    return str(refused.value)


@pytest.mark.parametrize("cells", [*NEGATIVE_LISTS, [(0, 0), (1, 0), (-1, 0)]])
def test_python_offers_at_only_in_the_calls_that_take_it(store, cells):
    blank = store.create("blank", size="6x6")
    offer = f"{OUTSIDE} To move all the cells inside, give `at=(0, 0)`."
    assert refusal_of(store.create, "w", cells, size="6x6") == offer
    assert refusal_of(blank.edit, pattern=cells) == offer
    assert refusal_of(blank.fork, "w", pattern=cells) == offer
    assert refusal_of(create_game, cells, size="6x6") == OUTSIDE
    assert refusal_of(store.survey, "s", starts=[cells], size="6x6").endswith(OUTSIDE)
    assert set(store.create("w", cells, size="6x6", at=(0, 0))[0].grid) == MOVED


def test_a_stamp_with_a_negative_position_is_told_of_its_own_at(life):
    said = life(f"new --size 6x6 --stamp {NEGATIVE_LISTS[0]}", code=1).stderr
    assert OUTSIDE in said
    assert said.endswith("give the stamp a place, such as at=0,0.\n")
    life(f"new --size 6x6 --stamp '{NEGATIVE_LISTS[0]} at=0,0'")
    assert life.cells() == MOVED


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("diff blank -", NEGATIVE_LISTS[0]),
        ("survey s --size 6x6 --starts -", NEGATIVE_LISTS[0]),
        ("new --size 6x6 --file -", "(-1,0),(5,0)"),
        ("new --size 6x6 --stamp -", "(-1,0),(5,0)"),
        ("new --file -", "size: 6x6\n-1,0\n2,0"),
        ("new --file -", '{"width": 6, "height": 6, "cells": [[-1, 0], [2, 0]]}'),
    ],
)
def test_at_is_not_offered_where_it_is_lacking_or_would_not_help(life, line, text):
    life("new blank --size 6x6")
    assert life(line, stdin=text, code=1).stderr.endswith(f"{OUTSIDE}\n")


def test_positions_in_lists_are_told_to_be_tuples(store):
    said = refusal_of(store.create, "x", [[1, 2], [2, 2], [3, 2]], size=(5, 5))
    assert "only 0 and 1" in said
    assert "Positions of live cells are tuples, as in [(1, 2), (2, 2)]." in said
    assert "tuples" not in refusal_of(store.create, "x", [[1, 2, 0], [0, 0, 1]])


@pytest.mark.parametrize(
    ("rows", "name"), [(".o./..o/ooo", "glider"), ("ooo", "blinker"), ("oo/oo", "block")]
)
def test_a_bare_picture_of_a_classic_lives_on_the_open_plane(life, rows, name):
    said = life(f"new --text {rows}").stderr
    assert f"({name}), so it is on the open plane" in said
    assert "border" not in said
    life("evolve --steps 4")
    assert life.cells() == history(cells_of(rows), 4)[4]


@pytest.mark.parametrize("name", builtin_names())
def test_a_bare_picture_of_any_classic_is_recognised_whichever_way_it_faces(name):
    grid = builtin_pattern(name).rotated(90).place()
    assert parse_pattern(render(grid, "text")).place() == grid


@pytest.mark.parametrize("name", builtin_names())
def test_a_classic_is_recognised_in_every_phase_and_none_is_5x5(life, name):
    [kind] = (row["kind"] for row in life.json("patterns") if row["name"] == name)
    grid = builtin_pattern(name).place()
    for _ in range(grid.identify().period if kind in ("oscillator", "spaceship") else 1):
        assert parse_pattern(render(grid, "text")).place().size is None
        assert grid.bounds.size != (5, 5)
        grid = grid.step()


def test_a_5x5_board_wraps_though_its_shape_has_a_name(life):
    board = "0*000/*0*00/0*0*0/00*0*/000*0"
    assert "5x5, wrap edges" in life(f"new k --text {board}").stderr
    life("evolve")
    game = create_game(board)
    game.evolve()
    assert game.render().split() == ["0**00", "*0*00", "**0**", "00*0*", "00**0"]
    assert life.cells() == set(game.grid)


def test_every_named_object_that_fills_5x5_is_a_board():
    grids = (builtin_pattern(code).place() for code in by_apgcode() if code.startswith("x"))
    pictures = [render(grid, "text") for grid in grids if grid.bounds.size == (5, 5)]
    assert len(pictures) > 10
    for picture in pictures:
        assert parse_pattern(picture).place() == create_game(picture).grid


@pytest.mark.parametrize(
    ("text", "options", "size"),
    [
        (".o../..o./ooo.", {}, (4, 3)),
        ("ooo/o.o/ooo", {}, (3, 3)),
        ("oo./o.o/.oo", {}, (3, 3)),  # The ship has a name, but is no classic.
        ("ooo/o..", {}, (3, 2)),  # This becomes a beehive.
        (".o./..o/ooo", {"rule": "B2/S"}, (3, 3)),
        ("rule: HighLife\n.o.\n..o\nooo", {}, (3, 3)),
        ("3x3\n.o.\n..o\nooo", {}, (3, 3)),
        ("3 3\n.o.\n..o\nooo", {}, (3, 3)),
        ("edges: wrap\n.o.\n..o\nooo", {}, (3, 3)),
        (".o./..o/ooo", {"edges": "wrap"}, (3, 3)),
        (".o./..o/ooo", {"size": "3x3"}, (3, 3)),
        (".o./..o/ooo", {"rule": "B3/S23:T8,8"}, (8, 8)),
    ],
)
def test_any_other_picture_is_a_board(store, text, options, size):
    assert store.create("w", text, **options)[0].grid.size == size


def test_a_game_is_always_a_board():
    assert create_game(".o./..o/ooo").grid == Grid("3x3", GLIDER)


def test_diff_passes_the_right_list_and_fails_one_that_is_off_by_one(life):
    life("new g --size 8x8 --pattern glider --at 0,0")
    life("evolve --steps 4")
    assert life("diff g - --exit-code", stdin="2,1\n3,2\n1,3\n2,3\n3,3").stderr == ""
    life("new centred --size 8x8 --pattern glider")
    life("diff centred - --exit-code", stdin="4,3\n5,4\n3,5\n4,5\n5,5")
    life("diff centred - --exit-code", stdin="5,3\n6,4\n4,5\n5,5\n6,5", code=1)


def test_diff_refuses_a_typed_grid_of_another_size(life):
    life("new w --text ...../...../.ooo./...../.....")
    refused = life("diff w - --exit-code", stdin="...../...../.ooo./.....", code=2)
    assert "is 5x4, but the world is 5x5" in refused.stderr
    assert "--read-as coordinates" in life("diff w -", stdin="0,1\n1,1", code=1).stderr


@pytest.mark.parametrize("ending", ["cells", "txt", "rle", "json"])
def test_a_world_equals_its_own_file_without_a_notice(life, ending):
    life("new w --size 8x7 --pattern glider --at 0,1")
    life(f"show -o w.{ending}")
    assert life(f"diff w w.{ending} --exit-code").stderr == ""


def test_diff_centres_a_pattern_as_new_does(life):
    life("new w --size 8x8 --pattern glider")
    Path("glider.rle").write_text("bo$2bo$3o!")
    assert life("diff w glider.rle --exit-code").stderr == ""
