"""Where two worlds part, how the damage spreads, and whether it heals."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from lifestore.engine import Ints, Region
from lifestore.engine.frames import Frames
from lifestore.engine.geometry import REACH
from lifestore.history.endings import Escape
from lifestore.notebook import tabular
from lifestore.queries.segments import Segment, Series, equal_cuts, segments, series
from lifestore.queries.walk import Progress, walk
from lifestore.storage.reader import Reader


@tabular()
class Damage(NamedTuple):
    """How many cells differ in a generation, and the region that holds them."""

    generation: int
    cells: int
    bounds: Region | None


@tabular()
@dataclass(frozen=True)
class Divergence:
    """From `rejoined` on, the worlds are equal again. `peak` is the first of the worst damage."""

    first: int | None
    rejoined: int | None
    peak: Damage | None
    highs: list[int] = field(repr=False)


def divergence(
    a: Reader, b: Reader, numbers: range, parts: int, progress: Progress | None
) -> Divergence:
    cuts = equal_cuts(numbers[0], numbers[-1], parts)
    highs, most = np.zeros(len(cuts) - 1, np.int64), 0
    first = latest = peak = numbers[0]
    for start, cells in _series(a, b, numbers, Frames.populations, cuts, progress):
        if len(differing := np.flatnonzero(cells)):
            if not most:
                first = start + int(differing[0])
            latest = start + int(differing[-1])
            part = np.searchsorted(cuts, start + differing, "right") - 1
            np.maximum.at(highs, part, cells[differing])
            if cells.max() > most:
                peak, most = start + int(cells.argmax()), int(cells.max())
    if not most:
        return Divergence(None, None, None, highs.tolist())
    worst = next(damage(a, b, range(peak, peak + 1), None))
    return Divergence(first, latest + 1 if latest < numbers[-1] else None, worst, highs.tolist())


def damage(a: Reader, b: Reader, numbers: range, progress: Progress | None) -> Iterator[Damage]:
    def with_boxes(frames: Frames) -> Ints:
        return np.column_stack([frames.populations(), frames.boxes()])

    for start, rows in _series(a, b, numbers, with_boxes, None, progress):
        for generation, (cells, *box) in enumerate(rows.tolist(), start):
            yield Damage(generation, cells, Region(*box) if cells else None)


def _series(
    a: Reader,
    b: Reader,
    numbers: range,
    value: Callable[[Frames], Ints],
    cuts: list[int] | None,
    progress: Progress | None,
) -> Series:
    def measure(first: int, last: int) -> Series:
        others = walk(b, first, last)
        theirs = next(others)
        for ours in walk(a, first, last, progress):
            while first <= ours.last:  # The two come in stacks of different lengths.
                theirs = theirs if first <= theirs.last else next(others)
                end = min(ours.last, theirs.last)
                yield first, value(ours.between(first, end) ^ theirs.between(first, end))
                first = end + 1

    def planned(segment: Segment) -> Segment:
        if a.grid(segment.first) == b.grid(segment.first):  # They stay so until the next edit.
            return segment._replace(period=1)
        endings = (reader.timeline.ending_at(segment.last) for reader in (a, b))
        bounds_move = cuts is None and any(isinstance(ending, Escape) for ending in endings)
        return segment._replace(period=None) if bounds_move else segment

    return series(map(planned, segments([a, b], numbers[0], numbers[-1], REACH)), measure, cuts)
