"""Adding generations: commit as they come, watch for an ending, and give way to other writers."""

import logging
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from traceback import clear_frames
from typing import SupportsIndex

from lifestore.analysis.fate import look_ahead
from lifestore.analysis.fate.cycles import CycleFinder
from lifestore.analysis.fate.population_log import affordable
from lifestore.analysis.fate.trajectory import Trajectory
from lifestore.engine import Grid
from lifestore.engine.checks import check_callable, check_count
from lifestore.engine.grid import digest_of
from lifestore.engine.limits import MAX_GENERATION, MAX_POSITION
from lifestore.errors import LimitError, at_most_one
from lifestore.history.endings import Cycle, Ending
from lifestore.history.entries import Entry, Signature
from lifestore.history.events import JUMP, Evolved, coasting
from lifestore.storage import chain
from lifestore.storage.chain import Snapshot
from lifestore.storage.reader import Reader
from lifestore.storage.world_rows import OvertakenError
from lifestore.worlds.ending_checks import EndingChecks
from lifestore.worlds.entry_maker import EntryMaker
from lifestore.worlds.recording import Recorded, Recording

# A commit is due after any of these: the first bounds what a crash loses, the others memory.
_COMMIT_SECONDS = 0.8
_COMMIT_BYTES = 4_000_000
_COMMIT_DIGESTS = 8_000
# A run that a quicker writer keeps leaving behind makes its next few steps under the lock.
_DEFEATS_BEFORE_LOCKING = 2
# In bytes times steps.
_LOOK_FOR_SHIPS = 10**9

# Each time that a run with no `every` has written so much more, it stores so many times fewer.
THINNING_BYTES, _THINNING_FACTOR = 500_000_000, 1000
_LONGEST_COMMIT_SECONDS = 600

# Where `until_repeat` gives up, unless told otherwise.
REPEAT_CAP = 100_000

StepsProgress = Callable[[int, int], None]
"""Called now and then with the generations done and the bytes written so far."""


class _Draft:
    """The rows after `tip` that are computed and not yet committed."""

    def __init__(self, tip: Entry, seconds: float) -> None:
        self.tip = tip
        self.rows: list[Snapshot] = []
        self._bytes, self._deadline = 0, time.monotonic() + seconds

    def add(self, recorded: Recorded) -> None:
        recorded.add_to(self.rows)
        self._bytes += recorded.bytes_kept

    @property
    def is_due(self) -> bool:
        return self._bytes > _COMMIT_BYTES or time.monotonic() > self._deadline


@dataclass
class Evolution:
    """One command's worth of steps: so many, or if `to` is given, those up to that generation.

    `done` counts the steps that are committed. With no `every`, it thins out as it writes.
    """

    reader: Reader
    steps: int
    every: int | None = None
    until_repeat: bool = False
    progress: StepsProgress | None = None
    to: int | None = None
    command: EntryMaker = field(default_factory=EntryMaker)
    done: int = 0
    written: int = 0

    @property
    def _thinning(self) -> int:
        return 0 if self.every else self.written // THINNING_BYTES

    @property
    def _every(self) -> int:
        return self.every or min(int(_THINNING_FACTOR**self._thinning), MAX_GENERATION)

    @property
    def _commit_seconds(self) -> float:
        """Each commit stores a generation too, so thinning has to space them out as well."""
        return min(
            _COMMIT_SECONDS * 30 ** min(max(self._thinning - 1, 0), 2), _LONGEST_COMMIT_SECONDS
        )

    def _last(self, tip: Entry) -> int:
        last = tip.generation + self.steps - self.done if self.to is None else self.to
        return check_count(last, "A generation")

    def run(self) -> None:
        defeats = 0
        self._begin(self.reader.rows.tip())
        while self._draft.tip.generation < self._last(self._draft.tip):
            if self.until_repeat and self._draft.tip.ending:
                return
            try:
                if defeats < _DEFEATS_BEFORE_LOCKING:
                    self._go_on(hurried=False)
                else:
                    with self.reader.rows.database.writing():
                        self._begin(self.reader.rows.tip())
                        self._go_on(hurried=True)
                defeats = 0
            except OvertakenError:
                defeats += 1
                self._begin(self.reader.rows.tip())
            except (LimitError, MemoryError) as error:
                clear_frames(error.__traceback__)  # Let go of the run's grids, to have room.
                self._keep_draft()
                raise
            except KeyboardInterrupt:
                if self._commit_seconds > _COMMIT_SECONDS:
                    self._keep_draft()
                raise

    def _keep_draft(self) -> None:
        if self._draft.rows:
            with suppress(OvertakenError):
                self._commit(None)

    def _go_on(self, hurried: bool) -> None:
        """Go on from the latest generation: to the end or, if hurried, to one early commit."""
        tip = self._draft.tip
        if (last := self._last(tip)) <= tip.generation:
            return
        if tip.ending is None:
            self._check_reach(tip.generation, last)
            self._record(tip.generation, last, hurried)
        elif not self.until_repeat:
            self._commit(tip.ending)

    def _check_reach(self, start: int, last: int) -> None:
        """Refuse at once a run that is sure to carry a ship past the limit of positions."""
        if last - start < MAX_POSITION // 2 or self.until_repeat or self.reader.grid(start).size:
            return
        grid = self.reader.grid(start)
        trajectory = Trajectory(grid, self.reader.stepper, start)
        limit = affordable(grid, _LOOK_FOR_SHIPS)
        if decomposition := look_ahead.fate(trajectory, limit, since=start).decomposition:
            decomposition.check_reach(last)

    def _begin(self, tip: Entry) -> None:
        self._draft = _Draft(tip, self._commit_seconds)
        self._finder = CycleFinder(self._grid, since=tip.last_edit)
        self._finder.watch(tip.generation, [tip.result.digest])
        self._trajectory: Trajectory | None = None

    def _record(self, start: int, last: int, hurried: bool) -> None:
        reader, every, patience = self.reader, self._every, 0 if hurried else _COMMIT_SECONDS / 2
        grid = reader.grid(start)
        checks = EndingChecks(self._draft.tip.last_edit, self.until_repeat)
        # In a finite world, the digests of all its generations show all that a check would.
        due = None if grid.size and every == 1 else checks
        recording = Recording(
            reader.stepper, reader.rows.id, grid, start, last, every, due, patience
        )
        with closing(recording.results()) as results:
            for recorded in results:
                if self.progress and not hurried:
                    drafted = recorded.reached - self._draft.tip.generation
                    self.progress(self.done + drafted, self.written)
                if not recorded.rows:
                    continue
                self._draft.add(recorded)
                self._finder.watch(recorded.first, recorded.digests)
                ending = None if self._finder.repeat else self._ending(checks, recorded)
                is_due = self._draft.is_due or len(self._finder.seen) > _COMMIT_DIGESTS
                if ending or self._finder.repeat or is_due or hurried or recorded.reached == last:
                    self._commit(ending := ending or self._cycle())
                    if ending or hurried or recorded.reached == last or self._thins_out(every):
                        return

    def _thins_out(self, every: int) -> bool:
        if self._every == every:
            return False
        figures = self.written // 10**6, self._draft.tip.generation, self._every
        logging.getLogger(__name__).warning(
            "This run has written %s MB, so from generation %s on it stores one generation in "
            "%s. The others can still be read, and are recomputed.",
            *(f"{n:,}" for n in figures),
        )
        return True

    def _ending(self, checks: EndingChecks, recorded: Recorded) -> Ending | None:
        for generation, grid in recorded.checks:
            trajectory = Trajectory(grid, self.reader.stepper, generation, past=self._grid)
            with suppress(LimitError):  # The run itself will stop there.
                if ending := checks.ending(trajectory):
                    return ending
        return None

    def _cycle(self) -> Cycle | None:
        if self._finder.repeat:
            return self._finder.cycle(*self._finder.repeat)
        # What follows a repeat is a repeat too, so only the last row need be looked up.
        last = self._draft.rows[-1]
        earlier = self.reader.timeline.generation_with(last.digest, self._draft.tip)
        if earlier is None:
            return None
        if digest_of(self._grid(earlier)) != last.digest:
            raise self.reader.rows.damaged(earlier, "it is indexed under another digest")
        return self._finder.cycle(earlier, last.generation)

    def _grid(self, generation: int) -> Grid:
        """Any generation, committed or not."""
        latest = self._draft.tip.generation
        if generation <= latest:
            return self.reader.grid(generation)
        self._trajectory = self._trajectory or Trajectory(
            self.reader.grid(latest), self.reader.stepper, latest
        )
        return self._trajectory[generation]

    def _signature(self, generation: int) -> Signature:
        for row in reversed(self._draft.rows):
            if row.generation == generation:
                return Signature(row.population, row.digest)
        return Signature.of(self._grid(generation))

    def _commit(self, ending: Ending | None) -> None:
        while True:
            try:
                return self._append(ending)
            except OvertakenError:
                if not self._catch_up():
                    raise

    def _catch_up(self) -> bool:
        """If another writer has only stepped part of the same way, keep the rest of the draft."""
        draft, tip = self._draft, self.reader.rows.tip()
        rows = [row for row in draft.rows if row.generation > tip.generation]
        if tip.last_edit != draft.tip.last_edit or tip.ending or not rows:
            return False
        draft.tip, draft.rows, self._trajectory = tip, rows, None
        if rows[0].base is not None:  # The other writer may not have stored that base.
            before, grid = self._grid(tip.generation), self._grid(rows[0].generation)
            rows[0] = chain.whole(self.reader.rows.id, rows[0].generation, grid, before)
        return True

    def _append(self, ending: Ending | None) -> None:
        """Append the draft and, once the world has an ending, the steps that are still owed."""
        tip, rows, entries = self._draft.tip, self._draft.rows, []
        start = tip.generation
        if ending and self._every == 1:
            rows = [row for row in rows if row.generation <= ending.end]
        if rows:
            end = rows[-1].generation
            tip = self.command.entry(tip, Evolved(end - start, self._every), self._signature(end))
            entries.append(tip)
        if ending:
            end = tip.generation if self.until_repeat else self._last(self._draft.tip)
            event = coasting(end - tip.generation, ending)
            entries.append(tip := self.command.entry(tip, event, self._within(ending, end)))
        self.reader.rows.append(entries, rows)
        self.done += tip.generation - start
        self.written += chain.size_of(rows)
        self._begin(tip)

    def _within(self, ending: Ending, generation: int) -> Signature:
        if isinstance(ending, Cycle):
            return self._signature(ending.first_like(generation))
        decomposition = self.reader.decomposition(ending, self._grid)
        decomposition.check_reach(generation)
        return Signature.of(decomposition.at(generation))


def asked(
    reader: Reader,
    steps: SupportsIndex | None,
    to: SupportsIndex | None,
    every: SupportsIndex | None,
    jump: bool,
    until_repeat: bool,
    progress: StepsProgress | None,
) -> Evolution:
    """The run that `World.evolve` was asked for, once its arguments are known to make sense."""
    at_most_one(steps=steps, to=to)
    at_most_one(every=every, jump=bool(jump))
    usual = REPEAT_CAP if until_repeat else 1
    steps = check_count(usual if steps is None else steps, "The number of steps")
    to = None if to is None else check_count(to, "A generation")
    if every is not None:
        every = check_count(every, "The distance between stored generations", least=1)
    if progress is not None:
        check_callable(progress, "`progress`")
    return Evolution(reader, steps, JUMP if jump else every, until_repeat, progress, to)
