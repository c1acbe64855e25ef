"""Since when each object has stood, and where it came from."""

import random

import pytest
from plain_blame import LONGEST_PERIOD, History
from reference import GLIDER, cells_of
from support import evolved, moved

from lifestore import Grid, InputError, NotFoundError, Pattern, builtin_pattern

BLOCK = cells_of("oo/oo")
TWO_GLIDERS = GLIDER | {(15 - x, y + 3) for x, y in GLIDER}
SPACES = [(None, "open"), ((26, 21), "wrap"), ((70, 66), "wrap"), ((24, 24), "dead")]


def random_history(store, seed):
    """A soup that is evolved, edited and forked at random, and the same in the plain way."""
    chance, (size, edges) = random.Random(seed), SPACES[seed % len(SPACES)]
    plain = History((), size, edges)
    corner = (5, 5) if edges == "dead" else (-6, -6)
    plain.grids[0] = plain.wrapped(moved(Pattern.random("12x12", 0.4, seed=seed).place(), *corner))
    world = store.create("w", Grid(size, plain.grids[0], edges=edges))
    for _ in range(3):
        steps = chance.choice([3, 20, 70])
        world.evolve(steps, every=chance.choice([1, 7, 1000]))
        plain.evolve(steps)
        for kind in chance.choices(["edit", "stepped", "fork"], k=2):
            x, y = chance.choice(sorted(plain.grids[-1]) or [(3, 3)])
            flips = {chance.choice([(x, y), (y % 20, x % 20)])}
            if kind == "fork":
                generation = max(world.generation - chance.randrange(3), 1)
                plain.fork(generation, flips)
            else:
                plain.edit(flips, kind == "stepped")
            changes = {"alive": flips & plain.grids[-1], "dead": flips - plain.grids[-1]}
            if kind == "fork":
                world = world.fork(None, generation, **changes)
            else:
                world.edit(**changes, step=kind == "stepped")
    world.evolve(42)
    plain.evolve(42)
    return world, plain


def unwrapped(found, plain):
    width, height = plain.size if plain.edges == "wrap" else (0, 0)
    return [(x + width * (x < found.x), y + height * (y < found.y)) for x, y in found.cells]


def track_of(found, plain):
    _, cells_at = plain.track(unwrapped(found, plain), found.generation)
    return cells_at


@pytest.mark.parametrize("seed", range(8))
def test_blame_agrees_with_the_plain_way(store, seed):
    world, plain = random_history(store, seed)
    assert set(world.latest.grid) == plain.grids[-1]
    for generation in world.generation // 2, world.generation:
        listed = world.blame(generation)
        assert sorted(c for each in listed for c in each.cells) == sorted(plain.grids[generation])
        objects = [each for each in listed if each.period and each.period <= LONGEST_PERIOD]
        for each in objects:
            since, until = plain.life(track_of(each, plain), generation)
            assert (each.since, each.until) == (since, None if until == world.generation else until)
        for each in [each for each in objects if each.since][:2]:
            story = world.trace(each.cells[0], generation)
            newborn = track_of(each, plain)(each.since)
            met, edits, start = plain.causes(newborn, each.since)
            assert (story.since, story.edits, story.start) == (each.since, edits, start)
            assert_parents(story, newborn, met, plain)


def assert_parents(story, newborn, met, plain):
    """Each parent was met. All that was met is a parent, one like it in that place, or idle."""
    lives = [(track_of(each, plain), each) for each in story.parents]
    for at, parent in lives:
        since, until = plain.life(at, parent.generation)
        assert (parent.since, parent.until or until) == (since, until)
        if until >= story.since:
            assert not plain.goes_the_same_without(at, parent.generation, newborn, story.since)
        assert any(since <= n <= until and at(n) <= plain.wrapped(cells) for cells, n in met)
    for cells, n in met:
        places = (at(m) for at, _ in lives for m in range(n, min(n + 2, len(plain.grids))))
        if not plain.wrapped(cells) <= set().union(*places):
            assert plain.goes_the_same_without(plain.track(cells, n)[1], n, newborn, story.since)


def test_two_gliders_that_make_a_block_are_its_parents(store):
    world = evolved(store, TWO_GLIDERS, 60)
    (block,) = world.blame()
    story = world.trace(block.cells[0], depth=2)
    assert (story.name, story.start, story.edits, story.until) == ("Block", False, [], None)
    assert [(each.name, each.since, each.parents) for each in story.parents] == [
        ("Glider", 0, [])
    ] * 2
    assert all(each.until == each.generation < story.since for each in story.parents)
    ended = world.trace((1, 0), 0)
    assert [each.name for each in ended.ended_by] == ["Glider"]


def test_the_first_glider_of_the_r_pentomino_dates_from_69_however_far_it_has_flown(store):
    world = evolved(store, builtin_pattern("r-pentomino").place(), 10**10)
    listed = world.blame()
    first = min(listed, key=lambda each: each.since)
    assert (len(listed), max(each.since for each in listed)) == (25, 1103)
    assert (first.name, first.since, first.until) == ("Glider", 69, None)
    story = world.trace(first.cells[0])
    assert (story.since, story.start, story.parents) == (69, True, [])
    assert world.find("glider")[0][1:] == story.birthplace.corner
    assert world.trace(world.blame(69, story.birthplace)[0].cells[0], 69).until is None


def test_the_gliders_of_a_gun_are_born_a_period_apart(store):
    world = evolved(store, builtin_pattern("gosper-gun").place(), 330, jump=True)
    births = sorted(each.since for each in world.blame() if each.name == "Glider")
    assert births == list(range(15, 330, 30))


@pytest.mark.parametrize("cleared", [{(0, 4), (0, 5), (1, 4), (1, 5)}, {(13, 2)}])
def test_the_ash_of_a_broken_gun_leads_back_to_the_edit(store, cleared):
    world = evolved(store, builtin_pattern("gosper-gun").place(), 90)
    world.edit(dead=cleared)
    world.evolve(300)

    def edits_behind(story):
        return {
            *(story.edits or ()),
            *(n for each in story.parents or () for n in edits_behind(each)),
        }

    ash = [each for each in world.blame() if each.since > 91 and each.period and not each.heading]
    assert ash
    assert edits_behind(world.trace(ash[0].cells[0], depth=2)) == {91}


def test_an_edit_elsewhere_neither_renews_an_object_nor_takes_part(store):
    world = evolved(store, TWO_GLIDERS | moved(cells_of("ooo"), 50, 50), 1)
    for _ in range(6):
        world.edit(moved(BLOCK, -40, 3 * world.generation))
        world.evolve(7)
    (blinker,) = world.blame(region="45,45,10x10")
    story = world.trace(world.blame(region="-10,-10,40x40")[0].cells[0])
    assert (blinker.since, story.edits, len(story.parents)) == (0, [], 2)
    assert world.trace((-40, 3)).edits == [2]


def test_an_object_ends_by_an_edit(store):
    world = evolved(store, BLOCK, 10**9)
    world.edit([(2, 2)])
    story = world.trace((0, 0), 5)
    assert (story.since, story.until, story.is_ended_by_edit) == (0, 10**9, True)
    assert (story.parents, story.start, story.edits) == ([], False, [])


def test_a_glider_is_the_same_object_all_round_a_torus(store):
    world = evolved(store, GLIDER, 10**12 + 58, (16, 16))
    (glider,) = world.blame()
    assert (glider.since, glider.heading, glider.width, glider.height) == (0, "south-east", 3, 3)
    assert glider.region.x + 3 > 16


def test_an_oscillator_of_a_long_period_is_a_parent_whole(store):
    cells = set(builtin_pattern("pentadecathlon").place()) | moved(GLIDER, -20, -22)
    world = evolved(store, cells, 90)
    story = world.trace(world.blame()[0].cells[0], depth=9)

    def founders(story):
        own = {story.name} if not story.since else set()
        return own.union(*map(founders, story.parents))

    assert founders(story) == {"Pentadecathlon", "Glider"}


def test_a_grid_lists_its_objects_and_the_cells_that_are_none():
    cells = moved(GLIDER, 0, 0) | moved(BLOCK, 5, 5) | moved(cells_of(".oo/oo./.o."), 90, 0)
    listed = [(o.apgcode, o.region, o.heading, o.period) for o in Grid(None, cells).objects()]
    assert listed == [
        ("xq4_153", (0, 0, 3, 3), "south-east", 4),
        (None, (90, 0, 3, 3), None, None),
        ("xs4_33", (5, 5, 2, 2), None, 1),
    ]
    assert Grid().objects() == []


def test_the_nearest_live_cell_may_lie_across_a_wrapping_edge(store):
    world = evolved(store, moved(BLOCK, 37, 5) | moved(BLOCK, 15, 5), 1, size=(40, 20))
    with pytest.raises(NotFoundError, match="nearest live one is 38,5"):
        world.trace((1, 5))


def test_a_dead_cell_means_the_object_around_it_or_else_the_nearest_is_named(store):
    world = evolved(store, cells_of(".oo./o..o/.oo."), 3)
    assert world.trace((1, 1)).name == "Beehive"
    with pytest.raises(
        NotFoundError, match=r"900,1 is dead .* nearest live one is 3,1 \(Beehive\)"
    ):
        world.trace((900, 1))
    with pytest.raises(InputError, match="depth"):
        world.trace((1, 1), depth=-1)


def barge(length):
    return {cell for i in range(length) for cell in ((i + 1, i), (i, i + 1))}


@pytest.mark.parametrize(("size", "shift"), [(None, 0), ((900, 900), 750)])
def test_a_large_object_is_whole_wherever_it_is_asked_about(store, size, shift):
    cells = {(x % 900, y % 900) for x, y in moved(barge(300), shift, shift)}
    world = evolved(store, cells | moved(BLOCK, 500, 400), 10, size)
    (found,) = world.blame(region=(shift, shift, 3, 3))
    assert (set(found.cells), found.period, found.since) == (cells, 1, 0)
    assert found in world.blame()
    assert set(world.trace((shift + 1, shift)).cells) == cells


@pytest.mark.parametrize("seed", range(len(SPACES)))
def test_a_region_lists_those_of_the_whole_worlds_objects_that_reach_into_it(store, seed):
    size, edges = SPACES[seed]
    soup = Pattern.random("20x20", 0.4, seed=seed).place()
    world = store.create("w", Grid(size, soup, edges=edges))
    world.evolve(90)
    everything = world.blame()
    assert len(everything) > 1
    for each in everything:
        assert world.blame(region=(*each.cells[0], 1, 1)) == [each]


def test_a_very_wide_object_is_a_parent_in_its_true_place(store):
    world = evolved(store, barge(8300) | moved(GLIDER, -8, -8), 26)
    parents = world.trace(world.blame(region="-5,-5,10x10")[0].cells[0]).parents
    assert (0, 0, 8301, 8301) in [each.region for each in parents]


def test_the_nearest_live_cell_is_the_nearest_however_far(store):
    world = evolved(store, moved(BLOCK, 250, 250) | moved(BLOCK, 260, 0), 1)
    with pytest.raises(NotFoundError, match="nearest live one is 260,0"):
        world.trace((0, 0))
