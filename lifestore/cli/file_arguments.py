"""Files as commands name them, where - stands for stdin or stdout."""

import os
import sys
from typing import BinaryIO

from lifestore.cli.spinner import stop_spinner
from lifestore.formats.files import File


def standard_input() -> BinaryIO:
    if sys.stdin.isatty():
        stop_spinner()  # It would write over what is typed.
    return sys.stdin.buffer


def input_file(path: str) -> File:
    if _is_device_or_pipe(path):
        stop_spinner()
    return standard_input() if path == "-" else path


def names_file(path: str | None) -> bool:
    return path not in (None, "-")


def output_file(path: str | None) -> File:
    sys.stdout.flush()
    if path and _is_device_or_pipe(path):
        stop_spinner()
    return str(path) if names_file(path) else sys.stdout.buffer


def _is_device_or_pipe(path: str) -> bool:
    """Such as /dev/stdout. Unlike `Path`, `os.path` does not raise for a path that cannot be."""
    return os.path.exists(path) and not os.path.isfile(path)  # noqa: PTH110, PTH113
