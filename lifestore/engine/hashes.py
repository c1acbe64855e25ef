"""The hashes of cells. Those that the kernels use work alike on single words and on arrays.

| Hash | Is for |
|---|---|
| Digest | A grid's identity. It is stored |
| Fingerprint | A far quicker hint that two grids may be equal |
| Shape hash | The same wherever the cells lie. Surveys store it for objects with no apgcode |
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128

SALTS = np.frombuffer(b"".join(xxh3_128(bytes([n])).digest() for n in range(32)), np.uint64) | 1

_ONE, _HALF, _LOW_HALF = np.uint64(1), np.uint64(32), np.uint64(2**32 - 1)
# One of each for every row of a tile. Vector instructions multiply only half words.
LOW_SALTS, HIGH_SALTS = SALTS.astype(np.uint32), (SALTS >> _HALF).astype(np.uint32) | 1


def digest_of_tiles(keys: NDArray[np.int64], rows: NDArray[np.uint64]) -> bytes:
    digest = xxh3_128(keys.data)
    digest.update(rows.data)
    return digest.digest()


def row_fingerprint(row: Any, low_salt: Any, high_salt: Any) -> Any:
    """A fingerprint adds up over cells. A tile's is the sum of its rows', times its salt."""
    return (row & _LOW_HALF) * np.uint64(low_salt) + (row >> _HALF) * np.uint64(high_salt)


def tile_salt(key: Any) -> Any:
    return scrambled(np.uint64(key) + SALTS[2]) | _ONE


def cell_hash(dx: Any, dy: Any) -> Any:
    """A shape hash is the sum of this over some cells, each measured from their top left."""
    return scrambled(np.uint64((dy << 32) + dx + 1))


def scrambled(word: Any) -> Any:
    """A word with every bit made to depend on all the others."""
    word = (word ^ word >> _HALF) * SALTS[0]
    word = (word ^ word >> np.uint64(29)) * SALTS[1]
    return word ^ word >> _HALF
