"""Heat maps on a terminal and as pictures. Counts span powers of ten, so the scale does too."""

from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from lifestore.display.console import PLAIN, Console, Line, Style
from lifestore.display.look import Colour, Look
from lifestore.display.rulers import Axis, label_width, ruled
from lifestore.engine import Ints, Region

# From rarely to most often. They darken as they redden, so the order survives without colour.
RAMP: list[Colour] = [(250, 224, 140), (244, 170, 70), (224, 100, 50), (160, 40, 80), (60, 20, 90)]
_PAPER: Colour = 250, 250, 247
_INK: Colour = 40, 40, 40
_GLYPHS, _TERMINAL_COLOURS = " ·░▒▓█", (244, 221, 215, 208, 202, 161)
_LARGEST_PIXELS = 4096
_LINES = 255  # In the palette, after the paper and the ramp.
_MARGIN, _LEGEND_HEIGHT, _LEAST_WIDTH = 12, 64, 360


def _pooled(counts: Ints, block: int) -> Ints:
    """The greatest count in each block of cells."""
    for axis in 0, 1:
        counts = np.maximum.reduceat(counts, np.arange(0, counts.shape[axis], block), axis)
    return counts


def _heights(counts: Ints, most: int) -> NDArray[np.float64]:
    """From 0 for a count of 1, to 1 for the most."""
    heights: NDArray[np.float64] = np.log(np.maximum(counts, 1)) / np.log(max(most, 2))
    return heights


def print_heatmap(console: Console, counts: Ints, frame: Region) -> int:
    """Returns how many cells a side each square stands for."""
    height, width = counts.shape
    across, down = max((console.width - label_width(frame)) // 2 - 1, 1), max(console.height - 8, 4)
    block: int = max(-(-width // across), -(-height // down))
    pooled, most, steps = _pooled(counts, block), int(counts.max()), len(_GLYPHS) - 1

    def level_of(values: Ints) -> Any:
        levels = 1 + np.minimum(_heights(values, most) * steps, steps - 1).astype(int)
        return np.where(values, levels, 0).tolist()

    styles = [Style(colour) for colour in _TERMINAL_COLOURS]
    squares = [(glyph * 2, style) for glyph, style in zip(_GLYPHS, styles, strict=True)]
    side, bar = ("│", styles[0]), "──" * pooled.shape[1]
    rows = [[side, *(squares[level] for level in row), side] for row in level_of(pooled)]
    starts = np.unique(np.ceil(max(most, 2) ** (np.arange(steps) / steps)).astype(np.int64))
    legend: Line = []
    for level, least in zip(level_of(starts), starts.tolist(), strict=True):
        if least <= most and squares[level] not in legend:
            legend += [squares[level], (f" {least:,}+ ", PLAIN)]
    top, bottom = ([(f"{a}{bar}{b}", styles[0])] for a, b in ("╭╮", "╰╯"))
    axes = Axis(frame.x, width, frame.x, block, 2), Axis(frame.y, height, frame.y, block, 1)
    console.draw([*ruled([top, *rows, bottom], *axes), legend])
    return block


def check_png(frame: Region, look: Look) -> None:
    """Refuse a picture of too many pixels before its cells are counted."""
    from lifestore.display import images

    images.cell_pixels(look, *frame.size)


def write_png(stream: BinaryIO, counts: Ints, caption: str, look: Look) -> None:
    from PIL import Image, ImageDraw

    from lifestore.display import images

    block = 1 if look.cell is not None or look.grid else -(-max(counts.shape) // _LARGEST_PIXELS)
    most, pooled = int(counts.max()), _pooled(counts, block)
    cell = images.cell_pixels(look, *pooled.shape[::-1])
    shades = np.where(pooled, 1 + _heights(pooled, most) * 253, 0).astype(np.uint8)
    pixels = shades.repeat(cell, 0).repeat(cell, 1)
    if look.grid:
        images.draw_lines(pixels, cell, _LINES, all_round=True)
    cells = Image.fromarray(pixels)
    width, top = max(cells.width, _LEAST_WIDTH), cells.height + 2 * _MARGIN
    image = Image.new("P", (width + 2 * _MARGIN, top + _LEGEND_HEIGHT))
    paper, tones, ink = _PAPER, RAMP, _INK
    if look.colors is not None:
        ink, paper = images.alive_and_dead(look)
        tones = [images.blend(paper, ink, 1 / 5), ink]
    stops, ramp = np.linspace(0, 253, len(tones)), np.array(tones).T
    colours = np.array([np.interp(np.arange(254), stops, channel) for channel in ramp]).T
    image.putpalette(
        np.array([paper, *colours, images.blend(paper, ink, 1 / 2)]).astype(np.uint8).tobytes()
    )
    image.paste(cells, (_MARGIN + (width - cells.width) // 2, _MARGIN))
    bar = np.linspace(1, 254, width).astype(np.uint8)[None].repeat(14, 0)
    image.paste(Image.fromarray(bar), (_MARGIN, top))
    image = image.convert("RGB")
    draw = ImageDraw.Draw(image)
    for share, anchor in (0, "la"), (0.5, "ma"), (1, "ra"):
        label = f"{round(max(most, 2) ** share):,}"
        draw.text((_MARGIN + share * width, top + 18), label, ink, anchor=anchor, font_size=13)
    draw.text((_MARGIN, top + 40), caption, ink, font_size=13)
    image.save(stream, "png", compress_level=3)
