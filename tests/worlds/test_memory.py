"""Memory follows the cells. What `measured` counts is the share of NumPy and Python."""

import sys
import tracemalloc
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest
from internals import codec, machine_code, record_every_grid_as_huge, thinning
from support import LIFE, history_rows, python

from lifestore import Grid, Pattern, Store

SIDE = 12_800
CELL_BYTES = SIDE * SIDE // 8


@contextmanager
def measured():
    memory = SimpleNamespace()
    tracemalloc.start()
    try:
        yield memory
        memory.peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.fixture(scope="module")
def soup():
    return Pattern.random((SIDE, SIDE), seed=1)


def test_a_large_soup_is_made_in_little_more_than_its_own_size():
    with measured() as memory:
        Pattern.random((SIDE, SIDE), seed=1)
    assert memory.peak < 1.5 * CELL_BYTES


def test_a_large_soup_is_stored_and_read_in_a_few_times_its_size(store, soup):
    store.create("small")
    with measured() as writing:
        store.create("soup", soup)
    with measured() as reading:
        grid = store["soup"][0].grid
    assert grid == soup.place()
    assert writing.peak < 3.5 * CELL_BYTES
    assert reading.peak < 6.5 * CELL_BYTES


def test_a_large_soup_is_moved_in_little_more_than_its_own_size(soup):
    with measured() as memory:
        moved = soup.place(edges="open", at=(-70, 33))
    assert memory.peak < 1.7 * CELL_BYTES
    assert (moved.population, moved.bounds) == (soup.population, (-70, 33, SIDE, SIDE))
    last_rows = soup.place().to_numpy((0, SIDE - 99, SIDE, 99))
    assert (moved.to_numpy((-70, 33 + SIDE - 99, SIDE, 99)) == last_rows).all()


def test_a_large_array_becomes_a_grid_without_being_copied():
    array = np.eye(6400, dtype=np.uint8)
    with measured() as memory:
        grid = Grid.from_numpy(array)
    assert grid.cells == [(n, n) for n in range(6400)]
    assert memory.peak < array.nbytes / 2


@pytest.mark.parametrize("size", [(1, 3_200_000), (3_200_000, 1)])
def test_a_thin_world_takes_no_more_than_a_square_one_of_as_many_tiles(store, size):
    store.create("small")
    with measured() as memory:
        world = store.create("thin", Pattern.random(size, 1))
    assert world[0].population == 3_200_000
    assert memory.peak < 2 * (3_200_000 * 8)


def test_a_soup_is_one_stream_of_draws_whatever_its_shape():
    wide, square = (Pattern.random(size, 0.3, seed=5) for size in ("1000000x2", "2000x1000"))
    assert np.array_equal(np.ravel(wide), np.ravel(square))


def test_cells_are_stored_the_same_whether_or_not_they_are_taken_in_portions(store, monkeypatch):
    sparse = Pattern.random("5000x5000", 0.001, seed=2).place(edges="open", at=(-999, -999))
    store.create("portions", sparse)
    monkeypatch.setattr(codec, "TILES_AT_ONCE", 10**6)
    assert store["portions"][0].grid == sparse
    store.create("whole", sparse)
    first, second = history_rows(store.path)[1]
    assert first[-2] == second[-2]


@pytest.mark.parametrize("every", [1, 3, 100])
@pytest.mark.parametrize("edges", ["wrap", "open"])
def test_a_huge_world_has_the_history_that_a_small_one_would(store, monkeypatch, every, edges):
    start = Pattern.random("70x70", seed=3)
    small, huge = (store.create(name, start, edges=edges) for name in ("small", "huge"))
    small.evolve(110, every=every)
    with monkeypatch.context() as patch:
        record_every_grid_as_huge(patch)
        huge.evolve(110, every=every)
        assert all(verdict.sound for verdict in store.verify())
    assert list(huge.stats()) == list(small.stats())
    assert huge.latest.grid == small.latest.grid
    assert all(verdict.sound for verdict in store.verify())


@pytest.mark.parametrize("options", [{}, {"every": 7}, {"jump": True}])
@pytest.mark.parametrize("either_path", ["compiled"], indirect=True)
def test_a_run_that_is_out_of_memory_keeps_its_history(store, monkeypatch, either_path, options):
    start = Pattern.random("1500x1500", seed=4).place(rule="B34/S34")
    world, calls, kernel = store.create("soup", start), iter(range(10**9)), machine_code.run

    def failing_once(*arguments):
        if next(calls) == 4:
            raise MemoryError
        return kernel(*arguments)

    monkeypatch.setattr(thinning, "COMMIT_SECONDS", 10**6)
    monkeypatch.setattr(machine_code, "run", failing_once)
    with pytest.raises(MemoryError):
        world.evolve(2000, **options)
    with Store() as again:
        assert again["soup"].generation > 0
        assert again["soup"].latest.grid == start.step(world.generation)
        assert all(verdict.sound for verdict in again.verify())


@pytest.mark.skipif(sys.platform != "linux", reason="needs the peak that Linux keeps of a process")
def test_a_new_soup_peaks_at_four_times_its_cells_above_a_small_command():
    program = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
    small, large = (
        1024 * int(python(program, *LIFE, "new", "--size", size, "--random", "0.5"))
        for size in ("20x20", "20000x20000")
    )
    assert large - small <= 4 * 20_000**2 // 8
