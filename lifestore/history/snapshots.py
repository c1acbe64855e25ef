"""Making the rows that record generations."""

import struct

from xxhash import xxh3_64_intdigest

from lifestore.engine import Grid
from lifestore.engine.reel import Reel
from lifestore.storage import codec
from lifestore.storage.queries import Snapshot

# A generation is stored as its difference from two generations earlier, in which still lifes and
# blinkers vanish. The first two of every chain are whole, so no read takes more than 32 rows.
CHAIN = 64


_FIGURES = struct.Struct("<4q")


def checksum(world_id: int, figures: tuple[int, ...], digest: bytes) -> int:
    """What ties a digest to its world and its generation, population, births and deaths."""
    return xxh3_64_intdigest(_FIGURES.pack(*figures) + digest, world_id) >> 1


def snapshot_of(world_id: int, generation: int, grid: Grid, before: Grid) -> Snapshot:
    """The row for a generation that was made, not stepped to."""
    births = (grid.tiles - before.tiles).population
    figures = generation, grid.population, births, before.population + births - grid.population
    digest = grid.tiles.digest
    return Snapshot(
        world_id,
        *figures,
        checksum(world_id, figures, digest),
        digest,
        None,
        codec.encode(grid.tiles),
    )


def for_world(world_id: int, row: Snapshot) -> Snapshot:
    """A row that was made before its world had an id."""
    return row._replace(world_id=world_id, checksum=checksum(world_id, row.figures, row.digest))


def snapshots_of(
    world_id: int, reel: Reel, digests: list[bytes], first: int, start: int, every: int
) -> list[Snapshot]:
    """The rows for a reel's multiples of `every` and its last generation, in a run from `start`."""
    generations = range(first, first + len(reel))
    figures = list(zip(generations, reel.populations, reel.births, reel.deaths, strict=True))
    kept = [*range(-first % every, len(reel) - 1, every), len(reel) - 1]
    changes = codec.encode_all(reel.changes) if every == 1 and generations[-1] > start + 2 else None
    rows = []
    for index in kept:
        generation, digest = first + index, digests[index]
        check = checksum(world_id, figures[index], digest)
        if changes and generation > start + 2 and generation % CHAIN >= 2:
            base, cells = generation - 2, changes[index]
        else:
            base, cells = None, codec.encode(reel.cells[index])
        rows.append(Snapshot(world_id, *figures[index], check, digest, base, cells))
    return rows
