"""Damage to a survey gives an error and never wrong output, and a repair computes it again."""

import shutil
from contextlib import suppress

import pytest
from support import sql

from lifestore import DamageError, Store

OPTIONS = {"size": "12x12", "density": [0.3, 0.5], "steps": 150}
SOUPS = 300
TABLES = "surveys", "survey_settings", "survey_soups", "survey_blocks", "survey_objects"
READINGS = (
    len,
    list,
    lambda survey: survey[-1],
    lambda survey: survey[250:310:3],
    lambda survey: survey.wanted,
    lambda survey: survey.settings,
    lambda survey: survey.lifespans,
    lambda survey: survey.objects,
    lambda survey: survey.longest_lived(),
    lambda survey: survey.most_populous(),
)
ONE_SOUP, BLOCKS = "WHERE setting = 1 AND number = 299", "WHERE setting = 0 AND kind = 'xs4_33'"
DAMAGE = [
    "UPDATE survey_soups SET lifespan = lifespan + 4096 WHERE number = 7",
    f"UPDATE survey_soups SET period = 77 {ONE_SOUP}",
    f"UPDATE survey_soups SET population = 9999 {ONE_SOUP}",
    f"UPDATE survey_soups SET cut_off = 'grows' {ONE_SOUP}",
    f"UPDATE survey_soups SET number = number + (1 << 40) {ONE_SOUP}",
    f"UPDATE survey_soups SET number = -1 {ONE_SOUP}",
    f"UPDATE survey_soups SET setting = 5 {ONE_SOUP}",
    f"UPDATE survey_soups SET survey_id = 3 {ONE_SOUP}",
    f"DELETE FROM survey_soups {ONE_SOUP}",
    "DELETE FROM survey_soups WHERE number = 100",
    "DELETE FROM survey_soups",
    "INSERT INTO survey_soups VALUES (1, 0, 300, 5, 1, 4, NULL)",
    "UPDATE survey_blocks SET seal = seal - 1",
    "UPDATE survey_blocks SET leavings = NULL",
    "UPDATE survey_blocks SET leavings = x'00'",
    "UPDATE survey_blocks SET first = 1 WHERE first = 0",
    "DELETE FROM survey_blocks WHERE first = 256",
    f"UPDATE survey_objects SET count = count + 1 {BLOCKS}",
    f"UPDATE survey_objects SET kind = 'xs4_37' {BLOCKS}",
    f"UPDATE survey_objects SET soups = '[9]' {BLOCKS}",
    "UPDATE survey_objects SET soups = '[0;'",
    f"DELETE FROM survey_objects {BLOCKS}",
    "UPDATE survey_settings SET done = 256",
    "UPDATE survey_settings SET census = 1",
    "DELETE FROM survey_settings WHERE setting = 1",
    "UPDATE surveys SET wanted = 44",
    "UPDATE surveys SET wanted_seal = NULL",
]


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("sound") / "worlds.db") as store:
        store.survey("s", SOUPS, **OPTIONS)
        yield store


@pytest.fixture(autouse=True)
def copied(sound, db):
    shutil.copy(sound.path, db)


def rows(path):
    return [sql(path, f"SELECT * FROM {table}") for table in TABLES]


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_never_read_and_is_found_and_repaired(life, store, sound, tamper, db, damage):
    tamper(damage)
    for read in READINGS:
        with suppress(DamageError):
            assert read(store.survey("s")) == read(sound.survey("s"))
    for line in "survey s", "survey s --json":
        refused = life(line, code=1)
        assert ("survey 's' is damaged" in refused.stderr, refused.stdout) == (True, "")
    with pytest.raises(DamageError, match="survey 's' is damaged"):
        store.survey("s", SOUPS + 1, **OPTIONS)
    assert "life verify --repair" in life("verify", code=1).stderr
    life("verify --repair")
    assert rows(db) == rows(sound.path)


@pytest.mark.parametrize("damage", [DAMAGE[1], f"UPDATE survey_objects SET count = 1 {BLOCKS}"])
def test_damage_during_a_run_is_not_hidden_by_a_new_checksum(life, store, tamper, damage):
    once = [damage]
    with pytest.raises(DamageError):
        store.survey("s", 400, **OPTIONS, progress=lambda *_: once and tamper(once.pop()))
    life("verify", code=1)
    life("verify --repair")
    mended, fresh = store.survey("s", 400, **OPTIONS), store.survey("fresh", 400, **OPTIONS)
    assert (list(mended), mended.objects) == (list(fresh), fresh.objects)


def test_damage_after_a_survey_is_opened_is_found(store, tamper):
    survey = store.survey("s")
    list(survey)
    tamper(DAMAGE[0])
    with pytest.raises(DamageError, match="soups 0 to 255 of setting 0"):
        survey[7]


def test_the_greatest_are_found_in_every_block(store):
    survey = store.survey("s")
    for count in 0, 1, 3, 700:
        settled = [soup for soup in survey if soup.population]
        assert survey.most_populous(count) == sorted(settled, key=lambda s: -s.population)[:count]


def test_a_damaged_plan_is_named_hides_no_world_and_can_be_removed(life, tamper):
    life("new fine")
    tamper("UPDATE surveys SET plan = replace(plan, '150', '999')")
    for line in "survey s", "verify", "list":
        assert "survey 's' is damaged in what it runs" in life(line, code=1).output
    assert "fine" in life("list", code=1).stdout
    life("rm s --yes --json")
    life("verify")


def test_a_damaged_census_hides_no_world_and_can_be_removed(life, tamper):
    life("new fine")
    tamper("UPDATE survey_objects SET soups = '[0;'")
    listed = life("list", code=1)
    assert "survey 's' is damaged" in listed.stderr
    assert "fine" in listed.stdout
    life("rm s --yes --json")
    life("verify")


def test_a_lost_survey_is_reported_and_its_remains_are_kept(life, tamper, sound, db):
    tamper("DELETE FROM surveys")
    assert "belong to no survey" in life("verify", code=1).stdout
    assert "Survey number 1 is lost" in life("verify --repair", code=1).stdout
    assert rows(f"{db}.damaged")[1:] == rows(sound.path)[1:]
    assert not any(rows(db))


def test_a_survey_whose_id_has_flipped_gets_its_rows_back(life, tamper, sound, db):
    tamper("UPDATE surveys SET id = 5")
    assert "Found damage in the file." in life("verify", code=1).stderr
    life("verify --repair")
    assert rows(db) == rows(sound.path)


def test_a_half_run_list_keeps_its_length(life, store, tamper):
    store.survey("list", starts=["ooo"] * 300)
    for table in "survey_settings", "survey_soups", "survey_blocks", "survey_objects":
        tamper(f"DELETE FROM {table} WHERE survey_id = 2")
    tamper("UPDATE surveys SET wanted = 7 WHERE name = 'list'")
    assert "'list' may have lost soups" in life("verify --repair", code=1).stdout
    assert (len(store.survey("list")), store.survey("list").wanted) == (0, 300)


def test_the_number_asked_for_is_not_lowered_to_the_number_done(life, tamper, db):
    tamper("UPDATE surveys SET wanted = 1000, wanted_seal = 7")
    assert "The survey 's' is lost" in life("verify --repair", code=1).stdout
    assert sql(f"{db}.damaged", "SELECT wanted FROM surveys") == [(1000,)]
