"""What release 2.0.0 stored opens whole. Later releases change nothing here."""

import shutil

import pytest
from reference import GLIDER, cells_of, first_repeat, history, step_by_table
from support import CHECKOUT, cells_by_generation

from lifestore import Pattern, Rule, Store, builtin_pattern

RELEASE = CHECKOUT / "tests" / "releases" / "2.0.0"


def test_a_settled_world_has_every_generation_and_its_tag(opened):
    world, blinker = opened("settled"), {(-9, 0), (-8, 0), (-7, 0)}
    assert (world.generation, world.info().lifespan) == (10**9, 0)
    assert set(world["far"].grid) == history(GLIDER | blinker, 400)[400]
    assert set(world.latest.grid) == blinker | {(x + 25 * 10**7, y + 25 * 10**7) for x, y in GLIDER}


def test_a_jump_has_its_end_and_all_between(opened):
    world, gun = opened("jump"), set(builtin_pattern("gosper-gun").place())
    assert set(world["first-glider"].grid) == history(gun, 30)[30]
    assert [world[n].population for n in (150_000, 300_000)] == [36 + 25_000, 36 + 50_000]


def test_a_fork_under_a_rule_with_letters_has_its_edits(opened):
    table, cells = Rule.of("B3/S2-i34q").outcomes, cells_of(".o...../...o.../oo..ooo")
    expected = [{((x + 9) % 12, y + 4) for x, y in cells}]
    for generation in range(1, 19):
        cells = step_by_table(expected[-1], (12, 10), "wrap", table)
        if generation == 10:
            cells ^= {(5, 0), (6, 0), (5, 1), (6, 1)}
        expected.append({(x, y) for x, y in cells if generation != 15 or y >= 2})
    assert cells_by_generation(opened("branch")) == expected


def test_surveys_have_their_rows_and_go_on(old):
    for soup in old.survey("sweep"):
        cells = set(Pattern.random("8x8", soup.density, soup.seed).place())
        birth = (3,) if soup.rule == "B3/S23" else (3, 6)
        start, period = first_repeat(history(cells, 84, (8, 8), "wrap", birth)) or (99, None)
        assert soup[5:7] == ((start, period) if start <= 20 else (None, None))
    extended, fresh = old.survey("search", 30, root="k_"), old.survey("fresh", 30, root="k_")
    assert (list(extended), extended.objects) == (list(fresh), fresh.objects)
    assert (len(old.survey("sweep")), old.world().name) == (16, "branch")
    assert [verdict.sound for verdict in old.verify()] == [True] * 4


@pytest.mark.parametrize("kept_in", ["ships.db", "ship-and-block.jsonl"])
def test_a_ship_that_was_proved_while_a_spark_lay_apart_from_it_has_every_generation(kept_in):
    ship = set(builtin_pattern("xq8_06rusxosmcz44cehqr4633").place().step(6))
    block = {(900, 900), (900, 901), (901, 900), (901, 901)}
    expected = history(ship | block, 48)
    (x0, y0), (x1, y1) = min(ship), min(expected[8] - block)
    far = {(x + 125_000 * (x1 - x0), y + 125_000 * (y1 - y0)) for x, y in ship}
    is_store = kept_in.endswith(".db")
    with Store(shutil.copy(RELEASE / kept_in, "old.db") if is_store else "new.db") as store:
        world = store.world() if is_store else store.load(RELEASE / kept_in)
        assert [set(generation.grid) for generation in world.replay(0, 48)] == expected
        assert set(world[1_000_000].grid) == far | block
        assert [verdict.sound for verdict in store.verify()] == [True]
