"""Where life has been: for each cell, in how many generations it lived, or changed."""

from collections.abc import Iterator
from enum import StrEnum
from itertools import pairwise
from typing import NoReturn

import numpy as np

from lifestore.analysis.fate.moving_boxes import MovingBoxes
from lifestore.engine import Ints, Region
from lifestore.engine.frames import Frames, flips
from lifestore.engine.geometry import REACH
from lifestore.engine.tiles import SIDE, Words, starts_anew
from lifestore.errors import Advice, InputError, Keyword, LimitError
from lifestore.history.endings import Escape
from lifestore.queries.cones import distinct_stretches
from lifestore.queries.segments import between_edits, check_walk, segments
from lifestore.queries.walk import Progress, part_of, walk
from lifestore.storage.reader import Reader

# Eight bytes each, so 800 MB.
MAX_HEAT_CELLS = 10**8

# Each place in a batch of frames has a fixed cost, that of about 20 generations of its tile. So the
# batches are larger than usual, at the price of memory.
_BATCH_BYTES = 32_000_000
_MOST_IN_A_BYTE = 255
_LOW_BIT_OF_EACH_BYTE = np.uint64(0x0101010101010101)


class Counted(StrEnum):
    ALIVE = "alive"
    CHANGES = "changes"

    @classmethod
    def _missing_(cls, value: object) -> NoReturn:
        raise InputError(f"A heat map counts alive or changes, but not {value!r}.")


def frame_of(reader: Reader, first: int, last: int, progress: Progress | None) -> Region:
    """The region to map: the whole world or, if it is open, all that lives until its ending.

    If that is too large, it is the ash alone, without the ships. A world with no ash is refused.
    """
    blank = reader.timeline.setup.blank
    if blank.size:
        return blank.frame
    frame, ash, ranges = None, None, []
    for start, stop, _ in between_edits([reader], first, last):
        if ending := reader.timeline.ending_at(stop):
            # One period of an ending is enough. After that, ships only fly farther away.
            stop = min(stop, max(start, ending.end) + ending.period)
        if isinstance(ending, Escape):
            ash = reader.decomposition(ending).main_part(stop).frame.joined(ash)
        ranges.append((start, stop))
    for box in _boxes(reader, ranges, progress):
        frame = box.joined(frame)
        if ash and frame.area > MAX_HEAT_CELLS:
            return ash
        _check_size(frame)
    return frame or blank.frame


def _boxes(
    reader: Reader, ranges: list[tuple[int, int]], progress: Progress | None
) -> Iterator[Region]:
    """Regions that hold all that lives. The ends come first, to show soon what is too large."""
    for number in ranges[0][0], ranges[-1][1]:
        if bounds := reader.grid(number).bounds:
            yield bounds
    for start, stop in ranges:
        check_walk(stop + 1 - start)
        for frames in walk(reader, start, stop, progress):
            if bounds := frames.in_tiles().envelope().bounds:
                yield bounds


def _check_size(region: Region) -> None:
    if region.area > MAX_HEAT_CELLS:
        raise LimitError(
            f"A heat map of {region.size} is past the limit of {MAX_HEAT_CELLS:,} cells.",
            Advice("Choose a part with {}.", Keyword("region")),
        )


def heat(
    reader: Reader,
    first: int,
    last: int,
    region: Region,
    counted: Counted,
    progress: Progress | None,
) -> Ints:
    """The counts of a region, indexed by y and then x."""
    _check_size(region)
    counts = np.zeros((region.height, region.width), np.int64)

    def add(start: int, stop: int, times: int) -> None:
        before = part_of(reader, start - 1, region)
        for frames in walk(reader, start, stop, progress, _BATCH_BYTES, region):
            wanted = frames if counted is Counted.ALIVE else flips(frames, before)
            _add_to(counts, wanted.cropped(region).in_tiles(), region, times)
            before = frames[frames.last]

    if counted is Counted.CHANGES:
        first += 1  # A change is between two generations of the range, so the first has none.
    if first > last:
        return counts
    for segment in segments([reader], first, last, REACH, MovingBoxes.of(region)):
        for start, stop, periods in segment.first_period_with_repeats():
            for stretch in distinct_stretches(reader, start, stop, region):
                check_walk(stretch.last + 1 - stretch.first)
                add(stretch.first, stretch.last, periods * stretch.times)
    return counts


def _add_to(counts: Ints, frames: Frames, region: Region, times: int) -> None:
    """Add to a region's counts how often each cell lives in some frames, so many times over."""
    # Sorting brings together the tiles that are in one place, from all the frames.
    order = frames.keys.argsort(kind="stable")
    keys, tiles = frames.keys[order], frames.rows[order]
    starts = starts_anew(keys).nonzero()[0].tolist()
    corners = np.column_stack(frames.places())[order[starts]]
    lefts, tops = (corners - region.corner).T
    for (start, stop), x, y in zip(pairwise([*starts, len(keys)]), lefts, tops, strict=True):
        # A tile may stick out of the region on any side.
        target = counts[max(y, 0) : y + SIDE, max(x, 0) : x + SIDE]
        height, width = target.shape
        totals = _added_up(tiles[start:stop])[max(-y, 0) :, max(-x, 0) :]
        target += times * totals[:height, :width]


def _added_up(tiles: Words) -> Ints:
    """In how many of some tiles each cell lives.

    A row of a tile is a word of eight bytes. Keeping just one bit of each byte makes it eight small
    counters, so adding such words counts eight cells at once, for as many tiles as a byte can
    count. That is done for each of the eight bits.
    """
    bits = np.arange(8, dtype=np.uint64)[:, None, None]
    total = np.zeros((SIDE, 8, 8), np.int64)  # By row, byte and bit.
    for start in range(0, len(tiles), _MOST_IN_A_BYTE):
        some = tiles[start : start + _MOST_IN_A_BYTE]
        sums = ((some >> bits) & _LOW_BIT_OF_EACH_BYTE).sum(axis=1)
        by_bit_row_and_byte = sums.view(np.uint8).reshape(8, SIDE, 8)
        total += by_bit_row_and_byte.transpose(1, 2, 0)
    return total.reshape(SIDE, SIDE)
