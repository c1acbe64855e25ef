"""The quick way to step a grid."""

from lifestore.engine import Grid, Ints
from lifestore.engine.grid import AnyGrid, cells_of, grid_like, has_died_out
from lifestore.native.hashlife.table import SpareTable
from lifestore.native.long_run import LongRun
from lifestore.native.threads import Threads, cores
from lifestore.native.tile_runs import tile_run


class Stepper:
    """Steps grids on so many threads, by default one for each core."""

    def __init__(self, threads: int | None = None) -> None:
        self.threads = threads or cores()
        self.spare_table = SpareTable()

    def __reduce__(self) -> tuple[type["Stepper"], tuple[int]]:
        return Stepper, (self.threads,)

    def step(self, grid: AnyGrid, steps: int, log: list[Ints] | None = None) -> AnyGrid:
        """`log` gets arrays of each generation's population and fingerprint, while any live."""
        later = self._by_long_run(grid, steps) if log is None else self._logged(grid, steps, log)
        return grid_like(grid, cells_of(later))

    def long_run(self, grid: Grid, start: int, last: int) -> LongRun:
        return LongRun(grid, start, last, self.threads, self.spare_table)

    def _by_long_run(self, grid: Grid, steps: int) -> Grid:
        with self.long_run(grid, 0, steps) as run:
            while run.reached < steps:
                run.advance(steps)
            return run.grid

    def _logged(self, grid: Grid, steps: int, log: list[Ints]) -> Grid:
        with Threads(self.threads) as threads:
            while steps and not has_died_out(grid):
                run = tile_run(grid, steps, threads, log)
                grid, steps = run.grid, steps - run.steps
        return grid
