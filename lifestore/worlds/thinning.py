"""Which generations a run stores, and how often it commits. A short run stores them all.

Unless it is told which, a long run stores fewer and fewer, so that it does not fill the disk: one
in 1,000 after 500 MB, one in a million after 1,000 MB, and so on. On the open plane, where HashLife
can jump, a run of very many steps thins out sooner, and always to at most 100 more snapshots.

Once a world repeats or has settled, a long rest of its run is not stored at all.
"""

import logging
import time

from lifestore.engine.limits import MAX_GENERATION

THINNING_BYTES = 500_000_000
_THINNING_FACTOR = 1000
# HashLife can cross any distance, but only if it need not stop often. More rows than this would
# make the rest of a run take longer than its first 500 MB did.
_MOST_THINNED_ROWS = 100
# Even the smallest rows of so many steps take 1 GB, so such a run is sure to thin out. A sparse
# pattern, such as a gun, takes minutes to write 500 MB, and is given only so many seconds.
TOO_MANY_TO_STORE, SECONDS_STORED_WHOLE = 10**7, 10
# After an ending, a run stores its rest if that takes no more snapshots than this.
MOST_ROWS_AFTER_ENDING = 1000

# Longer between commits means fewer waits for the disk, and more work lost in a crash.
COMMIT_SECONDS = 0.8
_COMMIT_SECONDS_THINNED_TWICE = 24
_COMMIT_SECONDS_THINNED_MORE = 600


class Thinning:
    """`open_steps` are the steps of the run if it is on the open plane, and otherwise 0."""

    def __init__(self, chosen_every: int | None, open_steps: int) -> None:
        self.bytes_written = 0
        self._chosen_every, self._open_steps = chosen_every, open_steps
        self._began, self._times_thinned = time.monotonic(), 0

    @property
    def every(self) -> int:
        """The generations that are multiples of this are stored."""
        if not self._times_thinned:
            return self._chosen_every or 1
        every = min(int(_THINNING_FACTOR**self._times_thinned), MAX_GENERATION)
        while self._open_steps > every * _MOST_THINNED_ROWS:
            every *= 10
        return every

    @property
    def commits_rarely(self) -> bool:
        """Each commit stores its last generation too, so in the end commits must thin out."""
        return self._times_thinned >= 2

    @property
    def seconds_between_rows(self) -> float:
        """A draft can be committed only at a row, so a skip makes one at least so often."""
        return COMMIT_SECONDS / 2

    @property
    def commit_seconds(self) -> float:
        if not self.commits_rarely:
            return COMMIT_SECONDS
        is_twice = self._times_thinned == 2
        return _COMMIT_SECONDS_THINNED_TWICE if is_twice else _COMMIT_SECONDS_THINNED_MORE

    def stores_rest(self, start: int, last: int) -> bool:
        """Whether the generations after `start`, which follow an ending, get their snapshots."""
        rows = (last - 1) // self.every - start // self.every + 1
        return self._chosen_every == 1 or rows <= MOST_ROWS_AFTER_ENDING

    def note_commit(self, size: int) -> None:
        self.bytes_written += size
        if self._chosen_every is None:
            is_late = time.monotonic() - self._began >= SECONDS_STORED_WHOLE
            is_overdue = is_late and self._open_steps > TOO_MANY_TO_STORE
            self._times_thinned = max(self.bytes_written // THINNING_BYTES, int(is_overdue))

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
