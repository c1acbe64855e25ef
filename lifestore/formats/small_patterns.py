"""Many small patterns, read from RLE and written to it together.

For a small pattern, nearly all the time that `rle.py` takes goes on starting NumPy's functions.
So here it gets many patterns as one, each below the one before.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from lifestore.engine import Ints, Location, Region, Size
from lifestore.formats import rle, rle_writing


@dataclass(frozen=True)
class SmallPatterns:
    """The runs of live cells in `count` patterns. `owner` has the index of each run's pattern."""

    count: int
    owner: Ints
    x: Ints
    y: Ints
    lengths: Ints

    @classmethod
    def read(cls, texts: Sequence[str]) -> "SmallPatterns":
        """From texts that have only counts, `b`, `o`, `$` and a final `!`."""
        # A marker of one cell, in a row of its own, shows where each pattern starts.
        marked = [f"o${text.removesuffix('!')}$" for text in texts]
        x, y, lengths = map(np.concatenate, zip(*rle.runs_in("".join(marked)), strict=True))
        owner = np.arange(len(texts)).repeat([text.count("o") for text in marked])
        is_marker = _is_first_run(owner)
        y -= y[is_marker][owner] + 1
        # Runs that touch, as in `2oo`, are joined.
        is_apart = is_marker | (y != np.roll(y, 1)) | (x != np.roll(x + lengths, 1))
        firsts = np.flatnonzero(is_apart)
        lengths = np.add.reduceat(lengths, firsts)
        is_own = ~is_marker[firsts]
        kept = firsts[is_own]
        return cls(len(texts), owner[kept], x[kept], y[kept], lengths[is_own])

    @cached_property
    def bounds(self) -> list[Region]:
        """Of each pattern's live cells. For a pattern that has none, it is the cell at 0,0."""
        firsts = np.flatnonzero(_is_first_run(self.owner))
        left = np.minimum.reduceat(self.x, firsts)
        right = np.maximum.reduceat(self.x + self.lengths, firsts)
        top, bottom = self.y[firsts], np.maximum.reduceat(self.y + 1, firsts)
        boxes = np.tile([0, 0, 1, 1], (self.count, 1))
        boxes[self.owner[firsts]] = np.column_stack([left, top, right - left, bottom - top])
        return list(map(Region._make, boxes.tolist()))

    def to_numpy(self, indexes: list[int], size: Size) -> NDArray[np.uint8]:
        """Some of the patterns, whose indexes ascend, as an [n, y, x] array from 0,0."""
        chosen = np.isin(self.owner, indexes)
        layer = np.searchsorted(indexes, self.owner[chosen])
        shape = len(indexes), size.height, size.width
        # Laid end to end, the cells change between dead and alive at each edge of a run.
        starts = np.ravel_multi_index((layer, self.y[chosen], self.x[chosen]), shape)
        edges = np.column_stack([starts, starts + self.lengths[chosen]]).ravel()
        stretches = np.diff(edges, prepend=0, append=np.prod(shape))
        states = (np.arange(len(stretches)) % 2).astype(np.uint8)
        return states.repeat(stretches).reshape(shape)

    def written_at(self, corners: Sequence[Location]) -> list[str]:
        """The items of each pattern, with its bounds moved to a corner. None may be empty."""
        moves = [(x - box.x, y - box.y) for (x, y), box in zip(corners, self.bounds, strict=True)]
        dx, dy = np.array(moves)[self.owner].T
        x, y = self.x + dx, self.y + dy
        is_first = _is_first_run(self.owner)
        x_before = np.where(is_first, 0, np.roll(x + self.lengths, 1))
        y_before = np.where(is_first, 0, np.roll(y, 1))
        text = rle_writing.items_for((x, y, self.lengths), (x_before, y_before), left=0)
        # Each run's items end with an `o`, so each pattern ends with that of its last run.
        run_ends = np.flatnonzero(np.frombuffer(text.encode(), np.uint8) == ord("o")) + 1
        ends = run_ends[np.bincount(self.owner).cumsum() - 1].tolist()
        return [f"{text[start:end]}!" for start, end in pairwise([0, *ends])]


def _is_first_run(owner: Ints) -> NDArray[np.bool_]:
    is_first: NDArray[np.bool_] = np.diff(owner, prepend=-1) != 0
    return is_first
