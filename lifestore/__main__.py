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
            _leave_at_once()
        raise


def _leave_at_once() -> None:
    """All is closed by now, and unloading the modules would add a twentieth to a small command."""
    with suppress(OSError, AttributeError):  # A stream that is broken or absent has its usual end.
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(0)


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """Some signals unwind a command as Ctrl-C does, and then end it as their sender expects."""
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
                os._exit(128 + received[0])  # A container's first process survives that.


def _run() -> None:
    # Most of a small command's time is imports. These make no garbage and need no BLAS threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()
    streams.standardise()
    from lifestore.cli.application import application

    app = application(only=next(iter(sys.argv[1:]), None))
    gc.freeze()
    gc.enable()
    app(prog_name="life", windows_expand_args=False)  # In a pattern, * and $ are cells and rows.


if __name__ == "__main__":
    main()
