"""The cells of random soups, which are the same in every release."""

import hashlib
from collections.abc import Iterable, Iterator
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestore.engine import Size
from lifestore.engine.limits import check_type
from lifestore.errors import InputError

CATAGOLUE_SIZE = Size(16, 16)

_DRAWS_AT_ONCE = 1 << 18


def check_density(density: float) -> None:
    check_type(density, Real, "A density is a number from 0 to 1")
    if not 0 <= density <= 1:
        raise InputError(f"A density is from 0 to 1, such as 0.5, but got {density}.")


def random_bands(size: Size, density: float, seed: int) -> Iterator[NDArray[np.bool_]]:
    """A soup's rows from the top, some at a time."""
    # NumPy promises that the raw stream never changes. It promises no such thing of `random`.
    draw, threshold = np.random.PCG64(seed).random_raw, int(density * 2**53)
    at_once = _DRAWS_AT_ONCE // size.width + 1
    for top in range(0, size.height, at_once):
        yield draw((min(at_once, size.height - top), size.width)) >> np.uint64(11) < threshold


def catagolue_soups(seeds: Iterable[str]) -> NDArray[Any]:
    """An [n, y, x] array: for each seed, the 256 bits of its SHA-256."""
    digests = (hashlib.sha256(seed.encode(errors="surrogateescape")).digest() for seed in seeds)
    return np.unpackbits(np.frombuffer(b"".join(digests), np.uint8)).reshape(-1, *CATAGOLUE_SIZE)
