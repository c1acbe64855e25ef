"""The ways in for cells: from Python's values, from a file's bytes, and from text."""

import gzip
import io
import re
import zlib
from collections.abc import Sequence, Set, Sized
from contextlib import AbstractContextManager, suppress
from numbers import Real
from os import PathLike
from typing import Any, Protocol, TypeGuard, runtime_checkable

import numpy as np
import webencodings

from lifestore.engine import Grid
from lifestore.engine.checks import check_cell_array, check_type
from lifestore.errors import Advice, Call, InputError, LimitError, NotFoundError, lacking, within
from lifestore.formats import npy, signatures
from lifestore.formats.builtin import builtin_pattern
from lifestore.formats.pattern import Pattern, listed_pattern, with_source
from lifestore.formats.read_as import ReadAs
from lifestore.formats.world_options import WorldOptions

# A 16,000x16,000 soup in RLE is 190 MB.
MAX_FILE_BYTES = 200_000_000

_NAME = re.compile(
    r"""(?=.*(           # Somewhere in it, a name has
        [ac-np-wyz]      # a letter other than the b, o and x of a row of cells,
        | \d\.\d{3}      # or a number such as the 19.31603 of a still life,
        | x[spq]\d       # or the start of an apgcode.
    ))[\w .'-]+""",
    re.IGNORECASE | re.VERBOSE,
)


@runtime_checkable
class HasCells(Protocol):
    """A `Game`, a `Generation`, or a `World`, which gives its latest generation."""

    def _as_pattern(self) -> Pattern: ...


Rows = Sequence[Sequence[float]] | Set[tuple[int, int]]
"""Nested lists of 0 and 1, or the positions of live cells as tuples."""
State = Grid | Pattern | HasCells | np.ndarray | Rows | str
"""Cells as callers may give them. Text is a pattern's name, an apgcode, or a file's content."""


def is_state(value: object) -> TypeGuard[State]:
    """Whether it is one state, where a list of states may be given too."""
    return isinstance(value, Grid | Pattern | np.ndarray | str | HasCells) or _are_rows(value)


def _are_rows(value: object) -> TypeGuard[Rows]:
    first = next(iter(value), None) if isinstance(value, list | tuple | Set) else None
    if not isinstance(first, list | tuple | np.ndarray):
        return False
    return isinstance(next(iter(first), None), Real | np.bool_)


def as_pattern(state: State) -> Pattern:
    """The one way in for cells, wherever the library takes them."""
    if isinstance(state, PathLike) or (isinstance(state, str) and _is_file_name(state)):
        raise InputError(
            f"{str(state)!r} is the name of a file.", Advice("{} reads one.", Call.READ_PATTERN)
        )
    match state:
        case Pattern():
            return state
        case Grid():
            return Pattern.of(state)
        case np.ndarray():
            return with_source(Pattern.of(Grid.from_numpy(state)), "an array")
        case str():
            return _pattern_named(state) if _NAME.fullmatch(state) else _pattern_of_text(state)
        case HasCells():
            return state._as_pattern()
    if _are_rows(state):
        return _pattern_of_rows(list(state))
    if isinstance(state, list) and len(state) > 1 and all(isinstance(row, str) for row in state):
        return _pattern_of_text("\n".join(map(str, state)))
    raise InputError(
        "Cells come as a Grid, a Pattern, a Generation, a Game, a World, nested lists of "
        f"0 and 1, an array or text, but got {type(state).__name__}."
    )


def _is_file_name(text: str) -> bool:
    return len(text) < 1000 and "\n" not in text and text.lower().endswith(signatures.FILE_SUFFIXES)


def lacking_reading_options(reader: Call) -> AbstractContextManager[None]:
    """For a caller that cannot be told how to read unclear cells. It advises one that can."""
    advice = Advice("To say how to read it, use {}.", reader)
    return lacking("alive", "read_as", instead=advice)


def _pattern_of_text(text: str) -> Pattern:
    with lacking_reading_options(Call.PARSE_PATTERN):
        return parse_pattern(text)


def _pattern_of_rows(rows: list[Any]) -> Pattern:
    """As in text, pairs in round brackets are positions, unless they repeat and could be rows."""
    if all(isinstance(row, tuple) and len(row) == 2 for row in rows):
        cells = Grid(cells=rows)
        if cells.population == len(rows) or not np.isin(rows, (0, 1)).all():
            return with_source(listed_pattern(cells, WorldOptions()), "a list of cells")
    try:
        return as_pattern(check_cell_array(rows, "A grid"))
    except InputError as error:
        if not all(isinstance(row, Sized) and len(row) == 2 for row in rows):
            raise
        advice = Advice("Positions of live cells are tuples, as in [(1, 2), (2, 2)].")
        raise InputError(error.cause, advice) from None


def _pattern_named(text: str) -> Pattern:
    try:
        return builtin_pattern(text)
    except NotFoundError:
        with suppress(InputError):  # It may be one row of a picture, in unusual symbols.
            return parse_pattern(text)
        raise


def parse_pattern(
    data: str | bytes, *, alive: str | None = None, read_as: str | None = None, name: str = ""
) -> Pattern:
    """The pattern in some text or in a file's bytes, whatever its format.

    `alive` names a picture's live symbol, or is "dark" or "light" for an image. `read_as` settles
    what an unclear grid is, and `name` is the file's, if there is one.
    """
    from lifestore.formats import text_formats  # Its readers would slow every small command.

    check_type(data, str | bytes | bytearray, "A pattern is parsed from text or bytes")
    check_type(alive, str | None, "The live symbol is text")
    check_type(name, str, "A file's name is text")
    reading = None if read_as is None else ReadAs(read_as)
    try:
        data = data if isinstance(data, str) else _unpacked(data)
        if pattern := _image_or_array(data, alive):
            return with_source(pattern, name or "bytes")
        text = data if isinstance(data, str) else decoded(data)
        pattern = text_formats.read(text, alive, reading, name.lower())
    except InputError as error:
        raise within(f"Cannot read {name or 'the text'}.", error) from None
    return with_source(pattern, name or "text")


def _unpacked(data: bytes) -> bytes:
    if data.startswith(signatures.GZIP) and len(data) <= MAX_FILE_BYTES:
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_FILE_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"It is a damaged gzip file: {error}.") from None
    if len(data) > MAX_FILE_BYTES:
        raise LimitError(f"It holds more than the limit of {MAX_FILE_BYTES:,} bytes, unpacked.")
    return data


def _image_or_array(data: str | bytes, alive: str | None) -> Pattern | None:
    start = _as_bytes(data[:4096])
    if start.startswith(signatures.NPY):
        return npy.read(_as_bytes(data))
    for kind, signature in signatures.IMAGES.items():
        if re.match(signature, start):
            from lifestore.formats import images  # Pillow is slow to import.

            return images.read(_as_bytes(data), kind, alive)
    return None


def _as_bytes(data: str | bytes) -> bytes:
    return data.encode(errors="replace") if isinstance(data, str) else data


def decoded(data: bytes) -> str:
    text: str = webencodings.decode(data, "utf-8")[0]
    return text
