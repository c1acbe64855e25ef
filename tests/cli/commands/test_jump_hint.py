"""`life evolve` says when `--jump` would save a long wait."""

import pytest

HINT = "--jump is quicker"


@pytest.fixture(autouse=True)
def gun(life):
    life("new gun --pattern gosper-gun")


def test_a_long_run_is_told_once(life, clock):
    clock(speed=10**6)
    result = life("evolve --steps 2000")
    assert result.stderr.count(HINT) == 1
    assert HINT not in result.stdout


def test_a_quick_run_is_not_told(life, clock):
    clock(speed=0)
    assert HINT not in life("evolve --steps 2000").output


@pytest.mark.parametrize("options", ["--jump", "--every 1000", "--quiet", "--json"])
def test_a_run_that_has_chosen_what_to_store_or_print_is_not_told(life, clock, options):
    clock(speed=10**6)
    assert HINT not in life(f"evolve --steps 2000 {options}").output
