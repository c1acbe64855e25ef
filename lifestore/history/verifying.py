"""Replaying the events, holding every snapshot to the result, and rebuilding those that differ."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce
from itertools import takewhile

from lifestore.engine import Grid
from lifestore.errors import DamageError
from lifestore.history.events import Event
from lifestore.history.reader import Reader
from lifestore.history.recording import replayed
from lifestore.history.timeline import Timeline
from lifestore.storage.queries import Snapshot, size_of


@dataclass
class Verdict:
    """What verifying one world found.

    `damaged` are the generations whose snapshots are wrong or missing, and `repaired` says that
    they have been rebuilt. `problem` is damage that cannot be, such as to the events.
    """

    world: str
    snapshots: int = 0
    damaged: list[int] = field(default_factory=list)
    repaired: bool = False
    problem: str | None = None

    @property
    def sound(self) -> bool:
        return self.problem is None and (self.repaired or not self.damaged)


def verify(timeline: Timeline, last: int, repair: bool) -> Verdict:
    """Check a world's own events and snapshots, at least as far as generation `last`."""
    verdict, reader = Verdict(timeline.name), Reader(timeline)
    try:
        # The whole chain is checked first, so that nothing is rebuilt from a broken one.
        events = list(takewhile(lambda event: event.first - 1 <= last, list(timeline.events())))
        for event, promised in _replay(timeline, events):
            with timeline.database.reading() as queries:
                rows = queries.snapshots(timeline.id, event.first, event.generation)
            stored = {row.generation: row for row in rows}
            wrong = [r for r in promised if not _agrees(reader, r, stored.pop(r.generation, None))]
            _settle(timeline, verdict, [row.generation for row in wrong] + [*stored], wrong, repair)
            verdict.snapshots += len(promised)
        with timeline.database.reading() as queries:
            strays = queries.snapshots_out_of_history(timeline.id)
        _settle(timeline, verdict, strays, [], repair)
    except DamageError as error:
        verdict.problem = str(error)
    return verdict


def _replay(timeline: Timeline, events: list[Event]) -> Iterator[tuple[Event, list[Snapshot]]]:
    grid = _inherited(timeline)
    for event in events:
        try:
            grid, rows = replayed(timeline.id, grid, event)
        except ValueError:
            raise DamageError(
                f"World {timeline.name!r} is damaged: its events do not lead to the generation "
                f"{event.generation} that they describe."
            ) from None
        yield event, rows


def _inherited(timeline: Timeline) -> Grid:
    """The grid that a world's first event starts from. That event's digest vouches for it."""
    last = timeline.opening.last_inherited
    if last < 0:
        return timeline.blank
    try:
        return Reader(timeline).grid(last)
    except DamageError:
        events = timeline.whole_history(last)
        return reduce(lambda grid, event: event.applied(grid), events, timeline.blank)


def _agrees(reader: Reader, promised: Snapshot, stored: Snapshot | None) -> bool:
    if stored is None or stored == promised:
        return stored is not None
    # The same cells may have been encoded another way, so it is enough that they can be read.
    try:
        reader.grid(promised.generation)
    except DamageError:
        return False
    return stored._replace(base=promised.base, cells=promised.cells) == promised


def _settle(
    timeline: Timeline, verdict: Verdict, generations: list[int], rows: list[Snapshot], repair: bool
) -> None:
    verdict.damaged += sorted(generations)
    if repair and generations:
        with timeline.database.writing(size_of(rows)) as queries:
            queries.repair(timeline.row(queries), generations, rows)
        verdict.repaired = True
