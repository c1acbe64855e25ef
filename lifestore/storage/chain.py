"""The snapshot chain: which generations are stored whole, and how each row is made and checked.

A generation is stored as its difference from two generations earlier, in which still lifes and
blinkers vanish. The first two of every 64 are whole, so no read takes more than 32 rows.
"""

import struct
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import repeat
from typing import Any, NamedTuple, Protocol

import numpy as np
from xxhash import xxh3_64_intdigest

from lifestore.engine import Grid, Ints
from lifestore.engine.grid import births_and_deaths, digest_of
from lifestore.native.step_batch import StepBatch
from lifestore.storage import codec

LENGTH = 64

# What a row takes besides its cells, indexes included.
ROW_BYTES = 100

_FIGURES = struct.Struct("<4q")


class Snapshot(NamedTuple):
    """A generation as stored. With a `base`, `cells` are those that differ from that generation."""

    generation: int
    population: int
    births: int
    deaths: int
    digest: bytes
    checksum: int
    base: int | None
    cells: bytes


class Owner(Protocol):
    """The world that some rows belong to."""

    id: int

    def damaged(self, generation: int, problem: str) -> Exception: ...


def size_of(rows: Sequence[Snapshot]) -> int:
    return sum([len(row.cells) for row in rows]) + ROW_BYTES * len(rows)


def _checksum(world: int, figures: Sequence[int], digest: bytes) -> int:
    """What ties a digest to its world and its generation, population, births and deaths."""
    return xxh3_64_intdigest(_FIGURES.pack(*figures) + digest, world) >> 1


def whole(world: int, generation: int, grid: Grid, before: Grid) -> Snapshot:
    """A row that needs no other."""
    figures = generation, grid.population, *births_and_deaths(before, grid)
    row = Snapshot(*figures, digest_of(grid), 0, None, codec.encode(grid))
    return for_world(world, row)


def for_world(world: int, row: Snapshot) -> Snapshot:
    """A row that was made before its world had an id."""
    return row._replace(checksum=_checksum(world, row[:4], row.digest))


def of_batch(
    world: int, batch: StepBatch, digests: list[bytes], start: int, every: int
) -> list[Snapshot]:
    """The rows for the multiples of `every` and for the last generation, in a run from `start`."""
    grids = batch.grids
    generations = range(grids.first, grids.last + 1)
    figures = list(zip(generations, batch.populations, batch.births, batch.deaths, strict=True))
    kept = [*range(-grids.first % every, len(grids) - 1, every), len(grids) - 1]
    changes = codec.encode_all(batch.changes) if every == 1 and grids.last > start + 2 else None
    rows = []
    for index in kept:
        generation, digest = generations[index], digests[index]
        check = _checksum(world, figures[index], digest)
        if changes and generation > start + 2 and generation % LENGTH >= 2:
            base, cells = generation - 2, changes[index]
        else:
            base, cells = None, codec.encode(grids[generation])
        rows.append(Snapshot(*figures[index], digest, check, base, cells))
    return rows


def figures_in_bulk(world: int, first: int, last: int, columns: Sequence[Any]) -> Ints | None:
    """As `check_figures`, for many rows: their population, births and deaths, or None for a doubt.

    Each column comes as one text, which SQLite makes far quicker than Python takes rows.
    """
    *figures, digests, checks = columns
    rows = np.empty((last - first + 1, 6), "<i8")
    with suppress(ValueError, TypeError, DeprecationWarning):
        rows[:, :4] = np.array([np.fromstring(text, np.int64, sep=",") for text in figures]).T
        rows[:, 4:] = np.frombuffer(bytes.fromhex(digests), "<i8").reshape(-1, 2)
        sums = map(xxh3_64_intdigest, rows.view("V48").ravel().tolist(), repeat(world))
        stored = np.fromstring(checks, np.uint64, sep=",")
        is_sound = np.array_equal(np.fromiter(sums, np.uint64) >> 1, stored)
        if is_sound and np.array_equal(rows[:, 0], np.arange(first, last + 1)):
            return rows[:, 1:4]
    return None


def check_figures(owner: Owner, first: int, last: int, rows: Sequence[Sequence[Any]]) -> None:
    """Raise unless these rows, less their base and cells, are sound and run from first to last."""
    expected, problem = first, "its snapshot is missing"
    with suppress(TypeError, struct.error):  # Damage can change a value's type.
        for generation, population, births, deaths, digest, check in rows:
            if generation != expected:
                break
            problem = "its figures fail their checksum"
            if check != _checksum(owner.id, (generation, population, births, deaths), digest):
                break
            expected, problem = expected + 1, "its snapshot is missing"
    if expected <= last:
        raise owner.damaged(expected, problem)
    if len(rows) != last - first + 1:
        raise owner.damaged(last, "it is followed by a row that does not belong there")


def grid_of(owner: Owner, row: Snapshot, blank: Grid, grid_at: Callable[[int], Grid]) -> Grid:
    """The cells of a row whose figures are sound."""
    may_have_base = row.generation % LENGTH >= 2
    if row.base is not None and not (may_have_base and row.base == row.generation - 2):
        raise owner.damaged(row.generation, "its base is wrong")
    base = blank if row.base is None else grid_at(row.base)
    try:
        grid = codec.decode(row.cells, base)
    except ValueError:
        raise owner.damaged(row.generation, "its cells cannot be decoded") from None
    if digest_of(grid) != row.digest:
        raise owner.damaged(row.generation, "its cells do not match their digest")
    return grid
