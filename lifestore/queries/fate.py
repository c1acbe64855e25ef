"""What becomes of one of a world's generations."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from lifestore.analysis.fate import LOOK_AHEAD
from lifestore.analysis.fate import look_ahead as fates
from lifestore.analysis.fate.look_ahead import Fate
from lifestore.analysis.fate.trajectory import Trajectory
from lifestore.analysis.fate.trend import Trend, trend_of
from lifestore.engine import Area, Grid
from lifestore.engine.grid import nbytes
from lifestore.engine.transforms import from_one_origin, region_alone
from lifestore.errors import LimitError
from lifestore.history.endings import Escape
from lifestore.queries.hand_changes import stepless_edits
from lifestore.queries.walk import Progress
from lifestore.storage.reader import Reader

if TYPE_CHECKING:
    from lifestore.analysis.fate.growth import Growth

# A grid of more bytes is slow to study, so a smaller one from its past is tried first.
_LARGE_GRID_BYTES = 500_000
# One of more bytes is too slow to watch at all, so its trend is taken from its past, if it has one.
_MOST_BYTES_WATCHED = 64_000_000

# A search for a proof of growth that can afford fewer steps than this would find none.
_FEWEST_STEPS = 1000
# Most proofs are found within so many.
_USUAL_STEPS = 15_000
# The search may always take this much work, in bytes times steps, which is a fraction of a second.
# In a long history it may also take one step for every so many generations.
_FREE_WORK, _GENERATIONS_FOR_A_STEP = 200_000_000, 2000
# No proof is sought from a larger grid, however long the history.
_LARGEST_GRID_BYTES = 16_000_000
# Each proof that builds on another takes up to about a second.
_MOST_PROOFS_IN_A_CHAIN = 8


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
    if _is_large(grid) and (found := _from_growth_before(reader, last_edit, limit)):
        is_proved_already = found.growth and found.generation <= number
        return replace(found, grid=grid, generation=number) if is_proved_already else found
    if _is_large(grid) and not _is_large(reader.grid(last_edit)):
        # If an earlier generation is proved to grow for ever, that holds for this one too.
        from_the_edit = Trajectory(reader.grid(last_edit), reader.stepper, last_edit)
        early = fates.fate_anywhere(from_the_edit, min(limit, number - last_edit), last_edit)
        if early.growth and early.generation <= number:
            return replace(early, grid=grid, generation=number)
        if nbytes(grid) > _MOST_BYTES_WATCHED and _has_kept_to(early.trend, reader, number):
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
    if found := _from_growth_before(reader, first, _USUAL_STEPS):
        return found.growth
    affordable = max(_FREE_WORK // max(nbytes(grid), 1), length // _GENERATIONS_FOR_A_STEP)
    wanted = max(length // 4, _USUAL_STEPS)
    steps = min(wanted, affordable, LOOK_AHEAD)
    if steps < _FEWEST_STEPS or nbytes(grid) > _LARGEST_GRID_BYTES:
        return None
    with suppress(LimitError):
        origin, (near,) = from_one_origin(grid)
        growth = fates.fate(Trajectory(near, reader.stepper, first), steps, first, progress).growth
        return growth.moved(*origin) if growth else None
    return None


def _has_kept_to(trend: Trend | None, reader: Reader, number: int) -> bool:
    """Whether the population has gone on rising in a steady way, from the last edit up to now."""
    if trend in (None, Trend.IRREGULAR):
        return False
    edit = reader.timeline.event_range(number).entry.last_edit
    generations = (edit + (number - edit) // part for part in (8, 4, 2, 1))
    return trend_of([reader.grid(each).population for each in generations]) is trend


def _is_large(grid: Grid) -> bool:
    return nbytes(grid) > _LARGE_GRID_BYTES


def _from_growth_before(reader: Reader, edit: int, limit: int) -> Fate[Grid] | None:
    """The fate of an edit to a large world, if it follows from how the world grew before it."""
    if not edit or not _is_large(reader.grid(edit)):
        return None
    from lifestore.analysis.fate.after_edit import fate_after_edit

    edited = Trajectory(reader.grid(edit), reader.stepper, edit)
    for first, stop in _stretches_to_build_on(reader, reader.timeline.edits(1, edit)):
        growth = proof_of_growth(reader, first, stop - 1, None)
        if growth is None:
            return None
        # This is the generation that the edit would be, if that stretch had gone on instead.
        unedited = edit - len(stepless_edits(reader, stop, edit))
        if unedited < growth.generation:
            continue
        with suppress(LimitError):
            flipped = edited[edit] ^ reader.stepper.step(reader.grid(stop - 1), unedited - stop + 1)
            if found := fate_after_edit(growth, unedited, flipped, edited, limit):
                return found
    return None


def _stretches_to_build_on(reader: Reader, edits: list[int]) -> Iterator[tuple[int, int]]:
    """Where some stretches of history with no edit start and stop.

    The last that starts small is quick to prove, and serves if the edits since changed little.
    Otherwise the last long one may serve, whose own proof builds on one before it.
    """
    long_ones = []
    for first, stop in reversed(list(pairwise([0, *edits]))):
        if not _is_large(reader.grid(first)):
            yield first, stop
            break
        if stop - first > _USUAL_STEPS:
            long_ones.append((first, stop))
    if 0 < len(long_ones) <= _MOST_PROOFS_IN_A_CHAIN:
        yield long_ones[0]
