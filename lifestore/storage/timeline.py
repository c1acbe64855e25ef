"""Which event accounts for each generation, and which tags name it, through any forks."""

from collections.abc import Iterator
from typing import NamedTuple

from lifestore.engine.limits import MAX_GENERATION
from lifestore.errors import NotFoundError
from lifestore.history import lineage, names
from lifestore.history.endings import Dispersal, Ending
from lifestore.history.entries import Entry
from lifestore.history.events import Event, Setup
from lifestore.storage import tags
from lifestore.storage.world_rows import WorldRows
from lifestore.text import suggestion


class Span(NamedTuple):
    """Generations that one event accounts for. The owner is an ancestor if they are inherited."""

    owner: WorldRows
    entry: Entry
    first: int
    last: int

    @property
    def is_stored(self) -> bool:
        """Whether its first generation has a snapshot."""
        return not self.entry.ending and self.entry.stored_by(self.first) == self.first


class Timeline:
    def __init__(self, rows: WorldRows) -> None:
        self.rows = rows
        self._family = {rows.id: rows}
        self._undispersed: tuple[int, int] | None = None

    @property
    def setup(self) -> Setup:
        return self.rows.opening.setup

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
        while first <= last:
            span = self.span(first)
            yield span._replace(last=min(last, span.last))
            first = span.last + 1

    def original(self, generation: int) -> Span:
        """As `span` or, in a cycle, that of the earlier generations which it repeats."""
        span = self.span(generation)
        while cycle := span.entry.cycle:
            like = self.span(cycle.first_like(span.first))
            span = like._replace(
                last=min(like.last, cycle.end, like.first + span.last - span.first)
            )
        return span

    def nearest_stored(self, generation: int) -> Span:
        """The span that starts at the snapshot from which a generation is read, unless settled."""
        span = self.original(generation)
        while not span.entry.ending and (stored := span.entry.stored_by(span.first)) != span.first:
            span = self.span(stored)
        return span

    def edits(self, first: int, last: int) -> list[int]:
        """The generations of a range that are edits. Every entry knows the latest."""
        edits = []
        while last >= first and (edit := self.span(last).entry.last_edit) >= max(first, 1):
            edits.append(edit)
            last = edit - 1
        return edits[::-1]

    def unforked(self, last: int = MAX_GENERATION) -> Iterator[tuple[Entry, Event]]:
        return lineage.unforked(self.shares(last), lambda world: self.rows_of(world).entries())

    def tags(self) -> dict[str, int]:
        """Each label's generation, earliest first. A fork's own hide those that it inherits."""
        found: dict[str, int] = {}
        for share in self.shares():
            own = tags.own(self.rows_of(share.world))
            found = {label: number for label, number in own.items() if number <= share.last} | found
        return dict(sorted(found.items(), key=lambda pair: pair[::-1]))

    def tagged(self, label: str) -> int:
        if (label := names.normalised(label)) not in (known := self.tags()):
            raise NotFoundError(
                f"{self.rows.name!r} has no tag {label!r}.{suggestion(label, known)}"
            )
        return known[label]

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

    def dispersal_at(self, generation: int) -> Dispersal | None:
        """As `ending_at`, but quick to say no for one generation after another."""
        span = self.span(generation)
        event = span.owner.id, span.entry.number
        if self.setup.blank.size or event == self._undispersed:
            return None
        if isinstance(ending := self.ending_at(span.last), Dispersal):
            return ending if generation >= ending.start else None
        self._undispersed = event
        return None
