"""A world's events as JSON Lines: a header, the events' rows, and a last line of checksums."""

import json
import re
from base64 import b64decode, b64encode
from collections.abc import Iterator
from typing import Any

from xxhash import xxh3_128

from lifestore.engine.checks import check_count, check_type
from lifestore.errors import Advice, Call, InputError
from lifestore.history import names
from lifestore.history.entries import Entry
from lifestore.storage.event_rows import EventRow, checksum, details_text, entry_of, rows_of

_FORMAT, _VERSION = "lifestore dump", 4
_HEX = "digest", "previous", "checksum"
_WHOLE_NUMBERS = "number", "first", "generation", "since", "population"
_UNREADABLE = ValueError, TypeError, KeyError, AttributeError, RecursionError


def write(name: str, entries: list[Entry], tags: dict[str, int]) -> Iterator[str]:
    rows = rows_of(entries, previous=b"")
    header = {"format": _FORMAT, "version": _VERSION, "name": name}
    header |= {"tags": tags} if tags else {}
    for line in header, *map(_line, rows), _last_line(name, tags, rows[-1]["checksum"]):
        yield json.dumps(line) + "\n"


def _line(row: EventRow) -> dict[str, Any]:
    cells = None if row["cells"] is None else b64encode(row["cells"]).decode()
    hexed = {key: row[key].hex() for key in _HEX}
    return {**row, **hexed, "details": json.loads(row["details"]), "cells": cells}


def _row(line: dict[str, Any]) -> EventRow:
    if any(type(line[key]) is not int for key in _WHOLE_NUMBERS):
        raise TypeError
    cells = None if line["cells"] is None else b64decode(line["cells"], validate=True)
    unhexed = {key: bytes.fromhex(line[key]) for key in _HEX}
    return line | unhexed | {"details": details_text(line["details"]), "cells": cells}


def _last_line(name: str, tags: dict[str, int], head: bytes) -> dict[str, Any]:
    labels = "".join(f"@{label}@{generation}" for label, generation in sorted(tags.items()))
    return {"head": head.hex(), "name_checksum": xxh3_128((name + labels).encode()).hexdigest()}


def read(text: str) -> tuple[str, list[Entry], dict[str, int]]:
    """The name, entries and tags in a dump whose chain is whole, and whose events fit together."""
    lines = _values(text)
    _, header = next(lines, (0, None))
    head = b""  # The checksum of the latest event.
    name, tags = _name_in(header), _tags_in(header)
    entries: list[Entry] = []
    for number, line in lines:
        if entries and line == _last_line(name, tags, head):
            if next(lines, None):
                raise InputError(f"The dump goes on after its last line, line {number}.")
            if max(tags.values(), default=0) > entries[-1].generation:
                raise InputError("The dump is not genuine: it tags a generation that it lacks.")
            return name, entries, tags
        try:
            row = _row(line)
            is_sound = (row["previous"], row["checksum"]) == (head, checksum(row))
        except _UNREADABLE:
            is_sound = False
        if not is_sound:
            raise InputError(f"The dump is cut off or altered: line {number} fails its checksum.")
        entry, head = entry_of(row), row["checksum"]
        before = entries[-1] if entries else None
        if entry is None or not entry.follows(before):
            raise InputError(f"The dump is not genuine: line {number} is an impossible event.")
        entries.append(entry)
    raise InputError("The dump is cut off: its last line is missing.")


def _values(text: str) -> Iterator[tuple[int, Any]]:
    """Each JSON value with the line that it starts on, however a tool has laid them out."""
    number = 1
    start = end = 0
    while found := re.compile(r"\S").search(text, end):
        number += text.count("\n", start, found.start())
        start = found.start()
        try:
            value, end = json.JSONDecoder(parse_float=_number).raw_decode(text, start)
        except _UNREADABLE:
            value, end = None, len(text)
        yield number, value


def _number(text: str) -> int | float:
    """`jq` writes a large whole number with an exponent, as in 1e+18."""
    number = float(text)
    return int(number) if number.is_integer() else number


def _name_in(header: Any) -> str:
    match header:
        case {"format": format_, "version": int(version), "name": str(name)} if format_ == _FORMAT:
            if version not in range(1, _VERSION + 1):
                raise InputError("This dump is from a newer lifestore. Upgrade to load it.")
            return names.checked(name)
    raise InputError(
        "This is not the dump of a world.", Advice("For a pattern, use {}.", Call.READ_PATTERN)
    )


def _tags_in(header: Any) -> dict[str, int]:
    tags = header.get("tags", {})
    check_type(tags, dict, "The tags of a dump are an object")
    return {
        names.checked_label(label): check_count(n, "A tagged generation")
        for label, n in tags.items()
    }
