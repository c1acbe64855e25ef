"""Telling a pattern's format from its content."""

import gzip
import io
import logging
import re
import zlib
from collections.abc import Sequence, Set
from contextlib import suppress
from itertools import dropwhile
from numbers import Real
from os import PathLike
from typing import Any, Protocol, TypeGuard, runtime_checkable

import numpy as np
import webencodings

from lifestore.engine import Grid
from lifestore.engine.checks import check_cell_array, check_type
from lifestore.errors import Advice, Call, InputError, LimitError, NotFoundError
from lifestore.formats import json_cells, lif, macrocell, mcell, npy, other_formats, plaintext, rle
from lifestore.formats.builtin import builtin_pattern
from lifestore.formats.freeform import typed_grids
from lifestore.formats.freeform.sections import Sections
from lifestore.formats.freeform.typed_grids import ReadAs
from lifestore.formats.pattern import Pattern, Zero
from lifestore.formats.world_options import WorldOptions, settings_in

# A 16,000x16,000 soup in RLE is 190 MB.
MAX_FILE_BYTES = 200_000_000
# Three times the lines of that soup. Most formats are read line by line, so each has a cost.
MAX_FILE_LINES = 10_000_000

# The formats that are known by their content alone, in the order in which they are tried. JSON,
# plaintext and typed grids also take options, so `_read_by_format` has a line for each.
_FORMATS = macrocell, mcell, lif, rle

_TEXT_SUFFIXES = ".rle", ".cells", ".lif", ".life", ".mc", ".txt", ".csv", ".json", ".gz"
_IMAGE_SUFFIXES = ".png", ".gif", ".bmp", ".pbm", ".pgm", ".ppm", ".jpg", ".jpeg", ".npy"
FILE_SUFFIXES = _TEXT_SUFFIXES + _IMAGE_SUFFIXES

_GZIP = b"\x1f\x8b"
# What opens or closes a block of code: `[code]` on a forum, or three backticks in Markdown.
_FENCE = re.compile(r"\[/?code(=\w*)?]|^ *```([\w-]* *$)?|``` *$", re.IGNORECASE | re.MULTILINE)
_COMMENT = re.compile(r" *(#[A-Za-z]|!)")
_NAME = re.compile(
    r"""(?=.*(           # Somewhere in it, a name has
        [ac-np-wyz]      # a letter other than the b, o and x of a row of cells,
        | \d\.\d{3}      # or a number such as the 19.31603 of a still life,
        | x[spq]\d       # or the start of an apgcode.
    ))[\w .'-]+""",
    re.IGNORECASE | re.VERBOSE,
)
_NETPBM_SIZE = r"\s+(#.*+\s+)*\d+\s+(#.*+\s+)*\d+"
_IMAGES = {
    "PNG": rb"\x89PNG",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"(?s)BM.{13}\0\0\0",
    "JPEG": rb"\xff\xd8\xff",
    "Netpbm": rb"P[4-6]" + _NETPBM_SIZE.encode(),
}
# A plain PBM, PGM or PPM is text, so it may have been saved or pasted as any text is.
_PLAIN_IMAGE = re.compile(rf"\s*P[1-3]{_NETPBM_SIZE}")
_NPY = b"\x93NUMPY"
_CTRL_Z = "\x1a"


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
            return Pattern.of(Grid.from_numpy(state)).from_source("an array")
        case str():
            return _pattern_named(state) if _NAME.fullmatch(state) else parse_pattern(state)
        case HasCells():
            return state._as_pattern()
    if _are_rows(state):
        return _pattern_of_rows(list(state))
    if isinstance(state, list) and len(state) > 1 and all(isinstance(row, str) for row in state):
        return parse_pattern("\n".join(map(str, state)))
    raise InputError(
        "Cells come as a Grid, a Pattern, a Generation, a Game, a World, nested lists of "
        f"0 and 1, an array or text, but got {type(state).__name__}."
    )


def _is_file_name(text: str) -> bool:
    return len(text) < 1000 and "\n" not in text and text.lower().endswith(FILE_SUFFIXES)


def _pattern_of_rows(rows: list[Any]) -> Pattern:
    """As in text, pairs in round brackets are positions, unless they repeat and could be rows."""
    if all(isinstance(row, tuple) and len(row) == 2 for row in rows):
        cells = Grid(cells=rows)
        if cells.population == len(rows) or not np.isin(rows, (0, 1)).all():
            zero = Zero.MIDDLE if min(cells.frame.corner) < 0 else Zero.TOP_LEFT
            return Pattern.listing(cells, zero, WorldOptions()).from_source("a list of cells")
    return as_pattern(check_cell_array(rows, "A grid"))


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
    check_type(data, str | bytes | bytearray, "A pattern is parsed from text or bytes")
    check_type(alive, str | None, "The live symbol is text")
    check_type(name, str, "A file's name is text")
    reading = None if read_as is None else ReadAs(read_as)
    try:
        data = data if isinstance(data, str) else _unpacked(data)
        if pattern := _image_or_array(data, alive):
            return pattern.from_source(name or "bytes")
        text = _plain(data if isinstance(data, str) else decoded(data))
        pattern = _parsed(text, alive, reading, name.lower())
    except InputError as error:
        raise error.within(f"Cannot read {name or 'the text'}.") from None
    return pattern.from_source(name or "text")


def _unpacked(data: bytes) -> bytes:
    if data.startswith(_GZIP) and len(data) <= MAX_FILE_BYTES:
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_FILE_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"It is a damaged gzip file: {error}.") from None
    if len(data) > MAX_FILE_BYTES:
        raise LimitError(f"It holds more than the limit of {MAX_FILE_BYTES:,} bytes, unpacked.")
    return data


def _image_or_array(data: str | bytes, alive: str | None) -> Pattern | None:
    start = _as_bytes(data[:4096])
    if start.startswith(_NPY):
        return npy.read(_as_bytes(data))
    for kind, signature in _IMAGES.items():
        if re.match(signature, start):
            return _image(_as_bytes(data), kind, alive)
    return None


def _image(data: bytes, kind: str, alive: str | None) -> Pattern:
    from lifestore.formats import images  # Pillow is slow to import.

    return images.read(data, kind, alive)


def _as_bytes(data: str | bytes) -> bytes:
    return data.encode(errors="replace") if isinstance(data, str) else data


def decoded(data: bytes) -> str:
    text: str = webencodings.decode(data, "utf-8")[0]
    return text


def _plain(text: str) -> str:
    """Without what only tells how a text was saved. DOS ended a file with Ctrl-Z, and padded it."""
    before, _, after = text.partition(_CTRL_Z)
    if not after.strip(f"{_CTRL_Z}\0 \r\n"):
        text = before
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\xa0", " ")


def _parsed(text: str, alive: str | None, read_as: ReadAs | None, name: str) -> Pattern:
    if not text or text.isspace():
        raise InputError("It is empty.")
    other_formats.refuse_binary(text)
    if text.count("\n") > MAX_FILE_LINES and not _PLAIN_IMAGE.match(text):
        raise LimitError(f"It has more than the limit of {MAX_FILE_LINES:,} lines.")
    text = _inside_code_fence(text)
    try:
        return _read_by_format(text, alive, read_as, name)
    except LimitError:
        raise
    except InputError as error:
        raise other_formats.error_naming(text, name) or error from None


def _read_by_format(text: str, alive: str | None, read_as: ReadAs | None, name: str) -> Pattern:
    if _PLAIN_IMAGE.match(text):
        return _image(_as_bytes(text.lstrip()), "Netpbm", alive)
    if json_cells.detects(text):
        return json_cells.read(text, alive, read_as)
    if read_as is None:
        for module in _FORMATS:
            if module.detects(text):
                pattern: Pattern = module.read(text)
                return pattern
        if plaintext.detects(text) or name.endswith((".cells", ".cells.gz")):
            return plaintext.read(text, alive)
    return typed_grids.read(Sections.of(text), WorldOptions(), alive, read_as)


def _is_in_a_comment(fence: re.Match[str]) -> bool:
    line_start = fence.string.rfind("\n", 0, fence.start()) + 1
    return bool(_COMMENT.match(fence.string, line_start))


def _inside_code_fence(text: str) -> str:
    """What is inside a forum's `[code]` tags or Markdown's fence, if the text has either.

    Empty lines take the place of what stood above, so that errors give the right line number.
    """
    may_have_fence = any(mark in text for mark in ("ode]", "ODE]", "```"))  # Quicker than `_FENCE`.
    if not may_have_fence:
        return text
    fences = list(dropwhile(_is_in_a_comment, _FENCE.finditer(text)))
    if len(fences) < 2:
        return text
    if len(fences) > 2:
        raise InputError("It holds several blocks of code. Keep only the one that you want.")
    before, after = text[: fences[0].start()], text[fences[1].end() :]
    for line in (before + "\n" + after).splitlines():
        if settings_in(line):
            logging.getLogger(__name__).warning(
                "This is outside the code, so not used: %r", line[:80]
            )
    inside = text[fences[0].end() : fences[1].start()]
    if inside.isspace() or not inside:
        raise InputError("Its block of code is empty.")
    return "\n" * before.count("\n") + inside
