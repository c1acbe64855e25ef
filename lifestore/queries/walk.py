"""The one walk over a range of history, which every question about it shares.

Between two edits, generations are stepped again from the first, since that is several times quicker
than decoding them.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count

from lifestore.engine import Grid, Region
from lifestore.engine.frames import Frames
from lifestore.engine.grid import holds_tree
from lifestore.engine.limits import TileLimitError
from lifestore.native import policy
from lifestore.native.cones import Cone, Order
from lifestore.native.step_batch import StepBatch
from lifestore.native.tile_runs import step_batches
from lifestore.queries.cones import cones
from lifestore.queries.generation import Generation, escape_of, generation_from, read_generation
from lifestore.queries.segments import between_edits
from lifestore.storage.reader import Reader

# Frames come in batches. The first is small, so that a question that is answered early is quick.
# Later ones double, since a larger batch costs less for each generation, but takes more memory.
_FIRST_BATCH_BYTES, _USUAL_BATCH_BYTES = 1 << 16, 2_000_000
_MOST_FRAMES_IN_A_BATCH = 4096
# A replay of fewer generations is decoded, which saves loading the compiled code that steps.
_WORTH_WALKING = 256
# After so many generations, a replay looks again at whether the world has grown into a tree.
_REPLAYED_AT_ONCE = 8192

Progress = Callable[[int], None]
"""Called now and then with the generation that has been reached."""


def batches_after(reader: Reader, start: int, last: int) -> Iterator[StepBatch]:
    """The generations after `start` up to `last`, none of which may be an edit."""
    grid = reader.grid(start)
    policy.expect(grid, last - start)
    return step_batches(grid, start, last)


def walk(
    reader: Reader,
    first: int,
    last: int,
    progress: Progress | None = None,
    batch_bytes: int = _USUAL_BATCH_BYTES,
    region: Region | None = None,
) -> Iterator[Frames]:
    """A range that has no edit after its first generation, in batches of frames.

    With a `region`, the cells outside it may be missing or wrong.
    """
    parts = _stepped(reader, first, last, region)
    held, held_bytes, wanted_bytes = [next(parts)], 0, _FIRST_BATCH_BYTES
    for frames in parts:
        held_frames = frames.first - held[0].first
        if held_bytes > wanted_bytes or held_frames > _MOST_FRAMES_IN_A_BATCH:
            yield Frames.joined(held)
            held, held_bytes = [], 0
            wanted_bytes = min(2 * wanted_bytes, batch_bytes)
        if progress:
            progress(frames.first - 1)
        held.append(frames)
        held_bytes += frames.rows.nbytes
    yield Frames.joined(held)


def _stepped(reader: Reader, first: int, last: int, region: Region | None) -> Iterator[Frames]:
    """The same generations, in whatever lengths the stepper gives them."""
    if region is None:
        yield from frames_of(reader, Cone(reader.grid(first), first, range(first, last + 1)))
        return
    for cone in cones(reader, first, last, region, Order()):
        yield from (frames.around(region) for frames in frames_of(reader, cone))


def frames_of(reader: Reader, cone: Cone) -> Iterator[Frames]:
    """The generations that a cone decides."""
    first, last = cone.numbers[0], cone.numbers[-1]
    policy.expect(cone.grid, last - cone.generation)
    grid = reader.stepper.step(cone.grid, first - cone.generation)
    yield Frames.of(grid, first)
    yield from (batch.grids for batch in step_batches(grid, first, last))


def part_of(reader: Reader, number: int, region: Region | None) -> Grid:
    """A generation that is right at least within a region. Before generation 0, all is dead."""
    if number < 0:
        return reader.timeline.setup.blank
    return next(walk(reader, number, number, region=region))[number]


def replay(reader: Reader, world: str, numbers: range) -> Iterator[Generation]:
    if numbers.step > 1 or numbers.stop - numbers.start < _WORTH_WALKING:
        yield from (read_generation(reader, world, number) for number in numbers)
        return
    for start, stop, _ in between_edits([reader], numbers[0], numbers[-1]):
        for first in range(start, stop + 1, _REPLAYED_AT_ONCE):
            yield read_generation(reader, world, first)
            reached, last = first, min(first + _REPLAYED_AT_ONCE - 1, stop)
            for generation in _while_in_tiles(reader, world, first, last):
                yield generation
                reached = generation.number
            yield from (read_generation(reader, world, n) for n in range(reached + 1, last + 1))


def _while_in_tiles(reader: Reader, world: str, start: int, last: int) -> Iterator[Generation]:
    """The generations after `start`, stepped in batches, for as long as tiles can hold them."""
    if holds_tree(reader.grid(start)):
        return
    escape = escape_of(reader, last)
    with suppress(TileLimitError):
        for batch in batches_after(reader, start, last):
            rows = zip(count(batch.grids.first), batch.grids, batch.births, batch.deaths)
            for number, grid, births, deaths in rows:
                yield generation_from(reader, world, number, grid, births, deaths, escape)
