"""The region that a range of generations covers, and that range as one array."""

from collections import deque
from collections.abc import Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from lifestore.engine import Area, Region
from lifestore.engine.grid import region_in
from lifestore.engine.limits import check_array
from lifestore.queries.segments import segments
from lifestore.storage.reader import Reader


def growing_bounds(reader: Reader, numbers: range) -> Iterator[Region]:
    """The region that holds all that has lived so far in a range, as it is read."""
    so_far = None
    some = segments([reader], numbers[0], numbers[-1])
    in_order = (number for segment in some for number in segment.outermost(numbers))
    # The last comes first, since it soon shows that what grows is too large.
    for number in chain([numbers[-1]], in_order):
        if own := reader.grid(number).bounds:
            so_far = own.joined(so_far)
        yield so_far or Region(0, 0, 1, 1)


def bounds(reader: Reader, numbers: range) -> Region:
    return deque(growing_bounds(reader, numbers), 1)[0]


def frame(reader: Reader, numbers: range, region: Area | None) -> Region:
    blank = reader.timeline.setup.blank
    is_given = region is not None or blank.size
    for found in [region_in(blank, region)] if is_given else growing_bounds(reader, numbers):
        check_array(len(numbers) * found.area)
    return found


def stacked(reader: Reader, numbers: range, region: Area | None) -> NDArray[np.uint8]:
    part = frame(reader, numbers, region)
    array = np.empty((len(numbers), part.height, part.width), np.uint8)
    for layer, number in zip(array, numbers, strict=True):
        layer[:] = reader.grid(number).to_numpy(part)
    return array
