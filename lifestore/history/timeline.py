"""One world's events, checked as they are read, and which event accounts for which generation."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from lifestore.engine import Grid
from lifestore.engine.limits import MAX_GENERATION
from lifestore.errors import DamageError, NotFoundError
from lifestore.formats import json_cells
from lifestore.formats.pattern import Origin, Symbols
from lifestore.history.events import Cycle, Event, Kind
from lifestore.storage.database import Database
from lifestore.storage.queries import EventRow, Queries, Snapshot, WorldRow, size_of

_EVENTS_AT_ONCE = 100


class OvertakenError(Exception):
    """Another writer added to the world first. Read it again, and redo the work."""


class Span(NamedTuple):
    """Generations that one event accounts for. The owner is an ancestor if they are inherited."""

    owner: "Timeline"
    event: Event
    first: int
    last: int


class Timeline:
    """History never changes, so whatever has been read of it may be kept."""

    def __init__(self, database: Database, world_id: int) -> None:
        self.database, self.id = database, world_id
        self._recent: Event | None = None

    def row(self, queries: Queries | None = None) -> WorldRow:
        if queries is None:
            with self.database.reading() as queries:
                return self.row(queries)
        row = queries.world(self.id)
        if row is None or not row.touched:
            raise NotFoundError("The world has been removed.")
        return row

    @property
    def name(self) -> str:
        return str(self.row().name or "")

    def tip(self) -> Event:
        """The latest event."""
        with self.database.reading() as queries:
            head, row = self.row(queries).head, queries.last_event(self.id)
        event = Event.from_row(row)
        if event is None or event.checksum != head:
            raise self._damaged("its latest event")
        return event

    @cached_property
    def opening(self) -> Event:
        """The event that created or forked the world."""
        return self._own_event(0)

    @cached_property
    def blank(self) -> Grid:
        """A grid with the world's size, edges and rule, and no cells."""
        return json_cells.grid_of(self.opening.detail)

    @cached_property
    def symbols(self) -> Symbols:
        """The characters that the world was typed in, or else `*` and `.`."""
        return Symbols(*self.opening.detail["symbols"])

    @cached_property
    def origin(self) -> Origin:
        return Origin(**self.opening.detail["origin"])

    @cached_property
    def parent(self) -> "Timeline | None":
        parent_id = self.opening.detail.get("parent")
        return None if parent_id is None else Timeline(self.database, parent_id)

    def lineage(self, last: int = MAX_GENERATION) -> Iterator[tuple["Timeline", int]]:
        """This world and its ancestors, each with the last generation that comes through it."""
        timeline: Timeline | None = self
        while timeline and last >= 0:
            yield timeline, last
            last = min(last, timeline.opening.last_inherited)
            timeline = timeline.parent

    def span(self, generation: int) -> Span:
        """The span from a generation that the world has reached to the end of its event."""
        for owner, last in self.lineage():
            if generation > owner.opening.last_inherited:
                event = owner._own_event(generation)
                return Span(owner, event, generation, min(last, event.generation))
        raise self._damaged(f"the event for generation {generation}")

    def spans(self, first: int, last: int) -> Iterator[Span]:
        while first <= last:
            span = self.span(first)
            yield span._replace(last=min(last, span.last))
            first = span.last + 1

    def _own_event(self, generation: int) -> Event:
        event = self._recent
        if not (event and event.first <= generation <= event.generation):
            with self.database.reading() as queries:
                event = Event.from_row(queries.covering_event(self.id, generation))
            if not (event and event.first <= generation <= event.generation):
                raise self._damaged(f"the event for generation {generation}")
            self._recent = event
        return event

    def events(self) -> Iterator[Event]:
        """The world's own events, in an unbroken chain from the first to the latest."""
        tip, before = self.tip(), None
        for start in range(0, tip.number + 1, _EVENTS_AT_ONCE):
            count = min(_EVENTS_AT_ONCE, tip.number + 1 - start)
            with self.database.reading() as queries:
                rows: Sequence[EventRow] = queries.events_from(self.id, start, count)
            for event in map(Event.from_row, rows):
                if event is None or event.previous != (before.checksum if before else b""):
                    first = before.generation + 1 if before else 0
                    raise self._damaged(f"the event for generation {first}")
                yield (before := event)
        if before != tip:
            raise self._damaged("an event")

    def whole_history(self, last: int = MAX_GENERATION) -> Iterator[Event]:
        """The events up to a generation as if never forked. One that is cut short has no digest."""
        for timeline, end in reversed(list(self.lineage(last))):
            for event in timeline.events():
                if event.kind == Kind.FORKED:
                    if event.cells is None:
                        continue
                    event = replace(event, kind=str(Kind.EDITED), first=event.generation)
                if event.first > end:
                    break
                yield (
                    replace(event, generation=end, digest=b"") if event.generation > end else event
                )

    def generation_with(self, digest: bytes, tip: Event) -> int | None:
        """A stored generation since the latest edit that has this digest, inherited or not."""
        for timeline, last in self.lineage(tip.generation):
            first = max(tip.since, timeline.opening.last_inherited + 1)
            if first <= last:
                with self.database.reading() as queries:
                    found = queries.generation_with(timeline.id, digest, first, last)
                if found is not None:
                    return found
        return None

    def cycle_by(self, generation: int) -> Cycle | None:
        """The cycle that the world is known to have completed by some generation."""
        since = self.span(generation).event.since
        for timeline, last in self.lineage():
            with self.database.reading() as queries:
                event = Event.from_row(queries.first_event_like(timeline.id, Kind.CYCLED, since))
            if event and event.cycle and event.cycle.end <= generation <= last:
                return event.cycle
        return None

    def append(self, events: Sequence[Event], rows: Sequence[Snapshot]) -> None:
        with self.database.writing(size_of(rows)) as queries:
            if not queries.append(self.id, [event.row() for event in events], rows):
                raise OvertakenError

    def _damaged(self, what: str) -> DamageError:
        return DamageError(
            f"World {self.name!r} is damaged: {what} is missing or fails its checksum. "
            "Events cannot be rebuilt, so restore a copy of the store, or load a dump."
        )
