"""A drawing in progress, which is not yet part of the world's history.

It is made of strokes, each of which can be undone. A pattern that is to be pasted first follows the
cursor as a paste preview, where it can be turned and flipped, and becomes a stroke when it lands.
"""

from dataclasses import replace
from typing import NamedTuple

from lifestore.engine import Location, Region, transforms
from lifestore.engine.grid import blank_like, torus_of
from lifestore.engine.limits import MAX_POSITION
from lifestore.formats.pattern import Pattern
from lifestore.formats.stamps import Stamp, cells_on
from lifestore.grid import Grid


def on_the_plane(cell: Location) -> Location:
    """The nearest cell within the limit on positions. A view from afar reaches past that."""
    return Location(*(min(max(at, -MAX_POSITION), MAX_POSITION) for at in cell))


class _Marks(NamedTuple):
    """All the cells that have been set and cleared so far."""

    alive: Grid
    dead: Grid


class Draft:
    """Strokes over a `canvas`, which is the generation on screen.

    If `steps` is set, the canvas is the generation after that one. The edit then takes the place
    of a step, so the rest of the world does not stand still for a generation.
    """

    def __init__(self, grid: Grid, cursor: Location, may_step: bool) -> None:
        self.cursor = cursor
        self.steps = False
        self.may_step = may_step
        self.paste_preview: Pattern | None = None
        self._start = self.canvas = grid
        self._history = [_Marks(blank_like(grid), blank_like(grid))]  # One more for each stroke.
        self._painting = True  # Whether the current stroke sets cells, or else clears them.

    @property
    def grid(self) -> Grid:
        alive, dead = self._history[-1]
        return (self.canvas | alive) - dead

    def toggle_step(self) -> None:
        self.steps = self.may_step and not self.steps
        self.canvas = self._start.step() if self.steps else self._start

    def move_to(self, cell: Location) -> None:
        if size := self.canvas.size:
            x, y = (min(max(at, 0), side - 1) for at, side in zip(cell, size, strict=True))
            cell = Location(x, y)
        self.cursor = on_the_plane(cell)

    def press(self) -> None:
        """Land the paste preview or, if there is none, begin a stroke by flipping a cell."""
        if self.paste_preview:
            cells = cells_on(Stamp(self.paste_preview, at=self.cursor), self.canvas)
            self._painting = True
        else:
            cells = blank_like(self.canvas).with_cells([self.cursor])
            self._painting = self.cursor not in self.grid
        self.paste_preview = None
        self._history.append(self._marked(cells))

    def drag_to(self, cell: Location) -> None:
        """Go on with the stroke, over any cells that a quick mouse has jumped."""
        x, y = self.cursor
        dx, dy = cell.x - x, cell.y - y
        steps = max(abs(dx), abs(dy), 1)
        line = [(x + round(dx * n / steps), y + round(dy * n / steps)) for n in range(1, steps + 1)]
        self._history[-1] = self._marked(blank_like(self.canvas).with_cells(line))
        self.cursor = cell

    def _marked(self, cells: Grid) -> _Marks:
        alive, dead = self._history[-1]
        if self._painting:
            return _Marks(alive | cells, dead - cells)
        return _Marks(alive - cells, dead | cells)

    def undo(self) -> None:
        if len(self._history) > 1:
            self._history.pop()

    def hold(self, stamp: Stamp) -> None:
        """Make a stamp the paste preview, once it is known to fit the world somewhere."""
        corner = replace(stamp, at=(0, 0))
        self.paste_preview = Pattern.of(Grid() | cells_on(corner, self.canvas))
        if stamp.at is not None:
            self.move_to(Location.of(stamp.at))

    @property
    def paste_preview_cells(self) -> Grid:
        """Where the paste preview would land, as far as that is inside the world."""
        world = self.canvas
        cells = self.paste_preview.place(at=self.cursor) if self.paste_preview else Grid()
        if torus_of(world):
            return transforms.wrapped(cells, world)
        return cells.cropped(Region(0, 0, *world.size)) if world.size else cells
