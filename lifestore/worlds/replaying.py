"""Computing a history again from its events alone, and holding each event to what it claims."""

from collections.abc import Iterator
from contextlib import closing, suppress

from lifestore.analysis.cycles import Cycle, CycleFinder
from lifestore.analysis.settling import settlement_of
from lifestore.engine import Grid, bulk
from lifestore.errors import DamageError
from lifestore.history.entries import Entry, Fingerprint
from lifestore.history.events import Ending, Evolved
from lifestore.storage import chain
from lifestore.storage.chain import Snapshot
from lifestore.worlds.reader import Reader
from lifestore.worlds.recording import Recording

# Far more than one commit ever holds, on any machine. They bound what a forged event can cost.
_MOST_ROWS, _MOST_BYTES, _MOST_STEPS, _MOST_WORK = 10_000, 100_000_000, 5 * 10**8, 2 * 10**10


class FalseEventError(Exception):
    """An event claims what is not so."""


def fits_a_commit(entry: Entry, blank: Grid) -> bool:
    """On the open plane, HashLife may take any number of steps."""
    steps = entry.event.length if isinstance(entry.event, Evolved) else 0
    return (blank.size is None or steps <= _MOST_STEPS) and steps // entry.every <= _MOST_ROWS


def replay(
    reader: Reader, entries: list[Entry], grid: Grid
) -> Iterator[tuple[Entry, list[Snapshot]]]:
    """Each entry with the rows that it promises. The reader has those of the entries before it."""
    ending = None
    for entry in entries:
        if entry.ending and entry.ending != ending:
            with suppress(DamageError):  # Damaged snapshots are reported as such.
                _check_ending(reader, entry.ending, entry.last_edit)
        try:
            grid, rows = _replayed(reader, entry, grid)
            is_true = Fingerprint.of(grid) == entry.result
        except ValueError:
            is_true = False
        if not is_true:
            raise FalseEventError(
                f"its events do not lead to the generation {entry.generation} that they describe."
            )
        yield entry, rows
        ending = entry.ending


def _check_ending(reader: Reader, ending: Ending, since: int) -> None:
    grid = reader.grid(ending.end)
    if isinstance(ending, Cycle):
        finder, claim = CycleFinder(reader.grid, since), "cycle"
        is_true = (
            reader.grid(ending.start) == grid and finder.cycle(ending.start, ending.end) == ending
        )
    else:
        # A forged period must not prolong the search: no real one was seen in a longer look.
        longest, claim = min(ending.period, ending.end - since + 64), "settled objects"
        found = settlement_of(grid, ending.end, longest, reader.stepper)
        is_true = found is not None and found.settling(reader.grid, since) == ending
    if not is_true:
        raise FalseEventError(
            f"it has no {claim} of period {ending.period} from generation {ending.start}."
        )


def _replayed(reader: Reader, entry: Entry, grid: Grid) -> tuple[Grid, list[Snapshot]]:
    world, stepper = reader.rows.id, reader.stepper
    if not isinstance(entry.event, Evolved):
        after = bulk.within_limits(entry.event.applied(grid))
        return after, [
            chain.whole(world, entry.generation, after, grid)
        ] if entry.is_by_hand else []
    stepper.expect(grid, entry.event.length)
    recording = Recording(stepper, world, grid, entry.first - 1, entry.generation, entry.every)
    rows: list[Snapshot] = []
    size, most_work = 0, stepper.work + _MOST_WORK
    with closing(recording.batches()) as batches:
        for batch in batches:
            if size > _MOST_BYTES or stepper.work > most_work:
                raise ValueError("more than one commit holds")
            batch.add_to(rows)
            size += batch.bytes_kept
    return recording.grid, rows
