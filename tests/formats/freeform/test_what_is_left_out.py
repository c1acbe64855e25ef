"""Boards on one row, and the notice that names whatever a reader leaves out."""

import re

import pytest
from reference import GLIDER, cells_of

from lifestore import Grid, InputError, parse_pattern

BOARD, FLAT = Grid("3x3", GLIDER), "0,1,0,0,0,1,1,1,1"


def names(stem, first=0, count=9):
    return ",".join(f"{stem}{n}" for n in range(first, first + count))


KAGGLE = f"id,delta,{names('start_')}\n0,1,{FLAT}"
NOTICED = [
    (KAGGLE, BOARD, "not used: 'id', 'delta'."),
    (KAGGLE.replace(",", " "), BOARD, "as a 3x3 board"),
    (f"{KAGGLE}\n1,5{',0' * 9}", BOARD, "Only the first of the 2 rows"),
    (f"id,{names('cell')}\n7,{FLAT}\n8{',0' * 9}", BOARD, "Only the first of the 2 rows"),
    (f"id,{names('start.', 1)},{names('stop.', 1)}\n5,{FLAT}{',0' * 9}", BOARD, "'stop.1'"),
    (f"id,c8,{names('c', count=8)}\n0,1,{FLAT[:-2]}", BOARD, "as a 3x3 board"),
    (f"{names('c')},label\n{FLAT},glider", BOARD, "not used: 'label'."),
    (f'"id",{names("V", 1)}\n"1",0,{FLAT}', BOARD, "not used: 'id'."),
    (f"{names('')}\n{FLAT}", BOARD, "as a 3x3 board"),
    (f"id,delta,{names('c', 0, 5)}\n0,1,0,1,1,1,0", Grid("5x1", cells_of(".ooo")), "'delta'"),
    ("010001111", Grid("9x1", cells_of(".o...oooo")), "give `size='3x3'`"),
    ("20 20\n3 3\n.*.\n..*\n***", BOARD, "not used: 20 20."),
    ("3 3 100\n.*.\n..*\n***", BOARD, "not used: 100."),
    ("0,1,0,\n0,0,1,\n1,1,1,", BOARD, "last column is empty"),
    (";0;1;0\n;0;0;1\n;1;1;1", BOARD, "first column is empty"),
    ("7 8\n\n3\n2 1\n2 2\n2 3\n\n0", Grid("7x8", [(2, 1), (2, 2), (2, 3)]), "closing '0'"),
    ("7 8//3/2 1/2 2/2 3//0", Grid("7x8", [(2, 1), (2, 2), (2, 3)]), "closing '0'"),
    ("7 8 2\n2 1\n2 2\n-1", Grid("7x8", [(2, 1), (2, 2)]), "closing '-1'"),
    ('7,8\n1\n"2","1"\n"-1","-1"', Grid("7x8", [(2, 1)]), "closing"),
    (
        "10 12\n10\n" + "".join(f"2 {y}\n" for y in range(10)) + "0\n",
        Grid("10x12", [(2, y) for y in range(10)]),
        "closing '0'",
    ),
]


def test_json_that_gives_only_one_side_takes_the_size_that_is_asked_for(caplog):
    pattern = parse_pattern('{"width": 8, "len": 6, "cells": [{"x": 1, "y": 0}]}')
    assert pattern.place("8x6") == Grid("8x6", [(1, 0)])
    assert "only one of the width and the height" in caplog.text


@pytest.mark.parametrize(
    ("text", "grid"),
    [
        ("7/7///..x/...x/.xxx///", Grid("7x7", [(2, 2), (3, 3), (1, 4), (2, 4), (3, 4)])),
        ("3 5//.x/..x/xxx/", Grid("5x3", GLIDER)),
        ("size: 5x4/ x/  x/xxx//", Grid("5x4", GLIDER)),
    ],
)
def test_a_picture_with_short_rows_is_filled_out_to_the_size_above_it(text, grid):
    assert parse_pattern(text.replace("/", "\n"), read_as="picture").place() == grid


@pytest.mark.parametrize("size", ["7 7", "3 4", "width: 3, height: 9", "999999999999 3"])
def test_a_picture_is_not_filled_out_unless_just_one_way_gives_its_size(size):
    with pytest.raises(InputError, match="but its grid is 3x3"):
        parse_pattern(f"{size}\n\n.x\n..x\nxxx\n", read_as="picture")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("x = 3, y = 1/3o!", "x = 2, y = 2/2o$2o!"),
        ("3o!", "2o$2o!"),
        ("#MCell 4.20/#GAME Life/#L 3A", "#MCell 4.20/#L 2A$2A"),
        ("#Life 1.06/0 0/1 0/2 0", "#Life 1.06/5 5"),
        ("[M2]/$$$$$$$***$/4 0 1 0 0", "[M2]/$$$$$$$**$/4 0 1 0 0"),
        ("!Name: one/!Name: more/OOO", "!Name: two/OO/OO"),
    ],
)
def test_of_several_patterns_the_first_is_read_with_a_notice(caplog, first, second):
    blinker = Grid(None, cells_of("ooo"))
    assert parse_pattern(first.replace("/", "\n")).place() == blinker
    assert not caplog.text
    assert parse_pattern(f"{first}/{second}".replace("/", "\n")).place() == blinker
    assert "several patterns" in caplog.text


@pytest.mark.parametrize(("text", "grid", "notice"), NOTICED, ids=range(len(NOTICED)))
def test_a_notice_names_what_is_left_out_or_assumed(caplog, text, grid, notice):
    assert parse_pattern(text).as_board().place() == grid
    assert notice in caplog.text


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("010001111", "3x3"),
        (f"[{FLAT}]", "3x3"),
        (FLAT.replace(",", "\n"), "3x3"),
        ("3 3\n010001111", None),
        ("size: 3x3\n.o...oooo", None),
    ],
)
def test_one_line_of_just_as_many_cells_as_the_world_is_folded(caplog, text, size):
    assert parse_pattern(text).place(size) == BOARD
    assert caplog.messages == []


def test_a_notice_advises_only_an_option_that_the_command_has(spawn):
    cause = "The 9 cells are in one line."
    _, said = spawn("new line --text 010001111").communicate()
    assert f"{cause} To fold it into rows, give --size 3x3.\n" in said
    _, said = spawn("find 010001111").communicate()
    assert f"{cause}\n" in said


def test_a_line_is_folded_row_by_row_and_only_into_its_own_number_of_cells():
    pattern = parse_pattern("110001")
    assert pattern.place("3x2") == Grid("3x2", cells_of("oo./..o"))
    assert pattern.place("6x3") == Grid("6x3", cells_of("./oo...o"))
    with pytest.raises(InputError, match="does not fit"):
        pattern.place("3x3")


@pytest.mark.parametrize("corner", ["", "row", "id"])
def test_a_board_with_a_square_number_of_columns_stays_a_table(corner):
    rows = [f"{y},{FLAT}" for y in range(9)]
    grid = parse_pattern("\n".join([f"{corner},{names('col')}", *rows])).place()
    assert (grid.size, grid.population) == ((9, 9), 45)


def test_read_as_table_keeps_the_rows_of_numbered_columns():
    grid = parse_pattern(f"{KAGGLE}\n1,5,1{',0' * 8}", read_as="table").place()
    assert grid == Grid("9x2", cells_of(".o...oooo/o"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (KAGGLE[:-1], "Line 2, column 1: 'start_8' has no value"),
        (KAGGLE.replace("\n", f"\n-{',-' * 10}\n"), "Line 2, column 5: this row is no board"),
        (KAGGLE[:-2], "Line 2, column 1: this row has 10 values, but 11 are named"),
        (KAGGLE.replace(",", ";")[:-1] + "7", "Line 2, column 21: '7' is not a cell"),
        ("7 8\n4\n2 1\n2 2\n2 3\n0", "Line 6, column 1: its lines of numbers differ"),
        ("2 1\n2 2\n2 3\n5", "Line 4, column 1: its lines of numbers differ"),
        ("2 1\n2 2 7\n2 3", "Line 2, column 1: its lines of numbers differ"),
        ("0 1\n1 0\n0", "row 3 has 1 cell"),
        (".*\n..*\n***", "If short rows end in dead cells, give `read_as='picture'`"),
    ],
)
def test_a_refusal_names_the_line_or_the_way_out(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_pattern(text)


def test_short_rows_are_read_as_a_picture_when_asked():
    assert parse_pattern(".*/..*/***", read_as="picture").as_board().place() == BOARD


@pytest.mark.parametrize(
    "text",
    [
        "0,1,0\n1,0,7",
        "0.0,1.0,0.0\n1.0,0.0,7.0",
        "0,0;1,0;0,0\n1,0;0,0;7,0",
        '"0,0","1,0","0,0"\n"1,0","0,0","7,0"',
        "FALSE\tTRUE\tFALSE\nTRUE\t7\tFALSE",
        ",0,1,2\n0,0,1,0\n1,1,7,0",
        "0 1 0\n1 0 7",
    ],
)
def test_a_stray_symbol_in_a_table_is_placed_at_its_own_column(text):
    column = text.splitlines()[-1].index("7") + 1
    with pytest.raises(InputError, match=f"column {column}: '7' is not a cell"):
        parse_pattern(text)
