"""Cutting a range of generations into segments, so that what repeats is worked out only once.

A segment has no edit after its first generation. If it has a period, the answer to a question
repeats within it, so only its first period need be looked at. Take a world that has period 2 from
generation 100, and is edited in generation 5,000. Its generations up to 5,010 are three segments:

    0 to 100            no period
    101 to 4,999        period 2
    5,000 to 5,010      no period

A segment with a period begins one generation after the cycle does, since births and deaths depend
on the generation before too.

In an escape the population repeats but the cells do not, since ships fly on. A question about cells
then repeats only while no ship is passing anything that matters to it. Each such passing goes into
a segment with no period.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, pairwise, product
from math import gcd, lcm
from typing import NamedTuple

import numpy as np

from lifestore.analysis.fate.moving_boxes import MovingBoxes, approaches
from lifestore.engine import Ints
from lifestore.errors import Advice, Keyword, LimitError
from lifestore.history.endings import Ending, Escape
from lifestore.storage.reader import Reader

# A series comes in arrays of at most this length, which bounds the memory that they take.
ROWS_AT_ONCE = 20_000
# More generations than this would take hours to go through one by one, even in a small world.
MOST_WALKED = 10**10
# A search may end long before its range does, so one past the limit still gets so many generations.
TRIED_ANYWAY = 5000

SHORTEN_THE_RANGE = Advice(
    "Choose a shorter range with {} and {}.", Keyword("first"), Keyword("last")
)

Series = Iterator[tuple[int, Ints]]
"""Values for consecutive generations, each array with the first generation that it is for."""


class Segment(NamedTuple):
    first: int
    last: int
    period: int | None = None

    @property
    def first_period(self) -> tuple[int, int]:
        """The first and last generation that need be looked at. With no period, that is all."""
        if self.period:
            return self.first, self.first + self.period - 1
        return self.first, self.last

    def first_period_with_repeats(self) -> Iterator[tuple[int, int, int]]:
        """The first period in one or two parts, each as its first, its last and how often it comes.

        Generations 10 to 17 with period 3 give (10, 11, 3) and (12, 12, 2).
        """
        first, last = self.first_period
        whole_periods, left_over = divmod(self.last - first + 1, last - first + 1)
        if left_over:
            yield first, first + left_over - 1, whole_periods + 1
        yield first + left_over, last, whole_periods

    def among(self, numbers: range) -> range:
        """Those of some generations that lie in the segment."""
        first_inside = self.first + (numbers.start - self.first) % numbers.step
        return range(first_inside, self.last + 1, numbers.step)

    def in_first_and_last_period(self, numbers: range) -> Iterator[int]:
        """Those of some generations that lie in the segment, less the repeats in the middle.

        Every object moves in a straight line, so it is farthest out in one of these.
        """
        inside = self.among(numbers)
        if not self.period:
            yield from inside
            return
        # After so many of the numbers, the same phases come round again.
        count = self.period // gcd(self.period, numbers.step)
        yield from inside[:count]
        yield from inside[count:][-count:]


def check_walk(generations: int, advice: Advice = SHORTEN_THE_RANGE) -> None:
    if generations > MOST_WALKED:
        raise LimitError(
            f"This would go through {generations:,} generations one by one, as they are not known "
            f"to repeat. The limit is {MOST_WALKED:,}.",
            advice,
        )


def between_edits(readers: Sequence[Reader], first: int, last: int) -> list[Segment]:
    """A range that is cut only where any of some worlds was edited. No segment has a period."""
    edits = {edit for reader in readers for edit in reader.timeline.edits(first + 1, last)}
    cuts = [first, *sorted(edits), last + 1]
    return [Segment(start, stop - 1) for start, stop in pairwise(cuts)]


def segments(
    readers: Sequence[Reader],
    first: int,
    last: int,
    near: int | None = None,
    watched: MovingBoxes | None = None,
) -> Iterator[Segment]:
    """A range in segments, in order, which have a period wherever all the worlds repeat.

    A question about cells gives `near`, the distance at which a passing ship matters to it. A ship
    passes when it is so near to an object of another velocity, or to a `watched` place.
    """
    for unedited in between_edits(readers, first, last):
        start = unedited.first
        for periodic in _periodic_parts(readers, unedited, near, watched):
            if start < periodic.first:
                yield Segment(start, periodic.first - 1)
            yield periodic
            start = periodic.last + 1
        if start <= unedited.last:
            yield Segment(start, unedited.last)


def _periodic_parts(
    readers: Sequence[Reader], unedited: Segment, near: int | None, watched: MovingBoxes | None
) -> Iterator[Segment]:
    """The parts of a range that repeat, and are longer than their period."""
    if unedited.first == unedited.last:
        return
    endings: list[Ending] = []
    for reader in readers:
        ending = reader.timeline.ending_at(unedited.last)
        if ending is None:
            return
        endings.append(ending)
    first = max(unedited.first, *(ending.start + 1 for ending in endings))
    period = lcm(*(ending.period for ending in endings))
    length = unedited.last + 1 - first
    if length <= period:
        return

    # Passings, and the gaps between them, are counted in steps after `first`.
    passings: Iterable[range] = ()
    if near is not None:
        boxes: list[MovingBoxes] = []
        for reader, ending in zip(readers, endings, strict=True):
            boxes += _moving_boxes(reader, ending, first)
        pairs = list(combinations(boxes, 2))
        if watched:
            pairs += product(boxes, [watched])
        passings = approaches(pairs, 0, length - 1, near)
    for gap in _gaps_between(passings, length):
        if gap.stop - gap.start > period:
            yield Segment(first + gap.start, first + gap.stop - 1, period)


def _gaps_between(ranges: Iterable[range], end: int) -> Iterator[range]:
    """What some ranges, which are in order, leave of the numbers from 0 up to an end."""
    start = 0
    for taken in ranges:
        yield range(start, taken.start)
        start = taken.stop
    yield range(start, end)


def _moving_boxes(reader: Reader, ending: Ending, generation: int) -> list[MovingBoxes]:
    """Boxes that hold all of a world that has come to an ending, as they lie in a generation."""
    if isinstance(ending, Escape):
        decomposition = reader.decomposition(ending)
        steps = generation - decomposition.generation
        return [part.boxes.after(steps) for part in decomposition.parts]
    # A cycle spreads by at most a cell a step, and is back after a period.
    return [MovingBoxes.of(reader.grid(generation).frame.grown(ending.period))]


def series(
    segments: Iterable[Segment],
    measure: Callable[[int, int], Series],
    cuts: list[int] | None = None,
) -> Series:
    """A value for each generation. `measure` gives those from a first generation to a last.

    Only a segment's first period is measured, and its values are then repeated. A caller that wants
    just the extremes between some `cuts` can give those, and is spared most of the repeats.
    """
    for segment in segments:
        if not segment.period:
            yield from measure(segment.first, segment.last)
            continue
        one_period = np.concatenate([values for _, values in measure(*segment.first_period)])
        for wanted in _wanted_ranges(segment.first, segment.last, segment.period, cuts):
            for start in wanted[::ROWS_AT_ONCE]:
                count = min(ROWS_AT_ONCE, wanted.stop - start)
                first_phase = (start - segment.first) % segment.period
                phases = (first_phase + np.arange(count)) % segment.period
                yield start, one_period[phases]


def _wanted_ranges(first: int, last: int, period: int, cuts: list[int] | None) -> list[range]:
    """All of a segment or, with cuts, its first period, one from each cut on, and its last."""
    if cuts is None:
        return [range(first, last + 1)]
    start_of_last_period = last + 1 - period
    inside = {cut for cut in (*cuts, start_of_last_period) if first < cut <= last}
    parts = pairwise([first, *sorted(inside), last + 1])
    return [range(start, min(stop, start + period)) for start, stop in parts]


def equal_cuts(first: int, last: int, parts: int) -> list[int]:
    """Where each of at most so many equal parts of a range starts, and where the next would."""
    length = last - first + 1
    parts = min(parts, length)
    return [first + length * part // parts for part in range(parts + 1)]


def part_indexes(cuts: list[int], generations: Ints) -> Ints:
    """Which of the parts between some cuts each generation lies in."""
    return np.searchsorted(cuts, generations, "right") - 1
