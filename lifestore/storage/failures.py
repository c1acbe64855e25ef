"""What SQLite's errors mean to the owner of a store."""

import errno
import sqlite3
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from lifestore.errors import Advice, Call, DamageError, DiskFullError, StoreError

OTHER_STORE = Advice("Name another store with {}.", Call.STORE)

_OLDEST_SQLITE = 3, 37
_FAILED_WRITES = "SQLITE_IOERR_WRITE", "SQLITE_IOERR_FSYNC", "SQLITE_IOERR_TRUNCATE"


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


def explained(error: BaseException | None, path: Path) -> StoreError:
    name, words = getattr(error, "sqlite_errorname", ""), ascii(str(error)[:200])
    journal = path.with_name(f"{path.name}-journal")
    if code_of(error) in (sqlite3.SQLITE_PERM, sqlite3.SQLITE_IOERR):
        check_locks(path)
    refusals = sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM
    match code_of(error):
        case sqlite3.SQLITE_NOTADB:
            return foreign(path, "some other kind of file")
        case sqlite3.SQLITE_CANTOPEN if path.is_dir():
            return foreign(path, "a folder")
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
            return DamageError(f"{path} is damaged: {words}.", Advice("{} says more.", Call.VERIFY))
    return StoreError(f"SQLite cannot use {path}: {words} ({name or 'no code'}).")
