"""Stepping tiles, in leaps.

Life spreads by at most one cell a step. So the tiles within 64 cells of a live one are all
that can matter for 64 steps, and for that long, a leap, their layout stays fixed. By the same
argument, a band of tiles and its surroundings can leap alone, so each core takes one band and
none waits for another until the leap is over.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from lifestore.engine import bulk, machine_code
from lifestore.engine.boards import KERNEL, ArrayBoard, KernelBoard
from lifestore.engine.grid import Grid, tiles_of, with_tiles
from lifestore.engine.hashlife import Table
from lifestore.engine.layout import Space
from lifestore.engine.limits import MAX_POSITION, check_tiles
from lifestore.engine.reel import Reel
from lifestore.engine.run import SHORTEST_HASHED, Leap, Run
from lifestore.engine.threads import Threads, cores, result_of, stop_if_abandoned
from lifestore.engine.tiles import EMPTY, SIDE, Ints, Tiles, distinct, find, place_of

# Work is counted in steps of one tile. In NumPy, each step costs as much again as 20 tiles do.
_STEP_OVERHEAD = 20
# About 70 milliseconds in NumPy: worth the loading of the kernel.
_LARGE_JOB = 15_000
# About a twentieth of a second in the kernel, which Ctrl-C has to wait for.
_LONGEST_CALL = 400_000
# A thinner band would be mostly surroundings.
_SMALLEST_BAND = 256
# Past this many tiles, leaps are short, so that scattered cells do not take 9 times the memory.
_MANY_TILES = 50_000
_SHORT_LEAP = 8
# A recorded run may end early, on a repeat, so its size is judged no further ahead than this.
_FORESIGHT = 256

Board = ArrayBoard | KernelBoard


class _Band(NamedTuple):
    tiles: Tiles
    woken: int
    trace: Any


class Stepper:
    """Steps grids on so many threads. It counts its `work`, as small jobs add up to a large one.

    Between runs it keeps a HashLife table, so that nearby generations are quick to reach.
    """

    def __init__(self, threads: int | None = None, work: int = 0) -> None:
        self.threads, self.work = threads or cores(), work
        self.tables: list[Table] = []

    def __reduce__(self) -> tuple[type["Stepper"], tuple[int, int]]:
        return Stepper, (self.threads, self.work)

    def step(self, grid: Grid, steps: int, trace: list[Ints] | None = None) -> Grid:
        """`trace` gets arrays of each generation's population and fingerprint, while any live."""
        if grid.size is None and steps >= SHORTEST_HASHED and trace is None:
            with Run(self, grid, steps) as run:
                while run.done < steps:
                    stop_if_abandoned()
                    run.advance(steps)
                return run.grid
        with Threads(self.threads) as threads:
            while steps and not grid.is_empty:
                leap = self.leap(grid, steps, threads, trace)
                grid, steps = leap.grid, steps - leap.steps
        return grid

    def leap(
        self, grid: Grid, steps: int, threads: Threads, trace: list[Ints] | None = None
    ) -> Leap:
        """The first leap of so many steps, tile by tile."""
        stop_if_abandoned()
        space = Space(grid.size, grid.edges)
        keys, leap = _plan(space, tiles_of(grid), steps)
        cuts = min(self.threads, len(keys) // _SMALLEST_BAND)
        if cuts < 2 and space.is_covered_by(keys):  # There is nowhere else to spread to.
            leap = min(steps, max(leap, _LONGEST_CALL // len(keys) // grid.rule.effort))
        kind = self._board(grid, len(keys), leap, steps)
        run = partial(_leap, kind, space, grid, leap, trace is not None, keys)
        own, *others = np.array_split(keys, cuts) if cuts > 1 else [keys]
        elsewhere = [threads.start(run, band) for band in others]
        bands = [run(own), *map(result_of, elsewhere)]
        if trace is not None:
            trace.append(np.add.reduce([band.trace for band in bands]))
        later = _checked(with_tiles(grid, Tiles.joined([band.tiles for band in bands])), leap)
        return Leap(later, leap, len(keys), max(band.woken for band in bands) * grid.rule.effort)

    def reels(self, grid: Grid, steps: int) -> Iterator[Reel]:
        """Each of the next generations, in bulk. The changes of the first are all its cells."""
        space, previous, done = Space(grid.size, grid.edges), EMPTY, 0
        while done < steps:
            keys, leap = _plan(space, tiles_of(grid), steps - done)
            keys = distinct(keys, previous.keys)
            kind = self._board(grid, len(keys), leap, min(steps - done, _FORESIGHT))
            if kind is KernelBoard and space.is_covered_by(keys):
                leap = steps - done
            board = kind(space.layout(keys), grid, previous)
            end = done + leap
            while done < end:
                stop_if_abandoned()
                reel = board.record(min(end - done, _FORESIGHT))
                grid = _checked(reel[-1], leap)
                done += len(reel)
                yield reel
            previous = Tiles.pruned(keys, board.previous_rows)

    def expect(self, grid: Grid, steps: int) -> None:
        """Count a job as large from its start, if it is sure to become so."""
        if steps * _step_work(grid, len(tiles_of(grid))) > _LARGE_JOB:
            self.work = max(self.work, _LARGE_JOB)

    def _board(self, grid: Grid, slots: int, steps: int, job_steps: int) -> type[Board]:
        """The kind of board for the next `steps` of a job."""
        large = self.work + job_steps * _step_work(grid, slots) > _LARGE_JOB
        self.work = max(self.work, _LARGE_JOB if large else 0) + steps * _step_work(grid, slots)
        return KernelBoard if large and machine_code.can_run(KERNEL) else ArrayBoard


def _step_work(grid: Grid, slots: int) -> int:
    # NumPy spends most of its time on calls, and an adder takes as many as about 25 selects do.
    return (slots + _STEP_OVERHEAD) * (1 + len(grid.rule.selects) // 25)


def _plan(space: Space, tiles: Tiles, steps: int) -> tuple[Ints, int]:
    """The tiles that the next leap involves, and its length."""
    leap = min(steps, SIDE if len(tiles) < _MANY_TILES else _SHORT_LEAP)
    keys = space.reach(tiles, leap)
    if space.size is None and leap > 1 and _reach_limit(keys):
        return space.reach(tiles, 1), 1  # So that it stops exactly at the limit.
    return keys, leap


def _reach_limit(keys: Ints) -> bool:
    return bool(np.abs(place_of(keys)).max(initial=0) >= MAX_POSITION // SIDE)


def _checked(grid: Grid, leap: int) -> Grid:
    """A grid that a leap has led to, if it is within the limits."""
    check_tiles(len(keys := tiles_of(grid).keys))
    is_near = leap == 1 and grid.size is None and _reach_limit(keys)
    return bulk.within_limits(grid) if is_near else grid


def _leap(
    kind: type[Board], space: Space, grid: Grid, steps: int, traces: bool, keys: Ints, band: Ints
) -> _Band:
    """The tiles of one band of `keys` after a leap and, if asked for, their trace."""
    if len(band) < len(keys):
        near = space.surroundings(band)
        keys = near[find(keys, near) < len(keys)]
    board, first = kind(space.layout(keys), grid, EMPTY), int(keys.searchsorted(band[0]))
    own, totals = slice(first, first + len(band)), None
    if traces:
        totals = board.trace(steps, own)
    else:
        board.run(steps)
    return _Band(Tiles.pruned(band, board.rows[own]), board.woken, totals)
