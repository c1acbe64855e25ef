"""Events as rows of the `events` table. Every stored name and every checksummed byte is here."""

import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from xxhash import xxh3_128

from lifestore.engine import Grid
from lifestore.engine.grid import surface_of
from lifestore.engine.surfaces import Surface
from lifestore.errors import InputError
from lifestore.history.endings import Cycle, Escape
from lifestore.history.entries import Entry, Signature
from lifestore.history.events import (
    Created,
    Edited,
    EditNote,
    Event,
    EventCells,
    Evolved,
    Forked,
    Setup,
)
from lifestore.history.origin import Origin, Symbols
from lifestore.storage import codec

EventRow = Mapping[Any, Any]

ENDINGS = "cycled", "settled"

# A larger population goes in the details, as text. Up to this, any reader of JSON keeps it exact.
_LARGEST_POPULATION = 2**53

_CHECKSUMMED = (
    *("number", "kind", "command", "time", "first", "generation", "since"),
    *("population", "digest", "details", "previous", "cells"),
)
_DETAIL_KEYS = (
    *("width", "height", "rule", "edges", "surface", "symbols", "origin", "parent", "edit"),
    *("source", "name", "author", "comments", "seed"),  # Of an origin.
    *("set", "cleared", "restored", "stamped", "stepped"),  # Of an edit.
    *("every", "start", "period", "proved"),
    "population",
)


def details_text(details: dict[str, Any]) -> str:
    """Details as they are stored, whatever order their keys come in."""

    def ordered(fields: dict[str, Any]) -> dict[str, Any]:
        pairs = sorted(fields.items(), key=lambda pair: _DETAIL_KEYS.index(pair[0]))
        return {key: ordered(value) if isinstance(value, dict) else value for key, value in pairs}

    return json.dumps(ordered(details))


def checksum(row: EventRow) -> bytes:
    total = xxh3_128()
    for column in _CHECKSUMMED:
        if (value := row[column]) is not None:
            data = value if isinstance(value, bytes) else str(value).encode()
            total.update(b"%d:" % len(data))
            total.update(data)
    return total.digest()


def rows_of(entries: list[Entry], previous: bytes) -> list[EventRow]:
    """Rows in a chain, which follows the row with this checksum."""
    rows: list[EventRow] = []
    for entry in entries:
        kind, details, cells = _stored(entry.event)
        population = entry.result.population
        if population > _LARGEST_POPULATION:
            details["population"], population = str(population), _LARGEST_POPULATION
        row = {
            "number": entry.number,
            "kind": kind,
            "command": entry.command,
            "time": entry.time.isoformat(timespec="seconds"),
            "first": entry.first,
            "generation": entry.generation,
            "since": entry.last_edit,
            "population": population,
            "digest": entry.result.digest,
            "details": details_text(details),
            "previous": previous,
            "cells": None if cells is None else cells.data,
        }
        row["checksum"] = previous = checksum(row)
        rows.append(row)
    return rows


def _stored(event: Event) -> tuple[str, dict[str, Any], EventCells | None]:
    """The kind, the details and the cells of an event."""
    match event:
        case Created(setup, cells, note):
            return "created", _stored_setup(setup) | _stored_note(note), cells
        case Forked(setup, parent, edit=edit):
            details = _stored_setup(setup) | {"parent": parent}
            if edit:
                return "forked", details | _stored_note(edit.note), edit.flips
            return "forked", details, None
        case Edited(flips, note):
            return "edited", _stored_note(note), flips
        case Evolved(every=every, ending=Cycle(start, period)):
            return "cycled", _given(every=every, start=start, period=period), None
        case Evolved(every=every, ending=Escape(start, period, end)):
            return "settled", _given(every=every, start=start, period=period, proved=end), None
        case Evolved(every=every):
            return "evolved", {"every": every}, None


def _given(**details: object) -> dict[str, Any]:
    return {key: value for key, value in details.items() if value is not None}


def _stored_setup(setup: Setup) -> dict[str, Any]:
    blank, origin = setup.blank, setup.origin
    width, height = blank.size or (None, None)
    is_told_by_edges = surface_of(blank) == Surface(blank.edges)
    return {
        "width": width,
        "height": height,
        "rule": str(blank.rule),
        "edges": str(blank.edges),
        **({} if is_told_by_edges else {"surface": blank.surface}),
        "symbols": [setup.symbols.alive, setup.symbols.dead],
        "origin": {
            "source": origin.source,
            "name": origin.name,
            "author": origin.author,
            "comments": origin.comments,
            "seed": origin.seed,
        },
    }


def _stored_note(note: EditNote | None) -> dict[str, Any]:
    if note is None:
        return {}
    sources = _given(restored=note.restored, stamped=note.stamped, stepped=note.stepped or None)
    return {"edit": {"set": note.set, "cleared": note.cleared, **sources}}


def entry_of(row: EventRow | None) -> Entry | None:
    """The entry in a row, or None if the row is missing, fails its checksum or makes no sense."""
    if row is None or row["checksum"] != checksum(row):
        return None
    try:
        details = json.loads(row["details"])
        entry = Entry(
            event=_event(row, details),
            command=row["command"],
            time=datetime.fromisoformat(row["time"]),
            result=Signature(int(details.get("population", row["population"])), row["digest"]),
            number=row["number"],
            first=row["first"],
            last_edit=row["since"],
        )
    except (ValueError, TypeError, KeyError, AttributeError):
        return None
    return entry if entry.generation == row["generation"] else None


def _event(row: EventRow, details: dict[str, Any]) -> Event:
    length = row["generation"] - row["first"] + 1
    note = _note(details["edit"]) if "edit" in details else None
    cells = None if row["cells"] is None else codec.Packed(row["cells"])
    edit = Edited(cells, note) if cells and note else None
    every = details.get("every")
    match row["kind"]:
        case "created" if cells:
            return Created(_setup(details), cells, note)
        case "forked":
            return Forked(_setup(details), details["parent"], length - 1, row["since"], edit)
        case "edited" if edit:
            return edit
        case "evolved" if not cells:
            return Evolved(length, every)
        case "cycled" if not cells:
            return Evolved(length, every, Cycle(details["start"], details["period"]))
        case "settled" if not cells:
            escape = Escape(details["start"], details["period"], details["proved"])
            return Evolved(length, every, escape)
    raise InputError("It is no known kind of event.")


def _setup(details: dict[str, Any]) -> Setup:
    size = None if details["width"] is None else (details["width"], details["height"])
    alive, dead = details["symbols"]
    origin = {key: details["origin"][key] for key in ("source", "name", "author", "comments")}
    return Setup(
        Grid(size, edges=details.get("surface", details["edges"]), rule=details["rule"]),
        Symbols(alive, dead),
        Origin(**origin, seed=details["origin"]["seed"]),
    )


def _note(note: dict[str, Any]) -> EditNote:
    sources = note.get("restored"), note.get("stamped")
    return EditNote(note["set"], note["cleared"], *sources, stepped=note.get("stepped") is True)
