"""Pictures, which have a character for each cell, and what the blanks in them mean.

Where dead cells have a symbol, as in `.o. / ..o`, blanks can only be a margin. Where they have
none, as in `x  x / xxxx`, blanks are the dead cells, unless they only space the picture out.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from lifestore.engine import Size
from lifestore.errors import NO_ADVICE, Advice, InputError
from lifestore.formats.freeform.rows import Row, advice_to_read_as

_LARGEST_PREVIEW = Size(30, 6)
# A table of one column has no delimiter, and only `1.0e+00`, `"1"` or `TRUE` gives it away.
# `1.0` is not among these, since that is also three cells.
_LONE_FIELD = re.compile(r'(?i)\S+e[+-]00|".+"|true|false')


class CellRow(NamedTuple):
    """A row as it was `typed`, and as `text` of one character for each cell, perhaps a space.

    A table's row may have a `delimiter`, and may start with a label, which is no cell.
    """

    typed: Row
    text: str
    delimiter: str | None = None
    has_label: bool = False

    def error(self, problem: str, index: int, advice: Advice = NO_ADVICE) -> InputError:
        """An error at one cell, with the column where that cell was typed."""
        starts = self._cell_starts()
        cells_before = len(self.text[:index].replace(" ", ""))
        at = starts[cells_before] if cells_before < len(starts) else len(self.typed.text)
        return self.typed.error(problem, at, advice)

    def _cell_starts(self) -> list[int]:
        """Each value is one cell, as in `1.0,0.0`. Or else each character is, as in `010,`."""
        values = self.typed.offsets_by_value(self.delimiter)
        if self.has_label:
            values = values[1:]
        if len(values) == len(self.text.replace(" ", "")):
            return [offsets[0] for offsets in values]
        return [offset for offsets in values for offset in offsets]


def with_dead_symbol(typed: list[Row]) -> list[CellRow]:
    """The rows of a picture such as `.o. / ..o / ooo`."""
    rows = []
    for row in typed:
        text = row.text.strip()
        rows.append(CellRow(row, row.fields(None)[0] if _LONE_FIELD.fullmatch(text) else text))
    return without_margins(rows)


def without_margins(rows: list[CellRow]) -> list[CellRow]:
    """Drop the blanks around a grid that has a dead symbol, and refuse any inside it."""
    filled = [index for index, row in enumerate(rows) if row.text.strip()]
    if not filled:
        raise InputError("There are no cells in it.")
    line_spacing = min((below - above for above, below in pairwise(filled)), default=1)
    for above, below in pairwise(filled):
        # Double spacing is harmless, but one wider gap may be meant as a dead row.
        if below - above > line_spacing:
            problem = "an empty line inside the grid. Remove it, or fill it with dead cells."
            advice = Advice("If it divides several boards, keep only one.")
            raise rows[above + 1].typed.error(problem, advice=advice)
    rows = [rows[index] for index in filled]
    margin = min(len(row.text) - len(row.text.lstrip()) for row in rows)
    for row in rows:
        blank = row.text.rstrip().find(" ", margin)
        if blank >= 0:
            raise row.error("a blank is not a cell where other dead cells are marked.", blank)
    return [row._replace(text=row.text.strip()) for row in rows]


def without_dead_symbol(typed: list[Row], used: list[str], read_as: str) -> list[CellRow]:
    """The rows of a picture that has only a live symbol. `used` are the symbols in it.

    Its blanks are either kept as dead cells, or removed as mere spacing. So `x x / x x` may be 3x2
    with a dead column, or 2x2. It is refused unless `read_as` chooses: "picture" keeps the blanks,
    and "table" removes the spacing.
    """
    rows = _without_blank_lines_around([CellRow(row, row.text.expandtabs()) for row in typed])
    # Where blanks are in use, a short row has lost its last ones. In `xxx / xx`, it is a mistake.
    has_blanks = any(" " in row.text or not row.text for row in rows)
    blanks_kept = _of_width(rows, _width_of(rows)) if has_blanks or read_as else rows
    if read_as == "picture":
        return blanks_kept

    spacing_removed = blanks_kept[::2] if _is_double_spaced(rows) else blanks_kept
    if read_as == "table" or _has_cells_one_blank_apart(spacing_removed):
        spacing_removed = _without_spacing_columns(spacing_removed)
    if spacing_removed == blanks_kept or read_as == "table" or _is_matrix_of_ones(rows, used):
        return spacing_removed
    raise InputError(
        f"Its blanks may be dead cells, as in the picture\n{_preview(blanks_kept)}\n"
        f"or only spacing, as in the table\n{_preview(spacing_removed)}\nand these differ.",
        advice_to_read_as("picture", "table"),
    )


def filled_out(rows: list[CellRow], typed: list[Row], sizes: set[Size]) -> list[CellRow]:
    """The rows with dead cells added up to one of the sizes, if there is only one way to do that.

    Empty lines round the rows are dead rows if they just make up the height.
    """
    lines = typed if typed[-1].text else typed[:-1]  # Nothing follows the last line end.
    by_height = {len(lines): [CellRow(line, line.text.expandtabs()) for line in lines]}
    by_height[len(rows)] = rows
    fitting = [size for size in sizes if size.height in by_height and size.width >= _width_of(rows)]
    if len(fitting) != 1:
        return rows
    [(width, height)] = fitting
    return _of_width(by_height[height], width)


def _width_of(rows: list[CellRow]) -> int:
    return max(len(row.text) for row in rows if row.text.strip())


def _without_blank_lines_around(rows: list[CellRow]) -> list[CellRow]:
    """A line of blanks above or below is a dead row only if it is just as wide as the picture."""
    width = _width_of(rows)
    inside = [n for n, row in enumerate(rows) if row.text.strip() or len(row.text) == width]
    return rows[inside[0] : inside[-1] + 1]


def _of_width(rows: list[CellRow], width: int) -> list[CellRow]:
    return [row._replace(text=row.text[:width].ljust(width)) for row in rows]


def _is_double_spaced(rows: list[CellRow]) -> bool:
    """Every second line is empty, without even blanks, as in `oo /  / oo`."""
    return not any(row.text for row in rows[1::2])


def _has_cells_one_blank_apart(rows: list[CellRow]) -> bool:
    """`x x` may be two neighbours with a separator. Nothing in `x   x` suggests separators."""
    return any(re.search(r"\S \S", row.text) for row in rows)


def _without_spacing_columns(rows: list[CellRow]) -> list[CellRow]:
    """Drop every second column if all of those are blank, so that `x x x` becomes `xxx`."""
    for kept, dropped in (0, 1), (1, 0):
        if not any(row.text[dropped::2].strip() for row in rows):
            return [row._replace(text=row.text[kept::2]) for row in rows]
    return rows


def _is_matrix_of_ones(rows: list[CellRow], used: list[str]) -> bool:
    """`1 1 / 1 1` is a program's table of 0 and 1 that happens to have no 0."""
    return used == ["1"] and all(row.text.split() == list(row.text[::2]) for row in rows)


def _preview(rows: list[CellRow]) -> str:
    width, height = _LARGEST_PREVIEW
    return "\n".join(f"│{row.text[:width]}│" for row in rows[:height])
