"""Knowing any later generation of a grid that is proved to grow, with little or no stepping.

`sources.py` proves that each source does in every period just what it did in the one before, and
that nothing else ever meets anything. So a period later the grid holds the same objects in the same
phases, and the output of one more period.
"""

from dataclasses import dataclass
from functools import cached_property
from math import lcm

import numpy as np

from lifestore.analysis.fate.settling import Part
from lifestore.analysis.fate.sources import Source
from lifestore.engine import Grid, Ints
from lifestore.native import policy
from lifestore.native.stepper import Stepper
from lifestore.native.tile_runs import step_batches


@dataclass(frozen=True)
class Growth:
    """The `grid` of some `generation` as its sources, the largest first, and the settled `rest`."""

    generation: int
    grid: Grid
    sources: list[Source]
    rest: list[Part]
    stepper: Stepper

    @cached_property
    def period(self) -> int:
        parts = [part for source in self.sources for part in (source.body, *source.output)]
        return lcm(*(part.period for part in parts + self.rest))

    def objects_at(self, generation: int) -> tuple[Grid, list[int]]:
        """All that a generation holds beside its sources, though not where it lies.

        That is the objects of an early grid, and so many more of each source's output.
        """
        periods, steps = divmod(generation - self.generation, self.period)
        early = self.stepper.step(self.grid, steps)
        for source in self.sources:
            early -= source.at(self.generation + steps)
        return early, [periods * self.period // source.body.period for source in self.sources]

    def figures(self, generations: range) -> Ints:
        """The population, births and deaths of some generations after its own."""
        steps = np.arange(generations.start, generations.stop) - self.generation - 1
        periods, phase = np.divmod(steps, self.period)
        earlier, later = np.split(self._figures_of_two_periods, 2)
        gains = later[phase] - earlier[phase]
        may_pass_64_bits = int(gains.max()) * int(periods[-1]) > 2**62
        if may_pass_64_bits:
            gains = gains.astype(object)
        table: Ints = earlier[phase] + periods[:, None] * gains
        return table

    @cached_property
    def _figures_of_two_periods(self) -> Ints:
        policy.expect(self.grid, 2 * self.period)
        batches = step_batches(self.grid, 0, 2 * self.period)
        return np.concatenate([batch.figures for batch in batches])
