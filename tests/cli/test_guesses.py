"""Wrong guesses, and the command that is offered in their place."""

import re
import subprocess

import pytest
from internals import named_rules


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("new 10x10", "new --size 10x10"),
        ("new 10x10 --pattern glider", "new --size 10x10 --pattern glider"),
        ("new 20 10", "new --size 20x10"),
        ("new --size 20 10", "new --size 20x10"),
        ("new w 10x10", "new w --size 10x10"),
        ("new --width 10", "new --size 10x10"),
        ("new --height=8 --width=10", "new --size 10x8"),
        ("new --size 9x9 --density .3", "new --size 9x9 --random .3"),
        ("new --state glider", "new --pattern glider"),
        ("new --state .o./ooo", "new --text .o./ooo"),
        ("new --state gun.rle", "new --file gun.rle"),
        ("evolve p 5", "evolve p --steps 5"),
        ("evolve --step 5", "evolve --steps 5"),
        ("replay --steps 5", "replay --step 5"),
        ("show --generation 3", "show --gen 3"),
        ("show p 3", "show p --gen 3"),
        ("edit glider --sett -1,1", "edit glider --set -1,1"),
        ("why p 2,2", "why 2,2 p"),
        ("why p@0 -2,2 --json", "why -2,2 p@0 --json"),
        ("why 2 2", "why 2,2"),
        ("why p --gen 0 -2, 3", "why -2,3 p --gen 0"),
        ("blame p 2 2", "blame p 2,2"),
        ("plot", "stats"),
        ("checkout p", "use p"),
        ("new p --force", "new p --replace"),
        ("rules", "help rules"),
        ("history p", "log p"),
        ("print", "show"),
        ("create", "new"),
        ("shwo", "show"),
        ("find p glider --all", "find glider p --all"),
        ("diff --generation 3", "diff 3"),
        ("diff --gen 3 p --json", "diff p 3 --json"),
        ("diff --from 0 --to 3", "diff 0 3"),
        ("diff p --to=3 --from=1", "diff p 1 3"),
        ("diff --to 3", "diff 0 3"),
        ("diff --from 2", "diff 2 latest"),
        ("diff p@1 --to 3", "diff p 1 3"),
        ("diff 0..3", "diff 0 3"),
        ("diff p@0..1e3", "diff p 0 1e3"),
        ("diff 3 --jsn", "diff 3 --json"),
        ("replay p 0 3", "replay p --from 0 --to 3"),
        ("replay 0..3 --fps 5", "replay --from 0 --to 3 --fps 5"),
        ("replay p --gen 3", "replay p --from 3"),
        ("stats p 0 3", "stats p --from 0 --to 3"),
        ("heatmap p 0..3", "heatmap p --from 0 --to 3"),
        ("find glider p 0 3", "find glider p --from 0 --to 3"),
        ("diff p answer.txt --gen 3", None),
        ("diff --gen 3 --to 5", None),
        ("diff 3 1.5", None),
        ("replay p 0 3 5", None),
        ("show 0..3", None),
        ("show --region everywhere", None),
        ("reticulate", None),
    ],
)
def test_wrong_usage_gets_the_command_that_was_meant_or_none(life, typed, meant):
    life("new p --pattern acorn")
    said = life(typed, code=2).stderr
    assert re.findall("Did you mean (.*)", said) == ([f"`life {meant}`?"] if meant else [])
    assert "Possible options" not in said
    assert len(life.json("list")) == 1


@pytest.mark.parametrize("command", ["identify", "census"])
def test_a_pattern_in_place_of_a_world_is_pointed_to_its_option(life, command):
    assert f"`life {command} --pattern glider`" in life(f"{command} glider", code=1).stderr
    assert "--pattern" not in life(f"{command} nothing-known", code=1).stderr


@pytest.mark.parametrize("line", ["new --pattern 'glider gun'", "new --stamp glider-gun"])
def test_the_glider_gun_is_not_taken_for_a_glider(life, line):
    assert "Did you mean 'gosper-gun'?" in life(line, code=1).stderr


@pytest.mark.parametrize("place", ["3", "p@3"])
@pytest.mark.parametrize(("command", "code"), [("checkout", 2), ("use", 1)])
def test_checking_out_a_generation_is_pointed_to_show_and_fork(life, command, code, place):
    life("new p")
    life("evolve --steps 5")
    said = life(f"{command} {place}", code=code).stderr
    show, fork = re.findall("`life ((?:show|fork).*?)`", said)
    assert life.json(show)["generation"] == life.json(fork)["generation"] == 3


@pytest.mark.parametrize("world", ["", "--size 9x9 --edges dead", "--rule B3/S23:T9+2,9"])
def test_a_fork_under_another_rule_gets_the_command_that_does_it(life, world):
    life(f"new p --pattern glider {world}")
    life("evolve --steps 5")
    said = life("fork p@3 twin --rule highlife", code=2).stderr
    assert "life new --stamp NAME@GEN --rule" in said
    life(re.search("Did you mean `life (.*)`", said)[1])
    changes = {"world": "twin", "generation": 0, "rule": "B36/S23"}
    assert life.json("show twin") == life.json("show p@3") | changes


@pytest.mark.parametrize(("line", "code"), [("load ''", 1), ("replay --from ''", 2)])
def test_an_empty_word_is_refused_as_empty(life, line, code):
    life("new p")
    assert "is empty" in life(line, code=code).stderr


@pytest.mark.parametrize("world", ["--stamp 'block at=90000,0'", "--size 90000x90000"])
def test_a_survey_of_edits_to_a_huge_world_gets_the_commands_that_cut_out_a_part(life, world):
    life(f"new huge --stamp 'block at=1,1' {world}")
    said = life("survey s --edits huge", code=1).stderr
    for line in re.findall("`life (.*?)`", said):
        life(line.replace("X,Y,WxH", "0,0,4x4"))
    assert life.json("show")["population"] == 4
    assert "nearer" in life("survey s --edits @0 --region 90000,0,1x1", code=1).stderr


def test_help_lists_the_named_rules(life):
    rows = dict(re.findall(r"(?m)^(\S.*?)  +(\S+)$", life("help rules").stdout))
    assert rows == named_rules()
    assert "help rules" in life("help").stdout


def test_the_help_of_new_has_the_options_of_a_first_day_apart(life):
    sections = life("new --help").stdout.split("More options")
    first, more = (set(re.findall(r"(?m)^  (?:-\w, )?(--[\w-]+)", each)) for each in sections)
    assert {"--size", "--pattern", "--text", "--random"} <= first
    assert {"--soup", "--symmetry", "--read-as"} <= more
    assert not first & more


def test_identify_says_what_its_measures_are(life):
    rows = dict(re.findall(r"(?m)^(.+?)  +(.*)", life("identify --pattern glider").stdout))
    assert "turned or flipped" in rows["Mod"]
    assert "births and deaths" in rows["Heat"]
    assert "runs the same" in rows["From rule"]


def test_an_option_that_stands_in_for_another_comes_with_its_meaning(life):
    assert "only every Nth generation" in life("stats --steps 5", code=2).stderr


def test_new_says_that_it_left_its_input_and_neither_waits_for_it_nor_takes_it(spawn, tmp_path):
    idle = spawn("new", stdin=subprocess.PIPE)
    assert "--file -" in idle.stderr.read()
    (tmp_path / "script").write_text("echo next\n")
    with (tmp_path / "script").open() as script:
        assert "--file -" in spawn("new", stdin=script).stderr.read()
        assert script.read() == "echo next\n"
    assert "--file -" not in spawn("new", stdin=subprocess.DEVNULL).stderr.read()
