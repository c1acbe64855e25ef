"""The survey kernel has its own proof of settling. These hold it to `Grid.fate` and `census`."""

from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from internals import KERNEL, MOST_CELLS, UNDECIDED, ends_of, fates_of, machine_code

from lifestore import Grid

SIDE, LIMIT = 24, 400
GLIDER = np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]], bool)


def empty(_random=None):
    return np.zeros((SIDE, SIDE), bool)


def sparse(random):
    return random.random((SIDE, SIDE)) < random.uniform(0.02, 0.15)


def patch(random):
    """It may lie by an edge, or across a seam."""
    cells = empty()
    cells[:5, :5] = random.random((5, 5)) < 0.5
    return np.roll(cells, random.integers(SIDE, size=2), (0, 1))


def symmetric(random):
    cells = np.pad(random.random((8, 8)) < 0.25, (SIDE - 8) // 2)
    for image in random.choice([np.flipud, np.fliplr, np.flip, np.transpose], 2):
        cells = cells | image(cells)
    return cells


def gliders(random):
    """Each comes from its own corner. They may miss."""
    cells = empty()
    for turns in random.choice(4, random.integers(1, 5), replace=False):
        y, x = random.integers(1, 7, 2)
        np.rot90(cells, turns)[y : y + 3, x : x + 3] = GLIDER
    return cells


def labelled(counts):
    total = Counter()
    for found, count in counts:
        total[found.apgcode or found.label] += count
    return total


def kernel_lifespans(like, starts, limit):
    assert machine_code.can_run(KERNEL)
    return [n for ends in ends_of(like, starts, limit, MOST_CELLS) for n in ends.lifespans.tolist()]


@pytest.mark.parametrize("edges", ["open", "wrap", "dead"])
@pytest.mark.parametrize("rule", ["B3/S23", "highlife", "tlife", "B36/S125", "B2/S34H"])
def test_what_the_kernel_decides_is_the_fate_and_the_census_of_the_grid(rule, edges):
    random = np.random.default_rng(list(f"{rule} {edges}".encode()))
    starts = np.array([make(random) for make in [empty, *[sparse, patch, symmetric, gliders] * 4]])
    grids = [Grid.from_numpy(start, edges=edges, rule=rule) for start in starts]
    decided = np.flatnonzero(np.array(kernel_lifespans(grids[0], starts, LIMIT)) != UNDECIDED)
    assert len(decided) > len(starts) / 2

    for number in decided:
        found, fate = fates_of(grids[0], starts[[number]], LIMIT), grids[number].fate(LIMIT)
        [outcome] = found.outcomes
        assert (outcome.lifespan, outcome.period) == (fate.lifespan, fate.period)
        if fate.lifespan is not None:
            assert outcome.population == fate.grid.population
            tallies = [(tally, tally.count) for tally in grids[number].census().objects]
            assert labelled(found.counts.items()) == labelled(tallies)


def distant_gliders(random):
    """Some of four gliders fly a long way, to meet or just miss each other, and perhaps a block.

    Meanwhile a pi-heptomino burns at the top, so that the kernel has no window to watch.
    """
    cells = np.zeros((150, 150), bool)
    distance = random.integers(5, 35)
    for turns in random.choice(4, random.integers(1, 5), replace=False):
        y, x = 68 - distance - random.integers(9, size=2)
        np.rot90(cells, turns)[y : y + 3, x : x + 3] = GLIDER
    cells[74:76, 74:76] = random.random() < 0.5
    cells[:3, 74:77] = [[1, 0, 1], [1, 0, 1], [1, 1, 1]]
    return cells


@pytest.mark.parametrize("rule", ["B3/S23", "B38/S23"])
def test_gliders_that_fly_far_from_all_else_still_meet_what_lies_in_their_way(rule):
    random = np.random.default_rng(list(rule.encode()))
    starts = np.array([distant_gliders(random) for _ in range(25)])
    lifespans = kernel_lifespans(Grid(rule=rule), starts, LIMIT)
    settled = np.flatnonzero(np.array(lifespans) >= 0)
    assert len(settled) > len(starts) / 2
    found = fates_of(Grid(rule=rule), starts[settled], LIMIT)
    fates = [Grid.from_numpy(starts[n], edges="open", rule=rule).fate(LIMIT) for n in settled]
    expected = [(fate.lifespan, fate.period, fate.grid.population) for fate in fates]
    assert [outcome[:3] for outcome in found.outcomes] == expected


def test_a_start_that_settled_before_all_that_the_kernel_remembers_has_its_true_lifespan():
    """A glider flies between pulsars for 900 steps, and then only just misses a block."""
    quarter = np.zeros((7, 7), bool)
    quarter[[0, 5], 2:5] = quarter[2:5, [0, 5]] = True
    start = np.zeros((256, 256), bool)
    for y, x in permutations(range(0, 240, 48), 2):
        start[y : y + 13, x : x + 13] = np.pad(quarter, (0, 6), "reflect")
    start[:3, :3], start[240:242, 246:248] = GLIDER, True
    like = Grid.from_numpy(start, edges="open")
    assert kernel_lifespans(like, start[None], 2000) == [UNDECIDED]
    assert fates_of(like, start[None], 2000).outcomes[0].lifespan == 0


def test_soups_that_lean_on_dead_edges_stay_in_the_kernel_and_are_counted_as_in_a_census():
    starts = np.random.default_rng(3).random((60, 14, 17)) < 0.5
    grids = [Grid.from_numpy(start, edges="dead") for start in starts]
    assert UNDECIDED not in kernel_lifespans(grids[0], starts, LIMIT)
    found = fates_of(grids[0] - grids[0], starts, LIMIT)
    fates = [grid.fate() for grid in grids]
    assert [each[:2] for each in found.outcomes] == [(f.lifespan, f.period) for f in fates]
    counted = labelled((tally, tally.count) for grid in grids for tally in grid.census().objects)
    assert labelled(found.counts.items()) == counted
    assert counted["unidentified cluster"] == 4
