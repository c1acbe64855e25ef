"""Where life has been: for each cell, in how many generations it lived, or changed."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NoReturn

import numpy as np

from lifestore.analysis.fate.moving_boxes import MovingBoxes
from lifestore.engine import Ints, Region
from lifestore.engine.frames import Frames
from lifestore.engine.geometry import REACH
from lifestore.engine.tiles import SHIFT, SIDE, Words, place_of, starts_anew
from lifestore.errors import Advice, InputError, Keyword, LimitError
from lifestore.history.endings import Escape
from lifestore.queries.segments import between_edits, segments
from lifestore.queries.walk import Progress, part_of, walk
from lifestore.storage.reader import Reader

# Eight bytes each, so 800 MB.
MAX_HEAT_CELLS = 10**8

# Each tile of a stack costs as much as 20 generations of it, so stacks are large.
_STACK_BYTES = 32_000_000
# A byte counts this far, so eight cells of a row can be added up at once in one word.
_MOST_A_BYTE = 255
_EVERY_BYTE = np.uint64(0x0101010101010101)


class Counted(StrEnum):
    ALIVE = "alive"
    CHANGES = "changes"

    @classmethod
    def _missing_(cls, value: object) -> NoReturn:
        raise InputError(f"A heat map counts alive or changes, but not {value!r}.")


def frame_of(reader: Reader, first: int, last: int, progress: Progress | None) -> Region:
    """The whole world or, if it is open, all that lives until its ships only fly away.

    If that is too large, it is the ash alone, and a world that has none is refused.
    """
    blank, frame, ash = reader.timeline.setup.blank, None, None
    if blank.size:
        return blank.frame
    event_ranges = []
    for start, stop, _ in between_edits([reader], first, last):
        if ending := reader.timeline.ending_at(stop):
            stop = min(stop, max(start, ending.end) + ending.period)
        if isinstance(ending, Escape):
            ash = reader.decomposition(ending).focus(stop).frame.joined(ash)
        event_ranges.append((start, stop))
    for box in _boxes(reader, event_ranges, progress):
        frame = box.joined(frame)
        if ash and frame.area > MAX_HEAT_CELLS:
            return ash
        _check_size(frame)
    return frame or blank.frame


def _boxes(
    reader: Reader, event_ranges: list[tuple[int, int]], progress: Progress | None
) -> Iterator[Region]:
    """Regions that hold all that lives. The ends come first, to show soon what is too large."""
    for number in event_ranges[0][0], event_ranges[-1][1]:
        if bounds := reader.grid(number).bounds:
            yield bounds
    for start, stop in event_ranges:
        for frames in walk(reader, start, stop, progress):
            x, y, width, height = (boxes := frames.boxes())[boxes[:, 2] > 0].T
            if len(x):
                left, top = int(x.min()), int(y.min())
                yield Region(
                    left, top, int((x + width).max()) - left, int((y + height).max()) - top
                )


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
    _check_size(region)
    counts = np.zeros(region.size[::-1], np.int64)

    def add(start: int, stop: int, times: int) -> None:
        before = part_of(reader, start - 1, region)
        for frames in walk(reader, start, stop, progress, _STACK_BYTES, region):
            wanted = frames if counted is Counted.ALIVE else frames.flips(before)
            _add_to(counts, wanted.cropped(region), region, times)
            before = frames[frames.last]

    # Changes are between two generations of the range, so its first has none.
    first += counted is Counted.CHANGES
    if first > last:
        return counts
    for segment in segments([reader], first, last, REACH, MovingBoxes.of(region)):
        for part in segment.weighted_period():
            add(*part)
    return counts


def _add_to(counts: Ints, frames: Frames, region: Region, times: int) -> None:
    """Add to a [y, x] array of a region how often each cell lives, so many times over."""
    order = frames.keys.argsort(kind="stable")
    keys, rows = frames.keys[order], frames.rows[order]
    starts = starts_anew(keys).nonzero()[0].tolist()
    columns, tile_rows = place_of(keys[starts])
    lefts, tops = (columns << SHIFT) - region.x, (tile_rows << SHIFT) - region.y
    for start, stop, x, y in zip(starts, [*starts[1:], len(keys)], lefts, tops, strict=False):
        total = _added_up(rows[start:stop])[max(-y, 0) :, max(-x, 0) :]
        place = counts[max(y, 0) : y + SIDE, max(x, 0) : x + SIDE]
        place += times * total[: place.shape[0], : place.shape[1]]


def _added_up(tiles: Words) -> Ints:
    """In how many of some tiles each cell lives."""
    total = np.zeros((SIDE, 8, 8), np.int64)
    for start in range(0, len(tiles), _MOST_A_BYTE):
        bits = np.arange(8, dtype=np.uint64)[:, None, None]
        sums = (tiles[start : start + _MOST_A_BYTE] >> bits & _EVERY_BYTE).sum(axis=1)
        total += sums.view(np.uint8).reshape(8, SIDE, 8).transpose(1, 2, 0)
    return total.reshape(SIDE, SIDE)
