import os
from pathlib import Path

import pytest
from reference import GLIDER, history

GLIDER_HISTORY = history(GLIDER, 5, (8, 8), "wrap")
QUOTE = '"' if os.name == "nt" else "'"


@pytest.fixture
def glider(life):
    life("new glider --size 8x8 --text .o./..o/ooo --at 0,0")
    life("evolve --steps 5")


def pairs(cells):
    return [[x, y] for x, y in sorted(cells, key=lambda cell: cell[::-1])]


def test_the_main_job_needs_no_set_up(life):
    assert "16x12, wrap edges, B3/S23, 5 live cells from" in life("new").stderr
    assert "generation 5" in life("evolve --steps 5").stderr
    assert life("show --gen 3").stdout.count("*") == 5
    assert "generation 0 to 3: 4 born, 4 died" in life("diff 0 3").stdout
    assert life("replay").stdout.count("generation") == 6


def test_piped_a_world_prints_in_its_own_symbols_and_nothing_else_is_said(life):
    life("new mine --text 000/0*0/000")
    result = life("show")
    assert (result.stdout, result.stderr) == ("000\n0*0\n000\n", "")
    life("new --pattern glider")
    assert [life(line).stderr for line in ("show", "log", "stats", "diff")] == [""] * 4


def test_show_prints_json(life, glider):
    assert life.json("show glider@3") == {
        "world": "glider",
        "generation": 3,
        "width": 8,
        "height": 8,
        "rule": "B3/S23",
        "edges": "wrap",
        "surface": "T8,8",
        "population": 5,
        "edited": False,
        "cells": pairs(GLIDER_HISTORY[3]),
    }


def test_replay_prints_a_show_object_for_each_frame(life, glider):
    frames = life.json_lines("replay --from 1 --to 5 --step 2")
    assert frames == [life.json(f"show --gen {number}") for number in (1, 3, 5)]


@pytest.mark.parametrize(
    ("words", "a", "b"),
    [
        ("", 4, 5),
        ("3", 2, 3),
        ("0 3", 0, 3),
        ("3 0", 3, 0),
        ("early", 1, 2),
        ("early 1", 0, 1),
        ("early@1", 0, 1),
        ("early 0 2", 0, 2),
        ("1 early", 1, 2),
        ("glider@1 4", 1, 4),
        ("early glider", 2, 5),
        ("early 0 glider@4", 0, 4),
    ],
)
def test_diff_takes_generations_worlds_and_both(life, glider, words, a, b):
    life("fork glider@2 early")
    life("use glider")
    expected = {
        "born": pairs(GLIDER_HISTORY[b] - GLIDER_HISTORY[a]),
        "died": pairs(GLIDER_HISTORY[a] - GLIDER_HISTORY[b]),
    }
    assert life.json(f"diff {words}") == expected


def test_a_piped_diff_tells_its_cells_apart_by_symbol(life):
    life("new --text ...../...../.ooo./...../.....")
    life("evolve")
    assert life("diff").stdout.split()[-5:] == [".....", "..+..", ".-*-.", "..+..", "....."]


def test_diff_can_answer_with_its_exit_code(life, glider):
    life("diff 0 1 --exit-code", code=1)
    life("diff 1 1 --exit-code", code=0)


def test_stats_come_as_csv_and_json(life, glider):
    life("edit --set 7,7")
    assert life("stats --from 5 --csv").stdout.split() == [
        "generation,population,births,deaths,edited",
        "5,5,2,2,false",
        "6,6,1,0,true",
    ]
    assert life.json("stats --from 6") == (
        {"generation": 6, "population": 6, "births": 1, "deaths": 0, "edited": True}
    )


def test_stats_sum_up_a_cycle_of_any_length(life, glider):
    life("evolve --steps 1000000000000")
    assert "period 32 from generation 0" in life("stats").stdout


@pytest.mark.parametrize(
    "line", ["new", "evolve", "edit --set 0,0", "fork glider b", "use glider", "rename glider b"]
)
def test_a_command_that_changes_a_world_prints_its_info(life, glider, line):
    printed = life.json(line)
    assert printed == life.json(f"info {printed['name']}")
    assert printed in life.json("list")


def test_the_log_has_a_line_for_each_command(life, glider):
    life("edit --pattern block --at 6,6")
    entries = [(entry["kind"], entry["generation"]) for entry in life.json_lines("log")]
    assert entries == [("created", 0), ("evolved", 5), ("edited", 6)]
    assert "stamped the built-in block, 4 set" in life("log").stdout


def test_an_edit_says_what_it_changed_even_if_that_is_nothing(life, glider):
    assert "1 set, 0 cleared" in life("edit --set 7,7").stderr
    assert "nothing changed" in life("fork glider@0 b --clear 7,7").stderr
    assert "nothing changed" in life("edit b --clear 7,7").stderr


def test_a_soup_is_drawn_once_and_its_seed_draws_it_again(life):
    seed = life.json("new a --size 30x20 --random 0.5")["seed"]
    life(f"new b --size 30x20 --random 0.5 --seed {seed}")
    assert life.cells("a") == life.cells("a") == life.cells("b")


def test_a_file_can_come_from_stdin_and_info_shows_its_credits(life):
    life("new --file -", stdin="#N Block\n#O [bold]Ann\n2o$2o!")
    assert life.json("info")["edges"] == "open"
    assert "[bold]Ann" in life("info").stdout


@pytest.mark.parametrize("file", ["out.rle", "out.json"])
def test_an_export_keeps_the_world(life, file):
    life("new a --size 7x5 --rule B36/S23 --pattern glider")
    life("evolve --steps 5")
    life(f"show --gen 3 -o {file}")
    life(f"new b --file {file}")
    assert life.json("show b") == life.json("show a@3") | {"world": "b", "generation": 0}


def test_stderr_says_what_a_format_drops(life):
    life("new a --pattern glider --rule B36/S23 --at 5,5")
    assert "drops this world's rule and edges and position" in life("show a").stderr
    assert life("show a --format rle").stderr == ""


def test_a_picture_that_touches_its_border_gets_a_hint(life):
    assert "--edges open" in life("new --text .o../..o./ooo.").stderr
    for picture in ".../.o./...", "oo../oo../..../....", ".o./..o/ooo --edges dead":
        assert "--edges open" not in life(f"new --text {picture}").stderr


def test_bytes_are_mentioned_only_when_they_are_many(life, glider):
    assert "written" not in life("evolve").stderr
    life("new --size 2000x2000 --random 0.5 --seed 1")
    assert "MB written" in life("evolve --steps 3").stderr


def test_until_repeat_says_what_ended_the_run(life, glider):
    assert "before it had repeated or settled" in life("evolve --until-repeat --steps 3").stderr
    assert "generation 32 equals 0" in life("evolve --until-repeat").stderr


def test_a_dump_can_be_piped_to_another_store(life, glider):
    life("load - --db other.db", stdin=life("dump").stdout)
    assert life("replay --db other.db").stdout == life("replay").stdout


def test_patterns_are_listed_with_previews(life):
    assert ".*.\n..*\n***\n" in life("patterns").stdout
    assert "glider" in [pattern["name"] for pattern in life.json("patterns")]


def test_the_shell_completes_world_names(life, glider, spawn):
    words = {"_LIFE_COMPLETE": "complete_bash", "COMP_WORDS": "life show gl", "COMP_CWORD": "2"}
    assert spawn("", env=os.environ | words).stdout.read().split() == ["glider"]


def test_names_print_whatever_the_locale(life, spawn):
    life("new 生命")
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "生命" in spawn("list", env=plain, encoding="utf-8").stdout.read()


@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [
        ("new --size 0x5", 2, "must be positive"),
        ("new --size 99999999999999999999x5", 2, "past the limit"),
        ("new --text ooo/oo/ooo", 1, "row 2 has 2 cells"),
        ("new --text o?o/...", 1, "'?' is not a cell"),
        ("new --text 6o! --size 4x4", 1, "6x1, which does not fit in a world of 4x4"),
        ("new --file missing.rle", 1, "No such file"),
        ("new --rule B03/S23 --edges open", 1, "B0"),
        ("new --random 0.5", 2, "--size"),
        ("new --random 50 --size 5x5", 1, "from 0 to 1"),
        ("new --text o --pattern block", 2, "do not go together"),
        ("new --size 5x5 --edges open", 1, "takes no size"),
        ("new glider --size 5x5", 1, "exists already"),
        ("new gun.rle", 2, "life new --file gun.rle"),
        ("new pulsar", 2, "life new --pattern pulsar"),
        ("evolve gilder", 1, "Did you mean 'glider'?"),
        ("new 000/0*0", 2, f"life new --text {QUOTE}000/0*0{QUOTE}"),
        ("evolve 5", 2, "--steps 5"),
        ("evolve --steps -1", 2, "whole number"),
        ("evolve --steps 99999999999999999999999", 2, "whole number"),
        ("evolve --steps 1000000000000000000", 1, "the limit"),
        ("evolve --every 0", 2, "whole number from 1"),
        ("show --gen 6", 1, "its latest is 5"),
        ("show glider@1 --gen 2", 2, "two generations"),
        ("show --region 4,4,5x1", 1, "outside the 8x8 world"),
        ("replay --region -1,0,2x2", 1, "outside the 8x8 world"),
        ("show -o out.bmp", 1, "names no format"),
        ("show -o worlds.db --format rle", 1, "is a database"),
        ("replay --from 4 --to 2", 1, "after its end"),
        ("diff 0 9", 1, "its latest is 5"),
        ("edit", 2, "Say what to change"),
        ("edit --set 8,0", 1, "outside the 8x8 world"),
        ("edit --set -1,0", 1, "outside the 8x8 world"),
        ("fork glider@9 b", 1, "its latest is 5"),
        ("rm glider", 1, "--yes"),
        ("play", 1, "needs a terminal"),
        ("list --db .", 1, "a folder"),
    ],
)
def test_bad_input_gets_a_clear_error_and_changes_nothing(life, glider, db, line, code, cause):
    before = db.read_bytes()
    result = life(line, code=code)
    assert cause in result.stderr
    assert result.stdout == ""
    assert db.read_bytes() == before
    assert list(Path.cwd().iterdir()) == [db]


def test_the_store_may_be_named_before_the_command(life, db):
    life("--db x.db new there")
    assert [world["name"] for world in life.json("--db x.db list")] == ["there"]
    assert life.json("--db other.db list") == []
    assert not db.exists()


def test_a_generation_after_a_name_is_where_replay_starts_and_stats_and_info_stop(life):
    life("new w --pattern diehard")
    life("evolve --steps 140")
    life("tag w@10 ten")
    assert [frame["generation"] for frame in life.json_lines("replay w@138")] == [138, 139, 140]
    assert [row["generation"] for row in life.json_lines("stats w@ten --from 9")] == [9, 10]
    early, late = life.json("info w@ten"), life.json("info w@131")
    assert (early["generation"], early["population"]) == (10, len(life.cells("w@10")))
    assert (early["lifespan"], late["lifespan"]) == (None, 130)
    assert "two generations" in life("replay w@5 --from 6", code=2).stderr
    assert "name alone" in life("evolve w@5", code=1).stderr


def test_a_wrong_guess_is_pointed_the_right_way(life):
    assert "Start here" in life("help").stdout
    assert "Usage: life new" in life("help new").stdout
    assert "`life evolve`" in life("step", code=2).stderr
    assert "such as 0.3" in life("new --size 9x9 --random 30%", code=2).stderr
    assert "there is such a pattern" in life("show glider", code=1).stderr
    assert "mistyped" in life("new --pattern xs4_34", code=1).stderr
    assert "life replay" in life("show -o a.gif", code=1).stderr
