"""PNG and GIF pictures of grids."""

import io
from collections.abc import Iterable
from typing import BinaryIO

import numpy as np
from PIL import Image

from lifestore.engine import Diff, Grid, Region, Size, bulk

# The longest side that a picture is enlarged towards, and the longest before it is scaled down.
_ROOMY_PIXELS = 800
_LARGEST_PNG, _LARGEST_GIF = 4096, 1024
_LARGEST_CELL, _SMALLEST_RULED_CELL = 24, 6

_SHADES = 8
_PAPER, _INK = np.array([250, 250, 247]), np.array([24, 52, 104])
# After the paper come the shades of ink, from a third of its strength to all of it.
_RAMP = [_PAPER + (_INK - _PAPER) * strength for strength in np.linspace(1 / 3, 1, _SHADES)]
_PALETTE = np.array([_PAPER, *_RAMP, (226, 229, 232), (20, 160, 90), (244, 160, 150)]).round()
_RULING, _BORN, _DIED = range(_SHADES + 1, _SHADES + 4)

# A GIF is a header, a colour table, the blocks of its frames, and a trailer.
_GIF_HEADER_BYTES, _GIF_FLAGS_AT, _GIF_TRAILER = 13, 10, b";"


def picture(subject: Grid | Diff, frame: Region, largest: int = _LARGEST_PNG) -> Image.Image:
    """A square for each cell or, in a frame that is too large, a shaded pixel for each block."""
    scale = frame.scale_to_fit(Size(largest, largest))
    live = bulk.counts(subject.unchanged if isinstance(subject, Diff) else subject, frame, scale)
    if scale == 1:
        colours = live * np.uint8(_SHADES)
    else:  # Half alive is as dark as it gets.
        colours = np.ceil(np.minimum(live / (scale * scale / 2), 1) * _SHADES).astype(np.uint8)
    if isinstance(subject, Diff):
        born, died = (bulk.counts(grid, frame, scale) for grid in (subject.born, subject.died))
        colours[died > 0], colours[(born > 0) & (born >= died)] = _DIED, _BORN
    cell = min(max(_ROOMY_PIXELS // max(colours.shape), 1), _LARGEST_CELL)
    pixels = colours.repeat(cell, axis=0).repeat(cell, axis=1)
    if cell >= _SMALLEST_RULED_CELL:
        pixels[cell - 1 :: cell], pixels[:, cell - 1 :: cell] = _RULING, _RULING
    image = Image.fromarray(pixels)
    image.putpalette(_PALETTE.astype(np.uint8).tobytes())
    return image


def write_gif(stream: BinaryIO, grids: Iterable[Grid | Diff], frame: Region, fps: float) -> None:
    """Frame by frame, since Pillow would hold a whole animation in memory.

    Each frame is encoded as a GIF of its own. All have one size and one colour table, so the blocks
    of the later ones can follow those of the first.
    """
    # GIF counts in hundredths of a second, and browsers slow down anything quicker than two.
    milliseconds = 10 * min(max(round(100 / fps), 2), 60_000)
    for index, grid in enumerate(grids):
        still = io.BytesIO()
        looping = {} if index else {"loop": 0}
        picture(grid, frame, _LARGEST_GIF).save(
            still, "gif", duration=milliseconds, optimize=False, interlace=False, **looping
        )
        gif = still.getvalue().removesuffix(_GIF_TRAILER)
        stream.write(_blocks_of(gif) if index else gif)
    stream.write(_GIF_TRAILER)


def _blocks_of(gif: bytes) -> bytes:
    flags = gif[_GIF_FLAGS_AT]
    has_table, colours = flags >> 7, 2 << (flags & 0b111)
    return gif[_GIF_HEADER_BYTES + has_table * colours * 3 :]
