"""`life evolve` says when `--jump` would save a long wait."""

import pytest
from internals import run_progress, thinning

HINT = "--jump is quicker"


@pytest.fixture(autouse=True)
def impatient_gun(life, monkeypatch):
    monkeypatch.setattr(run_progress, "SECONDS_TO_JUDGE", 0)
    monkeypatch.setattr(thinning, "SECONDS_STORED_WHOLE", 0)
    monkeypatch.setattr(thinning, "COMMIT_SECONDS", 0.01)
    monkeypatch.setattr(thinning, "_MOST_THINNED_ROWS", 2)
    life("new gun --pattern gosper-gun")


def test_a_long_run_is_told_once(life):
    result = life("evolve --steps 1e12")
    assert result.stderr.count(HINT) == 1
    assert HINT not in result.stdout


@pytest.mark.parametrize("options", ["--jump", "--every 5e11", "--quiet", "--json"])
def test_a_run_that_has_chosen_what_to_store_or_print_is_not_told(life, options):
    assert HINT not in life(f"evolve --steps 1e12 {options}").output
