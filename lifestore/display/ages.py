"""A generation on a terminal, with its objects coloured by when they were born."""

import numpy as np

from lifestore.display.console import AGES, BORDER, PLAIN, Console, Line, length
from lifestore.display.framing import frame_around_ash
from lifestore.display.terminal import MOST_LINES, print_grid
from lifestore.engine import Grid, Region
from lifestore.queries.blame.stories import Blame
from lifestore.queries.generation import Generation

# A picture is not squeezed into fewer lines than this. The terminal scrolls instead.
_FEWEST_LINES = 8
_LINES_FOR_RULER_AND_NOTICE = 2


def print_ages(
    console: Console,
    shown: Generation,
    listed: list[Blame],
    region: Region | None,
    lines_below: int,
) -> None:
    """Each colour has an equal share of the generations in which something was born.

    The picture shares a screen with so many `lines_below`, unless they leave too little of it.
    """
    objects = [each for each in listed if each.period]
    births = sorted({each.since for each in objects})
    bands = [set(band.tolist()) for band in np.array_split(births, len(AGES))]
    ages = [_cells_born_in(band, objects) for band in bands]
    key = _key(bands, has_other_cells=len(objects) < len(listed), width=console.width)

    room = console.height - lines_below - len(key) - _LINES_FOR_RULER_AND_NOTICE
    most_lines = room if room >= _FEWEST_LINES else MOST_LINES
    print_grid(console, shown.grid, region or frame_around_ash(shown), ages, most_lines)
    console.draw(key)


def _cells_born_in(generations: set[int], objects: list[Blame]) -> Grid:
    return Grid(
        cells=[cell for each in objects if each.since in generations for cell in each.cells]
    )


def _key(bands: list[set[int]], has_other_cells: bool, width: int) -> list[Line]:
    """Which generations each colour stands for, on as many lines as that takes."""
    entries: list[Line] = []
    for band, style in zip(bands, AGES, strict=True):
        if band:
            label = f"{min(band):,} to {max(band):,}" if len(band) > 1 else f"{min(band):,}"
            entries.append([("██", style), (f" {label}  ", PLAIN)])
    if has_other_cells:
        entries.append([("██", BORDER), (" no object", PLAIN)])

    lines: list[Line] = [[("Born in: " if any(bands) else "", PLAIN)]]
    for entry in entries:
        if length(lines[-1] + entry) > width:
            lines.append([])
        lines[-1] += entry
    return lines
