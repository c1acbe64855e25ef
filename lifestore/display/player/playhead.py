"""The generation that the player shows, and the recording that keeps up with it."""

from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from typing import Self

from lifestore.engine import Grid
from lifestore.history.stats import Outline
from lifestore.history.world import World

# A longer jump is recorded first, so that it is not computed twice.
_RUN_AHEAD = 1000


class Playhead(AbstractContextManager["Playhead"]):
    """A live one runs past the latest generation in memory, and `save` records what it passed."""

    def __init__(self, world: World, numbers: range, live: bool) -> None:
        self.world, self.live = world, live
        self.first, self.last, self.step = numbers[0], numbers[-1], numbers.step
        self.shown = world[self.last if live else self.first]
        self._saved = self.last
        self._runs = ExitStack()

    def __enter__(self) -> Self:
        self._runs.enter_context(self.world.one_run())
        return self

    def __exit__(self, *_exception: object) -> None:
        with self._runs:
            self.save()

    def go(self, number: int, with_before: bool) -> Grid | None:
        """Show a generation and, if asked, return the grid before it."""
        shown = self.shown
        if shown.number == self.last < number <= self.last + _RUN_AHEAD:
            before = shown.grid.step(number - shown.number - 1)
            born, died, _ = before.diff(grid := before.step())
            self.shown = replace(
                shown,
                number=number,
                grid=grid,
                births=born.population,
                deaths=died.population,
                edited=False,
            )
            self.last = number
            return before if with_before else None
        self.save(up_to=number)
        self.shown = self.world[number]
        return self.world[number - 1].grid if with_before and number else None

    def save(self, up_to: int = 0) -> None:
        """Record all that has been shown, and any more up to a generation."""
        wanted = max(self.last, up_to)
        if wanted > self._saved:
            latest = self.world.generation
            info = self.world.evolve(max(wanted - latest, 0))
            if latest != self._saved:  # Someone else has written, perhaps an edit.
                self.shown = self.world[self.shown.number]
            self.last = self._saved = info.generation

    def outline(self, parts: int) -> Outline:
        self.save()
        return self.world.outline(self.first, self.last, parts)

    def keep(self, drawing: Grid, fork: str | None) -> None:
        """Add a drawing to history: as the next generation, or in a fork, in place of this one."""
        self.save()
        born, died, _ = self.shown.grid.diff(drawing)
        # If someone else has moved the world on, this generation has become history too.
        if fork is not None or self.world.generation != self.shown.number:
            self.world = self.world.fork(fork, self.shown.number, alive=born, dead=died)
            self.__enter__()
        elif not (born.is_empty and died.is_empty):
            self.world.edit(born, died)
        self.shown = self.world.latest
        self.last = self._saved = self.shown.number
