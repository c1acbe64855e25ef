"""The ways in which a system asks a program to end."""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

# The exit code after Ctrl-C.
INTERRUPTED = 130
# SIGHUP is a terminal that closes. SIGBREAK is that on Windows, and Ctrl-Break too.
_REQUESTS_TO_END = [
    each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGBREAK")
]
# Windows' number for a console that closes.
_CLOSE_EVENT = 2
# How long Windows then lets a program live.
_GRACE_SECONDS = 5


@contextmanager
def when_asked_to_end(handle: Callable[[int], object]) -> Iterator[None]:
    """Call `handle` on the main thread, with the number of any such signal but Ctrl-C."""
    with ExitStack() as handlers:
        for number in _REQUESTS_TO_END:
            if signal.getsignal(number) is not signal.SIG_IGN:  # Respect `nohup`.
                former = signal.signal(number, lambda received, _frame: handle(received))
                handlers.callback(signal.signal, number, former)
        if sys.platform == "win32":
            _watch_for_console_closing()
        yield


if sys.platform == "win32":
    import ctypes

    def _on_console_event(event: int) -> bool:
        """Windows ends the process when this returns, so it waits while the main thread tidies."""
        if event == _CLOSE_EVENT and callable(signal.getsignal(signal.SIGBREAK)):
            signal.raise_signal(signal.SIGBREAK)
            time.sleep(_GRACE_SECONDS)
        return False

    _CONSOLE_HANDLER = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(_on_console_event)

    @cache
    def _watch_for_console_closing() -> None:
        ctypes.windll.kernel32.SetConsoleCtrlHandler(_CONSOLE_HANDLER, True)
