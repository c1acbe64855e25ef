"""What happened to a world. Each event holds all that is needed to replay it."""

import json
import os
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

from xxhash import xxh3_128

from lifestore.engine import Grid
from lifestore.storage import codec
from lifestore.storage.queries import EventRow


class Kind(StrEnum):
    CREATED = "created"
    FORKED = "forked"
    EDITED = "edited"
    EVOLVED = "evolved"
    CYCLED = "cycled"
    """Evolved within a known cycle, which stores and computes nothing."""


class Cycle(NamedTuple):
    """Generation `start + period` is the first to equal an earlier one, which is `start`."""

    start: int
    period: int

    @property
    def end(self) -> int:
        return self.start + self.period

    def twin(self, generation: int) -> int:
        """The generation from `start + 1` to `end` that a later one repeats, births and all."""
        return self.start + 1 + (generation - self.start - 1) % self.period

    def in_words(self, population: int) -> str:
        if not population:
            return f"died out at generation {self.start:,}"
        kind = "still" if self.period == 1 else f"period {self.period:,}"
        return f"{kind} from generation {self.start:,}"


class End(NamedTuple):
    """The generation that an event ends at."""

    generation: int
    population: int
    digest: bytes

    @classmethod
    def at(cls, generation: int, grid: Grid) -> "End":
        return cls(generation, grid.population, grid.tiles.digest)


def new_command() -> str:
    """An id that the events of one command share."""
    return os.urandom(8).hex()


@dataclass(frozen=True, kw_only=True)
class Event:
    """An event accounts for the generations from `first` to `generation`, and ends at `digest`.

    `cells`, if any, are those that differ from the generation before. `since` is the latest
    generation that was made and not stepped to. `previous` is the last event's `checksum`.
    """

    number: int = 0
    kind: str
    command: str
    time: str
    first: int = 0
    generation: int
    since: int
    population: int
    digest: bytes
    details: str
    previous: bytes = b""
    checksum: bytes = b""
    cells: bytes | None

    @classmethod
    def after(
        cls,
        before: "Event | None",
        kind: Kind,
        command: str,
        end: End,
        details: dict[str, Any],
        cells: bytes | None = None,
        since: int = 0,
    ) -> "Event":
        """A new event. `since` is for a fork, which has no event before it to take that from."""
        if cells is not None:
            since = end.generation
        elif before:
            since = before.since
        event = cls(
            kind=str(kind),
            command=command,
            time=datetime.now(UTC).isoformat(timespec="seconds"),
            **end._asdict(),
            since=since,
            details=json.dumps(details),
            cells=cells,
        )
        return event.chained(before)

    def chained(self, before: "Event | None") -> "Event":
        """This event as the successor of another."""
        if before is None:
            event = replace(self, number=0, first=0, previous=b"")
        else:
            first = before.generation + 1
            event = replace(self, number=before.number + 1, first=first, previous=before.checksum)
        return replace(event, checksum=event._checksum())

    @classmethod
    def from_row(cls, row: EventRow | None) -> "Event | None":
        """The event in a row, or None if that is missing or fails its checksum."""
        event = None if row is None else cls(**row)
        return event if event and event.checksum == event._checksum() else None

    def row(self) -> EventRow:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def _checksum(self) -> bytes:
        checksum = xxh3_128()
        for name, value in self.row().items():
            if name != "checksum" and value is not None:
                data = value if isinstance(value, bytes) else str(value).encode()
                checksum.update(b"%d:%b" % (len(data), data))
        return checksum.digest()

    @cached_property
    def detail(self) -> dict[str, Any]:
        parsed: dict[str, Any] = json.loads(self.details)
        return parsed

    @property
    def steps(self) -> int:
        return self.generation - self.first + 1

    @property
    def every(self) -> int:
        every: int = self.detail.get("every", 1)
        return every

    @property
    def cycle(self) -> Cycle | None:
        return Cycle(**self.detail) if self.kind == Kind.CYCLED else None

    @property
    def is_edit(self) -> bool:
        """Whether the event's generation follows another, and is not one step from it."""
        return self.cells is not None and self.generation > 0

    @property
    def last_inherited(self) -> int:
        """The last generation that a fork shares with its parent, or -1."""
        return self.generation - (self.cells is not None) if self.kind == Kind.FORKED else -1

    def stored_by(self, generation: int) -> int:
        """The nearest generation, up to this one, that has a snapshot or precedes the event."""
        if generation == self.generation:
            return generation
        return max(generation // self.every * self.every, self.first - 1)

    def applied(self, grid: Grid) -> Grid:
        """The grid that this event leads to, from the one that it starts with."""
        if self.cells is not None:
            return grid.holding(grid.tiles ^ codec.decode(self.cells))
        if self.kind == Kind.FORKED:
            return grid
        return grid.step(self.steps % self.cycle.period if self.cycle else self.steps)
