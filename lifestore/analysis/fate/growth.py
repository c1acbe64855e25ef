"""Knowing any later generation of a grid that is proved to grow, with little or no stepping.

`sources.py` proves that each source does in every period just what it did in the one before, and
that nothing else ever meets anything. So a period later the grid holds the same objects in the same
phases, and the output of one more period.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from math import lcm

import numpy as np

from lifestore.analysis.fate.moving_boxes import SweptRegion
from lifestore.analysis.fate.settling import Part
from lifestore.analysis.fate.sources import Source, swept_by
from lifestore.analysis.fate.streams import Stream, figures_after
from lifestore.engine import Grid, Ints, transforms
from lifestore.native.stepper import Stepper


@dataclass(frozen=True)
class Growth:
    """The `grid` of some `generation` as its sources, the largest first, and the settled `rest`.

    After an edit, the `streams` of older output belong to that generation too, but not to `grid`.
    """

    generation: int
    grid: Grid
    sources: list[Source]
    rest: list[Part]
    stepper: Stepper
    streams: list[Stream] = field(default_factory=list)

    @cached_property
    def period(self) -> int:
        parts = [part for source in self.sources for part in (source.body, *source.output)]
        parts += [stream.newest for stream in self.streams]
        return lcm(*(part.period for part in parts + self.rest))

    @property
    def swept_regions(self) -> list[SweptRegion]:
        """Where anything that comes of its `grid` can ever be."""
        parts = self.rest + [part for source in self.sources for part in source.near_output]
        of_sources = [region for source in self.sources for region in source.swept_regions]
        return of_sources + swept_by(parts)

    def moved(self, dx: int, dy: int) -> "Growth":
        return replace(
            self,
            grid=transforms.moved(self.grid, dx, dy),
            sources=[source.moved(dx, dy) for source in self.sources],
            rest=[part.moved(dx, dy) for part in self.rest],
            streams=[replace(each, newest=each.newest.moved(dx, dy)) for each in self.streams],
        )

    def streams_at(self, generation: int) -> list[Stream]:
        """All that a generation holds beside its sources, each in its place."""
        steps = generation - self.generation
        streams = [stream.after(steps) for stream in (*self.streams, *map(Stream, self.rest))]
        for source in self.sources:
            streams += source.streams_at(generation)
        return streams

    def objects_at(self, generation: int) -> tuple[Grid, list[int]]:
        """All that a generation holds beside its sources and `streams`, though not where it lies.

        That is the objects of an early grid, and so many more of each source's output.
        """
        periods, steps = divmod(generation - self.generation, self.period)
        early = self.stepper.step(self.grid, steps)
        for source in self.sources:
            early -= source.at(self.generation + steps) - source.finished(self.generation + steps)
        return early, [periods * self.period // source.body.period for source in self.sources]

    def figures(self, generations: range) -> Ints:
        """The population, births and deaths of some generations after its own."""
        steps = np.arange(generations.start, generations.stop) - self.generation - 1
        periods, phase = np.divmod(steps, self.period)
        earlier, later = np.split(self._figures_of_two_periods, 2)
        first, gains = (earlier + self._figures_of_streams)[phase], (later - earlier)[phase]
        may_pass_64_bits = int(first.max()) + int(gains.max()) * int(periods[-1]) > 2**62
        kind = object if may_pass_64_bits else np.int64
        table: Ints = first.astype(kind) + periods[:, None] * gains.astype(kind)
        return table

    @cached_property
    def _figures_of_streams(self) -> Ints:
        zeros = np.zeros((self.period, 3), np.int64)
        return sum((np.resize(stream.figures(), zeros.shape) for stream in self.streams), zeros)

    @cached_property
    def _figures_of_two_periods(self) -> Ints:
        return figures_after(self.grid, 2 * self.period)
