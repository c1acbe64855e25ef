"""Cells as characters, at any zoom. `show`, `diff` and the player all draw with this.

A drawing is two arrays with an element for each character on the screen. `glyphs` holds its code
point, and `styles` holds an index into `_STYLES`. The cells are drawn first, in the way that suits
the zoom. Signs, ages, the border and the cursor are then written over them. Last, each row is cut
into runs of one style.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestore.display.console import AGES, ALIVE, BORDER, BORN, DIED, Line, Style
from lifestore.display.view import BRAILLE, FARTHEST, HALF_BLOCKS, SHADES, SQUARES, View
from lifestore.engine import Edges, Grid, Location, Region, arrays
from lifestore.engine.grid import surface_of
from lifestore.engine.surfaces import Surface

# The states of a cell.
_DEAD, _ALIVE, _BORN, _DIED = range(4)
# Indexed by (alive now) + 2 * (alive before).
_CHANGES = np.array([_DEAD, _BORN, _DIED, _ALIVE])
# Indexed by state. Cells are drawn in the foreground, so that they still show under NO_COLOR.
_COLOURS = [style.colour for style in (BORDER, ALIVE, BORN, DIED)]
_BACKGROUNDS = [None, *_COLOURS[1:]]

# There is a style for each state on each background. `_style_of` finds it.
_STATE_STYLES = [Style(colour, background) for colour in _COLOURS for background in _BACKGROUNDS]
_STYLES = [*_STATE_STYLES, BORN._replace(reverse=True), Style(208, bold=True, reverse=True), *AGES]
_BORN_SIGN, _CURSOR, _OLDEST = range(len(_STATE_STYLES), len(_STATE_STYLES) + 3)
_BORDER = 0  # The style of a dead cell.

# A braille character is the blank one plus a bit for each dot. These are in reading order.
_BLANK_BRAILLE = 0x2800
_BRAILLE_DOTS = np.array([1, 8, 2, 16, 4, 32, 64, 128], np.uint32)
# A character gets the next darker shade when its share of live cells is above each of these.
# The second is low enough to tell a metapixel that is on from one that is off.
_SHADE_GLYPHS = " ·░▒▓█"
_DENSITIES = 0, 0.01, 0.2, 0.45, 0.8

# Along each axis a character is before the box, on its edge, inside, on its far edge, or past it.
# The box is these glyphs, by those five zones. Inside it, the zero leaves the cells as they are.
_BOX = (
    "     ",
    " ╭─╮ ",
    " │\0│ ",
    " ╰─╯ ",
    "     ",
)

# For the top, the bottom, the left and the right. Edges with arrows of one kind are joined, so that
# those point the same way.
_ARROWS = {
    Edges.WRAP: "▶▶▽▽",
    Edges.CYLINDER: "──▽▽",
    Edges.KLEIN: "▶◀▽▽",
    Edges.CROSS: "▶◀▽△",
    Edges.SPHERE: "▶▷▼▽",
}
_SIDEWAYS_KLEIN = "▶▶▽△"

# The plane holds every position that a cell can have, in a whole number of characters at any zoom.
_REACH = 1 << FARTHEST
_PLANE = Region(-_REACH, -_REACH, 2 * _REACH, 2 * _REACH)

Array = NDArray[Any]


def _codes(glyphs: str) -> Array:
    return np.array([ord(glyph) for glyph in glyphs], np.uint32)


def _style_of(state: Array | int, background: Array | int = _DEAD) -> Any:
    """The index in `_STYLES` for the colour of one state on that of another."""
    return state * len(_BACKGROUNDS) + background


@dataclass(frozen=True)
class Layers:
    """A grid, and what is drawn over it.

    With `before`, births and deaths stand out, and with `signs`, as + and -.
    `ages` are the grid's cells of each age, oldest first. Cells of no age are then grey.
    """

    grid: Grid
    before: Grid | None = None
    signs: bool = False
    border: Region | None = None
    cursor: Location | None = None
    ages: Sequence[Grid] = ()


def draw(layers: Layers, view: View, part: Region | None = None) -> list[Line]:
    """A line of exactly `view.columns` characters for each row of the view, or a part of those."""
    glyphs = np.full((view.rows, view.columns), ord(" "), np.uint32)
    styles = np.full(glyphs.shape, _style_of(_ALIVE), np.uint8)
    _add_cells(glyphs, styles, layers, view)
    if layers.signs and layers.before and view.level > SQUARES:
        _add_signs(glyphs, styles, layers.before, layers.grid, view)
    if layers.ages:
        _add_ages(styles, layers.ages, view)
    if layers.border:
        _add_border(glyphs, styles, view.characters(layers.border))
    if layers.border and layers.grid.size and layers.border == layers.grid.frame:
        _add_arrows(glyphs, surface_of(layers.grid), layers.border, view)
    if layers.cursor:
        _add_cursor(glyphs, styles, layers.cursor, layers.grid, view)
    if part:
        rows = slice(max(part.y, 0), part.y + part.height)
        columns = slice(max(part.x, 0), part.x + part.width)
        glyphs, styles = glyphs[rows, columns], styles[rows, columns]
    return [_line(*row) for row in zip(glyphs, styles, strict=True)]


def _add_cells(glyphs: Array, styles: Array, layers: Layers, view: View) -> None:
    if view.level <= SQUARES:
        cell_glyphs, cell_styles = _squares(layers, view)
    elif view.level == HALF_BLOCKS:
        cell_glyphs, cell_styles = _half_blocks(layers, view)
    else:
        cell_glyphs, cell_styles = _dots(layers, view)
    # Whole units may leave some of the window over, or overflow a tiny one.
    rows, columns = cell_glyphs.shape
    both = np.s_[: min(rows, view.rows), : min(columns, view.columns)]
    glyphs[both] = cell_glyphs[both]
    styles[both] = cell_styles[both]


def _counts(grid: Grid, region: Region, scale: int = 1) -> Array:
    """As `arrays.counts`, for a view that may reach past the end of the plane."""
    if _PLANE.holds(region):
        return arrays.counts(grid, region, scale)
    # How far it sticks out before and after the plane, down and then across.
    outside = [
        (max(-_REACH - start, 0), max(start + length - _REACH, 0))
        for start, length in [(region.y, region.height), (region.x, region.width)]
    ]
    (above, below), (left, right) = outside
    width, height = region.width - left - right, region.height - above - below
    inside = arrays.counts(grid, Region(region.x + left, region.y + above, width, height), scale)
    return np.pad(inside, [(before // scale, after // scale) for before, after in outside])


def _states(layers: Layers, view: View) -> Array:
    """The state of each cell in the view."""
    now = _counts(layers.grid, view.region)
    if layers.before is None:
        return now
    states: Array = _CHANGES[now + 2 * _counts(layers.before, view.region)]
    return states


def _squares(layers: Layers, view: View) -> tuple[Array, Array]:
    """One or more whole characters for each cell, with a dot in the middle of a dead one."""
    states = _states(layers, view)
    columns, rows = view.unit_characters
    enlarged = states.repeat(rows, axis=0).repeat(columns, axis=1)
    glyphs = _codes(" █+-" if layers.signs else " ██░")[enlarged]
    middles = glyphs[rows // 2 :: rows, (columns - 1) // 2 :: columns]
    middles[states == _DEAD] = ord("·")
    styles = _style_of(enlarged)
    if layers.signs:
        styles[enlarged == _BORN] = _BORN_SIGN
    return glyphs, styles


def _half_blocks(layers: Layers, view: View) -> tuple[Array, Array]:
    """Two cells to a character. If their colours differ, the lower one is the background."""
    states = _states(layers, view)
    upper, lower = states[::2], states[1::2]
    has_upper, has_lower = upper != _DEAD, lower != _DEAD
    two_colours = has_upper & has_lower & (upper != lower)
    glyphs = _codes(" ▀▄█")[has_upper + 2 * (has_lower & ~two_colours)]
    # A blank counts as alive, so that it does not cut a run of live cells' style in two.
    only_state = np.maximum(np.maximum(upper, lower), _ALIVE)
    return glyphs, np.where(two_colours, _style_of(upper, lower), _style_of(only_state))


def _dots(layers: Layers, view: View) -> tuple[Array, Array]:
    """Braille, with a cell or a small block to a dot, and farther out, shades of density."""
    if view.level >= SHADES:
        density = _per_character(layers.grid, view) / np.prod(view.unit_cells, dtype=float)
        glyphs = _codes(_SHADE_GLYPHS)[np.searchsorted(_DENSITIES, density)]
    else:
        dots = _lit_dots(layers.grid, view) @ _BRAILLE_DOTS
        glyphs = np.where(dots, _BLANK_BRAILLE + dots, ord(" "))
    states = np.full(glyphs.shape, _ALIVE)
    if layers.before:
        change = _per_character(layers.grid, view) - _per_character(layers.before, view)
        states[change > 0] = _BORN
        states[change < 0] = _DIED
    return glyphs, _style_of(states)


def _lit_dots(grid: Grid, view: View) -> Array:
    """Which of its eight dots each character shows, as an array of [row, column, dot].

    A dot stands for a square block of cells. In a crowd every block has a live cell, and to light
    them all would show nothing. So a character lights only its fullest blocks: half of them if
    half of its cells live. It may always light a few, so that small objects keep their shape.
    """
    block = 1 << (view.level - BRAILLE)
    counts = _counts(grid, view.region, block).astype(np.int32)
    # Bring together the four rows of two blocks that make up each character.
    rows, columns = counts.shape[0] // 4, counts.shape[1] // 2
    counts = counts.reshape(rows, 4, columns, 2).swapaxes(1, 2).reshape(rows, columns, 8)
    lit: Array = counts > 0
    if block > 1:
        in_proportion = np.rint(counts.sum(axis=2, keepdims=True) / block**2)
        a_few = SHADES - view.level  # From three down to one, as the view moves out.
        rank = (-counts).argsort(axis=2).argsort(axis=2)  # The fullest block has rank 0.
        lit &= rank < np.maximum(in_proportion, a_few)
    return lit


def _per_character(grid: Grid, view: View) -> Array:
    """The live cells in each character of a zoomed-out view, where it covers two square blocks."""
    counts = _counts(grid, view.region, view.unit_cells[0]).astype(float)
    both: Array = counts[::2] + counts[1::2]
    return both


def _add_signs(glyphs: Array, styles: Array, before: Grid, after: Grid, view: View) -> None:
    """Mark each character of a zoomed-out view that holds births, deaths or both."""
    born, died = after - before, before - after
    changes = (_per_character(born, view) > 0) + 2 * (_per_character(died, view) > 0)
    changes = changes[: view.rows, : view.columns]
    changed = changes > 0
    glyphs[changed] = _codes(" +-±")[changes[changed]]
    styles[changed] = _style_of(_CHANGES[changes[changed]])


def _add_ages(styles: Array, ages: Sequence[Grid], view: View) -> None:
    """A character that shows cells of several ages has the colour of the youngest."""
    styles[:] = _BORDER
    for style, cells in enumerate(ages, _OLDEST):
        if view.level > SQUARES:
            counts = _per_character(cells, view)
        else:
            columns, rows = view.unit_characters
            counts = _counts(cells, view.region).repeat(rows, 0).repeat(columns, 1)
        styles[np.nonzero(counts[: view.rows, : view.columns])] = style


def _add_border(glyphs: Array, styles: Array, inside: Region) -> None:
    """Draw a box around some characters, and blank what lies beyond it."""

    def zones(count: int, start: int, length: int) -> Array:
        return np.searchsorted(
            [start - 1, start, start + length, start + length + 1], np.arange(count), "right"
        )

    down = zones(len(glyphs), inside.y, inside.height)
    across = zones(glyphs.shape[1], inside.x, inside.width)
    by_zone = _codes("".join(_BOX)).reshape(5, 5)
    box = by_zone[down[:, None], across]
    covered = box != 0
    glyphs[covered] = box[covered]
    styles[covered] = _BORDER


def _add_arrows(glyphs: Array, surface: Surface, world: Region, view: View) -> None:
    """Show on a world's border how its edges join, unless they are plain."""
    if surface.is_plain:
        return
    arrows = _SIDEWAYS_KLEIN if surface.is_sideways and surface.edges is Edges.KLEIN else None
    box, x, y = view.characters(world), world.width // 2, world.height // 2
    # What leaves by the middle of the bottom or the right comes back at the `shifted` place.
    shift = surface.shift if surface.edges is Edges.WRAP else 0
    dx, dy = (0, shift) if surface.is_sideways else (shift, 0)
    middle = view.characters(Region(x, y, 1, 1))
    shifted = view.characters(Region((x + dx) % world.width, (y + dy) % world.height, 1, 1))
    places = (
        *((box.y - 1, shifted.x), (box.y + box.height, middle.x)),
        *((shifted.y, box.x - 1), (middle.y, box.x + box.width)),
    )
    for (row, column), arrow in zip(places, arrows or _ARROWS[surface.edges], strict=True):
        if 0 <= row < view.rows and 0 <= column < view.columns:
            glyphs[row, column] = ord(arrow)


def _add_cursor(glyphs: Array, styles: Array, cursor: Location, grid: Grid, view: View) -> None:
    cell = Region(*cursor, 1, 1)
    if not view.region.holds(cell):
        return
    x, y, width, height = view.characters(cell)
    left, right = _codes("##" if cursor in grid else "[]")
    glyphs[y : y + height, x : x + width] = left
    glyphs[y : y + height, x + width // 2 : x + width] = right
    styles[y : y + height, x : x + width] = _CURSOR


def _line(glyphs: Array, styles: Array) -> Line:
    """One row, as runs of characters that have the same style."""
    text = glyphs.astype("<u4").tobytes().decode("utf-32-le")
    style_changes = np.flatnonzero(styles[1:] != styles[:-1]) + 1
    cuts = [0, *style_changes.tolist(), len(text)]
    indices = styles.tolist()
    return [(text[start:stop], _STYLES[indices[start]]) for start, stop in pairwise(cuts)]
