"""Patterns from files, and files that are written whole or not at all."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from lifestore.errors import InputError
from lifestore.formats.pattern import Pattern
from lifestore.formats.reading import MAX_FILE_BYTES, parse_pattern

File = str | os.PathLike[str] | BinaryIO
"""A path, or a file that is open in binary mode."""

_SQLITE = b"SQLite format 3\0"


@contextmanager
def opened(file: File) -> Iterator[BinaryIO]:
    if not isinstance(file, str | os.PathLike):
        yield file
        return
    try:
        stream = Path(file).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"Cannot read {os.fspath(file)}: {error.strerror}.") from None
    with stream:
        yield stream


def read_pattern(file: File, *, alive: str | None = None) -> Pattern:
    """The pattern in a file of any known format. `alive` names a picture's live symbol."""
    with opened(file) as stream:
        name = Path(str(getattr(stream, "name", "the file"))).name
        return parse_pattern(stream.read(MAX_FILE_BYTES + 1), alive=alive, name=name)


@contextmanager
def replacing(file: File) -> Iterator[BinaryIO]:
    """A stream whose bytes take the file's place once they are all written."""
    if not isinstance(file, str | os.PathLike):
        yield file
        return
    path = Path(file)
    try:
        if path.exists() and not path.is_file():  # A pipe or a device cannot be swapped.
            with path.open("wb") as stream:
                yield stream
        else:
            with _swapped_in(path.resolve()) as stream:
                yield stream
    except OSError as error:
        if error.errno == errno.EPIPE:
            raise
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


@contextmanager
def _swapped_in(path: Path) -> Iterator[BinaryIO]:
    if path.exists():
        with path.open("r+b") as existing:
            if existing.read(len(_SQLITE)) == _SQLITE:
                raise InputError(f"{path} is a database, so it is not replaced. Name another file.")
    draft = path.with_name(f".life-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
