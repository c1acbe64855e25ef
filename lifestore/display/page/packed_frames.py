"""One world's frames, packed for the page. `packed_frames.js` unpacks them.

A frame is stored as the cells in which it differs from the frame two before it, so that still lifes
and blinkers cost nothing. Frames are packed in groups. The first two of a group are stored whole,
so to show any frame, a browser unpacks just one group.

Cells are stored as words of 64 along a row, in reading order, and empty words are left out. A group
has these parts, which are deflated together and then written in Base64:

1. For each frame, its count of stored cells.
2. For each frame, its count of words.
3. For each word, its y.
4. For each word, its x divided by 64.
5. For each word, a byte whose bits say which of the word's eight bytes are not zero.
6. Those bytes.

In the first four parts, each number is written as its change from the one before, in a varint.
Positions count from the page's origin.
"""

import zlib
from base64 import b64encode
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from lifestore.engine import Grid, Ints, Location, Region, arrays

# What a browser unpacks in about a fiftieth of a second.
_GROUP_CELLS, _GROUP_FRAMES = 500_000, 256
# This bounds the memory that encoding takes.
_NUMBERS_AT_ONCE = 1 << 16
_EFFORT = 1  # zlib's fourth level saves only a twentieth more.


class FrameGroup(NamedTuple):
    frames: int
    text: str
    bounds: Region | None


def groups(grids: Iterable[Grid], origin: Location) -> Iterator[FrameGroup]:
    held: list[Grid] = []
    cells = 0
    for grid in grids:
        held.append(grid)
        cells += grid.population
        if cells >= _GROUP_CELLS or len(held) == _GROUP_FRAMES:
            yield _packed(held, origin)
            held, cells = [], 0
    if held:
        yield _packed(held, origin)


def _packed(grids: list[Grid], origin: Location) -> FrameGroup:
    changes = grids[:2] + [grids[index] ^ grids[index - 2] for index in range(2, len(grids))]
    columns, ys, words = zip(*map(arrays.words, changes), strict=True)  # An array for each frame.
    cell_counts = np.array([change.population for change in changes])
    word_counts = np.array([len(each) for each in words])
    word_bytes = np.concatenate(words).astype("<u8").view(np.uint8)
    is_used = word_bytes != 0
    parts = [
        *_varints(cell_counts),
        *_varints(word_counts),
        *_varints(np.concatenate(ys) - origin.y),
        *_varints(np.concatenate(columns) - origin.x // 64),
        np.packbits(is_used, bitorder="little").tobytes(),
        word_bytes[is_used].tobytes(),
    ]
    text = b64encode(zlib.compress(b"".join(parts), _EFFORT)).decode()
    return FrameGroup(len(grids), text, Region.around(change.bounds for change in changes))


def _varints(numbers: Ints) -> Iterator[bytes]:
    """Each change in bytes of seven bits, lowest first. The eighth bit says that more follow."""
    changes = np.diff(numbers, prepend=0)
    for start in range(0, len(changes), _NUMBERS_AT_ONCE):
        signed = changes[start : start + _NUMBERS_AT_ONCE]
        unsigned = 2 * np.abs(signed) - (signed < 0)  # 0, -1, 1, -2... become 0, 1, 2, 3...
        shifts = np.arange(0, int(unsigned.max()).bit_length() or 1, 7)
        # A row for each number: what is left of it after 0, 1, 2... bytes have been written.
        remainders = unsigned[:, None] >> shifts
        needed = remainders[(remainders > 0) | (shifts == 0)]
        # The cast keeps only the lowest byte of each.
        yield np.where(needed > 127, needed | 128, needed).astype(np.uint8).tobytes()
