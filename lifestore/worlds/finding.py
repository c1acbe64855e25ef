"""When and where a pattern stands in a world's history."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lifestore.analysis.courses import Course
from lifestore.analysis.settling import Settling
from lifestore.analysis.templates import Template, templates_of
from lifestore.engine import Edges, Grid, Region
from lifestore.engine.bulk import Ints
from lifestore.engine.frames import Frames
from lifestore.worlds.reader import Reader
from lifestore.worlds.walking import Piece, Progress, pieces, walk

# Each cell that a template asks about takes as much again, so this keeps it all in the cache.
_LOT_BYTES = 500_000


class Match(NamedTuple):
    """`x` and `y` are the top left of the pattern's live cells."""

    generation: int
    x: int
    y: int


class Search:
    def __init__(self, reader: Reader, pattern: Grid, region: Region | None) -> None:
        self._reader, self._region, self._templates = reader, region, templates_of(pattern)
        self._steps = max(template.cells[-1].steps for template in self._templates)

    def matches(self, first: int, last: int, progress: Progress | None) -> Iterator[Match]:
        """All of them, in order."""
        watched = Course.of(self._region, only_edges=True) if self._region else None
        near = max(max(template.size) for template in self._templates) + 2 * self._steps + 2
        for piece in pieces([self._reader], first, last, watched, near):
            end = piece.first + piece.period - 1 if piece.period else piece.last
            lap: list[list[int]] = []
            for frames in walk(self._reader, piece.first, end, progress, _LOT_BYTES):
                found = self._among(frames).tolist()
                yield from (Match(*match[:3]) for match in found)
                lap += found if piece.period else []
            if lap:
                yield from self._repeated(piece, lap)

    def _among(self, frames: Frames) -> Ints:
        """Each match, and the x of its first live cell. A course is followed by the rule alone."""
        last, parts = frames.last, [frames]
        for reel in self._reader.stepper.reels(frames.grid(last), self._steps):
            parts.append(Frames.of_reel(parts[-1].last + 1, reel))
        ahead = Frames.joined(parts)
        found = np.concatenate(
            [self._placed(ahead, last, template) for template in self._templates]
        )
        return found[np.lexsort(found.T[[1, 2, 0]])]

    def _placed(self, frames: Frames, last: int, template: Template) -> Ints:
        generation, anchor, y = frames.matches(template.cells, last).T
        x, size = anchor + template.left, frames.like.size
        if size and frames.like.edges is Edges.WRAP:
            x %= size.width
        found = np.column_stack([generation, x, y, anchor])
        if not (region := self._region):
            return found
        right = region.x + region.width - template.size.width
        bottom = region.y + region.height - template.size.height
        inside: Ints = found[(x >= region.x) & (x <= right) & (y >= region.y) & (y <= bottom)]
        return inside

    def _repeated(self, piece: Piece, lap: list[list[int]]) -> Iterator[Match]:
        """The later periods of a piece, in which each match has moved on with its objects."""
        period, ending = piece.period or 1, self._reader.timeline.ending_at(piece.last)
        found, moves = np.array(lap)[:, :3], np.zeros((len(lap), 3), np.int64)
        moves[:, 0] = period
        if isinstance(ending, Settling):
            settlement = self._reader.settlement(ending)
            for move, (generation, _, y, anchor) in zip(moves, lap, strict=True):
                steps = generation - settlement.generation
                part = next(part for part in settlement.parts if (anchor, y) in part.after(steps))
                move[1:] = [int(speed * period) for speed in part.velocity]
        while (found := found + moves)[0, 0] <= piece.last:
            ordered = found[np.lexsort(found.T[[1, 2, 0]])].tolist()
            yield from (Match(*match) for match in ordered if match[0] <= piece.last)
