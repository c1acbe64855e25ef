"""The generation that the player shows, and the recording that keeps up with it."""

from contextlib import AbstractContextManager
from dataclasses import replace

from lifestore.engine import Grid
from lifestore.engine.grid import births_and_deaths
from lifestore.worlds.evolving import Evolution
from lifestore.worlds.stats import Outline, outline
from lifestore.worlds.timeline import Command
from lifestore.worlds.world import World, reader_of

# A longer jump is recorded first, so that it is not computed twice.
_RUN_AHEAD = 1000


class Playhead(AbstractContextManager["Playhead"]):
    """A live one runs past the latest generation in memory, and `save` records what it passed."""

    def __init__(
        self, world: World, numbers: range, live: bool, against: World | None = None
    ) -> None:
        self.world, self.live, self.against = world, live, against
        self.tags = world.info().tags
        self.first, self.last, self.step = numbers[0], numbers[-1], numbers.step
        self.shown = world[self.last if live else self.first]
        self._saved = self.last
        self._run = Command()  # All that is played between two edits is one line in the log.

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
        self.save(up_to=number)
        self.shown = self.world[number]
        return self.world[number - 1].grid if with_before and number else None

    def other_grid(self) -> Grid | None:
        """The same generation of the world that this one is compared with."""
        return self.against[self.shown.number].grid if self.against else None

    def save(self, up_to: int = 0) -> None:
        """Record all that has been shown, and any more up to a generation."""
        wanted = max(self.last, up_to)
        if wanted > self._saved:
            latest = self.world.generation
            Evolution(reader_of(self.world), max(wanted - latest, 0), command=self._run).run()
            # Someone else may have written, perhaps an edit, or the world may have settled.
            if latest != self._saved or reader_of(self.world).rows.tip().ending:
                self.shown = self.world[self.shown.number]
            self.last = self._saved = self.world.generation

    def outline(self, parts: int) -> Outline:
        self.save()
        return outline(reader_of(self.world), self.first, self.last, parts)

    def keep(self, drawing: Grid, fork: str | None) -> None:
        """Add a drawing to history: as the next generation, or in a fork, in place of this one."""
        self.save()
        born, died, _ = self.shown.grid.diff(drawing)
        # If someone else has moved the world on, this generation has become history too.
        if fork is not None or self.world.generation != self.shown.number:
            self.world = self.world.fork(fork, self.shown.number, alive=born, dead=died)
        elif not (born.is_empty and died.is_empty):
            self.world.edit(born, died)
        self.shown, self._run, self.tags = self.world.latest, Command(), self.world.info().tags
        self.last = self._saved = self.shown.number
