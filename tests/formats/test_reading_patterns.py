import gzip
import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import GLIDER, cells_of

from lifestore import Grid, InputError, LimitError, Pattern, parse_pattern, read_pattern

GLIDERS = {
    "picture": ".o.\n..o\nooo\n",
    "rle": "#N Glider\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n",
    "cells": "!Name: Glider\n.O\n..O\nOOO\n",
    "life 1.05": "#Life 1.05\n#D Glider\n#N\n#P 0 0\n.*\n..*\n***\n",
    "life 1.06": "#Life 1.06\n2 2\n1 0\n2 1\n0 2\n1 2\n",
    "life 1.03": "#Life 1.03\n1 0\n2 1\n0 2\n1 2\n2 2\n",
    "xlife": "#N Glider\n#P\n.*\n..*\n***\n",
    "dblife": "! a ship\n5k5h@!\n.O\n2.O\n3O\n",
    "mcell": "#MCell 4.20\n#GAME Life\n#RULE 23/3\n#L .A$..A\n#L $3A\n",
    "pbm": "P1\n3 3\n0 1 0\n0 0 1\n1 1 1\n",
    "macrocell": "[M2]\n$$$$$$$.*$\n..*$***$\n4 0 1 0 2\n",
    "json": '{"cells": [[1, 0], [2, 1], [0, 2], [1, 2], [2, 2]]}\n',
}
SYMBOL_PAIRS = "*0", "O.", "*.", "#.", "X.", "x-", "10"
SAVED_AS = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "powershell": lambda text: text.encode("utf-16"),
    "dos": lambda text: text.replace("\n", "\r\n").encode() + b"\x1a\x1a\0",
    "gzip": lambda text: gzip.compress(text.encode()),
    "indented": lambda text: ("\n" + re.sub("(?m)^(.+)$", r"  \1 ", text) + "\n").encode(),
}


def cells(text, **options):
    return set(parse_pattern(text).place(**options))


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("format", GLIDERS)
def test_every_format_is_told_by_its_content_however_it_was_saved(tmp_path, format, saved):
    (tmp_path / "file").write_bytes(SAVED_AS[saved](GLIDERS[format]))
    assert set(read_pattern(tmp_path / "file").place()) == GLIDER


@pytest.mark.parametrize(
    "text",
    [
        *(".o./..o/ooo".translate(str.maketrans("o.", pair)) for pair in SYMBOL_PAIRS),
        ".O.\n..o\nOoO",
        "0 1 0\n0 0 1\n1 1 1",
        "0,1,0\n0,0,1\n1,1,1",
        "0; 1; 0;\n0; 0; 1;\n1; 1; 1;",
        "0\t1\t0\n0\t0\t1\n1\t1\t1",
        '"0","1","0"\n"0","0","1"\n"1","1","1"',
        "0.000e+00 1.000e+00 0.000e+00\n0.0 0.0 1.0\n1.0 1.0 1.0",
        "FALSE,TRUE,FALSE\nFALSE,FALSE,TRUE\nTRUE,TRUE,TRUE",
        "My glider,,,\n,,,\n,0,1,0\n,0,0,1\n,1,1,1\n,,,",
        "Glider in B3/S23!\n\n.o.\n..o\nooo",
        "# Exported: 2024-01-31 12:00:00\n0E+00,1E+00,0E+00\n0,0,1\n1,1,1",
        "Toad\n.o.\n..o\nooo",
        "# a glider\n.#.\n..#\n###",
        ".o.\n\n..o\n\nooo",
        ".o. / ..o / ooo",
    ],
)
def test_a_picture_is_a_world_of_its_own_size_however_it_is_typed(text):
    assert parse_pattern(text).as_board().place() == Grid("3x3", GLIDER)


@pytest.mark.parametrize(
    ("text", "population"), [("***", 3), ("oo/oo", 4), ("000", 0), ("..", 0), ("###\n...", 3)]
)
def test_a_picture_may_be_all_alive_or_all_dead(text, population):
    assert len(cells(text)) == population


@pytest.mark.parametrize(("text", "alive"), [("0./..", "0"), ("O*/**", "o"), ("ab/bb", "a")])
def test_where_symbols_are_ambiguous_the_live_one_has_to_be_named(text, alive):
    with pytest.raises(InputError):
        parse_pattern(text)
    assert parse_pattern(text, alive=alive).place().cells == [(0, 0)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("...\n..\n...", "Line 2, column 3: row 2 has 2 cells"),
        ("....\n...\n...", "Line 1, column 4: row 1 has 4 cells"),
        (".p.\n..o\nooo", "Line 1, column 2: 'p' is not a cell"),
        (".ab..\n..o..\nooo..", "Line 1, column 2: 'a' is not a cell"),
        ("NaN,1,0\n0,0,1", "Line 1, column 1: 'NaN' is not a cell"),
        ("0pl0k\n00*00", "Line 1, column 2: 'p' is not a cell"),
        ("ooo/0*0/000", "Line 1, column 1: 'o' is not a cell"),
        ("000 0*0 000", "only some cells are separated"),
        ("0 1, 1 0", "only some cells are separated"),
        ("!Name: a\n O\n  O\nOOO", "Line 3, column 3: the rows do not line up"),
        ("#Life 1.05\n *\n**", "Line 3, column 1: the rows do not line up"),
        ("x = 3, y = 1\n3B!", "'B' is not RLE"),
        ("oob\n..o", "Line 1, column 3: 'b' is not a cell"),
        ("0, 1, 0\n0, 2, 1", "Line 2, column 4: '2' is not a cell"),
        ("0*0/0o0/***", "Line 1, column 6: 'o' is not a cell"),
        ("1,,0\n1,0,0", "Line 1, column 4: a blank is not a cell"),
        (".o\no.\n\n..", "Line 3, column 1: an empty line"),
        ("0.\n..", "not clear whether '.' or '0' is alive"),
        ("x = 3, y = 1\no?o!", "Line 2, column 2: '?' is not RLE"),
        ("x = 3, y = 1\n#C remark\no 0o!", "Line 3, column 3: a count cannot be 0"),
        ("x = 3, y = 1\n2o3", "Line 2, column 3: a count with no"),
        ("x = three\n3o!", "Line 1, column 1: the header"),
        ("x = 2, y = 1\nAB!", "Line 2, column 2: 'B' is not RLE"),
        ("x = 2, y = 1, rule = LifeHistory\nAF!", "state F"),
        ("!Name: a\n.O\n.Q", "Line 3, column 2: 'Q' is not a cell"),
        ("#Life 1.06\n1 2\n3", "Line 3, column 1: expected a position"),
        ("[M2]\n*$\n4 0 0 0 2", "Line 3, column 1: a node must be made of earlier nodes"),
        ('{"cells": [[1, 2]', "Line 1, column 18"),
        ('{"cells": [[1, 2.5]]}', "not a cell"),
        (" \n", "It is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0", "It is a damaged PNG image"),
        (b"\x7fELF\2\1\1\0", "It is binary"),
        (gzip.compress(b"3o!", mtime=0)[:-9], "damaged gzip"),
    ],
)
def test_a_malformed_file_is_refused_with_the_place_and_the_cause(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_pattern(text)


@pytest.mark.parametrize(
    ("text", "picture"),
    [
        ("o3$o!", "o/././o"),
        ("2o$2o!", "oo/oo"),
        ("2o$2o", "oo/oo"),
        ("x = 0, y = 0\n2o$2o! and a remark, with o and $", "oo/oo"),
        ("X=1,Y=1,RULE=life\n\n2O B O $ 1\n1o!", "oo.o/ooooooooooo"),
        ("A title\nx = 3, y = 1\n.Axyz!", ".oooo"),
        ("x = 6, y = 1, rule = LifeHistory\nABCDE!", "o.o.o"),
        ("!\n\n.O\n\n*\n", "./.o/./o"),
    ],
)
def test_real_files_take_liberties(text, picture):
    assert cells(text) == cells_of(picture)


@pytest.mark.parametrize("rule", ["LifeHistory", "LifeSuper"])
@pytest.mark.parametrize("state", range(6))
@pytest.mark.parametrize(
    "form",
    [
        "#C ABCDE\nx = 2, y = 1, rule = {rule}\nA{letter}! BCDE",
        "[M2]\n#R {rule}\n1 1 {state} 0 0\n1 0 0 0 0\n2 1 2 2 2",
    ],
)
def test_marks_are_dropped_with_one_notice(caplog, form, state, rule):
    pattern = parse_pattern(form.format(rule=rule, state=state, letter=".ABCDE"[state]))
    assert pattern.population == 1 + state % 2
    notices = [message.partition(":")[0] for message in caplog.messages]
    assert notices == ([f"The marks of this {rule} pattern are dropped"] if state > 1 else [])


def test_rows_that_stop_short_are_plaintext_only_in_a_cells_file():
    assert set(parse_pattern(".O\n..O\nOOO", name="a.cells").place()) == GLIDER


def test_a_file_keeps_its_name_author_and_comments_without_control_characters():
    origin = parse_pattern("#N Bl\x1b[2Jock\n#O Ann\n#C one\n#C two\n2o$2o!").origin
    assert (origin.name, origin.author, origin.comments) == ("Bl [2Jock", "Ann", ("one", "two"))


@pytest.mark.parametrize(
    ("text", "grid"),
    [
        ("#CXRLE Pos=-5,7\nx = 1, y = 1\no!", Grid(None, [(-5, 7)])),
        ("#r 23/36\nx = 1, y = 1\no!", Grid(None, [(0, 0)], rule="B36/S23")),
        ("#R -3 4\nx = 1, y = 1\n#R B36/S23\no!", Grid(None, [(0, 0)], rule="B36/S23")),
        ("#Life 1.06\n#R23/36\n0 0", Grid(None, [(0, 0)], rule="B36/S23")),
        ("#r 23/36\nx = 1, y = 1, rule = B2/S\no!", Grid(None, [(0, 0)], rule="B2/S")),
        ("x = 3, y = 1, rule = B3/S23:T30,20\no!", Grid("30x20", [(14, 10)])),
        ("x = 1, y = 1, rule = B3/S23:p8\no!", Grid("8x8", [(4, 4)], edges="dead")),
        ("#CXRLE Pos=-3,-2\nx = 1, y = 1, rule = Life:T7,5\no!", Grid("7x5", [(0, 0)])),
        (
            "#Life 1.05\n#R 23/36\n#P -2 -1\n*\n#P 5 5\n.*",
            Grid(None, [(-2, -1), (6, 5)], rule="23/36"),
        ),
        ("[M2]\n#R B2/S\n*$\n4 0 0 0 1\n5 2 0 0 0", Grid(None, [(-8, -7)], rule="B2/S")),
    ],
)
def test_a_files_rule_grid_and_position_are_honoured(text, grid):
    assert parse_pattern(text).place() == grid


@pytest.mark.parametrize(("suffix", "kind"), [("S4,5", "square"), ("T0,5", "half")])
def test_an_unsupported_grid_is_refused_by_name(suffix, kind):
    with pytest.raises(InputError, match=kind):
        parse_pattern(f"x = 1, y = 1, rule = B3/S23:{suffix}\no!").place()


def test_a_pattern_is_centred_in_a_larger_world_unless_it_is_placed():
    assert cells("3o!", size="10x5") == {(4, 2), (5, 2), (6, 2)}
    assert cells("3o!", size="10x5", at=(7, 0)) == {(7, 0), (8, 0), (9, 0)}
    assert cells("3o!", at="-1,-65") == {(-1, -65), (0, -65), (1, -65)}


def test_options_override_the_file():
    pattern = parse_pattern("x = 1, y = 1, rule = B2/S:T1,1\no!")
    assert pattern.place("3x3", edges="dead", rule="Life") == Grid("3x3", [(1, 1)], edges="dead")
    assert pattern.place(edges="open") == Grid(None, [(0, 0)], rule="B2/S")


@pytest.mark.parametrize("options", [{"size": "4x4"}, {"size": "8x4", "at": (3, 0)}])
def test_a_pattern_that_does_not_fit_is_refused_with_both_sizes(options):
    with pytest.raises(InputError, match=f"6x1.*{options['size']}"):
        cells("6o!", **options)


def test_a_soup_depends_only_on_its_size_density_and_seed():
    assert set(Pattern.random("8x2", 0.5, seed=1).place()) == cells_of("..o.oo.o/.o..o.oo")
    assert Pattern.random("70x3", 1).population == 210
    assert Pattern.random("70x3", 0).population == 0


def test_a_sparse_pattern_19_million_cells_wide_loads():
    assert cells("o19173285bo!") == {(0, 0), (19173286, 0)}


def macrocell_of_full_squares(level):
    nodes = [f"{n} {n - 3} {n - 3} {n - 3} {n - 3}" for n in range(4, level + 1)]
    return "\n".join(["[M2]", "********$" * 8, *nodes])


@pytest.mark.parametrize(
    "make",
    [
        lambda: parse_pattern("999999999999o!"),
        lambda: parse_pattern("9" * 5000 + "bo!"),
        lambda: parse_pattern("60000000o64$" * 60 + "!"),
        lambda: parse_pattern(macrocell_of_full_squares(63)),
        lambda: parse_pattern(gzip.compress(b" " * 10**7) * 1000),
        lambda: parse_pattern("o\n" * 11_000_000),
        lambda: Pattern.random("1000000x1000000"),
    ],
)
def test_a_pattern_past_the_limits_is_refused_before_it_is_built(make):
    with pytest.raises(LimitError, match="limit"):
        make()


@settings(max_examples=600)
@given(st.data())
def test_any_bytes_give_a_pattern_or_our_own_error(data):
    sample = data.draw(st.sampled_from([*GLIDERS.values(), "0,1;0\n1\t0", ""])).encode()
    noise = st.binary(max_size=4) | st.text('019bo$!.*#-,:/\n "TPx=[]{}', max_size=6).map(
        str.encode
    )
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(sample)))
        sample = sample[:start] + data.draw(noise) + sample[start + data.draw(st.integers(0, 3)) :]
    with suppress(InputError):
        pattern = parse_pattern(sample)
        assert pattern.place().population == pattern.population


@pytest.mark.parametrize(
    "text",
    [
        "#C Not [code]3o![/code]\nx = 3, y = 3\nbo$2bo$3o!",
        "!Name: not [code]OOO[/code]\n.O.\n..O\nOOO",
        "bo$2bo$3o!\n#C Not ```\n#C 3o! ```",
        "[code]bo$2bo$3o!\n#C A glider[/code]",
    ],
)
def test_a_comment_opens_no_block_of_code(text):
    assert parse_pattern(text).place().cells == parse_pattern("bo$2bo$3o!").place().cells
