"""MCell, dbLife, XLife and the Life 1.0x family, and files that are cut off or of other formats."""

import re

import pytest
from reference import GLIDER, cells_of

from lifestore import Grid, InputError, LimitError, Pattern, parse_pattern, render

PAIRS = "1 0\n2 1\n0 2\n1 2\n2 2"


def glider(x=0, y=0, size=None, **world):
    return Grid(size, [(x + dx, y + dy) for dx, dy in GLIDER], **world)


def mcell(*lines, cells=".A$..A$3A"):
    return "\n".join(["#MCell 4.20", *lines, f"#L {cells}"])


READ = [
    ("! a ship\n5k5h@!\n.O\n..O\nOOO", glider()),
    ("5k5h@!\n.O\n2.O\n3O", glider()),
    ("! counts alone\n.O\n2.O\n3O", glider()),
    ("! gaps\n@!\n12.2O\n\n.\nO", Grid(None, [(12, 0), (13, 0), (0, 3)])),
    ("! a digit as the live symbol\n.1\n..1\n111", glider()),
    ("! an at sign as the live symbol\n@\n@@", Grid(None, cells_of("o/oo"))),
    (f"#Life 1.05\n#N\n{PAIRS}", glider()),
    (f"#Life 1.03\n#R 23/36\n{PAIRS}", glider(rule="B36/S23")),
    ("#Life 1.02\n#P -4 2\n.*\n..*\n***", glider(-4, 2)),
    ("#Life 1.06\n#P 0 0\n.*\n..*\n***", glider()),
    ("#Life 1.05\n#P 1 0\n*\n.*\n#P 9 9\n0 2\n1 2\n2 2", glider()),
    ("#Life 1.05\n.*\n..*\n***\n\x1a", glider()),
    (f"#A\n{PAIRS}", glider()),
    (f"#C a ship\n#R\n{PAIRS}", glider()),
    (f"#R -7 3\n{PAIRS}", glider(-7, 3)),
    ("#P\n.*\n..*\n***", glider()),
    ("#U 23/36\n#P\n#C a ship\n.*\n..*\n#R 0 2\n0 0\n1 0\n#A\n2 2", glider(rule="B36/S23")),
    (mcell("#GAME Life", "#RULE 23/3", "#BOARD 20x20", "#WRAP 1"), glider(9, 9, "20x20")),
    (mcell("#RULE 23/36", "#BOARD 9x4"), glider(3, 1, "9x4", edges="dead", rule="B36/S23")),
    (mcell("#BOARD 3x3", "#WRAP 0"), glider(0, 0, "3x3", edges="dead")),
    (mcell("#BOARD 9x9", "#WRAP 1", cells="$2.A"), Grid("9x9", [(6, 5)])),
    (mcell("#BOARD 5x4", "#WRAP 1", cells=""), Grid("5x4")),
    (mcell("#SPEED 20", "#CCOLORS 9", "#PALETTE 8 colors", "#WRAP 1"), glider()),
    (mcell("#RULE 23/", "#RULE 36"), glider(rule="B36/S23")),
    (mcell("#GAME Generations", "#RULE 23/36/2"), glider(rule="B36/S23")),
    (mcell("#GAME Rules table", "#GOLLY B2/S34H", "#RULE 1,0,0"), glider(rule="B2/S34H")),
]


@pytest.mark.parametrize(("text", "grid"), READ, ids=range(len(READ)))
def test_an_older_file_gives_its_cells_and_its_world(caplog, text, grid):
    assert parse_pattern(text).place() == grid
    assert caplog.messages == []


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        (mcell("#GAME Life", cells=".B$..aC$A2X"), "colours of this pattern are dropped"),
        (mcell("#CCOLORS 9", cells=".B$..C$3A"), "colours of this pattern are dropped"),
        (mcell("#DIV #NOISE,act=1"), "not used: #DIV."),
        ("#P\n.*\n\n..*\n***", "empty line between two rows is skipped"),
    ],
)
def test_what_is_left_out_of_an_older_file_gets_a_notice(caplog, text, notice):
    assert parse_pattern(text).place() == glider()
    assert notice in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        mcell("#N Ship", "#D It flies."),
        f"#N Ship\n#C It flies.\n#A\n{PAIRS}",
        "!Name: Ship\n! It flies.\n1k@!\n3O",
    ],
)
def test_an_older_file_keeps_its_name_and_comments(text):
    origin = parse_pattern(text).origin
    assert (origin.name, origin.comments) == ("Ship", ("It flies.",))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (mcell("#GAME Vote for Life", "#RULE 56789"), "game 'Vote for Life'"),
        (mcell("#GAME Generations", "#RULE 345/2/4", cells="ABC"), "(Generations)"),
        (mcell("#GAME Larger than Life", "#RULE R5,C0,M1,S34..58,B34..45,NM"), "Larger than Life"),
        (mcell("#GAME Rules table", "#GOLLY WireWorld", cells="ABC"), "'WireWorld'"),
        (mcell("#BOARD wide"), "#BOARD as 'wide'"),
        (mcell("#BOARD 9x9", "#WRAP 2"), "#WRAP as '2'"),
        (mcell("#BOARD 2x2"), "does not fit"),
        (mcell(cells=".A$.?A"), "Line 2, column 8: '?'"),
        (mcell(cells=".A$3"), "Line 2, column 7: a count with no"),
        (mcell(cells=".A$\n..A$3A"), "Line 3, column 1: expected a keyword"),
        (mcell("#LA$A"), "Line 2, column 1: expected a keyword"),
        ("! a ship\n.O\n2.Q\n3O", "Line 3, column 3: 'Q' is not a cell"),
        ("! a ship\n.O\n..O\nO0O", "Line 4, column 2: '0' is not a cell"),
        ("! a ship\n2O\n5j@!\n2O", "Line 3, column 1"),
        ("#Life 1.05\n1 0\n2\n0 2", "Line 3, column 1: expected a position"),
        ("#P\n**\n#I glider 10 5", "Line 3, column 1: XLife's named parts"),
        ("#B block\n#P\n**\n**\n#E", "Line 1, column 1: XLife's named parts"),
        ("#N Two guns\n#I gun 0 0\n#I gun 40 0", "Line 2, column 1: XLife's named parts"),
        ("#Life 1.05\n**\n\x1a\n**", "Line 3, column 1"),
    ],
)
def test_an_older_file_that_cannot_be_run_is_refused_by_its_cause(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_pattern(text).place()


@pytest.mark.parametrize("rule", ["B03/S23", "34678/0123478"])
def test_mcell_holds_the_true_cells_under_b0(rule):
    pattern = parse_pattern(mcell(f"#RULE {rule}", "#BOARD 8x6", "#WRAP 1"))
    assert pattern.place() == glider(3, 2, "8x6", rule=rule)


@pytest.mark.parametrize("text", ["!\n999999999999O", mcell(cells="999999999999A")])
def test_a_huge_count_is_refused_before_it_is_built(text):
    with pytest.raises(LimitError):
        parse_pattern(text)


def test_a_cut_macrocell_file_is_refused_unless_what_is_left_is_a_whole_file():
    text = render(Pattern.random("40x40", seed=1).place(edges="open", at=(-20, -20)), "mc")
    for end in range(len("[M2]"), len(text) - 1):
        try:
            parse_pattern(text[:end])
        except InputError:
            continue
        last_line = text[:end].splitlines()[-1]
        is_whole_header = last_line == "#R B3/S23" and text[end - 1] == "\n"
        is_whole_node = last_line[0].isdigit() and last_line in text.splitlines()
        assert is_whole_header or is_whole_node


def test_a_macrocell_file_whose_last_number_may_have_lost_a_digit_is_refused():
    lines = ["[M2]", "*$", "4 1 0 0 0", "5 2 0 0 0"]
    for first in 4, 9, 14, 19:
        lines += ["*$"] * 4 + [f"4 {first} {first + 1} {first + 2} {first + 3}"]
    lines += ["5 8 13 18 23", *["*$"] * 4, "4 25 26 27 28", "5 29 0 0 0", "6 3 24 30 30"]
    whole = "\n".join(lines)
    assert parse_pattern(whole).population == 25
    with pytest.raises(InputError, match="inside its last number"):
        parse_pattern(whole[:-1])  # Node 3 would do as well as node 30.


def test_a_macrocell_file_of_only_a_header_is_empty_with_a_notice(caplog):
    assert parse_pattern("[M2] (golly 3.3)\n#R B3/S23\n").place() == Grid()
    assert "unless it is cut off" in caplog.text


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ('<?xml version="1.0"?>\n<grid>\n<row>010</row>\n</grid>', "XML"),
        ('<cells><cell x="1" y="0"/></cells>', "XML"),
        ("<!DOCTYPE html>\n<html><body>.o.</body></html>", "HTML"),
        ("---\nname: glider\nwidth: 3", "YAML"),
        ("grid:\n  - .o.\n  - ..o\n  - ooo", "YAML"),
        ("cells:\n- x: 1\n  y: 0\n- x: 2\n  y: 1", "YAML"),
        ("cells:\n- - 1\n  - 0\n- - 2\n  - 1", "YAML"),
        ("world:\n  width: 3\n  rows: ['.o.', '..o']", "YAML"),
        ('[world]\nrows = [".o.", "..o", "ooo"]', "TOML"),
        ("[[cells]]\nx = 1\ny = 0", "TOML"),
        ('grid = """\n.o.\n..o\nooo\n"""\nname = "glider"', "TOML"),
    ],
)
def test_a_format_that_is_not_read_is_named_beside_those_that_are(text, format):
    with pytest.raises(InputError, match=f"looks like {format}, which is not read.*CSV.*RLE"):
        parse_pattern(text)


def test_a_files_ending_names_a_format_that_is_not_read():
    with pytest.raises(InputError, match="YAML"):
        parse_pattern("glider: yes", name="world.yml")


@pytest.mark.parametrize("text", ["#Life 1.06/0 0/4 0", "#MCell 4.20/#L 3A"])
def test_a_file_typed_on_one_line_is_refused_and_is_not_an_empty_world(text):
    with pytest.raises(InputError, match="in place of its line ends"):
        parse_pattern(text)
