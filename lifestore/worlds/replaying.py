"""Computing a history again from its events alone, and holding each event to what it claims."""

from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from typing import NamedTuple

from lifestore.analysis.cycles import Cycle, CycleFinder
from lifestore.analysis.settling import settlement_of
from lifestore.engine import Grid, bulk
from lifestore.errors import DamageError
from lifestore.history.entries import Entry, Fingerprint
from lifestore.history.events import Ending, Evolved, Settled
from lifestore.storage import chain
from lifestore.storage.chain import Snapshot
from lifestore.worlds.reader import Reader
from lifestore.worlds.recording import Recording

# The stored format allows an event no more, and one commit never comes near them.
_MOST_ROWS, _MOST_STEPS = 10_000, 5 * 10**8
_LOT_BYTES = 32_000_000


class FalseEventError(Exception):
    """An event claims what is not so."""


def is_within_the_format(entry: Entry, blank: Grid) -> bool:
    """On the open plane, HashLife may take any number of steps."""
    steps = entry.event.length if isinstance(entry.event, Evolved) else 0
    return (blank.size is None or steps <= _MOST_STEPS) and steps // entry.every <= _MOST_ROWS


class Lot(NamedTuple):
    """The rows that some generations should have. The last lot of an event has its `entry`."""

    first: int
    last: int
    rows: list[Snapshot]
    entry: Entry | None


def replay(reader: Reader, entries: list[Entry], grid: Grid) -> Iterator[Lot]:
    """The rows that some entries promise. The reader has those of the lots before."""
    ending = None
    for entry in entries:
        if entry.ending and entry.ending != ending:
            with suppress(DamageError):  # Damaged snapshots are reported as such.
                _check_ending(reader, entry.ending, entry.last_edit)
        try:
            grid, last_lot = yield from _replayed(reader, entry, grid)
            is_true = Fingerprint.of(grid) == entry.result
        except ValueError:
            is_true = False
        if not is_true:
            raise FalseEventError(
                f"its events do not lead to the generation {entry.generation} that they describe."
            )
        yield last_lot
        ending = entry.ending


def _check_ending(reader: Reader, ending: Ending, since: int) -> None:
    grid = reader.grid(ending.end)
    if isinstance(ending, Cycle):
        finder, claim = CycleFinder(reader.grid, since), "cycle"
        is_true = (
            reader.grid(ending.start) == grid and finder.cycle(ending.start, ending.end) == ending
        )
    else:
        found = settlement_of(grid, ending.end, ending.period, reader.stepper)
        claim = "settled objects"
        is_true = found is not None and found.settling(reader.grid, since) == ending
    if not is_true:
        raise FalseEventError(
            f"it has no {claim} of period {ending.period} from generation {ending.start}."
        )


def _replayed(reader: Reader, entry: Entry, grid: Grid) -> Generator[Lot, None, tuple[Grid, Lot]]:
    """Yields the lots of a large event, so that memory stays flat. It returns the last one."""
    world, first = reader.rows.id, entry.first
    if not isinstance(entry.event, Evolved):
        after = bulk.within_limits(_applied(reader, entry, grid))
        rows = [chain.whole(world, entry.generation, after, grid)] if entry.is_by_hand else []
        return after, Lot(first, entry.generation, rows, entry)
    reader.stepper.expect(grid, entry.event.length)
    recording = Recording(reader.stepper, world, grid, first - 1, entry.generation, entry.every)
    rows, size = [], 0
    with closing(recording.batches()) as batches:
        for batch in batches:
            batch.add_to(rows)
            size += batch.bytes_kept
            if size > _LOT_BYTES and len(rows) > 1:  # The last row may yet be dropped.
                yield Lot(first, rows[-2].generation, rows[:-1], None)
                first, rows, size = rows[-2].generation + 1, rows[-1:], 0
    return recording.grid, Lot(first, entry.generation, rows, entry)


def _applied(reader: Reader, entry: Entry, grid: Grid) -> Grid:
    """A settled world's objects give at once what its steps would."""
    if isinstance(entry.event, Settled):
        with suppress(DamageError):
            return reader.settlement(entry.event.settling).at(entry.generation)
    return entry.event.applied(grid)
