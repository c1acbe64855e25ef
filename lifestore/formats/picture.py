"""Pictures: a character for each cell, as people type them and as spreadsheets save them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from lifestore.engine import Grid, Region, Size, bulk
from lifestore.errors import InputError, LimitError
from lifestore.formats.pattern import Origin, Pattern, Symbols
from lifestore.formats.picture_rows import (
    ALIVE,
    DEAD,
    Row,
    check_fields,
    check_gaps,
    titles_and_rows,
    without_margins,
)
from lifestore.formats.syntax import error_at

# 10,000x10,000: far more than any editor or terminal can show.
MAX_PICTURE_CELLS = 10**8

_LOOK_ALIKES = {"o", "0"}

_CELLS_AT_ONCE = 1 << 22


def read(text: str, alive: str | None = None) -> Pattern:
    titles, rows = titles_and_rows(text, alive)
    if not rows:
        raise InputError("There are no cells in it.")
    symbols = _symbols(text, rows, alive)
    check_fields(text, rows)
    rows = without_margins(text, rows, symbols)
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    for number, row in enumerate(rows, 1):
        if len(row.cells) != width:
            problem = f"row {number} has {len(row.cells)} cells, but the other rows have {width}."
            raise error_at(text, row.offset_of(width), problem)
    check_gaps(text, rows)
    size = Size(width, len(rows))
    placed = [(0, y, row.cells) for y, row in enumerate(rows)]
    cells = cells_of(placed, symbols.alive + symbols.alive.swapcase())
    origin = Origin(name=titles[0], comments=tuple(titles[1:])) if titles else Origin()
    return Pattern(cells, Region(0, 0, *size), size=size, symbols=symbols, origin=origin)


def cells_of(rows: Sequence[tuple[int, int, str]], alive: str) -> Grid:
    """The cells of rows of any length, each given with its x and y."""
    lengths = np.array([len(row) + 1 for _, _, row in rows], np.int64)
    cuts = np.flatnonzero(np.diff(lengths.cumsum() // _CELLS_AT_ONCE)) + 1

    def runs(top: int, bottom: int) -> bulk.RunBatch:
        x, y, texts = zip(*rows[top:bottom], strict=True)
        codes = np.frombuffer("\n".join(["", *texts, ""]).encode("utf-32-le", "replace"), "<u4")
        live = np.logical_or.reduce([codes == ord(symbol) for symbol in alive])
        first, after = np.flatnonzero(live[1:] != live[:-1]).reshape(-1, 2).T
        starts = lengths[top:bottom].cumsum() - lengths[top:bottom]
        row = starts.searchsorted(first, "right") - 1
        return first + (np.array(x) - starts)[row], np.array(y)[row], after - first

    return bulk.from_runs(map(runs, [0, *cuts], [*cuts, len(rows)]) if rows else [])


def _symbols(text: str, rows: list[Row], named: str | None) -> Symbols:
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
    elif len(used) == 2 and any(set(used) <= {*kind} for kind in (ALIVE, DEAD, _LOOK_ALIKES)):
        first, second = spelling.values()
        raise InputError(
            f"It is not clear whether {first!r} or {second!r} is alive.",
            f"Name the live one, as in `alive={second!r}`.",
        )
    else:
        dead = next((symbol for symbol in used if symbol in DEAD), "")
        # An o among zeros is more likely a mistyped zero than the live symbol.
        living = sorted((s for s in used if s in ALIVE), key=lambda s: {s, dead} == _LOOK_ALIKES)
        alive = living[0] if living else DEAD.get(dead, "*")
        dead = dead or ALIVE[alive]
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


def write(grid: Grid, region: Region, symbols: Symbols) -> Iterator[str]:
    if region.area > MAX_PICTURE_CELLS:
        raise LimitError(
            f"A picture of {region.size} is past the limit of {MAX_PICTURE_CELLS:,} cells.",
            "Choose a part with `region=`, or write RLE with `format=rle`.",
        )
    return _bands(grid, region, symbols)


def _bands(grid: Grid, region: Region, symbols: Symbols) -> Iterator[str]:
    at_once, bottom = max(64, _CELLS_AT_ONCE // region.width), region.y + region.height
    spelling = {0: symbols.dead, 1: symbols.alive}
    for top in range(region.y, bottom, at_once):
        cells = bulk.counts(grid, region._replace(y=top, height=min(at_once, bottom - top)))
        band = np.full((len(cells), region.width + 1), ord("\n"), np.uint8)
        band[:, :-1] = cells
        yield band.tobytes().decode().translate(spelling)
