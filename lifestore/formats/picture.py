"""Rows of characters to cells and back, in bulk."""

from collections.abc import Iterator, Sequence

import numpy as np

from lifestore.engine import Grid, Region, arrays
from lifestore.engine.tiling import PlacedRuns
from lifestore.errors import Advice, Keyword, LimitError
from lifestore.history.origin import Symbols

# 10,000x10,000: far more than any editor or terminal can show.
MAX_PICTURE_CELLS = 10**8

_CELLS_AT_ONCE = 1 << 22


def cells_of(rows: Sequence[tuple[int, int, str]], alive: str) -> Grid:
    """The cells of rows of any length, each given with its x and y."""
    lengths = np.array([len(row) + 1 for _, _, row in rows], np.int64)
    cuts = np.flatnonzero(np.diff(lengths.cumsum() // _CELLS_AT_ONCE)) + 1

    def runs(top: int, bottom: int) -> PlacedRuns:
        x, y, texts = zip(*rows[top:bottom], strict=True)
        codes = np.frombuffer("\n".join(["", *texts, ""]).encode("utf-32-le", "replace"), "<u4")
        live = np.logical_or.reduce([codes == ord(symbol) for symbol in alive])
        first, after = np.flatnonzero(live[1:] != live[:-1]).reshape(-1, 2).T
        starts = lengths[top:bottom].cumsum() - lengths[top:bottom]
        row = starts.searchsorted(first, "right") - 1
        return first + (np.array(x) - starts)[row], np.array(y)[row], after - first

    return arrays.from_runs(map(runs, [0, *cuts], [*cuts, len(rows)]) if rows else [])


def write(grid: Grid, region: Region, symbols: Symbols) -> Iterator[str]:
    if region.area > MAX_PICTURE_CELLS:
        raise LimitError(
            f"A picture of {region.size} is past the limit of {MAX_PICTURE_CELLS:,} cells.",
            Advice(
                "Choose a part with {}, or write RLE with {}.",
                Keyword("region"),
                Keyword("format", "rle"),
            ),
        )
    return _bands(grid, region, symbols)


def _bands(grid: Grid, region: Region, symbols: Symbols) -> Iterator[str]:
    at_once, bottom = max(64, _CELLS_AT_ONCE // region.width), region.y + region.height
    spelling = {0: symbols.dead, 1: symbols.alive}
    for top in range(region.y, bottom, at_once):
        cells = arrays.counts(grid, region._replace(y=top, height=min(at_once, bottom - top)))
        band = np.full((len(cells), region.width + 1), ord("\n"), np.uint8)
        band[:, :-1] = cells
        yield band.tobytes().decode().translate(spelling)
