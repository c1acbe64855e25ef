"""The region that a range of generations covers, and that range as one array."""

from collections import deque
from collections.abc import Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from lifestore.engine import Area, Region
from lifestore.engine.grid import region_in
from lifestore.engine.limits import check_array
from lifestore.queries.segments import Segment, check_walk, segments
from lifestore.queries.walk import MOST_HUGE_WALKED, check_steps
from lifestore.storage.reader import Reader


def _growing_bounds(reader: Reader, numbers: range) -> Iterator[Region]:
    """After each generation that is read, the region that holds all that has lived so far."""
    so_far = None
    # The last generation is read first. If the world grows too large, that shows it at once.
    for number in chain([numbers[-1]], _worth_reading(reader, numbers)):
        if own := reader.grid(number).bounds:
            so_far = own.joined(so_far)
        yield so_far or Region(0, 0, 1, 1)


def _worth_reading(reader: Reader, numbers: range) -> Iterator[int]:
    for whole in segments([reader], numbers[0], numbers[-1]):
        for segment in _cut_where_it_grows(reader, whole, numbers):
            if not segment.period:
                check_walk(len(segment.among(numbers)))
                check_steps(reader, segment.among(numbers))
            yield from segment.in_first_and_last_period(numbers)


def _cut_where_it_grows(reader: Reader, segment: Segment, numbers: range) -> list[Segment]:
    """Sources and their output move in straight lines too, so a growth's period will serve."""
    first, last, period = segment
    if period or len(segment.among(numbers)) <= MOST_HUGE_WALKED:
        return [segment]
    entry = reader.timeline.event_range(last).entry
    if not entry.has_gaps:
        return [segment]
    from lifestore.queries.fate import proof_of_growth

    growth = proof_of_growth(reader, entry.last_edit, last, None)
    if not growth or growth.generation >= last:
        return [segment]
    start = max(first, growth.generation)
    return [Segment(first, start - 1), Segment(start, last, growth.period)]


def bounds(reader: Reader, numbers: range) -> Region:
    # A queue of length 1 keeps only the final region.
    return deque(_growing_bounds(reader, numbers), maxlen=1).pop()


def frame(reader: Reader, numbers: range, region: Area | None) -> Region:
    """The region that an array of a range shows. One too large is refused as soon as it is seen."""
    blank = reader.timeline.setup.blank
    is_given = region is not None or blank.size
    for found in [region_in(blank, region)] if is_given else _growing_bounds(reader, numbers):
        check_array(len(numbers) * found.area)
    return found


def stacked(reader: Reader, numbers: range, region: Area | None) -> NDArray[np.uint8]:
    part = frame(reader, numbers, region)
    array = np.empty((len(numbers), part.height, part.width), np.uint8)
    for layer, number in zip(array, numbers, strict=True):
        layer[:] = reader.grid(number).to_numpy(part)
    return array
