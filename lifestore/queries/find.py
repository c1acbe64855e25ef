"""When and where a pattern stands in a world's history."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lifestore.analysis.fate.moving_boxes import MovingBoxes
from lifestore.analysis.objects.matching import Matcher
from lifestore.engine import Grid, Ints, Region
from lifestore.engine.frames import Frames
from lifestore.engine.grid import torus_of
from lifestore.history.endings import Escape
from lifestore.native.parallel_map import mapped_ahead
from lifestore.native.tile_runs import step_batches
from lifestore.notebook import tabular
from lifestore.queries.segments import Segment, segments
from lifestore.queries.templates import Template, templates_of
from lifestore.queries.walk import Progress, walk
from lifestore.storage.reader import Reader

# Stacks are searched side by side, up to so many ahead of the caller.
_LEAD = 3


@tabular()
class Match(NamedTuple):
    """`x` and `y` are the top left of the pattern's live cells."""

    generation: int
    x: int
    y: int


class Search:
    def __init__(self, reader: Reader, pattern: Grid, region: Region | None) -> None:
        self._reader, self._region, self._templates = reader, region, templates_of(pattern)
        self._torus = torus_of(reader.timeline.setup.blank)
        self._steps = max(template.cells[-1].steps for template in self._templates)

    def matches(self, first: int, last: int, progress: Progress | None) -> Iterator[Match]:
        """All of them, in order."""
        watched = MovingBoxes.of(self._region, only_edges=True) if self._region else None
        near = max(max(template.size) for template in self._templates) + 2 * self._steps + 2
        for segment in segments([self._reader], first, last, near, watched):
            first_period: list[list[int]] = []
            for reached, found in self._searched(*segment.first_period):
                if progress:
                    progress(reached)
                yield from map(Match, *found.T[:3].tolist())
                first_period += found.tolist() if segment.period else []
            if first_period:
                yield from self._repeated(segment, first_period)

    def _searched(self, first: int, last: int) -> Iterator[tuple[int, Ints]]:
        """Only the walk of a whole world reads no more once it has begun, and so suits threads."""
        if not self._region:
            stacks = walk(self._reader, first, last)
            return mapped_ahead(self._among, stacks, self._reader.stepper.threads, lambda _: _LEAD)
        # A match that starts in the region may move out of it, and is then touched from outside.
        needed = self._region.grown(2 * self._steps + 1)
        return map(self._among, walk(self._reader, first, last, region=needed))

    def _among(self, frames: Frames) -> tuple[int, Ints]:
        """Its last generation, and each match with the x of its first live cell.

        A course is followed by the rule alone.
        """
        last = frames.last
        ahead = (batch.grids for batch in step_batches(frames[last], last, last + self._steps))
        matcher = Matcher(Frames.joined([frames, *ahead]))
        found = np.concatenate([self._placed(matcher, last, each) for each in self._templates])
        return last, found[np.lexsort(found.T[[1, 2, 0]])]

    def _placed(self, matcher: Matcher, last: int, template: Template) -> Ints:
        generation, anchor, y = matcher.matches(template.cells, last).T
        x = anchor + template.left
        if self._torus:
            x %= self._torus.width
        found = np.column_stack([generation, x, y, anchor])
        if not (region := self._region):
            return found
        right = region.x + region.width - template.size.width
        bottom = region.y + region.height - template.size.height
        inside: Ints = found[(x >= region.x) & (x <= right) & (y >= region.y) & (y <= bottom)]
        return inside

    def _repeated(self, segment: Segment, first_period: list[list[int]]) -> Iterator[Match]:
        """The later periods of a piece, in which each match has moved on with its objects."""
        period, ending = segment.period or 1, self._reader.timeline.ending_at(segment.last)
        found, moves = np.array(first_period)[:, :3], np.zeros((len(first_period), 3), np.int64)
        moves[:, 0] = period
        if isinstance(ending, Escape):
            decomposition = self._reader.decomposition(ending)
            for move, (generation, _, y, anchor) in zip(moves, first_period, strict=True):
                steps = generation - decomposition.generation
                part = next(
                    part for part in decomposition.parts if (anchor, y) in part.after(steps)
                )
                move[1:] = [int(speed * period) for speed in part.velocity]
        while (found := found + moves)[0, 0] <= segment.last:
            ordered = found[np.lexsort(found.T[[1, 2, 0]])].tolist()
            yield from (Match(*match) for match in ordered if match[0] <= segment.last)
