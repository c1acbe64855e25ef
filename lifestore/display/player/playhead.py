"""Where the player is in a world's history, and how fast that moves.

A replay only reads generations. Live play also goes past the latest one. To write each of those
generations as it is shown would be slow, so the playhead steps in memory, and `save` later records
all that it has passed. Whatever reads the world's history therefore saves first.
"""

import math
import time
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from lifestore.display.player.draft import Draft
from lifestore.engine import Location
from lifestore.engine.grid import births_and_deaths, check_plain
from lifestore.engine.limits import MAX_GENERATION
from lifestore.grid import Grid
from lifestore.history.events import JUMP
from lifestore.queries.summary import Outline, outline
from lifestore.worlds.entry_maker import EntryMaker
from lifestore.worlds.evolving import Evolution
from lifestore.worlds.goal import Goal
from lifestore.worlds.world import World, reader_of

if TYPE_CHECKING:
    from lifestore.queries.blame.stories import Story

# The longest jump that is stepped in memory. Saving computes it again, so a longer one is recorded
# straight away, and shows its progress.
_RUN_AHEAD = 1000
# On the way to a generation farther than this, only the end is stored.
_WORTH_JUMPING = 10_000
_LONG_RUN_SECONDS = 0.2

# In frames a second.
_SLOWEST, _FASTEST_WITHOUT_JUMPS = 0.25, 5_000
_FEWEST_REDRAWS_A_SECOND = 30
# In frames a redraw.
_LONGEST_JUMP = 2**40


class _StoppedError(Exception):
    """Raised from a progress callback, to break off a long job."""


class Playhead(AbstractContextManager["Playhead"]):
    """The generation that is `shown`, within `first` to `last`. In live play, `last` grows."""

    def __init__(
        self, world: World, numbers: range, live: bool, against: World | None = None
    ) -> None:
        self.world, self.live, self.against = world, live, against
        self.tags = world.info().tags
        self.first, self.last, self.step = numbers[0], numbers[-1], numbers.step
        self.shown = world[self.last if live else self.first]
        self.running: tuple[int, int] | None = None  # How far a long run is, and its goal.
        self._saved = self.last  # The latest generation that is known to be recorded.
        self._stop_wanted = False
        self._entry_maker = EntryMaker()  # All that is played between two edits is one entry.
        # For undo: the grid before each of the latest drawings, with no play in between, and the
        # generation that the last of them made.
        self._before_drawings: list[Grid] = []
        self._last_drawn: int | None = None

    def __exit__(self, *_exception: object) -> None:
        self.save()

    @property
    def farthest(self) -> int:
        """The last generation that can be shown."""
        return MAX_GENERATION if self.live else self.last

    def go(self, number: int, with_before: bool) -> Grid | None:
        """Show a generation and, if asked, return the grid before it."""
        is_at_end = self.shown.number == self.last
        if is_at_end and 0 < number - self.last <= _RUN_AHEAD:
            before = self._step_in_memory(number)
            return before if with_before else None
        self.save()
        if number > self.last:
            number = self._run_to(number)
        self.shown = self.world[number]
        return self.world[number - 1].grid if with_before and number > 0 else None

    def _step_in_memory(self, number: int) -> Grid:
        """Show a generation that is not yet recorded. Returns the grid before it."""
        stepper = reader_of(self.world).stepper
        before = stepper.step(self.shown.grid, number - self.shown.number - 1)
        grid = stepper.step(before, 1)
        births, deaths = births_and_deaths(before, grid)
        self.shown = replace(
            self.shown, number=number, grid=grid, births=births, deaths=deaths, edited=False
        )
        self.last = number
        return before

    def other_grid(self) -> Grid | None:
        """The same generation of the world that this one is compared with."""
        return self.against[self.shown.number].grid if self.against else None

    def _run_to(self, number: int) -> int:
        """Record up to a generation, or until `stop_running`. Returns the one that it reached."""
        start, long_from = self.last, time.monotonic() + _LONG_RUN_SECONDS
        self._stop_wanted = False

        def progress(done: int, _written: int) -> None:
            # A quick jump is just a frame. It shows no progress, and keys act as usual.
            is_long = number - start > _RUN_AHEAD and time.monotonic() > long_from
            self.running = (start + done, number) if is_long else None
            if self._stop_wanted and self.running:
                raise _StoppedError

        with suppress(_StoppedError):
            reader = reader_of(self.world)
            every = JUMP if number - start > _WORTH_JUMPING else None
            Evolution(reader, Goal(to=number), every, progress, self._entry_maker).run()
        self.last = self._saved = self.world.generation
        self.running = None
        return min(number, self.last)

    def story_near(self, cell: Location) -> "Story | None":
        """The story of the nearest live cell, or None if `stop_running` broke off the search."""
        from lifestore.queries.blame.stories import nearest_live_cell

        check_plain(self.shown.grid, "Blame")
        self.save()
        shown = self.shown
        self._stop_wanted = False

        def progress(generation: int) -> None:
            self.running = generation, shown.number
            if self._stop_wanted:
                raise _StoppedError

        try:
            cell = cell if shown.grid.is_empty else nearest_live_cell(shown.grid, cell)
            return self.world.trace(cell, shown.number, progress=progress)
        except _StoppedError:
            return None
        finally:
            self.running = None

    def stop_running(self) -> bool:
        """Ask a long job on the other thread to stop. Returns whether there was one."""
        self._stop_wanted = True
        return self.running is not None

    def save(self) -> None:
        """Record all that has been shown."""
        if self.last > self._saved:
            latest = self.world.generation
            Evolution(
                reader_of(self.world), Goal(to=self.last), entry_maker=self._entry_maker
            ).run()
            # Someone else may have written, perhaps an edit, or the world may have settled.
            if latest != self._saved or self.world.info().lifespan is not None:
                self.shown = self.world[self.shown.number]
            self.last = self._saved = self.world.generation

    def outline(self, parts: int) -> Outline:
        self.save()
        return outline(reader_of(self.world), self.first, self.last, parts)

    def keep(self, draft: Draft, fork: str | None) -> None:
        """Add a drawing to history: as the next generation, or in a fork, in place of its own."""
        self.save()
        born, died, _ = draft.canvas.diff(draft.grid)
        number = self.shown.number
        is_drawn = not (born.is_empty and died.is_empty)
        # If someone else has moved the world on, this generation has become history too.
        needs_fork = fork is not None or (is_drawn and self.world.generation != number)
        if needs_fork:
            if draft.steps:
                number_in_fork = number + 1
                born, died, _ = self.world[number_in_fork].grid.diff(draft.grid)
            else:
                number_in_fork = number
            self.world = self.world.fork(fork, number_in_fork, alive=born, dead=died)
        elif is_drawn:
            self.world.edit(born, died, step=draft.steps)

        if number != self._last_drawn:
            self._before_drawings = []
        if is_drawn:
            self._before_drawings.append(draft.canvas)
        self._show_edit()

    @property
    def can_undo(self) -> bool:
        return bool(self._before_drawings) and self._last_drawn == self.shown.number == self.last

    def undo(self) -> bool:
        """Take back the last drawing by a further edit, unless the world has moved on since."""
        if not (self.can_undo and self.world.generation == self._last_drawn):
            return False
        born, died, _ = self.shown.grid.diff(self._before_drawings.pop())
        self.world.edit(born, died)
        self._show_edit()
        return True

    def _show_edit(self) -> None:
        self.shown = self.world.latest
        self.tags = self.world.info().tags
        self._entry_maker = EntryMaker()
        self.last = self._saved = self._last_drawn = self.shown.number


class Pace:
    """The player's speed and direction, which turn the time that passes into frames."""

    def __init__(self, fps: float) -> None:
        self.fps, self.playing, self.direction = fps, True, 1
        self._owed = 0.0

    def frames_due(self, seconds_passed: float) -> int:
        """How many frames to move, negative in reverse. Part of a frame is carried over."""
        # A world that cannot keep up slows down, and does not skip ever more frames.
        jump = _jump_at(self.fps)
        moves_a_second = self.fps / jump
        most_at_once = math.ceil(moves_a_second / _FEWEST_REDRAWS_A_SECOND) if jump == 1 else 1
        carried_over = self._owed % 1
        self._owed = min(carried_over + seconds_passed * moves_a_second, most_at_once + 0.99)
        return self.direction * int(self._owed) * jump if self.playing else 0

    def scale(self, factor: float) -> None:
        fps = self.fps * factor
        if fps >= _SLOWEST and (factor < 1 or _jump_at(fps) <= _LONGEST_JUMP):
            self.fps = fps


def _jump_at(fps: float) -> int:
    """How many frames one move passes. It is a power of two, which HashLife takes in one step."""
    if fps <= _FASTEST_WITHOUT_JUMPS:
        return 1
    return 1 << (int(fps / _FEWEST_REDRAWS_A_SECOND).bit_length() - 1)
