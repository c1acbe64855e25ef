"""Stepping in tile runs as the engine does, but with the compiled kernel and on every core.

For one run, a band of tiles needs only itself and the tiles around it. So each core takes one band,
and none waits for another until the run is over. A world that is stepped whole is one band.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple, TypeVar

import numpy as np

from lifestore.engine import Grid, Ints
from lifestore.engine.frames import Frames
from lifestore.engine.grid import grid_like, in_tiles, is_stepped_whole, space_of, tiles_of
from lifestore.engine.layout import Layout, Space
from lifestore.engine.rule_circuit import circuit_of
from lifestore.engine.stepping import check_tile_run, next_tile_run
from lifestore.engine.tiles import EMPTY, Tiles, distinct, find
from lifestore.engine.transforms import from_one_origin
from lifestore.native import policy
from lifestore.native.step_batch import StepBatch
from lifestore.native.threads import Threads, result_of, stop_if_abandoned
from lifestore.native.tile_runners import KernelRunner, Runner

# In steps of one tile: about a twentieth of a second in the kernel, which Ctrl-C has to wait for.
_LONGEST_CALL = 400_000
# A thinner band would be mostly surroundings.
_SMALLEST_BAND = 256
# Recording may end early, on a repeat, so a longer batch would waste more of its steps.
_MOST_STEPS_A_BATCH = 256
# Remembering layouts saves a fifth of a small pattern's step. Larger ones would hold much memory.
_LARGEST_REMEMBERED = 1 << 13

_Result = TypeVar("_Result")


class TileRun(NamedTuple):
    """The `grid` after so many `steps`, and the work that it took.

    It laid out so many `slots`. `woken` is how many steps of single tiles the busiest thread took,
    counted as if under B3/S23.
    """

    grid: Grid
    steps: int
    slots: int
    woken: int


class _Band(NamedTuple):
    tiles: Tiles
    woken: int
    log: Ints


def tile_run(grid: Grid, steps: int, threads: Threads, log: list[Ints] | None = None) -> TileRun:
    """The first run towards so many steps. `log` gets each step's population and fingerprint."""
    stop_if_abandoned()
    space, grid = space_of(grid), in_tiles(grid)
    keys, length = next_tile_run(tiles_of(grid), space, steps)
    band_count = 1 if is_stepped_whole(grid) else min(threads.count, len(keys) // _SMALLEST_BAND)
    if band_count < 2 and space.is_covered_by(keys):
        # Cells have no other tiles to spread to, so the run need not end after 64 steps.
        longest = _LONGEST_CALL // len(keys) // circuit_of(grid.rule).effort
        length = min(steps, max(length, longest))
    policy.expect(grid, steps, len(keys))
    policy.note_work(grid, length, len(keys))
    run_band = partial(_run_band, policy.tile_runner(), grid, length, log is not None, keys)
    own, *others = np.array_split(keys, band_count) if band_count > 1 else [keys]
    on_other_threads = [threads.start(run_band, band) for band in others]
    bands = [run_band(own), *map(result_of, on_other_threads)]
    if log is not None:
        log.append(np.add.reduce([band.log for band in bands]))
    tiles = Tiles.joined([band.tiles for band in bands])
    check_tile_run(tiles, space, length)
    woken = max(band.woken for band in bands) * circuit_of(grid.rule).effort
    return TileRun(grid_like(grid, tiles), length, len(keys), woken)


def _run_band(
    kind: type[Runner], grid: Grid, steps: int, is_logged: bool, keys: Ints, band: Ints
) -> _Band:
    """What becomes of a band, which is some consecutive ones of all the run's `keys`."""
    space = space_of(grid)
    if len(band) < len(keys):
        near = _surroundings(space, band)
        keys = near[find(keys, near) < len(keys)]
    runner = kind(_layout(space, keys), grid, EMPTY)
    first = int(keys.searchsorted(band[0]))
    own, log = slice(first, first + len(band)), EMPTY.keys
    if is_logged:
        log = runner.log_populations(steps, own)
    else:
        runner.run(steps)
    return _Band(Tiles.pruned(band, runner.rows[own]), runner.woken, log)


def step_batches(grid: Grid, start: int, last: int) -> Iterator[StepBatch]:
    """Every generation after `start`, which is the grid's own, up to `last`.

    The one before `start` is not known, so the first generation's `changes` are all its cells.
    """
    space, grid, previous = space_of(grid), in_tiles(grid), EMPTY
    while start < last:
        keys, length = next_tile_run(tiles_of(grid), space, last - start)
        keys = distinct(keys, previous.keys)
        policy.expect(grid, min(last - start, _MOST_STEPS_A_BATCH), len(keys))
        policy.note_work(grid, length, len(keys))
        kind = policy.tile_runner()
        if kind is KernelRunner and space.is_covered_by(keys):
            length = last - start
        runner, end = kind(_layout(space, keys), grid, previous), start + length
        while start < end:
            stop_if_abandoned()
            batch = runner.record(start + 1, min(end - start, _MOST_STEPS_A_BATCH))
            grid, start = batch.last_grid, batch.grids.last
            check_tile_run(tiles_of(grid), space, length)
            yield batch
        previous = Tiles.pruned(keys, runner.previous_rows)


def frames_from(grid: Grid, count: int) -> Frames:
    """A grid as frame 0, and the generations after it, up to so many in all."""
    origin, (near,) = from_one_origin(grid)
    later = (batch.grids for batch in step_batches(near, 0, count - 1))
    return replace(Frames.joined([Frames.of(near), *later]), origin=origin)


def _remembered(function: Callable[[Space, Ints], _Result]) -> Callable[[Space, Ints], _Result]:
    """Keep a function's recent results, since one run often has the same tiles as the last."""

    @lru_cache(maxsize=16)
    def from_bytes(space: Space, keys: bytes) -> _Result:
        return function(space, np.frombuffer(keys, np.int64))

    def remembering(space: Space, keys: Ints) -> _Result:
        too_large = len(keys) > _LARGEST_REMEMBERED
        return function(space, keys) if too_large else from_bytes(space, keys.tobytes())

    return remembering


@_remembered
def _layout(space: Space, keys: Ints) -> Layout:
    return space.layout(keys)


@_remembered
def _surroundings(space: Space, keys: Ints) -> Ints:
    return space.surroundings(keys)
