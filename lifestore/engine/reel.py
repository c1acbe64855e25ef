"""Consecutive generations in a few flat arrays, so that they can be stored in bulk."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lifestore.engine.grid import Grid, tiles_of, with_tiles
from lifestore.engine.tiles import EMPTY, Ints, Tiles, Words, digest_of, starts_anew


@dataclass(frozen=True)
class Stack:
    """Several sets of tiles, end to end. Set i lies between `cuts[i]` and `cuts[i + 1]`."""

    keys: Ints
    rows: Words
    cuts: list[int]

    @classmethod
    def of_one(cls, tiles: Tiles) -> "Stack":
        return cls(tiles.keys, tiles.rows, [0, len(tiles)])

    def __getitem__(self, index: int) -> Tiles:
        part = slice(self.cuts[index], self.cuts[index + 1])
        return Tiles(self.keys[part], self.rows[part])

    def digests(self) -> list[bytes]:
        return [digest_of(self.keys[a:b], self.rows[a:b]) for a, b in pairwise(self.cuts)]


@dataclass(frozen=True)
class Reel:
    """Generations in a row. `changes` are the cells that differ from two generations earlier."""

    like: Grid
    cells: Stack
    changes: Stack
    populations: list[int]
    births: list[int]
    population_before: int

    @classmethod
    def of_one(cls, grid: Grid, population: int, births: int, population_before: int) -> "Reel":
        """A generation alone, whose changes are all its cells."""
        like, cells = with_tiles(grid, EMPTY), Stack.of_one(tiles_of(grid))
        return cls(like, cells, cells, [population], [births], population_before)

    def __len__(self) -> int:
        return len(self.populations)

    def __getitem__(self, index: int) -> Grid:
        return with_tiles(self.like, self.cells[index % len(self)])

    @property
    def envelope(self) -> Grid:
        """Every cell that lives in any of these generations."""
        order = self.cells.keys.argsort(kind="stable")
        keys = self.cells.keys[order]
        firsts = starts_anew(keys).nonzero()[0]
        rows = np.bitwise_or.reduceat(self.cells.rows[order], firsts)
        return with_tiles(self.like, Tiles(keys[firsts], rows))

    @property
    def deaths(self) -> list[int]:
        counts = pairwise([self.population_before, *self.populations])
        return [old + born - new for (old, new), born in zip(counts, self.births, strict=True)]
