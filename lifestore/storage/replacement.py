"""Putting a new store in the place of a damaged one, which is kept beside it.

At every moment the store's path leads to all of the old store or all of the new one.
"""

import os
import shutil
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from threading import Timer
from typing import BinaryIO

from lifestore.errors import StoreError
from lifestore.storage import failures
from lifestore.storage.database import check_room, places_to_keep
from lifestore.storage.locking import BUSY_SECONDS, PATIENCE_SECONDS


class Replacement:
    """`file` is the damaged store, and the new one is to be made at `new_path`."""

    def __init__(self, path: Path, file: BinaryIO, held: ExitStack) -> None:
        self.file, self.new_path = file, Path(f"{path}.salvage")
        self._copy_path = Path(f"{path}.salvage-copy")
        self._path, self._held, self._as_found = path, held, _state_of(path)

    def put_in_place(self) -> Path:
        """Returns where the damaged store is kept."""
        kept = next(place for place in places_to_keep(self._path) if not place.exists())
        try:
            self._swap(kept)
        except Exception:
            kept.unlink(missing_ok=True)  # The damaged store is still in its place.
            raise
        # A program that is waiting for the old file must give up before it gets the lock. It would
        # otherwise take the new store's journal for its own.
        Timer(2 * BUSY_SECONDS, self._held.pop_all().close).start()
        return kept

    def _swap(self, kept: Path) -> None:
        _copy_permissions(self._path, self.new_path)
        if sys.platform == "win32":
            self._held.close()  # It replaces no file that is open, even by this program.
        self._check_unchanged()
        try:
            self._path.replace(self._path)  # This only asks whether it can be replaced.
            kept.hardlink_to(self._path)
        except OSError:
            self._held.close()
            self._write_over(kept)
            return
        self.new_path.replace(self._path)

    def _write_over(self, kept: Path) -> None:
        """For a file that stays open, or a disk with no hard links. It is one transaction."""
        check_room(self._path, 2 * self._path.stat().st_size)  # For a copy, and for the journal.
        shutil.copyfile(self._path, self._copy_path)
        with self._copy_path.open("r+b") as copy:
            os.fsync(copy.fileno())
        self._copy_path.replace(kept)
        _copy_permissions(self._path, kept)
        with _connected(self._path) as old, _connected(self.new_path) as new:
            old.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
            self._check_unchanged()
            new.backup(old)

    def _check_unchanged(self) -> None:
        if _state_of(self._path) != self._as_found:
            raise StoreError(f"Another program has changed {self._path} meanwhile. Try again.")

    def remove_new(self) -> None:
        for path in self.new_path, Path(f"{self.new_path}-journal"), self._copy_path:
            path.unlink(missing_ok=True)


@contextmanager
def replacement_of(path: Path) -> Iterator[Replacement]:
    """Other programs can read the store meanwhile, but wait to write to it."""
    path = path.resolve()
    with failures.translated(path), ExitStack() as held:
        file = held.enter_context(path.open("r+b"))  # Closed last, since that would end the lock.
        _lock(held.enter_context(_connected(path)), path)
        replacement = Replacement(path, file, held)
        replacement.remove_new()  # A repair that was killed leaves it.
        check_room(path, path.stat().st_size)
        try:
            yield replacement
        finally:
            replacement.remove_new()


def _lock(connection: sqlite3.Connection, path: Path) -> None:
    try:
        connection.execute("BEGIN IMMEDIATE")
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        # A file that is too damaged to be locked cannot be written to by others either.
        if failures.code_of(error) == sqlite3.SQLITE_BUSY:
            raise
    if Path(f"{path}-wal").exists():
        raise StoreError(
            f"Another program has given {path} a write-ahead log, which a repair cannot read. "
            "End that with the SQL `PRAGMA journal_mode = DELETE`."
        )


def _connected(path: Path) -> closing[sqlite3.Connection]:
    connection = sqlite3.connect(
        path, timeout=PATIENCE_SECONDS, isolation_level=None, check_same_thread=False
    )
    connection.execute("PRAGMA writable_schema = ON")  # A damaged schema is then no obstacle.
    return closing(connection)


def _state_of(path: Path) -> tuple[int, int, int]:
    found = path.stat()
    return found.st_ino, found.st_size, found.st_mtime_ns


def _copy_permissions(source: Path, target: Path) -> None:
    found = source.stat()
    if sys.platform != "win32":
        for owner in found.st_uid, -1:  # Only root may give a file away, but its group can stay.
            with suppress(OSError):
                os.chown(target, owner, found.st_gid)
    with suppress(OSError):  # Some file systems have none.
        shutil.copymode(source, target)
