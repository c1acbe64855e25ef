"""What SQLite's errors mean to the owner of a store."""

import errno
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy.exc import DBAPIError

from lifestore.errors import Advice, Call, DamageError, DiskFullError, StoreError
from lifestore.storage.tables import PAGE_BYTES, REFUSAL

OTHER_STORE = Advice("Name another store with {}.", Call.STORE)

_OLDEST_SQLITE = 3, 37
_FAILED_WRITES = "SQLITE_IOERR_WRITE", "SQLITE_IOERR_FSYNC", "SQLITE_IOERR_TRUNCATE"
# Some of lifestore's schema lies within so many bytes of the start of a store.
_SCHEMA_BYTES = 1 << 20
# A byte of the header. If it is over 2, SQLite will not write.
_WRITE_VERSION = slice(18, 19)
WRONG_HEADER = "its header is wrong"


class ReadOnlyError(StoreError):
    pass


def check_sqlite() -> None:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise StoreError(
            f"lifestore needs SQLite 3.37 or later, but this Python has {sqlite3.sqlite_version}."
        )


def check_locks(path: Path) -> None:
    """SQLite takes a file system that refuses every lock for one where others hold them all."""
    if sys.platform == "win32":
        return
    import fcntl

    with suppress(OSError), tempfile.TemporaryFile(dir=path.parent) as probe:
        try:
            fcntl.lockf(probe, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            raise StoreError(
                f"The file system that holds {path} has no file locks, which a store needs "
                f"({errno.errorcode.get(error.errno or 0)}). Keep it on a local disk.",
                OTHER_STORE,
            ) from None


def code_of(error: BaseException | None) -> int:
    code: int = getattr(error, "sqlite_errorcode", 0)
    return code & 0xFF


def damaged(path: Path, problem: str) -> DamageError:
    return DamageError(f"{path} is damaged: {problem}.", Advice("{} mends it.", Call.REPAIR))


def _start_of_store(path: Path) -> bytes:
    """The start of a file if it is whole pages with lifestore's schema, and otherwise nothing.

    Closing a file ends this program's locks on it. So this is only for one that SQLite refuses.
    """
    with suppress(OSError), path.open("rb") as file:
        start = file.read(_SCHEMA_BYTES)
        if REFUSAL.encode() in start and path.stat().st_size % PAGE_BYTES == 0:
            return start
    return b""


def foreign(path: Path, what: str) -> StoreError:
    return StoreError(f"{path} is {what}, not a lifestore store.", OTHER_STORE)


def replaced(path: Path) -> StoreError:
    return StoreError(
        f"{path} was replaced or removed while it was open, as tools that sync folders do. "
        "Open the store again."
    )


def read_only(path: Path) -> ReadOnlyError:
    problem = "it or its folder is read-only, or not yours"
    return ReadOnlyError(f"Cannot open {path} for this: {problem}.", OTHER_STORE)


@contextmanager
def translated(path: Path) -> Iterator[None]:
    """Turn the errors of SQLite and of the system into lifestore's own."""
    try:
        yield
    except DBAPIError as error:
        raise _explained(error.orig, path) from error
    except sqlite3.DatabaseError as error:
        raise _explained(error, path) from error
    except UnicodeDecodeError as error:
        raise damaged(path, "its schema cannot be read") from error
    except OSError as error:
        raise StoreError(f"Cannot use the store {path}: {error.strerror}.", OTHER_STORE) from error


def _explained(error: BaseException | None, path: Path) -> StoreError:
    name, words = getattr(error, "sqlite_errorname", ""), ascii(str(error)[:200])
    journal = path.with_name(f"{path.name}-journal")
    if code_of(error) in (sqlite3.SQLITE_PERM, sqlite3.SQLITE_IOERR):
        check_locks(path)
    refusals = sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM
    match code_of(error):
        case sqlite3.SQLITE_NOTADB if _start_of_store(path):
            return damaged(path, WRONG_HEADER)
        case sqlite3.SQLITE_NOTADB:
            return foreign(path, "some other kind of file")
        case sqlite3.SQLITE_CANTOPEN if path.is_dir():
            return foreign(path, "a folder")
        case sqlite3.SQLITE_READONLY if int.from_bytes(_start_of_store(path)[_WRITE_VERSION]) > 2:
            return damaged(path, WRONG_HEADER)
        case sqlite3.SQLITE_ERROR if str(error) == "unsupported file format":
            return damaged(path, WRONG_HEADER)
        case sqlite3.SQLITE_READONLY if name == "SQLITE_READONLY_DBMOVED":
            return replaced(path)
        case code if (code in refusals or name == "SQLITE_IOERR_DELETE") and journal.exists():
            return StoreError(
                f"A write to {path} was interrupted, and cannot be undone in a read-only place. "
                f"Copy it and {journal.name} to a folder of your own, and open it there."
            )
        case code if code in refusals:
            return read_only(path)
        case sqlite3.SQLITE_FULL:
            return DiskFullError(f"The disk that holds {path} is full.")
        case sqlite3.SQLITE_IOERR if name in _FAILED_WRITES:
            return DiskFullError(f"The disk that holds {path} is full, or is failing.")
        # lifestore checks before it writes, so only damage makes it break a constraint.
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_CONSTRAINT:
            return damaged(path, words)
    problem = f"SQLite cannot use {path}: {words} ({name or 'no code'})."
    return StoreError(problem, Advice("{} checks the store.", Call.VERIFY))
