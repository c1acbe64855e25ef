"""Whether a job is stepped in NumPy or by a compiled kernel. Both give the same cells.

NumPy starts at once, but is slow. A kernel is many times quicker, but takes a while to load, once
in each process. So a process counts the work that it has done or is sure to do, and uses kernels
from the moment that this adds up to a large job. Work is counted in steps of one tile, and
`slots` is how many tiles a run lays out, empty ones included.
"""

from lifestore.engine import Grid
from lifestore.engine.grid import cells_of, is_stepped_whole
from lifestore.engine.rule_circuit import circuit_of
from lifestore.native import board_runner, machine_code, tile_runners
from lifestore.native.tile_runners import KernelRunner, NumpyRunner, Runner

# About 70 milliseconds in NumPy, which is about what it takes to load a kernel.
_LARGE_JOB = 15_000
# NumPy spends most of its time on calls. Those of one step cost as much as so many tiles do.
_STEP_OVERHEAD = 20
# A step of a B/S rule makes as many calls to NumPy as so many muxes of any other rule do.
_MUXES_WITH_THE_ADDERS_CALLS = 25
# Making a grid of a board, and a board of it again, costs about as much as so many steps.
_CONVERSION_STEPS = 4
# Past so many cells for each board that shares a byte, tiles are quicker, since they skip ash.
_MOST_BOARD_CELLS = 1 << 15

_work_so_far = 0


def note_work(grid: Grid, steps: int, slots: int) -> None:
    """Count some steps of so many tiles, which are about to be taken."""
    global _work_so_far
    _work_so_far += _work(grid, steps, slots)


def expect(grid: Grid, steps: int, slots: int | None = None) -> None:
    """Count a whole job now if it is sure to become large, so that none of it runs in NumPy."""
    slots = slots or cells_of(grid).tile_count
    if _work_so_far + _work(grid, steps, slots) > _LARGE_JOB:
        note_work(grid, steps, slots)


def _work(grid: Grid, steps: int, slots: int) -> int:
    calls = 1 + len(circuit_of(grid.rule).muxes) // _MUXES_WITH_THE_ADDERS_CALLS
    return steps * (slots + _STEP_OVERHEAD) * calls


def _uses(kernel: str) -> bool:
    return _work_so_far > _LARGE_JOB and machine_code.can_run(kernel)


def tile_runner() -> type[Runner]:
    return KernelRunner if _uses(tile_runners.KERNEL) else NumpyRunner


def expect_boards(like: Grid, count: int, steps: int) -> None:
    expect(like, count * (steps + _CONVERSION_STEPS))


def steps_boards_together(like: Grid, count: int) -> bool:
    """Whether many boards go through their own kernel. If not, each is stepped as a grid."""
    are_small = like.frame.area <= _MOST_BOARD_CELLS * min(count, board_runner.TOGETHER)
    return are_small and not is_stepped_whole(like) and _uses(board_runner.KERNEL)
