"""Under B0, a ship is the cells that differ from a background, which may be alive or may flash."""

from itertools import product

import pytest
from reference import GLIDER, cells_of
from support import as_map, moved

from lifestore import Grid

# Life with every cell inverted.
ANTILIFE = "B0123478/S01234678"
BLINKER = cells_of("ooo")


def flashing_drift():
    """Each cell becomes the opposite of the one to its west, so any shape flies east."""
    return as_map([not block[3] for block in product((0, 1), repeat=9)])


def holes(cells, edges="wrap", side=12):
    """A full world under AntiLife, but for some cells."""
    dead = {(x % side, y % side) for x, y in cells}
    alive = set(product(range(side), repeat=2)) - dead
    return Grid((side, side), alive, edges=edges, rule=ANTILIFE)


def motion(found):
    return found.kind, found.period, found.dx, found.dy


@pytest.mark.parametrize("place", [4, 11])
def test_a_glider_of_dead_cells_is_a_spaceship_even_across_a_seam(place):
    grid = holes(moved(GLIDER, place, place))
    assert grid.identify().world_period == grid.identify(period=96).world_period == 48
    for period in None, 4, 96:
        assert motion(grid.identify(period=period)) == ("spaceship", 4, 1, 1)
    assert grid.identify(period=6).kind == "unknown"


@pytest.mark.parametrize("steps", [0, 1])
def test_a_ship_has_its_shape_back_only_when_the_background_is_back_too(steps):
    found = Grid("9x9", GLIDER, rule=flashing_drift()).step(steps).identify()
    assert (*motion(found), found.world_period) == ("spaceship", 2, 2, 0, 18)


@pytest.mark.parametrize("edges", ["wrap", "klein"])
def test_an_oscillator_is_still_one(edges):
    assert motion(holes(moved(BLINKER, 4, 4), edges).identify()) == ("oscillator", 2, 0, 0)


def test_no_kind_is_stated_for_a_ship_that_lies_across_a_twisted_edge(store, life):
    grid = holes(moved(GLIDER, 4, 4), "klein")
    assert motion(grid.identify()) == ("spaceship", 4, 1, 1)
    store.create("w", grid.step(26))
    for options in "", "--period 96":
        found = life.json(f"identify {options}")
        assert (found["kind"], found["period"], found["world_period"]) == ("unknown", None, 96)
        assert "a spaceship or an oscillator" in life(f"identify {options}").stdout


@pytest.mark.parametrize("period", [None, 18])
@pytest.mark.parametrize(("flashes", "world_period"), [(False, 9), (True, 18)])
def test_no_kind_is_stated_for_a_line_that_moves_round_a_torus(flashes, world_period, period):
    # Each cell copies the one to its north-west, or its opposite, but the end of a line dies.
    def lives(block):
        is_an_end = sum(block) == 1
        return (block[0] and not is_an_end) != flashes

    rule = as_map([lives(block) for block in product((0, 1), repeat=9)])
    found = Grid("9x5", [(0, y) for y in range(5)], rule=rule).identify(period=period)
    assert (found.kind, found.period, found.world_period) == ("unknown", None, world_period)
