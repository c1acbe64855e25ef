import pickle

import pytest
import reference
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from reference import GLIDER, cells_of

from lifestore import Grid, InputError, Pattern, builtin_pattern


def placed(name, x=0, y=0, turns=0, phase=0):
    cells = set(builtin_pattern(name).place().step(phase))
    for _ in range(turns):
        cells = {(-y, x) for x, y in cells}
    return Grid(None, {(x + dx, y + dy) for dx, dy in cells})


@pytest.mark.parametrize(
    ("name", "kind", "lifespan", "period"),
    [
        ("block", "still life", 0, 1),
        ("queen-bee-shuttle", "oscillator", 0, 30),
        ("copperhead", "spaceship", 0, 10),
        ("diehard", "settles", 130, 1),
        ("b-heptomino", "settles", 148, 4),
        ("pi-heptomino", "settles", 173, 2),
        ("r-pentomino", "settles", 1103, 4),
        ("acorn", "settles", 5206, 4),
        ("rabbits", "settles", 17331, 4),
        ("gosper-gun", "grows", None, 30),
    ],
)
def test_the_classics_have_their_published_fates(name, kind, lifespan, period):
    fate = placed(name).fate()
    assert (fate.kind, fate.lifespan, fate.period) == (kind, lifespan, period)
    assert lifespan is None or fate.grid == placed(name).step(lifespan)


def test_nothing_is_empty():
    assert (Grid().fate().kind, Grid("9x9").fate().lifespan) == ("empty", 0)


def test_a_fate_beyond_the_limit_is_unknown_and_one_at_the_limit_is_known():
    early = placed("r-pentomino").fate(1102)
    assert (early.kind, early.lifespan, early.grid) == (
        "unknown",
        None,
        placed("r-pentomino").step(1102),
    )
    assert placed("r-pentomino").fate(limit=1103).lifespan == 1103
    with pytest.raises(InputError):
        Grid().fate(-1)


def test_a_glider_aimed_at_a_far_block_has_not_settled_and_one_that_just_misses_it_has():
    assert (placed("glider") | placed("block", 50_000, 50_000)).fate(5000).kind == "unknown"
    assert (placed("glider") | placed("block", 50_006, 50_000)).fate(5000).lifespan == 0


def test_a_gun_aimed_at_a_far_eater_is_not_said_to_grow():
    fate = (placed("gosper-gun") | placed("eater", 522, 508)).fate()
    assert (fate.kind, fate.period) == ("settles", 30)


def test_a_ship_that_will_catch_a_slower_one_has_not_settled():
    ships = placed("lwss") | placed("copperhead", 300, 0, turns=1)
    assert ships.step(40).bounds.x == ships.bounds.x + 20
    assert ships.fate(500).kind == "unknown"


def test_a_fate_can_be_pickled():
    fate = placed("r-pentomino").fate()
    assert pickle.loads(pickle.dumps(fate)) == fate


def assert_settles_truly(store, grid, limit):
    """Whatever is said to have settled is held to plain stepping, far beyond that.

    A grid that has not settled is no example, so Hypothesis fails if it cannot find enough others.
    """
    fate = grid.fate(limit)
    assume(fate.lifespan is not None)
    world = store.create(None, grid)
    info = world.evolve(4 * limit, until_repeat=True)
    assert info.lifespan == fate.lifespan
    last = world.evolve(5000).generation
    later, reached = grid, 0
    for number in (*range(fate.lifespan, last, 211), last):
        later, reached = later.step(number - reached), number
        assert world[number].grid == later
    # One step earlier it was not yet these objects, or they still had to meet.
    if fate.lifespan:
        before, ahead = grid.step(fate.lifespan - 1), 40 * fate.period
        assert before.fate(limit).lifespan == 1
        assert before.step(ahead + 1) == fate.grid.step(ahead)


SHIPS = st.sampled_from(["glider", "glider", "lwss", "hwss", "copperhead"])
OBSTACLES = SHIPS | st.sampled_from(["block", "blinker", "pulsar", "pentadecathlon"])
TURNS, PHASES, ASIDE = st.integers(0, 3), st.integers(0, 9), st.integers(-9, 9)


@settings(max_examples=20)
@given(
    st.tuples(SHIPS, TURNS, PHASES),
    st.tuples(OBSTACLES, TURNS, PHASES),
    ASIDE,
    ASIDE,
    st.integers(5, 60),
)
def test_settled_means_settled_for_ships_that_nearly_miss_or_overtake(
    store, one, other, x, y, distance
):
    """Both are run backwards from a moment at which they would be within a few cells."""
    grid = Grid()
    for (name, turns, phase), dx, dy in (one, 0, 0), (other, x, y):
        motion = placed(name, turns=turns).identify()
        back = 60 * distance // motion.period
        grid |= placed(name, dx - back * motion.dx, dy - back * motion.dy, turns, phase)
    assert_settles_truly(store, grid, 4500)


@settings(max_examples=40)
@given(
    st.sampled_from(["B3/S23", "B36/S23", "B36/S125", "B368/S245", "B3/S13", "B35/S23"]),
    st.integers(0, 999),
)
def test_settled_means_settled_under_any_rule(store, rule, seed):
    grid = Pattern.random("9x9", 0.45, seed).place(edges="open", rule=rule)
    assert_settles_truly(store, grid, 700)


def test_ships_at_the_speed_of_light_are_as_the_reference_has_them(store):
    cells = cells_of(".oo./o..o") | {(x + 40, 9 - y) for x, y in cells_of(".oo./o..o")}
    world = store.create("seeds", Grid(None, cells, rule="B2/S"))
    assert world.evolve(until_repeat=True).lifespan == 0
    world.evolve(100)
    expected = reference.history(cells, world.generation, None, "open", (2,), ())
    assert [set(generation.grid) for generation in world] == expected


def test_objects_that_meet_and_come_out_unchanged_have_not_settled_before_it():
    # As the ship passes, their sparks touch for one generation, and neither is the worse for it.
    ship, oscillator = placed("hwss"), placed("pentadecathlon", 41, 10)
    histories = (
        reference.history(set(grid), 200) for grid in (ship, oscillator, ship | oscillator)
    )
    assert [n for n, (a, b, both) in enumerate(zip(*histories, strict=True)) if a | b != both] == [
        95
    ]
    assert (ship | oscillator).fate().lifespan == 96


def test_a_glider_in_a_wrapping_world_comes_round_again():
    fate = Grid("16x12", GLIDER).fate()
    assert (fate.lifespan, fate.period) == (0, 192)


@pytest.mark.parametrize("phase", range(8))
def test_a_ship_is_one_object_even_while_a_spark_dies_far_behind_it(phase):
    code = "xq8_06rusxosmcz44cehqr4633"
    ship = builtin_pattern(code).place().step(phase)
    assert (ship.identify().kind, ship.identify().apgcode) == ("spaceship", code)
    beside_a_block = ship | builtin_pattern("block").place(at=(900, 900))
    assert beside_a_block.fate().lifespan == 0
    assert {tally.apgcode for tally in beside_a_block.census().objects} == {code, "xs4_33"}
