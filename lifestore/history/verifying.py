"""Replaying the events, holding every snapshot to the result, and rebuilding those that differ."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import reduce

from lifestore.engine import Grid
from lifestore.errors import DamageError, NotFoundError
from lifestore.history.events import Event
from lifestore.history.reader import Reader
from lifestore.history.recording import replayed
from lifestore.history.timeline import Timeline
from lifestore.storage.database import Database
from lifestore.storage.queries import Snapshot, size_of

_DAMAGED_FILE = (
    "SQLite's own structure is damaged. If `life verify --repair` does not mend it, "
    "move each world to a new store with `life dump` and `life load`."
)


@dataclass
class Verdict:
    """What verifying one world found. Without a `world`, it is about the file itself.

    `damaged` are the generations whose snapshots are wrong or missing, and `repaired` says that
    they have been rebuilt. `problem` is damage that cannot be, such as to the events.
    """

    world: str | None
    snapshots: int = 0
    damaged: list[int] = field(default_factory=list)
    repaired: bool = False
    problem: str | None = None

    @property
    def sound(self) -> bool:
        return self.problem is None and (self.repaired or not self.damaged)


def reindex(database: Database) -> None:
    """Rebuild SQLite's indexes from its tables, if they disagree and that can be done."""
    if not _is_intact(database):
        with suppress(DamageError), database.writing() as queries:
            queries.reindex()


def verify(database: Database, plan: list[tuple[Timeline, int]], repair: bool) -> list[Verdict]:
    """Check each world at least as far as some generation, and then the file as a whole."""
    verdicts = []
    for timeline, last in plan:
        with suppress(NotFoundError):  # It was removed meanwhile.
            verdicts.append(_verdict(timeline, last, repair))
    if not _is_intact(database):
        verdicts.append(Verdict(None, problem=_DAMAGED_FILE))
    return verdicts


def _is_intact(database: Database) -> bool:
    with suppress(DamageError), database.reading() as queries:
        return queries.is_intact()
    return False


def _verdict(timeline: Timeline, last: int, repair: bool) -> Verdict:
    verdict, reader = Verdict(timeline.name), Reader(timeline)
    try:
        # The whole chain is checked first, so that nothing is rebuilt from a broken one.
        events = [event for event in timeline.events() if event.first - 1 <= last]
        for event, promised in _replay(timeline, events):
            with timeline.database.reading() as queries:
                rows = queries.snapshots(timeline.row(queries).id, event.first, event.generation)
            stored = {row.generation: row for row in rows}
            wrong = [r for r in promised if not _agrees(reader, r, stored.get(r.generation))]
            surplus = stored.keys() - {row.generation for row in promised}
            _settle(timeline, verdict, [*surplus, *(r.generation for r in wrong)], wrong, repair)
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
    generations = sorted(n for n in generations if isinstance(n, int))  # Damage can change a type.
    verdict.damaged += generations
    if repair and generations:
        with timeline.database.writing(size_of(rows)) as queries:
            queries.repair(timeline.row(queries), generations, rows)
        verdict.repaired = True
