"""Reading JSON: what `life show` writes, and the matrices and lists that programs keep."""

import json
import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from lifestore.engine.surfaces import is_suffix, size_and_surface
from lifestore.errors import Advice, Call, InputError
from lifestore.formats.freeform import coordinates, typed_grids
from lifestore.formats.freeform.rows import Row, advice_to_read_as
from lifestore.formats.freeform.sections import Sections
from lifestore.formats.golly_syntax import error_at
from lifestore.formats.pattern import Pattern, with_details
from lifestore.formats.read_as import ReadAs
from lifestore.formats.world_options import WorldOptions, meaning_of
from lifestore.history.origin import Origin

_COMMENT_OUTSIDE_STRINGS = re.compile(r'(?m)^(?:[^"\n]|"[^"\n]*")*?(//|/\*|#)')
_START = re.compile(
    r"""(\s*(//.*|/\*[^*]*\*/))*+ \s*  # After any comments,
    ( \{\s*["}/]                       # an object,
    | \[\s*[{"/\[] )                   # or an array of objects, strings or arrays.""",
    re.VERBOSE,
)
_KEY_FOR_LIVE_CELLS = re.compile(r"cells|.*(live|coord|point|position).*")
_KEYS_FOR_NAME = "world", "name", "title"
_KEYS_THAT_LIFESTORE_ADDS = "generation", "population", "edited"


def detects(text: str) -> bool:
    """Other brackets, such as `{{0, 1}, {1, 1}}`, are left to the reader of typed grids."""
    return bool(_START.match(text[:10_000]))


def read(text: str, alive: str | None, read_as: ReadAs | None) -> Pattern:
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        return _read_malformed(text, error, alive, read_as)
    except (ValueError, RecursionError):
        data = {}  # A number too long or nesting too deep. It is refused for having no cells.
    fields = dict(_flattened(data if isinstance(data, dict) else {"": data}))
    cells_key = _key_of_cells(fields)
    rows = fields.pop(cells_key)
    given = {key: value for key, value in fields.items() if value is not None}
    stated = _stated_in(given, read_as)
    is_from_lifestore = "population" in given  # Then its pairs are surely an x and a y.
    known_reading = read_as or (ReadAs.COORDINATES if is_from_lifestore else None)
    if _are_coordinates(cells_key, rows, stated, known_reading):
        are_bare_pairs = bool(rows) and isinstance(rows[0], list)  # Not {"x": 1, "y": 2}.
        is_swapped = are_bare_pairs and read_as is ReadAs.ROW_COL
        cells = _whole_numbers([row[::-1] for row in rows] if is_swapped else rows)
        is_assumed = are_bare_pairs and not is_swapped and not is_from_lifestore
        stated = coordinates.without_lone_side(stated)
        pattern = with_details(coordinates.pattern_of(cells, stated), is_order_assumed=is_assumed)
    else:
        pattern = typed_grids.read(_sections(rows), stated, alive, read_as)
    name = next((str(given[key]) for key in _KEYS_FOR_NAME if key in given), "")
    return with_details(replace(pattern, origin=Origin(name=name)), separator="")


def _key_of_cells(fields: dict[str, Any]) -> str:
    keys = [key for key, value in fields.items() if _holds_cells(key, value)]
    if len(keys) != 1:
        found = f"has several: {', '.join(map(repr, keys))}" if keys else "has none"
        raise InputError(f'JSON needs one matrix, or "cells": [[x, y], ...], and this {found}.')
    return keys[0]


def _stated_in(fields: dict[str, Any], read_as: ReadAs | None) -> WorldOptions:
    """The settings among the fields. Keys that mean nothing here get a notice."""
    settings = [(key, str(value)) for key, value in fields.items() if meaning_of(key)]
    stated = WorldOptions.by_pairs(settings, rows_first=read_as is ReadAs.ROW_COL)
    known = [*_KEYS_FOR_NAME, *_KEYS_THAT_LIFESTORE_ADDS]
    if is_suffix(surface := fields.get("surface")):
        stated = stated.joined(WorldOptions.of(None, *size_and_surface(str(surface))))
        known.append("surface")
    if unused := [repr(key) for key in fields if not meaning_of(key) and key not in known]:
        logging.getLogger(__name__).warning("These keys are not used: %s.", ", ".join(unused[:20]))
    return stated


def _read_malformed(
    text: str, error: json.JSONDecodeError, alive: str | None, read_as: ReadAs | None
) -> Pattern:
    if '"lifestore dump"' in text[:200]:
        raise InputError(
            "This is the dump of a whole world.", Advice("Read it with {}.", Call.LOAD)
        )
    if comment := _COMMENT_OUTSIDE_STRINGS.search(text[:1_000_000]):
        raise error_at(text, comment.start(1), "JSON cannot hold a comment. Remove it.")
    # Python prints `[[True, False]]`, and NumPy prints `[[0 1]]`.
    may_be_printed_matrix = text.lstrip().startswith("[") and '"' not in text
    if may_be_printed_matrix and text.count("[") == text.count("]"):
        return typed_grids.read(Sections.of(text), WorldOptions(), alive, read_as)
    raise error_at(text, error.pos, f"this is not one JSON value. {error.msg}.")


def _flattened(fields: dict[str, Any], depth: int = 0) -> Iterator[tuple[str, Any]]:
    """The fields with those of inner objects among them, as for `{"config": {"rule": ...}}`."""
    for key, value in fields.items():
        if isinstance(value, dict) and depth < 3 and meaning_of(key) != "rule":
            yield from _flattened(value, depth + 1)
        else:
            yield key.lower(), value


def _holds_cells(key: str, value: Any) -> bool:
    if not isinstance(value, list) or key.startswith("comment"):
        return False
    if not value:  # Only its key can tell that an empty list is of cells.
        return bool(_KEY_FOR_LIVE_CELLS.fullmatch(key))
    return isinstance(value[0], list | dict | str)


def _are_coordinates(
    key: str, rows: list[Any], stated: WorldOptions, read_as: ReadAs | None
) -> bool:
    """Whether the rows are positions, such as `[[5, 2]]`, and not the rows of a matrix.

    Pairs of only 0 and 1 may be either. They are positions only under a key such as `cells`.
    """
    if not rows or isinstance(rows[0], dict):
        return True
    if not all(isinstance(row, list) and len(row) == 2 for row in rows):
        return False
    if read_as:
        return read_as in (ReadAs.COORDINATES, ReadAs.ROW_COL)
    if isinstance(rows[0][0], bool | str):
        return False
    if any(value not in (0, 1) for row in rows for value in row):
        return True
    if not _KEY_FOR_LIVE_CELLS.fullmatch(key):
        return False
    has_repeats = len(set(map(tuple, rows))) < len(rows)
    has_size_of_matrix = (stated.width, stated.height) == (2, len(rows))
    if has_repeats or has_size_of_matrix:
        raise InputError(
            f"{key!r} may be {len(rows)} live cells, the first at {rows[0][0]},{rows[0][1]}, "
            f"or the rows of a 2x{len(rows)} matrix.",
            advice_to_read_as("coordinates", "table"),
        )
    return True


def _whole_numbers(cells: list[Any]) -> list[Any]:
    """The cells as pairs, with 2.0 as 2. What is still no whole number, the grid will refuse."""
    if cells and isinstance(cells[0], dict):
        cells = [_pair(cell) for cell in cells]
    if all(type(x) is int and type(y) is int for x, y in cells):
        return cells
    return [[int(n) if isinstance(n, float) and n.is_integer() else n for n in c] for c in cells]


def _pair(cell: Any) -> list[Any]:
    fields = {key.lower(): n for key, n in cell.items()} if isinstance(cell, dict) else {}
    match fields:
        case {"x": x, "y": y, **rest} | {"col": x, "row": y, **rest} if not rest:
            return [x, y]
    raise InputError(f'A live cell has only an "x" and a "y", but one is {str(cell)[:60]}.')


def _sections(rows: list[Any]) -> Sections:
    """A matrix as if it had been typed: strings as a picture, and arrays as a table."""
    if all(isinstance(row, str) and "\n" not in row for row in rows):
        return Sections([], [], [Row(0, 0, row) for row in rows], None)
    if not all(isinstance(row, list) for row in rows):
        raise InputError("The rows of a matrix are all arrays, or all strings.")
    texts = (";".join(["" if value is None else str(value) for value in row]) for row in rows)
    return Sections([], [], [Row(0, 0, text or " ") for text in texts], ";")
