"""A range of generations cut into pieces, in some of which one period stands for all."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, pairwise, product
from math import gcd, lcm
from typing import NamedTuple

import numpy as np

from lifestore.analysis.fate.moving_boxes import MovingBoxes, approaches
from lifestore.engine import Ints
from lifestore.history.endings import Ending, Escape
from lifestore.storage.reader import Reader

_VALUES_AT_ONCE = 20_000

Series = Iterator[tuple[int, Ints]]
"""Values for consecutive generations, each array with the first generation that it is for."""


class Segment(NamedTuple):
    """Generations with no edit after the first. With a `period`, the answer repeats within them."""

    first: int
    last: int
    period: int | None = None

    @property
    def first_period(self) -> tuple[int, int]:
        """The first and the last of the generations that stand for all of it."""
        return self.first, self.first + self.period - 1 if self.period else self.last

    def weighted_period(self) -> Iterator[tuple[int, int, int]]:
        """The first and last of each part of its lap, and how often that part comes round."""
        first, last = self.first_period
        laps, rest = divmod(self.last - first + 1, last - first + 1)
        if rest:
            yield first, first + rest - 1, laps + 1
        yield first + rest, last, laps

    def outermost(self, numbers: range) -> Iterator[int]:
        """Those of some numbers that lie in it, less any between their first lap and their last."""
        skipped = -(-(self.first - numbers.start) // numbers.step)
        within = range(numbers.start + skipped * numbers.step, self.last + 1, numbers.step)
        first_period = self.period // gcd(self.period, numbers.step) if self.period else len(within)
        yield from within[:first_period]
        yield from within[first_period:][-first_period:]


def between_edits(readers: Sequence[Reader], first: int, last: int) -> list[Segment]:
    edits = {edit for reader in readers for edit in reader.timeline.edits(first + 1, last)}
    return [Segment(start, stop - 1) for start, stop in pairwise([first, *sorted(edits), last + 1])]


def segments(
    readers: Sequence[Reader],
    first: int,
    last: int,
    near: int | None = None,
    watched: MovingBoxes | None = None,
) -> Iterator[Segment]:
    """A range in pieces, which repeat wherever the worlds all do.

    If the answer depends on what is `near` an object, they repeat only while no ship is so near an
    object of another velocity, or what is `watched`.
    """
    for start, stop, _ in between_edits(readers, first, last):
        found = [reader.timeline.ending_at(stop) for reader in readers] if start < stop else []
        endings = list(filter(None, found))
        steady = max([start, *(ending.start + 1 for ending in endings)])
        period = lcm(*(ending.period for ending in endings))
        if len(endings) < len(readers) or stop - steady < period:
            yield Segment(start, stop)
            continue
        calm, end = 0, stop + 1 - steady
        passings: Iterable[range] = ()
        if near is not None:
            boxes: list[MovingBoxes] = []
            for reader, ending in zip(readers, endings, strict=True):
                boxes += _boxes(reader, ending, steady)
            pairs = [*combinations(boxes, 2), *product(boxes, [watched] if watched else [])]
            passings = approaches(pairs, 0, end - 1, near)
        for busy in *passings, range(end, end):
            if busy.start - calm > period:
                if start < steady + calm:
                    yield Segment(start, steady + calm - 1)
                yield Segment(steady + calm, steady + busy.start - 1, period)
                start = steady + busy.start
            calm = busy.stop
        if start <= stop:
            yield Segment(start, stop)


def _boxes(reader: Reader, ending: Ending, generation: int) -> list[MovingBoxes]:
    if isinstance(ending, Escape):
        decomposition = reader.decomposition(ending)
        return [
            part.boxes.after(generation - decomposition.generation) for part in decomposition.parts
        ]
    # Nothing spreads farther than a cell a step before it has come back.
    return [MovingBoxes.of(reader.grid(generation).frame.grown(ending.period))]


def series(
    some: Iterable[Segment], measure: Callable[[int, int], Series], cuts: list[int] | None = None
) -> Series:
    """A value for each generation. With `cuts`, only a period is given after each, and the last."""
    for segment in some:
        if not segment.period:
            yield from measure(segment.first, segment.last)
            continue
        first_period = np.concatenate([values for _, values in measure(*segment.first_period)])
        for wanted in _wanted(segment.first, segment.last, segment.period, cuts):
            for at in wanted[::_VALUES_AT_ONCE]:
                offsets = np.arange(min(_VALUES_AT_ONCE, wanted.stop - at))
                yield (
                    at,
                    first_period[
                        ((at - segment.first) % len(first_period) + offsets) % len(first_period)
                    ],
                )


def _wanted(first: int, last: int, period: int, cuts: list[int] | None) -> list[range]:
    if cuts is None:
        return [range(first, last + 1)]
    starts = sorted({first, *(cut for cut in (*cuts, last + 1 - period) if first < cut <= last)})
    return [range(a, min(b, a + period)) for a, b in pairwise([*starts, last + 1])]


def equal_cuts(first: int, last: int, parts: int) -> list[int]:
    """Where each of at most so many equal parts of a range starts, and where the next would."""
    parts = min(parts, last - first + 1)
    return [first + (last - first + 1) * part // parts for part in range(parts + 1)]
