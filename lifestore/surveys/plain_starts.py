"""Telling which starts are plain: so small and regular that many can be read together.

Nothing is refused here. A start that is not plain is only slower to read.
"""

import re
from collections.abc import Hashable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifestore.engine import Grid
from lifestore.engine.checks import check_cell_array
from lifestore.engine.grid import surface_of
from lifestore.errors import InputError
from lifestore.formats.parsing import State

# In characters of a text, or cells of an array. A larger start is about as quick to read by itself.
_LARGEST = 4096

_RLE = re.compile(
    r"""(?P<header> x\ ?=\ ?\d{1,9} ,\ ?y\ ?=\ ?\d{1,9} (,\ ?rule\ ?=\ ?[-\w/:,]{1,99})? [ \n] )?
    (?P<items> (?: [bo$] | [1-9]\d{0,3}[bo$] )++ !)""",
    re.VERBOSE | re.ASCII,
)
_PICTURE = re.compile(r"[./]*+(?P<alive>[oO*])(?:[./]|(?P=alive))*+")
_TAGS = bytes.maketrans(b"\0\1", b"bo")


class PlainStart(NamedTuple):
    """`items` are its cells in RLE. `header` is all else in it, such as a size or a rule."""

    state: State
    header: Hashable
    items: str


def as_plain(state: State) -> PlainStart | None:
    plain = None
    match state:
        case str() if len(state) <= _LARGEST:
            plain = _of_rle(state) or _of_picture(state)
        case Grid() if state.frame.area <= _LARGEST:
            world = state.size, surface_of(state), state.rule
            plain = PlainStart(state, world, _items(state.to_numpy()))
        case np.ndarray() if 0 < state.size <= _LARGEST:
            with suppress(InputError):
                cells = check_cell_array(state, "A grid").copy()  # The caller may use it again.
                plain = PlainStart(cells, cells.shape, _items(cells))
    return plain if plain and "o" in plain.items else None


def _of_rle(text: str) -> PlainStart | None:
    parts = _RLE.fullmatch(text)
    return PlainStart(text, parts["header"], parts["items"]) if parts else None


def _of_picture(text: str) -> PlainStart | None:
    """Such as `.o./..o/ooo`, with two rows or more, all of one length."""
    picture, rows = _PICTURE.fullmatch(text), text.split("/")
    if not picture or len(rows) < 2 or len(set(map(len, rows))) > 1:
        return None
    items = "$".join(rows).replace(".", "b").replace(picture["alive"], "o")
    return PlainStart(text, (picture["alive"], len(rows[0]), len(rows)), items)


def _items(cells: NDArray[Any]) -> str:
    """An item for each cell of a [y, x] array."""
    height, width = cells.shape
    rows = np.full((height, width + 1), ord("$"), np.uint8)
    rows[:, :width] = cells
    return rows.tobytes().translate(_TAGS).decode()
