"""Each question about a history, held to a loop over the reference's generations."""

from collections import Counter
from functools import cache
from itertools import pairwise, product

import numpy as np
import pytest
import reference
from reference import GLIDER, cells_of
from support import moved

from lifestore import Grid, InputError, LimitError, Pattern, builtin_pattern

BLOCK, BLINKER, HOOK = cells_of("oo/oo"), cells_of("ooo"), cells_of("oo/o.")
B_HEPTOMINO = set(builtin_pattern("b-heptomino").place())


def soup(side, seed):
    return set(Pattern.random((side, side), 0.4, seed=seed).place())


# The size, edges and cells of a world, then its runs as (steps, every) and its edits as sets.
SCENARIOS = {
    "cycles": ((12, 11), "wrap", soup(9, 3), [(300, 1), {(1, 1), (2, 1), (3, 1)}, (200, 7)]),
    "seams": ((70, 65), "wrap", moved(GLIDER, 58, 55) | moved(BLOCK, 63, 20), [(90, 50)]),
    "walls": ((14, 14), "dead", soup(12, 5), [(20, 3), {(0, 0)}, {(5, 5)}, (250, 1)]),
    "settles": (None, "open", moved(B_HEPTOMINO, 60, -3), [(1200, 100), {(0, 0)}, (40, 1)]),
    "flies": (None, "open", GLIDER | moved(BLINKER, 300, 290), [(1400, 1)]),
}
REGIONS = {"flies": (280, 280, 25, 25), "settles": (40, -20, 50, 40), "seams": (60, 0, 10, 65)}


@cache
def truth_of(scenario, extra=None):
    """With `extra`, the history of a fork that sets that cell in generation 10."""
    size, edges, cells, plan = SCENARIOS[scenario]
    if extra:
        forked = truth_of(scenario)[10] | {extra}
        steps = len(truth_of(scenario)) - 11
        return truth_of(scenario)[:10] + reference.history(forked, steps, size, edges)
    truth = [cells]
    for act in plan:
        if isinstance(act, set):
            truth.append(truth[-1] | act)
        else:
            truth += reference.history(truth[-1], act[0], size, edges)[1:]
    return truth


@pytest.fixture(params=SCENARIOS)
def scenario(request):
    return request.param


@pytest.fixture
def world(store, scenario):
    """A fork that shares the whole scenario but its last act."""
    size, edges, cells, plan = SCENARIOS[scenario]
    world = store.create("parent", Grid(size, cells, edges=edges))
    for act in plan:
        if act is plan[-1]:
            world = world.fork("child")
        if isinstance(act, set):
            world.edit(act)
        else:
            steps, every = act
            world.evolve(steps, every=every)
    return world


def inside(cells, region):
    left, top, width, height = region
    return {(x, y) for x, y in cells if left <= x < left + width and top <= y < top + height}


def test_why_gives_the_neighbours_the_verdict_and_since_when(world, scenario):
    (size, edges, *_), truth = SCENARIOS[scenario], truth_of(scenario)
    edits = {entry.generation for entry in world.log() if entry.kind == "edited"}
    chance = np.random.default_rng(1)
    for number in [*edits, len(truth) - 1, *chance.integers(1, len(truth), 6).tolist()]:
        before, now = truth[number - 1 : number + 1]
        for cell in {(3, 3), *sorted(now)[:2], *sorted(before - now)[-2:], *sorted(truth[5])[:1]}:
            count = sum(near in before for near in reference.neighbours(cell, size, edges))
            death = "underpopulation" if count < 2 else "overcrowding"
            if cell in before:
                verdict = "survival" if cell in now else death
            else:
                verdict = "birth" if cell in now else "stays dead"
            changes = [n for n in range(number) if (cell in truth[n]) != (cell in now)]
            found = world.why(cell, number)
            assert (found.alive, found.neighbours) == (cell in now, count)
            assert found.reason == ("edit" if number in edits else verdict)
            assert found.since == max(changes, default=-1) + 1
    assert world.why((3, 3), 0).reason == "start"


def test_a_forks_edit_explains_only_the_cells_that_it_changed(store):
    world = store.create("w", Grid(None, BLINKER))
    world.evolve()
    fork = world.fork("f", dead=[(1, 1)]).fork("g", alive=[(9, 9)])
    assert [fork.why(cell).reason for cell in [(1, -1), (1, 1), (9, 9)]] == [
        "birth",
        "edit",
        "edit",
    ]
    start = world.fork("h", 0, alive=[(9, 9)])
    assert [start.why(cell).reason for cell in [(0, 0), (9, 9)]] == ["start", "edit"]


def test_a_death_between_the_counts_that_survive_is_just_a_death(store):
    world = store.create("w", Grid(None, BLINKER, rule="B3/S13"))
    world.evolve()
    assert world.why((1, 0)).reason == "death"


def places_of(shape, period, cells, size, edges):
    def wrapped(some):
        return {(x % size[0], y % size[1]) for x, y in some} if edges == "wrap" else some

    def stands(track, now):
        for own in map(wrapped, track):
            around = {near for cell in own for near in reference.neighbours(cell, size, edges)}
            if now & (own | around) != own:
                return False
            now = reference.step(now, size, edges)
        return True

    for track in tracks_of(frozenset(shape), period):
        for x, y in cells:
            if stands((moved(phase, x, y) for phase in track), cells):
                left, top = map(min, zip(*track[0], strict=True))
                yield from wrapped({(x + left, y + top)})


@cache
def tracks_of(shape, period):
    """Each orientation and phase through a period, with one of its first cells at 0,0."""
    tracks = {}
    for swap, across, down in product((1, -1), repeat=3):
        turned = {(across * x, down * y)[::swap] for x, y in shape}
        for phase in reference.history(turned, period):
            start = moved(phase, *(-side for side in min(phase)))
            tracks[frozenset(start)] = reference.history(start, period)
    return list(tracks.values())


@pytest.mark.parametrize(("shape", "period"), [(GLIDER, 4), (BLOCK, 1), (BLINKER, 2), (HOOK, 0)])
def test_find_gives_every_place_where_a_pattern_stands(world, scenario, shape, period):
    (size, edges, *_), truth = SCENARIOS[scenario], truth_of(scenario)
    found = list(world.find_all(Grid(None, shape)))
    assert found == sorted(found, key=lambda match: (match.generation, match.y, match.x))
    for number in {*range(0, len(truth), len(truth) // 30), *range(len(truth) - 4, len(truth))}:
        places = sorted(match[1:] for match in found if match.generation == number)
        assert places == sorted(places_of(shape, period, truth[number], size, edges))
    first = [match for match in found if match.generation == found[0].generation]
    assert world.find(Grid(None, shape)) == first


def test_a_lookalike_that_does_not_fly_on_is_no_glider(store):
    world = store.create("r", builtin_pattern("r-pentomino"))
    world.evolve(100)
    assert [match.generation for match in world.find("glider")] == [69]


def test_what_cannot_be_found_is_refused(store):
    world = store.create("r", builtin_pattern("r-pentomino"))
    with pytest.raises(InputError, match="no live cells"):
        world.find("...")


def test_damage_is_what_differs_in_each_generation(world, scenario):
    extra = min(reference.step(truth_of(scenario)[10]) - truth_of(scenario)[10])
    ours, theirs = truth_of(scenario), truth_of(scenario, extra)
    other = world.fork("other", 10, alive=[extra])
    other.evolve(to=len(ours) - 1, every=9)
    differences = [a ^ b for a, b in zip(ours, theirs, strict=True)]
    expected = [(n, len(cells), Grid(None, cells).bounds) for n, cells in enumerate(differences)]
    assert list(world.damage(other)) == expected
    found, differing = world.diverge(other), [n for n, cells in enumerate(differences) if cells]
    assert (found.first, found.peak) == (differing[0], max(expected, key=lambda row: row[1]))
    assert found.rejoined == (None if differences[-1] else differing[-1] + 1)


def test_damage_may_heal_or_never_happen(store):
    world = store.create("w", Grid("9x9", BLOCK))
    other = world.fork("other", alive=[(5, 5)])
    world.evolve(to=50)
    other.evolve(to=60)
    assert (world.diverge(other).first, world.diverge(other).rejoined) == (0, 1)
    assert world.diverge(other, 2).peak is None


@pytest.mark.parametrize("first", [0, 13])
def test_a_heat_map_counts_lives_and_changes(world, scenario, first):
    truth, region = truth_of(scenario)[first:], REGIONS.get(scenario, (2, 1, 8, 9))
    changes = [a ^ b for a, b in pairwise(truth)]
    for count, sets in ("alive", truth), ("changes", changes):
        counts = world.heatmap(first, count=count, region=region)
        found = {(x + region[0], y + region[1]): n for (y, x), n in np.ndenumerate(counts) if n}
        assert found == Counter(cell for cells in sets for cell in inside(cells, region))


def test_a_heat_map_holds_all_that_lived_unless_it_is_too_large(store):
    world = store.create("r", builtin_pattern("r-pentomino"))
    world.evolve(200)
    assert world.heatmap().sum() == sum(row.population for row in world.stats())
    with pytest.raises(LimitError, match="heat map"):
        world.heatmap(region=(0, 0, 10**5, 10**5))


def test_the_figures_of_a_region(world, scenario):
    region = REGIONS.get(scenario, (2, 1, 8, 9))
    parts = [inside(cells, region) for cells in truth_of(scenario)]
    expected = [(len(b), len(b - a), len(a - b)) for a, b in pairwise(parts)]
    assert [row[1:4] for row in world.stats(1, region=region)] == expected
    assert [row[1:4] for row in world.stats(1, step=17, region=region)] == expected[::17]
    populations = [len(part) for part in parts]
    assert world.summary(region=region).maximum == (max(populations), np.argmax(populations))


def test_a_long_replay_is_the_same_as_reading_each_generation(world, scenario):
    for generation, cells in zip(world, truth_of(scenario), strict=True):
        assert set(generation.grid) == cells
        if generation.number % 37 == 0:
            assert generation == world[generation.number]


@pytest.mark.parametrize("size", [None, "20x20"])
def test_no_question_goes_round_a_cycle_twice(store, size):
    far = 10**12
    world = store.create("w", Grid(size, BLOCK | moved(BLINKER, 8, 8)))
    other = world.fork("other", dead=BLOCK)
    world.evolve(to=far)
    other.evolve(to=far)
    assert world.why((0, 0)).since == 0
    assert world.find("glider") == []
    assert (world.diverge(other).first, world.diverge(other).rejoined) == (0, None)
    assert set(world.heatmap().flat) == {0, far // 2, far // 2 + 1, far + 1}
    assert world.summary(region=(0, 0, 3, 3)).maximum == (4, 0)


def test_a_ship_is_followed_to_a_place_far_away(store):
    world, far = store.create("w", Grid(None, GLIDER)), 10**9
    world.evolve(8 * far)
    region = far, far, 3, 3
    near = store.create("near", Grid(None, GLIDER))
    near.evolve(80)
    assert (world.heatmap(region=region) == near.heatmap(region=(10, 10, 3, 3))).all()
    assert world.why((far, far)).since == near.why((10, 10)).since + 4 * (far - 10)
    first = near.find("glider", region=(10, 10, 3, 3))[0].generation
    assert world.find("glider", region=region) == [(first + 4 * (far - 10), far, far)]
