"""The store's file: opening it, migrating it, and short transactions on it.

It uses the rollback journal and not WAL, so that a store at rest is one file, which can be
copied, and read from a read-only folder.
"""

import logging
import os
import shutil
import signal
import sqlite3
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, NoReturn

from sqlalchemy import URL, Connection, Executable, Row, create_engine, event
from sqlalchemy.exc import DBAPIError

from lifestore.engine.checks import check_type
from lifestore.errors import DamageError, DiskFullError, InputError, StoreError
from lifestore.storage import failures, integrity, tables
from lifestore.storage.memory import MEMORY, MemoryConnection
from lifestore.storage.tables import APPLICATION_ID, AS_IF_MIGRATED, PERMIT, REVISION

# Free space that history never takes: this, or a twentieth of a smaller disk.
RESERVE_BYTES = 200_000_000

# A wait for the lock is mentioned after the first of these, and given up after the second.
_SILENT_SECONDS = 1.5
_PATIENCE_SECONDS = 60
# SQLite is deaf to Ctrl-C while it waits for a lock, so it waits only briefly each time.
_BUSY_SECONDS = 0.2

_SETTINGS = """
PRAGMA synchronous = EXTRA;  -- Deleting the journal is the commit, so the folder is synced too.
PRAGMA fullfsync = ON;  -- Or macOS leaves a commit in the disk's cache.
PRAGMA foreign_keys = ON;
PRAGMA temp_store = MEMORY;
PRAGMA secure_delete = OFF;  -- Or removing a world would journal all of it.
PRAGMA cache_size = -16000;  -- In KB: more than one commit.
"""
# Each takes its whole lock at the start, so that no later statement can find it busy.
_READING = "BEGIN", "PRAGMA schema_version"
_WRITING = "BEGIN EXCLUSIVE", f"INSERT INTO write_permit VALUES ('{PERMIT}')"

_migrating = threading.Lock()  # Alembic's state is global.


def default_path() -> Path:
    if chosen := os.environ.get("LIFE_DB"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_data_path("lifestore", appauthor=False) / "worlds.db"


class _Thread(threading.local):
    transaction: Connection | None = None


class Database:
    """A transaction that is opened within another, on the same thread, is part of that one."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        path = default_path() if path is None else path
        check_type(path, str | os.PathLike, "A store needs the path of a file")
        self._is_in_memory = path == MEMORY
        if os.fspath(path) == MEMORY and not self._is_in_memory:  # From --db or $LIFE_DB.
            raise InputError(
                f"A store is a file here, so it cannot be {MEMORY!r}. Only a program can keep one "
                f"in memory, as `Store({MEMORY!r})`."
            )
        self.path = Path(os.path.expanduser(path)).absolute()  # noqa: PTH111
        self._is_open = False  # Whether it is known to be a store.
        self._file: os.stat_result | None = None  # The one that was opened.
        self._stand_ins = ""  # For the tables that an older store lacks, if it cannot be migrated.
        self._thread = _Thread()
        self._own_turn: AbstractContextManager[object] = nullcontext()  # SQLite locks a file.
        way: dict[str, Any] = {"connect_args": {"isolation_level": None, "timeout": _BUSY_SECONDS}}
        url = URL.create("sqlite", database=str(self.path))
        if self._is_in_memory:
            self.path, self._own_turn = Path(MEMORY), threading.Lock()
            way = {"creator": MemoryConnection().reopened}
        self._engine = create_engine(url, max_overflow=-1, **way)
        event.listen(self._engine, "connect", self._configure)

    def _configure(self, connection: sqlite3.Connection, _record: object) -> None:
        # Damaged text has to reach its checksum, which says what is damaged.
        connection.text_factory = lambda data: data.decode(errors="replace")
        connection.executescript(_SETTINGS + self._stand_ins)

    @property
    def is_outdated(self) -> bool:
        """Whether the store is from an older release, and is read-only so cannot be migrated."""
        return bool(self._stand_ins)

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "A Store, a World or a Survey cannot be pickled. Send the store's path and the name, "
            "and open a Store in the other process."
        )

    def close(self) -> None:
        self._engine.dispose()

    def exists(self) -> bool:
        """Whether there is a store yet. One from an older release is migrated."""
        self._open_if_present()
        return self._is_open

    def _open_if_present(self) -> None:
        if not self._is_open:
            failures.check_sqlite()
            with self._translated():
                self._open()

    def _open(self) -> None:
        if self._is_in_memory:
            self._is_open = self._revision() is not None
            return
        try:
            self.path.stat()  # Unlike `exists`, it tells of a name that the system does not allow.
        except (FileNotFoundError, NotADirectoryError):
            return
        if (revision := self._revision()) is None:
            return
        try:
            if revision != REVISION:
                self._migrate(revision)
        except failures.ReadOnlyError:
            self._stand_ins = AS_IF_MIGRATED[revision]
            self.close()
        self._file, self._is_open = self.path.stat(), True

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._transaction(_READING) as connection:
            yield connection

    def all(self, query: Executable, **values: object) -> Sequence[Row[Any]]:
        with self.reading() as connection:
            return connection.execute(query, values).all()

    def rows(self, query: str, *values: object) -> list[Any]:
        """Plain tuples from the driver, for reads so many that SQLAlchemy's overhead would show."""
        with self.reading() as connection:
            driver: Any = connection.connection.driver_connection
            return list(driver.execute(query, values))

    @contextmanager
    def writing(self, adding: int = 0) -> Iterator[Connection]:
        """A transaction that may add so many bytes. It creates the store if there is none."""
        if not self.exists():
            self._create()
            self._open_if_present()
        if self.is_outdated:
            raise failures.read_only(self.path)
        is_outermost = self._thread.transaction is None
        with self._transaction(_WRITING) as connection:
            if adding and not self._is_in_memory:
                self._check_room(adding)
            yield connection
            if is_outermost:
                connection.exec_driver_sql("DELETE FROM write_permit")

    def is_intact(self) -> bool:
        if self._is_in_memory:
            return self.rows("PRAGMA integrity_check(1)") == [("ok",)]
        with suppress(sqlite3.DatabaseError):
            return integrity.is_intact(self.path)
        return False

    @contextmanager
    def migrating(self) -> Iterator[Connection]:
        """A transaction for the schema. Foreign keys are off, as rebuilding a table requires."""
        with _migrating, self._translated():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            # These two only work on a new file, and outside a transaction.
            fresh = [] if self._revision() else ["page_size = 8192", "auto_vacuum = FULL"]
            pragmas = (f"PRAGMA {pragma}" for pragma in (*fresh, "foreign_keys = OFF"))
            try:
                with self._transaction((*pragmas, "BEGIN EXCLUSIVE")) as connection:
                    yield connection
            finally:
                self.close()

    def _create(self) -> None:
        with self.migrating() as connection:
            if self._revision() is None:  # Or another process has just made it.
                tables.create(connection)

    def _migrate(self, revision: str) -> None:
        from lifestore.storage import migrate

        if not migrate.knows(revision):
            raise StoreError(f"{self.path} was written by a newer lifestore. Upgrade to open it.")
        with self.migrating() as connection:
            if self._revision() == REVISION:  # Another process has just migrated it.
                return
            migrate.upgrade(connection)
        logging.getLogger(__name__).warning(
            "Upgraded the store %s. Older releases of lifestore will not open it.", self.path
        )

    def _revision(self) -> str | None:
        """The store's schema, or None for a blank file."""
        with self.reading() as connection:
            ask = connection.exec_driver_sql
            if (owner := ask("PRAGMA application_id").scalar()) == APPLICATION_ID:
                return str(ask("SELECT version_num FROM alembic_version").scalar())
            table = ask("SELECT 1 FROM sqlite_master WHERE tbl_name != 'alembic_version'").first()
        if owner or table:
            raise failures.foreign(self.path, "another program's database")
        return None

    def _check_room(self, adding: int) -> None:
        disk = shutil.disk_usage(self.path)
        reserve = min(RESERVE_BYTES, disk.total // 20)
        if disk.free - adding < reserve:
            raise DiskFullError(
                f"The disk that holds {self.path} is nearly full, and lifestore leaves "
                f"{reserve / 1e6:,.1f} MB of it free."
            )

    def _check_same_file(self) -> None:
        with suppress(FileNotFoundError):
            if self._file is None or os.path.samestat(self._file, self.path.stat()):
                return
        raise failures.replaced(self.path)

    @contextmanager
    def _transaction(self, opening: tuple[str, ...]) -> Iterator[Connection]:
        if self._thread.transaction:
            yield self._thread.transaction
            return
        with self._translated(), ExitStack() as held:
            self._check_same_file()
            self._thread.transaction = connection = self._locked(opening, held)
            try:
                yield connection
                connection.commit()
            finally:
                self._thread.transaction = None

    def _locked(self, opening: tuple[str, ...], held: ExitStack) -> Connection:
        """Wait for the lock, and leave in `held` whatever releases it."""
        began, told = time.monotonic(), False
        while True:
            try:
                held.enter_context(self._own_turn)
                held.enter_context(_ctrl_z_put_off())
                connection = held.enter_context(self._engine.connect())
                for statement in opening:
                    connection.exec_driver_sql(statement).close()
                return connection
            except DBAPIError as error:
                held.close()
                if failures.code_of(error.orig) != sqlite3.SQLITE_BUSY:
                    raise
            if (waited := time.monotonic() - began) > _PATIENCE_SECONDS:
                raise StoreError(f"Another program has kept {self.path} locked for a minute.")
            if waited > _SILENT_SECONDS and not told:
                failures.check_locks(self.path)
                logging.getLogger(__name__).warning(
                    "Waiting for another program to unlock %s.", self.path
                )
                told = True

    @contextmanager
    def _translated(self) -> Iterator[None]:
        """Turn the errors of SQLite and of the system into lifestore's own."""
        try:
            yield
        except DBAPIError as error:
            raise failures.explained(error.orig, self.path) from error
        except sqlite3.DatabaseError as error:
            raise failures.explained(error, self.path) from error
        except UnicodeDecodeError as error:
            raise DamageError(f"{self.path} is damaged: its schema cannot be read.") from error
        except OSError as error:
            problem = f"Cannot use the store {self.path}: {error.strerror}."
            raise StoreError(problem, failures.OTHER_STORE) from error


@contextmanager
def _ctrl_z_put_off() -> Iterator[None]:
    """Put off Ctrl-Z, since a suspended process would keep its lock and stop every other."""
    is_main = threading.current_thread() is threading.main_thread()
    if sys.platform == "win32" or not is_main or signal.getsignal(signal.SIGTSTP) != signal.SIG_DFL:
        yield
        return
    asked: list[int] = []
    signal.signal(signal.SIGTSTP, lambda number, _frame: asked.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        if asked:
            signal.raise_signal(signal.SIGTSTP)
