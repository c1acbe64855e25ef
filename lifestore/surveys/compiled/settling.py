"""The fates of many small soups at once, wherever they are plain to see.

Nearly every small soup ends as common objects of short periods, with ships that plainly miss them.
Compiled code follows each soup to such an end, with the engine's own step. Its proof is a strict
case of that in `analysis/settling.py`: no ship's box may ever come near another box. Whatever it
cannot show is `UNDECIDED`, and left to `fate.py`.

The lifespan comes from winding the objects back against the arena's log, cell by cell.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifestore.analysis.fate.population_log import FIRST_LOOK
from lifestore.engine import Grid, Ints
from lifestore.native import jobs, machine_code
from lifestore.native.threads import stopped_by
from lifestore.surveys.compiled.arena import ARENA_FIELDS, arena_of

KERNEL = "surveys.compiled.settling_kernel"
# The ash of a larger soup has more cells than there are marks.
LARGEST_SIDE = 384

# What a soup has in place of a lifespan.
UNSETTLED, TOO_LARGE, UNDECIDED = -1, -2, -3

# Each phase of a window, and two more, take a bit of one word.
LONGEST_WINDOW = 60
# A mark's number has to fit the index's 16 bits, and the index must never fill.
MOST_MARKS, INDEX_SIZE = 1 << 13, 1 << 15
MARK_FIELDS, CLUSTER_FIELDS = 6, 9
# A cluster that was found: its soup, a hash of its cells, which of the cells are its own, and
# whether it touches a dead edge. One that does keeps its distance from that edge.
FOUND_FIELDS = 5
FOUND_SOUP, FOUND_SHAPE, FOUND_START, FOUND_STOP, FOUND_AT_EDGE = range(FOUND_FIELDS)

# The room is for so many cells, and for as many clusters, since each has a cell.
_MOST_STEPS, _ROOM = 1 << 18, 1 << 18


class SoupJob(jobs.Job):
    _fields_ = jobs.fields(
        *ARENA_FIELDS,
        *("count", "next"),  # The soups.
        *("limit", "steps", "most_cells"),  # The longest lifespan, and when to give up.
        *("listed", "index", "marks", "mark_count", "order", "clusters", "cluster_count"),
        *("results", "room", "found", "found_count", "found_cells", "cell_count"),
    )


class Ends(NamedTuple):
    """How the soups from `first` on ended, and the clusters of those that settled."""

    first: int
    lifespans: Ints
    populations: Ints
    clusters: Ints
    cells: Ints


def ends_of(like: Grid, soups: NDArray[Any], limit: int, most_cells: int) -> Iterator[Ends]:
    """For [n, y, x] soups, each alone in a world like a grid."""
    steps = min(limit + FIRST_LOOK, _MOST_STEPS)
    results = np.empty((len(soups), 2), np.int64)
    found, cells = np.empty((_ROOM, FOUND_FIELDS), np.int64), np.empty((_ROOM, 2), np.int64)
    job = SoupJob(like.rule, **arena_of(like, soups, steps + LONGEST_WINDOW + 2))
    job.set(count=len(soups), limit=limit, steps=steps, most_cells=most_cells)
    job.set(results=results, room=_ROOM, found=found, found_cells=cells)
    job.set(
        listed=np.empty((MOST_MARKS, 2), np.int64),
        index=np.zeros(INDEX_SIZE, np.int16),
        marks=np.empty((MOST_MARKS, MARK_FIELDS), np.int64),
        order=np.empty(MOST_MARKS, np.int64),
        clusters=np.empty((MOST_MARKS, CLUSTER_FIELDS), np.int64),
    )

    def give_up() -> None:
        job.count = job.steps = 0  # The kernel reads both again after every step.

    while (first := job.next) < len(soups):
        with stopped_by(give_up):
            lifespans, populations = results[first : machine_code.run(KERNEL, job)].T
        yield Ends(first, lifespans, populations, found[: job.found_count], cells)
