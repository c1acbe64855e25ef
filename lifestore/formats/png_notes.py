"""The text chunks that let a PNG of a grid be read back exactly.

Cells that the pixels show are not written twice. One chunk says where the picture lies in the
world and in what colours. The others hold RLE with the rule, the edges and every other cell:
ships that are out of view, or all cells if the picture is scaled down.
"""

import json
import logging
import operator
import zlib
from collections.abc import Iterator
from itertools import count, takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from lifestore.engine import Grid, Region, arrays, transforms
from lifestore.engine.grid import blank_like, within_limits
from lifestore.errors import Advice, InputError, Keyword
from lifestore.formats import rle, rle_writing
from lifestore.formats.pattern import Pattern
from lifestore.history.origin import Origin

# More would take longer to write than the picture does.
MAX_UNSEEN_CELLS = 1_000_000

_KEY = "lifestore"
_CHUNK_BYTES = 1_000_000  # Pillow unpacks no longer text.
_PIXELS_AT_ONCE = 1 << 20
_log = logging.getLogger(__name__)

Colour = tuple[int, ...]


class _Layout(NamedTuple):
    """`shown` is the region whose cells can be told from the pixels, if there is one.

    Without one, the checksum tells whether the pixels are still a picture of the RLE.
    `ink` is the colour of live cells, and `paper` is that of dead ones.
    """

    size: tuple[int, int]
    checksum: int | None
    shown: Region | None
    ink: Colour
    paper: Colour


def chunks(
    grid: Grid, image: Image.Image, frame: Region, colours: tuple[Colour, Colour], is_scaled: bool
) -> PngInfo:
    """For the picture of a frame of a grid, drawn in these colours for live and dead cells."""
    ink, paper = colours
    shown = None if is_scaled or ink == paper else frame
    notes = PngInfo()
    checksum = None if shown else _checksum(image)
    notes.add_text(_KEY, json.dumps(_Layout(image.size, checksum, shown, ink, paper)))
    if shown is None:
        unseen = grid
    else:
        is_whole = shown.holds(grid.frame)
        unseen = blank_like(grid) if is_whole else grid - grid.cropped(shown)
    if unseen.population > MAX_UNSEEN_CELLS:
        _log.warning(
            "The picture cannot hold every cell, so it cannot be read back. A .mc file can."
        )
        return notes
    text = "".join(rle_writing.write(unseen, Origin())).encode()
    for number, start in enumerate(range(0, len(text), _CHUNK_BYTES)):
        packed = zlib.compress(text[start : start + _CHUNK_BYTES], 3)
        notes.add(b"zTXt", f"{_KEY} RLE {number}\0\0".encode() + packed)
    return notes


def _checksum(image: Image.Image) -> int:
    """A checksum of the pixels' greys, which stays the same if another program packs them anew."""
    return zlib.crc32(image.convert("L").tobytes())


def read(image: Image.Image, alive: str | None) -> Pattern | None:
    """The pattern, unless the image has no notes or has been changed so that they do not fit."""
    if _KEY not in image.info:
        return None
    layout = _layout_in(image.info[_KEY])
    if alive and not layout.shown:  # The user asks for the pixels, and not for the RLE.
        return None
    if not _still_fits(layout, image):
        _log.warning("The picture has changed since lifestore wrote it, so only its pixels count.")
        return None
    parts = takewhile(bool, (image.info.get(f"{_KEY} RLE {number}", "") for number in count()))
    if not (text := "".join(parts)):
        raise InputError(
            "It is a picture of a world too large for it to hold every cell.",
            Advice("To use its pixels as cells, give {}.", Keyword("alive", "dark")),
        )
    grid = rle.read(text).place()
    if layout.shown:
        seen = arrays.from_bands(_bands(image, layout.shown, *_ink_and_paper(layout, alive)))
        grid |= transforms.moved(seen, *layout.shown.corner)
    return Pattern.of(within_limits(grid))


def _still_fits(layout: _Layout, image: Image.Image) -> bool:
    """Pixels that are read as cells may be painted on. Any others must be as they were written."""
    if image.size != layout.size:
        return False
    return layout.shown is not None or _checksum(image) == layout.checksum


def _layout_in(text: str) -> _Layout:
    try:
        (width, height), checksum, shown, *colours = json.loads(text)
        ink, paper = map(_checked_colour, colours)
        # Not `Region.of`, since a picture's margin may lie past the limit on positions.
        region = None if shown is None else Region(*map(operator.index, shown))
        if region and not (0 < region.width <= width and 0 < region.height <= height):
            raise ValueError("It has no cells, or more cells than pixels.")
    except (ValueError, TypeError, RecursionError):
        raise InputError("It is a damaged PNG image: lifestore's note in it is wrong.") from None
    return _Layout((width, height), checksum, region, ink, paper)


def _checked_colour(levels: list[int]) -> Colour:
    red, green, blue = bytes(list(levels))  # `bytes` refuses all but whole numbers from 0 to 255.
    return red, green, blue


def _ink_and_paper(layout: _Layout, alive: str | None) -> tuple[Colour, Colour]:
    if alive is None:
        return layout.ink, layout.paper
    dark, light = sorted((layout.ink, layout.paper), key=sum)
    return (dark, light) if alive == "dark" else (light, dark)


def _bands(
    image: Image.Image, shown: Region, ink: Colour, paper: Colour
) -> Iterator[NDArray[np.bool_]]:
    """A cell is alive if the pixel in its middle is opaque, and nearer to ink than to paper."""
    middles = image.resize(shown.size, Image.Resampling.NEAREST)
    towards_ink = np.subtract(ink, paper, dtype=np.int32)
    halfway = np.add(ink, paper) @ towards_ink / 2
    rows = _PIXELS_AT_ONCE // shown.width
    for top in range(0, shown.height, rows):
        band = middles.crop((0, top, shown.width, min(top + rows, shown.height)))
        pixels = np.asarray(band.convert("RGBA"))
        yield (pixels[..., :3] @ towards_ink > halfway) & (pixels[..., 3] >= 128)
