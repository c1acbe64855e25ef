"""A world that is searched as a huge one has the matches that it has as a small one."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from internals import prefer_trees

from lifestore import Grid, Store, builtin_pattern

# Close to the corners of tiles, so that objects lie across them, and meet one another.
POSITIONS = st.builds(
    lambda tile, offset: 64 * tile + offset, st.integers(-2, 2), st.integers(-8, 8)
)
NAMES = st.sampled_from(["block", "blinker", "glider", "lwss", "r-pentomino"])
STAMPS = st.lists(st.tuples(NAMES, POSITIONS, POSITIONS), min_size=1, max_size=6)


@settings(max_examples=8, deadline=None, derandomize=True)
@given(STAMPS, st.integers(0, 8), st.sampled_from([None, (-70, -130, 200, 197)]))
def test_the_limits_make_no_difference_to_what_is_found(tmp_path_factory, stamps, first, region):
    start = Grid(cells=[(-300, 300)])
    for name, x, y in stamps:
        start |= builtin_pattern(name).place(at=(x, y))
    start |= builtin_pattern("block").place(at=(300, -300))

    def matches():
        with Store(tmp_path_factory.mktemp("find") / "worlds.db") as store:
            world = store.create("w", start)
            world.evolve(70, jump=True)
            return list(world.find_all(stamps[0][0], first, region=region))

    expected = matches()
    with pytest.MonkeyPatch.context() as patch:
        prefer_trees(patch)
        patch.setattr("lifestore.queries.walk._needs_an_atlas", lambda *_: True)
        assert matches() == expected
