"""The grid on screen: panning, zooming, following, and drawing on it."""

from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar

from rich.style import Style
from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from lifestore.display.drawing import Scene, draw
from lifestore.display.view import NEAREST, SQUARES, View
from lifestore.engine import Grid, Location, Region
from lifestore.errors import LifeError
from lifestore.formats.pattern import Pattern

_PANS_A_SCREEN = 8


def _line(start: Location, end: Location) -> list[Location]:
    """The cells that a quick mouse has jumped over."""
    dx, dy = end.x - start.x, end.y - start.y
    steps = max(abs(dx), abs(dy), 1)
    return [
        Location(start.x + round(dx * n / steps), start.y + round(dy * n / steps))
        for n in range(1, steps + 1)
    ]


class Board(Widget, can_focus=True):
    """While there is a `cursor`, the board shows a drawing in progress, and keys act on that."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("plus,equals_sign", "zoom(-1)"),
        Binding("minus", "zoom(1)"),
        Binding("a,h,shift+left", "pan(-1, 0)"),
        Binding("d,l,shift+right", "pan(1, 0)"),
        Binding("w,k,shift+up", "pan(0, -1)"),
        Binding("s,j,shift+down", "pan(0, 1)"),
        Binding("f", "fit"),
        Binding("c", "follow"),
        Binding("left", "move(-1, 0)"),
        Binding("right", "move(1, 0)"),
        Binding("up", "move(0, -1)"),
        Binding("down", "move(0, 1)"),
        Binding("space", "flip"),
    ]

    class Moved(Message):
        """The view, the cursor or the drawing has changed."""

    class Pressed(Message):
        """A click that asks to start drawing."""

        def __init__(self, cell: Location) -> None:
            super().__init__()
            self.cell = cell

    def __init__(
        self, grid: Grid, region: Region | None, drawable: bool, fail: Callable[[LifeError], None]
    ) -> None:
        super().__init__()
        self.grid, self._drawable, self._fail = grid, drawable, fail
        self.view = View(1, 1)
        self.following = grid.size is None and region is None
        self.cursor: Location | None = None
        self._before: Grid | None = None
        self._fitted: Region | None = region or grid.frame
        self.focus_frame: Region | None = None  # A settled world's ash, without its ships.
        self._lines: list[Strip] = []
        self._dragged: Location | None = None
        self._painting = True

    async def on_event(self, event: events.Event) -> None:
        try:
            await super().on_event(event)
        except LifeError as error:  # The mouse is handled here, out of the player's sight.
            self._fail(error)

    def display_grid(self, grid: Grid, before: Grid | None) -> None:
        self.grid, self._before = grid, before
        if self.following and self._living and not self.view.region.holds(self._living):
            self.view = self.view.fitted(self._living, nearest=self.view.level)
        self._redraw()

    @property
    def _living(self) -> Region | None:
        return self.focus_frame or self.grid.bounds

    def _redraw(self) -> None:
        border = self.grid.frame if self.grid.size else None
        scene = Scene(self.grid, self._before, self.app.no_color, border, self.cursor)
        self._lines = [Strip(line, self.view.columns) for line in draw(scene, self.view)]
        self.refresh()
        self.post_message(self.Moved())

    def render_line(self, y: int) -> Strip:
        return self._lines[y] if y < len(self._lines) else Strip.blank(self.size.width, Style())

    # The view

    def on_resize(self) -> None:
        self.view = replace(
            self.view, columns=max(self.size.width, 1), rows=max(self.size.height, 1)
        )
        if self.following:
            self._fitted = self.focus_frame or self.grid.frame
        if self._fitted:
            self._fit(self._fitted)
        self._redraw()

    def _fit(self, region: Region) -> None:
        """Fit a region, and go on fitting it at each resize until the user looks elsewhere."""
        self._fitted = region
        self.view = self.view.fitted(region, NEAREST if self.grid.size else SQUARES)

    def _look(self, view: View) -> None:
        self.view, self.following, self._fitted = view, False, None
        self._redraw()

    def action_zoom(self, levels: int) -> None:
        self._look(self.view.zoomed(levels))

    def action_pan(self, across: int, down: int) -> None:
        view = self.view
        dx, dy = (max(side // _PANS_A_SCREEN, 1) for side in view.region.size)
        self._look(replace(view, x=view.x + across * dx, y=view.y + down * dy))

    def action_fit(self) -> None:
        """Fit what lives. A second press fits the whole world, or all of its ships."""
        living = self._living
        self._fit(living if living and living != self._fitted else self.grid.frame)
        self._redraw()

    def action_follow(self) -> None:
        self.following = not self.following
        if self.following:
            self._fit(self._living or self.grid.frame)
        self._redraw()

    def on_mouse_scroll_up(self) -> None:
        self.action_zoom(-1)

    def on_mouse_scroll_down(self) -> None:
        self.action_zoom(1)

    # Drawing

    def start_drawing(self, cell: Location | None) -> None:
        """Start at the middle of the view, or with the cell that was clicked."""
        self._before, could_aim = None, self.view.level <= SQUARES
        self._place_cursor(cell or Location(self.view.x, self.view.y))
        if cell and could_aim:
            self.action_flip()

    def stop_drawing(self) -> None:
        self.cursor = self._dragged = None

    def stamp(self, pattern: Pattern) -> None:
        cells = pattern.place(
            self.grid.size, edges=self.grid.edges, rule=self.grid.rule, at=self.cursor
        )
        self.display_grid(self.grid.with_cells(alive=cells), None)

    def _place_cursor(self, cell: Location) -> None:
        if size := self.grid.size:
            cell = Location(
                min(max(cell.x, 0), size.width - 1), min(max(cell.y, 0), size.height - 1)
            )
        self.cursor, view = cell, self.view
        if view.level > SQUARES or not view.region.holds(Region(*cell, 1, 1)):
            view = replace(view, level=min(view.level, SQUARES), x=cell.x, y=cell.y)
        self._look(view)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.cursor is not None or action not in ("move", "flip")

    def action_move(self, across: int, down: int) -> None:
        if self.cursor:
            self._place_cursor(Location(self.cursor.x + across, self.cursor.y + down))

    def action_flip(self) -> None:
        if self.cursor:
            self._painting = self.cursor not in self.grid
            self._paint([self.cursor])

    def _paint(self, cells: list[Location]) -> None:
        alive, dead = (cells, []) if self._painting else ([], cells)
        self.display_grid(self.grid.with_cells(alive, dead), None)

    def _is_in_world(self, cell: Location) -> bool:
        return self.grid.size is None or self.grid.frame.holds(Region(*cell, 1, 1))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._dragged = cell = self.view.cell_at(event.x, event.y)
        if not (self._drawable and event.button == 1 and self._is_in_world(cell)):
            return
        if self.cursor:
            self.start_drawing(cell)
        else:
            self.post_message(self.Pressed(cell))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        cell = self.view.cell_at(event.x, event.y)
        if not event.button or self._dragged in (None, cell):
            return
        if not (self._drawable and event.button == 1):
            x, y = self._dragged or cell
            self._look(replace(self.view, x=self.view.x + x - cell.x, y=self.view.y + y - cell.y))
        elif self.cursor and self.view.level <= SQUARES and self._is_in_world(cell):
            stroke = _line(self.cursor, cell)
            self.cursor = self._dragged = cell
            self._paint(stroke)
