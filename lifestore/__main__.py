"""The entry point of `life` and of `python -m lifestore`."""

import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from lifestore import streams
from lifestore.signals import INTERRUPTED, when_asked_to_end


def main() -> None:
    try:
        with _unwinding_on_signals():
            _run()
    except (KeyboardInterrupt, SystemExit) as ending:
        code = ending.code if isinstance(ending, SystemExit) else INTERRUPTED
        if code == INTERRUPTED:
            os._exit(INTERRUPTED)  # Do not wait for threads whose work is no longer wanted.
        if not code:
            _exit_without_unloading()
        raise


def _exit_without_unloading() -> None:
    """All is closed by now, and unloading the modules would add a twentieth to a small command."""
    with suppress(OSError, AttributeError):  # If a stream is broken or absent, exit as usual.
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(0)


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """Treat a request to end, such as SIGTERM, as Ctrl-C, so that the command tidies up.

    Afterwards the signal is raised again with its default effect, so that whoever sent it sees
    that the process died of it.
    """
    received: list[int] = []

    def interrupt(number: int) -> None:
        received.append(number)
        # Shells and `timeout` send a signal twice, and the second must not cut the tidying short.
        if not isinstance(sys.exception(), KeyboardInterrupt):
            raise KeyboardInterrupt

    with when_asked_to_end(interrupt):
        try:
            yield
        finally:
            if received:
                signal.signal(received[0], signal.SIG_DFL)
                signal.raise_signal(received[0])
                # A container's first process ignores such signals, so it exits with their code.
                os._exit(128 + received[0])


def _run() -> None:
    # Most of a small command's time is imports. They make no garbage, so the collector waits
    # until they are done, and NumPy need not start threads for linear algebra.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()
    streams.standardise()
    from lifestore.cli.application import application

    first_word = sys.argv[1] if len(sys.argv) > 1 else None
    app = application(only=first_word)
    gc.freeze()
    gc.enable()
    app(prog_name="life", windows_expand_args=False)  # In a pattern, * and $ are cells and rows.


if __name__ == "__main__":
    main()
