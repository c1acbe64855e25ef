"""Writing JSON that has cells in it, without holding all of their text at once."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from lifestore.engine import Grid, arrays


def setting_of(grid: Grid) -> dict[str, Any]:
    width, height = grid.size or (None, None)
    edges = {"edges": str(grid.edges), "surface": grid.surface}
    return {"width": width, "height": height, "rule": str(grid.rule), **edges}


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
