"""A range of generations in one file: a GIF, a page that plays it, or an array."""

from collections.abc import Callable, Iterator
from functools import reduce
from typing import BinaryIO, SupportsIndex, TypeVar

import numpy as np

from lifestore.display.export import check_cell
from lifestore.display.focus import WHOLE_WORLD_SIDE, focused_frame
from lifestore.display.replay import DEFAULT_FPS, Replay
from lifestore.engine import Area, Region
from lifestore.engine.checks import check_callable, check_type
from lifestore.errors import NO_ADVICE, Advice, InputError, Keyword
from lifestore.formats.files import File, ending_of, replacing
from lifestore.grids.grid import Diff, Grid
from lifestore.worlds.world import When, World

# Over eight minutes at 20 frames a second.
MAX_GIF_FRAMES = 10_000

_Frame = TypeVar("_Frame")


def save_replay(
    world: World,
    file: File,
    first: When = 0,
    last: When | None = None,
    step: SupportsIndex = 1,
    *,
    against: World | None = None,
    format: str | None = None,
    region: Area | None = None,
    fps: float = DEFAULT_FPS,
    cell: SupportsIndex | None = None,
    progress: Callable[[int], None] = lambda _frames: None,
) -> None:
    """Write a range of generations as a `.gif`, an `.html` page or a [t, y, x] `.npy`."""
    check_type(world, World, "A replay is of a World")
    check_callable(progress, "`progress`")
    format = _replay_format(file, format)
    check_cell(cell, format)
    replay = Replay.of(world, first, last, step, against=against, region=region, fps=fps)
    with replacing(file) as stream:
        if format == "npy":
            _write_array(stream, replay, progress)
        elif format == "gif":
            _write_gif(stream, replay, cell, progress)
        else:
            from lifestore.display.page.document import page

            stream.write(page(replay, progress).encode())


def _replay_format(file: File, format: str | None) -> str:
    chosen = ending_of(file) if format is None else format
    if chosen in ("gif", "html", "htm", "npy"):
        return chosen
    if format is not None:
        raise InputError(f"A replay can be gif, html or npy, but not {format!r}.")
    advice = (
        NO_ADVICE if isinstance(file, str) else Advice("For any other, give {}.", Keyword("format"))
    )
    raise InputError("A replay is written to a file that ends in .gif, .html or .npy.", advice)


def _reported(frames: Iterator[_Frame], progress: Callable[[int], None]) -> Iterator[_Frame]:
    for count, frame in enumerate(frames, 1):
        yield frame
        progress(count)


def _write_array(stream: BinaryIO, replay: Replay, progress: Callable[[int], None]) -> None:
    if replay.against:
        raise InputError("The difference between two worlds is written as a GIF or a page.")
    frame = replay.world.frame(*replay.first_last_step, replay.region)
    shape = len(replay.numbers), frame.height, frame.width
    header = {"descr": "|u1", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(stream, header)
    grids = _reported(replay.grids(replay.world), progress)
    stream.writelines(grid.to_numpy(frame).data for grid in grids)


def _write_gif(
    stream: BinaryIO, replay: Replay, cell: SupportsIndex | None, progress: Callable[[int], None]
) -> None:
    from lifestore.display import gif

    replay.check_length(MAX_GIF_FRAMES, "a GIF")
    grids = replay.grids(replay.world)
    pictured: Iterator[Grid | Diff] = (
        map(Grid.diff, grids, replay.grids(replay.against)) if replay.against else grids
    )
    frame = replay.region or _gif_frame(replay)
    gif.write_gif(stream, _reported(pictured, progress), frame, replay.fps, cell)


def _gif_frame(replay: Replay) -> Region:
    from lifestore.grids.images import with_margin

    start, end = replay.world[replay.numbers[0]], replay.world[replay.numbers[-1]]
    if start.grid.size and max(start.grid.size) <= WHOLE_WORLD_SIDE:
        return start.grid.frame
    bounds = (world.bounds(*replay.first_last_step) for world in replay.worlds)
    frame = focused_frame(start, end) or reduce(Region.joined, bounds)
    return frame if start.grid.size else with_margin(frame)
