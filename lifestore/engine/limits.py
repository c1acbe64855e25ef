"""The limits on grids, each with its reason, and the checks on what callers pass in."""

import operator
from types import UnionType
from typing import Any, SupportsIndex

import numpy as np

from lifestore.errors import InputError, LimitError

# A tile's column and row share one 64-bit key, which reaches 2**37 cells each way.
MAX_POSITION = 10**11

# 512 MB of cells: a full 64,000x64,000 world, and still within one SQLite blob.
MAX_TILES = 10**6

# A byte each, so 4 GB.
MAX_ARRAY_CELLS = 4 * 10**9

# Generation numbers must fit SQLite's 64-bit integers.
MAX_GENERATION = 10**18


def check_type(value: object, kind: type | UnionType, expected: str) -> None:
    """Refuse an argument of the wrong type. `expected` reads like "A rule is text"."""
    if not isinstance(value, kind):
        raise InputError(f"{expected}, but got {type(value).__name__}.")


def check_callable(value: object, what: str) -> None:
    if not callable(value):
        raise InputError(f"{what} is a function, but got {type(value).__name__}.")


def whole_number(value: Any) -> int | None:
    """A Python or NumPy integer as a plain `int`, and None for all else, True and False too."""
    try:
        return None if isinstance(value, (bool, np.bool_)) else operator.index(value)
    except TypeError:
        return None


def check_count(number: SupportsIndex, what: str, least: int = 0) -> int:
    """A number of generations as a plain `int`, once it is known to be one."""
    count = whole_number(number)
    if count is None or count < least:
        raise InputError(f"{what} must be a whole number from {least} up, but got {number!r}.")
    if count > MAX_GENERATION:
        raise LimitError(f"{what} cannot pass {MAX_GENERATION:,}, which is the limit.")
    return count


def check_area(width: int, height: int) -> None:
    """Refuse a rectangle that is too large to fill."""
    check_tiles(-(-width // 64) * -(-height // 64))


def check_tiles(count: int) -> None:
    if count > MAX_TILES:
        raise LimitError(
            f"Too many live cells: they would occupy more than the limit of {MAX_TILES:,} "
            "tiles of 64x64."
        )


def check_position(farthest: float) -> None:
    if abs(farthest) > MAX_POSITION:
        raise LimitError(f"A cell would lie past the limit of {MAX_POSITION:,} cells from 0,0.")


def check_array(cells: int) -> None:
    if cells > MAX_ARRAY_CELLS:
        raise LimitError(
            f"An array of {cells:,} cells is past the limit of {MAX_ARRAY_CELLS:,}. "
            "Ask for a smaller region, or fewer generations."
        )
