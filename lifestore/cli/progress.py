"""A spinner or a bar on stderr, for as long as a command has nothing else to show."""

import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from threading import Timer
from typing import Any, TextIO

PATIENCE_SECONDS = 0.4
# Closing the first calls off a spinner that is due, and closing the second erases one that turns.
_spinner_due, _spinner_shown = ExitStack(), ExitStack()


@contextmanager
def spinner_until_output() -> Iterator[None]:
    """Every command runs inside this, so that on a terminal none starts with a long silence."""
    with ExitStack() as stack:
        if is_watched() and not _is_stdout_a_file():  # A pipe may lead to the screen too.
            stack.enter_context(redirect_stdout(_StopsSpinner(sys.stdout)))
        stack.callback(stop_spinner)
        start_spinner()
        yield


def start_spinner(label: str = "Working") -> None:
    """It appears after a moment, and turns until the next result, message or progress bar."""
    stop_spinner()
    if is_watched():
        timer = Timer(PATIENCE_SECONDS, _show_spinner, [label])
        with suppress(RuntimeError):  # The system has no more threads.
            timer.start()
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
    with _spinner_shown:
        _spinner_due.close()


def is_watched() -> bool:
    """Whether stderr is a terminal."""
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
    due, bar = time.monotonic() + PATIENCE_SECONDS, None

    def update(done: int, remark: str = "") -> None:
        nonlocal bar
        if bar is None and time.monotonic() > due and is_watched():
            from rich import progress
            from rich.console import Console

            stop_spinner()
            bar = progress.Progress(
                progress.TextColumn(label),
                progress.BarColumn(),
                progress.TextColumn("{task.completed:,}" + (f" of {total:,}" if total else "")),
                progress.TimeRemainingColumn(),
                progress.TextColumn("{task.description}"),
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=sys.stdout.isatty(),  # Results then appear above the bar.
            )
            stack.enter_context(bar).add_task("", total=total)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done, description=remark)

    with ExitStack() as stack:
        yield update
    start_spinner()


@contextmanager
def reading_history(
    numbers: range, label: str = "Reading history"
) -> Iterator[Callable[[int], None]]:
    with progress_bar(label, numbers.stop - numbers.start) as update:
        yield lambda generation: update(generation - numbers.start)
