"""When and where a pattern stands in a world's history.

The pattern becomes templates (see templates.py), and each batch of frames is tested against them
all. In a segment with a period, only the first period is searched, and its matches are repeated.
Where a world has the same cells in many places, they are searched only once (see engine/atlas.py).

Until they become `Match`es, matches are rows of five numbers: the generation, the x and y of the
top left corner, the index of the template, and the x of the anchor, which is the first live cell of
the top row.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lifestore.analysis.fate.moving_boxes import MovingBoxes
from lifestore.analysis.objects.matching import Matcher
from lifestore.engine import Grid, Ints, Region
from lifestore.engine.atlas import Atlas
from lifestore.engine.frames import AnyFrames, Frames
from lifestore.engine.grid import torus_of
from lifestore.history.endings import Escape
from lifestore.native.parallel_map import mapped_ahead
from lifestore.native.stepper import Stepper
from lifestore.notebook import tabular
from lifestore.queries.segments import MOST_WALKED, TRIED_ANYWAY, check_walk, segments
from lifestore.queries.templates import templates_of
from lifestore.queries.walk import Progress, batches_after, walk_without_copies
from lifestore.storage.reader import Reader

# Batches are searched on several threads, up to so many ahead of the caller. More would keep more
# threads busy, and waste more work when only the first match is wanted.
_BATCHES_AHEAD = 3


class _Place(NamedTuple):
    generation: int
    x: int
    y: int


@tabular("stamp")
class Match(_Place):
    """`x` and `y` are the top left of the live cells. It unpacks as `generation, x, y`.

    After the pattern's name, `stamp` stamps those cells. It is text such as `rotate=90 at=4,7`.
    """

    stamp: str = ""  # Only a search knows it.

    def __repr__(self) -> str:
        return f"Match(generation={self.generation}, x={self.x}, y={self.y}, stamp={self.stamp!r})"


class _Searched(NamedTuple):
    """A batch. Each row of `anchors` is a generation, an x, a y, and the index of a template."""

    last: int
    anchors: Ints
    atlas: Atlas | None


class Search:
    def __init__(self, reader: Reader, pattern: Grid, region: Region | None) -> None:
        self._reader, self._region, self._templates = reader, region, templates_of(pattern)
        self._torus = torus_of(reader.timeline.setup.blank)
        # How many steps a match is followed for, to see that it behaves as the pattern does.
        self._steps = max(template.cells[-1].steps for template in self._templates)
        longest_side = max(max(template.size) for template in self._templates)
        # Only cells this near to its anchor can affect a match, as it moves and is followed.
        self._reach = longest_side + 2 * self._steps + 1

    def matches(self, first: int, last: int, progress: Progress | None) -> Iterator[Match]:
        """All of them, by generation and then in reading order."""
        border = MovingBoxes.of(self._region, only_edges=True) if self._region else None
        # Objects this near may be in one match, or touch one while it is being followed.
        near = self._reach + 1
        for segment in segments([self._reader], first, last, near, border):
            to_repeat: list[list[int]] = []
            start, stop = segment.first_period
            length = stop + 1 - start
            if length > MOST_WALKED:
                stop = start + TRIED_ANYWAY
            for reached, rows in self._search(start, stop):
                if progress:
                    progress(reached)
                yield from self._matches_of(rows)
                if segment.period:
                    to_repeat += rows.tolist()
            check_walk(length)
            if segment.period and to_repeat:
                yield from self._repeats(to_repeat, segment.period, segment.last)

    def _matches_of(self, rows: Ints) -> Iterator[Match]:
        for generation, x, y, template in rows[:, :4].tolist():
            match = Match(generation, x, y)
            match.stamp = f"{self._templates[template].words} at={x},{y}".lstrip()
            yield match

    def _search(self, first: int, last: int) -> Iterator[tuple[int, Ints]]:
        """For each part of a range, its last generation and its matches."""
        # A match that starts in the region may move out of it, and is then touched from outside.
        needed = self._region.grown(2 * self._steps + 1) if self._region else None
        batches = walk_without_copies(self._reader, first, last, self._reach, needed)
        searched: Iterator[_Searched]
        if self._region:
            searched = map(self._search_batch, batches)
        else:  # Only this walk reads no more from the store once it has begun, so it suits threads.
            threads = self._reader.stepper.threads
            searched = mapped_ahead(self._search_batch, batches, threads, lambda _: _BATCHES_AHEAD)
        for reached, anchors, atlas in searched:
            for part in _copies(anchors, atlas) if atlas else [anchors]:
                yield reached, self._rows_of(part)

    def _search_batch(self, batch: tuple[AnyFrames, Atlas | None]) -> _Searched:
        frames, atlas = batch
        tiles, last = frames.in_tiles(), frames.last
        # Late matches are followed past the batch by the rule alone, whatever edit may come next.
        ahead = batches_after(tiles[last], last, last + self._steps, Stepper(threads=1))
        matcher = Matcher(Frames.joined([tiles, *(batch.grids for batch in ahead)]))
        found = [matcher.matches(template.cells, last) for template in self._templates]
        template = np.arange(len(found)).repeat([len(places) for places in found])
        return _Searched(last, np.column_stack([np.concatenate(found), template]), atlas)

    def _rows_of(self, anchors: Ints) -> Ints:
        """The matches at some anchors that lie wholly in the region, in order."""
        generation, anchor_x, y, template = anchors.T
        left, width, height = np.array([(each.left, *each.size) for each in self._templates]).T
        x = anchor_x + left[template]
        if self._torus:
            x %= self._torus.width
        rows = np.column_stack([generation, x, y, template, anchor_x])
        if region := self._region:
            greatest_x = region.x + region.width - width[template]
            greatest_y = region.y + region.height - height[template]
            rows = rows[(x >= region.x) & (x <= greatest_x) & (y >= region.y) & (y <= greatest_y)]
        return _in_order(rows)

    def _repeats(self, first_period: list[list[int]], period: int, last: int) -> Iterator[Match]:
        """The matches of a segment's later periods, up to its `last` generation."""
        moves = self._moves(first_period, period, last)
        rows = np.array(first_period)[:, :4] + moves
        while rows[0, 0] <= last:  # The first row is the earliest.
            yield from self._matches_of(_in_order(rows[rows[:, 0] <= last]))
            rows += moves

    def _moves(self, rows: list[list[int]], period: int, last: int) -> Ints:
        """What a period adds to the first four numbers of each match. In an escape, some fly."""
        moves = np.zeros((len(rows), 4), np.int64)
        moves[:, 0] = period
        ending = self._reader.timeline.ending_at(last)
        if isinstance(ending, Escape):
            decomposition = self._reader.decomposition(ending)
            for move, (generation, _, y, _, anchor_x) in zip(moves, rows, strict=True):
                anchor, steps = (anchor_x, y), generation - decomposition.generation
                part = next(part for part in decomposition.parts if anchor in part.after(steps))
                move[1:3] = [int(speed * period) for speed in part.velocity]
        return moves


def _copies(anchors: Ints, atlas: Atlas) -> Iterator[Ints]:
    """Anchors in an atlas where they truly are. They may be many, so a generation at a time."""
    if not len(anchors):
        yield anchors
    for generation in np.unique(anchors[:, 0]):
        own = anchors[anchors[:, 0] == generation]
        which, x, y = atlas.copies(own[:, 1], own[:, 2])
        yield np.column_stack([own[which, 0], x, y, own[which, 3]])


def _in_order(rows: Ints) -> Ints:
    """By generation, then by y, then by x."""
    generation, x, y = rows.T[:3]
    ordered: Ints = rows[np.lexsort((x, y, generation))]
    return ordered
