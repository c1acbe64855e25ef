"""What becomes of one of a world's generations."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from lifestore.analysis.fate import LOOK_AHEAD
from lifestore.analysis.fate import look_ahead as fates
from lifestore.analysis.fate.look_ahead import Fate
from lifestore.analysis.fate.trajectory import Trajectory
from lifestore.engine import Area, Grid
from lifestore.engine.grid import nbytes
from lifestore.engine.transforms import region_alone
from lifestore.errors import LimitError
from lifestore.history.endings import Escape
from lifestore.queries.walk import Progress
from lifestore.storage.reader import Reader

if TYPE_CHECKING:
    from lifestore.analysis.fate.growth import Growth

# A grid of more bytes is slow to study, so a smaller one from its past is tried first.
_LARGE_GRID_BYTES = 500_000

# A search for a proof of growth that can afford fewer steps than this would find none.
_FEWEST_STEPS = 1000
# Most proofs are found within so many.
_USUAL_STEPS = 15_000
# The search may always take this much work, in bytes times steps, which is a fraction of a second.
# In a long history it may also take one step for every so many generations.
_FREE_WORK, _GENERATIONS_FOR_A_STEP = 200_000_000, 2000
# No proof is sought from a larger grid, however long the history.
_LARGEST_GRID_BYTES = 16_000_000


def fate_at(reader: Reader, number: int, limit: int, region: Area | None) -> Fate[Grid]:
    """With a region, it is the fate of the cells in it, as if they were alone."""
    if region is not None:
        alone = Trajectory(region_alone(reader.grid(number), region), reader.stepper, number)
        return fates.fate_anywhere(alone, limit, since=number)
    ending = reader.timeline.ending_at(number)
    if isinstance(ending, Escape):
        return fates.of_decomposition(reader.decomposition(ending), ending.start, number)
    grid = reader.grid(number)
    last_edit = reader.timeline.event_range(number).entry.last_edit
    if nbytes(grid) > _LARGE_GRID_BYTES and nbytes(reader.grid(last_edit)) < _LARGE_GRID_BYTES:
        # If an earlier generation is proved to grow for ever, that holds for this one too.
        from_the_edit = Trajectory(reader.grid(last_edit), reader.stepper, last_edit)
        early = fates.fate_anywhere(from_the_edit, min(limit, number - last_edit), last_edit)
        if early.growth and early.generation <= number:
            return replace(early, grid=grid, generation=number)
    trajectory = Trajectory(grid, reader.stepper, number, past=reader.grid)
    return fates.fate_anywhere(trajectory, limit, last_edit)


def proof_of_growth(
    reader: Reader, first: int, last: int, progress: Progress | None
) -> "Growth | None":
    """The growth of an edit, or of generation 0, if that is soon proved. It is not stored.

    History runs unedited to `last`. The longer it is, the longer the search, which may go past it.
    """
    if reader.timeline.setup.blank.size or reader.timeline.ending_at(last):
        return None
    grid, length = reader.grid(first), last - first
    affordable = max(_FREE_WORK // max(nbytes(grid), 1), length // _GENERATIONS_FOR_A_STEP)
    wanted = max(length // 4, _USUAL_STEPS)
    steps = min(wanted, affordable, LOOK_AHEAD)
    if steps < _FEWEST_STEPS or nbytes(grid) > _LARGEST_GRID_BYTES:
        return None
    with suppress(LimitError):
        return fates.fate(Trajectory(grid, reader.stepper, first), steps, first, progress).growth
    return None
