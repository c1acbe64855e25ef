from collections import Counter

import pytest

from lifestore import NotFoundError, builtin_names, builtin_pattern

# The period, and how far the pattern moves in it.
PERIODIC = {
    **dict.fromkeys(["block", "beehive", "loaf", "boat", "tub", "eater"], (1, 0, 0)),
    **dict.fromkeys(["blinker", "toad", "beacon", "clock"], (2, 0, 0)),
    "pulsar": (3, 0, 0),
    "figure-eight": (8, 0, 0),
    "galaxy": (8, 0, 0),
    "pentadecathlon": (15, 0, 0),
    "queen-bee-shuttle": (30, 0, 0),
    "glider": (4, 1, 1),
    **dict.fromkeys(["lwss", "mwss", "hwss"], (4, 2, 0)),
    "copperhead": (10, 0, -1),
}
# The generation at which the pattern settles, and its population then.
LIFESPANS = {
    "diehard": (130, 0),
    "b-heptomino": (148, 28),
    "pi-heptomino": (173, 55),
    "thunderbird": (243, 46),
    "r-pentomino": (1103, 116),
    "acorn": (5206, 633),
    "rabbits": (17331, 1744),
}


def test_every_pattern_has_its_known_fact_tested():
    assert set(builtin_names()) == {*PERIODIC, *LIFESPANS, "gosper-gun"}


@pytest.mark.parametrize("name", PERIODIC)
def test_a_periodic_pattern_has_its_known_period_and_speed(name):
    period, dx, dy = PERIODIC[name]
    start, moved = builtin_pattern(name).place(), builtin_pattern(name).place(at=(dx, dy))
    assert [n for n in range(1, period + 1) if start.step(n) == moved] == [period]


def census(grid):
    """How many live cells have each number of neighbours, which gliders keep as they fly."""
    cells = set(grid)
    return Counter(len(cells.intersection(cell.neighbours())) for cell in cells)


@pytest.mark.parametrize("name", LIFESPANS)
def test_a_methuselah_settles_when_it_is_known_to(name):
    lifespan, population = LIFESPANS[name]
    before = builtin_pattern(name).place().step(lifespan - 1)
    assert before.step(1).population == population
    assert census(before.step(1)) == census(before.step(121))
    assert census(before) != census(before.step(120))


def test_the_gun_adds_a_glider_every_30_generations():
    gun = builtin_pattern("Gosper gun").place()
    assert gun.step(30).cropped(gun.bounds) == gun
    assert [gun.step(30 * n).population for n in range(4)] == [36, 41, 46, 51]


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(NotFoundError, match="Did you mean 'pulsar'"):
        builtin_pattern("pulser")
