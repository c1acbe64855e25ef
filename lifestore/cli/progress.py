"""A spinner or a bar on stderr, for as long as a command has nothing else to show.

Rich draws both. What is written here is the wait before they appear, which Rich does not offer. A
command that is done by then does not flicker, and is spared the import of Rich, which would add
about 4% to `life new`, `life evolve` and `life show`. The spinner is started by a timer's thread,
so that it appears even while the command is busy in one long call.
"""

import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from threading import Timer
from typing import TYPE_CHECKING, Any, TextIO

from lifestore.text import figure

if TYPE_CHECKING:
    from rich.progress import Progress

# A shorter wait would make quick commands flicker, and a longer one would look like a hang.
_WAIT_SECONDS = 0.4
# A longer total would leave no room for the bar.
_LONG_TOTAL = 10**10
# An estimate past this says nothing: such a run is either stopped, or starts to jump.
_LONGEST_ESTIMATE_SECONDS = 100 * 3600
# Closing this cancels the timer of a spinner that has not appeared yet.
_spinner_due = ExitStack()
# Closing this erases a spinner that has.
_spinner_shown = ExitStack()


@contextmanager
def spinner_until_output() -> Iterator[None]:
    """Every command runs inside this, so that on a terminal none starts with a long silence."""
    with ExitStack() as stack:
        if is_stderr_a_terminal() and not _is_stdout_a_file():  # A pipe may lead to the screen too.
            stack.enter_context(redirect_stdout(_StopsSpinner(sys.stdout)))
        stack.callback(stop_spinner)
        start_spinner()
        yield


def start_spinner(label: str = "Working") -> None:
    """It appears after a moment, and turns until the next result, message or progress bar."""
    stop_spinner()
    if is_stderr_a_terminal():
        timer = Timer(_WAIT_SECONDS, _show_spinner, [label])
        with suppress(RuntimeError):  # The system has no more threads.
            timer.start()
            # An exit stack calls these in reverse: first cancel, and then join.
            _spinner_due.callback(timer.join)
            _spinner_due.callback(timer.cancel)


def _show_spinner(label: str) -> None:
    from rich import console, live, spinner

    stderr = console.Console(stderr=True)
    turning = spinner.Spinner("line" if stderr.options.ascii_only else "dots", label)
    _spinner_shown.enter_context(
        live.Live(turning, console=stderr, transient=True, redirect_stdout=False)
    )


def stop_spinner() -> None:
    """Call this before using the terminal other than through `say` or `sys.stdout`."""
    try:
        _spinner_due.close()  # This comes first, since it waits for a spinner that is appearing.
    finally:
        _spinner_shown.close()


def is_stderr_a_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


class _StopsSpinner:
    """A stream that takes the spinner off the screen before anything is written to it."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        if name not in ("isatty", "flush"):
            stop_spinner()
        return getattr(self._stream, name)


def _is_stdout_a_file() -> bool:
    with suppress(OSError, AttributeError):  # There is no stdout, or it has no descriptor.
        return stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
    return False


@contextmanager
def progress_bar(label: str, total: int | None) -> Iterator[Callable[..., None]]:
    """A function to call with the work done, and a remark. Long work gets a bar."""
    start_spinner(label)  # The first call may be long in coming.
    due = time.monotonic() + _WAIT_SECONDS
    bar = None

    def update(done: int, remark: str = "") -> None:
        nonlocal bar
        if bar is None and time.monotonic() > due and is_stderr_a_terminal():
            stop_spinner()
            bar = stack.enter_context(_new_bar(label, total))
            bar.add_task("", total=total)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done, description=remark)

    with ExitStack() as stack:
        yield update
    start_spinner()


def _new_bar(label: str, total: int | None) -> "Progress":
    from rich import progress
    from rich.console import Console
    from rich.text import Text

    class TimeRemaining(progress.TimeRemainingColumn):
        def render(self, task: progress.Task) -> Text:
            is_believable = (task.time_remaining or 0) < _LONGEST_ESTIMATE_SECONDS
            return super().render(task) if is_believable else Text()

    out_of = f" of {figure(total, _LONG_TOTAL)}" if total else ""
    return progress.Progress(
        progress.TextColumn(label),
        progress.BarColumn(),
        progress.TextColumn("{task.completed:,}" + out_of),
        TimeRemaining(),
        progress.TextColumn("{task.description}"),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # Results then appear above the bar.
    )


@contextmanager
def reading_history(
    numbers: range, label: str = "Reading history"
) -> Iterator[Callable[[int], None]]:
    with progress_bar(label, numbers.stop - numbers.start) as update:
        yield lambda generation: update(generation - numbers.start)
