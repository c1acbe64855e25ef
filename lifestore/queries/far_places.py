"""Asking about a small region that lies too far from 0,0 for tiles to reach.

The rule is the same everywhere. So the whole world is read as if it were moved, by as much as
brings the region to 0,0.
"""

from typing import NamedTuple

from lifestore.engine import Grid, Location, Region
from lifestore.engine.limits import is_small_and_far
from lifestore.engine.transforms import moved
from lifestore.storage.reader import Reader


class NearView(NamedTuple):
    """A reader and a region whose positions count from an `origin`. It is 0,0 if that will do.

    The reader is only for grids. Endings and segments are those of the world as it lies.
    """

    reader: Reader
    region: Region
    origin: Location

    @classmethod
    def of(cls, reader: Reader, region: Region) -> "NearView":
        if reader.timeline.setup.blank.size or not is_small_and_far(region):
            return cls(reader, region, Location(0, 0))
        return cls(_MovedReader(reader, region.corner), Region(0, 0, *region.size), region.corner)


class _MovedReader(Reader):
    def __init__(self, reader: Reader, origin: Location) -> None:
        super().__init__(reader.rows, reader.stepper)
        self._unmoved, self._origin = reader, origin

    def grid(self, number: int) -> Grid:
        return moved(self._unmoved.grid(number), -self._origin.x, -self._origin.y)
