import pytest

from lifestore import Grid, LifeError

GLIDER = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]


@pytest.mark.parametrize("period", [4, 12, 60, 64])
def test_any_multiple_of_the_period_gives_what_the_search_gives(period):
    glider = Grid(cells=GLIDER)
    assert glider.identify(period=period) == glider.identify()


@pytest.mark.parametrize(("period", "world_period"), [(4, None), (96, 32)])
def test_a_ship_in_a_wrapping_world_has_its_own_period(period, world_period):
    found = Grid((8, 8), GLIDER).identify(period=period)
    assert (found.name, found.period, found.world_period) == ("Glider", 4, world_period)


def test_a_ship_that_hits_an_edge_does_not_repeat():
    assert Grid((8, 8), GLIDER, edges="dead").identify(period=40).kind == "unknown"


def test_ships_too_far_apart_for_tiles_are_identified():
    pair = Grid(cells=GLIDER + [(x + 10**15, y) for x, y in GLIDER])
    found = pair.identify(period=24)
    assert (found.period, found.speed, found.heat) == (4, "c/4 diagonal", None)


@pytest.mark.parametrize("period", [0, -4, 10**14 + 1])
def test_a_period_out_of_range_is_refused(period):
    with pytest.raises(LifeError, match="The period"):
        Grid(cells=GLIDER).identify(period=period)
