"""Pictures with words on them: a strip of numbered frames, and a picture with its legend."""

from collections.abc import Iterable, Sequence
from itertools import chain
from math import ceil, isqrt

from PIL import Image, ImageDraw, ImageFont

from lifestore.display import images
from lifestore.display.look import Colour, Look
from lifestore.engine import Region
from lifestore.engine.limits import MAX_PIXELS
from lifestore.text import printable

_WHITE, _BLACK, _OUTLINE = (255, 255, 255), (0, 0, 0), (110, 110, 110)
# The panels of a row share this width, unless that would make them smaller than the least.
_STRIP_PIXELS = 3000
_LEAST_PANEL_PIXELS = 100
_USUAL_COLUMNS = 5
_SMALLEST_TEXT, _LARGEST_LEGEND_TEXT = 14, 36


def strip(
    frames: Iterable[images.Drawn], numbers: range, frame: Region, look: Look, columns: int | None
) -> Image.Image:
    """Panels in rows, each under its generation's number. Many make a roughly square sheet."""
    columns = min(columns or max(_USUAL_COLUMNS, isqrt(len(numbers))), len(numbers))
    rows = ceil(len(numbers) / columns)
    largest = max(_STRIP_PIXELS // columns, _LEAST_PANEL_PIXELS)
    panels = (images.image_of(subject, frame, look, largest) for subject in frames)

    # All panels have the same size, so the first one settles the layout.
    first = next(panels)
    gap = max(first.width // 16, _SMALLEST_TEXT)  # Also the height of the text.
    font = ImageFont.load_default(gap)
    longest_caption = round(font.getlength(_caption(numbers[-1])))
    column_width = max(first.width, longest_caption) + gap
    row_height = first.height + 3 * gap
    sheet = _blank(columns * column_width + gap, rows * row_height + gap)

    pen = ImageDraw.Draw(sheet)
    for index, (number, panel) in enumerate(zip(numbers, chain([first], panels), strict=True)):
        row, column = divmod(index, columns)
        x = column * column_width + gap
        y = row * row_height + 3 * gap
        pen.text((x, y - gap // 2), _caption(number), _BLACK, font, anchor="ls")
        pen.rectangle((x - 1, y - 1, x + panel.width, y + panel.height), outline=_OUTLINE)
        sheet.paste(panel, (x, y))
    return sheet


def _blank(width: int, height: int) -> Image.Image:
    images.check_pixels(width, height, MAX_PIXELS // 4)  # These take four bytes each.
    return Image.new("RGB", (width, height), _WHITE)


def _caption(number: int) -> str:
    return f"Generation {number:,}"


def with_legend(image: Image.Image, look: Look, gained: str, lost: str) -> Image.Image:
    """A picture of a diff, and below it what its colours mean."""
    labels = [printable(str(label)) for label in (gained, lost, "unchanged")]
    return with_key(image, labels, images.diff_colours(look))


def with_key(image: Image.Image, labels: Sequence[str], colours: Sequence[Colour]) -> Image.Image:
    """A picture, and below it a label for each colour: on one line, or else on a line each."""
    # The height of the text and the side of a colour's square. Spacing is in these units too.
    unit = min(max(image.width // 50, _SMALLEST_TEXT), _LARGEST_LEGEND_TEXT)
    font = ImageFont.load_default(unit)
    widths = [round(font.getlength(label)) + 5 * unit // 2 for label in labels]
    is_one_line = sum(widths) + unit <= image.width
    lines = 1 if is_one_line else len(labels)
    size = max(image.width, max(widths) + unit), image.height + unit * (2 * lines + 1)
    sheet = _blank(*size)
    sheet.paste(image)
    pen = ImageDraw.Draw(sheet)
    x, y = unit, image.height + unit
    for label, colour, width in zip(labels, colours, widths, strict=True):
        pen.rectangle((x, y, x + unit, y + unit), colour, _OUTLINE)
        pen.text((x + 3 * unit // 2, y + unit // 2), label, _BLACK, font, anchor="lm")
        if is_one_line:
            x += width
        else:
            y += 2 * unit
    return sheet
