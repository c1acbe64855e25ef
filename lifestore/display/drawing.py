"""Cells as characters, at any zoom. `show`, `diff` and the player all draw with this."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestore.display.console import AGES, ALIVE, BORDER, BORN, DIED, Line, Style
from lifestore.display.view import BRAILLE, HALF_BLOCKS, SHADES, SQUARES, View
from lifestore.engine import Grid, Location, Region, arrays

_DEAD, _ALIVE, _BORN, _DIED = range(4)
_CHANGES = np.array([_DEAD, _BORN, _DIED, _ALIVE])  # By now + 2 * before.
# Cells are drawn in the foreground, so they stay visible when NO_COLOR takes the colours away.
_COLOURS = [style.colour for style in (BORDER, ALIVE, BORN, DIED)]
# Style 4 * a + b draws state a on a background of state b. Then come two special ones, and ages.
_STYLES = [
    *(Style(ink, paper) for ink in _COLOURS for paper in (None, *_COLOURS[1:])),
    BORN._replace(reverse=True),
    Style(208, bold=True, reverse=True),
    *AGES,
]
_BORDER, _BORN_SIGN, _CURSOR, _OLDEST = _DEAD, 16, 17, 18

_BRAILLE_DOTS = np.array([1, 8, 2, 16, 4, 32, 64, 128], np.uint32)  # In reading order.
_DENSITIES = 0, 0.02, 0.2, 0.45, 0.8

Array = NDArray[Any]


def _codes(glyphs: str) -> Array:
    return np.array([ord(glyph) for glyph in glyphs], np.uint32)


@dataclass(frozen=True)
class Scene:
    """What to draw. With `before`, births and deaths stand out, and with `signs`, as + and -.

    `ages` are its cells of each age, oldest first. Cells of no age are then grey.
    """

    grid: Grid
    before: Grid | None = None
    signs: bool = False
    border: Region | None = None
    cursor: Location | None = None
    ages: Sequence[Grid] = ()


def draw(scene: Scene, view: View, part: Region | None = None) -> list[Line]:
    """A line of exactly `view.columns` characters for each row of the view, or a part of those."""
    glyphs = np.full((view.rows, view.columns), ord(" "), np.uint32)
    styles = np.full(glyphs.shape, _ALIVE * 4, np.uint8)
    zoom = {SQUARES: _squares, HALF_BLOCKS: _half_blocks}.get(max(view.level, SQUARES), _dots)
    drawn, styled = (array[: view.rows, : view.columns] for array in zoom(scene, view))
    glyphs[: len(drawn), : drawn.shape[1]], styles[: len(drawn), : drawn.shape[1]] = drawn, styled
    if scene.signs and scene.before and view.level > SQUARES:
        _add_signs(glyphs, styles, scene.before, scene.grid, view)
    if scene.ages:
        _add_ages(styles, scene.ages, view)
    if scene.border:
        _add_border(glyphs, styles, view.characters(scene.border))
    if scene.cursor and view.region.holds(cell := Region(*scene.cursor, 1, 1)):
        x, y, width, height = view.characters(cell)
        left, right = _codes("##" if scene.cursor in scene.grid else "[]")
        glyphs[y : y + height, x : x + width] = left
        glyphs[y : y + height, x + width // 2 : x + width] = right
        styles[y : y + height, x : x + width] = _CURSOR
    if part:
        rows = slice(max(part.y, 0), part.y + part.height)
        columns = slice(max(part.x, 0), part.x + part.width)
        glyphs, styles = glyphs[rows, columns], styles[rows, columns]
    return [_line(*row) for row in zip(glyphs, styles, strict=True)]


def _states(scene: Scene, view: View) -> Array:
    now = arrays.counts(scene.grid, view.region)
    if scene.before is None:
        return now
    states: Array = _CHANGES[now + 2 * arrays.counts(scene.before, view.region)]
    return states


def _squares(scene: Scene, view: View) -> tuple[Array, Array]:
    states, (columns, rows) = _states(scene, view), view.unit_characters
    large = states.repeat(rows, axis=0).repeat(columns, axis=1)
    glyphs = _codes(" █+-" if scene.signs else " ██░")[large]
    glyphs[rows // 2 :: rows, (columns - 1) // 2 :: columns][states == _DEAD] = ord("·")
    return glyphs, np.where((large == _BORN) & scene.signs, _BORN_SIGN, large * 4)


def _half_blocks(scene: Scene, view: View) -> tuple[Array, Array]:
    states = _states(scene, view)
    upper, lower = states[::2], states[1::2]
    two_colours = (upper != lower) & (upper != _DEAD) & (lower != _DEAD)
    glyphs = _codes(" ▀▄█")[(upper != _DEAD) + 2 * ((lower != _DEAD) & ~two_colours)]
    styles = np.where(
        two_colours, upper * 4 + lower, np.maximum(np.maximum(upper, lower), _ALIVE) * 4
    )
    return glyphs, styles


def _dots(scene: Scene, view: View) -> tuple[Array, Array]:
    """Braille, with a cell or a small block to a dot, and farther out, shades of density."""
    if view.level >= SHADES:
        density = _per_character(scene.grid, view) / np.prod(view.unit_cells, dtype=float)
        glyphs = _codes(" ·░▒▓█")[np.searchsorted(_DENSITIES, density)]
    else:
        dots = _lit(scene.grid, view) @ _BRAILLE_DOTS
        glyphs = np.where(dots, 0x2800 + dots, ord(" "))
    states = np.full(glyphs.shape, _ALIVE)
    if scene.before:
        change = _per_character(scene.grid, view) - _per_character(scene.before, view)
        states[change > 0], states[change < 0] = _BORN, _DIED
    return glyphs, states * 4


def _lit(grid: Grid, view: View) -> Array:
    """Which of its eight dots each character shows.

    In a crowd every block has a live cell, so only the busiest get a dot: as large a share of them
    as is alive, or a few, so that small objects keep their shape.
    """
    block = 1 << view.level - BRAILLE
    counts = arrays.counts(grid, view.region, block).astype(np.int32)
    counts = counts.reshape(-1, 4, counts.shape[1] // 2, 2).swapaxes(1, 2)
    counts = counts.reshape(*counts.shape[:2], 8)
    wanted = np.maximum(np.rint(counts.sum(axis=2, keepdims=True) / block**2), SHADES - view.level)
    rank = (-counts).argsort(axis=2).argsort(axis=2) if block > 1 else 0
    lit: Array = (counts > 0) & (rank < wanted)
    return lit


def _per_character(grid: Grid, view: View) -> Array:
    counts = arrays.counts(grid, view.region, view.unit_cells[0]).astype(np.int64)
    return counts[::2] + counts[1::2]


def _add_signs(glyphs: Array, styles: Array, before: Grid, after: Grid, view: View) -> None:
    born, died = after - before, before - after
    changes = (_per_character(born, view) > 0) + 2 * (_per_character(died, view) > 0)
    changes = changes[: view.rows, : view.columns]
    changed = changes > 0
    glyphs[changed] = _codes(" +-±")[changes[changed]]
    styles[changed] = _CHANGES[changes[changed]] * 4


def _add_ages(styles: Array, ages: Sequence[Grid], view: View) -> None:
    """A character that shows several has the colour of the youngest."""
    styles[:] = _BORDER
    for style, cells in enumerate(ages, _OLDEST):
        if view.level > SQUARES:
            counts = _per_character(cells, view)
        else:
            columns, rows = view.unit_characters
            counts = arrays.counts(cells, view.region).repeat(rows, 0).repeat(columns, 1)
        styles[np.nonzero(counts[: view.rows, : view.columns])] = style


def _add_border(glyphs: Array, styles: Array, inside: Region) -> None:
    """Draw a box around some characters, and blank what lies beyond it."""

    def zones(count: int, start: int, length: int) -> Array:
        return np.searchsorted(
            [start - 1, start, start + length, start + length + 1], np.arange(count), "right"
        )

    down = zones(len(glyphs), inside.y, inside.height)
    across = zones(glyphs.shape[1], inside.x, inside.width)
    box = _codes("      ╭─╮  │\0│  ╰─╯      ").reshape(5, 5)[down[:, None], across]
    glyphs[box != 0], styles[box != 0] = box[box != 0], _BORDER


def _line(glyphs: Array, styles: Array) -> Line:
    text = glyphs.astype("<u4").tobytes().decode("utf-32-le")
    cuts = [0, *(np.flatnonzero(styles[1:] != styles[:-1]) + 1).tolist(), len(text)]
    kinds = styles.tolist()
    return [(text[start:stop], _STYLES[kinds[start]]) for start, stop in pairwise(cuts)]
