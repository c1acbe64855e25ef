"""Reading the history of a region without stepping the rest of its world.

Nothing moves faster than a cell a step, so only the cells within n of a region can affect it in the
next n steps. They are its light cone. A long range is covered by several cones, one after another,
each of which is cut out of a generation that can be read without stepping.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from lifestore.engine import Region
from lifestore.engine.grid import cells_of, holds_tree
from lifestore.engine.transforms import light_cone
from lifestore.native.cones import Cone, Order, Stretch, split, tally
from lifestore.storage.reader import Reader
from lifestore.storage.timeline import EventRange

# The lengths to choose from, in generations. A longer cone is wider, so each step costs more. With
# shorter ones, more generations have to be read.
_LENGTHS = np.array([64, 128, 256, 512, 1024, 2048, 4096])
# Reading a generation costs about as much as so many steps of the whole world.
_COST_OF_A_READ = 24
# A search backwards mostly ends soon. So its first cone is short, and each is so many times longer.
_FIRST_BACKWARD_LENGTH, _GROWTH = 16, 8
# The cone of a region with a longer side leaves out too little to be worth stepping up to a range.
_WIDE = 1 << 14


def cones(reader: Reader, first: int, last: int, region: Region, order: Order) -> Iterator[Cone]:
    """Cones that cover a range, which must have no edit after its first generation."""
    longest = int(_LENGTHS[0])
    if last - first >= longest:
        longest = _cheapest_length(reader, last, region)
    parts: Iterable[tuple[int, range]]
    if order.is_backward:
        parts = _parts_from_the_end(reader, first, last, _FIRST_BACKWARD_LENGTH, longest)
    else:
        parts = reversed(list(_parts_from_the_end(reader, first, last, longest, longest)))
    for start, numbers in parts:
        if max(region.size) > _WIDE:
            start = numbers[0]
        steps = numbers[-1] - start
        cone = Cone(light_cone(reader.grid(start), region, steps), start, numbers)
        if steps > max(2 * longest, *region.size):  # Nothing is stored for long, as in a jump.
            yield from split(cone, region, reader.stepper.spare_table, order)
        else:
            yield cone


def distinct_stretches(reader: Reader, first: int, last: int, region: Region) -> list[Stretch]:
    """A range in stretches, without those in which a region only repeats itself within a jump.

    Stretches that count as one are also alike in the generation before their first.
    """
    stretches: list[Stretch] = []
    for event_range in reader.timeline.event_ranges(first, last):
        for stretch in _stretches_of(reader, event_range, region):
            latest = stretches[-1] if stretches else None
            if latest and (latest.last + 1, latest.times) == (stretch.first, stretch.times):
                stretches[-1] = latest._replace(last=stretch.last)
            else:
                stretches.append(stretch)
    return stretches


def _stretches_of(reader: Reader, event_range: EventRange, region: Region) -> list[Stretch]:
    _, entry, first, last = event_range
    if entry.ending or min(entry.every, last - first) <= _LENGTHS[-1]:
        return [Stretch(first, last, 1)]
    start = _readable_by(reader, first - 1)
    cells = light_cone(reader.grid(start), region, last - start)
    before = tally(Cone(cells, start, range(first - 1, last)), region, reader.stepper.spare_table)
    return [Stretch(each.first + 1, each.last + 1, each.times) for each in before]


def _parts_from_the_end(
    reader: Reader, first: int, last: int, length: int, longest: int
) -> Iterator[tuple[int, range]]:
    """Each generation to read, with the part of the range that is reached from it."""
    while last >= first:
        start = _readable_by(reader, max(first, last + 1 - length))
        yield start, range(max(start, first), last + 1)
        last = start - 1
        length = min(_GROWTH * length, longest)


def _readable_by(reader: Reader, generation: int) -> int:
    """The latest generation up to this one that is stored, or follows from an ending."""
    if reader.timeline.event_range(generation).entry.ending:
        return generation
    return reader.timeline.nearest_stored(generation).first


def _cheapest_length(reader: Reader, generation: int, region: Region) -> int:
    """The costs are for each length, and are in tiles stepped for each generation covered."""
    grid = reader.grid(_readable_by(reader, generation))
    widest = light_cone(grid, region, int(_LENGTHS[-1]))
    stepped = (light_cone(widest, region, length) for length in _LENGTHS.tolist())
    cost_of_stepping = np.array([cells_of(cone).tile_count for cone in stepped], float)
    # Cutting a cone out of a tree does not read the rest.
    read = widest if holds_tree(grid) and not grid.size else grid
    cost_of_reading = _COST_OF_A_READ * float(cells_of(read).tile_count + 1) / _LENGTHS
    return int(_LENGTHS[np.argmin(cost_of_stepping + cost_of_reading)])
