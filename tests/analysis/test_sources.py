"""Guns, puffers and rakes: each claim is held to plain stepping, and attempts to fool it fail."""

import pickle
from math import lcm

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import cells_of

from lifestore import Grid, Pattern, builtin_pattern

GUN = builtin_pattern("gosper-gun").place()
# Where its gliders fly: this cell and those to the south-east of it.
LANE = 24, 11


def placed(name, x, y, turns=0, phase=0):
    return builtin_pattern(name).stepped(phase).rotated(90 * turns).place(at=(x, y))


def moved(grid, dx, dy):
    return Grid(None, [(x + dx, y + dy) for x, y in grid], rule=grid.rule)


def engine(kind):
    return builtin_pattern(f"{kind} switch engine").place()


def assert_grows_truly(grid, far=50_000):
    """Long after, each source is where it should be, and the population gains what they emit."""
    fate = grid.fate()
    steps = 4 * lcm(*(source.body.period for source in fate.sources))
    for generation in fate.generation + 1, far:
        now = grid.step(generation)
        assert all((source.at(generation) - now).is_empty for source in fate.sources)
    made = sum(
        steps // source.body.period * part.phases[0].population
        for source in fate.sources
        for part in source.output
    )
    assert now.step(steps).population - now.population == made > 0


@pytest.mark.parametrize("generation", [0, 7, 30_000])
@pytest.mark.parametrize(("turns", "heading"), [(0, (1, 1)), (1, (-1, 1))])
def test_a_gun_is_proved_from_any_generation(generation, turns, heading):
    grid = placed("gosper-gun", -50, 9, turns).step(generation)
    found = grid.identify()
    assert (found.kind, found.source, found.period, found.speed) == ("grows", "gun", 30, None)
    assert [(e.name, e.count, (e.dx, e.dy)) for e in found.emits] == [("Glider", 1, heading)]
    assert (found.name, found.trend, found.seen_to) == ("Gosper glider gun", None, None)
    assert_grows_truly(grid)


def test_a_world_too_large_to_watch_has_what_was_proved_of_its_start(store):
    world = store.create("gun", GUN)
    world.evolve(400_000, jump=True)
    assert (world.identify().source, world.identify().period) == ("gun", 30)
    assert [(t.name, t.count) for t in world.census().objects] == [
        ("Glider", (world.latest.population - GUN.step(400_000 % 30).population) // 5),
        ("Gosper glider gun", 1),
    ]


def test_a_puffer_has_its_own_period_and_not_its_populations():
    found = engine("block-laying").identify()
    assert (found.source, found.period, found.speed) == ("puffer", 288, "c/12 diagonal")
    assert [(each.name, each.count, each.dx) for each in found.emits] == [("Block", 8, 0)]
    assert found.apgcode == "yl144_1_16_afb5f3db909e60548f086e22ee3353ac"
    assert_grows_truly(engine("block-laying"))


def test_a_puffer_may_emit_ships_too():
    found = engine("glider-producing").identify()
    assert (found.source, found.period) == ("puffer", 384)
    assert [each.count for each in found.emits if each.name == "Glider"] == [1]
    assert_grows_truly(engine("glider-producing"))


@pytest.mark.parametrize(
    ("picture", "source", "period"), [("ooo/.../..o", "rake", 4), ("ooo/..o/oo.", "puffer", 8)]
)
def test_other_rules_have_their_sources_too(picture, source, period):
    grid = Grid(None, cells_of(picture), rule="B2ac3i/S")
    found = grid.identify()
    assert (found.source, found.period, found.speed) == (source, period, "c orthogonal")
    assert_grows_truly(grid, far=5000)


@pytest.mark.parametrize("phase", range(0, 96, 26))
def test_a_loose_ship_is_one_ship_alone_or_beside_a_block(phase):
    ship = builtin_pattern("2-engine cordership").stepped(phase).place()
    found = ship.identify()
    assert (found.kind, found.period, found.speed) == ("spaceship", 96, "c/12 diagonal")
    for grid in ship, ship | placed("block", 5000, 0):
        assert grid.fate().lifespan == 0
        assert [t.count for t in grid.census().objects if t.apgcode != "xs4_33"] == [1]


def test_of_two_sources_the_larger_is_given_and_each_is_counted_once():
    grid = GUN | moved(Pattern.of(engine("block-laying")).place(), -3000, 500)
    found, counts = grid.identify(), {t.name: t.count for t in grid.census().objects}
    assert (found.kind, found.name) == ("grows", None)
    assert counts["Gosper glider gun"] == counts["Block-laying switch engine"] == 1
    assert pickle.loads(pickle.dumps(grid.fate())) == grid.fate()
    assert_grows_truly(grid)


OBSTACLES = st.sampled_from(["eater", "block", "blinker", "gosper-gun"])


@settings(max_examples=12)
@given(OBSTACLES, st.integers(0, 3), st.integers(3000, 30_000), st.integers(-30, 30))
def test_nothing_in_the_lane_lets_a_gun_pass_for_a_plain_one(name, turns, distance, aside):
    x, y = LANE[0] + distance, LANE[1] + distance
    if name == "gosper-gun":  # It fires to the south-west, across the lane.
        other = placed(name, x + 2000 + aside, y - 2000, turns=1)
    else:
        other = placed(name, x + aside // 4, y, turns)
    if (GUN | other).fate(1500).kind == "grows":
        # Then it has to be true: the two do what each would alone, long after the stream is there.
        later = 4 * distance + 20_000
        assert name != "gosper-gun"
        assert (GUN | other).step(later) == GUN.step(later) | other.step(later)


@pytest.mark.parametrize(("aside", "kind"), [(0, "unknown"), (-1, "unknown"), (12, "grows")])
def test_a_far_block_counts_only_if_the_stream_can_reach_it(aside, kind):
    block = placed("block", LANE[0] + 10**7 + aside, LANE[1] + 10**7)
    assert (GUN | block).fate(1500).kind == kind


def test_a_ship_on_its_way_to_the_gun_or_across_its_lane_counts_too():
    for start in (-40_000, -40_000), (80_000, 0):
        glider = placed("glider", *start, turns=0 if start[1] else 1)
        assert (GUN | glider).fate(1500).kind == "unknown"
    assert (GUN | placed("glider", -40_000, -40_000, turns=2)).fate(1500).kind == "grows"


def test_what_is_only_seen_is_a_trend():
    line = Grid(None, cells_of("o"), rule="B1/S1").identify()
    assert (line.kind, line.trend, line.source, line.period) == ("unknown", "quadratic", None, None)
    blocked = (GUN | placed("block", LANE[0] + 10**7, LANE[1] + 10**7)).identify(5000)
    assert (blocked.trend, blocked.seen_to, blocked.apgcode) == ("linear", 5000, None)
    assert builtin_pattern("acorn").place().identify(4000).trend == "irregular"


def test_a_spreading_square_too_large_to_watch_has_the_trend_of_its_past(store):
    world = store.create("square", Grid(cells=[(0, 0)], rule="B12345678/S012345678"))
    world.evolve(2**16, jump=True)
    found = world.identify()
    assert (found.kind, found.trend, found.seen_to) == ("unknown", "quadratic", 2**16)
