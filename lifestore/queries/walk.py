"""The one walk over a range of history, which every question about it shares.

Between two edits, generations are stepped again from the first, since that is several times quicker
than decoding them. This is where tiles or trees are chosen, so the frames are true for a world of
any size at any distance, and no question has to ask.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from lifestore.engine import Grid, Ints, Region
from lifestore.engine.arrays import exact_table
from lifestore.engine.atlas import Atlas, margin_for
from lifestore.engine.frames import AnyFrames, Frames, TreeFrames
from lifestore.engine.grid import births_and_deaths, cells_of, holds_tree, nbytes
from lifestore.engine.limits import MAX_TILES, TileLimitError, tiles_can_reach
from lifestore.engine.transforms import from_one_origin, light_cone, origin_for, seen_from
from lifestore.errors import LimitError
from lifestore.native import policy
from lifestore.native.cones import Cone, Order
from lifestore.native.step_batch import StepBatch
from lifestore.native.stepper import Stepper
from lifestore.native.tile_runs import step_batches
from lifestore.queries.cones import cones
from lifestore.queries.generation import Generation, escape_of, generation_from, read_generation
from lifestore.queries.segments import SHORTEN_THE_RANGE, between_edits
from lifestore.storage.reader import Reader

# Frames come in batches. The first is small, so that a question that is answered early is quick.
# Later ones double, since a larger batch costs less for each generation, but takes more memory.
_FIRST_BATCH_BYTES, _USUAL_BATCH_BYTES = 1 << 16, 2_000_000
_MOST_FRAMES_IN_A_BATCH = 4096
# A shorter replay is decoded. It would be stepped in NumPy, which is slower for a large world.
_WORTH_WALKING = 256
# A step of a tree takes as long as one of tiles that take so many times its bytes.
_SLOWNESS_OF_A_TREE = 16
# However small a tree is, its step takes as long as one of so many bytes of tiles.
_LEAST_WEIGHT_OF_A_TREE = 10**7
# A region is mostly walked in light cones of about so many steps.
_USUAL_CONE = 256
# Even where tiles are quicker, for fewer steps than this a tree is not worth expanding.
_WORTH_EXPANDING = 64
# A generation that is too large for tiles takes several milliseconds at least.
MOST_HUGE_WALKED = 2000
# An atlas serves for at least so many generations.
_LEAST_STEPS_OF_AN_ATLAS = 16

Progress = Callable[[int], None]
"""Called now and then with the generation that has been reached."""


class TreeStep(NamedTuple):
    """One generation, in the form of a `StepBatch`."""

    grids: TreeFrames
    figures: Ints


def batches_after(
    grid: Grid, start: int, last: int, stepper: Stepper
) -> Iterator[StepBatch | TreeStep]:
    """What the rule makes of the grid of generation `start`, up to `last`.

    It comes in batches of tiles while they suit the cells, and otherwise a generation at a time.
    """
    policy.expect(grid, last - start)
    while start < last:
        origin, (near,) = from_one_origin(grid)
        if _suits_tiles(near, last - start):
            frames = None
            with suppress(TileLimitError):  # Tiles cannot hold the cells, now or on the way.
                for batch in step_batches(near, start, last):
                    frames = replace(batch.grids, origin=origin)
                    yield batch._replace(grids=frames)
                return
            if frames:
                grid, start = frames[frames.last], frames.last
        before, grid, start = grid, stepper.step(grid, 1), start + 1
        figures = grid.population, *births_and_deaths(before, grid)
        yield TreeStep(TreeFrames(start, [grid]), exact_table([figures]))


def _suits_tiles(grid: Grid, steps: int) -> bool:
    """A very regular tree stays one, since as tiles it would be slower, and could fill memory."""
    if not holds_tree(grid):
        return True
    is_varied = nbytes(grid) < _SLOWNESS_OF_A_TREE * cells_of(grid).nbytes
    return is_varied and steps >= _WORTH_EXPANDING


def weight(grid: Grid, region: Region | None) -> int:
    """What a generation like this one costs a walk, as the population of a soup that costs as much.

    Such a soup has about one live cell for each byte of its tiles.
    """
    if region:
        grid = light_cone(grid, region, _USUAL_CONE)
    near = seen_from(grid, origin_for(grid))
    if holds_tree(near):
        return _LEAST_WEIGHT_OF_A_TREE + _SLOWNESS_OF_A_TREE * cells_of(near).nbytes
    return nbytes(near)


def check_steps(reader: Reader, numbers: range) -> None:
    """Refuse to take many generations whole, one by one, if the last is too large for tiles."""
    if (
        len(numbers) > MOST_HUGE_WALKED
        and cells_of(reader.grid(numbers[-1])).tile_count > MAX_TILES
    ):
        raise LimitError(
            f"This would go through {len(numbers):,} generations one by one, and they reach over "
            f"{MAX_TILES:,} tiles. The limit for such generations is {MOST_HUGE_WALKED:,}.",
            SHORTEN_THE_RANGE,
        )


def walk(
    reader: Reader,
    first: int,
    last: int,
    progress: Progress | None = None,
    batch_bytes: int = _USUAL_BATCH_BYTES,
    region: Region | None = None,
) -> Iterator[AnyFrames]:
    """A range that has no edit after its first generation, in batches of frames.

    With a `region`, the cells outside it may be missing or wrong.
    """
    return in_batches(_stepped(reader, first, last, region), progress, batch_bytes)


def in_batches(
    stepped: Iterable[AnyFrames], progress: Progress | None, batch_bytes: int = _USUAL_BATCH_BYTES
) -> Iterator[AnyFrames]:
    """Frames that follow one another, joined into batches that are worth a call."""
    held: list[Frames] = []
    held_bytes, wanted_bytes = 0, _FIRST_BATCH_BYTES
    for frames in stepped:
        held_frames = frames.first - held[0].first if held else 0
        is_full = held_bytes > wanted_bytes or held_frames > _MOST_FRAMES_IN_A_BATCH
        if held and (is_full or isinstance(frames, TreeFrames)):
            yield Frames.joined(held)
            held, held_bytes = [], 0
            wanted_bytes = min(2 * wanted_bytes, batch_bytes)
        if progress:
            progress(frames.first)
        if isinstance(frames, TreeFrames):
            yield frames
        else:
            held.append(frames)
            held_bytes += frames.rows.nbytes
    if held:
        yield Frames.joined(held)


def _stepped(reader: Reader, first: int, last: int, region: Region | None) -> Iterator[AnyFrames]:
    """The same generations, in whatever lengths the stepper gives them."""
    if region is None:
        yield from frames_of(reader, Cone(reader.grid(first), first, range(first, last + 1)))
        return
    for cone in cones(reader, first, last, region, Order()):
        yield from (frames.around(region) for frames in frames_of(reader, cone))


def walk_without_copies(
    reader: Reader, first: int, last: int, reach: int, region: Region | None = None
) -> Iterator[tuple[AnyFrames, Atlas | None]]:
    """As `walk`, for a search whose result at a cell depends only on the cells within a `reach`.

    Frames that come with an atlas are those of its pages, and it says where they truly are.
    """
    margin = margin_for(reach + _LEAST_STEPS_OF_AN_ATLAS)
    for frames in walk(reader, first, last, region=region):
        if _needs_an_atlas(frames[frames.last], margin):
            break
        yield frames, None
    else:
        return
    first, stepper = frames.first, reader.stepper
    whole = Cone(frames[first], first, range(first, last + 1))
    length = margin - reach
    rest = cones(reader, first, last, region, Order()) if region else [whole]
    for grid, reached, numbers in rest:
        for start in numbers[::length]:
            grid, reached = stepper.step(grid, start - reached), start
            atlas = Atlas(grid, margin)
            pages = Cone(atlas.laid_out(), start, range(start, min(start + length, numbers.stop)))
            yield from ((frames, atlas) for frames in frames_of(reader, pages))


def _needs_an_atlas(grid: Grid, margin: int) -> bool:
    """Whether tiles would not reach all that is searched, or an atlas has fewer."""
    if grid.size:
        return False
    near = seen_from(grid, origin_for(grid))
    if not tiles_can_reach(near.frame.grown(margin)):
        return True
    return holds_tree(near) and Atlas(near, margin).tile_count < cells_of(near).tile_count


def frames_of(reader: Reader, cone: Cone) -> Iterator[AnyFrames]:
    """The generations that a cone decides."""
    first, last = cone.numbers[0], cone.numbers[-1]
    policy.expect(cone.grid, last - cone.generation)
    grid = reader.stepper.step(cone.grid, first - cone.generation)
    yield TreeFrames(first, [grid]) if holds_tree(grid) else Frames.of(grid, first)
    yield from (batch.grids for batch in batches_after(grid, first, last, reader.stepper))


def part_of(reader: Reader, number: int, region: Region | None) -> Grid:
    """A generation that is right at least within a region. Before generation 0, all is dead."""
    if number < 0:
        return reader.timeline.setup.blank
    return next(walk(reader, number, number, region=region))[number]


def replay(reader: Reader, world: str, numbers: range) -> Iterator[Generation]:
    if numbers.step > 1 or numbers.stop - numbers.start < _WORTH_WALKING:
        yield from (read_generation(reader, world, number) for number in numbers)
        return
    for start, last, _ in between_edits([reader], numbers[0], numbers[-1]):
        yield read_generation(reader, world, start)
        if holds_tree(reader.grid(start)):  # These are read, so that they stay as compact.
            yield from (read_generation(reader, world, n) for n in range(start + 1, last + 1))
            continue
        escape = escape_of(reader, last)
        for batch in batches_after(reader.grid(start), start, last, reader.stepper):
            rows = zip(count(batch.grids.first), batch.grids, batch.figures.tolist())
            for number, grid, (_, births, deaths) in rows:
                yield generation_from(reader, world, number, grid, (births, deaths), escape)
