"""The frames of a replay, which a file, a page and the player each show in their own way."""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from typing import SupportsIndex

from lifestore.engine import Area, Region
from lifestore.engine.grid import region_in
from lifestore.errors import Advice, InputError, Keyword, LimitError
from lifestore.grid import Diff, Grid
from lifestore.worlds.numbering import When
from lifestore.worlds.world import World, generations, grid_at, shared_generations

DEFAULT_FPS = 10


@dataclass(frozen=True)
class Replay:
    """A range of a world's generations to be watched, perhaps against another world's.

    With no `fps`, whatever shows it chooses the speed.
    """

    world: World
    numbers: range
    against: World | None
    region: Region | None
    fps: float | None

    @classmethod
    def of(
        cls,
        world: World,
        first: When = 0,
        last: When | None = None,
        step: SupportsIndex = 1,
        *,
        against: World | None,
        region: Area | None,
        fps: float | None,
    ) -> "Replay":
        """Check what a caller gave, and turn it into generation numbers and a region."""
        if not (fps is None or (isinstance(fps, Real) and fps > 0)):
            raise InputError(f"The frames a second must be a number above 0, but got {fps!r}.")
        if against is not None:
            last = shared_generations(world, against, first, last)[-1]
        numbers = generations(world, first, last, step)
        part = None if region is None else region_in(world[numbers[0]].grid, region)
        return cls(world, numbers, against, part, fps)

    @property
    def worlds(self) -> list[World]:
        return [self.world] if self.against is None else [self.world, self.against]

    @property
    def first_last_step(self) -> tuple[int, int, int]:
        return self.numbers[0], self.numbers[-1], self.numbers.step

    def grids(self, world: World) -> Iterator[Grid]:
        if self.numbers.step > 1:  # A generation's births would need the one before it as well.
            return (grid_at(world, number) for number in self.numbers)
        return (generation.grid for generation in world.replay(*self.first_last_step))

    def pictured(self) -> Iterator[Grid | Diff]:
        """Each generation's grid or, against another world, how that one's differs from it."""
        grids = self.grids(self.world)
        return map(Grid.diff, grids, self.grids(self.against)) if self.against else grids

    @property
    def legend(self) -> list[str]:
        """The words for the cells that a comparison draws as born, and as having died."""
        return [f"only in {world.name}" for world in reversed(self.worlds)]


def check_length(numbers: range, most: int, medium: str, *, or_region: bool = False) -> None:
    """Refuse more than `most` frames, and say what step would bring them within that."""
    if len(numbers) > most:
        cause = f"{len(numbers):,} frames are past the limit of {most:,} for {medium}."
        least_step = (numbers[-1] - numbers[0]) // most + 1
        raise LimitError(cause, longer_step(least_step, or_region))


def longer_step(step: int, or_region: bool = True) -> Advice:
    """The advice for a replay that is past a limit."""
    sentence = "Use {} or more, or a shorter range" + (" with a smaller {}." if or_region else ".")
    return Advice(sentence, Keyword("step", step), Keyword("region"))
