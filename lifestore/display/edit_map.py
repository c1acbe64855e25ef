"""A picture of what each single-cell flip of a grid leads to."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from PIL import Image, ImageDraw

from lifestore.display import images
from lifestore.display.heatmaps import RAMP
from lifestore.display.look import Colour, Look
from lifestore.display.sheets import with_key
from lifestore.engine import Grid, Region
from lifestore.formats.files import File, replacing

# Blues, which stand apart from the ramp's yellows and reds with any kind of colour vision.
_DIES_OUT, _UNSETTLED = (170, 210, 240), (0, 114, 220)
_BLACK, _WHITE = (0, 0, 0), (255, 255, 255)
# Of a wider picture, only the part with the flips is shown.
_LARGEST_WHOLE = 128

# A flip's x and y, its lifespan (None if it did not settle), and its final population.
_Flip = tuple[int, int, int | None, int | None]


def save_edit_map(
    file: File,
    grid: Grid,
    flips: Iterable[_Flip],
    cell: int | None = None,
) -> None:
    """Write a PNG in which each cell that was flipped is coloured by how long the result lasts."""
    flips = list(flips)
    frame = _frame(grid, flips)
    look = Look(cell, grid=True)
    cell = images.cell_pixels(look, *frame.size)
    _, paper = images.alive_and_dead(look)

    lifespans = [span for _, _, span, population in flips if span is not None and population]
    starts, bands = _bands(lifespans)
    # The palette has the key's colours in this order, and then the colour of the grid lines.
    key = {"dies out": _DIES_OUT, **bands, "does not settle": _UNSETTLED, "not tried": paper}
    palette = [*key.values(), images.blend(paper, _BLACK, 1 / 10)]
    dies_out = 0
    does_not_settle, not_tried, grid_lines = range(len(bands) + 1, len(palette))

    squares = np.full((frame.height, frame.width), not_tried, np.uint8)
    for x, y, lifespan, population in flips:
        if lifespan is None:
            colour = does_not_settle
        elif not population:
            colour = dies_out
        else:
            colour = bisect_right(starts, lifespan)  # Its band, counted from 1.
        squares[y - frame.y, x - frame.x] = colour
    pixels = squares.repeat(cell, 0).repeat(cell, 1)
    images.draw_lines(pixels, cell, grid_lines, all_round=True)
    image = Image.fromarray(pixels)
    image.putpalette(b"".join(map(bytes, palette)))

    pen = ImageDraw.Draw(image)
    for row, column in np.argwhere(grid.to_numpy(frame)).tolist():
        middle = column * cell + cell // 2 - 1, row * cell + cell // 2 - 1
        is_dark = sum(palette[squares[row, column]]) < sum(_WHITE) / 2
        pen.circle(middle, max(cell // 5, 1), _WHITE if is_dark else _BLACK)
    key["a dot is a live cell"] = _BLACK
    with replacing(file) as stream:
        with_key(image, list(key), list(key.values())).save(stream, "png", compress_level=3)


def _frame(grid: Grid, flips: list[_Flip]) -> Region:
    tried = Region.around(Region(x, y, 1, 1) for x, y, _, _ in flips) or grid.frame
    whole = tried.joined(grid.frame)
    frame = whole if max(whole.size) <= _LARGEST_WHOLE else tried
    return frame if grid.size else images.with_margin(frame)


def _bands(lifespans: list[int]) -> tuple[list[int], dict[str, Colour]]:
    """Ranges that grow by a steady factor: the least lifespan of each, and its label and colour."""
    if not lifespans:
        return [], {}
    least, most = min(lifespans), max(lifespans)
    # Shifted by one, since a geometric series cannot start at a lifespan of 0.
    steps = np.geomspace(least + 1, most + 1, len(RAMP), endpoint=False)
    starts = sorted({round(step) - 1 for step in steps.tolist()})
    labels = [
        f"lasts {start:,}" + (f" to {stop - 1:,}" if stop - 1 > start else "")
        for start, stop in pairwise([*starts, most + 1])
    ]
    return starts, dict(zip(labels, RAMP, strict=False))
