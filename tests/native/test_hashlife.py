"""Long runs on the open plane, which HashLife takes over wherever it can."""

import math
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate

import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from internals import (
    consider_trees,
    give_hashlife_time,
    hashlife,
    limits,
    machine_code,
    start_with_a_small_index,
    stepper,
)
from reference import GLIDER
from support import RULES, sql

from lifestore import Grid, LimitError, Pattern, Store, builtin_pattern

GUN = builtin_pattern("gosper-gun").place()


PLACES = st.sampled_from([0, -1, 31, -64, 130, -70_001, 10**11 - 999, 999 - 10**11])


@settings(max_examples=40)
@given(RULES, PLACES, PLACES, st.integers(0, 10**6), st.integers(0, 45))
def test_any_rule_place_and_number_of_steps_is_as_the_reference_has_it(
    hashed, rule, x, y, seed, steps
):
    grid = Pattern.random("7x7", seed=seed).place(edges="open", rule=rule, at=(x, y))
    expected = reference.history(set(grid), steps, None, "open", rule.birth, rule.survival)
    assert set(grid.step(steps)) == expected[-1]


def by_tiles(grid, steps):
    """In a world with a size, which HashLife never takes."""
    side = 10**6
    later = Pattern.of(grid).place(
        (side, side), at=(grid.frame.x + side // 2, grid.frame.y + side // 2)
    )
    return {(x - side // 2, y - side // 2) for x, y in later.step(steps)}


@settings(max_examples=25)
@given(
    st.sampled_from(["B3/S23", "B36/S23", "B368/S245"]),
    st.integers(0, 10**6),
    st.integers(300, 2500),
)
def test_a_long_run_gives_what_tiles_give_however_often_the_table_fills(hashed, rule, seed, steps):
    grid = Pattern.random("40x40", seed=seed).place(edges="open", rule=rule, at=(-33, 50))
    assert set(grid.step(steps)) == by_tiles(grid, steps)


def stored_after_a_jump(path, grid, steps):
    with Store(path) as store:
        store.create("w", grid).evolve(steps, jump=True)
    query = f"SELECT population, digest, cells FROM snapshots WHERE generation = {steps}"
    [row] = sql(path, query)
    return row


@pytest.mark.parametrize("threads", [2, 3, 16])
def test_a_jump_stores_the_same_bytes_on_any_number_of_threads(monkeypatch, threads):
    guns = GUN | builtin_pattern("gosper-gun").flipped("x").place(at=(701, 13))
    busy = guns | Pattern.random("150x150", seed=1).place(edges="open", at=(-2000, 900))
    start_with_a_small_index(monkeypatch)
    monkeypatch.setattr(stepper, "cores", lambda: 1)
    alone = stored_after_a_jump("alone.db", busy, 10**9 + 7)
    monkeypatch.setattr(stepper, "cores", lambda: threads)
    assert stored_after_a_jump("shared.db", busy, 10**9 + 7) == alone


def test_a_regular_generation_is_stored_the_same_whether_tiles_or_hashlife_made_it(monkeypatch):
    row_of_blinkers = Grid(None, [(64 * n + x, -59) for n in range(100) for x in (5, 6, 7)])
    consider_trees(monkeypatch, above_tiles=10)
    give_hashlife_time(monkeypatch, math.inf)
    by_hashlife = stored_after_a_jump("hashlife.db", GUN | row_of_blinkers, 10_000)
    give_hashlife_time(monkeypatch, -math.inf)
    assert stored_after_a_jump("tiles.db", GUN | row_of_blinkers, 10_000) == by_hashlife


def test_a_gun_and_a_glider_go_any_number_of_steps():
    assert GUN.step(30 * 333_333 + 7).population == GUN.step(37).population + 5 * 333_332
    assert GUN.step(10**18).population == 166_666_666_666_666_713
    far = 10**18 // 4
    assert set(Grid(None, GLIDER).step(4 * far)) == {(x + far, y + far) for x, y in GLIDER}


def test_a_ship_is_refused_only_past_the_limit_on_positions():
    glider = builtin_pattern("glider").place(at=(2 * 10**18 - 1002, 0))
    assert glider.step(4000).bounds == (2 * 10**18 - 2, 1000, 3, 3)
    with pytest.raises(LimitError, match="past the limit"):
        glider.step(4004)


def test_an_oscillator_goes_any_number_of_steps():
    shuttle = builtin_pattern("queen-bee-shuttle").place()
    assert shuttle.step(10**18) == shuttle.step(10**18 % 30)


@pytest.mark.parametrize("limit", [{"MAX_TILES": 6}, {"MAX_TILE_POSITION": 128}], ids=str)
@pytest.mark.parametrize("steps", [1, 63, 700])
def test_a_run_that_outgrows_tiles_goes_on_by_hashlife(monkeypatch, limit, steps):
    expected = [GUN.step(n).cells for n in range(0, 1401, steps)[:: max(100 // steps, 1)]]
    monkeypatch.setattr(limits, *next(iter(limit.items())))
    grids = accumulate(range(1400 // steps), lambda grid, _: grid.step(steps), initial=GUN)
    grids = list(grids)[:: max(100 // steps, 1)]
    monkeypatch.undo()
    assert [grid.cells for grid in grids] == expected


def test_cells_that_are_too_varied_for_a_tree_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_TREE_NODES", 50)
    with pytest.raises(LimitError, match=r"too varied.* 50 different larger squares"):
        GUN.step(10**10)


def test_threads_that_share_a_store_read_far_generations_at_once(store):
    store.create("gun", GUN).evolve(10**6, jump=True)
    numbers = [30 * n for n in range(1000, 33_000, 1999)]
    with ThreadPoolExecutor(4) as pool:
        populations = list(pool.map(lambda number: store["gun"][number].population, numbers))
    assert populations == [36 + number // 6 for number in numbers]


@pytest.mark.parametrize("error", [MemoryError, KeyboardInterrupt])
@pytest.mark.parametrize("change", ["clear", "_grow_index"])
@pytest.mark.parametrize("hashed", ["tiny"], indirect=True)
def test_a_table_is_never_used_again_after_an_error(hashed, store, monkeypatch, change, error):
    spoilt = []
    changed, run = getattr(hashlife.NodeTable, change), machine_code.run

    def failing_once(table):
        if not spoilt and table.spent:
            spoilt.append(table._job.arrays["nodes"])
            raise error
        changed(table)

    def run_unless_spoilt(kernel, job):  # The real kernel might crash.
        assert not any(job.arrays.get("nodes") is nodes for nodes in spoilt)
        return run(kernel, job)

    monkeypatch.setattr(hashlife.NodeTable, change, failing_once)
    monkeypatch.setattr(machine_code, "run", run_unless_spoilt)
    world = store.create("gun", GUN)
    with pytest.raises(error):
        world.evolve(10**15, jump=True)
    world.evolve(300, jump=True)
    assert set(world.latest.grid) == by_tiles(GUN, world.generation)


def test_a_fate_is_sought_over_any_number_of_steps():
    far_block = Grid(None, GLIDER) | builtin_pattern("block").place(at=(10**7, 10**7))
    near_block = Grid(None, GLIDER) | builtin_pattern("block").place(at=(100, 100))
    assert far_block.fate(10**9).lifespan == near_block.fate().lifespan + 4 * (10**7 - 100)
