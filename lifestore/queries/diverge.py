"""Where two worlds part, how the damage spreads, and whether it heals.

Under the same rule and edges, worlds that are equal stay equal until one is edited. So they can
part only at an edit, and halving finds where they rejoin. Only the generations in between have to
be compared. If that would take too long, some are skipped, but never the first or the last.

In a region, or under different rules or edges, what is equal need not stay so. A difference may
then hide in what was skipped, and the answer says whether that could change it.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from lifestore.analysis.fate.moving_boxes import MovingBoxes
from lifestore.engine import Region
from lifestore.engine.frames import AnyFrames, differences
from lifestore.engine.geometry import REACH
from lifestore.history.endings import Escape
from lifestore.notebook import tabular
from lifestore.queries.segments import (
    Segment,
    Series,
    between_edits,
    equal_cuts,
    part_indexes,
    segments,
    series,
)
from lifestore.queries.stats import work_of_steps
from lifestore.queries.summary import MOST_WORK, samples_of
from lifestore.queries.walk import Progress, walk, weight
from lifestore.storage.reader import Reader

# To compare two generations costs about so many times as much as to count the cells of both.
_COST_OF_COMPARING = 2
# Worlds mostly part or heal soon after an edit, so this much work goes on the start of what is
# otherwise sampled.
_WORK_BEFORE_SAMPLING = MOST_WORK // 8
# Damage on its way to a region is followed in hops. So many do for a glider from any distance.
_MOST_HOPS = 150


@tabular()
class Damage(NamedTuple):
    """How many cells differ in a generation, and the region that holds them."""

    generation: int
    cells: int
    bounds: Region | None


@tabular()
@dataclass(frozen=True)
class Divergence:
    """The worlds differ from generation `first`, and are equal again from `rejoined` on.

    `peak` is the earliest generation with the most damage. `highs` has the most damage in each of
    some equal parts of the range. With `samples`, these two are only of so many generations. So are
    `first` and `rejoined`, if they are not said to be exact.
    """

    first: int | None
    rejoined: int | None
    peak: Damage | None
    highs: list[int] = field(repr=False)
    samples: int | None = None
    first_is_exact: bool = field(default=True, repr=False)
    rejoined_is_exact: bool = field(default=True, repr=False)


def divergence(
    a: Reader,
    b: Reader,
    numbers: range,
    region: Region | None,
    parts: int,
    progress: Progress | None,
) -> Divergence:
    worlds = _Comparison(a, b, region, progress)
    chosen, skipped = _plan(worlds, numbers)
    cuts = equal_cuts(numbers[0], numbers[-1], parts)
    highs = np.zeros(len(cuts) - 1, np.int64)
    first: int | None = None
    last = peak = peak_cells = counted = 0
    for start, cells in series(chosen, worlds.counts, cuts):
        counted += len(cells)
        differing = np.flatnonzero(cells)
        if not len(differing):
            continue
        if first is None:
            first = start + int(differing[0])
        last = start + int(differing[-1])
        highs = highs.astype(np.result_type(highs, cells))  # Counts may pass 64 bits.
        np.maximum.at(highs, part_indexes(cuts, start + differing), cells[differing])
        if cells.max() > peak_cells:
            peak, peak_cells = start + int(cells.argmax()), int(cells.max())
    for gap in skipped:  # A part with no sample in it takes the high of the one before.
        before, after = part_indexes(cuts, np.array([gap.start - 1, gap.stop]))
        highs[before + 1 : after] = highs[before]

    samples = counted if skipped else None
    if first is None:
        return Divergence(None, None, None, highs.tolist(), samples, not skipped, not skipped)
    # What was skipped just after the last difference is not known to be equal.
    equal_from = next((gap.stop for gap in skipped if gap.start == last + 1), last + 1)
    return Divergence(
        first,
        equal_from if last < numbers[-1] else None,
        next(damage(a, b, range(peak, peak + 1), region, None)),
        highs.tolist(),
        samples,
        first_is_exact=all(gap.start > first for gap in skipped),
        rejoined_is_exact=all(gap.start < last for gap in skipped),
    )


def first_difference(a: Reader, b: Reader, last: int) -> tuple[int, bool]:
    """How many generations two worlds have in common at first, and whether they then part.

    It takes no samples, and so for different rules or edges it may stop short of `last`.
    """
    worlds, work_left = _Comparison(a, b, None, None), _WORK_BEFORE_SAMPLING
    for unedited in between_edits([a, b], 0, last):
        if worlds.stay_equal(unedited.first):
            continue
        if worlds.step_alike:
            return unedited.first, True
        end = worlds.affordable(unedited.first, unedited.last, work_left)
        for start, cells in worlds.counts(unedited.first, end):
            if len(differing := np.flatnonzero(cells)):
                return start + int(differing[0]), True
        if end < unedited.last:
            return end + 1, False
        work_left -= worlds.work(unedited.first, end)
    return last + 1, False


def damage(
    a: Reader, b: Reader, numbers: range, region: Region | None, progress: Progress | None
) -> Iterator[Damage]:
    """Every generation, each as it comes, so that the caller can stop."""
    worlds = _Comparison(a, b, region, progress)

    def with_period_of_damage(segment: Segment) -> Segment:
        if worlds.stay_equal(segment.first):
            return segment._replace(period=1)
        endings = (reader.timeline.ending_at(segment.last) for reader in (a, b))
        bounds_move = any(isinstance(ending, Escape) for ending in endings)
        return segment._replace(period=None) if bounds_move else segment

    compared = map(with_period_of_damage, worlds.segments(numbers[0], numbers[-1]))
    for start, rows in series(compared, worlds.counts_and_boxes):
        for generation, (cells, *box) in enumerate(rows.tolist(), start):
            yield Damage(generation, cells, Region(*box) if cells else None)


@dataclass(frozen=True)
class _Comparison:
    """Two worlds, and the region in which their cells are compared."""

    a: Reader
    b: Reader
    region: Region | None
    progress: Progress | None

    @property
    def step_alike(self) -> bool:
        return self.a.timeline.setup.blank == self.b.timeline.setup.blank

    def stay_equal(self, number: int) -> bool:
        """Whether the whole worlds are sure to be equal from a generation until the next edit."""
        return self.step_alike and self.a.grid(number) == self.b.grid(number)

    def rejoining(self, first: int, last: int) -> int:
        """From when they `stay_equal`, in a range with no edit. If never, it is `last` + 1."""
        if self.stay_equal(first):
            return first
        if not self.stay_equal(last):
            return last + 1
        # Most damage heals soon or never, and near generations are the quickest to reach.
        steps = 1
        while first + steps < last and not self.stay_equal(first + steps):
            first, steps = first + steps, 2 * steps
        unknown = range(first + 1, min(first + steps, last))
        return unknown.start + bisect_left(unknown, True, key=self.stay_equal)

    def earliest_arrival(self, first: int, last: int, hops: int) -> int:
        """A generation before which no damage can be in the region, in a range with no edit.

        Damage spreads by at most a cell a step, so each hop is as long as its distance.
        """
        if not self.region or not self.step_alike or self.a.timeline.setup.blank.size:
            return first
        for _ in range(hops):
            damaged = (self.a.grid(first) ^ self.b.grid(first)).frame
            distance = _distance(damaged, self.region)
            if distance <= 0 or first == last:
                break
            first = min(first + distance, last)
        return first

    def segments(self, first: int, last: int) -> Iterator[Segment]:
        """They have a period where the number of cells that differ has one."""
        border = MovingBoxes.of(self.region, only_edges=True) if self.region else None
        return segments([self.a, self.b], first, last, REACH, border)

    def work(self, first: int, last: int) -> int:
        """That of comparing a range, as judged from its ends."""
        work = 0
        for reader in self.a, self.b:
            heaviest = max(weight(reader.grid(end), self.region) for end in (first, last))
            work += work_of_steps(last - first, heaviest)
        return _COST_OF_COMPARING * work

    def affordable(self, first: int, last: int, work: int) -> int:
        """About how far into a range so much work goes. A world that grows is cheap at first."""
        end = first
        while end < last:
            farther = min(first + max(2 * (end - first), 1), last)
            if self.work(first, farther) > work:
                break
            end = farther
        return end

    def samples(self, first: int, last: int, numbers: range) -> list[int]:
        """Those of the world that offers fewer, since it may be slow to give any others."""

        def offered(reader: Reader) -> list[int]:
            return [
                number
                for event_range in reader.timeline.event_ranges(first, last)
                for number in samples_of(reader, event_range, numbers, 2 * _COST_OF_COMPARING)
            ]

        return min(offered(self.a), offered(self.b), key=len)

    def counts(self, first: int, last: int) -> Series:
        for frames in self._differences(first, last):
            yield frames.first, frames.populations()

    def counts_and_boxes(self, first: int, last: int) -> Series:
        for frames in self._differences(first, last):
            yield frames.first, np.column_stack([frames.populations(), frames.boxes()])

    def _differences(self, first: int, last: int) -> Iterator[AnyFrames]:
        """The two walks give batches of different lengths, so each overlap is compared in turn."""
        other_walk = self._walk(self.b, first, last, None)
        theirs = next(other_walk)
        for ours in self._walk(self.a, first, last, self.progress):
            while first <= ours.last:
                if first > theirs.last:
                    theirs = next(other_walk)
                end = min(ours.last, theirs.last)
                yield differences(ours.between(first, end), theirs.between(first, end))
                first = end + 1

    def _walk(
        self, reader: Reader, first: int, last: int, progress: Progress | None
    ) -> Iterator[AnyFrames]:
        for frames in walk(reader, first, last, progress, region=self.region):
            yield frames.cropped(self.region) if self.region else frames


def _distance(one: Region, other: Region) -> int:
    """In a king's moves, between their nearest cells. It is 0 or less if they overlap."""
    across = max(one.x - other.x - other.width, other.x - one.x - one.width)
    down = max(one.y - other.y - other.height, other.y - one.y - one.height)
    return max(across, down) + 1


def _plan(worlds: _Comparison, numbers: range) -> tuple[list[Segment], list[range]]:
    """What to compare, in order, and what to skip. In all the rest the worlds are equal."""
    apart: list[Segment] = []
    for first, last, _ in between_edits([worlds.a, worlds.b], numbers[0], numbers[-1]):
        rejoined = worlds.rejoining(first, last)
        if rejoined > first:
            apart += worlds.segments(first, rejoined - 1)

    work = {segment: worlds.work(*segment.first_period) for segment in apart}
    by_work = sorted(apart, key=work.__getitem__)
    cheap = sum(total <= MOST_WORK for total in accumulate(work[each] for each in by_work))
    chosen, slow = by_work[:cheap], by_work[cheap:]

    skipped: list[range] = []
    for segment in slow:
        last = segment.last
        first = worlds.earliest_arrival(segment.first, last, _MOST_HOPS // len(slow))
        end = worlds.affordable(first, last, _WORK_BEFORE_SAMPLING // len(slow))
        spread = range(apart[0].first, apart[-1].last + 1)
        samples = sorted({end, *worlds.samples(end, last, spread), last})
        chosen += [Segment(first, end), *(Segment(number, number) for number in samples[1:])]
        skipped += [range(n + 1, later) for n, later in pairwise(samples) if n + 1 < later]
    return sorted(chosen), skipped
