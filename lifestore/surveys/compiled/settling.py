"""The fates of many small soups at once, wherever they are plain to see.

Nearly every small soup ends as common objects of short periods, with ships that plainly miss them.
Compiled code follows each soup to such an end, with the engine's own step:

1. Step until the number of changing cells seems to repeat. Its period is a guess at a *window*: a
   number of generations after which every object is back in its own shape. Meanwhile, gliders that
   are far from all else are not stepped, as `gliders.py` explains.
2. Step through one window, and group the cells that live in it into clusters. Each cluster has to
   come back as it was, though it may have moved. If one does not, go back to stepping.
3. Check that no ship's box will ever come near another box. That proves that the soup has settled.
4. Wind the clusters back in time, and compare them with the arena's log of what really changed. The
   lifespan is the earliest generation from which the two agree.

The proof is a strict case of that in `analysis/fate/settling.py`. Whatever it cannot show is
`UNDECIDED`, and is left to `surveys/one_soup.py`.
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
from lifestore.surveys.compiled.gliders import GLIDER_FIELDS, room_for_gliders

KERNEL = "surveys.compiled.settling_kernel"
# The ash of a larger soup would have more cells than `MOST_MARKS`.
LARGEST_SIDE = 384

# In place of a lifespan: it passed the limit on steps, or on cells, or the kernel cannot tell.
UNSETTLED, TOO_LARGE, UNDECIDED = -1, -2, -3

# Each phase of a window, and two more, take a bit of one word.
LONGEST_WINDOW = 60
# A mark is the record of one cell that lives in a window, as `clusters_kernel.py` explains.
# Its number has to fit the index's 16 bits, and the index must never fill.
MOST_MARKS, INDEX_SIZE = 1 << 13, 1 << 15
MARK_FIELDS, CLUSTER_FIELDS = 6, 9
# The columns of a cluster that was found: its soup, its shape hash, the range of the found cells
# that are its own, and whether it touches a dead edge. Along an axis on which it does, its cells
# keep their coordinates in the world. Otherwise they are counted from just outside its own box.
FOUND_FIELDS = 5
FOUND_SOUP, FOUND_SHAPE, FOUND_START, FOUND_STOP, FOUND_AT_EDGE = range(FOUND_FIELDS)

# The arena keeps figures for each step, so this bounds its memory. Longer lives are undecided.
_MOST_STEPS = 1 << 18
# One call of the kernel reports up to so many cells, and as many clusters, since each has a cell.
_ROOM = 1 << 18


class SoupJob(jobs.Job):
    _fields_ = jobs.fields(
        *ARENA_FIELDS,
        *GLIDER_FIELDS,
        *("count", "next"),  # The soups.
        *("limit", "steps", "most_cells"),  # The longest lifespan, and when to give up.
        # What `clusters_kernel.py` works on.
        *("listed", "index", "marks", "mark_count", "order", "clusters", "cluster_count"),
        # The lifespan and population of each soup, and the clusters that were found.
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
    """For [n, y, x] soups, each alone in a world like a grid.

    The kernel reuses its arrays, so each `Ends` is good only until the next is asked for.
    """
    steps = min(limit + FIRST_LOOK, _MOST_STEPS)
    results = np.empty((len(soups), 2), np.int64)
    found, cells = np.empty((_ROOM, FOUND_FIELDS), np.int64), np.empty((_ROOM, 2), np.int64)
    job = SoupJob(like.rule, **arena_of(like, soups, steps + LONGEST_WINDOW + 2))
    job.set(**room_for_gliders(like.rule))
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

    while job.next < len(soups):
        first = job.next
        with stopped_by(give_up):
            stop = machine_code.run(KERNEL, job)
        lifespans, populations = results[first:stop].T
        yield Ends(first, lifespans, populations, found[: job.found_count], cells)
