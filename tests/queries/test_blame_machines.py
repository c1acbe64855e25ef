"""Guns, puffers, rakes and other machines as parents, and objects that were only close by."""

import pytest
import reference
from reference import GLIDER, cells_of
from support import evolved, moved

from lifestore import Location, builtin_pattern

GUN = set(builtin_pattern("gosper-gun").place())
BLOCK = cells_of("oo/oo")
EATER = cells_of("oo../o.o./..o./..oo")
SWITCH_ENGINE = set(builtin_pattern("block-laying switch engine").place())
# An oscillator of period 30 whose spark turns the gun's gliders, if it lies at 61,50.
BUCKAROO = cells_of(
    "...........o/.........o.o/.......oo/.......oo............oo/.......oo............oo/"
    "..oo.....o.o/.o.o.......o/.o/oo"
)


def gliders(world, generation=None):
    """The oldest come first."""
    found = [each for each in world.blame(generation) if each.name == "Glider"]
    return sorted(found, key=lambda each: each.since)


def parents_of(world, found):
    story = world.trace(found.cells[0], found.generation)
    return [(each.source, each.period, each.since, each.until) for each in story.parents]


@pytest.mark.parametrize(
    ("cells", "size"),
    [
        (GUN, None),
        (GUN | moved(EATER, 140, 126), None),
        ({(x % 90, y % 80) for x, y in moved(GUN, 70, 76)}, (90, 80)),
    ],
    ids=["growing", "with an eater", "across the seams of a torus"],
)
def test_the_only_parent_of_each_glider_from_the_first_on_is_the_gun(store, cells, size):
    world = evolved(store, cells, 170, size)
    for generation in 20, 50, 170:
        story = world.trace(gliders(world, generation)[-1].cells[0], generation, depth=2)
        (gun,) = story.parents
        assert (gun.source, gun.name, gun.period) == ("gun", "Gosper glider gun", 30)
        assert (gun.since, gun.until, gun.generation) == (0, None, story.since - 1)
        assert gun.region == ((70, 76, 36, 9) if size else (0, 0, 36, 9))
        assert (story.start, story.edits, gun.parents, gun.start) == (False, [], [], False)


def test_a_gun_is_found_across_a_cycle_at_once(store):
    world = evolved(store, GUN | moved(EATER, 40, 26), 10**10)
    world.edit(dead=moved(EATER, 40, 26))
    world.evolve(100)
    assert parents_of(world, gliders(world)[0]) == [("gun", 30, 0, None)]


@pytest.mark.parametrize("size", [None, (200, 200)])
def test_a_gun_runs_from_the_edit_that_placed_it_to_the_one_that_broke_it(store, size):
    world = evolved(store, moved(BLOCK, 150, 20), 99, size)
    world.edit(moved(GUN, 10, 10))
    world.evolve(40)
    world.edit(moved(BLOCK, 10, 2))
    world.evolve(100)
    world.edit(dead=[(10, 14)])
    world.evolve(5)
    first, *_, last = gliders(world, 241)
    for glider in first, last:
        assert parents_of(world, glider) == [("gun", 30, 100, 241)]
        assert world.trace(glider.cells[0], 241).edits == [100]


def test_the_cells_of_a_gun_that_are_no_object_come_from_the_gun(store):
    world = evolved(store, GUN, 300)
    shuttle = next(each for each in world.blame() if not each.period)
    assert parents_of(world, shuttle) == [("gun", 30, 0, None)]


def test_what_a_guns_glider_runs_into_has_the_glider_as_a_parent_and_the_gun_beyond(store):
    world = evolved(store, GUN | moved(EATER, 60, 46), 90)
    world.edit(dead=GUN)
    world.evolve(300)
    (eater,) = world.blame(region="62,48,2x2")
    story = world.trace(eater.cells[0], depth=2)
    (glider,) = [each for each in story.parents if each.name == "Glider"]
    assert {each.source for each in story.parents} == {None}
    assert [(each.source, each.until) for each in glider.parents] == [("gun", 90)]


@pytest.mark.parametrize("size", [None, (300, 300)])
def test_a_turned_glider_comes_from_the_one_that_came_in_and_the_reflector(store, size):
    world = evolved(store, GUN | moved(BUCKAROO, 61, 50), 400, size)
    turned = [each for each in gliders(world) if each.heading != "south-east"][-1]
    story = world.trace(turned.cells[0])
    *around, reflector, glider = sorted(story.parents, key=lambda each: -each.region.area)
    assert (reflector.source, reflector.name, reflector.since) == ("machine", "Buckaroo", 0)
    assert (glider.source, glider.heading) == (None, "south-east")
    assert glider.region.overlaps(story.birthplace.grown(4))
    # Where the whole world is proved to grow, the two together are a gun.
    assert [each.source for each in around] == ([] if size else ["gun"])


def test_a_reflector_that_cannot_run_alone_has_the_glider_of_one_period_beside_it(store):
    """Each glider that this shuttle turns also clears away its beehive. It came with the edit."""
    shuttle = cells_of(
        ".....o/....o.o/...o...o/...ooooo/..oo...oo/...ooooo/....ooo/.....o/././././././"
        "..oo/...o/ooo/o"
    )
    world = evolved(store, GUN, 153, (300, 300))
    world.edit(
        moved(shuttle, 28, 21),
        dead=[c for c in world.latest.grid if c.x + c.y > 52 and c not in moved(shuttle, 28, 21)],
    )
    world.evolve(300)
    turned = [each for each in gliders(world) if each.heading != "south-east"][-1]
    story = world.trace(turned.cells[0])
    machine, glider = story.parents
    assert (machine.source, machine.period, machine.since) == ("machine", 30, 154)
    assert (glider.name, glider.heading, story.edits) == ("Glider", "south-east", [154])
    assert story.since - 30 < glider.generation < story.since


def test_a_block_that_was_only_close_by_is_no_parent(store):
    two_gliders = GLIDER | {(15 - x, y + 3) for x, y in GLIDER}
    world = evolved(store, two_gliders | moved(BLOCK, 5, 13), 60)
    assert [each.name for each in world.trace((8, 10)).parents] == ["Glider", "Glider"]


def test_the_ash_of_a_puffer_comes_from_the_puffer_at_any_distance(store):
    world = evolved(store, SWITCH_ENGINE, 288 * 10**12, jump=True)
    block = world.blame(region=(-(10**13), -(10**13), 60, 60))[0]
    (puffer,) = world.trace(block.cells[0]).parents
    assert (puffer.source, puffer.name, puffer.period) == (
        "puffer",
        "Block-laying switch engine",
        288,
    )
    assert puffer.region.grown(100).holds(block.region)
    before, at_birth = (
        world[n].grid.cropped(block.region.grown(1)) for n in (block.since - 1, block.since)
    )
    assert set(before) != set(at_birth) == set(block.cells)


def lives_by_brute_force(world, found):
    """The first and last generation in which each object stands, by looking at every one."""
    grids = [set(each.grid) for each in world]
    stepless = [each.generation for each in world.stats() if each.edited]
    for each in found:
        phases = [set(each.cells)]
        while len(phases) < each.period:
            phases.append(reference.step(phases[-1]))
        halos = [
            {near for cell in cells for near in Location(*cell).neighbours()} for cells in phases
        ]

        def stands(n, each=each, phases=phases, halos=halos):
            steps = n - each.generation - sum(each.generation < edit <= n for edit in stepless)
            periods, phase = divmod(steps, each.period)
            cells, halo = (
                moved(own[phase], periods * each.dx, periods * each.dy) for own in (phases, halos)
            )
            return 0 <= n < len(grids) and (cells | halo) & grids[n] == cells

        since = until = each.generation
        while stands(since - 1):
            since -= 1
        while stands(until + 1):
            until += 1
        yield since, None if until == world.generation else until


@pytest.mark.parametrize(
    "cells",
    [GUN, GUN | moved(BLOCK, 50, 37), SWITCH_ENGINE],
    ids=["a gun", "a stream that hits a block", "a puffer"],
)
def test_births_and_ends_in_a_growing_world_are_those_of_every_generation(store, cells):
    world = evolved(store, cells, 3000, jump=True)
    objects = [each for each in world.blame(2900) if each.period]
    world.edit(dead=world.latest.grid.cells[::40])
    world.evolve(20)
    found = [each for each in world.blame(2900) if each.period][:: len(objects) // 8]
    assert [(each.since, each.until) for each in found] == list(lives_by_brute_force(world, found))
