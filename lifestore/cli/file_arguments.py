"""Files as commands name them, where - stands for stdin or stdout."""

import sys

from lifestore.formats.files import File


def input_file(path: str) -> File:
    return sys.stdin.buffer if path == "-" else path


def names_file(path: str | None) -> bool:
    return path not in (None, "-")


def output_file(path: str | None) -> File:
    sys.stdout.flush()
    return str(path) if names_file(path) else sys.stdout.buffer
