"""Events in their places in a world's history."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from lifestore.engine import Grid
from lifestore.engine.checks import check_count, check_figure
from lifestore.engine.grid import digest_of
from lifestore.errors import InputError
from lifestore.history.endings import Cycle, Ending
from lifestore.history.events import Created, Edited, Event, Evolved, Forked


class Signature(NamedTuple):
    """Enough of a grid to know it again."""

    population: int
    digest: bytes

    @classmethod
    def of(cls, grid: Grid) -> "Signature":
        return cls(grid.population, digest_of(grid))


def _is_plausible(time: datetime) -> bool:
    return time.tzinfo is not None and 1900 < time.year < 9999


@dataclass(frozen=True)
class Entry:
    """An event, which accounts for the generations from `first` on, and leads to `result`.

    The events of one command share its id. `last_edit` is the latest generation that was made by
    hand, or 0: from there on, each generation is one step from the last.
    """

    event: Event
    command: str
    time: datetime
    result: Signature
    number: int
    first: int
    last_edit: int

    def __post_init__(self) -> None:
        for number in self.number, self.last_edit, self.result.population:
            check_figure(number, "A figure of an event")
        if not (isinstance(self.command, str) and _is_plausible(self.time)):
            raise InputError("An event needs the id of its command, and a time in UTC.")
        ending = self.ending
        if ending and not self.last_edit <= ending.start <= ending.end < self.first:
            raise InputError(
                "A world's ending lies between its last edit and the event that has it."
            )

    @classmethod
    def after(
        cls, before: "Entry | None", event: Event, command: str, time: datetime, result: Signature
    ) -> "Entry":
        """The entry for an event that comes after another entry, or opens a history."""
        number = before.number + 1 if before else 0
        first = before.generation + 1 if before else 0
        check_count(first + event.length - 1, "A generation")
        if isinstance(event, Forked):
            last_edit = event.last_edit
        elif before is None or isinstance(event, Edited):
            last_edit = first
        else:
            last_edit = before.last_edit
        return cls(event, command, time, result, number, first, last_edit)

    def follows(self, before: "Entry | None") -> bool:
        """Whether this can come next in a history that has no fork in it."""
        if self != Entry.after(before, self.event, self.command, self.time, self.result):
            return False
        if before is None:
            return isinstance(self.event, Created)
        if isinstance(self.event, Created | Forked):
            return False
        # Once a world has an ending, only an edit can take it away.
        return self.is_by_hand or before.ending in (None, self.ending)

    @property
    def generation(self) -> int:
        """The last generation that it accounts for."""
        return self.first + self.event.length - 1

    @property
    def cycle(self) -> Cycle | None:
        return self.ending if isinstance(self.ending, Cycle) else None

    @property
    def ending(self) -> Ending | None:
        return self.event.ending if isinstance(self.event, Evolved) else None

    @property
    def has_snapshots(self) -> bool:
        return not isinstance(self.event, Evolved) or self.event.every is not None

    @property
    def every(self) -> int:
        """The distance between its snapshots, if it has any."""
        return (self.event.every or 1) if isinstance(self.event, Evolved) else 1

    @property
    def has_gaps(self) -> bool:
        """Whether some of its generations can be had only by stepping to them."""
        return self.every > 1 and not self.ending

    @property
    def is_by_hand(self) -> bool:
        if isinstance(self.event, Forked):
            return self.event.edit is not None
        return isinstance(self.event, Created | Edited)

    @property
    def is_edit(self) -> bool:
        """Whether its generation follows another, and is not one step from it."""
        return self.is_by_hand and self.generation > 0

    def stored_by(self, generation: int) -> int:
        """The latest generation up to this one that the event stored.

        If there is none, it is the last generation before the event.
        """
        if generation == self.generation:
            return generation
        return max(generation // self.every * self.every, self.first - 1)
