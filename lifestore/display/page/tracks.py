"""One world's frames, packed for the page. `track.js` unpacks them.

A frame is stored as the cells in which it differs from the frame two before it, so that still lifes
and blinkers cost nothing. Frames come in chunks that each start from nothing, so any frame is one
chunk away. A chunk is a deflated list of numbers: how many cells each frame has, then the y of
every cell, then the x. Cells are in reading order, and each number is the change from the last.
"""

import zlib
from base64 import b64encode
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from lifestore.engine import Grid, Region, bulk

# What a browser unpacks in about a fiftieth of a second.
_CHUNK_CELLS, _CHUNK_FRAMES = 500_000, 256
_NUMBERS_AT_ONCE = 1 << 16


class Chunk(NamedTuple):
    frames: int
    text: str
    bounds: Region | None


def chunks(grids: Iterable[Grid]) -> Iterator[Chunk]:
    held: list[Grid] = []
    cells = 0
    for grid in grids:
        held.append(grid)
        cells += grid.population
        if cells >= _CHUNK_CELLS or len(held) == _CHUNK_FRAMES:
            yield _chunk(held)
            held, cells = [], 0
    if held:
        yield _chunk(held)


def _chunk(grids: list[Grid]) -> Chunk:
    changes = [*grids[:2], *map(Grid.__xor__, grids[2:], grids)]
    counts = np.array([change.population for change in changes])
    batches = [np.stack(batch) for change in changes for batch in bulk.positions(change)]
    x, y = np.hstack(batches) if batches else np.zeros((2, 0), np.int64)
    packed = b"".join(piece for numbers in (counts, y, x) for piece in _packed(numbers))
    return Chunk(len(grids), b64encode(zlib.compress(packed, 4)).decode(), _bounds(x, y))


def _packed(numbers: bulk.Ints) -> Iterator[bytes]:
    """Each change in bytes of seven bits, lowest first. The eighth bit says that more follow."""
    changes = np.diff(numbers, prepend=0)
    for start in range(0, len(changes), _NUMBERS_AT_ONCE):
        signed = changes[start : start + _NUMBERS_AT_ONCE]
        unsigned = 2 * np.abs(signed) - (signed < 0)  # 0, -1, 1, -2... become 0, 1, 2, 3...
        shifts = np.arange(0, int(unsigned.max()).bit_length() or 1, 7)
        rests = unsigned[:, None] >> shifts
        digits = rests[(rests > 0) | (shifts == 0)]
        yield np.where(digits > 127, digits | 128, digits).astype(np.uint8).tobytes()


def _bounds(x: bulk.Ints, y: bulk.Ints) -> Region | None:
    if not len(x):
        return None
    return Region(int(x.min()), int(y.min()), int(np.ptp(x)) + 1, int(np.ptp(y)) + 1)
