"""Adding generations to a world: step, snapshot, commit.

A `Recording` steps the grid and makes snapshots. They gather in a `Draft`, which is committed as
one event at the end of the run, or about once a second in a long one. So a run computes without
holding the store's lock, and a crash loses only the draft.

The rest is for long runs and busy stores. `Thinning` may store fewer generations, `AfterEnding`
calculates those of a world that repeats or has settled, and `Turns` gives way to other writers.
"""

from collections.abc import Callable, Generator
from contextlib import closing, suppress
from traceback import clear_frames

from lifestore.errors import LimitError
from lifestore.history.entries import Entry
from lifestore.history.events import JUMP
from lifestore.storage.reader import Reader
from lifestore.storage.world_rows import OvertakenError
from lifestore.worlds.after_ending import AfterEnding
from lifestore.worlds.draft import Draft
from lifestore.worlds.ending_checks import EndingChecks
from lifestore.worlds.entry_maker import EntryMaker
from lifestore.worlds.goal import Goal
from lifestore.worlds.other_writers import Turns
from lifestore.worlds.recorded import Recorded, Stops
from lifestore.worlds.recording import Recording
from lifestore.worlds.thinning import Thinning

StepsProgress = Callable[[int, int], None]
"""Called now and then with the generations done and the bytes written so far."""


class Evolution:
    """One run towards a goal. With an `every`, only its multiples and the last are stored."""

    def __init__(
        self,
        reader: Reader,
        goal: Goal,
        every: int | None = None,
        progress: StepsProgress | None = None,
        entry_maker: EntryMaker | None = None,
    ) -> None:
        self._reader, self._goal, self._progress = reader, goal, progress
        self._entry_maker, self._turns = entry_maker or EntryMaker(), Turns(reader.rows.database)
        self._tip = reader.rows.tip()
        steps = goal.last_after(self._tip) - self._tip.generation
        self._thinning = Thinning(every, 0 if reader.timeline.setup.blank.size else steps)

    def run(self) -> None:
        while not self._goal.is_reached_by(self._tip):
            with self._turns.next():
                self._tip = self._reader.rows.tip()
                if not self._goal.is_reached_by(self._tip):
                    self._step_and_commit()

    def _step_and_commit(self) -> None:
        """Go on until the goal is reached, or the rest has to be recorded in another way.

        Taking the next result is what steps. A short run has one result, and commits once.
        """
        start, last, every = self._tip, self._goal.last_after(self._tip), self._thinning.every
        self._checks = EndingChecks(start.last_edit, self._goal.until_repeat, every == JUMP)
        draft = self._new_draft()
        if draft.skips_rest:
            self._commit(draft)
            return
        try:
            with closing(self._recording(start, last, every)) as results:
                for recorded in results:
                    self._report(recorded.reached)
                    draft.add(recorded)
                    must_stop = recorded.reached == last or self._turns.holds_lock
                    is_time_to_commit = recorded.rows and (must_stop or draft.is_due)
                    if not is_time_to_commit:
                        continue
                    draft.look_for_stored_cycle()
                    self._commit(draft)
                    draft = self._new_draft()
                    if must_stop or self._tip.ending != start.ending:
                        return
                    if self._thinning.every != every:
                        self._thinning.announce(self._tip.generation)
                        return
        except (LimitError, MemoryError, KeyboardInterrupt) as error:
            self._rescue(draft, error)
            raise

    def _recording(self, tip: Entry, last: int, every: int) -> Generator[Recorded, None, None]:
        reader, grid = self._reader, self._reader.grid(tip.generation)
        if tip.ending:
            return AfterEnding(reader, tip.ending, grid, tip.generation).results(last, every)
        # Nothing escapes from a finite world, and if every digest is seen, so is any cycle.
        digests_suffice = grid.size is not None and every == 1
        checks = None if digests_suffice else self._checks.starting_from(grid)
        stops = Stops(reader.rows.id, tip.generation, last, every, checks)
        seconds_between_rows = 0 if self._turns.holds_lock else self._thinning.seconds_between_rows
        return Recording(reader.stepper, grid, stops, seconds_between_rows).results()

    def _new_draft(self) -> Draft:
        return Draft(self._reader, self._tip, self._goal, self._thinning, self._checks)

    def _commit(self, draft: Draft) -> None:
        self._tip = draft.commit(self._entry_maker)

    def _report(self, reached: int) -> None:
        if self._progress and not self._turns.holds_lock:  # It must not keep others waiting.
            steps = self._goal.steps_done + reached - self._tip.generation
            self._progress(steps, self._thinning.bytes_written)

    def _rescue(self, draft: Draft, error: BaseException) -> None:
        """Keep what was computed before an error. After Ctrl-C, a second's work is not worth it."""
        clear_frames(error.__traceback__)  # Let go of the run's grids, to have room.
        is_worth_it = self._thinning.commits_rarely or not isinstance(error, KeyboardInterrupt)
        if draft.snapshots and is_worth_it:
            draft.forget_ending()  # The error may have come from following it.
            with suppress(OvertakenError):
                self._commit(draft)
