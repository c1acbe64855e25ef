"""A question about a region of a large world steps only its light cone, and loses nothing by it."""

from itertools import pairwise

import numpy as np
import pytest
from internals import hashlife, skip_the_first_try

from lifestore import Pattern, builtin_pattern

STEPS = 700
REGIONS = (0, 0, 40, 30), (655, 600, 45, 50), (250, 317, 140, 3)
WORLDS = {
    "a torus": ({"size": "700x650"}, {}),
    "a thinned torus": ({"size": "700x650"}, {"every": 150}),
    "walls": ({"size": "700x650", "edges": "dead"}, {"every": 7}),
    "a jump": ({"edges": "open"}, {"jump": True}),
    "a jump with no room": ({"edges": "open"}, {"jump": True}),
}


@pytest.fixture(params=WORLDS)
def world(request, store, monkeypatch):
    space, run = WORLDS[request.param]
    world = store.create("w", Pattern.random("700x650", 0.3, seed=4).place(**space))
    world.evolve(STEPS, **run)
    skip_the_first_try(monkeypatch)  # As if the jump were far longer.
    if "no room" in request.param:
        monkeypatch.setattr(hashlife, "BUDGET_BYTES", 1 << 20)
    return type(store)(store.path)["w"]


def test_a_region_has_the_history_that_it_has_in_the_whole_world(world):
    grids = [world[0].grid, *(generation.grid for generation in world.replay(1))]
    for region in REGIONS:
        truth = np.array([grid.to_numpy(region) for grid in grids], np.int64)
        figures = [(now.sum(), (now > then).sum()) for then, now in pairwise(truth[100:])]
        assert [row[1:3] for row in world.stats(101, region=region)] == figures
        assert (world.heatmap(region=region) == truth.sum(axis=0)).all()
        for x, y in np.random.default_rng(2).integers(region[2:], size=(4, 2)).tolist():
            changes = np.flatnonzero(np.diff(truth[:600, y, x], prepend=-1))
            assert world.why((region[0] + x, region[1] + y), 599).since == changes[-1]


def test_what_is_found_in_a_region_is_what_is_found_there_in_the_whole_world(world):
    left, top, width, height = region = 600, 560, 100, 90
    everywhere = world.find_all("glider", 300, 500)
    inside = [
        m for m in everywhere if 0 <= m.x - left <= width - 3 and 0 <= m.y - top <= height - 3
    ]
    assert list(world.find_all("glider", 300, 500, region=region)) == inside != []


def test_the_objects_of_a_region_are_as_old_as_in_the_whole_world(world):
    some = world.blame(400, region=(660, 0, 40, 40))
    assert len(some) > 2
    assert set(some) <= set(world.blame(400))


def test_a_cell_beside_a_gun_is_known_to_have_been_dead_throughout_a_long_jump(store):
    gun = builtin_pattern("gosper-gun").place(edges="open")
    world = store.create("w", gun)
    world.evolve(2**24, jump=True)
    assert world.why((40, 0)).since == 0
    in_the_stream = max(gun.step(900), key=lambda cell: cell.y)
    lives = [in_the_stream in each.grid for each in world.replay(900, 960)]
    latest = (2**24 - 900) % 30 + 30
    changes = [n for n in range(1, latest + 1) if lives[n] != lives[n - 1]]
    assert world.why(in_the_stream).since == 2**24 - latest + changes[-1]


def test_what_rests_beside_a_gun_is_dated_across_a_long_jump(store):
    block, blinker = [(60, -40), (61, -40), (60, -39), (61, -39)], [(80, -9), (81, -9), (82, -9)]
    glider = [(x - 2940, y - 3040) for x, y in [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]]
    start = builtin_pattern("gosper-gun").place(edges="open").with_cells(block + blinker + glider)
    stepped, jumped = store.create("stepped", start), store.create("jumped", start)
    stepped.evolve(2**14)
    jumped.evolve(2**22, jump=True)

    def lives(world, generation):
        return [(b.label, b.since, b.until) for b in world.blame(generation, (40, -60, 60, 56))]

    assert lives(jumped, 100) == [("Block", 0, 11_986), ("Blinker", 0, None)] == lives(stepped, 100)
    assert lives(jumped, 2**22) == lives(stepped, 2**14)
