"""Computing a history again from its events alone, and holding each event to what it claims."""

from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from typing import NamedTuple

from lifestore.analysis.fate.cycles import CycleFinder
from lifestore.analysis.fate.settling import decomposition_of
from lifestore.engine import Grid
from lifestore.engine.grid import within_limits
from lifestore.errors import DamageError
from lifestore.history.endings import Cycle, Ending
from lifestore.history.entries import Entry, Signature
from lifestore.history.events import Evolved
from lifestore.native import policy
from lifestore.storage import chain
from lifestore.storage.chain import Snapshot
from lifestore.storage.reader import Reader
from lifestore.worlds.after_ending import AfterEnding
from lifestore.worlds.recorded import Recorded, Stops
from lifestore.worlds.recording import Recording

# The stored format allows an event no more, and one commit never comes near them.
_MOST_ROWS, _MOST_STEPS = 10_000, 5 * 10**8
# The rows of one event are handed on in parts of about this size, so that memory stays flat.
_HELD_BYTES = 32_000_000


class FalseEventError(Exception):
    """An event claims what is not so."""


def is_within_the_format(entry: Entry, blank: Grid) -> bool:
    """Whether an event keeps to the stored format's limits on steps and rows."""
    if not (isinstance(entry.event, Evolved) and entry.has_snapshots):
        return True
    steps = entry.event.length
    # On the open plane, HashLife may take any number of steps, and after an ending none is taken.
    has_too_many_steps = blank.size is not None and not entry.ending and steps > _MOST_STEPS
    return not has_too_many_steps and steps // entry.every <= _MOST_ROWS


class ExpectedRows(NamedTuple):
    """The rows that the generations from `first` to `last` should have.

    A large event comes in several parts, and only the last of them has its `entry`.
    """

    first: int
    last: int
    rows: list[Snapshot]
    entry: Entry | None


def recomputed(reader: Reader, entries: list[Entry], grid: Grid) -> Iterator[ExpectedRows]:
    """The rows that some entries should have, starting from the grid before the first.

    Raises FalseEventError at an entry whose result or ending is untrue. An ending is checked
    through the reader, so the rows given so far must be in the store by then.
    """
    ending = None
    for entry in entries:
        if entry.ending and entry.ending != ending:
            with suppress(DamageError):  # Damaged snapshots are reported as such.
                _check_ending(reader, entry.ending, entry.last_edit)
        try:
            grid, last_rows = yield from _rows_of_entry(reader, entry, grid)
            is_true = Signature.of(grid) == entry.result
        except ValueError:
            is_true = False
        if not is_true:
            raise FalseEventError(
                f"its events do not lead to the generation {entry.generation} that they describe."
            )
        yield last_rows
        ending = entry.ending


def _check_ending(reader: Reader, ending: Ending, since: int) -> None:
    grid = reader.grid(ending.end)
    if isinstance(ending, Cycle):
        finder, claim = CycleFinder(reader.grid, since), "cycle"
        is_true = (
            reader.grid(ending.start) == grid and finder.cycle(ending.start, ending.end) == ending
        )
    else:
        found = decomposition_of(grid, ending.end, ending.period, reader.stepper)
        claim = "settled objects"
        is_true = found is not None and found.escape(reader.grid, since) == ending
    if not is_true:
        raise FalseEventError(
            f"it has no {claim} of period {ending.period} from generation {ending.start}."
        )


def _rows_of_entry(
    reader: Reader, entry: Entry, grid: Grid
) -> Generator[ExpectedRows, None, tuple[Grid, ExpectedRows]]:
    """Yields the earlier parts of a large event. Returns its last grid and its last part."""
    world, first, last = reader.rows.id, entry.first, entry.generation
    if not isinstance(entry.event, Evolved):
        after = within_limits(entry.event.applied(grid, reader.stepper.step))
        rows = [chain.whole_snapshot(world, last, after, grid)] if entry.is_by_hand else []
        return after, ExpectedRows(first, last, rows, entry)
    if entry.ending:
        rest = AfterEnding(reader, entry.ending, grid, first - 1)
        rows = []
        if entry.has_snapshots:
            first, rows = yield from _in_parts(first, rest.results(last, entry.every))
        return within_limits(rest.grid(last)), ExpectedRows(first, last, rows, entry)
    policy.expect(grid, entry.event.length)
    recording = Recording(reader.stepper, grid, Stops(world, first - 1, last, entry.every))
    first, rows = yield from _in_parts(first, recording.results())
    return recording.grid, ExpectedRows(first, last, rows, entry)


def _in_parts(
    first: int, results: Generator[Recorded, None, None]
) -> Generator[ExpectedRows, None, tuple[int, list[Snapshot]]]:
    """Yields each part but the last, whose first generation and rows it returns."""
    rows: list[Snapshot] = []
    size = 0
    with closing(results):
        for recorded in results:
            recorded.add_to(rows)
            size += recorded.bytes_kept
            if size > _HELD_BYTES and len(rows) > 1:  # The last row may be provisional.
                part_end = rows[-2].generation
                yield ExpectedRows(first, part_end, rows[:-1], None)
                first = part_end + 1
                rows, size = rows[-1:], 0
    return first, rows
