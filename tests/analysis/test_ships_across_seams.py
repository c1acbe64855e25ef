"""A ship that goes round a world makes that world repeat, but it is no oscillator."""

import pytest
from reference import GLIDER, cells_of
from support import moved

from lifestore import Grid

BLINKER = cells_of("ooo")
SURFACES = ["K12*,12", "K12,12*", "K12*+1,12", "T12+3,12", "C12,12", "S12"]


@pytest.mark.parametrize("edges", SURFACES)
def test_a_glider_is_never_called_an_oscillator_on_its_way_across_a_seam(edges):
    start = Grid(cells=moved(GLIDER, 2, 7), edges=edges)
    world_period = start.identify().world_period
    assert start.identify(period=world_period).name == "Glider"
    for steps in range(4, 24, 3):
        grid = start.step(steps)
        for found in grid.identify(), grid.identify(period=world_period):
            assert (found.kind, found.period) in [("spaceship", 4), ("unknown", None)]
            assert found.world_period == world_period


def test_no_kind_is_stated_for_a_ship_across_the_sides_of_a_cylinder():
    ship = cells_of(".o..o\no....\no...o\noooo.")
    found = Grid("12x9", moved(ship, 0, 2), edges="cylinder").step(4).identify()
    assert (found.kind, found.world_period) == ("unknown", 24)


def test_a_glider_that_is_about_to_cross_a_twisted_edge_keeps_its_heading():
    found = Grid("12x12", moved(GLIDER, 2, 9), edges="klein").identify()
    assert (found.name, found.dx, found.dy) == ("Glider", 1, 1)


@pytest.mark.parametrize("period", [None, 2])
@pytest.mark.parametrize("edges", SURFACES)
def test_a_blinker_at_a_seam_is_an_oscillator_in_both_phases(edges, period):
    grid = Grid(cells=moved(BLINKER, 3, 0), edges=edges)
    for found in grid.identify(period=period), grid.step().identify(period=period):
        assert (found.kind, found.period) == ("oscillator", 2)
