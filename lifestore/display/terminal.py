"""Still drawings that fit the terminal's width: scaled, or cropped to what lives."""

from dataclasses import replace

from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

from lifestore.display.chart import chart
from lifestore.display.drawing import (
    ALIVE_COLOUR,
    BORDER_COLOUR,
    BORN_COLOUR,
    DIED_COLOUR,
    Line,
    Scene,
    draw,
)
from lifestore.display.rulers import Axis, label_width, ruled
from lifestore.display.view import BRAILLE, HALF_BLOCKS, SQUARES, View
from lifestore.engine import Grid, Location, Region
from lifestore.grids.grid import Diff
from lifestore.queries.summary import Summary

_ROWS_FOR_TEXT, _MOST_LINES = 4, 202
_NO_SHIFT = Location(0, 0)
_CHART_ROWS, _GALLERY_ROWS = 14, 16
_ASCII = str.maketrans("·╭╮╰╯─│┤└±", ".++++-||+*")


def print_grid(
    console: Console, grid: Grid, region: Region | None = None, shift: Location = _NO_SHIFT
) -> None:
    """`shift` is added to the coordinates, for a grid that stands for a part of another."""
    grid = grid.cropped(region) if region else grid
    _print(console, Scene(grid), region or grid.frame, None if region else grid.bounds, shift)


def print_diff(console: Console, diff: Diff, region: Region | None, gained: str, lost: str) -> None:
    """Draw a diff that has no cells outside the region. The key calls + `gained`, and - `lost`."""
    scene = Scene(diff.later, diff.earlier, signs=True)
    _print(console, scene, region or diff.frame, None if region else diff.bounds)
    key = [
        [Segment("++", Style(color=BORN_COLOUR, reverse=True)), Segment(f" {gained}  ")],
        [Segment("--", Style(color=DIED_COLOUR)), Segment(f" {lost}  ")],
        [Segment("██", Style(color=ALIVE_COLOUR)), Segment(" unchanged")],
    ]
    one_line = [segment for entry in key for segment in entry]
    print_lines(console, [one_line] if Segment.get_line_length(one_line) <= console.width else key)


def print_chart(console: Console, summary: Summary, most_rows: int = _CHART_ROWS) -> None:
    rows = min(max(console.height - 2 * _ROWS_FOR_TEXT, 2), most_rows)
    axis, bars = Style(color=BORDER_COLOUR), Style(color=ALIVE_COLOUR)
    lines = chart(summary, console.width, rows)
    print_lines(console, [[Segment(label, axis), Segment(line, bars)] for label, line in lines])


def print_gallery(console: Console, exhibits: list[tuple[str, str, Grid]]) -> None:
    """Small pictures, each beside its name and a line about it."""
    margin = min(
        max((len(text) for texts in exhibits for text in texts[:2]), default=0) + 2,
        console.width * 3 // 5,
    )
    for name, about, grid in exhibits:
        columns, rows = (
            console.width - margin,
            min(max(-(-grid.frame.height // 2), 2), _GALLERY_ROWS),
        )
        view = View(columns, rows, HALF_BLOCKS, x=columns // 2, y=rows // 2 * 2)
        texts = [name[: margin - 1], about[: margin - 1], *[""] * rows]
        lines = [
            [Segment(texts[row].ljust(margin), Style(bold=not row)), *line]
            for row, line in enumerate(draw(Scene(grid), view))
        ]
        print_lines(console, [*lines, []])


def _view_of(frame: Region, console: Console, signs: bool) -> View:
    """A terminal scrolls, so it is the width that sets the scale."""
    room = View(max(console.width - label_width(frame), 6), _MOST_LINES)
    view = room.fitted(frame)
    # A sign takes a whole character, so half blocks would merge the cells of a diff.
    return replace(room, is_narrow=True).fitted(frame) if signs and view.level > SQUARES else view


def _print(
    console: Console,
    scene: Scene,
    frame: Region,
    living: Region | None,
    shift: Location = _NO_SHIFT,
) -> None:
    view, shown = _view_of(frame, console, scene.signs), frame
    if living and (closer := _view_of(living, console, scene.signs)).level < view.level:
        view, shown = closer, living
    x, y, width, height = view.characters(shown)
    lines = draw(replace(scene, border=shown), view)[max(y - 1, 0) : y + height + 1]
    box = [list(Segment.divide(line, [max(x - 1, 0), x + width + 1]))[1] for line in lines]
    units = zip(shown.corner, shown.size, shift, view.unit_cells, view.unit_characters, strict=True)
    axes = (
        Axis(first + by, length, first // cells * cells + by, cells, characters)
        for first, length, by, cells, characters in units
    )
    print_lines(console, ruled(box, *axes))
    notices = []
    if shown != frame:
        notices.append(f"Cropped to what lives: {shown.size} at {shown.corner}.")
    if view.level > BRAILLE or (scene.signs and view.level > SQUARES):
        notices.append(f"Scaled to {view.scale}; a region shows more.")
    if notices:
        console.print(Text(" ".join(notices), "dim"))


def print_lines(console: Console, lines: list[Line]) -> None:
    segments = [segment for line in lines for segment in (*line, Segment.line())]
    if console.options.ascii_only:
        plain = (s.text.translate(_ASCII).encode("ascii", "replace").decode() for s in segments)
        segments = [
            s._replace(text=text.replace("?", "#")) for s, text in zip(segments, plain, strict=True)
        ]
    console.print(Segments(segments))
