"""Grids as students' programs, spreadsheets and forums really have them."""

import json
import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import GLIDER, cells_of

from lifestore import Grid, InputError, builtin_pattern, create_game, parse_pattern


def world(rows, **options):
    return Grid((len(rows.split("/")[0]), rows.count("/") + 1), cells_of(rows), **options)


GLIDER_3X3, FREE_GLIDER = world(".o./..o/ooo"), Grid(None, GLIDER)
BLOCK, HIGHLIFE = cells_of("oo/oo"), world(".o./..o/ooo", rule="B36/S23")
BLINKER_5X3 = world("...../.ooo./.....")

READINGS = None, None, None, "picture", "table", "coordinates", "sized-coordinates", "row-col"

READ = [
    # Blanks as dead cells.
    ("*   *\n*   *\n*   *", world("o...o/o...o/o...o")),
    ("#   #/#   #/#   #", world("o...o/o...o/o...o")),
    ("***\n   \n***", world("ooo/.../ooo")),
    ("oo\n  \n  \noo\n", world("oo/../../oo")),
    (
        "       \n       \n  ***  \n       \n       ",
        world("......./......./..ooo../......./......."),
    ),
    ("Blinker\n     \n XXX \n     \n", BLINKER_5X3),
    (" x \n  x\nxxx", GLIDER_3X3),
    (" @\n  @\n@@@\n", GLIDER_3X3),
    ("xx  xx\nxx  xx", world("oo..oo/oo..oo")),
    ("11  11\n11  11", world("oo..oo/oo..oo")),
    (",x,\n,,x\nx,x,x", GLIDER_3X3),
    ("\t1\t\n\t\t1\n1\t1\t1", GLIDER_3X3),
    (";;;;\n;x;x;x;\n;;;;", BLINKER_5X3),
    # Any one symbol beside a known dead one.
    ("_@_\n__@\n@@@", GLIDER_3X3),
    ("0 2 0\n0 0 2\n2 2 2", GLIDER_3X3),
    ("!Name: mine\n.X.\n..X\nXXX", FREE_GLIDER),
    # Size lines.
    ("Generation 1:\n3 5\n.....\n.***.\n.....", BLINKER_5X3),
    ("5,3\n00000\n01110\n00000", BLINKER_5X3),
    ("3\n5\n0 0 0 0 0\n0 1 1 1 0\n0 0 0 0 0", BLINKER_5X3),
    ("5x3\n.....\n.***.\n.....", BLINKER_5X3),
    ("rows: 3\ncols: 5\n.....\n.***.\n.....", BLINKER_5X3),
    ("3\n.o.\n..o\nooo", GLIDER_3X3),
    ("3 3 100\n0 1 0\n0 0 1\n1 1 1", GLIDER_3X3),
    ("3 2\n0 1\n1 0\n1 1", world(".o/o./oo")),
    ("10 1\n1111100000", world("ooooo.....")),
    # Coordinates.
    ("x,y\n0,0\n1,0\n0,1\n1,1", Grid(None, BLOCK)),
    ('"X";"Y"\n0.0;0.0\n1;0\n0;1\n1;1', Grid(None, BLOCK)),
    ("1 0\n2 1\n0 2\n1 2\n2 2", FREE_GLIDER),
    ("(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)", FREE_GLIDER),
    ("row,col\n0,1\n1,2\n2,0\n2,1\n2,2", FREE_GLIDER),
    (",x,y\n0,1,0\n1,2,1\n2,0,2\n3,1,2\n4,2,2", FREE_GLIDER),
    ("5\n1 0\n2 1\n0 2\n1 2\n2 2", FREE_GLIDER),
    ("9 8\n5\n1 0\n2 1\n0 2\n1 2\n2 2", Grid("9x8", GLIDER)),
    ("size: 9x8\n1,0\n2,1\n0,2\n1,2\n2,2", Grid("9x8", GLIDER)),
    ("1.2e+01 0.0e+00\n-1.0e+00 3.0e+00", Grid(None, [(12, 0), (-1, 3)])),
    (",1\n1,", world(".o/o.")),
    ("-70 5\n3 -1", Grid(None, [(-70, 5), (3, -1)])),
    ("0 1\n1 0\n1 1", world(".o/o./oo")),
    ("1,1\n1,1", world("oo/oo")),
    ("1 1\n1 1", world("oo/oo")),
    # Tables from pandas and R.
    (",0,1,2\n0,0,1,0\n1,0,0,1\n2,1,1,1", GLIDER_3X3),
    ("   0  1  2\n0  0  1  0\n1  0  0  1\n2  1  1  1", GLIDER_3X3),
    ("0,1,2\n0,1,0\n0,0,1\n1,1,1", GLIDER_3X3),
    ('"V1","V2","V3"\n0,1,0\n0,0,1\n1,1,1', GLIDER_3X3),
    ('"","V1","V2","V3"\n"1",0,1,0\n"2",0,0,1\n"3",1,1,1', GLIDER_3X3),
    ('"V1" "V2" "V3"\n"1" 0 1 0\n"2" 0 0 1\n"3" 1 1 1', GLIDER_3X3),
    (",col0,col1,col2\n0,False,True,False\n1,False,False,True\n2,True,True,True", GLIDER_3X3),
    ("a,b,c\n0,1,0\n0,0,1\n1,1,1", GLIDER_3X3),
    # Matrices and JSON.
    ("[[0,1,0],[0,0,1],[1,1,1]]", GLIDER_3X3),
    ("[[0 1 0]\n [0 0 1]\n [1 1 1]]", GLIDER_3X3),
    ("grid = [[0, 1, 0],\n  [0, 0, 1],\n  [1, 1, 1],\n]", GLIDER_3X3),
    ("int board[3][3] = {{0,1,0}, {0,0,1}, {1,1,1}};", GLIDER_3X3),
    ('{"board": [[0,1,0],[0,0,1],[1,1,1]]}', GLIDER_3X3),
    ('{"rows": [".o.", "..o", "ooo"]}', GLIDER_3X3),
    ('{"cells": [[true, true], [true, true]]}', world("oo/oo")),
    ('{"Grid": [[true, false], [false, false]]}', world("o./..")),
    ('[{"x": 0, "y": 0}, {"X": 1, "Y": 0}]', Grid(None, [(0, 0), (1, 0)])),
    ('{"cells": [[0, 0], [1, 0]]}', Grid(None, [(0, 0), (1, 0)])),
    ('{"width": 5.0, "height": 5.0, "cells": [[1, 2]]}', Grid("5x5", [(1, 2)])),
    ('{"size": [5, 4], "alive": [[1.0, 2e0]]}', Grid("5x4", [(1, 2)])),
    # What a file states is used.
    ("rule = B36/S23\n.o.\n..o\nooo", HIGHLIFE),
    ("A glider in B36/S23\n3 3\na,b,c\n0,1,0\n0,0,1\n1,1,1", HIGHLIFE),
    ("# Rules: HighLife\n0,1,0\n0,0,1\n1,1,1", HIGHLIFE),
    ("rule,B36/S23,\n0,1,0\n0,0,1\n1,1,1", HIGHLIFE),
    ("A glider in b36/s23\n.o.\n..o\nooo", HIGHLIFE),
    ('{"Rule": "B36/S23", "grid": [[0,1,0],[0,0,1],[1,1,1]]}', HIGHLIFE),
    ('{"config": {"RULE": "23/36"}, "grid": [[0,1,0],[0,0,1],[1,1,1]]}', HIGHLIFE),
    ("!Rule: B36/S23\n.O\n..O\nOOO", Grid(None, GLIDER, rule="B36/S23")),
    ("rule: B36/S23\nx = 3, y = 3\nbo$2bo$3o!", Grid(None, GLIDER, rule="B36/S23")),
    ("width = 3, height = 3, edges = dead\n.o.\n..o\nooo", world(".o./..o/ooo", edges="dead")),
    ('{"wrap": false, "grid": [[0,1,0],[0,0,1],[1,1,1]]}', world(".o./..o/ooo", edges="dead")),
    ("boundary: infinite\n.o.\n..o\nooo", FREE_GLIDER),
    ("rule = B3/S23:P5,3\nooo", world("...../.ooo./.....", edges="dead")),
    # Golly centres by the header's size, or else uses the top left.
    ("x = 0, y = 0, rule = B3/S23:P10,10\nbo$2bo$3o!", Grid("10x10", GLIDER, edges="dead")),
    ("x = 11, y = 3, rule = B3/S23:T10,10\nbo$2bo$3o!", Grid("10x10", GLIDER)),
    ("x = 1, y = 1, rule = B3/S23:T10,10\n2o!", Grid("10x10", [(5, 5), (6, 5)])),
    # Pasted from a forum.
    ("x = 3, y = 3, rule = B3/S23 bo$2bo$3o!", FREE_GLIDER),
    ("x=3,y=3 bo$2b o$3o!", FREE_GLIDER),
    ("Look:\n[code]x = 3, y = 3, rule = B3/S23\nbo$2bo$3o![/code]\nNice!", FREE_GLIDER),
    ("[CODE]\n#N Glider\nbo$2bo$3o!\n[/CODE]", FREE_GLIDER),
    ("```rle\nx = 3, y = 3\nbo$2bo$3o!\n```", FREE_GLIDER),
    ("Try this.\n```\n.o.\n..o\nooo\n```\n", GLIDER_3X3),
    # Liberties that Golly takes.
    ("3o2!", Grid(None, cells_of("ooo"))),
    ("x = 3, y = 3\nbo$2bo$3o 15!", FREE_GLIDER),
    ("x = 3, y = 3, rule = B3/S23,\nbo$2bo$3o!", FREE_GLIDER),
    ("x = 3, y = 3, rule = B3/S23:T3,3 ,\nbo$2bo$3o!", GLIDER_3X3),
    ("x = 3, y = 3, rule = B3/S23:T3,3, h = 0, v = 0\nbo$2bo$3o!", GLIDER_3X3),
    ("x = 3, y = 3, zoom = 2, rule = B36/S23\nbo$2bo$3o!", Grid(None, GLIDER, rule="B36/S23")),
    ("#R some words\nx = 3, y = 3\nbo$2bo$3o!", FREE_GLIDER),
    ("#R Found by Guy in 1969\nbo$2bo$3o!", FREE_GLIDER),
    ("#P -1 -1\n.*\n..*\n***", Grid(None, {(x - 1, y - 1) for x, y in GLIDER})),
    ("#D A glider\n#P 0 0\n.*\n#P 0 1\n..*\n***", FREE_GLIDER),
    ("x = 3, y = 3, rule = LifeSuper\n.A$2.A$3A!", FREE_GLIDER),
    ("x = 3, y = 3, rule = lifesuper\nDC$2BE$3A!", FREE_GLIDER),
]


@pytest.mark.parametrize(("text", "grid"), READ, ids=range(len(READ)))
def test_a_grid_is_read_as_its_writer_meant_it_with_either_line_end(text, grid):
    assert parse_pattern(text).as_board().place() == grid
    assert parse_pattern(text.replace("\n", "\r\n").encode("utf-8-sig")).as_board().place() == grid


@pytest.mark.parametrize(("text", "grid"), READ[::9], ids=range(0, len(READ), 9))
def test_the_same_readers_serve_files_text_and_games(life, store, tmp_path, text, grid):
    (tmp_path / "input").write_bytes(text.encode())
    life("new file --file input")
    life("new text --text -", stdin=text)
    assert store["file"][0].grid == store["text"][0].grid == parse_pattern(text).place()
    assert create_game(text).grid == grid


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x = 3, y = 3\nbo$2bo$", "cut off: it has no final '!', and only 2 of its 3 rows"),
        ("x = 3, y = 3\n.o.\n..o\nooo", "cut off"),
        ("[[0,1,0],[0,0,1],[1,1,1]", "not one JSON value"),
        ("grid = [[0,1,0],[0,0,1],[1,1,1]", "may be cut off"),
        ("4 8\n.....\n.***.\n.....", "size as 4x8, but its grid is 5x3. Correct"),
        ("size: 4x8\n.....\n.***.\n.....", "size as 4x8, but its grid is 5x3. Correct"),
        ('{"width": 9, "height": 9, "grid": [[0,1,0]]}', "size as 9x9, but its grid is 3x1"),
        ('// a glider\n{"cells": [[1, 2]]}', "Line 1, column 1: JSON cannot hold a comment"),
        ("[[0,1,0], /* top */\n[0,0,1]]", "Line 1, column 11: JSON cannot hold a comment"),
        ('{"a": [[0,1,0]], "b": [[1,1,1]]}', "has several: 'a', 'b'"),
        ("edges: mirror\n.o.", "'edges' as 'mirror'"),
        ("rule: B3/S23\nrule: B2/S\n.o.", "both as B3/S23 and as B2/S"),
        ("x = 2, y = 1, rule = LifeSuper\nAG!", "not plain Life"),
        ("x = 2, y = 1, rule = 345/2/4\nAB!", "multi-state"),
        ("```\n3o!\n```\nor\n```\n2o$2o!\n```", "several blocks"),
        ("A title\n\f", "not clear|not a cell"),
        ("/" * 5000, "not a cell"),
        ("x = 1500, y = 1, rule = LifeHistory " + "AC." * 500 + "!", "header is too long"),
        ("x,y,alive\n5,5,0", "expected the x and the y"),
        ("x,y\n1,\n2,\n0,\n1,", "expected the x and the y"),
        ("·*·\n···".encode("cp1252"), "not clear|not UTF-8"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_pattern(text)


@pytest.mark.parametrize(
    "text", ["aaa\naaa", "ab\nba", "a?b\nabb", "..q\n.z.", "!\n.X?", "1,,0\n1,0,0", "+~+\n~~~"]
)
def test_a_message_names_no_symbol_that_is_not_in_the_file(text):
    with pytest.raises(InputError) as raised:
        parse_pattern(text)
    assert set(re.findall("'(.)'", str(raised.value))) <= set(text)


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("x x\nx x", {"picture": world("o.o/o.o"), "table": world("oo/oo")}),
        ("  *  \n    *\n* * *", {"picture": world("..o../....o/o.o.o"), "table": GLIDER_3X3}),
        ("oo\n\noo", {"picture": world("oo/../oo"), "table": world("oo/oo")}),
        (
            "9 8\n1 0\n2 1\n0 2\n1 2\n2 2",
            {
                "coordinates": Grid(None, {(9, 8), *GLIDER}),
                "sized-coordinates": Grid("9x8", GLIDER),
            },
        ),
        (
            '{"cells": [[1, 1], [1, 1]]}',
            {"coordinates": Grid(None, [(1, 1)]), "table": world("oo/oo")},
        ),
    ],
)
def test_two_readings_are_refused_with_the_option_that_settles_it(life, store, text, readings):
    message = life("new --text -", stdin=text, code=1).stderr
    for kind, grid in readings.items():
        assert f"--read-as {kind}" in message
        life(f"new {kind} --text - --read-as {kind}", stdin=text)
        pattern = parse_pattern(text, read_as=kind)
        assert store[kind][0].grid == pattern.place()
        assert pattern.as_board().place() == grid


def test_a_refusal_shows_both_readings():
    with pytest.raises(InputError, match=r"(?s)│x x│\n│x x│.*│xx│\n│xx│"):
        parse_pattern("x x\nx x")


@pytest.mark.parametrize("text", ["!Name: mine\n.X.\n..X\nXXX", "!\n.+\n..+\n+++"])
def test_the_live_symbol_can_be_named_in_plaintext(text):
    assert parse_pattern(text, alive=text[-1]).place() == FREE_GLIDER


@pytest.mark.parametrize(
    ("spelling", "rule", "size"),
    [
        ("B2", "B2/S", None),
        ("s23", "B/S23", None),
        ("B3/23", "B3/S23", None),
        ("36/S23", "B36/S23", None),
        ("LifeHistory", "B3/S23", None),
        ("LifeSuper", "B3/S23", None),
        ("B3/S23:T30,20", "B3/S23", (30, 20)),
        ("HighLife:t30", "B36/S23", (30, 30)),
    ],
)
def test_a_rule_is_spelt_the_same_in_an_option_as_in_a_file(life, store, spelling, rule, size):
    life(f"new option --text 3o! --rule {spelling}")
    in_a_file = parse_pattern(f"x = 3, y = 1, rule = {spelling}\n3o!").place()
    assert store["option"][0].grid == in_a_file
    assert (str(in_a_file.rule), in_a_file.size) == (rule, size)


@pytest.mark.parametrize("other", ["B3/S12345", "rule = 12345/3", "rule: maze"])
def test_titles_may_give_one_rule_in_two_spellings(other):
    grid = parse_pattern(f"Rule: Maze\n{other}\n.o.\n..o\nooo").as_board().place()
    assert grid == world(".o./..o/ooo", rule="B3/S12345")


@pytest.mark.parametrize("other", ["B3/S1234", "MyRule"])
def test_titles_that_give_two_rules_are_refused(other):
    with pytest.raises(InputError, match=f"both as Maze and as {other}"):
        parse_pattern(f"Rule: Maze\nRule: {other}\n.o.")


def test_marks_are_read_when_a_title_gives_the_plain_rule_too():
    text = "rule: B3/S23\nx = 3, y = 3, rule = LifeHistory\nDC$2BE$3A!"
    assert parse_pattern(text).place() == FREE_GLIDER


def test_a_rules_suffix_gives_a_soup_its_size_and_must_agree_with_the_options(life):
    assert life.json("new --random 1 --rule B3/S23:P3,2")["population"] == 6
    assert "both as 5 and as 3" in life("new --size 5x2 --rule B3/S23:P3,2", code=1).stderr


@pytest.mark.parametrize("theirs", ["B2/S/3", "MyRule", "R2,C0,M1,S3..4,B3..4,NM"])
def test_an_option_or_a_world_overrides_a_rule_that_does_not_run(life, tmp_path, theirs):
    (tmp_path / "odd.rle").write_text(f"x = 3, y = 3, rule = {theirs}\nbo$2bo$3o!")
    assert "give --rule" in life("new --file odd.rle", code=1).stderr
    life("new --file odd.rle --rule B3/S23")
    assert life.cells() == GLIDER
    life("new --size 9x9")
    life("edit --file odd.rle --at 0,0")
    assert life.cells() == GLIDER


def test_an_option_overrides_a_grid_that_does_not_run():
    assert (
        parse_pattern("x = 3, y = 3, rule = Life:K9*,0\nbo$2bo$3o!").place(edges="open")
        == FREE_GLIDER
    )


@pytest.mark.parametrize(
    "text", ["#CXRLE Pos=0,0 Gen=1200\nx = 1, y = 1\no!", "[M2]\n#G 1200\n*$\n4 0 0 0 1"]
)
def test_the_generation_that_a_file_was_saved_at_shows_in_the_origin(life, text):
    life("new --file -", stdin=text)
    assert "generation 1200" in life("info").stdout


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        ('{"survive": [2, 3], "grid": [[0, 1, 0]]}', "not used: 'survive'"),
        ("In B36/S23:\n```\n3o!\n```", "not used: 'In B36/S23:'"),
        ("!Size: 20x20\nOOO", "The size in the comments"),
    ],
)
def test_what_a_file_may_state_and_is_not_used_is_reported(caplog, text, notice):
    parse_pattern(text)
    assert notice in caplog.text


@pytest.mark.parametrize("text", [" x \n x \n x ", ",x,\n,x,\nx,x,x", "0, 1\n1, 0", "0  1\n1  0"])
def test_a_game_prints_blanks_and_separators_so_that_they_read_the_same(text):
    assert create_game(text).render().replace(" ", "") == text.replace(" ", "")
    assert parse_pattern(create_game(text).render()).as_board().place() == create_game(text).grid


def test_a_built_in_pattern_takes_a_rules_suffix_too():
    assert builtin_pattern("glider").place(rule="B3/S23:T3,3") == GLIDER_3X3


@settings(max_examples=600)
@given(st.data())
def test_any_slip_gives_a_grid_or_our_own_error(data):
    text, read_as = data.draw(st.sampled_from(READ))[0], data.draw(st.sampled_from(READINGS))
    noise = st.text('012xo.#-,;:/\n\t "[]{}()=', max_size=3)
    for _ in range(data.draw(st.integers(0, 3))):
        start = data.draw(st.integers(0, len(text)))
        text = text[:start] + data.draw(noise) + text[start + data.draw(st.integers(0, 12)) :]
    with suppress(InputError):
        parse_pattern(text, read_as=read_as).as_board().place()


# Every style that is accepted, on any grid.


def lines(rows, symbols, between=""):
    return [between.join(symbols[cell] for cell in row) for row in rows]


def pairs(rows):
    return [(x, y) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell]


@st.composite
def pictures(draw, rows):
    typed = lines(rows, draw(st.sampled_from([".o", "0*", "01", "-X", "_@", ".#", " x", " *"])))
    return [line.rstrip() for line in typed] if any(rows[0]) and draw(st.booleans()) else typed


@st.composite
def tables(draw, rows):
    between = draw(st.sampled_from([",", ";", "\t", " ", ", "]))
    values = [".o", "01", ("0.0", "1.0"), ("FALSE", "TRUE"), ('"0"', '"1"')]
    blanks = [("", "x"), ("", "1")] if between in ",;" and len(rows[0]) > 1 else []
    values = draw(st.sampled_from(values + blanks if len(rows[0]) > 1 else values[:2]))
    typed, columns = lines(rows, values, between), range(len(rows[0]))
    labels = (
        draw(st.sampled_from([None, "pandas", "R", "R with rows"])) if len(columns) > 2 else None
    )
    if labels is None or values[0] == "":
        return typed
    names = [str(n) if labels == "pandas" else f'"V{n + 1}"' for n in columns]
    if labels == "R":
        return [between.join(names), *typed]
    numbered = [f"{n}{between}{line}" for n, line in enumerate(typed, labels != "pandas")]
    return [between.join(["" if between != "\t" else '""', *names]), *numbered]


@st.composite
def typed_grids(draw):
    width = draw(st.integers(1, 6))
    row = st.lists(st.integers(0, 1), min_size=width, max_size=width)
    rows = draw(st.lists(row, min_size=1, max_size=6))
    kind = draw(st.sampled_from(["picture", "table", "matrix", "coordinates"]))
    if kind == "matrix":
        matrix = draw(
            st.sampled_from([rows, [list(map(bool, row)) for row in rows], lines(rows, ".o")])
        )
        return json.dumps(draw(st.sampled_from([matrix, {"grid": matrix}])), indent=1), rows
    heading = draw(
        st.sampled_from([[], ["Generation 1:"], ["Game of Life", ""], ["rule = B3/S23"]])
    )
    if kind == "coordinates":
        between, cells = draw(st.sampled_from(" ,;\t")), draw(st.permutations(pairs(rows)))
        is_plain = any(n > 1 for cell in cells for n in cell) and draw(st.booleans())
        body = [f"{x}{between}{y}" for x, y in ([] if is_plain else [("x", "y")]) + cells]
    else:
        sides = draw(st.permutations([str(width), str(len(rows))]))
        if width * len(rows) > 2:
            heading = heading + draw(
                st.sampled_from([[], [" ".join(sides)], sides, ["x".join(sides)]])
            )
        body = draw(pictures(rows) if kind == "picture" else tables(rows))
    return draw(st.sampled_from(["\n", "\r\n"])).join(
        [*heading, *body, *draw(st.sampled_from([[], [""]]))]
    ), rows


@settings(max_examples=800)
@given(typed_grids())
def test_any_grid_in_any_style_gives_its_own_cells_or_a_refusal_and_never_other_cells(typed):
    text, rows = typed
    with suppress(InputError):
        assert set(parse_pattern(text).as_board().place()) == set(pairs(rows)), text
