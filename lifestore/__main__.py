"""The entry point of `life` and of `python -m lifestore`."""

import gc
import io
import os
import sys

_INTERRUPTED = 130


def main() -> None:
    # Most of a small command's time is imports. These make no garbage and need no BLAS threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()
    for stream in sys.stdin, sys.stdout:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        from lifestore.cli import app

        gc.freeze()
        gc.enable()
        app(prog_name="life")
    except (KeyboardInterrupt, SystemExit) as ending:
        if getattr(ending, "code", _INTERRUPTED) == _INTERRUPTED:
            os._exit(_INTERRUPTED)  # Do not wait for threads whose work is no longer wanted.
        raise


if __name__ == "__main__":
    main()
