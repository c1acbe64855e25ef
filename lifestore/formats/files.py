"""Patterns from files, and files that are written whole or not at all."""

import errno
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, BinaryIO

from lifestore.errors import InputError
from lifestore.formats.parsing import MAX_FILE_BYTES, is_state, parse_pattern
from lifestore.formats.pattern import Pattern

File = str | os.PathLike[str] | BinaryIO
"""A path, or a file that is open in binary mode."""

_SQLITE = b"SQLite format 3\0"
# How many symbolic links are followed in one path. Linux gives up after as many.
_MOST_LINKS = 40


def check_not_cells(file: object) -> None:
    """For those who put the file first, as `np.save` does."""
    if is_state(file) and not isinstance(file, str):
        raise InputError("The cells come first, and the file comes second.")


def file_name(file: File) -> str:
    """A file's name without its folder, or nothing for a stream that has none."""
    path = file if isinstance(file, str | os.PathLike) else getattr(file, "name", None)
    return Path(os.fsdecode(path)).name if isinstance(path, str | bytes | os.PathLike) else ""


def ending_of(file: File) -> str:
    return Path(file_name(file)).suffix[1:].lower()


def _is_text(file: File) -> bool:
    return hasattr(file, "encoding")


def _checked_stream(stream: BinaryIO, mode: str) -> BinaryIO:
    method, ability = ("read", "readable") if mode == "rb" else ("writelines", "writable")
    if not hasattr(stream, method):
        raise InputError(f"A file is a path or an open file, but got {type(stream).__name__}.")
    if _is_text(stream):
        problem = "open in text mode"
    elif getattr(stream, "closed", False):
        problem = "closed"
    elif hasattr(stream, ability) and not getattr(stream, ability)():
        problem = f"not {ability}"
    else:
        return stream
    raise InputError(f"The file is {problem}. Give its path, or open it with {mode!r}.")


def _path(name: str | os.PathLike[str]) -> Path:
    """Windows' shells leave ~ to the program."""
    return Path(os.path.expanduser(name))  # noqa: PTH111


def _cause(error: OSError, name: str | os.PathLike[str]) -> str | None:
    """Why a file did not open. Windows also says "denied" of a folder, or of a file in use."""
    if os.name != "nt" or not isinstance(error, PermissionError):
        return error.strerror
    if os.path.isdir(_path(name)):  # noqa: PTH112
        return os.strerror(errno.EISDIR)
    return "Permission denied, or another program has it open"


@contextmanager
def opened(file: File) -> Iterator[BinaryIO]:
    if not isinstance(file, str | os.PathLike):
        yield _checked_stream(file, "rb")
        return
    try:
        stream = _path(file).open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {os.fspath(file)}: {_cause(error, file)}.") from None
    except ValueError:
        raise InputError(f"Cannot read {os.fspath(file)!r}: no file has such a name.") from None
    with stream:
        yield stream


def read_pattern(file: File, *, alive: str | None = None, read_as: str | None = None) -> Pattern:
    """The pattern in a file of any known format. The keywords are `parse_pattern`'s."""
    source: AbstractContextManager[Any] = nullcontext(file) if _is_text(file) else opened(file)
    with source as stream:
        name = file_name(file) or "the file"
        return parse_pattern(
            stream.read(MAX_FILE_BYTES + 1), alive=alive, read_as=read_as, name=name
        )


@contextmanager
def replacing(file: File) -> Iterator[BinaryIO]:
    """A stream whose bytes take the file's place once they are all written."""
    if not isinstance(file, str | os.PathLike):
        yield _checked_stream(file, "wb")
        return
    try:
        with _writer(_path(file)) as stream:
            yield stream
    except OSError as error:
        if error.errno == errno.EPIPE:
            raise
        raise InputError(f"Cannot write {os.fspath(file)}: {_cause(error, file)}.") from None


class _AbandonedWriteError(Exception):
    """Raised inside `replacing`, so that it deletes its draft and leaves the file alone."""


def check_writable(name: str | os.PathLike[str]) -> None:
    """Refuse now what `replacing` would refuse after some long work. The file stays as it is."""
    path = _path(name)
    if os.path.exists(path) and not (path.is_file() or path.is_dir()):  # noqa: PTH110
        return  # Whoever reads a pipe would take its closing for the end.
    with suppress(_AbandonedWriteError), replacing(name):
        raise _AbandonedWriteError


def _writer(path: Path) -> AbstractContextManager[BinaryIO]:
    if _is_database(path):
        raise InputError(f"{path} is a database, so it is not replaced. Name another file.")
    if descriptor := _descriptor(path):
        # The shell has opened it, with > or >>, and may write more after this. To open it again
        # by its name would empty it, or lose the place in it.
        if descriptor["process"] in (None, str(os.getpid())):
            return open(int(descriptor["number"]), "wb", closefd=False)
        return path.open("ab")
    if path.exists() and not path.is_file():  # A pipe or a device cannot be swapped.
        return path.open("wb")
    return _draft_that_replaces(Path(os.path.realpath(path)))


def _is_database(path: Path) -> bool:
    with suppress(PermissionError):
        if path.is_file():
            with path.open("rb") as existing:
                return existing.read(len(_SQLITE)) == _SQLITE
    return False


def _descriptor(path: Path) -> re.Match[str] | None:
    """The process and the number of the open descriptor that a path such as /dev/stdout leads to.

    Links are followed one at a time, since the last one leads on to the file behind it.
    """
    form = r"(/dev|/proc/(?P<process>\d+)(/task/\d+)?)/fd/(?P<number>\d{1,9})"
    for _ in range(_MOST_LINKS):
        path = Path(os.path.realpath(path.parent), path.name)
        if (match := re.fullmatch(form, str(path))) or not path.is_symlink():
            return match
        path = path.parent / path.readlink()
    raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))


@contextmanager
def _draft_that_replaces(path: Path) -> Iterator[BinaryIO]:
    if path.exists():
        path.open("r+b").close()  # A rename would replace even a file that is write-protected.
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
