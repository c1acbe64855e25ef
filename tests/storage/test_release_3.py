"""What release 3.0.0 stored opens whole. Later releases change nothing here."""

import pytest
from reference import GLIDER, first_repeat, history, step
from support import CHECKOUT, cells_by_generation

RELEASE = CHECKOUT / "tests" / "releases" / "3.0.0"
HIGHLIFE_TORUS = (12, 10), "wrap", (3, 6)


def test_a_fork_has_its_edits_and_the_tag_that_it_inherits(opened):
    expected = history(GLIDER, 10, *HIGHLIFE_TORUS)
    expected[10] |= {(9, 1), (10, 1), (11, 1)}
    expected += history(step(expected[10], *HIGHLIFE_TORUS) ^ {(0, 9)}, 19, *HIGHLIFE_TORUS)
    world = opened("branch")
    assert (cells_by_generation(world), world.number("eight")) == (expected, 8)


def test_a_settled_world_has_its_last_generation(opened):
    far = {(x + 25 * 10**7, y + 25 * 10**7) for x, y in GLIDER}
    assert set(opened("ships")[10**9].grid) == far | {(-9, 0), (-8, 0), (-7, 0)}


def test_a_survey_of_edits_has_the_fate_of_each_flip(old):
    flips = [(x, y) for y in range(2) for x in range(3)]
    cycles = [first_repeat(history(GLIDER ^ {cell}, 80, *HIGHLIFE_TORUS)) for cell in flips]
    rows = old.survey("flips")
    assert [((row.x, row.y), (row.lifespan, row.period)) for row in rows] == [
        *zip(flips, cycles, strict=True)
    ]


@pytest.mark.parametrize(
    ("name", "count"),
    [("sweep", 6), ("symmetric", 8), ("pairs", 6), ("meetings", 5), ("listed", 4)],
)
def test_each_row_of_a_survey_still_gives_the_start_that_had_its_fate(old, name, count):
    survey = old.survey(name)
    fates = [survey.grid(row).fate() for row in survey]
    assert len(fates) == count
    assert [row[5:8] for row in survey] == [
        (fate.lifespan, fate.period, fate.grid.population) for fate in fates
    ]


def test_surveys_know_what_their_rows_left_and_go_on(old):
    assert [row.start for row in old.survey("listed").leaving("beehive")] == ["4o!"]
    extended = old.survey("meetings", 9)
    fresh = old.survey("fresh", 9, collide=["glider", "glider", "block"])
    assert (list(extended), extended.objects) == (list(fresh), fresh.objects)
    assert {verdict.sound for verdict in old.verify()} == {True}
