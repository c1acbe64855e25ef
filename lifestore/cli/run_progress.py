"""What `life evolve` shows while a long run goes on."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lifestore.cli.output import bytes_text, say
from lifestore.cli.progress import progress_bar
from lifestore.worlds.thinning import THINNING_BYTES

# A run's pace is judged after so many seconds. If it then needs so many more, it gets a hint.
SECONDS_TO_JUDGE, _LONG_RUN_SECONDS = 2, 30
_JUMP_HINT = "This is a long run. --jump is quicker: it stores only the last generation."


@contextmanager
def run_progress(
    total: int | None, *, may_end_early: bool, may_thin_out: bool, may_hint: bool
) -> Iterator[Callable[[int, int], None]]:
    """A function to call with the steps done, of so many in all, and the bytes written."""
    began, certain_total = time.monotonic(), None if may_end_early else total
    with progress_bar("Evolving", total) as update:

        def progress(done: int, written: int) -> None:
            nonlocal may_hint
            if may_hint and _is_long(time.monotonic() - began, done, certain_total):
                may_hint = False
                say(_JUMP_HINT)
            update(done, _size_in_words(written, done, certain_total, may_thin_out))

        yield progress


def _is_long(seconds: float, done: int, total: int | None) -> bool:
    """Whether a run that has done so much in so many seconds has long to go at that pace."""
    if not (done and total) or seconds < SECONDS_TO_JUDGE:
        return False
    return seconds * (total - done) / done > _LONG_RUN_SECONDS


def _size_in_words(written: int, done: int, total: int | None, may_thin_out: bool) -> str:
    """What a run has written, and what it will have written at this rate.

    A run that thins out stores fewer generations each time it has written `THINNING_BYTES`, so no
    rate holds beyond that point.
    """
    if not (written and done and total):
        return f"{bytes_text(written)} written"
    expected = written * total // done
    next_thinning = (written // THINNING_BYTES + 1) * THINNING_BYTES
    if may_thin_out and expected > next_thinning:
        return f"{bytes_text(written)} written, thins by {bytes_text(next_thinning)}"
    return f"{bytes_text(written)} of about {bytes_text(expected)}"
