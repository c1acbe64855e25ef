"""Patterns from images, which Pillow decodes.

A PNG that lifestore wrote is read by its notes (`png_notes.py`). Any other image is turned to
greys, and those are split into a dark and a light side. The rarer side is alive, unless the user
names one. Transparent pixels are dead. An image of two colours that is made of equal squares has a
cell for each square, and any other has a cell for each pixel.
"""

import io
import logging
import re
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, PngImagePlugin
from PIL.BmpImagePlugin import BmpImageFile
from PIL.GifImagePlugin import GifImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.PpmImagePlugin import PpmImageFile

from lifestore.engine import Size
from lifestore.engine.limits import LONGEST_SIDE, MAX_PIXELS
from lifestore.errors import Advice, InputError, Keyword, LimitError, Notice
from lifestore.formats import png_notes
from lifestore.formats.pattern import Pattern, array_pattern, with_details

# `Image.open` has a limit of its own, which is below the size of a picture that lifestore writes.
_DECODERS: dict[str, Callable[[io.BytesIO], Image.Image]] = {
    "PNG": PngImageFile,
    "GIF": GifImageFile,
    "BMP": BmpImageFile,
    "JPEG": JpegImageFile,
    "Netpbm": PpmImageFile,
}
_MIDDLE_LEVEL = 128
_CELL_FOR_EACH_PIXEL = Notice(
    "Each pixel of the image is one cell.",
    Advice(
        "If it shows a board with larger cells, give the number of its columns and rows with {}.",
        Keyword("size"),
    ),
)
_log = logging.getLogger(__name__)

Mask = NDArray[np.bool_]


def read(data: bytes, kind: str, alive: str | None) -> Pattern:
    if alive not in (None, "dark", "light"):
        raise InputError(
            "It is an image.", Advice("For those, {} is dark or light.", Keyword("alive"))
        )
    image = _decoded(data, kind)
    if own := png_notes.read(image, alive):
        return own
    if kind == "Netpbm" and image.mode == "1":  # A PBM, in which 1 is black.
        alive = alive or "dark"
    shades, opaque = _shades(image), _opaque(image)
    counts = np.array(shades.histogram(opaque))
    side = alive or _rarer_side(shades, opaque)
    cells = _live(shades, opaque, side)
    has_two_colours = np.count_nonzero(counts) <= 2
    block = _enlargement(cells) if has_two_colours else 1
    if block > 1:
        _log.warning("The image is enlarged, so each %dx%d pixels are one cell.", block, block)
    if alive is None and cells.any():
        other = "light" if side == "dark" else "dark"
        advice = Advice("{} takes the others.", Keyword("alive", other))
        _log.warning(Notice(f"The image's {side} pixels are alive.", advice))
    cells = cells[::block, ::block]
    is_exact = has_two_colours and (block > 1 or not _is_drawn_large(cells))
    fitted = partial(_fitted_to_world, shades, opaque, side, cells if has_two_colours else None)
    notice = None if is_exact else _CELL_FOR_EACH_PIXEL
    return with_details(array_pattern(cells), resize=fitted, notice_without_size=notice)


def _decoded(data: bytes, kind: str) -> Image.Image:
    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow's are of metadata and of size.
            image = _DECODERS[kind](io.BytesIO(data))
            _check_size(*image.size, is_a_byte_each=image.mode in ("1", "L", "P"))
            if getattr(image, "is_animated", False):
                _log.warning("The image has several frames. Only the first is used.")
            image.load()
            ImageOps.exif_transpose(image, in_place=True)
    except (LimitError, MemoryError):
        raise
    except Image.DecompressionBombError:
        raise LimitError(f"It is a {kind} image with a frame past the limit on pixels.") from None
    except Exception as error:  # Pillow's decoders raise errors of many kinds.
        if re.search("MAX_TEXT|Data Too Large", str(error)):  # Its words differ by release.
            raise LimitError(
                f"Its metadata is past the limit of {PngImagePlugin.MAX_TEXT_CHUNK:,} bytes in one "
                f"compressed chunk, or {PngImagePlugin.MAX_TEXT_MEMORY:,} in all. "
                "Save the image without metadata."
            ) from None
        raise InputError(f"It is a damaged {kind} image: {str(error).rstrip('.')}.") from None
    return image


def _check_size(width: int, height: int, *, is_a_byte_each: bool = True) -> None:
    most = MAX_PIXELS if is_a_byte_each else MAX_PIXELS // 4
    if width * height > most or max(width, height) > LONGEST_SIDE:
        raise LimitError(
            f"An image of {width:,}x{height:,} is past the limit of {most:,} pixels, or "
            f"{LONGEST_SIDE:,} a side."
        )


def _shades(image: Image.Image) -> Image.Image:
    """The image in 256 greys."""
    if image.mode.startswith("I"):  # Of 16 bits, which `convert` would clip.
        levels = np.asarray(image)
        lowest = levels.min() if np.ptp(levels) else 0
        step = int(levels.max() - lowest) // 256 + 1
        return Image.fromarray(((levels - lowest) // step).astype(np.uint8))
    if image.mode == "P":
        image = image.copy()
        image.info.pop("transparency", None)
    shades = image.convert("L")
    if _is_flat(shades):  # Two colours may be equally bright.
        return next((band for band in _colour_bands(image) if not _is_flat(band)), shades)
    return shades


def _colour_bands(image: Image.Image) -> Iterator[Image.Image]:
    """The red, green and blue of an image. Its alpha and its palette's numbers are no colours."""
    if image.mode == "P":
        palette = np.resize(np.array(image.getpalette() or [0], np.uint8), (256, 3))
        return (Image.fromarray(levels[np.asarray(image)]) for levels in palette.T)
    return (image.getchannel(band) for band in image.getbands()[:3] if band != "A")


def _is_flat(band: Image.Image) -> bool:
    return band.getcolors(1) is not None


def _opaque(image: Image.Image) -> Image.Image | None:
    """A mask of the pixels that show, unless all do."""
    if not image.has_transparency_data:
        return None
    if image.mode.startswith("I") or image.mode == "1":
        # Pillow before 13.1 misses the transparent value of such a grey PNG when it converts one.
        levels, clear = np.asarray(image), image.info["transparency"]
        shows = levels != (bool(clear) if image.mode == "1" else clear)
        return None if shows.all() else Image.fromarray(shows).convert("L")
    alpha = (image if "A" in image.mode else image.convert("RGBA")).getchannel("A")
    mask = alpha.point(lambda level: 255 * (level >= _MIDDLE_LEVEL))
    return mask if mask.histogram()[0] else None


def _first_light(counts: NDArray[np.int64]) -> int:
    """The lowest level that counts as light. Otsu's method finds it from the histogram."""
    if np.count_nonzero(counts) < 2:
        return _MIDDLE_LEVEL
    # For each level, the number of pixels that are as dark or darker, and the sum of their levels.
    dark, dark_sum = counts.cumsum(dtype=float), (counts * np.arange(256.0)).cumsum()
    total, total_sum = dark[-1], dark_sum[-1]
    light = total - dark
    variance_between = (total_sum * dark - dark_sum * total) ** 2 / np.maximum(dark * light, 1)
    return int(variance_between.argmax()) + 1


def _rarer_side(shades: Image.Image, opaque: Image.Image | None) -> str:
    counts = np.array(shades.histogram(opaque))
    dark, light = (int(part.sum()) for part in np.split(counts, [_first_light(counts)]))
    if opaque and not (dark and light):  # One colour, drawn on nothing.
        return "dark" if dark else "light"
    return "dark" if dark <= light else "light"


def _live(shades: Image.Image, opaque: Image.Image | None, side: str) -> Mask:
    first_light = _first_light(np.array(shades.histogram(opaque)))
    levels = np.asarray(shades)
    cells = levels < first_light if side == "dark" else levels >= first_light
    return cells & (np.asarray(opaque) > 0) if opaque else cells


def _enlargement(cells: Mask) -> int:
    """The side of the squares that a picture is plainly made of."""
    # Where a row differs from the one above it, and where a column differs from the one before it.
    changes = [np.flatnonzero((rows[1:] != rows[:-1]).any(axis=1)) + 1 for rows in (cells, cells.T)]
    if not any(map(len, changes)):
        return 1
    block = int(np.gcd.reduce(np.concatenate([*changes, cells.shape])))
    if block != 2:
        return block
    # Squares of 2x2 that share no side may well be blocks, the commonest still life.
    small = cells[::2, ::2]
    do_squares_touch = any((rows[1:] & rows[:-1]).any() for rows in (small, small.T))
    return 2 if do_squares_touch else 1


def _is_drawn_large(cells: Mask) -> bool:
    """Whether most rows and most columns repeat the one before, as between the lines of a grid."""
    for rows in cells, cells.T:
        filled = rows[1:].any(axis=1)
        repeats = filled & (rows[1:] == rows[:-1]).all(axis=1)
        if cells.all() or repeats.sum() <= filled.sum() / 2:
            return False
    return True


def _fitted_to_world(
    shades: Image.Image, opaque: Image.Image | None, side: str, exact: Mask | None, world: Size
) -> Pattern:
    """The image as large as fits a world. One of two colours keeps its cells, if they fit."""
    if world == shades.size:
        return array_pattern(_live(shades, opaque, side))
    if exact is not None and exact.shape[1] <= world.width and exact.shape[0] <= world.height:
        return array_pattern(exact)
    scale = min(world.width / shades.width, world.height / shades.height)
    size = Size(*(max(round(length * scale), 1) for length in shades.size))
    _check_size(*size)
    _log.warning("The image is scaled from %s to %s.", Size(*shades.size), size)
    if opaque:  # What does not show takes the shade of dead cells, so that it bleeds into none.
        paper = Image.new("L", shades.size, 255 if side == "dark" else 0)
        shades = Image.composite(shades, paper, opaque)
        opaque = opaque.resize(size, Image.Resampling.BOX)
    return array_pattern(_live(shades.resize(size, Image.Resampling.BILINEAR), opaque, side))
