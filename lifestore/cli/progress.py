"""What a long job says on stderr: how far it is and, if it is stopped, what is kept."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from traceback import clear_frames

from lifestore.cli.output import say
from lifestore.cli.spinner import PATIENCE_SECONDS, is_watched, start_spinner, stop_spinner
from lifestore.errors import DiskFullError, LifeError
from lifestore.worlds.world import World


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


@contextmanager
def saying_what_is_kept(kept: Callable[[BaseException], str | None]) -> Iterator[None]:
    """Whatever stops a long run, add to its message how far it came."""
    try:
        yield
    except (LifeError, MemoryError, KeyboardInterrupt) as error:
        if isinstance(error, MemoryError):  # Let go of the run's grids, to have room to ask.
            clear_frames(error.__traceback__)
        with suppress(LifeError, MemoryError):
            if note := kept(error):
                error.add_note(note)
                if isinstance(error, KeyboardInterrupt):
                    say(f"Interrupted. {note}")
        raise


def naming_last_generation(world: World) -> AbstractContextManager[None]:
    def kept(error: BaseException) -> str:
        is_full = isinstance(error, DiskFullError)
        advice = " Free some space, or store less with --every K." if is_full else ""
        return f"{world.name!r} is kept up to generation {world.generation}.{advice}"

    return saying_what_is_kept(kept)
