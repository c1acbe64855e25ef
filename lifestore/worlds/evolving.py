"""Adding generations to a world. One call of `World.evolve` is one run, an `Evolution`.

Drafts and commits. A run computes without holding the store's lock. A `Recording` steps the grid
and makes snapshot rows, which gather in a `Draft`. The draft is committed as one event once it is
0.8 seconds old, or `Draft` or `EndingWatch` holds too much, and an empty draft takes its place. So
a crash loses only the draft.

Thinning. Unless it is told which generations to store, a run stores them all at first, and fewer
and fewer as it writes more, so that it does not fill the disk. `Thinning` has the figures.

Watching for an ending. An `EndingWatch` sees every generation that joins the draft. Once the world
is known to cycle, or to be objects that fly apart for ever, watching stops. With `until_repeat`
the run ends there. Otherwise it stores the rest as it was asked to, unless that is long. One event
with no snapshots then stands for all the steps that remain.

Giving way to other writers. A commit must follow the world's latest event, so it fails with
OvertakenError if another writer has committed first. Then:

1. If the other has only taken some of the same steps, the rest of the draft is committed.
2. Otherwise the draft is thrown away, and the run starts again from the new latest generation.
3. After two such restarts, the run takes the lock first and makes one small commit under it, so
   that a quicker writer cannot hold it back for ever. It then starts counting restarts anew.

A run counts only the steps that it commits itself: two runs of 100 steps add 200 generations.
"""

import logging
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from traceback import clear_frames
from typing import SupportsIndex

from lifestore.engine.checks import check_callable, check_count
from lifestore.engine.limits import MAX_GENERATION
from lifestore.errors import LimitError, at_most_one
from lifestore.history.endings import Ending
from lifestore.history.entries import Entry
from lifestore.history.events import JUMP
from lifestore.storage.reader import Reader
from lifestore.storage.world_rows import OvertakenError
from lifestore.worlds.after_ending import AfterEnding
from lifestore.worlds.draft import Draft
from lifestore.worlds.ending_checks import EndingChecks
from lifestore.worlds.ending_watch import EndingWatch
from lifestore.worlds.entry_maker import EntryMaker
from lifestore.worlds.recording import Recording

# Where `until_repeat` gives up, unless told otherwise.
REPEAT_CAP = 100_000

# After an ending, a run stores its rest if that takes no more snapshots than this.
MOST_ROWS_AFTER_ENDING = 1000

THINNING_BYTES = 500_000_000
_THINNING_FACTOR = 1000
# HashLife can cross any distance, but only if it need not stop often. More rows than this would
# make the rest of a run take longer than its first 500 MB did.
_MOST_THINNED_ROWS = 100
# Even the smallest rows of so many steps take 1 GB, so such a run is sure to thin out. A sparse
# pattern, such as a gun, takes minutes to write 500 MB, and is given only so many seconds.
TOO_MANY_TO_STORE, SECONDS_STORED_WHOLE = 10**7, 10

# Longer between commits means fewer waits for the disk, and more work lost in a crash.
_COMMIT_SECONDS = 0.8
_COMMIT_SECONDS_THINNED_TWICE = 24
_COMMIT_SECONDS_THINNED_MORE = 600

# Fewer would make other writers wait more often, and more would waste more drafts.
_RESTARTS_BEFORE_LOCKING = 2

StepsProgress = Callable[[int, int], None]
"""Called now and then with the generations done and the bytes written so far."""


@dataclass(frozen=True)
class Thinning:
    """Which generations a run stores, and how often it commits, after so many bytes and seconds.

    It stores one generation in 1,000 after 500 MB, one in a million after 1,000 MB, and so on.
    A run whose caller has chosen an `every` never thins out.

    On the open plane, where HashLife can jump, a run has `open_steps`. If they are very many it
    thins out sooner, and always by enough that it needs at most 100 more rows.
    """

    chosen_every: int | None
    open_steps: int
    bytes_written: int
    seconds: float

    @property
    def times(self) -> int:
        """How many times the run has thinned out."""
        if self.chosen_every:
            return 0
        is_overdue = self.open_steps > TOO_MANY_TO_STORE and self.seconds >= SECONDS_STORED_WHOLE
        return max(self.bytes_written // THINNING_BYTES, int(is_overdue))

    @property
    def every(self) -> int:
        """The generations that are multiples of this are stored."""
        if self.chosen_every:
            return self.chosen_every
        every = min(int(_THINNING_FACTOR**self.times), MAX_GENERATION)
        while self.times and self.open_steps > every * _MOST_THINNED_ROWS:
            every *= 10
        return every

    @property
    def commits_rarely(self) -> bool:
        """Each commit stores its last generation too, so in the end commits must thin out."""
        return self.times >= 2

    @property
    def commit_seconds(self) -> float:
        if not self.commits_rarely:
            return _COMMIT_SECONDS
        return _COMMIT_SECONDS_THINNED_TWICE if self.times == 2 else _COMMIT_SECONDS_THINNED_MORE

    def announce(self, generation: int) -> None:
        if self.bytes_written >= THINNING_BYTES:
            reason = f"has written {self.bytes_written // 10**6:,} MB"
        else:
            reason = f"has over {TOO_MANY_TO_STORE:,} steps, which are too many to store"
        logging.getLogger(__name__).warning(
            "This run %s, so from generation %s on it stores one generation in %s. "
            "The others can still be read, and are recomputed.",
            reason,
            f"{generation:,}",
            f"{self.every:,}",
        )


@dataclass
class Evolution:
    """One run: so many `steps` or, if `to` is given, the steps up to that generation."""

    reader: Reader
    steps: int
    every: int | None = None
    until_repeat: bool = False
    progress: StepsProgress | None = None
    to: int | None = None
    entry_maker: EntryMaker = field(default_factory=EntryMaker)
    steps_committed: int = 0
    bytes_written: int = 0

    def run(self) -> None:
        tip = self.reader.rows.tip()
        self._first_generation = tip.generation
        self._began, self._seconds_at_commit = time.monotonic(), 0.0
        self._start_draft(tip)
        restarts = 0
        while not self._is_finished():
            try:
                if restarts < _RESTARTS_BEFORE_LOCKING:
                    self._advance(holds_lock=False)
                else:
                    self._advance_under_lock()
                restarts = 0
            except OvertakenError:
                restarts += 1
                self._start_draft(self.reader.rows.tip())
            except (LimitError, MemoryError) as error:
                clear_frames(error.__traceback__)  # Let go of the run's grids, to have room.
                self._rescue_draft()
                raise
            except KeyboardInterrupt:
                if self._thinning.commits_rarely:  # Otherwise the draft is under a second's work.
                    self._rescue_draft()
                raise

    @property
    def _thinning(self) -> Thinning:
        is_open = self.reader.timeline.setup.blank.size is None
        steps = self.steps if self.to is None else self.to - self._first_generation
        open_steps = steps if is_open else 0
        return Thinning(self.every, open_steps, self.bytes_written, self._seconds_at_commit)

    def _target(self) -> int:
        """The generation to reach. Unless `to` fixes it, other writers' steps move it on."""
        steps_left = self.steps - self.steps_committed
        target = self._draft.tip.generation + steps_left if self.to is None else self.to
        return check_count(target, "A generation")

    def _is_finished(self) -> bool:
        tip = self._draft.tip
        return tip.generation >= self._target() or (self.until_repeat and tip.ending is not None)

    # Computing

    def _advance_under_lock(self) -> None:
        """Make one small commit that no other writer can overtake."""
        with self.reader.rows.database.writing():
            self._start_draft(self.reader.rows.tip())
            if not self._is_finished():
                self._advance(holds_lock=True)

    def _advance(self, holds_lock: bool) -> None:
        ending = self._draft.tip.ending
        if ending is None:
            self._step_and_commit(holds_lock)
        elif self._stores_rest(ending):
            self._fill_draft_after(ending, holds_lock)
            self._commit(ending=None)
        else:
            self._commit(ending)

    def _stores_rest(self, ending: Ending) -> bool:
        """Whether the generations after an ending are to have their snapshots."""
        if self.until_repeat:
            return False
        start, every = max(ending.end, self._draft.tip.generation), self._thinning.every
        rows = (self._target() - 1) // every - start // every + 1
        return self.every == 1 or rows <= MOST_ROWS_AFTER_ENDING

    def _fill_draft_after(self, ending: Ending, holds_lock: bool) -> None:
        start = self._draft.tip.generation
        rest = AfterEnding(self.reader, ending, self.reader.grid(start), start)
        with closing(rest.results(self._target(), self._thinning.every)) as results:
            for recorded in results:
                self._draft.add(recorded)
                if not holds_lock:
                    self._report_progress(recorded.reached)
                if self._draft.rows and (holds_lock or self._draft.is_due):
                    return

    def _step_and_commit(self, holds_lock: bool) -> None:
        """Fill and commit one draft after another, until the target or an ending is reached.

        It returns to `run` sooner if the run thins out, since that needs a new recording, and
        after its first commit if it holds the lock, since others are waiting.
        """
        checks = EndingChecks(self._draft.tip.last_edit, self.until_repeat)
        recording = self._new_recording(checks, holds_lock)
        with closing(recording.results()) as results:
            for recorded in results:
                if not holds_lock:  # The caller's function must not keep other writers waiting.
                    self._report_progress(recorded.reached)
                if not recorded.rows:
                    continue

                self._draft.add(recorded)
                ending = self._watch.watch(recorded, checks)
                must_stop = holds_lock or recorded.reached == recording.last
                if not (ending or must_stop or self._draft.is_due or self._watch.is_full):
                    continue

                ending = ending or self._watch.cycle_with_stored()
                self._commit(ending)
                if ending or must_stop:
                    return
                if self._thinning.every != recording.every:
                    self._thinning.announce(self._draft.tip.generation)
                    return

    def _new_recording(self, checks: EndingChecks, holds_lock: bool) -> Recording:
        start, every = self._draft.tip.generation, self._thinning.every
        grid = self.reader.grid(start)
        # Nothing escapes from a finite world, and if every digest is seen, so is any cycle.
        digests_suffice = grid.size is not None and every == 1
        return Recording(
            self.reader.stepper,
            self.reader.rows.id,
            grid,
            start,
            last=self._target(),
            every=every,
            checks=None if digests_suffice else checks,
            seconds_between_rows=0 if holds_lock else _COMMIT_SECONDS / 2,
        )

    def _report_progress(self, reached: int) -> None:
        if self.progress:
            steps_in_draft = reached - self._draft.tip.generation
            self.progress(self.steps_committed + steps_in_draft, self.bytes_written)

    # Committing

    def _start_draft(self, tip: Entry) -> None:
        self._draft = Draft(self.reader, tip, self._thinning.commit_seconds)
        self._watch = EndingWatch(self.reader, self._draft)

    def _commit(self, ending: Ending | None) -> None:
        """Commit the draft, and start the next. Raises OvertakenError if the draft is of no use."""
        draft = self._draft
        skips_rest = ending is not None and not self._stores_rest(ending)
        if ending and skips_rest and self._thinning.every == 1:
            draft.drop_after(ending.end)  # What is stored then depends on the world alone.
        while True:
            ending_goes_to = self._target() if skips_rest and not self.until_repeat else None
            try:
                new_tip, size = draft.commit(
                    self.entry_maker, self._thinning.every, ending, ending_goes_to
                )
                break
            except OvertakenError:
                was_rebased = draft.rebase(self.reader.rows.tip())
                if not was_rebased:
                    raise
        self.steps_committed += new_tip.generation - draft.tip.generation
        self.bytes_written += size
        self._seconds_at_commit = time.monotonic() - self._began
        self._start_draft(new_tip)

    def _rescue_draft(self) -> None:
        """Keep what was computed before an error, if that is still possible."""
        if self._draft.rows:
            with suppress(OvertakenError):
                self._commit(ending=None)


def checked_evolution(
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
    if steps is None:
        steps = REPEAT_CAP if until_repeat else 1
    steps = check_count(steps, "The number of steps")
    if to is not None:
        to = check_count(to, "A generation")
    if every is not None:
        every = check_count(every, "The distance between stored generations", least=1)
    if progress is not None:
        check_callable(progress, "`progress`")
    return Evolution(reader, steps, JUMP if jump else every, until_repeat, progress, to)
