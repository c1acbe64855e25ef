"""A terminal may close at any moment, and the player has to outlive it for long enough to save."""

import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TextIO


def has_terminal() -> bool:
    """A terminal that has closed no longer counts as one."""
    return sys.stdin.isatty() and sys.stdout.isatty()


def resume_only_after_suspending() -> None:
    """Textual takes any SIGCONT for the end of a suspension, and starts all its threads again.

    But `timeout` and a closing terminal send one too, and the surplus threads would never end.
    """
    if sys.platform == "win32":
        return
    import asyncio  # A replay that opens no player is quicker without it.

    suspend, resume = signal.getsignal(signal.SIGTSTP), signal.getsignal(signal.SIGCONT)

    def suspend_and_resume() -> None:
        if callable(suspend) and callable(resume):
            suspend(signal.SIGTSTP, None)  # This returns when the process is continued.
            resume(signal.SIGCONT, None)

    # A plain handler could break into a write to the screen, and wait for ever for its lock.
    asyncio.get_running_loop().add_signal_handler(signal.SIGTSTP, suspend_and_resume)
    signal.signal(signal.SIGCONT, signal.SIG_DFL)


@contextmanager
def dropping_failed_output() -> Iterator[None]:
    """Textual draws through a short queue, which a thread empties into the original streams.

    One failed write would end that thread. The queue would then fill and block the player for ever.
    """
    with ExitStack() as restore:
        for name in "__stdout__", "__stderr__":
            stream = getattr(sys, name)
            restore.callback(setattr, sys, name, stream)
            setattr(sys, name, _NeverFailing(stream))
        yield


class _NeverFailing:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> None:
        with suppress(OSError):
            self._stream.write(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
