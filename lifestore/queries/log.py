"""What has happened to a world, a command at a time."""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from lifestore.history.endings import Cycle, Escape
from lifestore.history.entries import Entry
from lifestore.history.events import (
    Created,
    Edited,
    EditNote,
    Event,
    Evolved,
    Forked,
)
from lifestore.notebook import tabular
from lifestore.storage.timeline import Timeline
from lifestore.text import figure


@tabular()
@dataclass
class LogEntry:
    """One command, however many commits it took. `generation` is the one that it ended at."""

    kind: str
    generation: int
    time: datetime
    details: dict[str, Any] = field(default_factory=dict)


def log(timeline: Timeline) -> list[LogEntry]:
    by_command: dict[str, LogEntry] = {}
    for entry in timeline.rows.entries():
        kind, details = kind_and_details(timeline, entry.event)
        line = by_command.setdefault(entry.command, LogEntry(kind, 0, entry.time))
        line.generation = entry.generation
        line.details["population"] = entry.result.population
        line.details.update(details)
        if line.kind == "evolved":
            _add_steps(line.details, entry)
    lines = list(by_command.values())
    for label, generation in timeline.tags().items():
        # A tag is listed with the command that reached its generation.
        line = next(line for line in lines if line.generation >= generation)
        line.details.setdefault("tags", {})[label] = generation
    return lines


def _add_steps(details: dict[str, Any], entry: Entry) -> None:
    """Count one more entry of a run, and note where the run began to store fewer generations."""
    details["steps"] = details.get("steps", 0) + entry.event.length
    details.setdefault("every", entry.every)
    if entry.every > details["every"]:
        details.setdefault("thinned_from", entry.first)


def kind_and_details(timeline: Timeline, event: Event) -> tuple[str, dict[str, Any]]:
    """The kind and the details that the log gives for an event."""
    match event:
        case Created(setup, note=note):
            return "created", _details_of(note) | {"source": setup.origin.source}
        case Forked(parent=parent, edit=edit):
            source = {"source": timeline.rows_of(parent).name}
            return "forked", _details_of(edit.note if edit else None) | source
        case Edited(note=note):
            return "edited", _details_of(note)
        case Evolved(ending=Cycle() as cycle):
            return "evolved", {"cycle": cycle._asdict(), "lifespan": cycle.start}
        case Evolved(ending=Escape() as escape):
            return "evolved", {"lifespan": escape.start}
        case Evolved():
            return "evolved", {}


def edit_in_words(details: dict[str, Any]) -> list[str]:
    parts = ["after a step"] if "stepped" in details else []
    if "restored" in details:
        parts.append(f"restored generation {details['restored']:,}")
    if "stamped" in details:
        parts.append(f"stamped {details['stamped']}")
    if "set" in details:
        parts.append(f"{figure(details['set'])} set, {figure(details['cleared'])} cleared")
    return parts


def _details_of(note: EditNote | None) -> dict[str, Any]:
    fields = asdict(note) if note else {}
    return {key: value for key, value in fields.items() if value is not None and value is not False}
