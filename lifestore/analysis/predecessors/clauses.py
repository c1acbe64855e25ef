"""A question about earlier generations, as clauses for the solver.

Each unknown cell of each earlier generation is a variable, which is true if the cell lives. One
step of one cell involves ten literals: its 3x3 block, and the cell a step later. The rule is a list
of clauses over those ten, such as "if these four neighbours live, it is dead a step later".
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from lifestore.analysis.predecessors.areas import Cell, Cells, block_around
from lifestore.engine import Grid, Ints, Rule
from lifestore.engine.neighbourhoods import Outcomes
from lifestore.native.sat import Clauses

# A cell that is known gets one of these literals. The first clause makes the variable 1 false.
_DEAD, _ALIVE = 1, -1
# The index that stands for "dead or alive", after 0 for dead and 1 for alive.
_EITHER = 2
# Larger batches save calls, but take more memory, and the time limit is checked only between them.
_CELL_STEPS_IN_A_BATCH = 200


class Question(NamedTuple):
    """The variable of each unknown cell at the start, and the ten literals of each cell's steps."""

    first_generation: dict[Cell, int]
    cell_steps: Ints


def question(world: Grid, live: Cells, unknown: list[Cells], checked: list[Cells]) -> Question:
    """Which cells lead to the `live` ones? Both lists have an item for each step, earliest first.

    Before a step, cells that are not `unknown` are dead. After it, the `checked` ones obey the
    rule. Cells are taken in order, so that a shape gives the same literals wherever it lies.
    """
    variables = count(_DEAD + 1)
    generations = [{cell: next(variables) for cell in sorted(cells)} for cells in unknown]
    generations.append(dict.fromkeys(checked[-1] & live, _ALIVE))
    cell_steps = []
    for (before, after), cells in zip(pairwise(generations), checked, strict=True):
        for cell in sorted(cells):
            block = block_around(cell, world)
            literals = [before.get(near, _DEAD) if near else _DEAD for near in block]
            cell_steps.append([*literals, after.get(cell, _DEAD)])
    return Question(generations[0], np.array(cell_steps))


def clauses_of(cell_steps: Ints, rule: Rule) -> Iterator[Clauses]:
    """In batches, and without those that hold already because of a known cell."""
    yield [[-_DEAD]]
    for start in range(0, len(cell_steps), _CELL_STEPS_IN_A_BATCH):
        batch = cell_steps[start : start + _CELL_STEPS_IN_A_BATCH]
        for places, signs in _clauses_by_length(rule):
            literals = (batch[:, places] * signs).reshape(-1, places.shape[1])
            holds_already = (literals == _ALIVE).any(axis=1)
            yield literals[~holds_already].tolist()


@lru_cache(maxsize=8)
def _clauses_by_length(rule: Rule) -> list[tuple[Ints, Ints]]:
    """For each length, a row for each clause: which of the ten literals it has, and their signs."""
    clauses = _clauses_of_rule(rule)
    lengths = np.count_nonzero(clauses, axis=1)
    groups = []
    for length in np.unique(lengths):
        alike = clauses[lengths == length]
        places = alike.nonzero()[1].reshape(-1, length)
        groups.append((places, np.take_along_axis(alike, places, axis=1)))
    return groups


def _clauses_of_rule(rule: Rule) -> Ints:
    """A row for each clause, with 1 or -1 as the sign of each of the ten literals, or 0 for none.

    Each says that the block is unlike some pattern, or else the cell is as that pattern makes it.
    """
    clauses = []
    for sign, outcomes in (1, rule.outcomes), (-1, ~rule.outcomes):
        # The sign that makes a cell unlike each index: dead, alive and either.
        unlike = np.array([1, -1, 0])[_prime_implicants(outcomes)]
        clauses.append(np.column_stack([unlike, np.full(len(unlike), sign)]))
    return np.concatenate(clauses)


def _prime_implicants(outcomes: Outcomes) -> Ints:
    """The patterns of a block that ensure a true outcome, and say no more than they have to.

    Each is a row of nine indexes: dead, alive or either. With these the solver sees what follows
    from a few cells as soon as it can be seen.
    """
    ensures = outcomes.reshape((2,) * 9)
    for axis in range(9):
        ensures = np.concatenate([ensures, ensures.all(axis, keepdims=True)], axis)
    is_prime = ensures.copy()
    for axis in range(9):
        cell_is_needless = ensures.take(_EITHER, axis)
        np.moveaxis(is_prime, axis, 0)[:_EITHER] &= ~cell_is_needless
    return np.argwhere(is_prime)
