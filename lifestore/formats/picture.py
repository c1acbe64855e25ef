"""Pictures: a character for each cell, as people type them and as spreadsheets save them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lifestore.engine import Grid, Region, Size, building
from lifestore.engine.tiles import SIDE, Tiles
from lifestore.errors import InputError, LimitError
from lifestore.formats.pattern import Origin, Pattern, Symbols
from lifestore.formats.syntax import error_at, indent_at, lines

# 10,000x10,000: far more than any editor or terminal can show.
MAX_PICTURE_CELLS = 10**8

# Each symbol, and its partner in a picture that is all alive or all dead.
_ALIVE = {"*": "0", "o": ".", "#": ".", "x": ".", "1": "0", "█": ".", "■": "□"}
_DEAD = {"0": "*", ".": "o", "-": "X", "_": "X", "·": "*", "□": "■"}
_LOOK_ALIKES = {"o", "0"}

_DELIMITERS = ";,\t"
_SPELT_OUT = re.compile(r"([01])(?:[.,]0+(?:e[+-]?0+)?|e[+-]0+)|(true)|(false)", re.IGNORECASE)
_CELLS_AT_ONCE = 1 << 22


class _Row(NamedTuple):
    offset: int
    indent: int
    typed: str
    cells: str
    """One character a cell. A space is a spreadsheet's empty cell."""

    def offset_of(self, index: int) -> int:
        """Where in the text the cell at an index was typed."""
        fields = re.finditer(f'{_SPELT_OUT.pattern}|[^\\s;,"]', self.typed, re.IGNORECASE)
        starts = [field.start() for field in fields] + [len(self.typed)]
        return self.offset + starts[min(len(self.cells[:index].replace(" ", "")), len(starts) - 1)]


def separator_of(text: str) -> str:
    """What stands between the cells of a picture's last row."""
    row = text.strip().rpartition("\n")[2].rpartition("/")[2].strip()
    match = re.match(r"\S([\s;,]+)\S", row)
    return match[1] if match else ""


def read(text: str, alive: str | None = None) -> Pattern:
    titles, rows = _titles_and_rows(text, alive)
    if not rows:
        raise InputError("There are no cells in it.")
    symbols = _symbols(text, rows, alive)
    _check_fields(text, rows)
    rows = _without_margins(text, rows, symbols)
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    for number, row in enumerate(rows, 1):
        if len(row.cells) != width:
            problem = f"row {number} has {len(row.cells)} cells, but the other rows have {width}."
            raise error_at(text, row.offset_of(width), problem)
    _check_gaps(text, rows)
    size = Size(width, len(rows))
    placed = [(0, y, row.cells) for y, row in enumerate(rows)]
    tiles = tiles_of(placed, symbols.alive + symbols.alive.swapcase())
    origin = Origin(name=titles[0], comments=tuple(titles[1:])) if titles else Origin()
    return Pattern(tiles, Region(0, 0, *size), size=size, symbols=symbols, origin=origin)


def tiles_of(rows: Sequence[tuple[int, int, str]], alive: str) -> Tiles:
    """The cells of rows of any length, each given with its x and y."""
    lengths = np.array([len(row) + 1 for _, _, row in rows], np.int64)
    cuts = np.flatnonzero(np.diff(lengths.cumsum() // _CELLS_AT_ONCE)) + 1

    def runs(top: int, bottom: int) -> building.RunBatch:
        x, y, texts = zip(*rows[top:bottom], strict=True)
        codes = np.frombuffer("\n".join(["", *texts, ""]).encode("utf-32-le", "replace"), "<u4")
        live = np.logical_or.reduce([codes == ord(symbol) for symbol in alive])
        first, after = np.flatnonzero(live[1:] != live[:-1]).reshape(-1, 2).T
        starts = lengths[top:bottom].cumsum() - lengths[top:bottom]
        row = starts.searchsorted(first, "right") - 1
        return first + (np.array(x) - starts)[row], np.array(y)[row], after - first

    return building.from_runs(map(runs, [0, *cuts], [*cuts, len(rows)]) if rows else [])


def _titles_and_rows(text: str, alive: str | None) -> tuple[list[str], list[_Row]]:
    typed = [line for line in lines(text) if line[1].strip(_DELIMITERS + ' "')]
    titles = []
    for _, line in typed[:-1]:
        if not _is_title(line, typed[-1][1], alive or ""):
            break
        titles.append(line.strip(_DELIMITERS + ' "#'))
    rows = []
    for offset, line in typed[len(titles) :]:
        for part in re.finditer(r"(\s*)([^/\s][^/]*)", line):
            indent = len(part[1]) if part.start() else indent_at(text, offset)
            rows.append(_Row(offset + part.start(2), indent, part[2], _cells(part[2])))
    return titles, rows


def _is_title(line: str, last_row: str, alive: str) -> bool:
    """Whether a line is words. A row with a slip in it, or a word in one field, is not."""
    symbols = {*_cells(last_row).lower(), *alive.lower()} - {" "}
    fields, marks = _fields(line), _cells(line).lower().replace(" ", "")
    if len(fields) == len(_fields(last_row)) > 1 and symbols.intersection(map(_cell, fields)):
        return False
    if len(line) == len(last_row) == len(marks) and any(
        m in symbols and not m.isalpha() for m in marks
    ):
        return False
    letters = [mark for mark in marks if mark.isalpha() and mark not in symbols]
    if set(marks) <= {*_ALIVE, *_DEAD} or len(set(letters)) < 2 or marks[0] in ".*":
        return False
    mostly_letters = len(letters) >= 3 and 2 * len(letters) >= len(marks)
    return len(letters) == len(marks) or mostly_letters or len(set(letters)) >= 5


def _fields(row: str) -> list[str]:
    return row.split(next((delimiter for delimiter in _DELIMITERS if delimiter in row), None))


def _cells(row: str) -> str:
    fields = _fields(row)
    if len(fields) == 1 and not re.fullmatch(r'\S+e[+-]00|".*"', row):
        return fields[0]  # Unseparated, `1.0` is three cells.
    return "".join(map(_cell, fields))


@lru_cache(maxsize=64)
def _cell(field: str) -> str:
    field = field.strip().strip('"')
    if match := _SPELT_OUT.fullmatch(field):
        return match[1] or ("1" if match[2] else "0")
    return "".join(field.split()) or " "


def _symbols(text: str, rows: list[_Row], named: str | None) -> Symbols:
    """Which symbol is alive and which is dead. Any third one is a slip."""
    cells = "".join(row.cells for row in rows).replace(" ", "")
    spelling: dict[str, str] = {}
    counts: Counter[str] = Counter()
    while cells and len(counts) < 100:
        rest = cells.replace(cells[0], "")
        spelling.setdefault(cells[0].lower(), cells[0])
        counts[cells[0].lower()] += len(cells) - len(rest)
        cells = rest
    used = [symbol for symbol, _ in counts.most_common()]
    if named is not None:
        if len(named) != 1 or not named.isprintable():
            raise InputError(f"The live symbol is one character, but got {named!r}.")
        alive = named.lower()
        dead = next((symbol for symbol in used if symbol != alive), "0" if alive == "." else ".")
    elif len(used) == 2 and any(set(used) <= {*kind} for kind in (_ALIVE, _DEAD, _LOOK_ALIKES)):
        first, second = spelling.values()
        raise InputError(
            f"It is not clear whether {first!r} or {second!r} is alive. "
            f"Name the live one, as in --alive {second!r}."
        )
    else:
        dead = next((symbol for symbol in used if symbol in _DEAD), "")
        # An o among zeros is more likely a mistyped zero than the live symbol.
        living = sorted((s for s in used if s in _ALIVE), key=lambda s: {s, dead} == _LOOK_ALIKES)
        alive = living[0] if living else _DEAD.get(dead, "*")
        dead = dead or _ALIVE[alive]
    symbols = Symbols(spelling.get(alive, alive), spelling.get(dead, dead))
    if set(used) - {alive.lower(), dead} or not symbols.dead.isprintable():
        stray = re.compile(f"[^ {re.escape(alive + dead * dead.isprintable())}]", re.IGNORECASE)
        for row in rows:
            if match := stray.search(row.cells):
                problem = f"{match[0]!r} is not a cell. Here {symbols.alive!r} is alive and"
                raise error_at(
                    text, row.offset_of(match.start()), f"{problem} {symbols.dead!r} dead."
                )
    return symbols


def _check_fields(text: str, rows: list[_Row]) -> None:
    """Separators stand between all cells or none. Anything else may be rows on one line."""
    for row in rows:
        if len(fields := _fields(row.typed)) > 1:
            cells = [cell for cell in map(_cell, fields) if cell != " "]
            if len(cells) > 1 and any(len(cell) > 1 for cell in cells):
                problem = "only some cells are separated. To end a row, use / or a new line."
                raise error_at(text, row.offset, problem)


def _without_margins(text: str, rows: list[_Row], symbols: Symbols) -> list[_Row]:
    """The rows less a spreadsheet's empty columns. A blank might be meant as a dead cell."""
    problem = f"a blank is not a cell. Mark every dead cell, with {symbols.dead!r}."
    if not any(symbols.dead in row.cells for row in rows):
        for row in rows:
            if " " in row.cells or row.indent != rows[0].indent:
                raise error_at(text, row.offset, problem)
    margin = min(len(row.cells) - len(row.cells.lstrip()) for row in rows)
    for row in rows:
        if (blank := row.cells.rstrip().find(" ", margin)) >= 0:
            raise error_at(text, row.offset_of(blank), problem)
    return [row._replace(cells=row.cells.strip()) for row in rows]


def _check_gaps(text: str, rows: list[_Row]) -> None:
    """Double spacing is harmless, but one gap may be a dead row or the start of another picture."""
    breaks = [text.count("\n", a.offset, b.offset) for a, b in pairwise(rows)]
    spacing = max(min(breaks, default=1), 1)
    for row, count in zip(rows, breaks, strict=False):
        if count > spacing:
            problem = "an empty line inside the picture. Remove it, or fill it with dead cells."
            raise error_at(text, text.index("\n", row.offset) + 1, problem)


def write(grid: Grid, region: Region, symbols: Symbols) -> Iterator[str]:
    if region.area > MAX_PICTURE_CELLS:
        raise LimitError(
            f"A picture of {region.size} is past the limit of {MAX_PICTURE_CELLS:,} cells. "
            "Choose a part with --region, or write RLE with --format rle."
        )
    return _bands(grid, region, symbols)


def _bands(grid: Grid, region: Region, symbols: Symbols) -> Iterator[str]:
    at_once, bottom = max(SIDE, _CELLS_AT_ONCE // region.width), region.y + region.height
    spelling = {0: symbols.dead, 1: symbols.alive}
    for top in range(region.y, bottom, at_once):
        cells = grid.tiles.counts(region._replace(y=top, height=min(at_once, bottom - top)))
        band = np.full((len(cells), region.width + 1), ord("\n"), np.uint8)
        band[:, :-1] = cells
        yield band.tobytes().decode().translate(spelling)
