"""The player: one screen with the grid, the timeline and the keys."""

import asyncio
import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ClassVar, TypeVar

from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.worker import WorkerFailed

from lifestore.display.player.board import Board
from lifestore.display.player.dialogs import Help, Question
from lifestore.display.player.playhead import Playhead
from lifestore.display.player.scrubber import Scrubber
from lifestore.display.player.status import Bar, keys, position
from lifestore.engine import Location, Region
from lifestore.errors import InputError, LifeError
from lifestore.formats.builtin import CLASSICS, builtin_pattern
from lifestore.history.store import Store

Result = TypeVar("Result")

_FRAME_SECONDS = 1 / 60
_SAVE_SECONDS = 0.7
_SLOWEST, _FASTEST_LIVE, _FASTEST = 0.25, 5_000, 1e12


class Player(App[None]):
    """Keys say which generation is wanted, and one loop fetches it, off the interface's thread."""

    ENABLE_COMMAND_PALETTE = False
    CSS = "Board { height: 1fr; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "play"),
        Binding("r", "reverse"),
        Binding("left,comma", "step(-1)"),
        Binding("right,full_stop", "step(1)"),
        Binding("up", "speed(2)"),
        Binding("down", "speed(0.5)"),
        Binding("home", "first"),
        Binding("end", "last"),
        # With priority, a question is open before the next key is read, even in a paste.
        Binding("g", "go", priority=True),
        Binding("b", "highlight"),
        Binding("e", "draw", priority=True),
        Binding("p", "stamp", priority=True),
        Binding("enter", "keep"),
        Binding("escape", "discard"),
        Binding("question_mark", "help"),
        Binding("q", "quit"),
        Binding("ctrl+c", "quit(130)", priority=True),
    ]

    def __init__(
        self, store: Store, head: Playhead, fps: float, region: Region | None = None
    ) -> None:
        super().__init__(ansi_color=True)
        self.theme = "ansi-dark"  # It takes the terminal's own colours, dark or light.
        self.failure: LifeError | None = None
        self._store, self._head, self._fps = store, head, fps
        self._wanted, self._stale = head.shown.number, True
        self._playing, self._direction, self._highlight = True, 1, False
        self._fork: str | None = None
        self._thread = ThreadPoolExecutor(1)
        self._board = Board(head.shown.grid, region, drawable=head.live)
        self._scrubber, self._position, self._keys = Scrubber(), Bar(), Bar()

    def compose(self) -> ComposeResult:
        yield from (self._position, self._board, self._scrubber, self._keys)

    def on_mount(self) -> None:
        self.run_worker(self._drive())

    def on_unmount(self) -> None:
        self._thread.shutdown()

    async def _off_thread(self, job: Callable[..., Result], *arguments: object) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, job, *arguments)

    async def _drive(self) -> None:
        head, owed, ticked, outlined = self._head, 0.0, time.monotonic(), 0.0
        while True:
            now = time.monotonic()
            # A world that cannot keep up slows down, and does not skip more than its share.
            owed = min(owed % 1 + (now - ticked) * self._fps, 0.99 + math.ceil(self._fps / 30))
            ticked = now
            if self._playing and owed >= 1 and self._wanted == head.shown.number:
                self._advance(int(owed))
            if self._stale or self._wanted != head.shown.number:
                await self._fetch()
            if now - outlined > _SAVE_SECONDS and self._scrubber.outdated(head.first, head.last):
                outline = await self._off_thread(head.outline, max(self._scrubber.size.width, 1))
                self._scrubber.display_outline(head.first, head.last, outline)
                self._scrubber.point_at(head.shown.number)
                outlined = time.monotonic()
            await asyncio.sleep(max(0.001, now + _FRAME_SECONDS - time.monotonic()))

    def _handle_exception(self, error: Exception) -> None:
        """End with one of our own errors in `failure`, and not as a traceback on the screen."""
        cause = error.error if isinstance(error, WorkerFailed) else error
        if isinstance(cause, LifeError):
            self.failure = cause
            self.exit()
        else:
            super()._handle_exception(error)

    def _advance(self, frames: int) -> None:
        before = self._wanted
        self._seek(before + self._direction * frames * self._head.step, playing=True)
        if self._wanted == before:
            self._seek(before)

    def _seek(self, number: int, playing: bool = False) -> None:
        head = self._head
        if self._board.cursor is None:
            self._wanted = max(head.first, number if head.live else min(number, head.last))
            self._playing = playing
            self._report()

    async def _fetch(self) -> None:
        self._stale = False
        before = await self._off_thread(self._head.go, self._wanted, self._highlight)
        if self._board.cursor is None:
            self._board.display_grid(self._head.shown.grid, before)
        self._scrubber.point_at(self._head.shown.number)

    def on_board_moved(self) -> None:
        self._report()

    def _report(self) -> None:
        board, head = self._board, self._head
        if board.cursor:
            state = f"drawing at {board.cursor}"
        else:
            sign = ("▶" if self._direction > 0 else "◀") if self._playing else "paused"
            state = f"{sign} {self._fps * head.step:,.10g}/s"
        population = board.grid.population if board.cursor else head.shown.population
        self._position.display_text(position(head, population, state, board))
        self._keys.display_text(
            keys(head.live, board.cursor is not None, self._playing, self.size.width)
        )

    # Time

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if len(self.screen_stack) > 1:
            return action == "quit"
        if action in ("draw", "stamp") and not self._head.live:
            return False
        if action in ("keep", "discard"):
            return self._board.cursor is not None
        return self._board.cursor is None or action in ("stamp", "help", "quit")

    def action_play(self) -> None:
        head, number = self._head, self._wanted
        if self._playing:
            number = head.shown.number
        elif self._direction < 0 and number == head.first:
            self._direction = 1
        elif self._direction > 0 and number == head.last and not head.live:
            number = head.first
        self._seek(number, not self._playing)

    def action_reverse(self) -> None:
        self._direction = -self._direction
        self._seek(self._wanted, playing=True)

    def action_step(self, frames: int) -> None:
        self._seek(self._wanted + frames * self._head.step)

    def action_speed(self, factor: float) -> None:
        fastest = _FASTEST_LIVE if self._head.live else _FASTEST
        if _SLOWEST <= self._fps * factor <= max(fastest, self._fps):
            self._fps *= factor
        self._report()

    def action_first(self) -> None:
        self._seek(self._head.first)

    def action_last(self) -> None:
        self._seek(self._head.last)

    async def action_go(self) -> None:
        head = self._head
        self._seek(self._wanted)

        def go(reply: str) -> None:
            digits = reply.replace(",", "").replace("_", "")[:30]
            if not (digits.isdecimal() and head.first <= int(digits) <= head.last):
                raise InputError(f"Type a number from {head.first:,} to {head.last:,}.")
            self._seek(int(digits))

        await self.push_screen(Question("Go to which generation?", go))

    def on_scrubber_chosen(self, message: Scrubber.Chosen) -> None:
        self._seek(min(message.generation, self._head.last))

    def action_highlight(self) -> None:
        self._highlight, self._stale = not self._highlight, True

    def action_help(self) -> None:
        self.push_screen(Help(self._head.live))

    # Drawing

    async def action_draw(self, cell: Location | None = None, stamp: bool = False) -> None:
        head, board = self._head, self._board

        def begin(fork: str | None = None) -> None:
            self._fork = None if fork is None else self._store.free_name(fork)
            board.start_drawing(cell)
            if stamp:
                self.call_later(self.action_stamp)

        self._seek(self._wanted)
        await self._fetch()
        await self._off_thread(head.save)
        if head.shown.number == head.last:
            begin()
        else:
            prompt = f"Generation {head.shown.number:,} is history. To draw on it, name a fork:"
            await self.push_screen(
                Question(prompt, begin, f"{head.shown.world}-{head.shown.number}")
            )

    async def on_board_pressed(self, message: Board.Pressed) -> None:
        await self.action_draw(message.cell)

    async def action_stamp(self) -> None:
        if self._board.cursor is None:
            await self.action_draw(stamp=True)
        else:
            prompt = "Stamp which pattern, with its top left at the cursor?\n\n" + ", ".join(
                CLASSICS
            )
            stamp = self._board.stamp
            await self.push_screen(
                Question(prompt, lambda name: stamp(builtin_pattern(name)), "", CLASSICS)
            )

    async def action_keep(self) -> None:
        # This holds up the loop, which must not fetch a generation of the world that is being left.
        self._thread.submit(self._head.keep, self._board.grid, self._fork).result()
        self._wanted = self._head.shown.number
        self.action_discard()

    def action_discard(self) -> None:
        self._board.stop_drawing()
        self._stale = True

    async def action_quit(self, code: int = 0) -> None:
        if self._board.cursor:
            await self.action_keep()
        self.exit(return_code=code)
