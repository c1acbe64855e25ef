"""The sections of a typed grid: its titles, its size lines, and the rows below them."""

import csv
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from lifestore.errors import NO_ADVICE, Advice, InputError, Keyword
from lifestore.formats.world_options import pairs_in

ACROSS, DOWN = {"x", "col", "column", "c", "j"}, {"y", "row", "r", "i"}
_DELIMITERS = ";\t,"
_FILLING = re.compile(r'[^\s;,"]')
_DECIMAL = re.compile(r"-?\d{1,15}([.,]\d*(e\+?\d\d?)?|e\+?\d\d?)", re.IGNORECASE)
_NUMBERS = re.compile(r"[1-9]\d{0,11}((\s*[,;]\s*|\s+)[1-9]\d{0,11}){0,3}")
_WORD = re.compile(r"(?<![^\W\d_])(?!nan\b|null\b)[^\W\d_]{3,}")
_COMMENT_OR_LABEL = re.compile(r"^#[A-Za-z]\s|^# \w\w|[^\W\d]{2}\s*[:=]\s*\d")
_POINTS = re.compile(r"[\[{\s]*+(\([^()]*+\)[\s,;]*+)++[]}\s,;]*")
_IN_A_MATRIX = "[](){}0123456789 \t\n,;.+-TRUEFALSEtruefalse"


class Row(NamedTuple):
    """A row as it was typed. One from JSON has no place in the text, so its `line` is 0."""

    line: int
    column: int
    text: str

    @property
    def is_blank(self) -> bool:
        return not _FILLING.search(self.text)

    @property
    def axes(self) -> list[str]:
        """The names of an x and a y in their order, if the row has both."""
        named = [w for w in re.findall(r"\w+", self.text[:200].lower()) if w in ACROSS | DOWN]
        return named if ACROSS.intersection(named) and DOWN.intersection(named) else []

    def fields(self, delimiter: str | None) -> list[str]:
        """The row's values, split at a delimiter or else at blanks. `1.0` and `TRUE` become `1`."""
        if delimiter is None:
            return list(map(_value, self.text.split()))
        try:
            fields = next(csv.reader([self.text], delimiter=delimiter, skipinitialspace=True), [])
        except csv.Error as error:
            raise self.error(f"{error}.") from None
        return list(map(_value, fields))

    def error(self, problem: str, at: int = 0, advice: Advice = NO_ADVICE) -> InputError:
        place = f"Line {self.line}, column {self.column + at}" if self.line else "In the matrix"
        return InputError(f"{place}: {problem}", advice)


@lru_cache(maxsize=256)
def _value(field: str) -> str:
    field = field.strip().strip("\"'")
    if _DECIMAL.fullmatch(field) and (number := float(field.replace(",", "."))).is_integer():
        return str(int(number))
    return {"true": "1", "false": "0"}.get(field.lower(), field)


@dataclass(frozen=True)
class Sections:
    """`numbers` are those of the size lines. `rows` include the blank ones.

    Rows `are_points` if they are written as positions are, like `(0,0), (1,0)`, and none repeats.
    """

    titles: list[Row]
    numbers: list[Row]
    rows: list[Row]
    delimiter: str | None
    are_points: bool = False

    @cached_property
    def filled(self) -> list[Row]:
        if filled := [row for row in self.rows if not row.is_blank]:
            return filled
        raise InputError("There are no cells in it.")

    @cached_property
    def fields(self) -> dict[Row, list[str]]:
        return {row: row.fields(self.delimiter) for row in self.rows}

    @classmethod
    def of(cls, text: str) -> "Sections":
        heading, matrix = _split_off_matrix(text)
        lines = [Row(number, 1, line) for number, line in enumerate(heading.split("\n"), 1)]
        *above, bottom = cls([], [], matrix or lines, None).filled
        last = _split_at_slashes(bottom)[-1]
        titles: list[Row] = []
        numbers, start = [], 0
        for line in [line for line in lines if not line.is_blank] if matrix else above:
            if titles and not matrix and _is_in_columns(line, titles[-1], last):
                break
            if _is_size_line(line, last):
                numbers.append(line)
            elif matrix or _is_title(line, last):
                titles.append(line)
            else:
                break
            start = line.line
        rows = matrix or [row for line in lines[start:] for row in _split_at_slashes(line)]
        if _sizes_two_columns(filled := [row for row in rows if not row.is_blank]):
            numbers.append(filled[0])
            rows = rows[rows.index(filled[0]) + 1 :]
        are_points = bool(_POINTS.fullmatch(text, len(heading))) and len({*matrix}) == len(matrix)
        return cls(titles, numbers, rows, _delimiter(rows), are_points)


def numbers_in(rows: list[Row]) -> list[int]:
    return [int(number) for row in rows for number in re.findall(r"\d{1,99}", row.text)]


def choice(*kinds: str) -> Advice:
    return Advice("Choose with {} or {}.", *(Keyword("read_as", kind) for kind in kinds))


def _split_off_matrix(text: str) -> tuple[str, list[Row]]:
    """Numbers in brackets at the end of a text, as programs print them. Each group is a row."""
    opening = re.compile(r"[\[({]").search(text, len(text.rstrip(_IN_A_MATRIX)))
    if not (opening and text.rstrip(",; \t\n").endswith(("]", ")", "}"))):
        return text, []
    start = opening.start()
    groups = _groups_in(text[start:])
    if any(len(group) < 2 for group in groups):  # Such as a board of [0][1][0].
        return text, []
    if sum(map(text[start:].count, "[({")) != sum(map(text[start:].count, "])}")):
        raise InputError("Its brackets do not pair up, so it may be cut off.")
    if _has_rows_like(groups, text[:start]):
        raise InputError("Other text stands between its groups of numbers in brackets. Remove it.")
    return text[:start], [Row(0, 0, " ".join(group)) for group in groups]


def _groups_in(text: str) -> list[list[str]]:
    """The values in each innermost pair of brackets."""
    return [re.findall(r"[^\s,;]+", g) for g in re.findall(r"[\[({]([^][(){}]*)[])}]", text)]


def _has_rows_like(matrix: list[list[str]], heading: str) -> bool:
    """A title may mention a row, as in `Glider at (1, 2)`, but not start with one or hold many."""
    starts = []  # For each such row, the first character of its line.
    for line in heading.split("\n"):
        numeric = [group for group in _groups_in(line) if not "".join(group).strip(_IN_A_MATRIX)]
        if numeric and not (pairs_in(line) or line.startswith("#")):
            starts += [line.lstrip()[0] for group in numeric if len(group) == len(matrix[0])]
    return len(starts) >= len(matrix) or any(start in "[({" for start in starts)


def _split_at_slashes(line: Row) -> list[Row]:
    if "/" not in line.text:
        return [line]
    slash = " / " if line.text.count(" / ") == line.text.count("/") else r"(?!(?<=\bn)/a\b)/"
    parts = re.finditer(f"(.*?)({slash}|$)", line.text, re.IGNORECASE)
    return [Row(line.line, part.start() + 1, part[1]) for part in parts if part[1]] or [line]


def _delimiter(rows: list[Row]) -> str | None:
    """Tabs that only indent are no delimiter."""
    return next((d for d in _DELIMITERS if any(d in row.text.strip() for row in rows)), None)


def _cells(row: Row) -> list[str]:
    """Roughly the cells of a row, before anything is known of the whole."""
    fields = [field.lower() for field in row.fields(_delimiter([row])) if field]
    return fields if len(fields) != 1 or fields[0] != row.text.strip().lower() else [*fields[0]]


def _is_in_columns(line: Row, header: Row, last: Row) -> bool:
    """Below a header such as `x,y,note`, a line that fills the columns is a cell, words and all."""
    names, own, lasts = (row.fields(_delimiter([header])) for row in (header, line, last))
    is_like_cell = len(lasts) > 2 or not all(map(str.isdecimal, own))
    return bool(header.axes and numbers_in([line])) and len(own) >= len(names) > 2 and is_like_cell


def _is_size_line(line: Row, last: Row) -> bool:
    """A few numbers that are not shaped like the last row, or are not made of what it is."""
    if not _NUMBERS.fullmatch(line.text.strip(_DELIMITERS + " ")):
        return False
    if set(line.text + last.text) <= set("1 " + _DELIMITERS):  # Ones among blanks are cells.
        return False
    own, lasts = _cells(line), _cells(last)
    is_numeric = all(cell.lstrip("-").isdecimal() for cell in lasts)
    is_split_alike = line.text.strip().isdecimal() == last.text.strip().isdecimal()
    if is_numeric and len(own) == len(lasts) and is_split_alike:
        return len(own) > 2 and not set(own) <= {"0", "1", *lasts} and not counts_up(own)
    return not (is_numeric and len(own) == len(lasts) - 1 > 1 and counts_up(own))


def _sizes_two_columns(rows: list[Row]) -> bool:
    """A size line above two columns of 0 and 1 is shaped like them, but it agrees with them."""
    below = rows[1:]
    if len(below) < 2 or sorted(_cells(rows[0])) != sorted(["2", str(len(below))]):
        return False
    return all(len(cells) == 2 and set(cells) <= {"0", "1"} for cells in map(_cells, below))


def counts_up(labels: list[str]) -> bool:
    """Whether these number some rows or columns, from 0 or from 1."""
    return any(labels == [str(first + n) for n in range(len(labels))] for first in (0, 1))


def _is_title(line: Row, last: Row) -> bool:
    """A statement, a comment, or a line with a word in it that is not a row with a slip in it."""
    own, lasts = _cells(line), _cells(last)
    symbols = set(lasts)
    if pairs_in(line.text) or _COMMENT_OR_LABEL.search(line.text[:200]):
        return True
    words = _WORD.findall(line.text.lower())
    if not any(len(set(word) - symbols - {*"xo"}) > 1 and len(_value(word)) > 1 for word in words):
        return False
    if len(own) == len(lasts):
        is_table = len(last.fields(_delimiter([last]))) > 1
        return sum(cell in symbols for cell in own) < (1 if is_table else len(own) / 2)
    marks = "".join(own)
    return sum(mark in symbols and not mark.isalpha() for mark in marks) < len(marks) / 2
