"""What a world says of itself: its state now, and its log."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from lifestore.engine import Edges, Rule, Size
from lifestore.formats.pattern import Origin
from lifestore.history.events import Cycle, Kind
from lifestore.history.timeline import Timeline


@dataclass(frozen=True)
class Info:
    """A world as it stands. `bytes` is about what its own history takes in the store."""

    name: str
    size: Size | None
    edges: Edges
    rule: Rule
    generation: int
    population: int
    cycle: Cycle | None
    origin: Origin
    forked_from: tuple[str, int] | None
    bytes: int

    @property
    def fate(self) -> str:
        if self.cycle is None:
            return "no repeat yet" if self.population else "died out"
        return self.cycle.in_words(self.population)


@dataclass
class LogEntry:
    """One command, however many commits it took. `generation` is the one that it ended at."""

    kind: str
    generation: int
    time: datetime
    details: dict[str, Any] = field(default_factory=dict)


def info(timeline: Timeline) -> Info:
    tip, row, blank, opening = timeline.tip(), timeline.row(), timeline.blank, timeline.opening
    return Info(
        row.name or "",
        blank.size,
        blank.edges,
        blank.rule,
        tip.generation,
        tip.population,
        tip.cycle,
        timeline.origin,
        (timeline.parent.name, opening.generation) if timeline.parent else None,
        row.bytes,
    )


def log(timeline: Timeline) -> list[LogEntry]:
    entries: dict[str, LogEntry] = {}
    for event in timeline.events():
        kind = str(Kind.EVOLVED) if event.kind == Kind.CYCLED else event.kind
        entry = entries.setdefault(
            event.command, LogEntry(kind, 0, datetime.fromisoformat(event.time))
        )
        entry.generation, details = event.generation, entry.details
        details["population"] = event.population
        details |= event.detail.get("edit", {})
        if kind == Kind.CREATED:
            details["source"] = timeline.origin.source
        if kind == Kind.FORKED and timeline.parent:
            details["source"] = timeline.parent.name
        if entry.kind == Kind.EVOLVED:
            details["steps"] = details.get("steps", 0) + event.steps
            details.setdefault("every", event.every)
        if event.cycle:
            details["cycle"] = event.cycle._asdict()
    return list(entries.values())
