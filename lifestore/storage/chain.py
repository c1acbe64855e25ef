"""The snapshot chain: which generations are stored whole, and how each row is made and checked.

A generation is stored as its difference from two generations earlier, in which still lifes and
blinkers vanish. The first two of every 64 are whole, so no read takes more than 32 rows.

A row is checked in two parts. Its checksum covers its figures (generation, population, births and
deaths) and its digest, and the digest covers its cells. So figures can be read without the cells.

SQLite's integers end at 2**63 - 1. A figure past that is stored as that number, and the row then
also has all three exactly, as text.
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

LARGEST_INTEGER = 2**63 - 1
# In place of the births and deaths of a jump. It goes straight to its end, and never sees them.
UNCOUNTED = -1

_FIGURES = struct.Struct("<4q")


class Snapshot(NamedTuple):
    """A generation as stored. With a `base`, `cells` are those that differ from that generation."""

    generation: int
    population: int
    births: int
    deaths: int
    digest: bytes
    checksum: int
    large_figures: str | None
    base: int | None
    cells: bytes

    @property
    def without_cells(self) -> tuple[Any, ...]:
        """The figures, the digest and the checksum, as `check_figures` takes them."""
        return self[:-2]

    @property
    def figures(self) -> tuple[int, ...]:
        return exact_figures(self)


def exact_figures(row: Sequence[Any]) -> tuple[int, ...]:
    """The population, births and deaths of a sound row, with or without its cells."""
    large_figures = row[6]
    return tuple(map(int, large_figures.split()) if large_figures else row[1:4])


class Owner(Protocol):
    """The world that some rows belong to."""

    id: int

    def damaged(self, generation: int, problem: str) -> Exception: ...


def size_of(rows: Sequence[Snapshot]) -> int:
    return sum([len(row.cells) for row in rows]) + ROW_BYTES * len(rows)


def _checksum(world: int, figures: Sequence[int], digest: bytes, large: str | None = None) -> int:
    """What ties a digest to its world and its generation, population, births and deaths."""
    content = _FIGURES.pack(*figures) + digest
    return xxh3_64_intdigest(content if large is None else content + large.encode(), world) >> 1


def whole_snapshot(world: int, generation: int, grid: Grid, before: Grid | None) -> Snapshot:
    """A row that needs no other. Without the grid `before`, births and deaths are UNCOUNTED."""
    changes = (UNCOUNTED, UNCOUNTED) if before is None else births_and_deaths(before, grid)
    exact = grid.population, *changes
    large = " ".join(map(str, exact)) if max(exact) > LARGEST_INTEGER else None
    population, births, deaths = (min(figure, LARGEST_INTEGER) for figure in exact)
    digest, cells = digest_of(grid), codec.encode(grid)
    row = Snapshot(generation, population, births, deaths, digest, 0, large, None, cells)
    return for_world(world, row)


def for_world(world: int, row: Snapshot) -> Snapshot:
    """A row with its checksum for a world, which may have had no id when the row was made."""
    return row._replace(checksum=_checksum(world, row[:4], row.digest, row.large_figures))


def of_batch(
    world: int, batch: StepBatch, digests: list[bytes], start: int, every: int
) -> list[Snapshot]:
    """The rows of a batch: those for the multiples of `every`, and for its last generation.

    Only the generations after `start` are known to be stored, and so can be bases.
    """
    grids = batch.grids
    generations = range(grids.first, grids.last + 1)
    figures = list(zip(generations, batch.populations, batch.births, batch.deaths, strict=True))
    last_index = len(grids) - 1
    first_multiple = -grids.first % every
    kept = [*range(first_multiple, last_index, every), last_index]
    has_bases = every == 1 and grids.last > start + 2
    changes = codec.encode_all(batch.changes) if has_bases else None
    rows = []
    for index in kept:
        generation, digest = generations[index], digests[index]
        check = _checksum(world, figures[index], digest)
        if changes and generation > start + 2 and generation % LENGTH >= 2:
            base, cells = generation - 2, changes[index]
        else:
            base, cells = None, codec.encode(grids[generation])
        rows.append(Snapshot(*figures[index], digest, check, None, base, cells))
    return rows


def figures_in_bulk(world: int, first: int, last: int, columns: Sequence[Any]) -> Ints | None:
    """The population, births and deaths of many rows, or None if any may be damaged or large.

    Each column comes as one text, which SQLite makes far quicker than Python takes rows. That
    about halves the time of a long history's statistics. `check_figures` can say what is wrong.
    """
    *figures, digests, checks = columns
    # Each row has the 48 bytes that `_checksum` hashes: four figures, and a digest of two words.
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
    for expected, row in zip(range(first, last + 1), rows, strict=False):
        generation, *counts, digest, stored, large = row
        if generation != expected:
            raise owner.damaged(expected, "its snapshot is missing")
        try:
            is_sound = stored == _checksum(owner.id, (generation, *counts), digest, large)
        except (TypeError, AttributeError, struct.error):  # Damage can change a value's type.
            is_sound = False
        if not is_sound:
            raise owner.damaged(expected, "its figures fail their checksum")
    if first + len(rows) <= last:
        raise owner.damaged(first + len(rows), "its snapshot is missing")
    if len(rows) != last - first + 1:
        raise owner.damaged(last, "it is followed by a row that does not belong there")


def decoded(owner: Owner, row: Snapshot, blank: Grid, grid_at: Callable[[int], Grid]) -> Grid:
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
