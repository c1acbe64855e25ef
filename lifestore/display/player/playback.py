"""Keeping the screen on the generation that is wanted.

To read or compute a generation can be slow, so no key does that. A key only sets `_wanted`, the
number of the generation that should be on screen. One loop, `keep_up`, moves that number on while
playing, and fetches it whenever another is shown. If several keys come during a fetch, only the
last wish is fetched next. All work on the world runs on one other thread, a job at a time.
"""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from lifestore.display.player.board import Board
from lifestore.display.player.playhead import MOST_REDRAWS_A_SECOND, Pace, Playhead
from lifestore.display.player.timeline import Timeline

Result = TypeVar("Result")

_FRAME_SECONDS = 1 / MOST_REDRAWS_A_SECOND
# How often the timeline is brought up to date. That also records what has been played.
_SAVE_SECONDS = 0.7


class Playback:
    """Moves a playhead, and shows it on a board and a timeline. It calls `on_seek` at each wish."""

    def __init__(
        self,
        head: Playhead,
        pace: Pace,
        board: Board,
        timeline: Timeline,
        on_seek: Callable[[], None],
    ) -> None:
        self.highlights = False  # Whether births and deaths stand out.
        self._head, self._pace, self._board, self._timeline = head, pace, board, timeline
        self._on_seek = on_seek
        self._wanted = head.shown.number
        self._needs_fetch = True  # Even if the wanted generation is the one that is shown.
        self._thread = ThreadPoolExecutor(1)

    def close(self) -> None:
        self._head.stop_running()
        self._thread.shutdown()

    # Work on the world

    async def off_thread(self, job: Callable[..., Result], *arguments: object) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, job, *arguments)

    def edit(self, job: Callable[..., Result], *arguments: object) -> Result:
        """Run a job that may change the world, and then stay where it has left the playhead."""
        # This holds up the loop, which must not fetch from a world that is being left.
        result = self._thread.submit(job, *arguments).result()
        self._wanted = self._head.shown.number
        self.refetch()
        return result

    async def keep_up(self) -> None:
        head = self._head
        last_tick = time.monotonic()
        last_outline = 0.0
        while True:
            now = time.monotonic()
            frames = self._pace.frames_due(now - last_tick)
            last_tick = now
            if frames and self._wanted == head.shown.number:
                self._advance(frames)
            if self._needs_fetch or self._wanted != head.shown.number:
                await self.fetch()
            is_outline_due = now - last_outline > _SAVE_SECONDS
            if is_outline_due and self._timeline.outdated(head.first, head.last):
                await self._fetch_outline()
                last_outline = time.monotonic()
            await asyncio.sleep(max(0.001, now + _FRAME_SECONDS - time.monotonic()))

    def refetch(self) -> None:
        self._needs_fetch = True

    async def fetch(self) -> None:
        self._needs_fetch = False
        wanted = self._wanted
        await self.off_thread(self._head.go, wanted, self.highlights)
        # A long run may have been stopped short. Settle for that, unless a key has wished anew.
        if self._wanted == wanted:
            self._wanted = self._head.shown.number
        other = await self.off_thread(self._head.other_grid) if self._head.against else None
        if self._board.draft is None:
            shown = self._head.shown
            self._board.ash_frame = shown.ash
            if other is None:
                self._board.display_grid(shown.grid, shown.before if self.highlights else None)
            else:  # Cells that only the other world has are drawn as births.
                self._board.display_grid(other, before=shown.grid)
        self._timeline.point_at(self._head.shown.number)

    async def _fetch_outline(self) -> None:
        outline = await self.off_thread(self._head.outline, max(self._timeline.size.width, 1))
        self._timeline.display_outline(self._head.first, self._head.last, outline, self._head.tags)
        self._timeline.point_at(self._head.shown.number)

    # Choosing the generation

    def seek(self, number: int, playing: bool = False) -> None:
        """Ask for a generation, and pause there unless `playing`. A long run is only stopped."""
        head = self._head
        if head.stop_running():
            self._pace.playing = False
        elif self._board.draft is None:
            self._wanted = max(head.first, min(number, head.farthest))
            self._pace.playing = playing
            self._on_seek()

    def _advance(self, frames: int) -> None:
        before = self._wanted
        self.seek(before + frames * self._head.step, playing=True)
        if self._wanted == before:  # It has reached an end, so it pauses.
            self.pause()

    def pause(self) -> None:
        self.seek(self._wanted)

    def pause_on_shown(self) -> None:
        """If it is playing, give up the frame that is being fetched."""
        self.seek(self._head.shown.number if self._pace.playing else self._wanted)

    def play_or_pause(self) -> None:
        """From the start it plays forwards, and a finished replay starts over."""
        head, pace = self._head, self._pace
        if pace.playing:
            self.pause_on_shown()
            return
        number = self._wanted
        if pace.direction < 0 and number == head.first:
            pace.direction = 1
        elif pace.direction > 0 and number == head.last and not head.live:
            number = head.first
        self.seek(number, playing=True)

    def reverse(self) -> None:
        self._pace.direction *= -1
        self.seek(self._wanted, playing=True)

    def step(self, frames: int) -> None:
        self.seek(self._wanted + frames * self._head.step)

    def seek_tag(self, direction: int) -> None:
        """Go to the next tag in the range, or the one before."""
        head = self._head
        tagged = [number for number in head.tags.values() if head.first <= number <= head.last]
        here = self._wanted
        if direction > 0:
            self.seek(min((number for number in tagged if number > here), default=here))
        else:
            self.seek(max((number for number in tagged if number < here), default=here))
