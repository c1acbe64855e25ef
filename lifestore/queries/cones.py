"""A range of history as the light cones of a region, each from a generation that can be read."""

from collections.abc import Iterator

import numpy as np

from lifestore.engine import Region
from lifestore.engine.grid import space_of, tiles_of
from lifestore.engine.transforms import light_cone
from lifestore.native.cones import Cone, Order, split
from lifestore.storage.reader import Reader

# A longer cone is wider, and a shorter one has to be read sooner, which costs as much as so many
# steps of the whole world.
_LENGTHS, _STEPS_A_READ = 64 << np.arange(7), 24
# What one who looks back is after has mostly happened not long ago.
_FIRST_LOOK_BACK, _GROWTH = 16, 8


def cones(reader: Reader, first: int, last: int, region: Region, order: Order) -> Iterator[Cone]:
    """Of a range that has no edit after its first generation."""
    longest = _best_length(reader, last, region) if last - first >= _LENGTHS[0] else _LENGTHS[0]
    parts = _parts(reader, first, last, _FIRST_LOOK_BACK if order.is_backward else longest, longest)
    for start, numbers in parts if order.is_backward else reversed(list(parts)):
        cone = Cone(light_cone(reader.grid(start), region, numbers[-1] - start), start, numbers)
        if numbers[-1] - start > 2 * longest:  # It lies in a jump.
            yield from split(cone, region, reader.stepper.spare_table, order)
        else:
            yield cone


def _parts(
    reader: Reader, first: int, last: int, length: int, longest: int
) -> Iterator[tuple[int, range]]:
    """A generation to read, and those that are reached from it. The latest come first."""
    while last >= first:
        start = _readable_by(reader, max(first, last + 1 - length))
        yield start, range(max(start, first), last + 1)
        last, length = start - 1, min(_GROWTH * length, longest)


def _readable_by(reader: Reader, generation: int) -> int:
    """The latest generation up to one that is stored, or follows from an ending."""
    has_ended = reader.timeline.event_range(generation).entry.ending
    return generation if has_ended else reader.timeline.nearest_stored(generation).first


def _best_length(reader: Reader, generation: int, region: Region) -> int:
    grid = reader.grid(_readable_by(reader, generation))
    distances = np.sort(space_of(grid).distances(tiles_of(grid).keys, region))
    cost_of_stepping = distances.searchsorted(_LENGTHS, "right")
    cost_of_reading = _STEPS_A_READ * (len(distances) + 1) / _LENGTHS
    return int(_LENGTHS[np.argmin(cost_of_stepping + cost_of_reading)])
