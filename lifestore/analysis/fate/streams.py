"""Any number of copies of some objects, evenly spaced along a line, as a source leaves them."""

from dataclasses import dataclass, replace
from math import ceil, floor

import numpy as np

from lifestore.analysis.fate.moving_boxes import SweptRegion
from lifestore.analysis.fate.settling import Part
from lifestore.analysis.objects.motion import Repeat, Velocity
from lifestore.engine import Grid, Ints, Region
from lifestore.engine.squeezing import Squeezed
from lifestore.native import policy
from lifestore.native.tile_runs import step_batches


@dataclass(frozen=True)
class Stream:
    """So many copies of a part, numbered from the `newest`. A lone part is a stream of one.

    Each was made one repeat of their `source` before the last.
    """

    newest: Part
    count: int = 1
    source: Repeat = Repeat(1, 0, 0)  # noqa: RUF009

    @property
    def spacing(self) -> Velocity:
        """How far the boxes of each copy are from those of the one before."""
        (across, down), (period, dx, dy) = self.newest.velocity, self.source
        return across * period - dx, down * period - dy

    def copy(self, number: int) -> Part:
        period, dx, dy = self.source
        return self.newest.earlier(-number * period).moved(-number * dx, -number * dy)

    def only(self, numbers: range) -> "Stream":
        return Stream(self.copy(numbers.start), len(numbers), self.source)

    def after(self, steps: int) -> "Stream":
        return replace(self, newest=self.newest.earlier(-steps))

    @property
    def swept_region(self) -> SweptRegion:
        across, down = (gap * (self.count - 1) for gap in self.spacing)
        return SweptRegion.of(self.newest.boxes)._replace(trail=(across, down))

    def numbers_in(self, region: Region) -> range:
        """The numbers of the copies that reach into a region, and perhaps of a few beside them."""
        box = self.newest.phases[0].frame.grown(2 * self.newest.period)
        first, stop = 0, self.count
        for axis, gap in enumerate(self.spacing):
            least = region.corner[axis] - box.corner[axis] - box.size[axis]
            most = region.corner[axis] + region.size[axis] - box.corner[axis]
            if gap:
                enters, leaves = sorted((least / gap, most / gap))
                first, stop = max(first, ceil(enters)), min(stop, floor(leaves) + 1)
            elif not least <= 0 <= most:
                return range(0)
        return range(first, stop) or range(0)

    def figures(self) -> Ints:
        """The population, births and deaths after each step of a period of its objects."""
        period = self.newest.period
        of_one = figures_after(self.newest.phases[0], period).astype(object)
        total: Ints = np.zeros_like(of_one)
        for number in range(min(period, self.count)):
            in_its_phase = len(range(number, self.count, period))
            total += in_its_phase * np.roll(of_one, -number * self.source.period, axis=0)
        return total


def figures_after(grid: Grid, steps: int) -> Ints:
    """The population, births and deaths after each of so many steps, wherever the cells lie."""
    near = Squeezed(grid, steps).grid
    policy.expect(near, steps)
    return np.concatenate([batch.figures for batch in step_batches(near, 0, steps)])
