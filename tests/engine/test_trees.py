"""A grid that holds a tree does just what one that holds tiles does."""

import operator
import pickle
from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from internals import counts, digest_of, holds_tree, limits, prefer_trees

from lifestore import Grid, LimitError, Pattern, Region, parse_pattern, render

FAR = 10**18
POSITIONS = st.integers(-3, 3) | st.integers(-70, 70) | st.integers(-400, 400)
GRIDS = st.lists(st.tuples(POSITIONS, POSITIONS), max_size=25).map(lambda cells: Grid(None, cells))
REGIONS = st.builds(Region, POSITIONS, POSITIONS, st.integers(1, 500), st.integers(1, 500))
LIMITS = {
    "within the limits": {},
    "too many tiles": {"MAX_TILES": 2},
    "too far": {"MAX_TILE_POSITION": 65},
}
each_limit = pytest.mark.parametrize("lowered", LIMITS.values(), ids=LIMITS)


@contextmanager
def trees_preferred(lowered):
    with pytest.MonkeyPatch.context() as patch:
        prefer_trees(patch)
        for name, value in lowered.items():
            patch.setattr(limits, name, value)
        yield


def as_tree(grid):
    """By way of a macrocell file, which is read as a tree."""
    held = parse_pattern(render(grid, "mc")).place()
    assert holds_tree(held) or held.is_empty
    return held


def assert_alike(ours, expected):
    """The cells are listed once the limits are as they were."""
    assert (ours.population, ours.bounds) == (expected.population, expected.bounds)
    assert ours.cells == expected.cells
    assert np.array_equal(ours.to_numpy(), expected.to_numpy())


@each_limit
@given(GRIDS, GRIDS, st.sampled_from([operator.or_, operator.xor, operator.and_, operator.sub]))
def test_trees_combine_as_tiles_do_with_each_other_and_with_tiles(lowered, a, b, operation):
    in_tiles = a.cropped((-50, -50, 100, 100))
    b |= in_tiles
    expected = operation(a, b)
    with trees_preferred(lowered):
        of_trees, mixed = operation(as_tree(a), as_tree(b)), operation(in_tiles, as_tree(b))
        assert of_trees == as_tree(expected)
        are_equal = as_tree(a) == as_tree(b)
    assert are_equal == (set(a) == set(b))
    assert_alike(of_trees, expected)
    assert_alike(mixed, operation(in_tiles, b))


@each_limit
@given(GRIDS, REGIONS, st.sampled_from([1, 2, 8, 32, 64, 128, 4096]))
def test_a_region_of_a_tree_is_cut_out_and_counted_as_that_of_tiles_is(
    lowered, grid, region, scale
):
    with trees_preferred(lowered):
        part, blocks = as_tree(grid).cropped(region), counts(as_tree(grid), region, scale)
    assert_alike(part, grid.cropped(region))
    assert np.array_equal(blocks, counts(grid, region, scale))


@each_limit
@given(GRIDS, POSITIONS, POSITIONS, st.sampled_from([0, 90, 180, 270]), st.sampled_from("xy"))
def test_a_tree_moves_and_turns_as_tiles_do(lowered, grid, x, y, degrees, axis):
    def changed(cells):
        return Pattern.of(cells).rotated(degrees).flipped(axis).place(at=(x, y))

    with trees_preferred(lowered):
        ours = changed(as_tree(grid))
    assert_alike(ours, changed(grid))


@given(GRIDS)
def test_a_tree_that_fits_tiles_has_their_digest(grid):
    with trees_preferred({}):
        held = as_tree(grid)
    assert digest_of(held) == digest_of(grid)
    assert {held, pickle.loads(pickle.dumps(held))} == {grid}


@settings(max_examples=40)
@given(GRIDS, st.sampled_from([FAR, -FAR, 10**11 + 1, 2**40 - 3]), st.sampled_from([0, FAR]))
def test_cells_far_away_are_the_same_however_they_got_there(grid, dx, dy):
    cells = [(x + dx, y + dy) for x, y in grid]
    far = Grid(None, cells)
    assert far.cells == cells
    assert far == Pattern.of(grid).place(at=(grid.frame.x + dx, grid.frame.y + dy))
    assert all(cell in far for cell in cells[:2])
    for form in "mc", "json", "rle":
        assert parse_pattern(render(far, form)).place() == far
    assert (far | grid) - far == grid


def test_figures_are_exact_past_64_bits():
    full_leaf = "********$" * 8
    levels = [f"{level} {n} {n} {n} {n}" for n, level in enumerate(range(4, 61), 1)]
    square = parse_pattern("\n".join(["[M2]", full_leaf, *levels])).place()
    assert (square.population, square.bounds.size) == (2**120, (2**60, 2**60))
    assert square.cropped((-7, 3, 10**17 + 1, 10**17 + 3)).population == (10**17 + 1) * (10**17 + 3)
    assert square.with_cells(dead=[(5, 10**17)]).population == 2**120 - 1
    with pytest.raises(LimitError, match=r"Too many live cells.*`region=`"):
        square.cells  # noqa: B018
