"""All that can happen to a world.

A world's history is a list of events. It opens with `Created` or `Forked`, and goes on with any
number of the others. Each adds `length` generations, and `applied` takes the last generation
before it to its own last one. Nothing else is needed to compute every generation again.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from lifestore.engine import Grid
from lifestore.engine.checks import check_count, check_figure
from lifestore.engine.limits import MAX_GENERATION
from lifestore.errors import InputError
from lifestore.history.endings import Cycle, Ending
from lifestore.history.origin import Origin, Symbols
from lifestore.text import printable

Step = Callable[[Grid, int], Grid]
"""Gives a grid so many generations later. Whoever applies an event brings one."""


@dataclass(frozen=True)
class Setup:
    """What never changes in a world. `blank` has its size, edges and rule, and no cells."""

    blank: Grid
    symbols: Symbols
    origin: Origin

    def __post_init__(self) -> None:
        # One letter can become two characters in lower case.
        if not all(len(symbol) in (1, 2) and symbol.isprintable() for symbol in self.symbols):
            raise InputError("The symbols of a picture must be printable characters.")
        if not isinstance(self.origin.seed, int | None):
            raise InputError("A seed must be a whole number.")


class EventCells(Protocol):
    """Cells as an event keeps them: packed, since an event is held long and seldom applied."""

    @property
    def data(self) -> bytes: ...

    def unpacked(self) -> Grid: ...


@dataclass(frozen=True)
class EditNote:
    """What the log says of an edit: the cells that it set and cleared, and where they came from."""

    set: int
    cleared: int
    restored: int | None = None
    stamped: str | None = None
    stepped: bool = False

    def __post_init__(self) -> None:
        for number in self.set, self.cleared, self.restored or 0:
            check_figure(number, "A figure of an edit")
        if self.stamped is not None and self.stamped != printable(self.stamped):
            raise InputError("The name of a stamp must be printable.")


@dataclass(frozen=True)
class Created:
    """The world began, with these cells as generation 0."""

    setup: Setup
    cells: EventCells
    note: EditNote | None = None
    length = 1

    def applied(self, grid: Grid, step: Step) -> Grid:
        return grid | self.cells.unpacked()


@dataclass(frozen=True)
class Edited:
    """Someone made the next generation by hand. `flips` are the cells that they changed.

    If the note says `stepped`, the rule was applied first, so the world has kept its clock.
    """

    flips: EventCells
    note: EditNote
    length = 1

    def applied(self, grid: Grid, step: Step) -> Grid:
        return (step(grid, 1) if self.note.stepped else grid) ^ self.flips.unpacked()


@dataclass(frozen=True)
class Forked:
    """The world branched off another, whose generations it shares up to `generation`.

    With an `edit`, that last generation is its own: the edit makes it from the one before.
    `last_edit` is the latest of all these generations that was made by hand.
    """

    setup: Setup
    parent: int
    generation: int
    last_edit: int
    edit: Edited | None = None

    def __post_init__(self) -> None:
        check_count(self.parent, "A fork's parent", least=1)
        check_count(self.generation, "A fork's generation", least=self.last_edit)

    @property
    def length(self) -> int:
        return self.generation + 1

    @property
    def last_shared(self) -> int:
        return self.generation - 1 if self.edit else self.generation

    def applied(self, grid: Grid, step: Step) -> Grid:
        """From the last generation that it shares."""
        return self.edit.applied(grid, step) if self.edit else grid


JUMP = MAX_GENERATION
"""The `every` of a run that stores only its end."""


@dataclass(frozen=True)
class Evolved:
    """The rule was applied `length` times. The multiples of `every`, and the last, were stored.

    With an `ending`, the world was known to go round a cycle, or to fly apart. Only then may
    `every` be None: nothing was stored, and a `length` of 0 just records that the ending was found.
    """

    length: int
    every: int | None = 1
    ending: Ending | None = None

    def __post_init__(self) -> None:
        check_count(self.length, "The number of steps", least=0 if self.every is None else 1)
        if self.every is None and self.ending is None:
            raise InputError("Steps have snapshots, unless the world's ending is known.")
        if self.every is not None:
            check_count(self.every, "The distance between stored generations", least=1)
        if self.ending:
            check_count(self.ending.start, "The start of an ending")
            check_count(self.ending.period, "The period of an ending", least=1)
            check_count(self.ending.end, "The end of an ending", least=self.ending.start)

    def applied(self, grid: Grid, step: Step) -> Grid:
        if isinstance(self.ending, Cycle):
            return step(grid, self.length % self.ending.period)
        return step(grid, self.length)


Opening = Created | Forked
Event = Opening | Edited | Evolved
