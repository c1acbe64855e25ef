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

from lifestore.display.drawing import Layers, draw
from lifestore.display.player.draft import Draft, on_the_plane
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
    """The cells, in one of three modes. `check_action` says which keys each mode takes.

    Usually the user just watches. While there is a `draft`, the board shows that drawing, and keys
    act on it. While there is a `pointer`, they move that, to choose an object whose story to tell.
    """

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
            "n": "step_first",
            "r": "rotate",
            "x": "flip('x')",
            "y": "flip('y')",
            "full_stop": "phase",
        }
    )

    class Moved(Message):
        """The view, the cursor or the drawing has changed."""

    class Refused(Message):
        """A paste preview could not land where it is."""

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
        self._before: Grid | None = None  # Set while births and deaths are highlighted.
        self._fitted: Region | None = region or grid.frame  # See `_fit`.
        self.ash_frame: Region | None = None  # A settled world's ash, without its ships.
        self._lines: list[Strip] = []
        self._dragged: Location | None = None  # The cell that a held mouse button is on.

    async def on_event(self, event: events.Event) -> None:
        try:
            await super().on_event(event)
        except LifeError as error:  # Resizes and the wheel come here, out of the player's sight.
            self._fail(error)

    def display_grid(self, grid: Grid, before: Grid | None) -> None:
        self.grid, self._before = grid, before
        living = self._living if self.following else None
        if living and not self.view.region.holds(living):
            self.view = self.view.fitted(living, nearest=self.view.level)
        self._redraw()

    @property
    def _living(self) -> Region | None:
        return self.ash_frame or self.grid.bounds

    def _redraw(self) -> None:
        border = self.grid.frame if self.grid.size else None
        layers = Layers(
            self.grid, self._before, signs=self.app.no_color, border=border, cursor=self.pointer
        )
        if draft := self.draft:
            drawn, preview = draft.grid, draft.paste_preview_cells
            # The preview is left out of the grid before, so that it looks as if it were being born.
            before = drawn - preview if draft.paste_preview else None
            layers = replace(layers, grid=drawn | preview, before=before, cursor=draft.cursor)
        self._lines = [
            Strip([Segment(text, rich_style(style)) for text, style in line], self.view.columns)
            for line in draw(layers, self.view)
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

    def _set_view(self, view: View) -> None:
        """Take a view that the user chose, which ends following and fitting."""
        x, y = on_the_plane(Location(view.x, view.y))
        self.view = replace(view, x=x, y=y)
        self.following = False
        self._fitted = None
        self._redraw()

    def action_zoom(self, levels: int) -> None:
        self._set_view(self.view.zoomed(levels))

    def action_pan(self, across: int, down: int) -> None:
        view = self.view
        dx, dy = (max(side // _PANS_A_SCREEN, 1) for side in view.region.size)
        self._set_view(replace(view, x=view.x + across * dx, y=view.y + down * dy))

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
        cell = Location(self.view.x, self.view.y)
        width, height = self.grid.frame.size
        return cell if self._is_in_world(cell) else Location(width // 2, height // 2)

    def point_at(self, cell: Location | None) -> None:
        """Show the pointer on a cell, or put it away."""
        self.pointer = cell
        if cell and not self.view.region.holds(Region(*cell, 1, 1)):
            self._set_view(replace(self.view, x=cell.x, y=cell.y))
        else:
            self._redraw()

    def look_closely_at(self, cell: Location) -> None:
        self.pointer = cell
        self._set_view(replace(self.view, level=min(self.view.level, SQUARES), x=cell.x, y=cell.y))

    # Drawing

    def start_drawing(self, cell: Location | None, may_step: bool) -> None:
        """Start at the middle of the view, or with the cell that was clicked."""
        self.draft = Draft(self.grid, Location(self.view.x, self.view.y), may_step)
        self._move_cursor(self.draft, cell or self.draft.cursor, presses=cell is not None)

    def stop_drawing(self) -> None:
        self.draft = self._dragged = None

    def hold(self, stamp: Stamp) -> None:
        if self.draft:
            self.draft.hold(stamp)
            self._move_cursor(self.draft, self.draft.cursor)

    def _move_cursor(self, draft: Draft, cell: Location, presses: bool = False) -> None:
        """Move the drawing cursor to a cell, bring that into view, and perhaps press there."""
        draft.move_to(cell)
        view = self.view
        x, y = draft.cursor
        # Single cells are drawn at full size, while a large paste preview may be seen from afar.
        if view.level > SQUARES and not draft.paste_preview:
            view = replace(view, level=SQUARES, x=x, y=y)
            presses = False  # From so far out, a click does not say which cell was meant.
        elif not view.region.holds(Region(x, y, 1, 1)):
            view = replace(view, x=x, y=y)
        self._set_view(view)
        if presses:
            self.action_press()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("rotate", "flip", "phase"):
            return bool(self.draft and self.draft.paste_preview)
        if action == "move":
            return bool(self.draft or self.pointer)
        if action in ("press", "undo", "step_first"):
            return self.draft is not None
        return True

    def action_move(self, across: int, down: int) -> None:
        cursor = self.draft.cursor if self.draft else self.pointer
        if cursor is None:
            return
        width, height = self.view.unit_cells
        cell = Location(cursor.x + across * width, cursor.y + down * height)
        if self.draft:
            self._move_cursor(self.draft, cell)
        elif self._is_in_world(cell):
            self.point_at(cell)

    def action_press(self) -> None:
        try:
            self._change_draft(Draft.press)
        except InputError as error:
            self.post_message(self.Refused(str(error)))

    def action_undo(self) -> None:
        self._change_draft(Draft.undo)

    def action_step_first(self) -> None:
        self._change_draft(Draft.toggle_step)

    def action_rotate(self) -> None:
        self._change_preview(lambda preview: preview.rotated(90))

    def action_flip(self, axis: str) -> None:
        self._change_preview(lambda preview: preview.flipped(axis))

    def action_phase(self) -> None:
        self._change_preview(Pattern.stepped)

    def drop_paste_preview(self) -> None:
        self._change_preview(lambda _preview: None)

    def _change_preview(self, change: Callable[[Pattern], Pattern | None]) -> None:
        if self.draft and self.draft.paste_preview:
            self.draft.paste_preview = change(self.draft.paste_preview)
            self._redraw()

    def _change_draft(self, change: Callable[[Draft], None]) -> None:
        if self.draft:
            change(self.draft)
            self._redraw()

    def _is_in_world(self, cell: Location) -> bool:
        if self.grid.size is None:
            return cell == on_the_plane(cell)
        return self.grid.frame.holds(Region(*cell, 1, 1))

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
            self._move_cursor(self.draft, cell, presses=True)
            return None
        return cell if self._drawable else None

    def mouse_moved(self, place: Offset, button: int) -> None:
        cell = self.view.cell_at(*place)
        draft, dragged = self.draft, self._dragged
        if not button:
            if draft and draft.paste_preview and cell != draft.cursor:
                self._change_draft(lambda draft: draft.move_to(cell))
            return
        if dragged is None or dragged == cell:
            return
        is_drawing_button = self._drawable and button == _LEFT_BUTTON
        if not is_drawing_button:  # Pan, so that the dragged cell is under the mouse again.
            dx, dy = dragged.x - cell.x, dragged.y - cell.y
            self._set_view(replace(self.view, x=self.view.x + dx, y=self.view.y + dy))
        elif draft and self.view.level <= SQUARES and self._is_in_world(cell):
            self._dragged = cell
            self._change_draft(lambda draft: draft.drag_to(cell))

    def end_drag(self) -> None:
        self._dragged = None
