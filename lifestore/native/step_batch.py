"""What stepping gives to those who want every generation."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lifestore.engine import Grid, Ints
from lifestore.engine.frames import Frames


class StepBatch(NamedTuple):
    """Some consecutive generations, with the population and the births of each.

    `changes` are the cells in which each differs from two generations earlier, as the store wants.
    """

    grids: Frames
    changes: Frames
    populations: list[int]
    births: list[int]
    population_before: int

    @property
    def deaths(self) -> list[int]:
        counts = pairwise([self.population_before, *self.populations])
        return [old + born - new for (old, new), born in zip(counts, self.births, strict=True)]

    @property
    def figures(self) -> Ints:
        """A row of population, births and deaths for each generation."""
        return np.array([self.populations, self.births, self.deaths]).T

    @property
    def last_grid(self) -> Grid:
        return self.grids[self.grids.last]
