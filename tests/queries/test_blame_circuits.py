"""Closed guns and loops of reflectors, which repeat as a whole but have free ships inside."""

import pytest
from reference import GLIDER, cells_of
from support import evolved, moved

from lifestore import Grid, builtin_pattern

GUN = set(builtin_pattern("gosper-gun").place())
EATER = moved(cells_of("oo../o.o./..o./..oo"), 62, 48)
PENTADECATHLON = cells_of("..o....o../oo.oooo.oo/..o....o..")


def met(story):
    return [(each.name, each.region.corner) for each in story.ended_by]


@pytest.mark.parametrize(
    ("generation", "latest"), [(120, 600), (600, 600), (600, 900), (10**15 + 20, 10**15 + 20)]
)
@pytest.mark.parametrize("size", [None, (100, 90)])
def test_a_glider_in_a_closed_gun_comes_from_the_gun_and_meets_the_eater(
    store, generation, latest, size
):
    story = evolved(store, GUN | EATER, latest, size).trace((46, 33), generation)
    assert (story.name, story.region.corner, story.since) == ("Glider", (45, 32), generation - 105)
    assert [(each.name, each.since) for each in story.parents] == [("Gosper glider gun", 0)]
    assert met(story) == [("Eater 1", (62, 48))]
    assert (story.until is None) == (generation == latest)


def test_closing_a_gun_does_not_change_what_its_parts_are(store):
    closed = evolved(store, GUN | EATER, 600)
    in_the_open = Grid(None, GUN).step(600).objects()
    before_the_eater = [(each.name, each.cells) for each in in_the_open if each.y < 42]
    assert [(each.name, each.cells) for each in closed.blame() if each.y < 42] == before_the_eater
    assert closed.identify().kind == "oscillator"


def test_only_the_gliders_behind_an_eater_that_came_later_will_meet_it(store):
    world = evolved(store, GUN, 300)
    world.edit(dead=set(world.latest.grid.cropped((50, 40, 30, 30))) - EATER, alive=EATER)
    world.evolve(3000)
    first, *_, last = (each for each in world.blame() if each.name == "Glider")
    assert met(world.trace(first.cells[0])) == [("Eater 1", (62, 48))]
    assert met(world.trace(last.cells[0])) == []


def test_a_glider_that_goes_round_a_torus_will_meet_nothing(store):
    world = evolved(store, GLIDER, 1000, size=(12, 10))
    assert met(world.trace(world.blame()[0].cells[0])) == []


@pytest.mark.parametrize("generation", [0, 7, 100])
def test_an_oscillator_with_no_free_ship_is_one_object(store, generation):
    world = evolved(store, set(builtin_pattern("queen bee shuttle").place()), 100)
    assert [each.period for each in world.blame(generation)] == [30]


def test_the_glider_of_a_loop_comes_from_one_reflector_and_meets_the_other(store):
    cells = PENTADECATHLON | moved(PENTADECATHLON, 25, 4) | moved(cells_of("o../.oo/oo."), 16, 3)
    world = evolved(store, cells, 600)
    (glider,) = (each for each in world.blame() if each.heading)
    story = world.trace(glider.cells[0])
    assert {each.name for each in story.parents} == {"Glider", "Pentadecathlon"}
    assert [each.name for each in story.ended_by] == ["Pentadecathlon"]
