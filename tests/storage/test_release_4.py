"""What release 4.0.0 stored opens whole. Later releases change nothing here."""

import pytest
from reference import GLIDER, history, step_on
from support import CHECKOUT, cells_by_generation

from lifestore import Rule, builtin_pattern

RELEASE = CHECKOUT / "tests" / "releases" / "4.0.0"


def test_a_field_with_more_cells_than_64_bits_can_count_has_its_exact_figures(opened):
    """It is 2**40 cells a side, with a block and a blinker in every 8x8. An edit clears a block."""
    world, squares = opened("field"), 2**74
    assert [row[1:4] for row in world.stats(1)] == [
        *[(7 * squares, 2 * squares, 2 * squares)] * 3,
        (7 * squares - 4, 0, 4),
        (7 * squares - 4, 2 * squares, 2 * squares),
    ]
    block, upright_blinker = {(0, 1), (1, 1), (0, 2), (1, 2)}, {(4, 5), (4, 6), (4, 7)}
    assert set(world[3].grid.cropped("0,0,8x8")) == block | upright_blinker
    assert set(world.grid.cropped("0,0,8x8")) == {(3, 6), (4, 6), (5, 6)}


def test_a_gun_that_is_stored_as_a_tree_has_both_ends_of_its_stream(opened):
    far = opened("gun")["far"]
    early = history(set(builtin_pattern("gosper-gun").place()), 120)[120]
    flown = (far.number - 120) // 4
    assert (far.number, far.population) == (3 * 10**17, 36 + 5 * 10**16)
    assert set(far.grid.cropped("0,0,40x25")) == {(x, y) for x, y in early if x < 40 and y < 25}
    assert set(far.grid.cropped((flown, flown + 25, 99, 99))) == {
        (x + flown, y + flown) for x, y in early if y >= 25
    }


@pytest.mark.parametrize(
    ("name", "surface", "rule", "steps"),
    [
        ("bottle", "Kw*,h", "B3/S23", 40),
        ("shifted", "Tw+2,h", "B3/S23", 40),
        ("flashing", "Tw,h", "B017/S1", 12),
    ],
)
def test_other_surfaces_and_b0_have_every_generation(opened, name, surface, rule, steps):
    expected = [GLIDER]
    for _ in range(steps):
        expected.append(step_on(surface, expected[-1], (9, 7), Rule.of(rule).outcomes))
    assert cells_by_generation(opened(name)) == expected


def test_the_store_verifies_and_goes_on(old):
    assert old["gun"].evolve(30).population == 41 + 5 * 10**16
    assert [verdict.sound for verdict in old.verify()] == [True] * 5
