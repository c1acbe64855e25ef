"""The limit that a user puts on HashLife's table for one run."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import SupportsIndex

from lifestore.engine.checks import whole_number
from lifestore.errors import Advice, InputError, Keyword, Notice
from lifestore.native.hashlife.table import LEAST_BYTES, MOST_BYTES, SpareTable

_UNITS = {"": 1, "K": 2**10, "M": 2**20, "G": 2**30, "T": 2**40}
_SIZE = re.compile(r"\s*(\d{1,20}(?:\.\d{1,9})?)\s*(?:([KMGT])I?)?B?\s*", re.IGNORECASE)
# A run that has filled its table so often has lost much work by it.
_OFTEN = 3


def bytes_of(memory: SupportsIndex | str) -> int:
    """From a number of bytes, or from text such as 256M or 8G."""
    if isinstance(memory, str) and (match := _SIZE.fullmatch(memory)):
        size: int | None = int(float(match[1]) * _UNITS[(match[2] or "").upper()])
    else:
        size = whole_number(memory)
    if size is None or not LEAST_BYTES <= size <= MOST_BYTES:
        raise InputError(f"The memory is a size from 1M to 64G, such as 256M, but got {memory!r}.")
    return size


@contextmanager
def memory_limit(spare: SpareTable, memory: SupportsIndex | str | None) -> Iterator[None]:
    """Within the block, a table takes at most so much, and more is suggested if that is little."""
    usual, times_full = spare.most_bytes, count(1)

    def on_full() -> None:
        if next(times_full) == _OFTEN:
            table = f"its table of {spare.most_bytes // 2**20:,} MiB"
            problem = f"HashLife keeps filling {table}, and starting afresh."
            advice = Advice("It may be quicker if you give it more with {}.", Keyword("memory"))
            logging.getLogger(__name__).warning(Notice(problem, advice))

    spare.most_bytes, spare.on_full = usual if memory is None else bytes_of(memory), on_full
    try:
        yield
    finally:
        spare.most_bytes, spare.on_full = usual, None
