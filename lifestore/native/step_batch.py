"""What stepping gives to those who want every generation."""

from itertools import pairwise
from typing import NamedTuple

from lifestore.engine import Grid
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

    @classmethod
    def of_one(cls, grid: Grid, generation: int, figures: tuple[int, int, int]) -> "StepBatch":
        """A generation alone, from the population before it, its own, and its births."""
        (before, population, births), grids = figures, Frames.of(grid, generation)
        return cls(grids, grids, [population], [births], before)

    @property
    def deaths(self) -> list[int]:
        counts = pairwise([self.population_before, *self.populations])
        return [old + born - new for (old, new), born in zip(counts, self.births, strict=True)]

    @property
    def last_grid(self) -> Grid:
        return self.grids[self.grids.last]
