"""Grids and diffs as images, and a run of them as an animated GIF."""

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

# Cells are enlarged until a picture is about this long, or until they are this large.
_PREFERRED_PIXELS = 800
_LARGEST_CELL = 24
# A picture that would be longer than this is scaled down. Small ones are GIFs and thumbnails.
_LARGEST_PNG = 4096
_LARGEST_SMALL_PICTURE = 1024
# Past this many cells a side, even the largest PNG would show no single object.
_LONGEST_DETAILED_FRAME = 16 * _LARGEST_PNG
# From this size on, there are faint lines between cells.
_SMALLEST_RULED_CELL = 6
_LEAST_MARGIN = 2

_PAPER: Colour = 250, 250, 247
_INK: Colour = 24, 52, 104
_FAINT: Colour = 226, 229, 232
_GREEN: Colour = 20, 160, 90
_PINK: Colour = 244, 160, 150
# The palette has the paper at 0, then the shades of ink from light to full, and then these three.
_SHADES = 8
_RULING, _BORN, _DIED = range(_SHADES + 1, _SHADES + 4)
_DEFAULT_LOOK = Look()

Drawn = Grid | tuple[Grid, Grid, Grid]
"""A grid, or a diff: the cells that were born, that died, and that are unchanged."""


def with_margin(frame: Region) -> Region:
    """On the open plane, some dead cells around the live ones show where they end."""
    x, y, width, height = frame.grown(max(_LEAST_MARGIN, max(frame.size) // 50))
    return Region(max(x, -MAX_POSITION), max(y, -MAX_POSITION), width, height)


def thumbnail(subject: Drawn, frame: Region) -> bytes | None:
    frame = with_margin(frame) if is_open(subject) else frame
    return image_of(subject, frame, largest=_LARGEST_SMALL_PICTURE)._repr_png_()


def is_open(subject: Drawn) -> bool:
    """Whether it is on the open plane, and so has no edges to frame it."""
    return (subject if isinstance(subject, Grid) else subject[0]).size is None


def alive_and_dead(look: Look) -> tuple[Colour, Colour]:
    return look.chosen_colours() or (_INK, _PAPER)


def diff_colours(look: Look) -> tuple[Colour, Colour, Colour]:
    """The colours of the cells that were born, that died, and that are unchanged."""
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


def cell_pixels(look: Look, width: int, height: int, preferred: int = _PREFERRED_PIXELS) -> int:
    """The side of each square in a picture of so many squares."""
    if (cell := look.chosen_cell()) is None:
        cell = min(max(preferred // max(width, height), 1), _LARGEST_CELL)
        if not look.grid:
            return cell
        cell = max(cell, _SMALLEST_RULED_CELL)
    check_pixels(width * cell, height * cell)
    return cell


def draw_lines(pixels: NDArray[np.uint8], cell: int, colour: int, all_round: bool) -> None:
    """Draw below and to the right of each cell and, if `all_round`, along the top and left."""
    pixels[cell - 1 :: cell] = pixels[:, cell - 1 :: cell] = colour
    if all_round:
        pixels[0] = pixels[:, 0] = colour


def longest_png_side(frame: Region) -> int:
    """A vast frame gets a small picture, which is far quicker and keeps thin streams visible."""
    return _LARGEST_PNG if max(frame.size) <= _LONGEST_DETAILED_FRAME else _LARGEST_SMALL_PICTURE


def scale_of(frame: Region, look: Look, largest: int = _LARGEST_PNG) -> int:
    """How many cells a pixel is wide, or 1 if each cell has pixels of its own."""
    return 1 if look.cell is not None or look.grid else frame.scale_to_fit(Size(largest, largest))


def image_of(
    subject: Drawn, frame: Region, look: Look = _DEFAULT_LOOK, largest: int = _LARGEST_PNG
) -> Image.Image:
    """A picture with a square for each cell.

    A frame longer than `largest` gets one shaded pixel for each block of cells instead, unless the
    look asks for a size of cell or for grid lines.
    """
    scale = scale_of(frame, look, largest)
    cell = cell_pixels(look, *frame.size, min(_PREFERRED_PIXELS, largest))
    colours = _shades(subject if isinstance(subject, Grid) else subject[2], frame, scale)
    if not isinstance(subject, Grid):
        born, died = (arrays.counts(grid, frame, scale) for grid in subject[:2])
        # A pixel that holds both births and deaths shows whichever it has more of.
        colours[died > 0] = _DIED
        colours[(born > 0) & (born >= died)] = _BORN
    pixels = colours if cell == 1 else colours.repeat(cell, axis=0).repeat(cell, axis=1)
    if look.grid or cell >= _SMALLEST_RULED_CELL:
        draw_lines(pixels, cell, _RULING, all_round=look.grid)
    image = Image.fromarray(pixels)
    image.putpalette(_palette(look))
    return image


def _shades(grid: Grid, frame: Region, scale: int) -> NDArray[np.uint8]:
    """The shade of each block of cells, by how it ranks among those in which any live.

    So a sparse pattern uses every shade too, and a few crowded blocks do not leave the rest pale.
    """
    live = arrays.counts(grid, frame, scale)
    if scale == 1:  # All rank alike, and sorting them would make a picture half as slow again.
        return live.astype(np.uint8, copy=False) * np.uint8(_SHADES)
    shades = np.zeros(live.shape, np.uint8)
    occupied = np.sort(live[live > 0])
    if occupied.size:
        for shade in range(_SHADES):
            shades += live >= occupied[occupied.size * shade // _SHADES]
    return shades


# A GIF is a header, a colour table, the blocks of its frames, and a trailer.
_GIF_HEADER_BYTES, _GIF_FLAGS_AT, _GIF_TRAILER = 13, 10, b";"


def write_gif(
    stream: BinaryIO, grids: Iterable[Drawn], frame: Region, fps: float, look: Look
) -> None:
    """Write it frame by frame, since Pillow would hold a whole animation in memory.

    Each frame is encoded as a GIF of its own. All have one size and one colour table, so the blocks
    of the later ones can follow those of the first.
    """
    # GIF counts in hundredths of a second, and browsers slow down anything quicker than two.
    milliseconds = 10 * min(max(round(100 / fps), 2), 60_000)
    for index, grid in enumerate(grids):
        still = io.BytesIO()
        looping = {} if index else {"loop": 0}
        image_of(grid, frame, look, _LARGEST_SMALL_PICTURE).save(
            still, "gif", duration=milliseconds, optimize=False, interlace=False, **looping
        )
        gif = still.getvalue().removesuffix(_GIF_TRAILER)
        stream.write(_blocks_of(gif) if index else gif)
    stream.write(_GIF_TRAILER)


def _blocks_of(gif: bytes) -> bytes:
    """What follows the header and the colour table."""
    flags = gif[_GIF_FLAGS_AT]
    has_table = flags & 0b1000_0000
    colours = 2 << (flags & 0b111)
    table_bytes = 3 * colours if has_table else 0
    return gif[_GIF_HEADER_BYTES + table_bytes :]
