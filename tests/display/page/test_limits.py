"""How large a page is, and what is too large for one. These tests need no browser."""

from pathlib import Path

import pytest
from internals import page_limits

SOUP = "new soup --size 40x30 --random 0.4 --seed 1"


@pytest.mark.parametrize(
    ("world", "most"),
    [
        ("--size 256x256 --random 0.5 --seed 1", 5_000_000),
        ("--size 1000000x1000000 --pattern acorn", 500_000),
    ],
)
def test_the_size_of_a_page_follows_what_lives(life, world, most):
    life(f"new {world}")
    life("evolve --steps 1000")
    life("replay -o run.html")
    assert Path("run.html").stat().st_size <= most


def test_too_many_frames_are_refused_with_a_step_that_fits(life):
    life("new --pattern blinker")
    life("evolve --steps 999999 --jump")
    message = life("replay -o run.html", code=1).stderr
    assert all(part in message for part in ("100,000", "--step 10", "--region"))
    assert not Path("run.html").exists()


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_CELLS", "MAX_POPULATION"])
def test_too_many_cells_are_refused_and_a_region_helps(life, monkeypatch, limit):
    monkeypatch.setattr(page_limits, limit, 300)  # The real limits take too long to reach.
    life(SOUP)
    life("evolve --steps 10")
    assert "--region" in life("replay -o run.html", code=1).stderr
    life("replay -o run.html --region 0,0,4x4")


@pytest.mark.parametrize(
    ("pattern", "options", "cause"),
    [
        ("gosper-gun", "--from 1e18", "live cells"),
        ("glider", "--step 1e17", "cells across"),
        ("r-pentomino", "--from 1e18", "cells across"),
        ("glider", "--from 1e18 --region 0,0,1000000000000000000x5", "cells across"),
    ],
)
def test_huge_generations_are_refused_with_the_advice_of_a_region(life, pattern, options, cause):
    life(f"new --pattern {pattern}")
    life("evolve --steps 1e18 --jump")
    message = life(f"replay {options} -o run.html", code=1).stderr
    assert cause in message
    assert "--region" in message
    assert not Path("run.html").exists()
