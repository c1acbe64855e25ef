"""What a world says of itself: its state now, and its log."""

from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any

from lifestore.analysis.cycles import Cycle
from lifestore.engine import Edges, Rule, Size
from lifestore.formats.pattern import Origin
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
from lifestore.worlds.reader import Reader
from lifestore.worlds.tagging import tags_of
from lifestore.worlds.timeline import Timeline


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
    lifespan: int | None
    tags: dict[str, int] = field(hash=False)

    @property
    def fate(self) -> str:
        return fate_in_words(self.cycle, self.lifespan, self.population)


def fate_in_words(cycle: Cycle | None, lifespan: int | None, population: int) -> str:
    if cycle:
        return cycle.in_words(population)
    if lifespan is not None:
        return f"settled at generation {lifespan:,}"
    return "no repeat yet" if population else "died out"


@dataclass
class LogEntry:
    """One command, however many commits it took. `generation` is the one that it ended at."""

    kind: str
    generation: int
    time: datetime
    details: dict[str, Any] = field(default_factory=dict)


def info_at(reader: Reader, generation: int) -> Info:
    """An ending counts from its start on, whenever it was found."""
    ending = reader.timeline.ending_at(generation)
    return replace(
        info(reader.timeline),
        generation=generation,
        population=reader.grid(generation).population,
        cycle=ending if isinstance(ending, Cycle) else None,
        lifespan=ending.start if ending else None,
    )


def info(timeline: Timeline) -> Info:
    tip, row, opening = timeline.rows.tip(), timeline.rows.row(), timeline.rows.opening
    blank, forked_from = opening.setting.blank, None
    if isinstance(opening, Forked):
        forked_from = timeline.rows_of(opening.parent).name, opening.generation
    return Info(
        row.name or "",
        blank.size,
        blank.edges,
        blank.rule,
        tip.generation,
        tip.result.population,
        tip.cycle,
        opening.setting.origin,
        forked_from,
        row.bytes,
        tip.ending.start if tip.ending else None,
        tags_of(timeline),
    )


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
    for label, generation in tags_of(timeline).items():
        line = next(line for line in lines.values() if line.generation >= generation)
        line.details.setdefault("tags", {})[label] = generation
    return list(lines.values())


def told(timeline: Timeline, event: Event) -> tuple[str, dict[str, Any]]:
    """What the log calls an event, and says of it."""
    match event:
        case Created(setting, note=note):
            return "created", _told_note(note) | {"source": setting.origin.source}
        case Forked(parent=parent, edit=edit):
            source = {"source": timeline.rows_of(parent).name}
            return "forked", _told_note(edit.note if edit else None) | source
        case Edited(note=note):
            return "edited", _told_note(note)
        case Evolved():
            return "evolved", {}
        case Cycled(cycle=cycle):
            return "evolved", {"cycle": cycle._asdict(), "lifespan": cycle.start}
        case Settled(settling=settling):
            return "evolved", {"lifespan": settling.start}


def _told_note(note: EditNote | None) -> dict[str, Any]:
    fields = asdict(note) if note else {}
    return {key: value for key, value in fields.items() if value is not None and value is not False}
