"""Still drawings that fit the terminal's width: scaled, or cropped to what lives."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice, zip_longest
from typing import TYPE_CHECKING

from lifestore.display.console import (
    ALIVE,
    BORDER,
    BORN,
    DIED,
    PLAIN,
    Console,
    Line,
    Style,
    length,
    shortened,
    wrapped,
)
from lifestore.display.drawing import Scene, draw
from lifestore.display.rulers import Axis, label_width, ruled
from lifestore.display.view import BRAILLE, HALF_BLOCKS, SQUARES, View
from lifestore.engine import Grid, Location, Region
from lifestore.grid import Diff

if TYPE_CHECKING:
    from lifestore.queries.summary import Summary

_ROWS_FOR_TEXT, _ROWS_FOR_CAPTION, MOST_LINES = 4, 2, 202
_NO_SHIFT = Location(0, 0)
_CHART_ROWS, _GALLERY_ROWS = 14, 16
_NARROWEST = 6


def print_grid(
    console: Console,
    grid: Grid,
    region: Region | None,
    ages: Sequence[Grid] = (),
    most_lines: int = MOST_LINES,
) -> None:
    grid = grid.cropped(region) if region else grid
    living = None if region else grid.bounds
    _print_scene(
        console, Scene(grid, ages=ages), region or grid.frame, living, most_lines=most_lines
    )


def print_neighbourhood(console: Console, block: Grid, cell: Location) -> None:
    """A grid of 3x3 that stands for the cells around one, which is marked."""
    middle = Location(1, 1)
    shift = Location(cell.x - middle.x, cell.y - middle.y)
    _print_scene(console, Scene(block, cursor=middle), block.frame, shift=shift)
    mark, state = ("##", "alive") if middle in block else ("[]", "dead")
    console.print(f"{mark} is the cell, which was {state}.", "dim")


def print_if_it_fits(console: Console, grid: Grid) -> None:
    """All of a grid, if each cell can have a dot of its own on one screen with a caption."""
    view = View(console.width, console.height - _ROWS_FOR_CAPTION).fitted(grid.frame)
    if view.level <= BRAILLE:
        console.draw(_box(Scene(grid), view, grid.frame))


def print_diff(console: Console, diff: Diff, region: Region | None, gained: str, lost: str) -> None:
    """Draw a diff that has no cells outside the region. The key calls + `gained`, and - `lost`."""
    _print_scene(console, _scene(diff), region or diff.frame, None if region else diff.bounds)
    print_key(console, gained, lost)


def print_key(console: Console, gained: str, lost: str) -> None:
    key = [
        [("++", BORN._replace(reverse=True)), (f" {gained}  ", PLAIN)],
        [("--", DIED), (f" {lost}  ", PLAIN)],
        [("██", ALIVE), (" unchanged", PLAIN)],
    ]
    one_line = [part for entry in key for part in entry]
    console.draw([one_line] if length(one_line) <= console.width else key)


def print_strip(
    console: Console, frames: Iterable[tuple[int, Grid | Diff]], frame: Region, columns: int
) -> None:
    """Numbered generations side by side, so many to a row."""
    columns = max(min(columns, console.width // (_NARROWEST + 1)), 1)
    room, remaining, notice = (console.width + 1) // columns - 1, iter(frames), ""
    while row := list(islice(remaining, columns)):
        panels = []
        for number, subject in row:
            view = _view_of(frame, room, (scene := _scene(subject)).signs)
            box, notice = _box(scene, view, frame), _scale_notice(view, scene)
            title = f"gen {number:,}" if len(f"gen {number:,}") <= room else str(number)
            panels.append([[(shortened(title, room), Style(bold=True))], *box])
        console.draw(_side_by_side(panels))
    if notice:
        console.print(notice, "dim")


def _side_by_side(panels: list[list[Line]]) -> list[Line]:
    pitch = max(length(line) for panel in panels for line in panel) + 1
    lines: list[Line] = [[] for _ in panels[0]]
    for index, panel in enumerate(panels):
        for line, more in zip(lines, panel, strict=True):
            line += [(" " * (index * pitch - length(line)), PLAIN), *more]
    return lines


def print_chart(console: Console, summary: "Summary", most_rows: int = _CHART_ROWS) -> None:
    from lifestore.display.chart import chart

    rows = min(max(console.height - 2 * _ROWS_FOR_TEXT, 2), most_rows)
    lines = chart(summary, console.width, rows)
    console.draw([[(label, BORDER), (bars, ALIVE)] for label, bars in lines])


def print_gallery(console: Console, exhibits: list[tuple[str, str, Grid]]) -> None:
    """Small pictures, each beside its name and a line about it."""
    longest = max((len(text) for texts in exhibits for text in texts[:2]), default=0)
    margin = min(longest + 2, console.width * 3 // 5)
    for name, about, grid in exhibits:
        columns = console.width - margin
        rows = min(max(-(-grid.frame.height // 2), 2), _GALLERY_ROWS)
        view = View(columns, rows, HALF_BLOCKS, x=columns // 2, y=rows // 2 * 2)
        words: list[Line] = [
            [(shortened(line, margin - 1).ljust(margin), style)]
            for text, style in ((name, Style(bold=True)), (about, PLAIN))
            for line in wrapped(text, margin - 1)
        ]
        pairs = zip_longest(words, draw(Scene(grid), view))
        lines = [(left or [(" " * margin, PLAIN)]) + (right or []) for left, right in pairs]
        console.draw([*lines, []])


def _scene(subject: Grid | Diff) -> Scene:
    if isinstance(subject, Diff):
        return Scene(subject.later, subject.earlier, signs=True)
    return Scene(subject)


def _view_of(frame: Region, columns: int, signs: bool, most_lines: int = MOST_LINES) -> View:
    """A terminal scrolls, so it is the width that sets the scale."""
    room = View(max(columns, _NARROWEST), most_lines)
    view = room.fitted(frame)
    # A sign takes a whole character, so half blocks would merge the cells of a diff.
    return replace(room, is_narrow=True).fitted(frame) if signs and view.level > SQUARES else view


def _box(scene: Scene, view: View, frame: Region) -> list[Line]:
    """The cells of a frame, with a border."""
    return draw(replace(scene, border=frame), view, view.characters(frame).grown(1))


def _scale_notice(view: View, scene: Scene) -> str:
    is_merged = view.level > (SQUARES if scene.signs else BRAILLE)
    return f"Scaled to {view.scale}; a region shows more." if is_merged else ""


def _print_scene(
    console: Console,
    scene: Scene,
    frame: Region,
    living: Region | None = None,
    shift: Location = _NO_SHIFT,
    most_lines: int = MOST_LINES,
) -> None:
    """The whole frame if a cell can have a column, and else what lives, if that shows more."""

    def view_of(region: Region) -> View:
        return _view_of(region, console.width - label_width(region), scene.signs, most_lines)

    view, shown, notice = view_of(frame), frame, ""
    is_small = view.level > (SQUARES if scene.signs else HALF_BLOCKS)
    if living and is_small and view_of(living).level < view.level:
        view, shown = view_of(living), living
        notice = f"Cropped to what lives: {shown.size} at {shown.corner}."
    units = zip(shown.corner, shown.size, shift, view.unit_cells, view.unit_characters, strict=True)
    axes = (
        Axis(first + by, side, first // cells * cells + by, cells, characters)
        for first, side, by, cells, characters in units
    )
    console.draw(ruled(_box(scene, view, shown), *axes))
    if notice := f"{notice} {_scale_notice(view, scene)}".strip():
        console.print(notice, "dim")
