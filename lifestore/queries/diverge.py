"""Where two worlds part, how the damage spreads, and whether it heals."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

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
    walkable,
)
from lifestore.queries.walk import Progress, walk
from lifestore.storage.reader import Reader

# Worlds of different rules or edges are stepped at most so far to find where they part.
_MOST_STEPPED_TO_PART = 20_000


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
    some equal parts of the range.
    """

    first: int | None
    rejoined: int | None
    peak: Damage | None
    highs: list[int] = field(repr=False)


def divergence(
    a: Reader, b: Reader, numbers: range, parts: int, progress: Progress | None
) -> Divergence:
    cuts = equal_cuts(numbers[0], numbers[-1], parts)
    highs = np.zeros(len(cuts) - 1, np.int64)
    first: int | None = None
    last = peak = peak_cells = 0
    for start, cells in _measure_differences(a, b, numbers, cuts, progress):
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
    if first is None:
        return Divergence(None, None, None, highs.tolist())
    rejoined = last + 1 if last < numbers[-1] else None
    peak_damage = next(damage(a, b, range(peak, peak + 1), None))
    return Divergence(first, rejoined, peak_damage, highs.tolist())


def first_difference(a: Reader, b: Reader, last: int) -> tuple[int, bool]:
    """How many generations two worlds have in common at first, and whether they then part.

    Unlike `divergence`, it steps only so far, and so it may stop short of `last`.
    """
    if a.timeline.setup.blank == b.timeline.setup.blank:
        # Under the same rule and edges, equal grids stay equal until one is edited.
        for number, _, _ in between_edits([a, b], 0, last):
            if a.grid(number) != b.grid(number):
                return number, True
        return last + 1, False
    numbers = range(min(last, _MOST_STEPPED_TO_PART) + 1)
    for each in damage(a, b, numbers, None):
        if each.cells:
            return each.generation, True
    return len(numbers), False


def damage(a: Reader, b: Reader, numbers: range, progress: Progress | None) -> Iterator[Damage]:
    for start, rows in _measure_differences(a, b, numbers, None, progress):
        for generation, (cells, *box) in enumerate(rows.tolist(), start):
            yield Damage(generation, cells, Region(*box) if cells else None)


def _measure_differences(
    a: Reader,
    b: Reader,
    numbers: range,
    cuts: list[int] | None,
    progress: Progress | None,
) -> Series:
    """A value of the cells that differ in each generation.

    With `cuts`, it is their count. Without, it has their bounds too, which a ship carries along.
    """

    def measure(first: int, last: int) -> Series:
        for frames in _differences(a, b, first, last, progress):
            cells = frames.populations()
            yield frames.first, cells if cuts else np.column_stack([cells, frames.boxes()])

    def with_period_of_damage(segment: Segment) -> Segment:
        if a.grid(segment.first) == b.grid(segment.first):  # They stay equal until the next edit.
            return segment._replace(period=1)
        endings = (reader.timeline.ending_at(segment.last) for reader in (a, b))
        bounds_move = cuts is None and any(isinstance(ending, Escape) for ending in endings)
        return segment._replace(period=None) if bounds_move else segment

    of_both = segments([a, b], numbers[0], numbers[-1], REACH)
    compared = map(with_period_of_damage, of_both)
    # Without cuts, the caller gets each generation as it comes, and can stop.
    return series(compared if cuts is None else walkable(compared), measure, cuts)


def _differences(
    a: Reader, b: Reader, first: int, last: int, progress: Progress | None
) -> Iterator[AnyFrames]:
    """The two walks give batches of different lengths, so each overlap is compared in turn."""
    other_walk = walk(b, first, last)
    theirs = next(other_walk)
    for ours in walk(a, first, last, progress):
        while first <= ours.last:
            if first > theirs.last:
                theirs = next(other_walk)
            end = min(ours.last, theirs.last)
            yield differences(ours.between(first, end), theirs.between(first, end))
            first = end + 1
