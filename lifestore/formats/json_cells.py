"""JSON: a generation as lifestore writes it, and the matrices and lists that programs keep."""

import json
import logging
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from lifestore.engine import Grid, arrays
from lifestore.errors import Advice, Call, InputError
from lifestore.formats.freeform import coordinates, typed_grids
from lifestore.formats.freeform.rows import Row, advice_to_read_as
from lifestore.formats.freeform.sections import Sections
from lifestore.formats.freeform.typed_grids import ReadAs
from lifestore.formats.golly_syntax import error_at
from lifestore.formats.pattern import Pattern
from lifestore.formats.world_options import WorldOptions, meaning_of
from lifestore.history.origin import Origin

_COMMENT = re.compile(r'(?m)^(?:[^"\n]|"[^"\n]*")*?(//|/\*|#)')
_LISTS_OF_CELLS = re.compile(r"cells|.*(live|coord|point|position).*")
_NAMES, _OWN_FIGURES = ("world", "name", "title"), ("generation", "population", "edited")


def detects(text: str) -> bool:
    """An object, or an array of arrays or of strings. Other brackets may be a program's print."""
    return bool(
        re.match(r'(\s*(//.*|/\*[^*]*\*/))*+\s*(\{\s*["}/]|\[\s*[{"/]|\[\s*\[)', text[:10_000])
    )


def read(text: str, alive: str | None, read_as: ReadAs | None) -> Pattern:
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        return _read_malformed(text, error, alive, read_as)
    except (ValueError, RecursionError):
        data = {}
    fields = dict(_flattened(data if isinstance(data, dict) else {"": data}))
    lists = {key: value for key, value in fields.items() if _holds_cells(key, value)}
    if len(lists) != 1:
        found = f"has several: {', '.join(map(repr, lists))}" if lists else "has none"
        raise InputError(f'JSON needs one matrix, or "cells": [[x, y], ...], and this {found}.')
    ((key, rows),) = lists.items()
    del fields[key]
    given = {name: value for name, value in fields.items() if value is not None}
    stated = WorldOptions.by_pairs(
        ((name, str(value)) for name, value in given.items() if meaning_of(name)),
        read_as is ReadAs.ROW_COL,
    )
    known = (*_NAMES, *_OWN_FIGURES)
    if unused := [repr(name) for name in given if not meaning_of(name) and name not in known]:
        logging.getLogger(__name__).warning("These keys are not used: %s.", ", ".join(unused[:20]))
    is_own = "population" in given  # lifestore wrote it, so its pairs are an x and a y.
    if _are_coordinates(key, rows, stated, read_as or (ReadAs.COORDINATES if is_own else None)):
        are_unnamed = bool(rows) and isinstance(rows[0], list)
        is_swapped = are_unnamed and read_as is ReadAs.ROW_COL
        cells = _whole_numbers([row[::-1] for row in rows] if is_swapped else rows)
        is_assumed = are_unnamed and not is_swapped and not is_own
        pattern = replace(coordinates.pattern_of(cells, stated), is_order_assumed=is_assumed)
    else:
        pattern = typed_grids.read(_sections(rows), stated, alive, read_as)
    name = next((str(given[key]) for key in _NAMES if key in given), "")
    return replace(pattern, origin=Origin(name=name), separator="")


def _read_malformed(
    text: str, error: json.JSONDecodeError, alive: str | None, read_as: ReadAs | None
) -> Pattern:
    if '"lifestore dump"' in text[:200]:
        raise InputError(
            "This is the dump of a whole world.", Advice("Read it with {}.", Call.LOAD)
        )
    if comment := _COMMENT.search(text[:1_000_000]):
        raise error_at(text, comment.start(1), "JSON cannot hold a comment. Remove it.")
    if text.lstrip().startswith("[") and '"' not in text and text.count("[") == text.count("]"):
        # As Python or NumPy prints it.
        return typed_grids.read(Sections.of(text), WorldOptions(), alive, read_as)
    raise error_at(text, error.pos, f"this is not one JSON value. {error.msg}.")


def _flattened(fields: dict[str, Any], depth: int = 0) -> Iterator[tuple[str, Any]]:
    for key, value in fields.items():
        if isinstance(value, dict) and depth < 3 and meaning_of(key) != "rule":
            yield from _flattened(value, depth + 1)
        else:
            yield key.lower(), value


def _holds_cells(key: str, value: Any) -> bool:
    if not isinstance(value, list) or key.startswith("comment"):
        return False
    return (
        isinstance(value[0], list | dict | str) if value else bool(_LISTS_OF_CELLS.fullmatch(key))
    )


def _are_coordinates(
    key: str, rows: list[Any], stated: WorldOptions, read_as: ReadAs | None
) -> bool:
    """Pairs of numbers under a key such as `cells`. Any others are read as a typed grid is."""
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
    if not _LISTS_OF_CELLS.fullmatch(key):
        return False
    if len(set(map(tuple, rows))) < len(rows) or (stated.width, stated.height) == (2, len(rows)):
        raise InputError(
            f"{key!r} may be {len(rows)} live cells, the first at {rows[0][0]},{rows[0][1]}, "
            f"or the rows of a 2x{len(rows)} matrix.",
            advice_to_read_as("coordinates", "table"),
        )
    return True


def _whole_numbers(cells: list[Any]) -> list[Any]:
    if cells and isinstance(cells[0], dict):
        cells = [_pair(cell) for cell in cells]
    if all(type(x) is int and type(y) is int for x, y in cells):
        return cells
    return [[int(n) if isinstance(n, float) and n.is_integer() else n for n in c] for c in cells]


def _pair(cell: Any) -> list[Any]:
    match {str(key).lower(): n for key, n in cell.items()} if isinstance(cell, dict) else cell:
        case {"x": x, "y": y, **rest} | {"col": x, "row": y, **rest} if not rest:
            return [x, y]
    raise InputError(f'A live cell has only an "x" and a "y", but one is {str(cell)[:60]}.')


def _sections(rows: list[Any]) -> Sections:
    if all(isinstance(row, str) and "\n" not in row for row in rows):
        return Sections([], [], [Row(0, 0, row) for row in rows], None)
    if not all(isinstance(row, list) for row in rows):
        raise InputError("The rows of a matrix are all arrays, or all strings.")
    texts = (";".join(["" if value is None else str(value) for value in row]) for row in rows)
    return Sections([], [], [Row(0, 0, text or " ") for text in texts], ";")


def setting_of(grid: Grid) -> dict[str, Any]:
    width, height = grid.size or (None, None)
    return {"width": width, "height": height, "rule": str(grid.rule), "edges": str(grid.edges)}


def write(fields: Mapping[str, Any]) -> Iterator[str]:
    """One line of JSON. A grid among the values becomes the list of its cells."""
    for index, (key, value) in enumerate(fields.items()):
        yield f"{', ' if index else '{'}{json.dumps(key)}: "
        if isinstance(value, Grid):
            yield "["
            for batch, (x, y) in enumerate(arrays.positions(value)):
                pairs = ", ".join(map("[{}, {}]".format, x.tolist(), y.tolist()))
                yield f", {pairs}" if batch else pairs
            yield "]"
        else:
            yield json.dumps(value)
    yield "}\n"
