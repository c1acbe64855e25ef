"""Which event accounts for which generation of a world, through any forks."""

import os
from bisect import bisect_left
from collections.abc import Iterator
from datetime import UTC, datetime
from math import gcd
from typing import NamedTuple

from lifestore.engine.limits import MAX_GENERATION
from lifestore.history import lineage
from lifestore.history.entries import Entry, Fingerprint
from lifestore.history.events import Ending, Event, Setting
from lifestore.storage.world_rows import WorldRows


class Command:
    """Makes entries that share an id, so that the log shows them as one."""

    def __init__(self) -> None:
        self._id = os.urandom(8).hex()

    def entry(self, before: Entry | None, event: Event, result: Fingerprint) -> Entry:
        return Entry.after(before, event, self._id, datetime.now(UTC), result)


class Span(NamedTuple):
    """Generations that one event accounts for. The owner is an ancestor if they are inherited."""

    owner: WorldRows
    entry: Entry
    first: int
    last: int


class Timeline:
    def __init__(self, rows: WorldRows) -> None:
        self.rows = rows
        self._family = {rows.id: rows}

    @property
    def setting(self) -> Setting:
        return self.rows.opening.setting

    def rows_of(self, world_id: int) -> WorldRows:
        """The rows of this world or of an ancestor."""
        if world_id not in self._family:
            self._family[world_id] = WorldRows(self.rows.database, world_id)
        return self._family[world_id]

    def shares(self, last: int = MAX_GENERATION) -> Iterator[lineage.Share]:
        return lineage.lineage(self.rows.id, last, lambda world: self.rows_of(world).opening)

    def span(self, generation: int) -> Span:
        """The span from a generation that the world has reached to the end of its event."""
        share = next(share for share in self.shares() if share.first <= generation)
        owner = self.rows_of(share.world)
        entry = owner.covering(generation)
        return Span(owner, entry, generation, min(share.last, entry.generation))

    def spans(self, first: int, last: int) -> Iterator[Span]:
        """The spans of a range. All that is spent in one ending is one span."""
        while first <= last:
            span = self.span(first)
            if span.entry.ending:  # Only an edit stops it.
                span = span._replace(last=self._before_next_edit(span, last))
            yield span._replace(last=min(last, span.last))
            first = span.last + 1

    def _before_next_edit(self, span: Span, last: int) -> int:
        def is_later(generation: int) -> bool:
            return self.span(generation).entry.last_edit != span.entry.last_edit

        if last <= span.last or not is_later(last):
            return last
        return span.last + bisect_left(range(span.last + 1, last), True, key=is_later)

    def edits(self, first: int, last: int) -> list[int]:
        """The generations of a range that are edits. Every entry knows the latest."""
        edits = []
        while last >= first and (edit := self.span(last).entry.last_edit) >= max(first, 1):
            edits.append(edit)
            last = edit - 1
        return edits[::-1]

    def outermost(self, numbers: range) -> Iterator[int]:
        """The numbers of a range, less those whose cells lie between the cells of others.

        In an ending, that leaves the first period and, if something moves, the last.
        """
        for span in self.spans(numbers[0], numbers[-1]):
            skipped = -(-(span.first - numbers.start) // numbers.step)
            within = range(numbers.start + skipped * numbers.step, span.last + 1, numbers.step)
            if ending := span.entry.ending:
                lap = ending.period // gcd(ending.period, numbers.step)
                yield from within[:lap]
                yield from () if span.entry.cycle else within[lap:][-lap:]
            else:
                yield from within

    def unforked(self, last: int = MAX_GENERATION) -> Iterator[tuple[Entry, Event]]:
        return lineage.unforked(self.shares(last), lambda world: self.rows_of(world).entries())

    def generation_with(self, digest: bytes, tip: Entry) -> int | None:
        """A stored generation since the latest edit that has this digest, inherited or not."""
        for world, first, last in self.shares(tip.generation):
            if (first := max(first, tip.last_edit)) <= last:
                found = self.rows_of(world).generation_with(digest, first, last)
                if found is not None:
                    return found
        return None

    def ending_at(self, generation: int) -> Ending | None:
        """What the world is known to come to, if a generation is from its start on."""
        span = self.span(generation)
        if span.entry.ending:
            return span.entry.ending
        for share in self.shares():
            entry = self.rows_of(share.world).first_ended(span.entry.last_edit)
            ending = entry.ending if entry else None
            if ending and ending.start <= generation <= share.last and ending.end <= share.last:
                return ending
        return None
