"""What release 5.0.0 stored opens whole. Later releases change nothing here."""

from reference import GLIDER, first_repeat, history
from support import CHECKOUT, moved

from lifestore import Pattern, builtin_pattern

RELEASE = CHECKOUT / "tests" / "releases" / "5.0.0"


def test_a_cycle_has_the_generations_that_were_stored_after_it_was_found(opened):
    world = opened("blinker")
    phases = {(1, 2), (2, 2), (3, 2)}, {(2, 1), (2, 2), (2, 3)}
    for number in *range(7), *range(10**6 + 4, 10**6 + 15):
        assert set(world[number].grid) == phases[number % 2]
    assert world.generation == 10**6 + 14


def test_a_world_that_settled_again_with_a_ship_past_the_reach_of_tiles_has_its_cells(opened):
    world = opened("ships")
    blinker, block = {(-9, 0), (-8, 0), (-7, 0)}, {(-50, 0), (-49, 0), (-50, 1), (-49, 1)}
    for number, still in (3 * 10**5, blinker), (10**12, blinker), (2 * 10**12, blinker | block):
        assert set(world[number].grid) == still | moved(GLIDER, number // 4, number // 4)
    assert world.info().lifespan == 10**12 + 1


def test_a_jump_whose_births_were_not_stored_has_them(opened):
    """Each 30 generations add a glider, which has two births and two deaths in every step."""
    before, after = history(set(builtin_pattern("gosper-gun").place()), 120)[-2:]
    far = opened("gun")["far"]
    gliders = (far.number - 120) // 30
    assert (far.number, far.population) == (3 * 10**6, len(after) + 5 * gliders)
    assert far.births == len(after - before) + 2 * gliders
    assert far.deaths == len(before - after) + 2 * gliders


def test_a_survey_has_the_fate_of_each_soup(old):
    rows = list(old.survey("soups"))
    soups = [set(Pattern.random((12, 12), seed=row.seed).place()) for row in rows]
    assert len(rows) == 6
    assert [(row.lifespan, row.period) for row in rows] == [
        first_repeat(history(soup, 600, (12, 12), "wrap")) for soup in soups
    ]


def test_the_store_verifies_and_goes_on(old):
    assert old["gun"].evolve(30).population == 500_041
    assert {verdict.sound for verdict in old.verify()} == {True}
