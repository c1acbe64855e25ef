"""A range of generations in one file: a GIF, a page that plays it, or an array."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from numbers import Real
from typing import BinaryIO, SupportsIndex

import numpy as np

from lifestore.display.export import check_cell
from lifestore.display.focus import WHOLE_WORLD_SIDE, focused_frame
from lifestore.engine import Area, Region
from lifestore.engine.checks import check_callable, check_type
from lifestore.engine.grid import region_in
from lifestore.errors import NO_ADVICE, Advice, InputError, Keyword, LimitError
from lifestore.formats.files import File, ending_of, replacing
from lifestore.grids.grid import Diff, Grid
from lifestore.worlds.world import When, World

# Over eight minutes at 20 frames a second.
MAX_GIF_FRAMES = 10_000
DEFAULT_FPS = 10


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
    check_fps(fps)
    if against is not None:
        last = world.shared_generations(against, first, last)[-1]
    numbers = world.generations(first, last, step)
    part = None if region is None else region_in(world[numbers[0]].grid, region)
    replay = Replay(world, numbers, against, part, fps, progress)
    with replacing(file) as stream:
        if format == "npy":
            replay.write_array(stream)
        elif format == "gif":
            replay.write_gif(stream, cell)
        else:
            stream.write(replay.page().encode())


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


def check_fps(fps: float) -> None:
    if not (isinstance(fps, Real) and fps > 0):
        raise InputError(f"The frames a second must be a number above 0, but got {fps!r}.")


@dataclass(frozen=True)
class Replay:
    world: World
    numbers: range
    against: World | None
    region: Region | None
    fps: float
    progress: Callable[[int], None] = lambda _frames: None

    @property
    def _range(self) -> tuple[int, int, int]:
        return self.numbers[0], self.numbers[-1], self.numbers.step

    def _grids(self, world: World) -> Iterator[Grid]:
        for count, generation in enumerate(world.replay(*self._range), 1):
            yield generation.grid
            self.progress(count)

    def page(self) -> str:
        from lifestore.display.page.document import page

        return page(
            self.world,
            self.numbers,
            against=self.against,
            region=self.region,
            fps=self.fps,
            progress=self.progress,
        )

    def write_array(self, stream: BinaryIO) -> None:
        if self.against:
            raise InputError("The difference between two worlds is written as a GIF or a page.")
        frame = self.world.frame(*self._range, self.region)
        shape = len(self.numbers), frame.height, frame.width
        header = {"descr": "|u1", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(stream, header)
        stream.writelines(grid.to_numpy(frame).data for grid in self._grids(self.world))

    def write_gif(self, stream: BinaryIO, cell: SupportsIndex | None) -> None:
        from lifestore.display import gif
        from lifestore.grids import images

        first, last, _ = self._range
        if len(self.numbers) > MAX_GIF_FRAMES:
            step = -(-(last - first + 1) // MAX_GIF_FRAMES)
            raise LimitError(
                f"{len(self.numbers):,} frames are past the limit of {MAX_GIF_FRAMES:,} for a GIF.",
                Advice("Use {} or more, or a shorter range.", Keyword("step", step)),
            )
        start, frame = self.world[first], self.region
        if frame is None and start.grid.size and max(start.grid.size) <= WHOLE_WORLD_SIDE:
            frame = start.grid.frame
        if frame is None:
            frame = focused_frame(start, self.world[last]) or self._bounds()
            frame = frame if start.grid.size else images.with_margin(frame)
        pictured: Iterator[Grid | Diff] = self._grids(self.world)
        if self.against:
            pictured = map(Grid.diff, self._grids(self.world), self._grids(self.against))
        gif.write_gif(stream, pictured, frame, self.fps, cell)

    def _bounds(self) -> Region:
        others = self.against.bounds(*self._range) if self.against else None
        return self.world.bounds(*self._range).joined(others)
