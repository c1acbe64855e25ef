"""The quick way to step a grid."""

from lifestore.engine import Grid, Ints
from lifestore.engine.grid import AnyGrid, tiles_of, with_tiles
from lifestore.native import policy, tile_runs
from lifestore.native.hashlife import SpareTable
from lifestore.native.long_run import LongRun
from lifestore.native.threads import Threads, cores


class Stepper:
    """Steps grids on so many threads, by default one for each core."""

    def __init__(self, threads: int | None = None) -> None:
        self.threads = threads or cores()
        self.spare_table = SpareTable()

    def __reduce__(self) -> tuple[type["Stepper"], tuple[int]]:
        return Stepper, (self.threads,)

    def step(self, grid: AnyGrid, steps: int, trace: list[Ints] | None = None) -> AnyGrid:
        """`trace` gets arrays of each generation's population and fingerprint, while any live."""
        later: Grid = grid
        if trace is None and policy.may_suit_hashlife(grid, steps):
            with self.long_run(grid, 0, steps) as run:
                while run.reached < steps:
                    run.advance(steps)
                later = run.grid
        else:
            with Threads(self.threads) as threads:
                while steps and not later.is_empty:
                    leap = tile_runs.leap(later, steps, threads, trace)
                    later, steps = leap.grid, steps - leap.steps
        return with_tiles(grid, tiles_of(later))

    def long_run(self, grid: Grid, start: int, last: int) -> LongRun:
        return LongRun(grid, start, last, self.threads, self.spare_table)
