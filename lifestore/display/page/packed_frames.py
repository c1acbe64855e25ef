"""One world's frames, packed for the page. `packed_frames.js` unpacks them.

A frame is stored as the cells in which it differs from the frame two before it, so that still lifes
and blinkers cost nothing. Frames come in chunks that each start from nothing, so any frame is one
chunk away. Cells come as words of 64 along a row, in reading order, and empty words are left out.

A chunk is deflated. It starts with four lists of numbers, each number as the change from the last:
each frame's count of cells, its count of words, every word's y, and every word's x over 64. Then
each word has a byte that says which of its own bytes are not zero, and last come those bytes.
"""

import zlib
from base64 import b64encode
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from lifestore.engine import Grid, Ints, Region, arrays

# What a browser unpacks in about a fiftieth of a second.
_CHUNK_CELLS, _CHUNK_FRAMES = 500_000, 256
_NUMBERS_AT_ONCE = 1 << 16
_EFFORT = 1  # zlib's fourth level saves only a twentieth more.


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
    words = [arrays.words(change) for change in changes]
    cells, counts = np.array(
        [(c.population, len(w[0])) for c, w in zip(changes, words, strict=True)]
    ).T
    column, y, bits = map(np.concatenate, zip(*words, strict=True))
    octets = bits.astype("<u8").view(np.uint8)
    pieces = [piece for numbers in (cells, counts, y, column) for piece in _packed(numbers)]
    pieces += np.packbits(octets != 0, bitorder="little").tobytes(), octets[octets != 0].tobytes()
    text = b64encode(zlib.compress(b"".join(pieces), _EFFORT)).decode()
    return Chunk(len(grids), text, Region.around(change.bounds for change in changes))


def _packed(numbers: Ints) -> Iterator[bytes]:
    """Each change in bytes of seven bits, lowest first. The eighth bit says that more follow."""
    changes = np.diff(numbers, prepend=0)
    for start in range(0, len(changes), _NUMBERS_AT_ONCE):
        signed = changes[start : start + _NUMBERS_AT_ONCE]
        unsigned = 2 * np.abs(signed) - (signed < 0)  # 0, -1, 1, -2... become 0, 1, 2, 3...
        shifts = np.arange(0, int(unsigned.max()).bit_length() or 1, 7)
        rests = unsigned[:, None] >> shifts
        digits = rests[(rests > 0) | (shifts == 0)]
        yield np.where(digits > 127, digits | 128, digits).astype(np.uint8).tobytes()
