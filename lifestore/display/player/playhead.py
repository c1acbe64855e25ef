"""The generation that the player shows, and the recording that keeps up with it."""

import math
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from lifestore.display.player.draft import Draft
from lifestore.engine import Location
from lifestore.engine.grid import births_and_deaths
from lifestore.grid import Grid
from lifestore.history.events import JUMP
from lifestore.queries.summary import Outline, outline
from lifestore.worlds.entry_maker import EntryMaker
from lifestore.worlds.evolving import Evolution
from lifestore.worlds.world import World, reader_of

if TYPE_CHECKING:
    from lifestore.queries.blame.stories import Story

# A longer jump is recorded first, so that it is not computed twice.
_RUN_AHEAD = 1000
# On the way to a generation farther than this, only the end is stored.
_FAR = 10_000


class _StoppedError(Exception):
    pass


class Playhead(AbstractContextManager["Playhead"]):
    """A live one runs past the latest generation in memory, and `save` records what it passed."""

    def __init__(
        self, world: World, numbers: range, live: bool, against: World | None = None
    ) -> None:
        self.world, self.live, self.against = world, live, against
        self.tags = world.info().tags
        self.first, self.last, self.step = numbers[0], numbers[-1], numbers.step
        self.shown = world[self.last if live else self.first]
        self.running: tuple[int, int] | None = None  # How far a long run is, and its goal.
        self._saved, self._stop = self.last, False
        self._run = EntryMaker()  # All that is played between two edits is one line in the log.
        # The cells before each of the drawings that led straight to the generation `_drawn`.
        self._undrawn: list[Grid] = []
        self._drawn: int | None = None

    def __exit__(self, *_exception: object) -> None:
        self.save()

    def go(self, number: int, with_before: bool) -> Grid | None:
        """Show a generation and, if asked, return the grid before it."""
        shown = self.shown
        if shown.number == self.last < number <= self.last + _RUN_AHEAD:
            stepper = reader_of(self.world).stepper
            before = stepper.step(shown.grid, number - shown.number - 1)
            births, deaths = births_and_deaths(before, grid := stepper.step(before, 1))
            self.shown = replace(
                shown, number=number, grid=grid, births=births, deaths=deaths, edited=False
            )
            self.last = number
            return before if with_before else None
        self.save()
        number = self._run_to(number) if number > self.last else number
        self.shown = self.world[number]
        return self.world[number - 1].grid if with_before and number else None

    def other_grid(self) -> Grid | None:
        """The same generation of the world that this one is compared with."""
        return self.against[self.shown.number].grid if self.against else None

    def _run_to(self, number: int) -> int:
        """Record up to a generation, or until `stop_running`. Returns the one that it reached."""
        start, self._stop = self.last, False

        def progress(done: int, _written: int) -> None:
            self.running = (start + done, number) if number - start > _RUN_AHEAD else None
            if self._stop and self.running:
                raise _StoppedError

        with suppress(_StoppedError):
            reader = reader_of(self.world)
            every = JUMP if number - start > _FAR else None
            Evolution(reader, 0, every, progress=progress, to=number, command=self._run).run()
        self.last = self._saved = self.world.generation
        self.running = None
        return min(number, self.last)

    def story_near(self, cell: Location) -> "Story | None":
        """Of the live cell that is nearest to one. None if that is stopped, as a run can be."""
        from lifestore.queries.blame.stories import nearest_live_cell

        self.save()
        shown, self._stop = self.shown, False

        def progress(generation: int) -> None:
            self.running = generation, shown.number
            if self._stop:
                raise _StoppedError

        try:
            cell = cell if shown.grid.is_empty else nearest_live_cell(shown.grid, cell)
            return self.world.trace(cell, shown.number, progress=progress)
        except _StoppedError:
            return None
        finally:
            self.running = None

    def stop_running(self) -> bool:
        """Whether there was a run to stop."""
        self._stop = True
        return self.running is not None

    def save(self) -> None:
        """Record all that has been shown."""
        if self.last > self._saved:
            latest = self.world.generation
            Evolution(reader_of(self.world), 0, to=self.last, command=self._run).run()
            # Someone else may have written, perhaps an edit, or the world may have settled.
            if latest != self._saved or reader_of(self.world).rows.tip().ending:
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
        # If someone else has moved the world on, this generation has become history too.
        is_drawn = not (born.is_empty and died.is_empty)
        if fork is not None or (is_drawn and self.world.generation != number):
            if draft.steps:
                born, died, _ = self.world[number + 1].grid.diff(draft.grid)
            self.world = self.world.fork(fork, number + draft.steps, alive=born, dead=died)
        elif is_drawn:
            self.world.edit(born, died, step=draft.steps)
        earlier = self._undrawn if number == self._drawn else []
        self._undrawn = [*earlier, draft.canvas] if is_drawn else earlier
        self._show_edit()

    @property
    def can_undo(self) -> bool:
        return bool(self._undrawn) and self._drawn == self.shown.number == self.last

    def undo(self) -> bool:
        """Take back the last drawing by a further edit, unless the world has moved on since."""
        if not (self.can_undo and self.world.generation == self._drawn):
            return False
        born, died, _ = self.shown.grid.diff(self._undrawn.pop())
        self.world.edit(born, died)
        self._show_edit()
        return True

    def _show_edit(self) -> None:
        self.shown, self._run, self.tags = self.world.latest, EntryMaker(), self.world.info().tags
        self.last = self._saved = self._drawn = self.shown.number


_SLOWEST, _FASTEST_LIVE, _FASTEST = 0.25, 5_000, 1e12
_FEWEST_REDRAWS_A_SECOND = 30


class Pace:
    def __init__(self, fps: float, live: bool) -> None:
        self.fps, self.playing, self.direction = fps, True, 1
        self._fastest = _FASTEST_LIVE if live else _FASTEST
        self._owed = 0.0

    def frames_due(self, seconds_passed: float) -> int:
        """How many frames to move, negative in reverse. Part of a frame is carried over."""
        # A world that cannot keep up slows down, and does not skip more than its share.
        share = math.ceil(self.fps / _FEWEST_REDRAWS_A_SECOND)
        self._owed = min(self._owed % 1 + seconds_passed * self.fps, share + 0.99)
        return self.direction * int(self._owed) if self.playing else 0

    def scale(self, factor: float) -> None:
        if _SLOWEST <= self.fps * factor <= max(self._fastest, self.fps):
            self.fps *= factor
