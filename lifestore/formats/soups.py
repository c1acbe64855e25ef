"""The cells of random soups, which are the same in every release."""

import hashlib
import re
from collections.abc import Iterator
from numbers import Real
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

import numpy as np
from numpy.typing import NDArray

from lifestore.engine import Size
from lifestore.engine.checks import check_type
from lifestore.errors import InputError
from lifestore.formats.symmetries import ASYMMETRIC, made_symmetric, symmetry_named

# More needs fewer calls of NumPy, and more memory: eight bytes a draw. The cells stay the same.
_DRAWS_AT_ONCE = 1 << 18

# Text that starts as a web address does, or with a symmetry such as C1, D4_+2 or 8x32 and a slash.
_LIKE_AN_ADDRESS = re.compile(
    r"\s*(https?://|catagolue\.[\w.]+/|(\S*/)?hashsoup/|i*([CDGH]\d(_[+x\d]+)?|\d+x\d+)/)",
    re.IGNORECASE,
)
_ADDRESS = re.compile(
    r"((\S*?/)?hashsoup/)?(?P<symmetry>[\w+%-]+)/(?P<seed>[^/?#]+)(/(?P<rule>[^/?#]+))?/?([?#].*)?"
)


def check_density(density: float) -> None:
    check_type(density, Real, "A density is a number from 0 to 1")
    if not 0 <= density <= 1:
        raise InputError(f"A density is from 0 to 1, such as 0.5, but got {density}.")


def random_bands(size: Size, density: float, seed: int) -> Iterator[NDArray[np.bool_]]:
    """A soup's rows from the top, some at a time."""
    # NumPy promises that the raw stream never changes. It promises no such thing of `random`.
    draw = np.random.PCG64(seed).random_raw
    threshold = int(density * 2**53)  # A cell lives if the top 53 of its 64 bits are below this.
    at_once = _DRAWS_AT_ONCE // size.width + 1
    for top in range(0, size.height, at_once):
        band = np.empty((min(at_once, size.height - top), size.width), np.bool_)
        for start in range(0, band.size, 2 * _DRAWS_AT_ONCE):  # One row may be far too long.
            cells = band.ravel()[start : start + 2 * _DRAWS_AT_ONCE]
            np.less(draw(len(cells)) >> np.uint64(11), threshold, out=cells)
        yield band


def catagolue_soups(seeds: list[str], symmetry: str) -> NDArray[Any]:
    """An [n, y, x] array, from the 256 bits of each seed's SHA-256. The seeds share a root."""
    digests = (hashlib.sha256(seed.encode(errors="surrogateescape")).digest() for seed in seeds)
    bits = np.unpackbits(np.frombuffer(b"".join(digests), np.uint8))
    return made_symmetric(bits.reshape(-1, 16, 16), symmetry, seeds[0])


class Address(NamedTuple):
    seed: str
    symmetry: str
    rule: str | None = None


def address_in(text: str, symmetry: str | None) -> Address:
    """What a soup's address on Catagolue names. Any other text is itself the seed."""
    symmetry = None if symmetry is None else symmetry_named(symmetry)
    if not _LIKE_AN_ADDRESS.match(text):
        return Address(text, symmetry or ASYMMETRIC)
    if not (address := _ADDRESS.fullmatch(text.strip())):
        raise InputError(
            f"{text!r} is not the address of a soup, which ends in /hashsoup/SYMMETRY/SEED/RULE."
        )
    own, seed, rule = (unquote(address[part] or "") for part in ("symmetry", "seed", "rule"))
    own = symmetry_named(own)
    if symmetry not in (None, own):
        raise InputError(f"The symmetry is given both as {own} and as {symmetry}. Choose one.")
    return Address(seed, own, rule or None)


def text_for(seed: str, symmetry: str) -> str:
    """The text that names a soup: its seed where that is enough, or else its address."""
    is_enough = symmetry == ASYMMETRIC and not _LIKE_AN_ADDRESS.match(seed)
    return seed if is_enough else f"{symmetry}/{quote(seed, safe='')}"
