"""Surveys: their results, their reports, and how they stop and go on."""

import io
import shlex
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pandas as pd
import pytest
from internals import clusters, machine_code
from support import all_succeed, sql, wait_until

from lifestore import InputError, NotFoundError, Pattern, Store

SWEEP = "--size 16x16 --size 20x9 --random 0.2 --random 0.4 --rule B3/S23 --rule highlife"


def results(survey):
    return list(survey), survey.objects, survey.settings


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"rule": "tlife", "steps": 1000},
        {"rule": "B2/S34H"},
        {"rule": "MAPAP8A/w"},
        {"symmetry": ["D4_+1", "1x256"], "steps": 3000},
        {"collide": ["glider", "block", "glider"]},
        {"edits": Pattern.random("12x9", 0.3, 1).place()},
        {"starts": ["b!", "xp2_7", "2o$2o300$3o!", "r-pentomino", "2o$2o40b3o!"]},
        {"size": "64x64", "density": 0.35, "rule": "B3678/S34678"},
        {"size": (70, 66), "steps": 1000},
        {"size": "20x9", "edges": "dead"},
        {"size": "70x5", "edges": "open"},
        {"size": ["3x3", "1x7", "257x4"], "density": [0, 0.4]},
    ],
    ids=str,
)
def test_each_row_and_the_census_are_those_of_the_soups_one_by_one(store, options):
    survey, expected = store.survey("s", 25, **options), Counter()
    for soup in survey:
        fate = survey.grid(soup).fate(survey.steps)
        if fate.lifespan is None:
            assert soup[5:8] == (None, None, None)
            continue
        assert soup[5:8] == (fate.lifespan, fate.period, fate.grid.population)
        for tally in survey.grid(soup).census().objects:
            expected[tally.apgcode or tally.label] += tally.count
    counted = Counter()
    for found in survey.objects:
        counted[found.apgcode or found.name] += found.count
    assert counted == expected


def test_the_soups_are_those_that_a_world_starts_from(store):
    catagolue, sized = store.survey("a", 3, root="k_"), store.survey("b", 3, size=(9, 7))
    assert (catagolue[2].seed, catagolue.grid(catagolue[2])) == ("k_2", Pattern.soup("k_2").place())
    assert (sized[-1].seed, sized.grid(sized[-1])) == (2, Pattern.random("9x7", 0.5, 2).place())
    assert store.survey("c", 1)[0].seed == "c0"


def test_results_do_not_depend_on_how_they_were_run(store, monkeypatch):
    whole = store.survey("whole", 300, root="r", jobs=3)
    store.survey("pieces", 7, root="r", jobs=1)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        store.survey("pieces", 295, root="r", executor=pool)
    monkeypatch.setattr(machine_code, "can_run", lambda *_names: False)
    assert results(store.survey("pieces", 300, root="r")) == results(whole)
    assert len(store.survey("pieces", 5, root="r")) == 300


def test_soups_that_explode_or_never_settle_are_cut_off_and_counted(store):
    [exploding] = store.survey("a", 5, rule="seeds").settings
    [restless] = store.survey("b", 5, rule="B34/S34", size="40x40", steps=2000).settings
    assert (exploding.settled, exploding.capped_by_size, exploding.median_lifespan) == (0, 5, None)
    assert (restless.settled, restless.capped_by_steps) == (0, 5)


def test_a_switch_engine_is_counted_once_and_its_trail_is_not(store):
    survey = store.survey("engine", 1, root="million42921")
    assert (survey[0].lifespan, survey.settings[0].grew) == (None, 1)
    assert [(found.name, found.count) for found in survey.objects] == [
        ("Block-laying switch engine", 1)
    ]


def test_the_summary_is_of_the_rows(store):
    survey = store.survey("s", 40, size="32x32", density=[0.2, 0.4], steps=400)
    table = pd.DataFrame(survey)
    assert list(table) == [
        "rule",
        "width",
        "height",
        "density",
        "seed",
        "lifespan",
        "period",
        "population",
    ]
    for setting, (_, own) in zip(survey.settings, table.groupby("density"), strict=True):
        assert (setting.soups, setting.settled) == (40, own.lifespan.count())
        assert setting.median_lifespan == own.lifespan.median()
        assert setting.longest_lifespan == own.lifespan.max()
        assert setting.final_density == pytest.approx(own.population.mean() / 32**2)
    assert survey.longest_lived(1)[0].lifespan == table.lifespan.max()


def test_csv_has_a_row_for_each_soup_of_each_combination(life, store):
    table = pd.read_csv(io.StringIO(life(f"survey s --soups 3 {SWEEP} --csv").stdout))
    assert len(table) == 24
    pd.testing.assert_frame_equal(table, pd.DataFrame(store.survey("s")))


@pytest.mark.parametrize("root", ["=1+", "@a", "-", "00", "1e", "mar"])
def test_a_seed_stays_text_in_a_spreadsheet(life, root):
    row = life(f"survey s --soups 1 --root={root} --csv").stdout.splitlines()[1]
    assert row.split(",")[4] == f"'{root}0"


@pytest.mark.parametrize(("soups", "steps"), [(30, 1000), (40, 5)])
def test_the_first_soups_that_reach_the_cap_on_steps_are_among_the_finds(life, store, soups, steps):
    finds = life.json(f"survey s --soups {soups} --steps {steps}")["finds"]
    capped = [soup.seed for soup in store.survey("s") if soup.lifespan is None]
    assert [find["seed"] for find in finds if find["lifespan"] is None] == capped[:20] != []
    assert life("survey s").stdout.count(f"Has not settled after {steps:,} ") == len(capped[:20])


@pytest.mark.parametrize("options", ["--root 'a $b'", "--size 24x24 --edges dead --rule tlife"])
def test_each_find_comes_with_the_command_that_makes_it_a_world(life, options):
    report = life.json(f"survey s --soups 30 {options}")
    assert report["soups"] == 30
    for find in report["finds"]:
        life(find["command"].removeprefix("life "))
        assert life.json("identify")["lifespan"] == find["lifespan"]
    rarest = report["objects"][-1]
    assert str(rarest["seeds"][0]) in shlex.split(rarest["examples"][0])
    life(rarest["examples"][0].removeprefix("life "))
    assert rarest["apgcode"] in [found["apgcode"] for found in life.json("census")["objects"]]


def test_the_report_on_a_terminal_has_a_chart_pictures_and_finds(life, lines):
    life("survey '[red]s' --soups 200")
    shown = "\n".join(lines("survey [red]s"))
    for part in "[red]s: 200 soups", "Soups by lifespan", "Block  ", "Catagolue 1 in 3.2", "██":
        assert part in shown
    assert "life new --soup '[red]s" in shown
    assert max(map(len, shown.splitlines())) <= 80


def test_a_survey_is_listed_and_removed_and_leaves_the_current_world_alone(life, db):
    life("new w")
    life("survey s --soups 5")
    assert [world["name"] for world in life.json("list")] == [life.json("info")["name"]] == ["w"]
    assert life("list").stdout.splitlines()[-1].split() == ["s", "16x16", "open", "B3/S23", "5"]
    assert "survey named 's' exists" in life("new s", code=1).stderr
    assert "world named 'w' exists" in life("survey w --soups 1", code=1).stderr
    assert "is a survey" in life("show s", code=1).stderr
    life("rm s w --yes")
    assert sql(db, "SELECT 1 FROM survey_soups UNION SELECT 1 FROM survey_objects") == []
    assert "--soups" in life("survey s", code=1).stderr


@pytest.mark.parametrize("other", ["--root x", "--edits w", "--steps 9", "--size 16x16"])
def test_other_settings_under_the_same_name_are_refused(life, other):
    life("new w")
    life("survey s --soups 2")
    assert "other settings" in life(f"survey s --soups 4 {other}", code=1).stderr
    assert life.json("survey s")["wanted"] == 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"density": 0.3}, "half alive"),
        ({"size": "8x8", "root": "a"}, "numbered from 0"),
        ({"size": "8x8", "density": [0.5, 30]}, "from 0 to 1"),
        ({"size": "9000x8"}, "at most 8,192"),
        ({"size": [16, 32]}, "16 is not a size"),
        ({"rule": []}, "at least one rule"),
        ({"jobs": 0}, "from 1 up"),
        ({"executor": 3}, "but got int"),
    ],
)
def test_bad_settings_are_refused_and_leave_no_survey(store, options, cause):
    with pytest.raises(InputError, match=cause):
        store.survey("s", 1, **options)
    with pytest.raises(NotFoundError):
        store.survey("s")


@pytest.mark.parametrize("stop", ["kill", "terminate"])
def test_a_survey_that_is_killed_is_finished_by_the_same_command(life, spawn, store, stop):
    life("survey s --soups 1")
    process = spawn("survey s --soups 1000000")
    wait_until(lambda: len(store.survey("s")) > 200, process)
    getattr(process, stop)()
    process.wait()
    kept = len(store.survey("s"))
    assert f"{kept:,} of 1,000,000" in life("list").stdout
    unbroken = store.survey("unbroken", kept + 100, root="s")
    assert results(store.survey("s", kept + 100)) == results(unbroken)


def test_two_commands_on_one_survey_count_no_soup_twice(spawn, store):
    all_succeed([spawn(f"survey s --soups 3000 --jobs {jobs} --json") for jobs in (1, 2)])
    with Store("alone.db") as alone:
        assert results(store.survey("s")) == results(alone.survey("s", 3000))


def test_a_survey_is_read_as_of_one_moment_though_it_runs_on(store):
    early = store.survey("s", 10)
    store.survey("s", 500)
    alone = store.survey("alone", 10, root="s")
    assert (results(early), early.longest_lived()) == (results(alone), alone.longest_lived())


def test_a_soup_too_large_for_a_census_holds_nothing_up(store, monkeypatch):
    monkeypatch.setattr(clusters, "MAX_CELLS", 100)
    survey = store.survey("s", 2, size="300x4", density=[1, 0], rule="B/S012345678")
    assert [(s.capped_by_size, s.settled) for s in survey.settings] == [(2, 0), (0, 2)]
