"""The grid on screen: panning, zooming, following, and drawing on it."""

from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import BindingType
from textual.geometry import Offset
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from lifestore.display.drawing import Scene, draw
from lifestore.display.player.draft import Draft
from lifestore.display.player.textual_adapters import in_order, rich_style
from lifestore.display.view import NEAREST, SQUARES, View
from lifestore.engine import Location, Region
from lifestore.errors import InputError, LifeError
from lifestore.formats.pattern import Pattern
from lifestore.formats.stamps import Stamp
from lifestore.grid import Grid

_PANS_A_SCREEN = 8
_LEFT_BUTTON = 1


class Board(Widget, can_focus=True):
    """While there is a `draft`, the board shows a drawing in progress, and keys act on that."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = in_order(
        {
            "plus,equals_sign": "zoom(-1)",
            "minus": "zoom(1)",
            "a,h,shift+left": "pan(-1, 0)",
            "d,l,shift+right": "pan(1, 0)",
            "w,k,shift+up": "pan(0, -1)",
            "s,j,shift+down": "pan(0, 1)",
            "f": "fit",
            "c": "follow",
            "left": "move(-1, 0)",
            "right": "move(1, 0)",
            "up": "move(0, -1)",
            "down": "move(0, 1)",
            "space": "press",
            "u,backspace": "undo",
            "n": "clock",
            "r": "rotate",
            "x": "flip('x')",
            "y": "flip('y')",
            "full_stop": "phase",
        }
    )

    class Moved(Message):
        """The view, the cursor or the drawing has changed."""

    class Refused(Message):
        def __init__(self, reason: str) -> None:
            super().__init__()
            self.reason = reason

    def __init__(
        self, grid: Grid, region: Region | None, drawable: bool, fail: Callable[[LifeError], None]
    ) -> None:
        super().__init__()
        self.grid, self._drawable, self._fail = grid, drawable, fail
        self.view = View(1, 1)
        self.following = grid.size is None and region is None
        self.draft: Draft | None = None
        self.pointer: Location | None = None  # A cursor that only chooses a cell.
        self._before: Grid | None = None
        self._fitted: Region | None = region or grid.frame
        self.ash_frame: Region | None = None  # A settled world's ash, without its ships.
        self._lines: list[Strip] = []
        self._dragged: Location | None = None

    async def on_event(self, event: events.Event) -> None:
        try:
            await super().on_event(event)
        except LifeError as error:  # Resizes and the wheel come here, out of the player's sight.
            self._fail(error)

    def display_grid(self, grid: Grid, before: Grid | None) -> None:
        self.grid, self._before = grid, before
        if self.following and self._living and not self.view.region.holds(self._living):
            self.view = self.view.fitted(self._living, nearest=self.view.level)
        self._redraw()

    @property
    def _living(self) -> Region | None:
        return self.ash_frame or self.grid.bounds

    def _redraw(self) -> None:
        border = self.grid.frame if self.grid.size else None
        scene = Scene(self.grid, self._before, self.app.no_color, border, self.pointer)
        if draft := self.draft:  # A ghost looks as if it were being born.
            drawn = draft.grid
            ghost = draft.paste_preview_cells
            before = drawn - ghost if draft.paste_preview else None
            scene = replace(scene, grid=drawn | ghost, before=before, cursor=draft.cursor)
        self._lines = [
            Strip([Segment(text, rich_style(style)) for text, style in line], self.view.columns)
            for line in draw(scene, self.view)
        ]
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
            self._fitted = self.ash_frame or self.grid.frame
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

    @property
    def middle(self) -> Location:
        """The cell in the middle of the view or, if that is outside the world, of the world."""
        cell, (_, _, width, height) = Location(self.view.x, self.view.y), self.grid.frame
        return cell if self._is_in_world(cell) else Location(width // 2, height // 2)

    def point_at(self, cell: Location | None) -> None:
        """Show the pointer on a cell, or put it away."""
        self.pointer = cell
        if cell and not self.view.region.holds(Region(*cell, 1, 1)):
            self._look(replace(self.view, x=cell.x, y=cell.y))
        else:
            self._redraw()

    def look_closely_at(self, cell: Location) -> None:
        self.pointer = cell
        self._look(replace(self.view, level=min(self.view.level, SQUARES), x=cell.x, y=cell.y))

    # Drawing

    def start_drawing(self, cell: Location | None, may_step: bool) -> None:
        """Start at the middle of the view, or with the cell that was clicked."""
        self.draft = Draft(self.grid, Location(self.view.x, self.view.y), may_step)
        self._aim(self.draft, cell or self.draft.cursor, presses=cell is not None)

    def stop_drawing(self) -> None:
        self.draft = self._dragged = None

    def hold(self, stamp: Stamp) -> None:
        if self.draft:
            self.draft.hold(stamp)
            self._aim(self.draft, self.draft.cursor)

    def _aim(self, draft: Draft, cell: Location, presses: bool = False) -> None:
        """Single cells are drawn at full size, while a large ghost may be seen from afar."""
        draft.move_to(cell)
        view, (x, y) = self.view, draft.cursor
        if view.level > SQUARES and not draft.paste_preview:
            view, presses = replace(view, level=SQUARES, x=x, y=y), False
        elif not view.region.holds(Region(x, y, 1, 1)):
            view = replace(view, x=x, y=y)
        self._look(view)
        if presses:
            self.action_press()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("rotate", "flip", "phase"):
            return bool(self.draft and self.draft.paste_preview)
        if action == "move" and self.pointer:
            return True
        return self.draft is not None or action not in ("move", "press", "undo", "clock")

    def action_move(self, across: int, down: int) -> None:
        if cursor := self.draft.cursor if self.draft else self.pointer:
            width, height = self.view.unit_cells
            cell = Location(cursor.x + across * width, cursor.y + down * height)
            if self.draft:
                self._aim(self.draft, cell)
            elif self._is_in_world(cell):
                self.point_at(cell)

    def action_press(self) -> None:
        try:
            self._change(Draft.press)
        except InputError as error:
            self.post_message(self.Refused(str(error)))

    def action_undo(self) -> None:
        self._change(Draft.undo)

    def action_clock(self) -> None:
        self._change(Draft.toggle_step)

    def action_rotate(self) -> None:
        self._reshape(lambda ghost: ghost.rotated(90))

    def action_flip(self, axis: str) -> None:
        self._reshape(lambda ghost: ghost.flipped(axis))

    def action_phase(self) -> None:
        self._reshape(Pattern.stepped)

    def drop_paste_preview(self) -> None:
        self._reshape(lambda _ghost: None)

    def _reshape(self, change: Callable[[Pattern], Pattern | None]) -> None:
        if self.draft and self.draft.paste_preview:
            self.draft.paste_preview = change(self.draft.paste_preview)
            self._redraw()

    def _change(self, change: Callable[[Draft], None]) -> None:
        if self.draft:
            change(self.draft)
            self._redraw()

    def _is_in_world(self, cell: Location) -> bool:
        return self.grid.size is None or self.grid.frame.holds(Region(*cell, 1, 1))

    # The mouse

    def mouse_pressed(self, place: Offset, button: int) -> Location | None:
        """Returns the cell if the player is to act on it: to tell its story, or start drawing."""
        self._dragged = cell = self.view.cell_at(*place)
        if button != _LEFT_BUTTON or not self._is_in_world(cell):
            return None
        if self.pointer:
            self.point_at(cell)
            return cell
        if self.draft:
            is_stroke = not self.draft.paste_preview and self.view.level <= SQUARES
            self._dragged = cell if is_stroke else None
            self._aim(self.draft, cell, presses=True)
            return None
        return cell if self._drawable else None

    def mouse_moved(self, place: Offset, button: int) -> None:
        cell, draft = self.view.cell_at(*place), self.draft
        if not button and draft and draft.paste_preview and cell != draft.cursor:
            self._change(lambda draft: draft.move_to(cell))
        if not button or self._dragged in (None, cell):
            return
        if not (self._drawable and button == _LEFT_BUTTON):
            x, y = self._dragged or cell
            self._look(replace(self.view, x=self.view.x + x - cell.x, y=self.view.y + y - cell.y))
        elif draft and self.view.level <= SQUARES and self._is_in_world(cell):
            self._dragged = cell
            self._change(lambda draft: draft.drag_to(cell))

    def end_drag(self) -> None:
        self._dragged = None
