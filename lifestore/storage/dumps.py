"""A world's events as JSON Lines: a header, the events' rows, and a last line that seals them."""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterator
from typing import Any

from xxhash import xxh3_128

from lifestore.errors import InputError
from lifestore.history import names
from lifestore.history.entries import Entry
from lifestore.storage.event_rows import Row, entry_of, rows_of

_FORMAT, _VERSION = "lifestore dump", 1
_HEX = "digest", "previous", "checksum"


def write(name: str, entries: list[Entry]) -> Iterator[str]:
    rows = rows_of(entries, previous=b"")
    header = {"format": _FORMAT, "version": _VERSION, "name": name}
    for line in header, *map(_line, rows), _seal(name, rows[-1]["checksum"]):
        yield json.dumps(line) + "\n"


def _line(row: Row) -> dict[str, Any]:
    cells = None if row["cells"] is None else b64encode(row["cells"]).decode()
    hexed = {key: row[key].hex() for key in _HEX}
    return {**row, **hexed, "details": json.loads(row["details"]), "cells": cells}


def _row(line: dict[str, Any]) -> Row:
    cells = None if line["cells"] is None else b64decode(line["cells"], validate=True)
    unhexed = {key: bytes.fromhex(line[key]) for key in _HEX}
    return line | unhexed | {"details": json.dumps(line["details"]), "cells": cells}


def _seal(name: str, head: bytes) -> dict[str, Any]:
    return {"head": head.hex(), "name_checksum": xxh3_128(name.encode()).hexdigest()}


def read(text: str) -> tuple[str, list[Entry]]:
    """The name and the entries in a dump whose chain of checksums is whole."""
    numbered = [(number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    name, head = _name_in(numbered[0][1] if numbered else ""), b""
    entries: list[Entry] = []
    for number, line in numbered[1:]:
        try:
            fields = json.loads(line)
            if number == numbered[-1][0] and entries and fields == _seal(name, head):
                return name, entries
            row = _row(fields)
            entry = entry_of(row) if row["previous"] == head else None
        except (ValueError, TypeError, KeyError, RecursionError):
            entry = None
        if entry is None:
            raise InputError(f"The dump is cut off or altered: line {number} fails its checksum.")
        entries.append(entry)
        head = row["checksum"]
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
    raise InputError("This is not the dump of a world.", "For a pattern, use `read_pattern()`.")
