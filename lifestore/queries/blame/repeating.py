"""Cells that come back after a period, perhaps moved, and so are known at any time."""

from dataclasses import dataclass
from functools import cached_property
from math import lcm

import numpy as np

from lifestore.analysis.objects.matching import Matcher
from lifestore.analysis.objects.motion import Repeat, Velocity, velocity_of
from lifestore.analysis.objects.tracks import Track, TrackTable, wrapped_grid
from lifestore.engine import Grid, Ints, arrays
from lifestore.engine.frames import Frames
from lifestore.engine.limits import MAX_TILE_POSITION
from lifestore.native.tile_runs import frames_from

# The ends of a life that has none. No generation is as far away.
EVER_SINCE, FOR_EVER = -(2**61), 2**61


def moved_within(grid: Grid, dx: int, dy: int) -> Grid:
    """A grid's cells moved within its own world."""
    return wrapped_grid(grid, arrays.cell_rows(grid) + np.array([dx, dy])) if dx or dy else grid


def velocity_of_track(track: Track) -> Velocity:
    dx, dy = track.object_phases.way.tolist()
    return velocity_of(dx, dy, track.object_phases.period)


@dataclass(frozen=True)
class Repeating:
    """A frame for each phase. Phase 0 lies as it does there at the time `start`."""

    frames: Frames
    start: int
    dx: int
    dy: int

    @classmethod
    def of(cls, grid: Grid, start: int, repeat: Repeat) -> "Repeating":
        return cls(frames_from(grid, repeat.period), start, repeat.dx, repeat.dy)

    @property
    def period(self) -> int:
        return len(self.frames)

    @cached_property
    def velocity(self) -> Velocity:
        return velocity_of(self.dx, self.dy, self.period)

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.frames)

    def at(self, time: int) -> Ints:
        periods, phase = divmod(time - self.start, self.period)
        cells: Ints = arrays.cell_rows(self.frames[phase]) + periods * np.array([self.dx, self.dy])
        return cells

    def are_alive(self, cells: Ints, time: int) -> Ints:
        """For each row of x and y, 1 if that cell lives at a time, and otherwise 0."""
        periods, phase = divmod(time - self.start, self.period)
        cells = cells - (periods * self.dx, periods * self.dy)
        # Nothing lives out of the reach of tiles, and positions there cannot be looked up.
        x, y = cells.clip(-MAX_TILE_POSITION, MAX_TILE_POSITION).T
        return self._matcher.is_alive(np.full(len(cells), phase), x, y)

    def life_of(self, track: Track, time: int) -> range:
        """The times around one at which an object stands among these cells. There may be none."""
        periods = (time - self.start) // self.period
        if not self.are_alive(track.at(time), time).all():
            return range(0)
        # An object with the same velocity as these cells is back in its place among them after so
        # many periods. If it has not broken by then, it never will.
        most_periods = FOR_EVER
        if velocity_of_track(track) == self.velocity:
            most_periods = lcm(track.object_phases.period, self.period) // self.period

        earlier, breaks = periods, self._breaks(track, periods)
        before, after = breaks[breaks <= time], breaks[breaks >= time]
        while not len(before) and periods - earlier < most_periods:
            earlier -= 1
            before = self._breaks(track, earlier)
        later = periods
        while not len(after) and later - periods < most_periods:
            later += 1
            after = self._breaks(track, later)
        since = int(before[-1]) + 1 if len(before) else EVER_SINCE
        return range(since, int(after[0]) if len(after) else FOR_EVER)

    def _breaks(self, track: Track, periods: int) -> Ints:
        """The times at which an object does not stand, in the period so many after the first."""
        phases = np.arange(self.period)
        times = self.start + periods * self.period + phases
        table = TrackTable([track.moved(-periods * self.dx, -periods * self.dy)])
        breaks: Ints = times[~table.stand(self._matcher, np.zeros_like(phases), phases, times)]
        return breaks
