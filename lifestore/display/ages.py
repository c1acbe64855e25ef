"""A generation on a terminal, with its objects coloured by when they were born."""

import numpy as np

from lifestore.display.console import AGES, BORDER, PLAIN, Console, Line, length
from lifestore.display.framing import frame_around_ash
from lifestore.display.terminal import MOST_LINES, print_grid
from lifestore.engine import Grid, Region
from lifestore.queries.blame.stories import Blame
from lifestore.storage.generation import Generation

_FEWEST_LINES, _RULER_AND_NOTICE = 8, 2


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
    births = sorted({each.since for each in listed if each.period})
    bands = [set(band.tolist()) for band in np.array_split(births, len(AGES))]
    ages, key = [], []
    for band, style in zip(bands, AGES, strict=True):
        members = (each for each in listed if each.period and each.since in band)
        ages.append(Grid(cells=[cell for each in members for cell in each.cells]))
        if band:
            span = f"{min(band):,}" + f" to {max(band):,}" * (len(band) > 1)
            key.append([("██", style), (f" {span}  ", PLAIN)])
    if not all(each.period for each in listed):
        key.append([("██", BORDER), (" no object", PLAIN)])
    lines: list[Line] = [[("Born in: " if births else "", PLAIN)]]
    for entry in key:
        if length(lines[-1] + entry) > console.width:
            lines.append([])
        lines[-1] += entry
    room = console.height - lines_below - len(lines) - _RULER_AND_NOTICE
    most_lines = room if room >= _FEWEST_LINES else MOST_LINES
    print_grid(console, shown.grid, region or frame_around_ash(shown), ages, most_lines)
    console.draw(lines)
