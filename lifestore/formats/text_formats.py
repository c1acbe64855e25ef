"""Telling a text's format from its content, and handing it to that format's reader."""

import logging
import re
from itertools import dropwhile

from lifestore.errors import InputError, LimitError
from lifestore.formats import json_cells, lif, macrocell, mcell, other_formats, plaintext, rle
from lifestore.formats.freeform import typed_grids
from lifestore.formats.freeform.sections import Sections
from lifestore.formats.golly_syntax import report_later_patterns
from lifestore.formats.pattern import Pattern
from lifestore.formats.read_as import ReadAs
from lifestore.formats.signatures import NETPBM_SIZE
from lifestore.formats.world_options import WorldOptions, settings_in

# Three times the lines of a 16,000x16,000 soup in RLE.
# Most formats are read line by line, so each has a cost.
MAX_FILE_LINES = 10_000_000

# The formats that are known by their content alone, in the order in which they are tried. JSON,
# plaintext and typed grids also take options, so `_read_by_format` has a line for each.
_FORMATS = macrocell, mcell, lif, rle


# What opens or closes a block of code: `[code]` on a forum, or three backticks in Markdown.
_FENCE = re.compile(r"\[/?code(=\w*)?]|^ *```([\w-]* *$)?|``` *$", re.IGNORECASE | re.MULTILINE)
_COMMENT = re.compile(r" *(#[A-Za-z]|!)")
# A plain PBM, PGM or PPM is text, so it may have been saved or pasted as any text is.
_PLAIN_IMAGE = re.compile(rf"\s*P[1-3]{NETPBM_SIZE}")
_CTRL_Z = "\x1a"
# A pattern's opening word, and all up to its first line of cells. RLE ends with a mark instead.
_OPENING = re.compile(r"\s*(#MCell|#Life 1\.0|\[M2\]|!Name:).*(\n\s*+(?!#L )[#!].*)*+")


def _plain(text: str) -> str:
    """Without what only tells how a text was saved. DOS ended a file with Ctrl-Z, and padded it."""
    before, _, after = text.partition(_CTRL_Z)
    if not after.strip(f"{_CTRL_Z}\0 \r\n"):
        text = before
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\xa0", " ")


def read(text: str, alive: str | None, read_as: ReadAs | None, name: str) -> Pattern:
    """`name` is the file's, in lower case."""
    text = _plain(text)
    if not text or text.isspace():
        raise InputError("It is empty.")
    other_formats.refuse_binary(text)
    if text.count("\n") > MAX_FILE_LINES and not _PLAIN_IMAGE.match(text):
        raise LimitError(f"It has more than the limit of {MAX_FILE_LINES:,} lines.")
    if _OPENING.match(text) and "/" in text and "\n" not in text.strip():
        raise InputError("It is all header. Only a picture can have / in place of its line ends.")
    text = _first_pattern(_inside_code_fence(text))
    try:
        return _read_by_format(text, alive, read_as, name)
    except LimitError:
        raise
    except InputError as error:
        raise other_formats.error_naming(text, name) or error from None


def _read_by_format(text: str, alive: str | None, read_as: ReadAs | None, name: str) -> Pattern:
    if _PLAIN_IMAGE.match(text):
        from lifestore.formats import images  # Pillow is slow to import.

        return images.read(text.lstrip().encode(errors="replace"), "Netpbm", alive)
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


def _first_pattern(text: str) -> str:
    """Files that were joined end to end would otherwise be read as one pattern."""
    opening = _OPENING.match(text)
    if not opening or (second := text.find(f"\n{opening[1]}", opening.end())) < 0:
        return text
    report_later_patterns()
    return text[: second + 1]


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
