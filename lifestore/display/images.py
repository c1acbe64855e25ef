"""Grids and diffs as images."""

import io
from collections.abc import Iterable
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lifestore.display.look import Colour, Look
from lifestore.engine import Grid, Region, Size, arrays
from lifestore.engine.limits import LONGEST_SIDE, MAX_PIXELS, MAX_POSITION
from lifestore.errors import Advice, Keyword, LimitError

# The longest side that a picture is enlarged towards, and the longest before it is scaled down.
_ROOMY_PIXELS = 800
_LARGEST_PNG, LARGEST_SMALL = 4096, 1024
_LARGEST_CELL, _SMALLEST_RULED_CELL = 24, 6
_LEAST_MARGIN = 2

_PAPER: Colour = 250, 250, 247
_INK, _FAINT, _GREEN, _PINK = (24, 52, 104), (226, 229, 232), (20, 160, 90), (244, 160, 150)
# In the palette, the paper comes first, and then the shades of ink.
_SHADES = 8
_RULING, _BORN, _DIED = range(_SHADES + 1, _SHADES + 4)
_USUAL = Look()

Drawn = Grid | tuple[Grid, Grid, Grid]
"""A grid, or a diff: the cells that were born, that died, and that are unchanged."""


def with_margin(frame: Region) -> Region:
    """On the open plane, some dead cells around the live ones show where they end."""
    x, y, width, height = frame.grown(max(_LEAST_MARGIN, max(frame.size) // 50))
    return Region(max(x, -MAX_POSITION), max(y, -MAX_POSITION), width, height)


def thumbnail(subject: Drawn, frame: Region) -> bytes | None:
    frame = with_margin(frame) if is_open(subject) else frame
    return image_of(subject, frame, largest=LARGEST_SMALL)._repr_png_()


def is_open(subject: Drawn) -> bool:
    return (subject if isinstance(subject, Grid) else subject[0]).size is None


def alive_and_dead(look: Look) -> tuple[Colour, Colour]:
    return look.chosen_colours() or (_INK, _PAPER)


def diff_colours(look: Look) -> tuple[Colour, Colour, Colour]:
    """Of the cells that were born, that died, and that are unchanged."""
    return _GREEN, _PINK, alive_and_dead(look)[0]


def blend(paper: Colour, ink: Colour, strength: float) -> Colour:
    return tuple(round(a + (b - a) * strength) for a, b in zip(paper, ink, strict=True))


def _palette(look: Look) -> bytes:
    ink, paper = alive_and_dead(look)
    shades = [blend(paper, ink, strength) for strength in np.linspace(1 / 3, 1, _SHADES).tolist()]
    faint = _FAINT if look.colors is None else blend(paper, ink, 1 / 10)
    ruling = blend(paper, ink, 1 / 2) if look.grid else faint
    return b"".join(map(bytes, [paper, *shades, ruling, _GREEN, _PINK]))


def check_pixels(width: int, height: int, most: int = MAX_PIXELS) -> None:
    if width * height > most or max(width, height) > LONGEST_SIDE:
        raise LimitError(
            f"A picture of {width:,}x{height:,} is past the limit of {most:,} pixels, or "
            f"{LONGEST_SIDE:,} a side.",
            Advice("Use a smaller {}, or a {}.", Keyword("cell"), Keyword("region")),
        )


def cell_pixels(look: Look, width: int, height: int, roomy: int = _ROOMY_PIXELS) -> int:
    """The side of each square in a picture of so many squares."""
    if (cell := look.chosen_cell()) is None:
        cell = min(max(roomy // max(width, height), 1), _LARGEST_CELL)
        if not look.grid:
            return cell
        cell = max(cell, _SMALLEST_RULED_CELL)
    check_pixels(width * cell, height * cell)
    return cell


def draw_lines(pixels: NDArray[np.uint8], cell: int, colour: int, all_round: bool) -> None:
    """Below and to the right of each cell, and perhaps along the top and the left as well."""
    pixels[cell - 1 :: cell] = pixels[:, cell - 1 :: cell] = colour
    if all_round:
        pixels[0] = pixels[:, 0] = colour


def scale_of(frame: Region, look: Look, largest: int = _LARGEST_PNG) -> int:
    """How many cells a pixel is wide, or 1 if each cell has pixels of its own."""
    return 1 if look.cell is not None or look.grid else frame.scale_to_fit(Size(largest, largest))


def image_of(
    subject: Drawn, frame: Region, look: Look = _USUAL, largest: int = _LARGEST_PNG
) -> Image.Image:
    """A square for each cell. With no size or lines for it, a huge frame gets a pixel a block."""
    scale = scale_of(frame, look, largest)
    cell = cell_pixels(look, *frame.size, min(_ROOMY_PIXELS, largest))
    live = arrays.counts(subject if isinstance(subject, Grid) else subject[2], frame, scale)
    if scale == 1:
        colours = live * np.uint8(_SHADES)
    else:  # Half alive is as dark as it gets.
        colours = np.ceil(np.minimum(live / (scale * scale / 2), 1) * _SHADES).astype(np.uint8)
    if not isinstance(subject, Grid):
        born, died = (arrays.counts(grid, frame, scale) for grid in subject[:2])
        colours[died > 0], colours[(born > 0) & (born >= died)] = _DIED, _BORN
    pixels = colours.repeat(cell, axis=0).repeat(cell, axis=1)
    if look.grid or cell >= _SMALLEST_RULED_CELL:
        draw_lines(pixels, cell, _RULING, all_round=look.grid)
    image = Image.fromarray(pixels)
    image.putpalette(_palette(look))
    return image


# A GIF is a header, a colour table, the blocks of its frames, and a trailer.
_GIF_HEADER_BYTES, _GIF_FLAGS_AT, _GIF_TRAILER = 13, 10, b";"


def write_gif(
    stream: BinaryIO, grids: Iterable[Drawn], frame: Region, fps: float, look: Look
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
        image_of(grid, frame, look, LARGEST_SMALL).save(
            still, "gif", duration=milliseconds, optimize=False, interlace=False, **looping
        )
        gif = still.getvalue().removesuffix(_GIF_TRAILER)
        stream.write(_blocks_of(gif) if index else gif)
    stream.write(_GIF_TRAILER)


def _blocks_of(gif: bytes) -> bytes:
    flags = gif[_GIF_FLAGS_AT]
    has_table, colours = flags >> 7, 2 << (flags & 0b111)
    return gif[_GIF_HEADER_BYTES + has_table * colours * 3 :]
