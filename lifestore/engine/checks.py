"""Checks on the arguments that callers pass in."""

import operator
from types import UnionType
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lifestore.engine.limits import MAX_GENERATION
from lifestore.errors import InputError, LimitError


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


def check_figure(number: SupportsIndex, what: str, least: int = 0) -> int:
    """A number of cells, which may be of any size, as a plain `int`."""
    figure = whole_number(number)
    if figure is None or figure < least:
        raise InputError(f"{what} must be a whole number from {least} up, but got {number!r}.")
    return figure


def check_count(number: SupportsIndex, what: str, least: int = 0) -> int:
    """A number of generations as a plain `int`, once it is known to be one."""
    count = check_figure(number, what, least)
    if count > MAX_GENERATION:
        raise LimitError(f"{what} cannot pass {MAX_GENERATION:,}, which is the limit.")
    return count


def check_cell_array(array: ArrayLike, what: str, *, many: bool = False) -> NDArray[Any]:
    """A [y, x] array of zeros and ones, or with `many`, a [..., y, x] one."""
    try:
        cells = np.asarray(array)
    except ValueError:
        raise InputError(f"{what} needs an array whose rows are all of one length.") from None
    if cells.ndim < 2 or (cells.ndim > 2 and not many):
        wanted = "2 or more" if many else "2"
        raise InputError(f"{what} needs an array of {wanted} dimensions, but got {cells.ndim}.")
    if not _holds_only_bits(cells):
        raise InputError(f"{what} needs an array of only 0 and 1, or of False and True.")
    return cells


def _holds_only_bits(cells: NDArray[Any]) -> bool:
    if cells.dtype.kind == "f":  # In parts, so that the comparisons take little memory.
        parts = np.nditer(cells, ["external_loop", "buffered", "zerosize_ok"], buffersize=1 << 16)
        return all(((part == 0) | (part == 1)).all() for part in map(np.asarray, parts))
    return cells.dtype.kind in "biu" and int(np.bitwise_or.reduce(cells, axis=None)) in (0, 1)
