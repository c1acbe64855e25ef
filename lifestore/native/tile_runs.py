"""Stepping tile by tile, in leaps as the engine does, on the runner that the policy chooses.

A band of tiles and its surroundings can leap alone. So each core takes one band, and none waits for
another until the leap is over.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple, TypeVar

import numpy as np

from lifestore.engine import Grid, Ints
from lifestore.engine.grid import space_of, tiles_of, with_tiles
from lifestore.engine.layout import Space
from lifestore.engine.stepping import check_tile_run, next_tile_run
from lifestore.engine.tiles import EMPTY, Tiles, distinct, find
from lifestore.native import policy
from lifestore.native.step_batch import StepBatch
from lifestore.native.threads import Threads, result_of, stop_if_abandoned
from lifestore.native.tile_runners import KernelRunner, Runner

# In steps of one tile: about a twentieth of a second in the kernel, which Ctrl-C has to wait for.
_LONGEST_CALL = 400_000
# A thinner band would be mostly surroundings.
_SMALLEST_BAND = 256
# A recorded run may end early, on a repeat, so its size is judged no further ahead than this.
_FORESIGHT = 256
_LARGEST_REMEMBERED = 1 << 13

_Result = TypeVar("_Result")


class TileRun(NamedTuple):
    """`woken` is how many steps of tiles the busiest thread took, or would have under B3/S23."""

    grid: Grid
    steps: int
    slots: int
    woken: int


class _Band(NamedTuple):
    tiles: Tiles
    woken: int
    trace: Ints


def leap(grid: Grid, steps: int, threads: Threads, trace: list[Ints] | None = None) -> TileRun:
    """The first leap of so many steps. `trace` gets each step's population and fingerprint."""
    stop_if_abandoned()
    space = space_of(grid)
    keys, length = next_tile_run(tiles_of(grid), space, steps)
    cuts = min(threads.count, len(keys) // _SMALLEST_BAND)
    if cuts < 2 and space.is_covered_by(keys):  # There is nowhere else to spread to.
        length = min(steps, max(length, _LONGEST_CALL // len(keys) // grid.rule.effort))
    runner = policy.runner_for(grid, len(keys), length, steps)
    run = partial(_leap_of_a_band, runner, grid, length, trace is not None, keys)
    own, *others = np.array_split(keys, cuts) if cuts > 1 else [keys]
    elsewhere = [threads.start(run, band) for band in others]
    bands = [run(own), *map(result_of, elsewhere)]
    if trace is not None:
        trace.append(np.add.reduce([band.trace for band in bands]))
    check_tile_run(tiles := Tiles.joined([band.tiles for band in bands]), space, length)
    woken = max(band.woken for band in bands) * grid.rule.effort
    return TileRun(with_tiles(grid, tiles), length, len(keys), woken)


def _leap_of_a_band(
    kind: type[Runner], grid: Grid, steps: int, traces: bool, keys: Ints, band: Ints
) -> _Band:
    space = space_of(grid)
    if len(band) < len(keys):
        near = _surroundings(space, band)
        keys = near[find(keys, near) < len(keys)]
    runner, first = kind(_layout(space, keys), grid, EMPTY), int(keys.searchsorted(band[0]))
    own, trace = slice(first, first + len(band)), EMPTY.keys
    if traces:
        trace = runner.trace(steps, own)
    else:
        runner.run(steps)
    return _Band(Tiles.pruned(band, runner.rows[own]), runner.woken, trace)


def step_batches(grid: Grid, start: int, last: int) -> Iterator[StepBatch]:
    """The generations after `start`, which is the grid's. The first one changes all its cells."""
    space, previous = space_of(grid), EMPTY
    while start < last:
        keys, length = next_tile_run(tiles_of(grid), space, last - start)
        keys = distinct(keys, previous.keys)
        kind = policy.runner_for(grid, len(keys), length, min(last - start, _FORESIGHT))
        if kind is KernelRunner and space.is_covered_by(keys):
            length = last - start
        runner, end = kind(_layout(space, keys), grid, previous), start + length
        while start < end:
            stop_if_abandoned()
            batch = runner.record(start + 1, min(end - start, _FORESIGHT))
            grid, start = batch.last_grid, batch.grids.last
            check_tile_run(tiles_of(grid), space, length)
            yield batch
        previous = Tiles.pruned(keys, runner.previous_rows)


def _remembered(method: Callable[[Space, Ints], _Result]) -> Callable[[Space, Ints], _Result]:
    """Keep a method's recent results, since one leap often has the same tiles as the last."""

    @lru_cache(maxsize=16)
    def from_bytes(space: Space, keys: bytes) -> _Result:
        return method(space, np.frombuffer(keys, np.int64))

    def remembering(space: Space, keys: Ints) -> _Result:
        too_large = len(keys) > _LARGEST_REMEMBERED
        return method(space, keys) if too_large else from_bytes(space, keys.tobytes())

    return remembering


_layout, _surroundings = _remembered(Space.layout), _remembered(Space.surroundings)
