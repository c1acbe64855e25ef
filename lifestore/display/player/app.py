"""The player: one screen with the grid, the timeline, and what each key does."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import ClassVar

from textual.app import App, ComposeResult
from textual.binding import BindingType
from textual.events import Event, Key, MouseDown, MouseMove, Paste

from lifestore.display.player.board import Board
from lifestore.display.player.dialogs import (
    Footnote,
    list_of_keys,
    which_fork,
    which_generation,
    which_pattern,
)
from lifestore.display.player.playback import Playback
from lifestore.display.player.playhead import Pace, Playhead
from lifestore.display.player.status import Bar, keys, notice, position
from lifestore.display.player.terminal import has_terminal, resume_only_after_suspending
from lifestore.display.player.textual_adapters import in_order
from lifestore.display.player.timeline import Timeline
from lifestore.engine import Location, Region
from lifestore.engine.grid import has_died_out, surface_of
from lifestore.errors import InputError, LifeError, NotFoundError
from lifestore.formats.stamps import Stamp, as_stamp
from lifestore.history import names
from lifestore.signals import INTERRUPTED
from lifestore.worlds.pattern_lookup import pattern_meant
from lifestore.worlds.store import Store

_PROGRESS_SECONDS = 0.25
# So that an object's story leaves most of the board in sight.
_MOST_PARENTS = 2


class Player(App[None]):
    ENABLE_COMMAND_PALETTE = False
    CSS = "Board { height: 1fr; }"
    BINDINGS: ClassVar[list[BindingType]] = in_order(
        {
            "space": "play",
            "r": "reverse",
            "left,comma": "step(-1)",
            "right,full_stop": "step(1)",
            "up": "speed(2)",
            "down": "speed(0.5)",
            "home": "first",
            "end": "last",
            "g": "go",
            "t": "tag(1)",
            "T": "tag(-1)",
            "b": "highlight",
            "o": "origin",
            "e": "draw",
            "p": "stamp",
            "u": "undo",
            "enter": "keep",
            "escape": "discard",
            "question_mark": "help",
            "q": "quit",
            "ctrl+c": f"quit({INTERRUPTED})",
        }
    )

    def __init__(
        self, store: Store, head: Playhead, fps: float, region: Region | None = None
    ) -> None:
        super().__init__(ansi_color=True)
        self.theme = "ansi-dark"  # It takes the terminal's own colours, dark or light.
        self.failure: LifeError | None = None
        self._is_asked_to_end = False
        self._store = store
        self._head = head
        self._pace = Pace(fps)
        self._fork: str | None = None  # The name of the world that the drawing will go into.
        self._notice = surface_of(head.shown.grid).joins_in_words or ""
        # There is nothing to watch on a blank world until someone has drawn on it.
        self._pace.playing = not (head.live and has_died_out(head.shown.grid))
        self._board = Board(head.shown.grid, region, drawable=head.live, fail=self._fail)
        self._board.ash_frame = head.shown.ash
        self._timeline = Timeline()
        self._playback = Playback(head, self._pace, self._board, self._timeline, self._update_bars)
        self._position = Bar()
        self._keys = Bar()

    def compose(self) -> ComposeResult:
        yield from (self._position, self._board, self._timeline, self._keys)

    @property
    def _has_dialog(self) -> bool:
        return len(self.screen_stack) > 1

    def on_mount(self) -> None:
        self.run_worker(self._guarded(self._playback.keep_up))
        self.set_interval(_PROGRESS_SECONDS, self._show_progress)
        if not self.is_headless:
            resume_only_after_suspending()
            self.set_interval(_PROGRESS_SECONDS, self._watch_terminal)

    def note_request_to_end(self, _signal: int) -> None:
        """A signal may break into any line, even of Textual's queues, so it only leaves a note."""
        self._is_asked_to_end = True

    def _watch_terminal(self) -> None:
        """Closing the terminal counts as quitting, whether or not a signal tells of it."""
        if self._is_asked_to_end or not has_terminal():
            self.call_later(self.action_quit)

    def on_unmount(self) -> None:
        self.workers.cancel_all()  # Or the loop could hand the thread more work after its end.
        self._playback.close()

    # One of our own errors ends the player in `failure`, and not as a traceback on the screen.

    def _fail(self, error: LifeError) -> None:
        self.failure = error
        self.exit()

    async def _guarded(self, job: Callable[..., Awaitable[None]], *arguments: object) -> None:
        try:
            await job(*arguments)
        except LifeError as error:
            self._fail(error)

    async def on_event(self, event: Event) -> None:
        is_new = not event.is_forwarded
        if self._notice and isinstance(event, Key | MouseDown) and is_new:
            self._tell("")
        await self._guarded(super().on_event, event)  # Keys and `call_later` both come this way.
        if isinstance(event, MouseDown | MouseMove) and is_new:
            await self._guarded(self._use_mouse, event)

    async def _use_mouse(self, event: MouseDown | MouseMove) -> None:
        """The mouse acts here, in order with the keys. The board's own queue would lag."""
        board = self._board
        if self.failure or self._has_dialog:
            return
        place = event.screen_offset - board.region.offset
        if not board.region.contains_point(event.screen_offset):
            if isinstance(event, MouseDown):
                board.end_drag()
        elif isinstance(event, MouseMove):
            board.mouse_moved(place, event.button)
        elif cell := board.mouse_pressed(place, event.button):
            if board.pointer:
                self.action_origin()
            else:
                await self.action_draw(cell)

    # The lines above and below the board

    def on_board_moved(self) -> None:
        self._update_bars()

    def _update_bars(self) -> None:
        head, pace, board = self._head, self._pace, self._board
        self._position.display_text(position(head, pace, board))
        usual = keys(head, board, pace.playing or bool(head.running), self.size.width)
        self._keys.display_text(notice(self._notice) if self._notice else usual)

    def _show_progress(self) -> None:
        if self._head.running:
            self._update_bars()

    def _tell(self, text: str) -> None:
        """Show a remark in place of the keys, until the next one is pressed."""
        self._notice = text
        self._update_bars()

    def on_board_refused(self, message: Board.Refused) -> None:
        self._tell(message.reason)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Textual asks this before a key acts. A key that is refused goes on to the board."""
        if self.failure:  # Keys typed ahead must not act after it.
            return False
        if self._has_dialog:
            # Only Ctrl-C, which quits with an exit code. In a question, q is just a letter.
            return action == "quit" and bool(parameters)
        if action in ("draw", "stamp", "undo") and not self._head.live:
            return False
        if self._board.pointer:
            return action in ("origin", "keep", "discard", "help", "quit")
        if action in ("keep", "discard"):
            return self._board.draft is not None
        return self._board.draft is None or action in ("stamp", "origin", "help", "quit")

    # Time

    def action_play(self) -> None:
        self._playback.play_or_pause()

    def action_reverse(self) -> None:
        self._playback.reverse()

    def action_step(self, frames: int) -> None:
        self._playback.step(frames)

    def action_speed(self, factor: float) -> None:
        self._pace.scale(factor)
        self._update_bars()

    def action_tag(self, direction: int) -> None:
        self._playback.seek_tag(direction)

    def action_first(self) -> None:
        self._playback.seek(self._head.first)

    def action_last(self) -> None:
        self._playback.seek(self._head.last)

    async def action_go(self) -> None:
        self._playback.pause()
        await self.push_screen(
            which_generation(self._head.first, self._head.farthest, self._playback.seek)
        )

    def on_timeline_chosen(self, message: Timeline.Chosen) -> None:
        self._playback.seek(min(message.generation, self._head.last))

    def action_highlight(self) -> None:
        self._playback.highlights = not self._playback.highlights
        self._playback.refetch()

    def action_help(self) -> None:
        self.push_screen(list_of_keys(self._head.live))

    # Where an object came from

    def action_origin(self) -> None:
        """Bring up the pointer or, if there is a cursor, tell the story of what is under it."""
        board = self._board
        if self._head.running:
            return
        if draft := board.draft:
            if draft.paste_preview or draft.grid != self._head.shown.grid:
                self._tell("Keep or discard the drawing first.")
                return
            board.stop_drawing()
            board.point_at(draft.cursor)
        if board.pointer:
            self.run_worker(self._guarded(self._go_to_birth, board.pointer))
        else:
            self._playback.pause_on_shown()
            board.point_at(board.middle)

    async def _go_to_birth(self, cell: Location) -> None:
        from lifestore.display.story import story_lines

        try:
            await self._playback.fetch()
            story = await self._playback.off_thread(self._head.story_near, cell)
        except (NotFoundError, InputError) as error:
            self._tell(error.cause)
            return
        if story and self._board.pointer and not self._has_dialog:
            self._head.first = min(self._head.first, story.since)
            self._playback.seek(story.since)
            self._board.look_closely_at(story.birthplace.corner)
            lines = story_lines(story, _MOST_PARENTS)
            text = f"Generation {story.generation:,}: " + "\n".join(lines)
            self.push_screen(Footnote(text), lambda _: self._board.point_at(None))
        self._update_bars()

    # Drawing

    async def action_draw(
        self, cell: Location | None = None, then: Callable[[], object] | None = None
    ) -> None:
        """Start a drawing, and `then` go on. To draw on the past, the user must name a fork."""
        head = self._head

        def begin(fork: str | None = None) -> None:
            if fork is not None and names.checked(fork) in self._store:
                raise names.taken(fork)
            self._fork = fork
            self._board.start_drawing(cell, may_step=fork is None)
            if then:
                self.call_later(then)

        if head.stop_running():
            return
        self._playback.pause()
        await self._playback.fetch()
        await self._playback.off_thread(head.save)
        if head.shown.number == head.last:
            begin()
        else:
            await self.push_screen(which_fork(head.world.name, head.shown.number, begin))

    async def action_stamp(self) -> None:
        if self._board.draft is None:
            await self.action_draw(then=self.action_stamp)
        else:
            await self.push_screen(which_pattern(lambda text: self._board.hold(self._stamp(text))))

    def _stamp(self, text: str) -> Stamp:
        return as_stamp(text, partial(pattern_meant, self._store))

    async def on_paste(self, event: Paste) -> None:
        if self._has_dialog or self._board.pointer:
            return
        if not self._head.live:
            self._tell("A replay cannot be drawn on. Paste patterns into `life play`.")
            return
        try:
            stamp = self._stamp(event.text)
        except LifeError as error:
            self._tell(error.cause)
            return
        if self._board.draft is None:
            await self._guarded(self.action_draw, None, partial(self._hold, stamp))
        else:
            self._hold(stamp)

    def _hold(self, stamp: Stamp) -> None:
        try:
            self._board.hold(stamp)
        except LifeError as error:
            self._tell(error.cause)

    def action_keep(self) -> None:
        """Enter: choose what the pointer is on, or land any paste preview and keep the drawing."""
        draft = self._board.draft
        if self._board.pointer:
            self.action_origin()
        if draft and draft.paste_preview:
            self._board.action_press()
        if draft and not draft.paste_preview:  # A preview that could not land is still held.
            self._playback.edit(self._head.keep, draft, self._fork)
            self.action_discard()

    def action_undo(self) -> None:
        if self._head.stop_running():
            return
        if self._playback.edit(self._head.undo):
            self._playback.pause()
        else:
            self._tell("Only a drawing that is the latest generation can be undone.")

    def action_discard(self) -> None:
        """Escape: put away the pointer, or else the paste preview, or else the drawing."""
        if self._board.pointer:
            self._head.stop_running()
            self._board.point_at(None)
        elif self._board.draft and self._board.draft.paste_preview:
            self._board.drop_paste_preview()
        else:
            self._board.stop_drawing()
            self._playback.refetch()

    async def action_quit(self, code: int = 0) -> None:
        """A drawing is kept, but without a paste preview that has not landed."""
        self._board.drop_paste_preview()
        self._board.point_at(None)
        self.action_keep()
        self.exit(return_code=code)
