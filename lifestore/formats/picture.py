"""Rows of characters to cells and back, in bulk."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from lifestore.engine import Grid, Ints, Region, arrays
from lifestore.engine.listing import PlacedRuns
from lifestore.errors import Advice, Keyword, LimitError
from lifestore.history.origin import Symbols

# 10,000x10,000: far more than any editor or terminal can show.
MAX_PICTURE_CELLS = 10**8

# More needs fewer calls of NumPy, and more memory: four bytes a cell while reading.
_CELLS_AT_ONCE = 1 << 22


def cells_of(rows: Sequence[tuple[int, int, str]], alive: str) -> Grid:
    """The cells of rows of any length, each given with its x and y."""
    if not rows:
        return arrays.from_runs([])
    lengths = np.array([len(row) + 1 for _, _, row in rows], np.int64)  # With a line end each.
    batch_of_row = lengths.cumsum() // _CELLS_AT_ONCE
    cuts = np.flatnonzero(np.diff(batch_of_row)) + 1
    batches = pairwise([0, *cuts, len(rows)])
    return arrays.from_runs(_runs(rows[top:end], lengths[top:end], alive) for top, end in batches)


def _runs(rows: Sequence[tuple[int, int, str]], lengths: Ints, alive: str) -> PlacedRuns:
    """Join the rows into one text, find its runs of live symbols, and then the row of each run."""
    x, y, texts = zip(*rows, strict=True)
    joined = "\n".join(["", *texts, ""])
    codes = np.frombuffer(joined.encode("utf-32-le", "replace"), "<u4")
    live = np.logical_or.reduce([codes == ord(symbol) for symbol in alive])
    # The text starts and ends with a line end, so the changes come in pairs: to alive, and back.
    run_starts, run_ends = np.flatnonzero(live[1:] != live[:-1]).reshape(-1, 2).T
    row_starts = lengths.cumsum() - lengths
    row = row_starts.searchsorted(run_starts, "right") - 1
    return run_starts + (np.array(x) - row_starts)[row], np.array(y)[row], run_ends - run_starts


def write(grid: Grid, region: Region, symbols: Symbols) -> Iterator[str]:
    if region.area > MAX_PICTURE_CELLS:
        raise LimitError(
            f"A picture of {region.size} is past the limit of {MAX_PICTURE_CELLS:,} cells.",
            Advice(
                "Choose a part with {}, or write RLE with {}.",
                Keyword("region"),
                Keyword("format", "rle"),
                otherwise=Advice("Choose a part with {}.", Keyword("region")),
            ),
        )
    return _bands(grid, region, symbols)


def _bands(grid: Grid, region: Region, symbols: Symbols) -> Iterator[str]:
    """The text of the picture, some rows at a time."""
    at_once = max(64, _CELLS_AT_ONCE // region.width)
    bottom = region.y + region.height
    spelling = {0: symbols.dead, 1: symbols.alive}
    for top in range(region.y, bottom, at_once):
        cells = arrays.counts(grid, region._replace(y=top, height=min(at_once, bottom - top)))
        band = np.full((len(cells), region.width + 1), ord("\n"), np.uint8)
        band[:, :-1] = cells
        yield band.tobytes().decode().translate(spelling)
