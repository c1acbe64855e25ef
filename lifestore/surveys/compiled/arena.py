"""The arena: memory in which one small soup after another runs, with no help from Python.

Laying out the tiles for one tile run costs more in Python than a small soup's whole life does in
the kernel. So here the layout is made once. It is the whole of a small finite world or, for the
open plane, a square far wider than most soups ever spread. Each tile has a numbered *slot*, and one
more slot stands for all that lies outside. A slot is *awake* if its next step may differ from that
of two generations before. Those slots are kept in a queue, and the rest are never looked at.

A soup's *age* is the steps that it has taken. The cells, the awake rows and the queue each have two
halves, for even and for odd ages. A step overwrites the generation of two steps before, and logs
the cells in which it differs from that one. These are its *changes*: still lifes and blinkers have
none. With the log, the latest generations can be gone over again, backwards.
"""

from functools import lru_cache
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestore.engine.geometry import Edges, Size
from lifestore.engine.grid import Grid
from lifestore.engine.layout import Layout, Space
from lifestore.engine.tiles import SIDE, key_of
from lifestore.native.jobs import Values

# A glider takes 16,000 steps to leave it. An odd width spreads the tiles over the CPU cache.
_PLANE = Size(129 * SIDE, 129 * SIDE)

# The log is a ring of words. An entry is a slot, a first row, a count, and so many rows of changes.
# It is never split, so it may reach past the ring's end.
# A longer log would reach further back for a lifespan, but take more memory.
LOG_SIZE, ENTRY_HEAD = 1 << 18, 3
LONGEST_ENTRY = ENTRY_HEAD + SIDE

# The lists `used` and `queue` each start with their own length.
ARENA_FIELDS = (
    *("width", "height", "wraps", "is_open", "slots", "links"),  # The layout.
    *("cells", "awake", "queue", "scratch"),  # What `tile_step_kernel.py` works on.
    *("is_used", "used"),  # The slots that have had a live cell, as flags and as a list.
    *("soups", "soup_rows", "soup_words", "first_slot"),  # What to load, and where.
    *("age", "has_escaped"),  # The steps taken, and whether a cell has left the plane's square.
    *("changes", "fingerprints"),  # By age: how many cells changed and, if finite, their hash.
    *("log", "logged"),  # The ring and, by age, how many words have been written to it.
)


@lru_cache(maxsize=8)
def _layout(size: Size, edges: Edges) -> Layout:
    columns, rows = (np.arange(ceil(side / SIDE)) for side in size)
    return Space(size, edges).layout(key_of(columns[None], rows[:, None]).ravel())


def _in_the_middle_of_a_tile(soups: NDArray[Any]) -> NDArray[Any]:
    """There a soup can run for longest before it wakes a second tile."""
    _, height, width = soups.shape
    above, left = (SIDE - height) // 2, (SIDE - width) // 2
    return np.pad(soups, ((0, 0), (above, 0), (left, 0)))


def _packed(soups: NDArray[Any]) -> NDArray[np.uint8]:
    """By [soup, y, byte], with a bit for each cell, and filled out to whole tiles."""
    count, height, width = soups.shape
    rows, words = ceil(height / SIDE) * SIDE, ceil(width / SIDE)
    packed = np.zeros((count, rows, words * 8), np.uint8)
    packed[:, :height, : ceil(width / 8)] = np.packbits(soups, axis=2, bitorder="little")
    return packed


def arena_of(like: Grid, soups: NDArray[Any], most_steps: int) -> Values:
    """What a job needs for running some [n, y, x] soups in worlds like a grid."""
    size = like.size or _PLANE
    layout = _layout(size, like.edges if like.size else Edges.DEAD)
    slots = len(layout.keys)
    if like.size is None and max(soups.shape[1:]) < SIDE:
        soups = _in_the_middle_of_a_tile(soups)
    packed = _packed(soups)
    return {
        **size._asdict(),
        "wraps": like.edges is Edges.WRAP,
        "is_open": like.size is None,
        "slots": slots,
        "soup_rows": packed.shape[1],
        "soup_words": packed.shape[2] // 8,
        "first_slot": 0 if like.size else slots // 2,  # The middle of the square.
        "links": layout.links,
        "cells": np.zeros((2, slots + 1, SIDE), np.uint64),
        "awake": np.zeros((2, slots + 1), np.uint64),
        "queue": np.zeros((2, slots + 3), np.int64),
        "scratch": np.zeros((2, SIDE + 2), np.uint64),
        "is_used": np.zeros(slots, np.int64),
        "used": np.zeros(slots + 1, np.int64),
        "soups": packed,
        "changes": np.zeros(most_steps + 1, np.int64),
        "fingerprints": np.zeros(most_steps + 1, np.uint64),
        "log": np.empty(LOG_SIZE + LONGEST_ENTRY, np.int64),
        "logged": np.zeros(most_steps + 1, np.int64),
    }
