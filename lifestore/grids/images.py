"""Grids and diffs as images."""

from typing import SupportsIndex

import numpy as np
from PIL import Image

from lifestore.engine import Grid, Region, Size, arrays
from lifestore.engine.checks import check_count
from lifestore.errors import Advice, Keyword, LimitError

# The longest side that a picture is enlarged towards, and the longest before it is scaled down.
_ROOMY_PIXELS = 800
_LARGEST_PNG, LARGEST_SMALL = 4096, 1024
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

Drawn = Grid | tuple[Grid, Grid, Grid]
"""A grid, or a diff: the cells that were born, that died, and that are unchanged."""


def with_margin(frame: Region) -> Region:
    """On the open plane, some dead cells around the live ones show where they end."""
    return frame.grown(max(_LEAST_MARGIN, max(frame.size) // 50))


def thumbnail(subject: Drawn, frame: Region) -> bytes | None:
    frame = with_margin(frame) if is_open(subject) else frame
    return image_of(subject, frame, largest=LARGEST_SMALL)._repr_png_()


def is_open(subject: Drawn) -> bool:
    return (subject if isinstance(subject, Grid) else subject[0]).size is None


def cell_pixels(asked: SupportsIndex | None, width: int, height: int) -> int:
    """The side of each square in a picture of so many squares."""
    if asked is None:
        return min(max(_ROOMY_PIXELS // max(width, height), 1), _LARGEST_CELL)
    cell = check_count(asked, "The size of a cell", least=1)
    if width * height * cell**2 > MAX_PIXELS or max(width, height) * cell > _LONGEST_SIDE:
        raise LimitError(
            f"A picture of {width * cell:,}x{height * cell:,} is past the limit of "
            f"{MAX_PIXELS:,} pixels, or {_LONGEST_SIDE:,} a side.",
            Advice("Use a smaller {}, or a {}.", Keyword("cell"), Keyword("region")),
        )
    return cell


def image_of(
    subject: Drawn,
    frame: Region,
    cell: SupportsIndex | None = None,
    largest: int = _LARGEST_PNG,
) -> Image.Image:
    """A square for each cell. With no size for it, a huge frame gets a pixel for each block."""
    scale = frame.scale_to_fit(Size(largest, largest)) if cell is None else 1
    cell = cell_pixels(cell, *frame.size)
    live = arrays.counts(subject if isinstance(subject, Grid) else subject[2], frame, scale)
    if scale == 1:
        colours = live * np.uint8(_SHADES)
    else:  # Half alive is as dark as it gets.
        colours = np.ceil(np.minimum(live / (scale * scale / 2), 1) * _SHADES).astype(np.uint8)
    if not isinstance(subject, Grid):
        born, died = (arrays.counts(grid, frame, scale) for grid in subject[:2])
        colours[died > 0], colours[(born > 0) & (born >= died)] = _DIED, _BORN
    pixels = colours.repeat(cell, axis=0).repeat(cell, axis=1)
    if cell >= _SMALLEST_RULED_CELL:
        pixels[cell - 1 :: cell], pixels[:, cell - 1 :: cell] = _RULING, _RULING
    image = Image.fromarray(pixels)
    image.putpalette(_PALETTE.astype(np.uint8).tobytes())
    return image
