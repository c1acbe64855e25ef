"""Rows in brackets, as programs print them: `grid = [[0, 1, 0], [0, 0, 1]]` or `(1, 0), (2, 1)`.

A group is what stands in an innermost pair of brackets, and each group becomes a row. Here all the
groups together are called a matrix, though later stages may find them to be coordinates.
"""

import re

from lifestore.errors import InputError
from lifestore.formats.freeform.rows import Row
from lifestore.formats.world_options import settings_in

_OPENING, _CLOSING = "[({", "])}"
_MATRIX_CHARACTERS = "[](){}0123456789 \t\n,;.+-TRUEFALSEtruefalse"
_GROUP = re.compile(r"[\[({]([^][(){}]*)[])}]")
# Groups in round brackets, perhaps inside a list or a set.
_TUPLES = re.compile(r"[\[{\s]*+(\([^()]*+\)[\s,;]*+)++[]}\s,;]*")


def split_off_matrix(text: str) -> tuple[str, list[Row]]:
    """The text before the matrix that ends it, and the matrix's rows. There may be none."""
    start = _start_of_matrix(text)
    if start is None:
        return text, []
    heading, matrix = text[:start], text[start:]
    groups = _groups_in(matrix)
    if any(len(group) < 2 for group in groups):  # In `[0][1][0]`, the groups are not rows.
        return text, []
    if sum(map(matrix.count, _OPENING)) != sum(map(matrix.count, _CLOSING)):
        raise InputError("Its brackets do not pair up, so it may be cut off.")
    if _hides_more_rows(heading, groups):
        raise InputError("Other text stands between its groups of numbers in brackets. Remove it.")
    return heading, [Row(0, 0, " ".join(group)) for group in groups]


def are_written_as_points(matrix: str, rows: list[Row]) -> bool:
    """`(0, 0), (1, 0)` is two points: the brackets are round, and no group comes twice."""
    return bool(_TUPLES.fullmatch(matrix)) and len(set(rows)) == len(rows)


def _start_of_matrix(text: str) -> int | None:
    """The first opening bracket that only numbers, truth values and punctuation follow."""
    if not text.rstrip(",; \t\n").endswith(tuple(_CLOSING)):
        return None
    end_of_words = len(text.rstrip(_MATRIX_CHARACTERS))
    opening = re.compile(r"[\[({]").search(text, end_of_words)
    return opening.start() if opening else None


def _groups_in(text: str) -> list[list[str]]:
    return [re.findall(r"[^\s,;]+", group) for group in _GROUP.findall(text)]


def _hides_more_rows(heading: str, matrix: list[list[str]]) -> bool:
    """Whether words have cut some rows off from the matrix, so that they would pass for titles.

    A title may mention a group, as `Glider at (1, 2)` does. But it does not start with one, as
    `(2, 1) top` does. Nor do titles hold as many as the matrix, as in `cell(2, 1) / cell(2, 2)`.
    """
    mentioned = 0
    for line in heading.split("\n"):
        like_rows = [group for group in _groups_in(line) if _is_like_row(group, matrix[0])]
        if not like_rows or settings_in(line) or line.startswith("#"):
            continue
        if line.lstrip()[0] in _OPENING:
            return True
        mentioned += len(like_rows)
    return mentioned >= len(matrix)


def _is_like_row(group: list[str], row: list[str]) -> bool:
    has_words = bool("".join(group).strip(_MATRIX_CHARACTERS))
    return len(group) == len(row) and not has_words
