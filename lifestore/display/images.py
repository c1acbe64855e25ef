"""PNG and GIF pictures of grids."""

import io
from collections.abc import Iterable
from typing import BinaryIO, SupportsIndex

import numpy as np
from PIL import Image

from lifestore.engine import Diff, Grid, Region, Size, bulk
from lifestore.engine.limits import check_count
from lifestore.errors import LimitError

# The longest side that a picture is enlarged towards, and the longest before it is scaled down.
_ROOMY_PIXELS = 800
_LARGEST_PNG, _LARGEST_GIF = 4096, 1024
_LARGEST_CELL, _SMALLEST_RULED_CELL = 24, 6
_LEAST_MARGIN = 2
# A byte each, and the longest side that a GIF can have.
MAX_PIXELS, _LONGEST_SIDE = 256_000_000, 65_535

_SHADES = 8
_PAPER, _INK = np.array([250, 250, 247]), np.array([24, 52, 104])
# After the paper come the shades of ink, from a third of its strength to all of it.
_RAMP = [_PAPER + (_INK - _PAPER) * strength for strength in np.linspace(1 / 3, 1, _SHADES)]
_PALETTE = np.array([_PAPER, *_RAMP, (226, 229, 232), (20, 160, 90), (244, 160, 150)]).round()
_RULING, _BORN, _DIED = range(_SHADES + 1, _SHADES + 4)

# A GIF is a header, a colour table, the blocks of its frames, and a trailer.
_GIF_HEADER_BYTES, _GIF_FLAGS_AT, _GIF_TRAILER = 13, 10, b";"


def with_margin(frame: Region) -> Region:
    """On the open plane, some dead cells around the live ones show where they end."""
    return frame.grown(max(_LEAST_MARGIN, max(frame.size) // 50))


def thumbnail(subject: Grid | Diff) -> bytes | None:
    frame = with_margin(subject.frame) if is_open(subject) else subject.frame
    return picture(subject, frame, largest=_LARGEST_GIF)._repr_png_()


def is_open(subject: Grid | Diff) -> bool:
    return (subject.born if isinstance(subject, Diff) else subject).size is None


def cell_pixels(asked: SupportsIndex | None, width: int, height: int) -> int:
    """The side of each square in a picture of so many squares."""
    if asked is None:
        return min(max(_ROOMY_PIXELS // max(width, height), 1), _LARGEST_CELL)
    cell = check_count(asked, "The size of a cell", least=1)
    if width * height * cell**2 > MAX_PIXELS or max(width, height) * cell > _LONGEST_SIDE:
        raise LimitError(
            f"A picture of {width * cell:,}x{height * cell:,} is past the limit of "
            f"{MAX_PIXELS:,} pixels, or {_LONGEST_SIDE:,} a side.",
            "Use a smaller `cell=`, or a `region=`.",
        )
    return cell


def picture(
    subject: Grid | Diff,
    frame: Region,
    cell: SupportsIndex | None = None,
    largest: int = _LARGEST_PNG,
) -> Image.Image:
    """A square for each cell. With no size for it, a huge frame gets a pixel for each block."""
    scale = frame.scale_to_fit(Size(largest, largest)) if cell is None else 1
    cell = cell_pixels(cell, *frame.size)
    live = bulk.counts(subject.unchanged if isinstance(subject, Diff) else subject, frame, scale)
    if scale == 1:
        colours = live * np.uint8(_SHADES)
    else:  # Half alive is as dark as it gets.
        colours = np.ceil(np.minimum(live / (scale * scale / 2), 1) * _SHADES).astype(np.uint8)
    if isinstance(subject, Diff):
        born, died = (bulk.counts(grid, frame, scale) for grid in (subject.born, subject.died))
        colours[died > 0], colours[(born > 0) & (born >= died)] = _DIED, _BORN
    pixels = colours.repeat(cell, axis=0).repeat(cell, axis=1)
    if cell >= _SMALLEST_RULED_CELL:
        pixels[cell - 1 :: cell], pixels[:, cell - 1 :: cell] = _RULING, _RULING
    image = Image.fromarray(pixels)
    image.putpalette(_PALETTE.astype(np.uint8).tobytes())
    return image


def write_gif(
    stream: BinaryIO,
    grids: Iterable[Grid | Diff],
    frame: Region,
    fps: float,
    cell: SupportsIndex | None,
) -> None:
    """Frame by frame, since Pillow would hold a whole animation in memory.

    Each frame is encoded as a GIF of its own. All have one size and one colour table, so the blocks
    of the later ones can follow those of the first.
    """
    # GIF counts in hundredths of a second, and browsers slow down anything quicker than two.
    milliseconds = 10 * min(max(round(100 / fps), 2), 60_000)
    for index, grid in enumerate(grids):
        still = io.BytesIO()
        looping = {} if index else {"loop": 0}
        picture(grid, frame, cell, _LARGEST_GIF).save(
            still, "gif", duration=milliseconds, optimize=False, interlace=False, **looping
        )
        gif = still.getvalue().removesuffix(_GIF_TRAILER)
        stream.write(_blocks_of(gif) if index else gif)
    stream.write(_GIF_TRAILER)


def _blocks_of(gif: bytes) -> bytes:
    flags = gif[_GIF_FLAGS_AT]
    has_table, colours = flags >> 7, 2 << (flags & 0b111)
    return gif[_GIF_HEADER_BYTES + has_table * colours * 3 :]
