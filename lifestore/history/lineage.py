"""Which generations a fork has from which ancestor, and its history as if it had none."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from lifestore.history.entries import Entry
from lifestore.history.events import Created, Event, Evolved, Forked, Opening


class AncestorRange(NamedTuple):
    """The generations from `first` to `last` are that world's own. The range may be empty."""

    world: int
    first: int
    last: int


def lineage(world: int, last: int, opening_of: Callable[[int], Opening]) -> Iterator[AncestorRange]:
    """The range of a world and then of each ancestor, within its generations up to `last`."""
    while last >= 0:
        opening = opening_of(world)
        if isinstance(opening, Created):
            yield AncestorRange(world, 0, last)
            return
        yield AncestorRange(world, opening.last_shared + 1, last)
        world, last = opening.parent, min(last, opening.last_shared)


def unforked(
    ancestor_ranges: Iterable[AncestorRange], entries_of: Callable[[int], Iterable[Entry]]
) -> Iterator[tuple[Entry, Event]]:
    """Each entry of a lineage, oldest first, with its event as one unforked world would have it."""
    for ancestor_range in reversed(list(ancestor_ranges)):
        for entry in entries_of(ancestor_range.world):
            event = entry.event
            if isinstance(event, Forked):
                if event.edit and event.generation == 0:
                    yield entry, Created(event.setup, event.edit.flips, event.edit.note)
                elif event.edit and event.generation <= ancestor_range.last:
                    yield entry, event.edit
            elif entry.first > ancestor_range.last:
                break
            elif isinstance(event, Evolved) and entry.generation > ancestor_range.last:
                yield entry, replace(event, length=ancestor_range.last - entry.first + 1)
            else:
                yield entry, event
