"""A world's events as JSON Lines: a header, the events, and a last line that seals them."""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from xxhash import xxh3_128

from lifestore.engine import Grid
from lifestore.errors import InputError, StoreError
from lifestore.formats import json_cells
from lifestore.history import names, removal
from lifestore.history.events import End, Event, Kind
from lifestore.history.reader import Reader
from lifestore.history.recording import replayed
from lifestore.history.timeline import OvertakenError, Timeline
from lifestore.storage.database import Database

_FORMAT, _VERSION = "lifestore dump", 1
_HEX = "digest", "previous", "checksum"


def dump(reader: Reader) -> Iterator[str]:
    timeline, before = reader.timeline, None
    name = timeline.name
    lines = [{"format": _FORMAT, "version": _VERSION, "name": name}]
    for event in timeline.whole_history():
        if not event.digest:
            event = replace(
                event, **End.at(event.generation, reader.grid(event.generation))._asdict()
            )
        # A fork becomes a world of its own, so nothing may be left of its place in this store.
        details = {key: value for key, value in event.detail.items() if key != "parent"}
        kind = event.kind if before else str(Kind.CREATED)
        before = replace(event, kind=kind, details=json.dumps(details)).chained(before)
        lines.append(_fields(before))
    lines.append(_seal(name, before))
    return (json.dumps(line) + "\n" for line in lines)


def _fields(event: Event) -> dict[str, Any]:
    cells = None if event.cells is None else b64encode(event.cells).decode()
    hexed = {key: getattr(event, key).hex() for key in _HEX}
    return {**event.row(), **hexed, "details": event.detail, "cells": cells}


def _event(fields: dict[str, Any]) -> Event | None:
    cells = None if fields["cells"] is None else b64decode(fields["cells"], validate=True)
    unhexed = {key: bytes.fromhex(fields[key]) for key in _HEX}
    return Event.from_row(
        fields | unhexed | {"details": json.dumps(fields["details"]), "cells": cells}
    )


def _seal(name: str, last: Event | None) -> dict[str, Any]:
    head = last.checksum if last else b""
    return {"head": head.hex(), "name_checksum": xxh3_128(name.encode()).hexdigest()}


def load(database: Database, lines: Iterable[str], name: str | None) -> int:
    """Build the world without a name, and name it in the last commit."""
    dumped_name, events = _parsed(lines)
    name = names.checked(dumped_name if name is None else name)
    with database.writing() as queries:
        names.claimed(queries, name)
        timeline = Timeline(database, queries.add_world(None))
    try:
        _rebuild(timeline, events)
        with database.writing() as queries:
            queries.name_world(timeline.row(queries).id, names.claimed(queries, name))
            queries.make_current(timeline.id)
    except BaseException:
        with database.writing() as queries:
            queries.abandon_world(timeline.id)
        raise
    finally:
        removal.sweep(database)
    return timeline.id


def _rebuild(timeline: Timeline, events: list[Event]) -> None:
    grid: Grid = json_cells.grid_of(events[0].detail)
    for event in events:
        try:
            grid, rows = replayed(timeline.id, grid, event)
            if grid.size and event.cells and not grid.frame.holds(grid.bounds):
                raise ValueError("cells outside the world")
            timeline.append([event], rows)
        except ValueError:
            raise InputError(
                f"The dump has been altered: its events do not lead to the generation "
                f"{event.generation} that it describes."
            ) from None
        except OvertakenError:
            raise StoreError("The load paused for so long that it was cleared away.") from None


def _parsed(lines: Iterable[str]) -> tuple[str, list[Event]]:
    numbered = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    name = _name_in(numbered[0][1] if numbered else "")
    events: list[Event] = []
    for number, line in numbered[1:]:
        before, is_last = events[-1] if events else None, number == numbered[-1][0]
        try:
            fields = json.loads(line)
            if is_last and before and fields == _seal(name, before):
                return name, events
            event = _event(fields)
        except (ValueError, TypeError, KeyError, RecursionError):
            event = None
        if event is None or event != event.chained(before):
            raise InputError(f"The dump is cut off or altered: line {number} fails its checksum.")
        events.append(event)
    raise InputError("The dump is cut off: its last line is missing.")


def _name_in(line: str) -> str:
    try:
        header = json.loads(line)
    except (ValueError, RecursionError):
        header = None
    match header:
        case {"format": format_, "version": int(version), "name": str(name)} if format_ == _FORMAT:
            if version != _VERSION:
                raise InputError("This dump is from a newer lifestore. Upgrade to load it.")
            return names.checked(name)
    raise InputError("This is not a dump from `life dump`. For a pattern, use `life new --file`.")
