"""Still drawings that fit the terminal's width: scaled, or cropped to what lives."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice, zip_longest

from lifestore.display.console import (
    ALIVE,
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
from lifestore.display.drawing import Layers, draw
from lifestore.display.rulers import Axis, ruled
from lifestore.display.view import BRAILLE, HALF_BLOCKS, SQUARES, View
from lifestore.engine import Grid, Location, Region
from lifestore.engine.grid import surface_of
from lifestore.grid import Diff, diff_bounds, diff_frame

# The tallest drawing: 200 rows and a border. A taller frame is scaled down.
MOST_LINES = 202
# The rows of the screen that are left free for the text below a preview.
_ROWS_FOR_CAPTION = 2
_GALLERY_ROWS = 16
# The fewest columns that a drawing gets, with its border.
_NARROWEST = 6
_NO_SHIFT = Location(0, 0)


def print_grid(
    console: Console,
    grid: Grid,
    region: Region | None,
    ages: Sequence[Grid] = (),
    most_lines: int = MOST_LINES,
) -> None:
    """Draw a region, or by default the whole grid. `Layers` says what `ages` are."""
    grid = grid.cropped(region) if region else grid
    living = None if region else grid.bounds
    _print_with_rulers(
        console, Layers(grid, ages=ages), region or grid.frame, living, most_lines=most_lines
    )


def print_neighbourhood(console: Console, block: Grid, cell: Location) -> None:
    """Draw the 3x3 block around a cell, with the cell marked and its true position labelled."""
    middle = Location(1, 1)
    shift = Location(cell.x - middle.x, cell.y - middle.y)
    _print_with_rulers(console, Layers(block, cursor=middle), block.frame, shift=shift)
    mark, state = ("##", "alive") if middle in block else ("[]", "dead")
    console.print(f"{mark} is the cell, which was {state}.", "dim")


def print_if_it_fits(console: Console, grid: Grid) -> None:
    """Draw a grid, but only if it fits on one screen with at least a dot for each cell."""
    layers, frame, rows = Layers(grid), grid.frame, console.height - _ROWS_FOR_CAPTION
    if grid.size:
        view = View(console.width, rows).fitted(frame)
    else:
        view = _view_beside_ruler(frame, console.width, signs=False, most_lines=rows - 1)
    if view.level <= BRAILLE:
        console.draw(_panel(layers, view, frame))
        _print_joins(console, grid)


def _print_joins(console: Console, grid: Grid) -> None:
    surface = surface_of(grid)
    if joins := surface.joins_in_words:
        console.print(f"On a {surface.name}. {joins}", "dim")


def print_diff(console: Console, diff: Diff, region: Region | None, gained: str, lost: str) -> None:
    """Draw a diff that has no cells outside the region. The key calls + `gained`, and - `lost`."""
    _print_with_rulers(
        console, _layers_of(diff), region or diff_frame(diff), None if region else diff_bounds(diff)
    )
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
    """Numbered generations side by side, so many to a row. They share one ruler on the left."""
    remaining = iter(frames)
    columns = max(min(columns, console.width // (_NARROWEST + 1)), 1)
    notice = ""
    while row := list(islice(remaining, columns)):
        panels: list[list[Line]] = []
        for number, subject in row:
            layers = _layers_of(subject)
            ruler = 0 if layers.grid.size else _left_ruler_width(frame)
            room = (console.width - ruler + 1) // columns - 1  # A space goes between two panels.
            view = _view_of(frame, room, layers.signs)
            notice = _scale_notice(view, layers)
            lines = _panel(layers, view, frame, has_left_ruler=not panels)
            panels.append([_panel_title(number, room), *lines])
        console.draw(_side_by_side(panels))
    if notice:
        console.print(notice, "dim")


def _panel(layers: Layers, view: View, frame: Region, has_left_ruler: bool = True) -> list[Line]:
    """A small drawing. On the open plane it has rulers, since nothing else shows where it is."""
    box = _box(layers, view, frame)
    if layers.grid.size:
        return box
    across, down = _axes(frame, view, _NO_SHIFT)
    return ruled(box, across, down if has_left_ruler else None)


def _left_ruler_width(frame: Region) -> int:
    """The most that it takes at any scale."""
    return max(len(str(frame.y)), len(str(frame.y + frame.height - 1))) + 1


def _panel_title(number: int, room: int) -> Line:
    title = f"gen {number:,}"
    if len(title) > room:
        title = shortened(str(number), room)
    return [(title, Style(bold=True))]


def _side_by_side(panels: list[list[Line]]) -> list[Line]:
    lines: list[Line] = [[] for _ in panels[0]]
    start = 0
    for panel in panels:
        for line, more in zip(lines, panel, strict=True):
            line += [(" " * (start - length(line)), PLAIN), *more]
        start += max(map(length, panel)) + 1
    return lines


def print_gallery(console: Console, exhibits: list[tuple[str, str, Grid]]) -> None:
    """Small pictures, each beside its name and a line about it."""
    longest = max((max(len(name), len(about)) for name, about, _ in exhibits), default=0)
    margin = min(longest + 2, console.width * 3 // 5)
    blank: Line = [(" " * margin, PLAIN)]
    for name, about, grid in exhibits:
        words = _text_column(name, Style(bold=True), margin) + _text_column(about, PLAIN, margin)
        picture = _small_picture(grid, console.width - margin)
        lines = [(left or blank) + (right or []) for left, right in zip_longest(words, picture)]
        console.draw([*lines, []])


def _text_column(text: str, style: Style, width: int) -> list[Line]:
    """Lines of exactly this width, which each end in at least one space."""
    return [[(shortened(line, width - 1).ljust(width), style)] for line in wrapped(text, width - 1)]


def _small_picture(grid: Grid, columns: int) -> list[Line]:
    """Half blocks, which put two cells in a row, with the cell 0,0 at the top left."""
    rows_needed = (grid.frame.height + 1) // 2
    rows = min(max(rows_needed, 2), _GALLERY_ROWS)
    view = View(columns, rows, HALF_BLOCKS, x=columns // 2, y=rows // 2 * 2)
    return draw(Layers(grid), view)


def _layers_of(subject: Grid | Diff) -> Layers:
    if isinstance(subject, Diff):
        born, died, unchanged = subject
        return Layers(born | unchanged, died | unchanged, signs=True)
    return Layers(subject)


def _view_of(frame: Region, columns: int, signs: bool, most_lines: int = MOST_LINES) -> View:
    """A terminal scrolls, so it is the width that sets the scale."""
    room = View(max(columns, _NARROWEST), most_lines)
    view = room.fitted(frame)
    # A sign takes a whole character, so half blocks would merge the cells of a diff.
    if signs and view.level > SQUARES:
        return replace(room, is_narrow=True).fitted(frame)
    return view


def _view_beside_ruler(frame: Region, columns: int, signs: bool, most_lines: int) -> View:
    """The labels on the left take room from the view, and depend on its scale."""
    margin = 0
    while True:
        view = _view_of(frame, columns - margin, signs, most_lines)
        _, down = _axes(frame, view, _NO_SHIFT)
        if down.label_width <= margin:
            return view
        margin = down.label_width


def _box(layers: Layers, view: View, frame: Region) -> list[Line]:
    """The cells of a frame, with a border."""
    return draw(replace(layers, border=frame), view, view.characters(frame).grown(1))


def _scale_notice(view: View, layers: Layers) -> str:
    is_merged = view.level > (SQUARES if layers.signs else BRAILLE)
    return f"Scaled to {view.scale}; a region shows more." if is_merged else ""


def _print_with_rulers(
    console: Console,
    layers: Layers,
    frame: Region,
    living: Region | None = None,
    shift: Location = _NO_SHIFT,
    most_lines: int = MOST_LINES,
) -> None:
    """Draw a frame with its rulers. `shift` is added to the positions that they show.

    If the frame is too wide for each cell to have a column, only the `living` part is drawn,
    provided that this gives a nearer view.
    """

    def view_of(region: Region) -> View:
        return _view_beside_ruler(region, console.width, layers.signs, most_lines)

    view, shown, notice = view_of(frame), frame, ""
    is_small = view.level > (SQUARES if layers.signs else HALF_BLOCKS)
    if living and is_small and view_of(living).level < view.level:
        view, shown = view_of(living), living
        notice = f"Cropped to what lives: {shown.size} at {shown.corner}."
    console.draw(ruled(_box(layers, view, shown), *_axes(shown, view, shift)))
    if notice := f"{notice} {_scale_notice(view, layers)}".strip():
        console.print(notice, "dim")
    _print_joins(console, layers.grid)


def _axes(shown: Region, view: View, shift: Location) -> tuple[Axis, Axis]:
    width, height = view.unit_cells
    columns, rows = view.unit_characters
    # Units begin at multiples of their size.
    left, top = shown.x // width * width, shown.y // height * height
    across = Axis(shown.x + shift.x, shown.width, left + shift.x, width, columns)
    down = Axis(shown.y + shift.y, shown.height, top + shift.y, height, rows)
    return across, down
