"""Telling a pattern's format from its content."""

import gzip
import io
import re
import zlib

import webencodings

from lifestore.engine import Grid
from lifestore.engine.limits import check_type
from lifestore.errors import InputError, LimitError
from lifestore.formats import json_cells, lif, macrocell, picture, plaintext, rle
from lifestore.formats.pattern import Pattern

# A 16,000x16,000 soup in RLE is 190 MB.
MAX_FILE_BYTES = 200_000_000
# Three times the lines of that soup. Most formats are read line by line, so each has a cost.
MAX_FILE_LINES = 10_000_000

_GZIP = b"\x1f\x8b"

State = Grid | Pattern | str
"""Cells as callers may give them. Text is read as a file's would be."""


def as_pattern(state: State) -> Pattern:
    match state:
        case Pattern():
            return state
        case Grid():
            return Pattern.of(state)
        case str():
            return parse_pattern(state)
    raise InputError(f"Cells come as a Grid, a Pattern or text, but got {type(state).__name__}.")


def parse_pattern(data: str | bytes, *, alive: str | None = None, name: str = "") -> Pattern:
    """The pattern in some text or in a file's bytes, whatever its format.

    `alive` names a picture's live symbol, and `name` is the file's, if there is one.
    """
    check_type(data, str | bytes | bytearray, "A pattern is parsed from text or bytes")
    check_type(alive, str | None, "The live symbol is text")
    check_type(name, str, "A file's name is text")
    try:
        text = data if isinstance(data, str) else decoded(_unpacked(data))
        pattern = _parsed(text.replace("\r\n", "\n").replace("\r", "\n"), alive, name.lower())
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


def decoded(data: bytes) -> str:
    text: str = webencodings.decode(data, "utf-8")[0]
    return text


def _parsed(text: str, alive: str | None, name: str) -> Pattern:
    if not text or text.isspace():
        raise InputError("It is empty.")
    if re.search("[\0-\x08]", text[:4096]):
        raise InputError("It is binary, not text.")
    if text.count("\n") > MAX_FILE_LINES:
        raise LimitError(f"It has more than the limit of {MAX_FILE_LINES:,} lines.")
    if text.startswith("#MCell"):
        raise InputError(
            "It is in MCell's format, which is not supported. Golly can save it as RLE."
        )
    for module in json_cells, macrocell, lif, rle:
        if module.detects(text):
            pattern: Pattern = module.read(text)
            return pattern
    if re.match(r"\s*!.*\n\s*[!.Oo*]", text) or name.endswith((".cells", ".cells.gz")):
        return plaintext.read(text)
    return picture.read(text, alive)
