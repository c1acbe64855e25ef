"""What each release stored opens whole. Later releases add to this file, and change nothing."""

import shutil

import pytest
from reference import GLIDER, cells_of, history
from support import CHECKOUT, cells_by_generation

from lifestore import Store

FIRST_RELEASE = CHECKOUT / "tests" / "releases" / "1.0.0"
TORUS = (7, 5), "wrap"


def r_pentomino(left, top):
    return {(left + x, top + y) for x, y in cells_of(".oo/oo./.o.")}


@pytest.fixture(scope="module")
def expected():
    """Every generation of each world, as the plain reference gives it."""
    torus = history(GLIDER, 1000, *TORUS)  # A cycle, then an edit.
    torus += history(torus[2], 20, *TORUS)
    return {
        "torus": torus,
        "branch": torus[:70] + history(torus[70] | {(0, 0)}, 25, *TORUS),  # With --every 10.
        "walled": history(r_pentomino(55, 50), 150, (70, 66), "dead", (3, 8)),  # With --every 64.
        "plane": history(r_pentomino(-2, -1), 140),
        "twin": torus[:1010] + history(torus[1010], 5, *TORUS),
    }


def test_a_store_of_the_first_release_opens_whole_and_goes_on(expected):
    with Store(shutil.copy(FIRST_RELEASE / "worlds.db", "old.db")) as store:
        assert {world.name: cells_by_generation(world) for world in store} == expected
        assert store["torus"].fork("lap", 1000).info().cycle == (0, 140)
        assert [figures.generation for figures in store["torus"].stats() if figures.edited] == [
            1001
        ]
        store["plane"].evolve(3)
        assert set(store["plane"].latest.cells) == history(expected["plane"][-1], 3)[-1]
        assert [verdict.sound for verdict in store.verify()] == [True] * 6


@pytest.mark.parametrize("name", ["branch", "twin"])
def test_a_dump_of_the_first_release_loads_whole(store, expected, name):
    assert cells_by_generation(store.load(FIRST_RELEASE / f"{name}.jsonl")) == expected[name]
