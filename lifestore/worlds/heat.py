"""Where life has been: for each cell, in how many generations it lived, or changed."""

from enum import StrEnum
from typing import NoReturn

import numpy as np

from lifestore.analysis.courses import Course
from lifestore.analysis.settling import Settling
from lifestore.engine import Region
from lifestore.engine.bulk import Ints
from lifestore.errors import InputError, LimitError
from lifestore.worlds.reader import Reader
from lifestore.worlds.walking import Progress, between_edits, pieces, walk

# Eight bytes each, so 800 MB.
MAX_HEAT_CELLS = 10**8

# Each tile of a lot costs as much as 20 generations of it, so lots are large.
_LOT_BYTES = 32_000_000


class Counted(StrEnum):
    ALIVE = "alive"
    CHANGES = "changes"

    @classmethod
    def _missing_(cls, value: object) -> NoReturn:
        raise InputError(f"A heat map counts alive or changes, but not {value!r}.")


def frame_of(reader: Reader, first: int, last: int) -> Region:
    """The whole world or, if it is open, all that lives until its ships only fly away."""
    blank, frame, ash = reader.timeline.setting.blank, None, None
    if blank.size:
        return blank.frame
    for start, stop, _ in between_edits([reader], first, last):
        if ending := reader.timeline.ending_at(stop):
            stop = min(stop, max(start, ending.end) + ending.period)
        if isinstance(ending, Settling):
            ash = reader.settlement(ending).focus(stop).frame.joined(ash)
        for frames in walk(reader, start, stop):
            x, y, width, height = (boxes := frames.boxes())[boxes[:, 2] > 0].T
            if len(x):
                left, top = int(x.min()), int(y.min())
                size = int((x + width).max()) - left, int((y + height).max()) - top
                frame = Region(left, top, *size).joined(frame)
    return ash if ash and frame and frame.area > MAX_HEAT_CELLS else frame or blank.frame


def heat(
    reader: Reader,
    first: int,
    last: int,
    region: Region,
    counted: Counted,
    progress: Progress | None,
) -> Ints:
    if region.area > MAX_HEAT_CELLS:
        raise LimitError(
            f"A heat map of {region.size} is past the limit of {MAX_HEAT_CELLS:,} cells.",
            "Choose a part with `region=`.",
        )
    counts = np.zeros(region.size[::-1], np.int64)

    def add(start: int, stop: int, times: int) -> None:
        before = reader.before(start)
        for frames in walk(reader, start, stop, progress, _LOT_BYTES):
            wanted = frames if counted is Counted.ALIVE else frames.flips(before)
            wanted.add_to(counts, region, times)
            before = frames.grid(frames.last)

    # Changes are between two generations of the range, so its first has none.
    first += counted is Counted.CHANGES
    if first > last:
        return counts
    for start, stop, period in pieces([reader], first, last, Course.of(region)):
        laps, rest = divmod(stop - start + 1, period or stop - start + 1)
        if rest:
            add(start, start + rest - 1, laps + 1)
        add(start + rest, start + period - 1 if period else stop, laps)
    return counts
