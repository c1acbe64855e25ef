"""One row of typed text, and how it is split into values."""

import csv
import re
from functools import lru_cache
from typing import NamedTuple

from lifestore.errors import NO_ADVICE, Advice, InputError, Keyword

X_NAMES, Y_NAMES = {"x", "col", "column", "c", "j"}, {"y", "row", "r", "i"}
# In order of preference: where there are semicolons or tabs, a comma may be a decimal mark.
DELIMITERS = ";\t,"
# A header or a label shows itself within so many characters. A row of cells may have millions.
LONGEST_HEADER = 200

_CONTENT = re.compile(r'[^\s;,"]')
# Such as 1.0, 1,0 or 1.0e+00.
_DECIMAL = re.compile(r"-?\d{1,15}([.,]\d*(e\+?\d\d?)?|e\+?\d\d?)", re.IGNORECASE)
_SLASH_EXCEPT_IN_NA = r"(?!(?<=\bn)/a\b)/"  # `n/a` is a spreadsheet's missing value.


class Row(NamedTuple):
    """A row as it was typed, with the line and the column where it starts.

    A row from brackets or from JSON has no place in the text, so its `line` is 0.
    """

    line: int
    column: int
    text: str

    @property
    def is_blank(self) -> bool:
        """Whether it has nothing but blanks, delimiters and quotes, as `,,,` has."""
        return not _CONTENT.search(self.text)

    @property
    def first_words(self) -> list[str]:
        return re.findall(r"\w+", self.text[:LONGEST_HEADER].lower())

    @property
    def axes(self) -> list[str]:
        """The names of the axes in a header: `id,row,col` gives row and col. It must have both."""
        named = [word for word in self.first_words if word in X_NAMES | Y_NAMES]
        has_both = X_NAMES.intersection(named) and Y_NAMES.intersection(named)
        return named if has_both else []

    def fields(self, delimiter: str | None) -> list[str]:
        """The row's values, split at a delimiter or else at blanks, each as its `plain_value`."""
        if delimiter is None:
            return list(map(plain_value, self.text.split()))
        try:
            fields = next(csv.reader([self.text], delimiter=delimiter, skipinitialspace=True), [])
        except csv.Error as error:
            raise self.error(f"{error}.") from None
        return list(map(plain_value, fields))

    def offsets_by_value(self, delimiter: str | None) -> list[list[int]]:
        """For each of its `fields` that is not empty, where its characters are, but for quotes."""
        value = rf'"[^"]*"|[^\s{delimiter}][^{delimiter}]*' if delimiter else r"\S+"
        spans = (match.span() for match in re.finditer(value, self.text))
        values = ([each.start() for each in _CONTENT.finditer(self.text, *span)] for span in spans)
        return list(filter(None, values))

    def split_at_slashes(self) -> list["Row"]:
        """The rows of a grid that is typed on one line, such as `.o./..o/ooo`."""
        if "/" not in self.text:
            return [self]
        # If every slash has a blank on each side, those blanks are not dead cells.
        are_all_spaced = self.text.count(" / ") == self.text.count("/")
        slash = " / " if are_all_spaced else _SLASH_EXCEPT_IN_NA
        parts = re.finditer(f"(.*?)({slash}|$)", self.text, re.IGNORECASE)
        return [Row(self.line, part.start() + 1, part[1]) for part in parts if part[1]] or [self]

    def error(self, problem: str, at: int = 0, advice: Advice = NO_ADVICE) -> InputError:
        place = f"Line {self.line}, column {self.column + at}" if self.line else "In the matrix"
        return InputError(f"{place}: {problem}", advice)


@lru_cache(maxsize=256)
def plain_value(field: str) -> str:
    """A field in its simplest spelling: `"1"`, `1.0` and `TRUE` all become `1`."""
    field = field.strip().strip("\"'")
    if _DECIMAL.fullmatch(field):
        number = float(field.replace(",", "."))
        if number.is_integer():
            return str(int(number))
    return {"true": "1", "false": "0"}.get(field.lower(), field)


def delimiter_of(rows: list[Row]) -> str | None:
    """The first of `DELIMITERS` that any row has. Tabs that only indent do not count."""
    for delimiter in DELIMITERS:
        if any(delimiter in row.text.strip() for row in rows):
            return delimiter
    return None


def numbers_in(rows: list[Row]) -> list[int]:
    return [int(number) for row in rows for number in re.findall(r"\d{1,99}", row.text)]


def counts_up(labels: list[str]) -> bool:
    """Whether these go 0, 1, 2 or 1, 2, 3 and so on, as the numbers of rows or columns do."""
    return any(labels == [str(first + n) for n in range(len(labels))] for first in (0, 1))


def advice_to_read_as(one: str, other: str) -> Advice:
    return Advice("Choose with {} or {}.", Keyword("read_as", one), Keyword("read_as", other))
