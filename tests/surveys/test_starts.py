"""Surveys of symmetric soups, collisions, edits and lists, further settings, and what rows left."""

import io
import shutil
from concurrent.futures import ProcessPoolExecutor
from itertools import count
from multiprocessing import get_context
from pathlib import Path

import pandas as pd
import pytest
from internals import space_and_rule, take_starts_in_small_chunks
from PIL import Image
from support import CHECKOUT, wait_until

from lifestore import DamageError, Grid, InputError, Pattern, Store, parse_pattern

GLIDER = "bo$2bo$3o!"
KINDS = [
    "--soups 9 --symmetry C2_2 --symmetry 8x32 --root 'a/b'",
    "--collide glider --collide block --rule B3/S23 --rule B38/S23",
    "--soups 9 --collide glider --collide glider --collide glider",
    "--edits walled@2 --region 0,0,3x3",
    "--edits plane",
    "--starts list.txt",
    "--starts list.txt --size 20x14 --rule highlife",
]


@pytest.fixture
def inputs(life):
    life("new walled --size 9x7 --edges dead --pattern glider --at 0,0 --rule B36/S23")
    life("evolve --steps 4")
    life("new plane --pattern blinker --at -70,9")
    Path("list.txt").write_text(f"{GLIDER}\n.oo/oo./.o.\nxs4_33\n")


def apgcodes(grid):
    return {tally.apgcode for tally in grid.census().objects}


@pytest.mark.usefixtures("inputs")
@pytest.mark.parametrize("options", KINDS)
def test_a_row_of_any_kind_becomes_a_world_by_the_reports_command(life, store, options):
    report, survey = life.json(f"survey s {options}"), store.survey("s")
    assert report["finds"]
    for find in report["finds"][:2]:
        life(find["command"].removeprefix("life "))
        [row] = [row for row in survey if row._asdict().items() <= find.items()]
        made, meant = store.world()[0].grid, survey.grid(row)
        assert space_and_rule(made) == space_and_rule(meant)
        assert made.to_numpy().tolist() == meant.to_numpy().tolist()
        assert made.fate().lifespan == row.lifespan
    table = pd.read_csv(io.StringIO(life("survey s --csv").stdout))
    assert list(table) == list(pd.DataFrame(survey))
    assert "s: " in life("survey s").stdout
    assert "s " in life("list").stdout
    life("verify")


@pytest.mark.parametrize(
    ("options", "columns"),
    [
        ({"symmetry": "C1"}, ("symmetry",)),
        ({"collide": ["glider"] * 3}, ("start",)),
        ({"starts": [GLIDER]}, ("start",)),
        ({"edits": GLIDER}, ("start", "x", "y")),
    ],
    ids=str,
)
def test_some_kinds_add_columns_at_the_end(store, options, columns):
    assert store.survey("s", 1, **options)[0]._fields[8:] == columns


@pytest.mark.parametrize(("other", "ways"), [("glider", 71), ("block", 6)])
def test_two_objects_meet_in_every_way(life, other, ways):
    assert life.json(f"survey s --collide glider --collide {other}")["soups"] == ways


@pytest.mark.parametrize("parts", [2, 3])
@pytest.mark.parametrize("rule", ["B36/S23", "B3/S2"])  # Under the second, a glider is no ship.
def test_collisions_take_a_further_rule_with_their_parts_named_again(store, parts, rule):
    collide = ["glider"] * parts
    store.survey("later", 5, collide=collide)
    later = store.survey("later", 5, collide=collide, rule=rule)
    assert list(later) == list(store.survey("at-once", 5, collide=collide, rule=["B3/S23", rule]))
    assert len(later) == 10
    with pytest.raises(InputError, match="has other"):
        store.survey("later", 5, collide=[*collide[1:], "block"], rule=rule)


def test_each_kind_gives_the_same_in_several_runs_and_on_other_processes(store):
    kinds = [
        {"symmetry": "D8_1", "root": "r"},
        {"collide": ["glider", "glider"]},
        {"collide": ["glider"] * 3},
        {"edits": "xp2_7"},
    ]
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        for n, options in enumerate(kinds):
            whole = store.survey(f"whole{n}", 30, **options)
            store.survey(f"pieces{n}", 7, **options)
            pieces = store.survey(f"pieces{n}", 30, executor=pool, **options)
            assert (list(pieces), pieces.objects) == (list(whole), whole.objects)


def test_a_list_that_is_killed_is_finished_by_the_same_command_or_without_it(life, spawn, store):
    life("new w")
    Path("list.txt").write_text("".join(f"{n % 40 + 1}o{n // 40 + 1}b2o!\n" for n in range(1200)))
    process = spawn("survey s --starts list.txt --size 90x9 --jobs 1")
    wait_until(lambda: any(map(len, store.surveys())), process)
    process.kill()
    process.wait()
    whole = life("survey whole --starts list.txt --size 90x9 --csv").stdout
    assert life("survey s --soups 1200 --csv").stdout == whole
    assert life("survey s --starts list.txt --size 90x9 --csv").stdout == whole


def test_edits_flip_each_cell_near_life_or_of_a_region(store):
    grid = Grid((9, 8)).with_cells([(0, 0)])
    near = store.survey("near", edits=grid)
    assert {(row.x, row.y) for row in near} == {
        (x % 9, y % 8) for x in range(-2, 3) for y in range(-2, 3)
    }
    for row in near:
        assert near.grid(row) == grid.with_cells(toggle=[(row.x, row.y)])
    chosen = store.survey("chosen", edits=grid, region=(4, 5, 2, 2))
    assert [(row.x, row.y) for row in chosen] == [(4, 5), (5, 5), (4, 6), (5, 6)]


def test_the_edits_of_a_world_are_mapped(life):
    life("new w --pattern glider")
    assert ".png file" in life("survey s --edits w -o map.csv", code=2).stderr
    assert "Only a survey of --edits" in life("survey s --soups 1 -o map.png", code=2).stderr
    life("survey s --edits w -o map.png")
    life("survey s -o again.png")
    assert len(Image.open("map.png").getcolors()) > 4
    assert Path("map.png").read_bytes() == Path("again.png").read_bytes()


@pytest.mark.parametrize(
    "text",
    [
        f"{GLIDER}\r\n\r\nxs4_33\r\n",
        f"\ufeff# My starts\n  {GLIDER}\n#C a block\n##/##",
        f'"x = 3, y = 3, rule = B3/S23 {GLIDER}",\n,\nBlock,',
        ".o./..o/ooo\r..../.**./.**.\r",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_list_is_read_as_people_save_it(life, store, text, encoding):
    Path("list.txt").write_bytes(text.encode(encoding))
    life("survey s --starts list.txt")
    assert [row.start for row in store.survey("s")] == [GLIDER, "2o$2o!"]


def test_a_list_streams_and_a_bad_start_keeps_only_the_chunks_before_it(life, store, monkeypatch):
    take_starts_in_small_chunks(monkeypatch)
    assert len(store.survey("endless", 300, starts=(f"{n % 3 + 1}o!" for n in count()))) == 300
    Path("early.txt").write_text("3o!\n\n3o?z!\n")
    assert "line 3 of early.txt" in life("survey a --starts early.txt", code=1).stderr
    Path("late.txt").write_text("3o!\n" * 400 + "no such thing\n")
    assert "line 401 of late.txt" in life("survey b --starts late.txt", code=1).stderr
    assert [(s.name, len(s), s.wanted) for s in store.surveys()[1:]] == [("b", 256, 256)]
    assert len(store.survey("b", starts=["3o!"] * 400 + [GLIDER])) == 401
    with pytest.raises(InputError, match="other starts, from number 1 on"):
        store.survey("b", starts=["3o!", GLIDER])
    with pytest.raises(InputError, match="only 401 starts"):
        store.survey("b", 500)


def test_a_list_of_grids_runs_in_their_own_world(store):
    grids = [Pattern.random("10x8", 0.4, n).place(edges="dead", rule="B36/S23") for n in range(3)]
    survey = store.survey("s", starts=grids)
    assert [survey.grid(row) for row in survey] == grids
    assert [parse_pattern(row.start).place() for row in survey] == grids


def test_a_start_with_a_long_first_row_is_run_whole(store):
    grid = Pattern.random("3000x3", 0.5, 1).place()
    survey = store.survey("s", starts=[grid], steps=5)
    assert survey.grid(survey[0]) == grid == parse_pattern(survey[0].start).place()


def test_the_same_starts_under_another_rule_of_their_own_add_that_rule(store):
    for rule in "B3/S23", "B36/S23":
        survey = store.survey("s", starts=[parse_pattern("3o$obo$obo!").place(rule=rule)])
    assert [row.rule for row in survey] == ["B3/S23", "B36/S23"]


@pytest.mark.parametrize("options", [{"starts": [GLIDER]}, {"edits": "o!"}], ids=str)
def test_a_row_past_the_last_start_is_refused(store, options):
    short, long = store.survey("short", **options), store.survey("long", starts=["3o!"] * 300)
    for row in long[len(short)], long[-1]:
        with pytest.raises(InputError, match="not a row of the survey 'short'"):
            short.grid(row)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"starts": []}, "is empty"),
        ({"starts": GLIDER}, "come as a list"),
        ({"starts": [GLIDER, 3]}, "start number 1"),
        ({"starts": [GLIDER, Grid(rule="B2/S")]}, "first start's rule"),
        ({"starts": [Grid((5, 5)), Grid((6, 5))]}, "first start's size"),
        ({"starts": ["9o!"], "size": "4x4"}, "does not fit"),
        ({"starts": ["o9000bo!"]}, "at most 8,192"),
        ({"starts": [GLIDER], "edits": GLIDER}, "do not go together"),
        ({"starts": [GLIDER], "symmetry": "C1"}, "symmetry cannot vary"),
        ({"collide": ["glider"]}, "two things or more"),
        ({"collide": ["block", "block"]}, "ship"),
        ({"collide": ["glider"] * 3}, "Say how far"),
        ({"collide": ["glider"] * 2, "size": "9x9"}, "size cannot vary"),
        ({"edits": Grid()}, "Nothing is alive"),
        ({"region": (0, 0, 2, 2)}, "goes with"),
        ({"size": "8x8", "symmetry": "C2_4"}, "Only Catagolue's"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_starts_are_refused_and_leave_no_survey(store, options, cause):
    with pytest.raises(InputError, match=cause):
        store.survey("s", **options)
    assert store.surveys() == []


def test_damaged_starts_are_reported_and_never_run(life, store, tamper):
    store.survey("s", starts=[GLIDER])
    tamper("UPDATE survey_starts SET starts = x'00'")
    assert "'s' is damaged" in life("verify", code=1).output
    with pytest.raises(DamageError):
        store.survey("s")[0]


def test_further_settings_are_added_and_a_count_alone_extends_them_all(life, store):
    life("survey s --soups 2 --size 9x9 --random 0.2 --edges dead --steps 500")
    life("survey s --random 0.4")
    life("survey s --soups 1 --size 8x8 --rule highlife")
    life("survey s --soups 3")
    options = {"size": ["9x9", "8x8"], "density": [0.2, 0.4], "rule": ["B3/S23", "highlife"]}
    at_once = store.survey("at-once", 3, edges="dead", steps=500, **options)
    assert sorted(store.survey("s"), key=str) == sorted(at_once, key=str)
    life("verify")


def test_a_symmetry_is_added_to_plain_soups(store):
    plain = list(store.survey("s", 3))
    both = store.survey("s", symmetry=["c1", "D2_+1"])
    assert [row.symmetry for row in both] == ["C1"] * 3 + ["D2_+1"] * 3
    assert [row[:8] for row in both[:3]] == plain
    assert both.grid(both[4]) == Pattern.soup("s1", "D2_+1").place()


def test_the_rows_that_left_an_object_are_those_whose_census_has_it(store):
    store.survey("s", 100, size="9x9", edges="open", density=0.3)
    survey = store.survey("s", 300)
    left = {row: apgcodes(survey.grid(row)) for row in survey}
    for what, code in ("boat", "xs5_253"), ("xq4_153", "xq4_153"), ("o/o/o", "xp2_7"):
        assert survey.leaving(what) == [row for row in survey if code in left[row]] != []
        assert survey.leaving(what, only=True) == [row for row in survey if left[row] == {code}]
    assert survey.leaving("nothing") == [row for row in survey if not left[row]] != []
    assert survey.leaving("copperhead") == []
    with pytest.raises(InputError, match="is not one object"):
        survey.leaving("r-pentomino")


def test_what_grows_is_found_by_its_name(life):
    found = life.json(
        "survey s --soups 1 --root million42921 --leaves 'block-laying switch engine'"
    )
    assert [row["seed"] for row in found["rows"]] == ["million429210"]
    assert life.json("survey s --leaves 'block-laying switch engine' --only")["rows"] == []


def test_the_command_prints_only_the_rows_that_left_it(life):
    report = life("survey s --collide glider --collide glider --leaves block --only").stdout
    rows = life("survey s --leaves block --only --csv").stdout.splitlines()[1:]
    assert report.startswith(f"s: {len(rows)} of 71 soups left only block")
    life(report.splitlines()[2].strip().removeprefix("life "))
    assert [found["name"] for found in life.json("census")["objects"]] == ["Block"]


def test_a_survey_from_release_2_tells_what_was_left_and_takes_more_settings():
    shutil.copy(CHECKOUT / "tests" / "releases" / "2.0.0" / "worlds.db", "old.db")
    with Store("old.db") as old:
        assert old.surveys()
        for survey in old.surveys():
            rows = list(survey)
            settled = [row for row in rows if row.lifespan is not None]
            expected = [row for row in settled if "xs4_33" in apgcodes(survey.grid(row))]
            if survey.name == "search":  # Its last block then has both old soups and new ones.
                survey = old.survey("search", 21, rule="B38/S23")
                assert set(survey) > set(rows)
            assert survey.leaving("block") == survey.leaving("block")
            assert [row for row in survey.leaving("block") if row in rows] == expected != []
        assert all(verdict.sound for verdict in old.verify())
