"""Which event accounts for each generation, and which tags name it, through any forks."""

from collections.abc import Iterator
from typing import NamedTuple

from lifestore.engine.limits import MAX_GENERATION
from lifestore.errors import NotFoundError
from lifestore.history import lineage, names
from lifestore.history.endings import Ending, first_like
from lifestore.history.entries import Entry
from lifestore.history.events import Edited, Event, Forked, Setup
from lifestore.storage import tags
from lifestore.storage.world_rows import WorldRows
from lifestore.text import suggestion

LATEST = "latest"


class EventRange(NamedTuple):
    """Generations that one event accounts for. The owner is an ancestor if they are inherited."""

    owner: WorldRows
    entry: Entry
    first: int
    last: int

    @property
    def is_stored(self) -> bool:
        """Whether its first generation has a snapshot."""
        return self.entry.has_snapshots and self.entry.stored_by(self.first) == self.first


class Timeline:
    def __init__(self, rows: WorldRows) -> None:
        self.rows = rows
        self._family = {rows.id: rows}

    @property
    def setup(self) -> Setup:
        return self.rows.opening.setup

    def rows_of(self, world_id: int) -> WorldRows:
        """The rows of this world or of an ancestor."""
        if world_id not in self._family:
            self._family[world_id] = WorldRows(self.rows.database, world_id)
        return self._family[world_id]

    def ancestor_ranges(self, last: int = MAX_GENERATION) -> Iterator[lineage.AncestorRange]:
        return lineage.lineage(self.rows.id, last, lambda world: self.rows_of(world).opening)

    def event_range(self, generation: int) -> EventRange:
        """The range from a generation that the world has reached to the end of its event."""
        ancestor_range = next(each for each in self.ancestor_ranges() if each.first <= generation)
        owner = self.rows_of(ancestor_range.world)
        entry = owner.covering(generation)
        return EventRange(owner, entry, generation, min(ancestor_range.last, entry.generation))

    def event_ranges(self, first: int, last: int) -> Iterator[EventRange]:
        while first <= last:
            event_range = self.event_range(first)
            yield event_range._replace(last=min(last, event_range.last))
            first = event_range.last + 1

    def original(self, generation: int) -> EventRange:
        """As `event_range` or, in a cycle with no snapshot here, the one that it repeats."""
        event_range = self.event_range(generation)
        while (cycle := event_range.entry.cycle) and not event_range.is_stored:
            earlier = self.event_range(first_like(cycle, event_range.first))
            same_length = earlier.first + event_range.last - event_range.first
            event_range = earlier._replace(last=min(earlier.last, cycle.end, same_length))
        return event_range

    def nearest_stored(self, generation: int) -> EventRange:
        """The range that starts at the snapshot from which a generation is stepped.

        After an escape nothing is stepped, so it is then the generation's own range.
        """
        event_range = self.original(generation)
        while not (event_range.entry.ending or event_range.is_stored):
            event_range = self.event_range(event_range.entry.stored_by(event_range.first))
        return event_range

    def edits(self, first: int, last: int) -> list[int]:
        """The edits in a range. Each entry knows the latest edit, so it hops back between them."""
        edits = []
        while last >= first:
            edit = self.event_range(last).entry.last_edit
            if edit < first or edit == 0:  # Generation 0 is made by hand, but is no edit.
                break
            edits.append(edit)
            last = edit - 1
        return edits[::-1]

    def took_a_step(self, generation: int) -> bool:
        """Whether the rule was applied between the generation before and this one."""
        event = self.event_range(generation).entry.event
        if isinstance(event, Forked):
            # A fork's edit replaces a generation of its parent, and took a step if that one did.
            parent = self.rows_of(event.parent)
            is_lost = generation > parent.tip().generation  # In a repair.
            return not is_lost and Timeline(parent).took_a_step(generation)
        return event.note.stepped if isinstance(event, Edited) else True

    def unforked(self, last: int = MAX_GENERATION) -> Iterator[tuple[Entry, Event]]:
        return lineage.unforked(
            self.ancestor_ranges(last), lambda world: self.rows_of(world).entries()
        )

    def tags(self) -> dict[str, int]:
        """Each label's generation, earliest first. A fork's own hide those that it inherits."""
        found: dict[str, int] = {}
        for ancestor_range in self.ancestor_ranges():
            own = tags.own(self.rows_of(ancestor_range.world))
            for label, generation in own.items():
                if generation <= ancestor_range.last:
                    found.setdefault(label, generation)
        in_order = sorted(found, key=lambda label: (found[label], label))
        return {label: found[label] for label in in_order}

    def tagged(self, label: str) -> int:
        """The generation of a tag. Unless a tag has that label, "latest" is the latest."""
        label, known = names.normalised(label), self.tags()
        if label in known:
            return known[label]
        if label == LATEST:
            return self.rows.tip().generation
        raise self._no_tag(label, [*known, LATEST])

    def check_tag(self, label: str) -> None:
        """Raise NotFoundError unless the world has a tag, of its own or inherited."""
        label, known = names.normalised(label), self.tags()
        if label not in known:
            raise self._no_tag(label, list(known))

    def _no_tag(self, label: str, known: list[str]) -> NotFoundError:
        return NotFoundError(f"{self.rows.name!r} has no tag {label!r}.{suggestion(label, known)}")

    def generation_with(self, digest: bytes, tip: Entry) -> int | None:
        """A stored generation since the latest edit that has this digest, inherited or not."""
        for world, first, last in self.ancestor_ranges(tip.generation):
            since = max(first, tip.last_edit)
            if since <= last:
                found = self.rows_of(world).generation_with(digest, since, last)
                if found is not None:
                    return found
        return None

    def ending_at(self, generation: int) -> Ending | None:
        """What the world is known to come to, if a generation is from its start on."""
        event_range = self.event_range(generation)
        if event_range.entry.ending:
            return event_range.entry.ending
        for ancestor_range in self.ancestor_ranges():
            entry = self.rows_of(ancestor_range.world).first_ended(event_range.entry.last_edit)
            ending = entry.ending if entry else None
            if not ending or generation < ending.start:
                continue
            # An ancestor's ending counts only if it was reached before the fork left.
            if max(generation, ending.end) <= ancestor_range.last:
                return ending
        return None
