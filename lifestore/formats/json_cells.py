"""A generation as one JSON object."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from lifestore.engine import CONWAY, Grid, bulk
from lifestore.errors import InputError
from lifestore.formats.pattern import Origin, Pattern
from lifestore.formats.syntax import error_at


def detects(text: str) -> bool:
    return text.lstrip().startswith("{")


def read(text: str) -> Pattern:
    if text.lstrip().startswith('{"format": "lifestore dump"'):
        raise InputError("This is the dump of a whole world.", "Read it with `store.load()`.")
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        raise error_at(text, error.pos, f"this is not one JSON object. {error.msg}.") from None
    except (ValueError, RecursionError):
        data = {}
    cells = data.get("cells")
    if not isinstance(cells, list) or not all(isinstance(cell, list) for cell in cells):
        raise InputError('JSON needs "cells": [[x, y], ...].')
    size: Any = data.get("width"), data.get("height")
    rule = str(data.get("rule") or CONWAY)
    edges = data.get("edges") or None
    grid = Grid(None if size == (None, None) else size, cells, edges=edges, rule=rule)
    return replace(Pattern.of(grid), origin=Origin(name=str(data.get("world") or "")))


def setting_of(grid: Grid) -> dict[str, Any]:
    width, height = grid.size or (None, None)
    return {"width": width, "height": height, "rule": str(grid.rule), "edges": str(grid.edges)}


def write(fields: Mapping[str, Any]) -> Iterator[str]:
    """One line of JSON. A grid among the values becomes the list of its cells."""
    for index, (key, value) in enumerate(fields.items()):
        yield f"{', ' if index else '{'}{json.dumps(key)}: "
        if isinstance(value, Grid):
            yield "["
            for batch, (x, y) in enumerate(bulk.positions(value)):
                pairs = ", ".join(map("[{}, {}]".format, x.tolist(), y.tolist()))
                yield f", {pairs}" if batch else pairs
            yield "]"
        else:
            yield json.dumps(value)
    yield "}\n"
