"""Lists of live cells as programs keep them, and lists of numbers that are not such."""

import pytest
from reference import GLIDER

from lifestore import Grid, InputError, parse_pattern

UPRIGHT = [(2, 1), (2, 2), (2, 3)]
FLAT = [(y, x) for x, y in UPRIGHT]


def spellings(text):
    """`|` stands for a line end, and `_` for the separator."""
    for separator in " ", ",", ";", "\t", ", ":
        plain = text.replace("_", separator).replace("|", "\n")
        yield from (plain, plain.upper(), plain.replace("\n", "\r\n") + "\r\n")
        yield from (plain.replace("\n", "\n\n"), f"From my program\n\n{plain}\n")


@pytest.mark.parametrize(
    ("text", "grid", "notice"),
    [
        ("6_9|3|2_1|2_2|2_3", Grid("6x9", UPRIGHT), None),
        ("5_5|3|5_2|5_3|5_4", Grid("5x5", [(4, 1), (4, 2), (4, 3)]), "counted from 1"),
        ("4 x 4|4_2|4_3|4_4", Grid("4x4", [(3, 1), (3, 2), (3, 3)]), "counted from 1"),
        ("Zeilen: 12|Spalten: 20|2_1|2_2|2_3", Grid(None, UPRIGHT), "'zeilen: 12', 'spalten: 20'"),
        ("Zeilen: 2|2_1|2_2|2_3", Grid(None, UPRIGHT), "'zeilen: 2'"),
        ("Zeilen_12|2_1|2_2|2_3", Grid(None, UPRIGHT), "zeilen"),
        ("My ship|#N 77|1_0|2_1|0_2", Grid(None, [(1, 0), (2, 1), (0, 2)]), None),
        ("9|9|30|3|2_1|2_2|2_3", Grid("9x9", UPRIGHT), "not used: 30."),
        ("9_9|3|30|2_1|2_2|2_3", Grid("9x9", UPRIGHT), "not used: 30."),
        ("3|4|30|3|2_1|2_2|2_3", Grid("3x4", UPRIGHT), "not used: 30."),
        ("9_9|3|2_1|2_2|2_3|-1_-1", Grid("9x9", UPRIGHT), "closing '-1"),
        ("2|2_1|-1_-1", Grid(None, [(2, 1), (-1, -1)]), None),
        ("2_-1|-1_-1", Grid(None, [(2, -1), (-1, -1)]), None),
        ("width: 8|2_1|2_2|2_3", Grid(None, UPRIGHT), "only one of the width and the height"),
        ("a_2_1|a_2_2|a_2_3", Grid(None, UPRIGHT), None),
        ("9_9|3|cell_2_1|cell_2_2|cell_2_3", Grid("9x9", UPRIGHT), None),
        ("x_y_note|2_1_top|2_2_|2_3_end", Grid(None, UPRIGHT), "not used: 'note'"),
        ("x_y_note|5_1_top|7_8_mid|2_3_", Grid(None, [(5, 1), (7, 8), (2, 3)]), "'note'"),
        ("x_y_age|5_1_9|2_3_4", Grid(None, [(5, 1), (2, 3)]), "'age'"),
        ("id_note_row_col|0_a_1_2|1_b_2_2|2_c_3_2", Grid(None, UPRIGHT), "'note'"),
        ("x_y_note|0_0_top|1_0_end", Grid(None, [(0, 0), (1, 0)]), "'note'"),
    ],
)
def test_pairs_are_read_in_any_spelling_with_a_notice_of_any_doubt(caplog, text, grid, notice):
    for spelling in spellings(text):
        caplog.clear()
        assert parse_pattern(spelling).place() == grid, spelling
        assert notice in caplog.text.lower() if notice else not caplog.text, spelling


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0_1|1_2|2_0_1_2", "differ in length.* pairs .* picture"),
        ("7_12_17", "list of numbers.* pairs .* picture"),
        ("7|12|17|22", "list of numbers.* pairs .* picture"),
        ("0_1_0|0_n/a_1|1_1_1", "'n/a' is not a cell"),
        ("0_1_0|0_NaN_1|1_1_1", "'NaN' is not a cell"),
        ("NaN_1_1|0_0_0", "'NaN' is not a cell"),
        ("0_1_0_…|0_0_1_…", "dots were taken for cells"),
        ("0_1_0_...|0_0_1_...", "dots were taken for cells"),
        ("010...|001...", "dots were taken for cells"),
        ("....…|....…", "dots were taken for cells"),
        ("5_5|2|0_2|5_3", "5,3"),
        ("9|9|30|4|2_1|2_2|2_3", "nor the number of cells"),
        ("9|2_1|2_2|2_3", "side of a square world, give .*sized-coordinates"),
        ("2_3|3_4|4_2|4_3|4_4|-1_-1", "a mark for the end of the list.*='coordinates"),
        ("x_y|2_3|-1_-1", "a mark for the end of the list"),
        ("0_1_0|0_1_0|-----|0_0_0|1_1_1", "several boards"),
        (".o.|.o.|-----|...|ooo|-----", "several boards"),
        ("-x-|-x-|===|---|xxx", "several boards"),
        ("x_y_note|NaN_1_top|2_3_end", "expected the x and the y.*NaN"),
        ("x_y_state|2_1_alive|2_2_dead", "expected the x and the y"),
    ],
)
def test_what_is_neither_pairs_nor_a_grid_is_refused_in_any_spelling(text, cause):
    for spelling in spellings(text):
        with pytest.raises(InputError, match=f"(?i){cause}"):
            parse_pattern(spelling)


@pytest.mark.parametrize(
    "text",
    [
        "6 9\n3\n2 1\n2 2\n2 3",
        "6x9\n2,1\n2,2\n2,3",
        "rows: 6\ncols: 9\n(2, 1), (2, 2), (2, 3)",
        "6\n9\nrow,col\n2,1\n2,2\n2,3",
        '{"size": [6, 9], "cells": [[2, 1], [2, 2], [2, 3]]}',
    ],
)
def test_pairs_and_their_size_can_be_read_rows_first(text):
    assert parse_pattern(text, read_as="row-col").place() == Grid("9x6", FLAT)


@pytest.mark.parametrize("side", [9, 5])
def test_one_number_above_sized_coordinates_is_the_side_of_a_square(side):
    for spelling in spellings(f"{side}|1_0|2_1|0_2|1_2|2_2"):
        pattern = parse_pattern(spelling, read_as="sized-coordinates")
        assert pattern.place() == Grid((side, side), GLIDER)


def test_read_as_coordinates_a_last_pair_that_may_be_an_end_mark_is_a_cell():
    pattern = parse_pattern("2 3\n3 4\n-1 -1", read_as="coordinates")
    assert pattern.place() == Grid(None, [(2, 3), (3, 4), (-1, -1)])


def test_rows_first_a_first_pair_that_may_be_a_size_is_refused_with_ways_out():
    with pytest.raises(InputError, match=r"Write a size with an x .*, or put row,col above"):
        parse_pattern("6 9\n2 1\n2 2", read_as="row-col")


def test_a_new_world_says_when_the_order_of_its_pairs_was_assumed(life, store):
    text, said = "6 9\n3\n2 1\n2 2\n2 3", "read as x, y (--read-as row-col swaps them)"
    assert said in life("new bare --text -", stdin=text).output
    assert said not in life("new named --text -", stdin="x,y\n2,1").output
    assert said not in life("new swapped --text - --read-as row-col", stdin=text).output
    assert store["swapped"][0].grid == Grid("9x6", FLAT)


@pytest.mark.parametrize(
    "text",
    [
        "cell(2_1)|cell(2_2)|cell(2_3)",
        "cell(2_1) cell(2_2)",
        "cells.append((2_1));|cells.append((2_2));",
        "(2_1) top|(2_2)|(2_3)",
        "row1 = [0_1_0]|row2 = [0_0_1]",
        "one = [(2_1)_(2_2)]|other = [(5_1)_(5_2)]",
    ],
)
def test_brackets_with_words_between_them_are_refused_and_not_taken_for_titles(text):
    for spelling in spellings(text):
        with pytest.raises(InputError, match="Other text stands between its groups of numbers"):
            parse_pattern(spelling)


@pytest.mark.parametrize(
    ("text", "grid"),
    [
        ("Blinker at (2, 1)\n(2, 1), (2, 2), (2, 3)", Grid(None, UPRIGHT)),
        ("size: (6, 9)\ncell(2, 1)", Grid("6x9", [(2, 1)])),
        ("# Once at (5, 5)\ncell(2, 0)", Grid(None, [(2, 0)])),
        ("Dot (very small)\ncell(2, 0)", Grid(None, [(2, 0)])),
    ],
)
def test_a_title_above_pairs_may_have_brackets_of_its_own(text, grid):
    assert parse_pattern(text).place() == grid


def test_a_comment_below_a_title_is_kept():
    origin = parse_pattern("My ship\n#N 77\n1 0\n2 1\n0 2").origin
    assert (origin.name, origin.comments) == ("My ship", ("N 77",))
