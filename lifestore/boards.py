"""`step`, for many boards in one array."""

from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lifestore.engine import CONWAY, Edges, Rule
from lifestore.engine.checks import check_cell_array, check_count
from lifestore.engine.surfaces import EdgesLike, size_and_surface
from lifestore.errors import InputError
from lifestore.formats.parsing import HasCells, as_pattern
from lifestore.formats.pattern import Pattern, details_of
from lifestore.grid import Grid
from lifestore.native import board_runner, policy


def step(
    cells: ArrayLike,
    steps: SupportsIndex = 1,
    edges: EdgesLike | None = None,
    rule: Rule | str | None = None,
) -> NDArray[Any]:
    """Each board of a [..., y, x] array so many generations later, in a new array like it.

    An array wraps and follows Conway's rule by default. A grid keeps its own edges and rule.
    """
    is_sizeless_pattern = isinstance(cells, Pattern) and details_of(cells).stated.size is None
    if isinstance(cells, str) or is_sizeless_pattern:
        raise InputError("A pattern is no board. Use `pattern.place().step(steps)`.")
    if isinstance(cells, Grid | Pattern | HasCells):
        grid = as_pattern(cells).place(edges=edges, rule=rule)
        if grid.size is None:
            raise InputError("The open plane is no board. Use `grid.step(steps)`.")
        return grid.step(steps).to_numpy()
    edges, rule = "wrap" if edges is None else edges, CONWAY if rule is None else rule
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
