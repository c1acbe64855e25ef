"""Standard streams that behave alike on every system: outside a terminal, UTF-8 with bare LFs."""

import errno
import io
import os
import sys
from typing import Any

# PowerShell may start what it pipes with a byte order mark.
_ENCODINGS = {"stdin": "utf-8-sig", "stdout": "utf-8", "stderr": "utf-8"}


def standardise() -> None:
    for name, encoding in _ENCODINGS.items():
        stream = getattr(sys, name)
        if not isinstance(stream, io.TextIOWrapper):
            continue
        if sys.platform == "win32" and _is_redirected(stream):
            stream = _reopened(stream)
            setattr(sys, name, stream)
        stream.reconfigure(
            encoding=None if stream.isatty() else encoding,
            errors="backslashreplace" if name == "stderr" else "replace",
        )


def _is_redirected(stream: io.TextIOWrapper) -> bool:
    """Whether it is a file or a pipe. Python does not use `FileIO` for a Windows console."""
    return isinstance(getattr(stream.buffer, "raw", stream.buffer), io.FileIO)


def _reopened(stream: io.TextIOWrapper) -> io.TextIOWrapper:
    file = _WindowsFile(stream.fileno(), stream.mode, closefd=False)
    file.name = stream.name
    if file.readable():
        return io.TextIOWrapper(io.BufferedReader(file))
    flushes_promptly = stream.line_buffering or stream.write_through
    return io.TextIOWrapper(io.BufferedWriter(file), newline="\n", line_buffering=flushes_promptly)


class _WindowsFile(io.FileIO):
    """A redirected stream, with two of Windows' oddities put right.

    Windows says that NUL is a terminal, and reports a closed pipe as an invalid argument.
    """

    def isatty(self) -> bool:
        return False

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno == errno.EINVAL:
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None
            raise
