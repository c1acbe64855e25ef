"""Reading a world's history forwards or backwards, a few generations at a time.

Life cannot be stepped backwards. To go back, the cursor reads an earlier generation, steps forwards
from it, and keeps all those frames in a buffer, from which it serves the next requests too.

It also keeps the world's clock, which counts the steps of the rule. An edit makes a generation
without necessarily taking a step: if generation 5 is such an edit, generations 4, 5 and 6 have the
clocks 4, 4 and 5. A blinker's phase and a glider's place depend on the clock, not the generation.
"""

from bisect import bisect_left, bisect_right

import numpy as np

from lifestore.analysis.objects.tracks import wrapped_grid
from lifestore.engine import Grid, Ints, Region, arrays
from lifestore.engine.frames import Frames
from lifestore.engine.geometry import REACH
from lifestore.engine.grid import nbytes
from lifestore.queries.blame.growth import GrowthLifetimes
from lifestore.queries.fate import proof_of_growth
from lifestore.queries.segments import Segment
from lifestore.queries.walk import Progress, part_of, walk
from lifestore.storage.reader import Reader

# Each refill of the buffer reads a generation, which costs as much as many steps. But steps are
# wasted if the answer comes early. So the buffer starts short, and doubles with each refill.
_SHORTEST_BUFFER, _LONGEST_BUFFER = 64, 4096
_MOST_BUFFER_BYTES = 16_000_000
# What is being followed moves, so the buffer covers this many cells more on each side than were
# asked for. A wider margin means fewer refills, and more cells to step in each.
_MARGIN = 256


class HistoryCursor:
    def __init__(self, reader: Reader, progress: Progress | None) -> None:
        self.reader, self._progress = reader, progress
        self.blank = reader.timeline.setup.blank
        self.latest = reader.rows.tip().generation
        self.edits = reader.timeline.edits(1, self.latest)
        self._stepless_edits = [n for n in self.edits if not reader.timeline.took_a_step(n)]
        self._growth_by_start: dict[int, GrowthLifetimes | None] = {}
        self._buffer: Frames | None = None
        self._buffered_region: Region | None = None  # None is the whole world.
        self._next_length = _SHORTEST_BUFFER

    def clock(self, generation: int) -> int:
        return generation - bisect_right(self._stepless_edits, generation)

    def is_edit(self, generation: int) -> bool:
        return bisect_left(self.edits, generation) < bisect_right(self.edits, generation)

    def took_a_step(self, generation: int) -> bool:
        """Whether the rule was applied between the generation before and this one."""
        return self.clock(generation) > self.clock(generation - 1)

    def changed_by_hand(self, edit: int) -> Grid:
        """The cells that the edit in a generation set or cleared."""
        steps = 1 if self.took_a_step(edit) else 0
        unedited = self.reader.stepper.step(self.reader.grid(edit - 1), steps)
        return self.reader.grid(edit) ^ unedited

    def is_touched_by(self, edit: int, cells: Ints, reach: int = REACH) -> bool:
        """Whether an edit changed any cell within reach of some others."""
        return not live_cells_near(self.changed_by_hand(edit), cells, reach).is_empty

    @property
    def has_sought_growth(self) -> bool:
        return bool(self._growth_by_start)

    def growth_at(self, generation: int) -> GrowthLifetimes | None:
        """The proof, if any, that the world grows between the edits around a generation."""
        edits_so_far = bisect_right(self.edits, generation)
        first = [0, *self.edits][edits_so_far]
        if first not in self._growth_by_start:
            last = [*self.edits, self.latest + 1][edits_so_far] - 1
            growth = proof_of_growth(self.reader, first, last, self._progress)
            self._growth_by_start[first] = GrowthLifetimes(growth) if growth else None
        return self._growth_by_start[first]

    def report(self, generation: int) -> None:
        if self._progress:
            self._progress(generation)

    def frames(self, segment: Segment, start: int, goal: int, region: Region) -> Frames:
        """The generations from `start` towards a `goal`, which may be earlier, in one segment.

        They may stop short of the goal, but go at least one generation towards it. The cells
        outside the region may be missing or wrong.
        """
        if self._buffered_region and not self._buffered_region.holds(region):
            # What is being followed has left the buffer, so a long one was a waste.
            self._buffer = None
            self._next_length = max(self._next_length // 4, _SHORTEST_BUFFER)
        if self._buffer is None or not _hold_first_step(self._buffer, start, goal):
            self._buffered_region = self._with_margin(region)
            self._buffer = self._read(segment, start, goes_back=goal < start)
            self._next_length = min(2 * self._next_length, _LONGEST_BUFFER)
        self.report(start)
        first, last = sorted((start, goal))
        return self._buffer.between(max(first, self._buffer.first), min(last, self._buffer.last))

    def _with_margin(self, region: Region) -> Region | None:
        wider, size = region.grown(_MARGIN), self.blank.size
        is_whole_world = size and wider.width >= size.width and wider.height >= size.height
        return None if is_whole_world else wider

    def _read(self, segment: Segment, start: int, goes_back: bool) -> Frames:
        frame_bytes = nbytes(part_of(self.reader, start, self._buffered_region))
        frames_that_fit = _MOST_BUFFER_BYTES // max(frame_bytes, 1)
        length = max(min(self._next_length, frames_that_fit), 1)
        first, last = (start - length, start) if goes_back else (start, start + length)
        first, last = max(first, segment.first), min(last, segment.last)
        return Frames.joined(list(walk(self.reader, first, last, region=self._buffered_region)))


def live_cells_near(grid: Grid, cells: Ints, reach: int) -> Grid:
    for _ in range(reach):
        cells = np.unique(arrays.with_neighbours(cells), axis=0)
    return wrapped_grid(grid, cells) & grid


def _hold_first_step(frames: Frames, start: int, goal: int) -> bool:
    """Whether the frames have both `start` and the next generation on the way to a goal."""
    first = start - 1 if goal < start else start
    last = start + 1 if goal > start else start
    return frames.first <= first and last <= frames.last
