"""Where the player is in a world's history, and how fast that moves.

A replay only reads generations. Live play also goes past the latest one. To write each frame as it
is shown would be slow, so the playhead steps in memory, and `save` later has the world evolve as
far. Whatever reads the world's history therefore saves first. A frame that is too slow to be
computed twice is recorded straight away.

Either way, the generations that a frame jumps over are not stored.
"""

import math
import time
from contextlib import AbstractContextManager, suppress
from typing import TYPE_CHECKING, NamedTuple

from lifestore.display.framing import frame_around_ash
from lifestore.display.player.draft import Draft
from lifestore.engine import Location, Region
from lifestore.engine.grid import births_and_deaths, check_plain
from lifestore.engine.limits import MAX_GENERATION
from lifestore.grid import Grid, public
from lifestore.history.events import JUMP
from lifestore.queries.summary import Outline, outline
from lifestore.worlds.entry_maker import EntryMaker
from lifestore.worlds.evolving import Evolution, StepsProgress
from lifestore.worlds.goal import Goal
from lifestore.worlds.world import World, grid_at, reader_of

if TYPE_CHECKING:
    from lifestore.queries.blame.stories import Story

# A jump that takes longer than this in memory is given up, and none is tried again for a while.
_QUICK_SECONDS, _SECONDS_BETWEEN_TRIES = 0.05, 0.5
# The picture stands still during a save, so each must be short.
_MOST_UNSAVED_FRAMES = 16
# A run that takes longer than this shows its progress, and a key stops it.
_LONG_RUN_SECONDS = 0.2

# In frames a second.
_SLOWEST, MOST_REDRAWS_A_SECOND = 0.25, 60
# So much time, if it is lost to a save, is made up afterwards.
_CATCH_UP_SECONDS = 0.2
# In frames a redraw.
_LONGEST_JUMP = 2**40


class _StoppedError(Exception):
    """Raised from a progress callback, to break off a long job."""


class Frame(NamedTuple):
    """A generation as the player shows it.

    After a jump it would take a second one to find the grid `before`, or the `births_and_deaths`.
    So they are None unless they came cheaply or were asked for.
    """

    number: int
    grid: Grid
    edited: bool
    ash: Region | None  # Where a settled world is, without its ships.
    before: Grid | None
    births_and_deaths: tuple[int, int] | None


class Playhead(AbstractContextManager["Playhead"]):
    """The generation that is `shown`, within `first` to `last`. In live play, `last` grows."""

    def __init__(
        self, world: World, numbers: range, live: bool, against: World | None = None
    ) -> None:
        self.world, self.live, self.against = world, live, against
        self.tags = world.info().tags
        self.first, self.last, self.step = numbers[0], numbers[-1], numbers.step
        self.shown = self._read(self.last if live else self.first)
        self.running: tuple[int, int] | None = None  # How far a long run is, and its goal.
        self._saved = self.last  # The latest generation that is known to be recorded.
        self._unsaved_frames = 0
        self._next_try = 0.0  # When a jump may be tried in memory again.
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

    def go(self, number: int, with_before: bool) -> None:
        """Show a generation or, if a long run to it is stopped, the one that was reached."""
        if self._unsaved_frames >= _MOST_UNSAVED_FRAMES:
            self.save()
        with_before = with_before or number == self.shown.number + 1 > self.last
        is_next_frame = self.shown.number == self.last < number
        if is_next_frame and (frame := self._in_memory(number, with_before)):
            self.shown, self.last = frame, number
            self._unsaved_frames += 1
            return
        self.save()
        if number > self.last:
            number = self._run_to(number)
        is_one_step = abs(number - self.shown.number) == 1
        self.shown = self._read(number, with_before, with_counts=is_one_step)

    def _read(self, number: int, with_before: bool = False, with_counts: bool = False) -> Frame:
        generation = self.world[number]
        before = grid_at(self.world, number - 1) if with_before and number > 0 else None
        was_jumped_to = reader_of(self.world).timeline.event_range(number).entry.has_gaps
        counts = None
        if with_before or with_counts or not was_jumped_to:
            counts = generation.births, generation.deaths
        ash = frame_around_ash(generation)
        return Frame(number, generation.grid, generation.edited, ash, before, counts)

    def _in_memory(self, number: int, with_before: bool) -> Frame | None:
        """A frame that is not yet recorded, or None if it is too slow to compute."""
        shown = self.shown
        start, steps = shown.grid, number - shown.number
        if with_before and steps > 1 and shown.before is not None and not shown.edited:
            start = shown.before  # HashLife is far quicker over 2**n steps than over 2**n - 1.
        elif with_before:
            steps -= 1
        reached = self._stepped_quickly(start, steps)
        if reached is None:
            return None
        if not with_before:
            return Frame(number, reached, False, shown.ash, None, None)
        grid = reader_of(self.world).stepper.step(reached, 1)
        return Frame(number, grid, False, shown.ash, reached, births_and_deaths(reached, grid))

    def _stepped_quickly(self, grid: Grid, steps: int) -> Grid | None:
        if not steps:
            return grid
        if time.monotonic() < self._next_try:
            return None
        began = time.monotonic(), time.process_time()
        with reader_of(self.world).stepper.long_run(grid, 0, steps) as run:
            while run.reached < steps and _work_since(*began) < _QUICK_SECONDS:
                run.advance(steps)
            if run.reached == steps:
                return public(run.grid)
        self._next_try = time.monotonic() + _SECONDS_BETWEEN_TRIES
        return None

    def other_grid(self) -> Grid | None:
        """The same generation of the world that this one is compared with."""
        return self.against[self.shown.number].grid if self.against else None

    def _run_to(self, number: int) -> int:
        """Record up to a generation, or until `stop_running`. Returns the one that it reached."""
        start, long_from = self.last, time.monotonic() + _LONG_RUN_SECONDS
        self._stop_wanted = False

        def progress(done: int, _written: int) -> None:
            # A quick jump is just a frame. It shows no progress, and keys act as usual.
            is_long = time.monotonic() > long_from
            self.running = (start + done, number) if is_long else None
            if self._stop_wanted and self.running:
                raise _StoppedError

        with suppress(_StoppedError):
            self._record(number, frames=1, progress=progress)
        self.last = self._saved = self.world.generation
        self.running = None
        return min(number, self.last)

    def _record(self, number: int, frames: int, progress: StepsProgress | None = None) -> None:
        """Evolve to a generation. Unless each on the way had a frame, only the last is stored."""
        every = None if number - self._saved == frames else JUMP
        Evolution(reader_of(self.world), Goal(to=number), every, progress, self._entry_maker).run()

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
            self._record(self.last, self._unsaved_frames)
            self._unsaved_frames = 0
            # Someone else may have written, perhaps an edit, or the world may have settled.
            if latest != self._saved or self.world.info().lifespan is not None:
                self.shown = self._read(self.shown.number, self.shown.before is not None)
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
        self.shown = self._read(self.world.generation)
        self.tags = self.world.info().tags
        self._entry_maker = EntryMaker()
        self.last = self._saved = self._last_drawn = self.shown.number


def _work_since(clock: float, processor: float) -> float:
    """In seconds. The clock overstates it on a busy machine, and CPU time does on many cores."""
    return min(time.monotonic() - clock, time.process_time() - processor)


class Pace:
    """The player's speed and direction, which turn the time that passes into frames."""

    def __init__(self, fps: float) -> None:
        self.fps, self.playing, self.direction = fps, True, 1
        self._owed = 0.0

    def frames_due(self, seconds_passed: float) -> int:
        """How many frames to move, negative in reverse. Part of a frame is carried over."""
        jump = _jump_at(self.fps)
        moves_a_second = self.fps / jump
        # A world that cannot keep up slows down, and does not skip ever more frames.
        most_owed = 1 + moves_a_second * _CATCH_UP_SECONDS
        self._owed = min(self._owed + seconds_passed * moves_a_second, most_owed)
        if self._owed < 1:
            return 0
        self._owed -= 1
        return self.direction * jump if self.playing else 0

    def scale(self, factor: float) -> None:
        fps = self.fps * factor
        if fps >= _SLOWEST and (factor < 1 or _jump_at(fps) <= _LONGEST_JUMP):
            self.fps = fps


def _jump_at(fps: float) -> int:
    """How many frames one move passes. It is a power of two, which HashLife takes in one step."""
    least = math.ceil(fps / MOST_REDRAWS_A_SECOND)
    return 1 << (least - 1).bit_length()
