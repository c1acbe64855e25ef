"""What has happened to a world, a command at a time."""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from lifestore.history.events import (
    Created,
    Cycled,
    Edited,
    EditNote,
    Event,
    Evolved,
    Forked,
    Settled,
)
from lifestore.notebook import tabular
from lifestore.storage.timeline import Timeline


@tabular()
@dataclass
class LogEntry:
    """One command, however many commits it took. `generation` is the one that it ended at."""

    kind: str
    generation: int
    time: datetime
    details: dict[str, Any] = field(default_factory=dict)


def log(timeline: Timeline) -> list[LogEntry]:
    lines: dict[str, LogEntry] = {}
    for entry in timeline.rows.entries():
        kind, details = told(timeline, entry.event)
        line = lines.setdefault(entry.command, LogEntry(kind, 0, entry.time))
        line.generation = entry.generation
        line.details |= {"population": entry.result.population} | details
        if line.kind == "evolved":
            line.details["steps"] = line.details.get("steps", 0) + entry.event.length
            every = line.details.setdefault("every", entry.every)
            if entry.every > every:
                line.details.setdefault("thinned_from", entry.first)
    for label, generation in timeline.tags().items():
        line = next(line for line in lines.values() if line.generation >= generation)
        line.details.setdefault("tags", {})[label] = generation
    return list(lines.values())


def told(timeline: Timeline, event: Event) -> tuple[str, dict[str, Any]]:
    """What the log calls an event, and says of it."""
    match event:
        case Created(setup, note=note):
            return "created", _told_note(note) | {"source": setup.origin.source}
        case Forked(parent=parent, edit=edit):
            source = {"source": timeline.rows_of(parent).name}
            return "forked", _told_note(edit.note if edit else None) | source
        case Edited(note=note):
            return "edited", _told_note(note)
        case Evolved():
            return "evolved", {}
        case Cycled(cycle=cycle):
            return "evolved", {"cycle": cycle._asdict(), "lifespan": cycle.start}
        case Settled(escape=escape):
            return "evolved", {"lifespan": escape.start}


def _told_note(note: EditNote | None) -> dict[str, Any]:
    fields = asdict(note) if note else {}
    return {key: value for key, value in fields.items() if value is not None and value is not False}
