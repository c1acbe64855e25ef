"""Room for one small world after another, in which compiled code needs no help between steps.

A leap costs more in Python than a small soup's whole life does in the kernel. So here the layout is
made once: the whole of a small finite world or, for the open plane, a square far wider than most
soups ever spread. The slots that are awake are kept in a queue, and the rest are never looked at.

Each step logs the cells in which it differs from two steps before, so that the latest generations
can be gone over again, backwards.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestore.engine.geometry import Edges, Size
from lifestore.engine.grid import Grid
from lifestore.engine.layout import Layout, Space
from lifestore.engine.tiles import SIDE, key_of
from lifestore.native.jobs import Values

# A glider takes 16,000 steps to leave it. An odd number of tiles spreads them over the cache.
_PLANE = Size(129 * SIDE, 129 * SIDE)

# The log is a ring of words. An entry is a slot, a first row, a count, and so many rows of changes.
# It is never split, so it may reach past the ring's end.
LOG_SIZE, ENTRY_HEAD = 1 << 18, 3
LONGEST_ENTRY = ENTRY_HEAD + SIDE

ARENA_FIELDS = (
    *("width", "height", "wraps", "is_open", "slots", "links"),  # The layout.
    *("cells", "awake", "queue", "scratch"),  # What `tile_step_kernel.py` works on.
    *("is_used", "used"),  # The slots that have had a live cell, as flags and as a counted list.
    *("soups", "soup_rows", "soup_words", "first_slot"),  # What to load, and where.
    *("age", "has_escaped"),  # The steps taken, and whether a cell has left the plane's square.
    *("changes", "fingerprints"),  # By age: how many cells changed and, if finite, their hash.
    *("log", "logged"),  # The ring and, by age, how many words have been written to it.
)


@lru_cache(maxsize=8)
def _layout(size: Size, edges: Edges) -> Layout:
    columns, rows = (np.arange(-(-side // SIDE)) for side in size)
    return Space(size, edges).layout(key_of(columns[None], rows[:, None]).ravel())


def arena_of(like: Grid, soups: NDArray[Any], most_steps: int) -> Values:
    """What a job needs for running some [n, y, x] soups in worlds like a grid."""
    size, (count, height, width) = like.size or _PLANE, soups.shape
    layout = _layout(size, like.edges if like.size else Edges.DEAD)
    slots = len(layout.keys)
    if like.size is None and max(width, height) < SIDE:  # In the middle of one tile.
        margins = (0, 0), ((SIDE - height) // 2, 0), ((SIDE - width) // 2, 0)
        _, height, width = (soups := np.pad(soups, margins)).shape
    words = np.zeros((count, -(-height // SIDE) * SIDE, -(-width // SIDE) * 8), np.uint8)
    words[:, :height, : -(-width // 8)] = np.packbits(soups, axis=2, bitorder="little")
    return {
        **size._asdict(),
        "wraps": like.edges is Edges.WRAP,
        "is_open": like.size is None,
        "slots": slots,
        "soup_rows": words.shape[1],
        "soup_words": words.shape[2] // 8,
        "first_slot": 0 if like.size else slots // 2,
        "links": layout.links,
        "cells": np.zeros((2, slots + 1, SIDE), np.uint64),
        "awake": np.zeros((2, slots + 1), np.uint64),
        "queue": np.zeros((2, slots + 3), np.int64),
        "scratch": np.zeros((2, SIDE + 2), np.uint64),
        "is_used": np.zeros(slots, np.int64),
        "used": np.zeros(slots + 1, np.int64),
        "soups": words,
        "changes": np.zeros(most_steps + 1, np.int64),
        "fingerprints": np.zeros(most_steps + 1, np.uint64),
        "log": np.empty(LOG_SIZE + LONGEST_ENTRY, np.int64),
        "logged": np.zeros(most_steps + 1, np.int64),
    }
