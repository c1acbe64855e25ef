"""Options that are repeated or unknown, or have a bad value."""

import re

import pytest
from internals import application
from typer.main import get_command

SINGLE_OPTIONS = {
    name: [
        option.opts
        for option in command.params
        if option.param_type_name == "option" and not (option.is_flag or option.multiple)
    ]
    for name, command in get_command(application()).commands.items()
}


@pytest.mark.parametrize("command", [name for name, own in SINGLE_OPTIONS.items() if own])
def test_an_option_with_one_value_is_refused_a_second_time_by_any_name(life, db, command):
    for names in SINGLE_OPTIONS[command]:
        said = life(f"{command} {names[0]}=1 {names[-1]} 2", code=2).stderr
        assert f"{max(names, key=len)} may be given only once" in said
    assert not db.exists()


@pytest.mark.parametrize(
    "line", ["--db a.db --db b.db new", "--db a.db new --db b.db", "new --db a.db --db b.db"]
)
def test_two_stores_are_refused_wherever_they_stand(life, tmp_path, line):
    assert "--db may be given only once" in life(line, code=2).stderr
    assert not list(tmp_path.glob("*.db"))


@pytest.mark.parametrize("option", ["--pattern", "--file", "--text"])
@pytest.mark.parametrize("command", ["new", "edit", "fork a b", "identify", "census"])
def test_a_second_pattern_points_to_stamps_where_there_are_any(life, command, option):
    said = life(f"{command} {option} glider {option} block", code=2).stderr
    assert f"{option} may be given only once" in said
    assert ("--stamp" in said) == (command not in ("identify", "census"))


def test_lists_and_flags_may_be_repeated_and_a_value_is_no_option(life):
    life("new --stamp block --stamp 'block at=5,5' --json --json")
    life("edit --set -3,4 --set -4,4")
    life("new --size 4x1 --text --oo")
    life("new --pattern --pattern", code=1)
    assert len(life.cells("world-1")) == 10


@pytest.mark.parametrize("line", ["8,6 --jsno", "--jsno 8,6", "-3,4 --jsno", "8,6 w --jsno=1"])
def test_why_names_an_unknown_option(life, line):
    life("new w")
    said = life(f"why {line}", code=2).stderr
    assert "No such option" in said
    assert "--jsno" in said


def test_why_tells_negative_cells_and_odd_names_from_options(life):
    life("new --text o --edges open --at -3,-4 -- -w")
    for line in "-3,-4", "-g 0 -3,-4", "-3,-4 -g0", "-- -3,-4 -w":
        assert "-3,-4 is alive" in life(f"why {line}").stdout
    assert "No such option" in life("why -3,-4 -w", code=2).stderr


@pytest.mark.parametrize(
    ("line", "choices"),
    [
        ("new --edges", "wrap, dead, open, cylinder, klein, cross, sphere"),
        ("interactive --edges", "wrap, dead, open, cylinder, klein, cross, sphere"),
        ("new --read-as", "picture, table, coordinates, sized-coordinates, row-col"),
        ("show --format", "text, rle, mc, cells, json, png, apgcode"),
        ("heatmap --count", "alive, changes"),
    ],
)
def test_a_bad_choice_is_answered_with_the_good_ones(life, line, choices):
    said = life(f"{line} x", code=2).stderr
    assert f"Invalid value for '{line.split()[1]}': 'x' is not one of {choices}.\n" in said


@pytest.mark.parametrize("line", ["new --seed", "new --random", "evolve --steps", "replay --fps"])
@pytest.mark.parametrize("value", ["x", ""])
def test_what_is_no_number_is_quoted_beside_what_was_expected(life, line, value):
    assert re.search(f": expected a .* '{value}'", life(f"{line} '{value}'", code=2).stderr)


def test_a_choice_may_be_in_capitals(life):
    life("new --size 4x4 --edges DEAD")
    assert life.json("info")["edges"] == "dead"


@pytest.mark.parametrize(
    "line",
    [
        *(f"{name} --output" for name in ("show", "replay", "diff", "dump", "heatmap", "blame")),
        *("survey s --output", "survey s --starts", "new --file", "new --db", "--db"),
    ],
)
def test_an_empty_name_of_a_file_is_named_as_the_cause(life, line):
    said = life(f"{line} ''", code=2).stderr
    assert f"{line.split()[-1]} needs the name of a file, but it is empty." in said
