"""Running the kernel for many boards of one size, on every core."""

import numpy as np
from numpy.typing import NDArray

from lifestore.engine import Edges, Grid
from lifestore.engine.rule_circuit import circuit_of
from lifestore.native import jobs, machine_code
from lifestore.native.threads import Threads, cores, result_of, stop_if_abandoned

KERNEL = "native.board_kernel"

TOGETHER = 8
"""The boards that share a byte."""

# Ctrl-C is heard only between calls of the kernel, so each takes at most so many steps.
_STEPS_A_CALL = 1024
# A thread's task, in steps of one cell: about a millisecond. Packing counts as some steps too.
_TASK_WORK, _PACKING_STEPS = 1 << 25, 12

Boards = NDArray[np.uint8]
"""A contiguous [board, y, x] array of zeros and ones."""


class BoardJob(jobs.Job):
    _fields_ = jobs.fields(
        *("boards", "later", "board_count", "width", "height", "wraps", "steps"),
        *("cells", "padded"),  # Eight boards, packed, and the same with its margins.
        *("notes_0", "notes_1", "notes_2"),
        "first_column",  # All ones in each byte that starts a row.
    )


def stepped(boards: Boards, like: Grid, steps: int) -> Boards:
    later = np.empty_like(boards)
    work = TOGETHER * like.frame.area * (steps * circuit_of(like.rule).effort + _PACKING_STEPS)
    count = TOGETHER * max(1, _TASK_WORK // work)
    if len(boards) <= count:
        _run(boards, later, like, steps)
        return later
    groups = (slice(first, first + count) for first in range(0, len(boards), count))
    with Threads(cores()) as threads:
        tasks = [threads.start(_run, boards[own], later[own], like, steps) for own in groups]
        for task in tasks:
            result_of(task)
    return later


def _run(boards: Boards, later: Boards, like: Grid, steps: int) -> None:
    job = _job_for(like)
    job.set(boards=boards, later=later, board_count=len(boards))
    while True:
        stop_if_abandoned()
        job.steps = min(steps, _STEPS_A_CALL)
        machine_code.run(KERNEL, job)
        steps -= job.steps
        if not steps or not later.any():
            return
        job.set(boards=later)


def _job_for(like: Grid) -> BoardJob:
    width, height = like.frame.size
    # Beside the rows above and below, each part has room for reads a row and a word further out.
    margin = width + 8
    size = ((height + 2) * width + 2 * margin + 63) & -64
    cells, notes_0, notes_1, notes_2, first_column = np.zeros((5, size), np.uint8)
    first_column[::width] = 0xFF
    return BoardJob(
        like.rule,
        width=width,
        height=height,
        wraps=like.edges is Edges.WRAP,
        padded=cells,
        cells=cells[margin:],
        notes_0=notes_0,
        notes_1=notes_1,
        notes_2=notes_2,
        first_column=first_column,
    )
