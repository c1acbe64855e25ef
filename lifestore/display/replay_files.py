"""A range of generations in one file: a GIF, a strip, a page that plays it, or an array."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any, BinaryIO, SupportsIndex, TypeVar

import numpy as np

from lifestore.display.framing import WHOLE_WORLD_SIDE, frame_around_ash
from lifestore.display.look import Look
from lifestore.display.page.limits import MAX_FRAMES as MAX_PAGE_FRAMES
from lifestore.display.replay import DEFAULT_FPS, Replay, check_length
from lifestore.engine import Area, Region
from lifestore.engine.checks import check_callable, check_count
from lifestore.errors import NO_ADVICE, Advice, InputError, Keyword
from lifestore.formats.files import File, check_not_cells, ending_of, replacing
from lifestore.formats.parsing import State
from lifestore.queries.slices import Slice, reader_and_numbers
from lifestore.worlds.numbering import When, inclusive_range
from lifestore.worlds.scratch import DEFAULT_STEPS, as_world
from lifestore.worlds.world import World

# Over eight minutes at 20 frames a second.
MAX_GIF_FRAMES = 10_000
MAX_STRIP_FRAMES = 400
_LIMITS = {
    "gif": (MAX_GIF_FRAMES, "a GIF"),
    "png": (MAX_STRIP_FRAMES, "a strip"),
    "html": (MAX_PAGE_FRAMES, "a page"),
    "htm": (MAX_PAGE_FRAMES, "a page"),
}

_Frame = TypeVar("_Frame")


def save_replay(
    world: State | Slice,
    file: File,
    first: When = 0,
    last: When | None = None,
    step: SupportsIndex = 1,
    *,
    against: World | None = None,
    format: str | None = None,
    region: Area | None = None,
    fps: float | None = None,
    cell: SupportsIndex | None = None,
    grid: bool = False,
    colors: str | Sequence[str] | None = None,
    columns: SupportsIndex | None = None,
    progress: Callable[[int], None] = lambda _frames: None,
) -> None:
    """Write some generations as a `.gif`, a `.png` strip, an `.html` page or a [t, y, x] `.npy`.

    Cells that are no world are generation 0 of one in memory, which runs for as long as is needed.
    """
    check_callable(progress, "`progress`")
    check_not_cells(file)
    if isinstance(world, Slice):
        if (first, last, step) != (0, None, 1):
            raise InputError("A slice has its own `first`, `last` and `step`. Give it, or them.")
        world, first, last, step = _world_and_range(world)
    format = replay_format(file, format)
    look = Look(cell, grid, colors)
    look.check(format)
    if columns is not None and format != "png":
        raise InputError("", Advice("{} is only for a strip, which is a PNG.", Keyword("columns")))
    across = None if columns is None else check_count(columns, "The columns", least=1)
    with replacing(file) as stream:
        if not isinstance(world, World):
            numbers = _numbers_to_evolve(first, last, step, format)
            world, last = as_world(world, numbers), None
        replay = Replay.of(world, first, last, step, against=against, region=region, fps=fps)
        if format == "npy":
            _write_array(stream, replay, progress)
        elif format == "gif":
            _write_gif(stream, replay, look, progress)
        elif format == "png":
            _write_strip(stream, replay, look, across, progress)
        else:
            from lifestore.display.page.document import page

            stream.write(page(replay, progress).encode())


def _world_and_range(generations: Slice) -> tuple[World, int, int, int]:
    reader, numbers = reader_and_numbers(generations)
    if not numbers or numbers.step < 0:
        raise InputError(f"A replay runs forwards, over one generation or more, but got {numbers}.")
    return World(reader), numbers[0], numbers[-1], numbers.step


def _numbers_to_evolve(first: Any, last: Any, step: SupportsIndex, format: str) -> range:
    """For cells that are no world, and so have no tags. Too many are refused before any step."""
    first = check_count(first, "The first generation")
    last = first + DEFAULT_STEPS if last is None else check_count(last, "The last generation")
    numbers = inclusive_range(first, last, step)
    if format in _LIMITS:
        check_length(numbers, *_LIMITS[format])
    return numbers


def replay_format(file: File, format: str | None) -> str:
    """The format that was asked for, or else the one that the file's ending names."""
    chosen = ending_of(file) if format is None else format
    if chosen in ("gif", "png", "html", "htm", "npy"):
        return chosen
    if format is not None:
        raise InputError(f"A replay can be gif, png, html or npy, but not {format!r}.")
    advice = (
        NO_ADVICE if isinstance(file, str) else Advice("For any other, give {}.", Keyword("format"))
    )
    raise InputError(
        "A replay is written to a file that ends in .gif, .png, .html or .npy.", advice
    )


def _with_progress(frames: Iterator[_Frame], progress: Callable[[int], None]) -> Iterator[_Frame]:
    for count, frame in enumerate(frames, 1):
        yield frame
        progress(count)


def _write_array(stream: BinaryIO, replay: Replay, progress: Callable[[int], None]) -> None:
    if replay.against:
        raise InputError(
            "The difference between two worlds is written as a GIF, a strip or a page."
        )
    frame = replay.world.frame(*replay.first_last_step, replay.region)
    # The header is written by hand, so that the frames need not all be in memory at once.
    shape = len(replay.numbers), frame.height, frame.width
    header = {"descr": "|u1", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(stream, header)
    grids = _with_progress(replay.grids(replay.world), progress)
    stream.writelines(grid.to_numpy(frame).data for grid in grids)


def _write_gif(
    stream: BinaryIO, replay: Replay, look: Look, progress: Callable[[int], None]
) -> None:
    from lifestore.display import images

    check_length(replay.numbers, *_LIMITS["gif"])
    _refuse_too_many_pixels(replay, look)
    frames = _with_progress(replay.pictured(), progress)
    images.write_gif(stream, frames, picture_frame(replay), replay.fps or DEFAULT_FPS, look)


def _write_strip(
    stream: BinaryIO,
    replay: Replay,
    look: Look,
    columns: int | None,
    progress: Callable[[int], None],
) -> None:
    from lifestore.display import sheets

    check_length(replay.numbers, *_LIMITS["png"])
    _refuse_too_many_pixels(replay, look)
    frames = _with_progress(replay.pictured(), progress)
    sheet = sheets.strip(frames, replay.numbers, picture_frame(replay), look, columns)
    if replay.against:
        sheet = sheets.with_legend(sheet, look, *replay.legend)
    sheet.save(stream, "png", compress_level=3)


def _refuse_too_many_pixels(replay: Replay, look: Look) -> None:
    """If the first and last frames alone need too many pixels, the others need not be read."""
    from lifestore.display.images import cell_pixels

    first, last, _ = replay.first_last_step
    ends = replace(replay, numbers=range(first, last + 1, max(last - first, 1)))
    cell_pixels(look, *picture_frame(ends).size)


def picture_frame(replay: Replay) -> Region:
    """The one area that every frame of a GIF or a strip shows."""
    from lifestore.display.images import with_margin

    if replay.region:
        return replay.region
    start, end = replay.world[replay.numbers[0]], replay.world[replay.numbers[-1]]
    if start.grid.size and max(start.grid.size) <= WHOLE_WORLD_SIDE:
        return start.grid.frame
    bounds = (world.bounds(*replay.first_last_step) for world in replay.worlds)
    frame = frame_around_ash(start, end) or reduce(Region.joined, bounds)
    return frame if start.grid.size else with_margin(frame)
