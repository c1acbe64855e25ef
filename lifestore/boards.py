"""`step`, for many boards in one array."""

from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lifestore.engine import Edges, Rule
from lifestore.engine.checks import check_cell_array, check_count
from lifestore.engine.surfaces import EdgesLike, size_and_surface
from lifestore.errors import InputError
from lifestore.formats.pattern import Pattern
from lifestore.grid import Grid
from lifestore.native import board_runner, policy


def step(
    cells: ArrayLike,
    steps: SupportsIndex = 1,
    edges: EdgesLike = "wrap",
    rule: Rule | str = "B3/S23",
) -> NDArray[Any]:
    """Each board of a [..., y, x] array so many generations later, in a new array like it."""
    if isinstance(cells, Grid) and cells.size is None:
        raise InputError("The open plane is no board. Use `grid.step(steps)`.")
    if isinstance(cells, str) or (isinstance(cells, Pattern) and cells.size is None):
        raise InputError("A pattern is no board. Use `pattern.place().step(steps)`.")
    given = check_cell_array(cells, "Stepping", many=True)
    steps = check_count(steps, "The number of steps")
    if size_and_surface(edges)[1].edges is Edges.OPEN:
        raise InputError("Boards in an array cannot have open edges. Use wrap or dead, or a Grid.")
    height, width = given.shape[-2:]
    like = Grid((width, height), edges=edges, rule=rule)
    boards = np.ascontiguousarray(given, np.uint8).reshape(-1, height, width)
    policy.expect_boards(like, len(boards), steps)
    if policy.steps_boards_together(like, len(boards)):
        later = board_runner.stepped(boards, like, steps)
    else:
        later = np.empty_like(boards)
        for n, board in enumerate(boards):
            later[n] = Grid.from_numpy(board, edges=edges, rule=like.rule).step(steps)
    return later.reshape(given.shape).astype(given.dtype, copy=False)
