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
from lifestore.history.endings import Cycle, Ending, Escape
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


def _check_steps(length: int, every: int | None) -> None:
    check_count(length, "The number of steps", least=0 if every is None else 1)
    if every is not None:
        check_count(every, "The distance between stored generations", least=1)


@dataclass(frozen=True)
class Evolved:
    """The rule was applied `length` times. The multiples of `every`, and the last, were stored."""

    length: int
    every: int = 1

    def __post_init__(self) -> None:
        _check_steps(self.length, self.every)

    def applied(self, grid: Grid, step: Step) -> Grid:
        return step(grid, self.length)


@dataclass(frozen=True)
class Cycled:
    """The world went on round a cycle that it had completed.

    With an `every`, generations were stored as by `Evolved`, and otherwise none was.
    A `length` of 0 only records that the cycle was found.
    """

    length: int
    cycle: Cycle
    every: int | None = None

    def __post_init__(self) -> None:
        _check_steps(self.length, self.every)
        check_count(self.cycle.start, "The start of a cycle")
        check_count(self.cycle.period, "The period of a cycle", least=1)

    def applied(self, grid: Grid, step: Step) -> Grid:
        return step(grid, self.length % self.cycle.period)


@dataclass(frozen=True)
class Settled:
    """The world went on as objects that fly apart and never meet.

    Its `every` and a `length` of 0 mean what they do in `Cycled`.
    """

    length: int
    escape: Escape
    every: int | None = None

    def __post_init__(self) -> None:
        _check_steps(self.length, self.every)
        check_count(self.escape.start, "A lifespan")
        check_count(self.escape.period, "The period of the objects", least=1)
        check_count(self.escape.end, "The generation of the proof", least=self.escape.start)

    def applied(self, grid: Grid, step: Step) -> Grid:
        return step(grid, self.length)


Opening = Created | Forked
Steps = Evolved | Cycled | Settled
Event = Opening | Edited | Steps


def event_after_ending(length: int, ending: Ending, every: int | None = None) -> Cycled | Settled:
    """The event for so many steps of a world whose ending is known."""
    if isinstance(ending, Cycle):
        return Cycled(length, ending, every)
    return Settled(length, ending, every)
