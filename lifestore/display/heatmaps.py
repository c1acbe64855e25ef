"""Heat maps on a terminal and as pictures. Counts span powers of ten, so the scale does too."""

from math import ceil
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from lifestore.display.console import BORDER, PLAIN, Console, Line, Style
from lifestore.display.look import Colour, Look
from lifestore.display.rulers import Axis, ruled
from lifestore.engine import Ints, Region

# From rarely to most often. They darken as they redden, so the order survives without colour.
RAMP: list[Colour] = [(250, 224, 140), (244, 170, 70), (224, 100, 50), (160, 40, 80), (60, 20, 90)]
_PAPER: Colour = 250, 250, 247
_INK: Colour = 40, 40, 40

# On a terminal, a square has one of five levels, or level 0 if its count is 0.
_GLYPHS = " ·░▒▓█"
_TERMINAL_COLOURS = 244, 221, 215, 208, 202, 161
_SQUARES = [
    (glyph * 2, Style(colour)) for glyph, colour in zip(_GLYPHS, _TERMINAL_COLOURS, strict=True)
]
_LEVELS = len(_GLYPHS) - 1
_ROWS_FOR_TEXT = 8

# A picture's palette has the paper at 0, then the shades, and last the colour of the grid lines.
_SHADES = 254
_LINES = _SHADES + 1
# In pixels. The legend is a bar of all the shades, with numbers and then a caption below it.
_LARGEST_PIXELS = 4096
_LEAST_WIDTH = 360
_MARGIN = 12
_BAR_HEIGHT, _NUMBERS_TOP, _CAPTION_TOP, _LEGEND_HEIGHT = 14, 18, 40, 64
_FONT_SIZE = 13


def _block_maxima(counts: Ints, block: int) -> Ints:
    """The greatest count in each block of cells."""
    for axis in 0, 1:
        counts = np.maximum.reduceat(counts, np.arange(0, counts.shape[axis], block), axis)
    return counts


def _log_scaled(counts: Ints, most: int) -> NDArray[np.float64]:
    """From 0 for a count of 1, to 1 for the most."""
    scaled: NDArray[np.float64] = np.log(np.maximum(counts, 1)) / np.log(max(most, 2))
    return scaled


def print_heatmap(console: Console, counts: Ints, frame: Region) -> int:
    """Draw the counts on one screen. Returns how many cells a side each square stands for."""
    height, width = counts.shape
    margin = Axis(frame.y, height, origin=frame.y, cells=1, characters=1).label_width
    squares_across = max((console.width - margin) // 2 - 1, 1)
    squares_down = max(console.height - _ROWS_FOR_TEXT, 4)
    block: int = max(ceil(width / squares_across), ceil(height / squares_down))
    most = int(counts.max())
    levels = _levels(_block_maxima(counts, block), most)

    side = "│", BORDER
    edge = "──" * len(levels[0])
    rows = [[side, *(_SQUARES[level] for level in row), side] for row in levels]
    box = [[(f"╭{edge}╮", BORDER)], *rows, [(f"╰{edge}╯", BORDER)]]
    across = Axis(frame.x, width, origin=frame.x, cells=block, characters=2)
    down = Axis(frame.y, height, origin=frame.y, cells=block, characters=1)
    console.draw([*ruled(box, across, down), _terminal_legend(most)])
    return block


def _levels(counts: Ints, most: int) -> Any:
    """The level of each count, in lists of the same shape."""
    levels = 1 + np.minimum(_log_scaled(counts, most) * _LEVELS, _LEVELS - 1).astype(int)
    return np.where(counts, levels, 0).tolist()


def _terminal_legend(most: int) -> Line:
    """Each level that a count can have, with the least such count."""
    thresholds = max(most, 2) ** (np.arange(_LEVELS) / _LEVELS)
    least_counts = np.unique(np.ceil(thresholds).astype(np.int64))
    legend: Line = []
    for level, least in zip(_levels(least_counts, most), least_counts.tolist(), strict=True):
        if least <= most and _SQUARES[level] not in legend:
            legend += [_SQUARES[level], (f" {least:,}+ ", PLAIN)]
    return legend


def write_png(stream: BinaryIO, counts: Ints, caption: str, look: Look) -> None:
    from PIL import Image, ImageDraw

    most = int(counts.max())
    cells = Image.fromarray(_pixels(counts, most, look))
    width = max(cells.width, _LEAST_WIDTH)
    legend_top = cells.height + 2 * _MARGIN
    palette, ink = _palette_and_ink(look)

    image = Image.new("P", (width + 2 * _MARGIN, legend_top + _LEGEND_HEIGHT))
    image.putpalette(palette)
    image.paste(cells, (_MARGIN + (width - cells.width) // 2, _MARGIN))
    all_shades = np.linspace(1, _SHADES, width).astype(np.uint8)
    image.paste(Image.fromarray(np.tile(all_shades, (_BAR_HEIGHT, 1))), (_MARGIN, legend_top))

    image = image.convert("RGB")  # Smooth text needs more colours than the palette has.
    pen = ImageDraw.Draw(image)
    for share, anchor in (0, "la"), (0.5, "ma"), (1, "ra"):  # Left, middle and right.
        label = f"{round(max(most, 2) ** share):,}"
        place = _MARGIN + share * width, legend_top + _NUMBERS_TOP
        pen.text(place, label, ink, anchor=anchor, font_size=_FONT_SIZE)
    pen.text((_MARGIN, legend_top + _CAPTION_TOP), caption, ink, font_size=_FONT_SIZE)
    image.save(stream, "png", compress_level=3)


def _pixels(counts: Ints, most: int, look: Look) -> NDArray[np.uint8]:
    """The map without its legend, as indices into the palette."""
    from lifestore.display import images

    shows_every_cell = look.cell is not None or look.grid
    block = 1 if shows_every_cell else ceil(max(counts.shape) / _LARGEST_PIXELS)
    maxima = _block_maxima(counts, block)
    height, width = maxima.shape
    cell = images.cell_pixels(look, width, height)
    shades = np.where(maxima, 1 + _log_scaled(maxima, most) * (_SHADES - 1), 0).astype(np.uint8)
    pixels = shades.repeat(cell, 0).repeat(cell, 1)
    if look.grid:
        images.draw_lines(pixels, cell, _LINES, all_round=True)
    return pixels


def _palette_and_ink(look: Look) -> tuple[bytes, Colour]:
    """The shades run along the ramp or, if colours were chosen, from faint ink to full ink."""
    from lifestore.display import images

    paper, ramp, ink = _PAPER, RAMP, _INK
    if look.colors is not None:
        ink, paper = images.alive_and_dead(look)
        ramp = [images.blend(paper, ink, 1 / 5), ink]
    stops = np.linspace(0, _SHADES - 1, len(ramp))
    channels = [np.interp(np.arange(_SHADES), stops, channel) for channel in np.transpose(ramp)]
    colours = [paper, *np.transpose(channels), images.blend(paper, ink, 1 / 2)]
    return np.array(colours).astype(np.uint8).tobytes(), ink
