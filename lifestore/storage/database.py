"""The store's file: opening it, migrating it, and short transactions on it.

It uses the rollback journal and not WAL, so that a store at rest is one file, which can be
copied, and read from a read-only folder.
"""

import logging
import os
import shutil
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from itertools import count, takewhile
from pathlib import Path
from typing import Any, NoReturn

from sqlalchemy import URL, Connection, Executable, Row, create_engine, event

from lifestore.engine.checks import check_type
from lifestore.errors import DiskFullError, InputError, StoreError
from lifestore.storage import failures, integrity, tables
from lifestore.storage.locking import BUSY_SECONDS, ctrl_z_put_off, once_free
from lifestore.storage.memory import MEMORY, MemoryConnection
from lifestore.storage.tables import APPLICATION_ID, AS_IF_MIGRATED, PAGE_BYTES, PERMIT, REVISION

# Free space that history never takes: this, or a twentieth of a smaller disk.
RESERVE_BYTES = 200_000_000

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
_WRITING_NOTHING = "BEGIN", "DELETE FROM alembic_version WHERE false"

_STRUCTURE = "SQLite's own structure is not sound"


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
        self.is_in_memory = path == MEMORY
        if os.fspath(path) == MEMORY and not self.is_in_memory:  # From --db or $LIFE_DB.
            raise InputError(
                f"A store is a file here, so it cannot be {MEMORY!r}. Only a program can keep one "
                f"in memory, as `Store({MEMORY!r})`."
            )
        self.path = Path(os.path.expanduser(path)).absolute()  # noqa: PTH111
        self._is_open = False  # Whether it is known to be a store.
        self._file: os.stat_result | None = None  # The one that was opened.
        self.revision = REVISION  # It is an older one only if the store cannot be migrated.
        self._is_left_as_found = False
        self._thread = _Thread()
        self._own_turn: AbstractContextManager[object] = nullcontext()  # SQLite locks a file.
        way: dict[str, Any] = {"connect_args": {"isolation_level": None, "timeout": BUSY_SECONDS}}
        url = URL.create("sqlite", database=str(self.path))
        if self.is_in_memory:
            self.path, self._own_turn = Path(MEMORY), threading.Lock()
            way = {"creator": MemoryConnection().reopened}
        self._engine = create_engine(url, max_overflow=-1, **way)
        event.listen(self._engine, "connect", self._configure)

    def _configure(self, connection: sqlite3.Connection, _record: object) -> None:
        # Damaged text has to reach its checksum, which says what is damaged.
        connection.text_factory = lambda data: data.decode(errors="replace")
        connection.create_function("row_checksum", -1, tables.row_checksum)
        if self._is_left_as_found:
            connection.execute("PRAGMA writable_schema = ON")
        connection.executescript(_SETTINGS + AS_IF_MIGRATED.get(self.revision, ""))

    def close(self) -> None:
        self._engine.dispose()

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "A Store, a World or a Survey cannot be pickled. Send the store's path and the name, "
            "and open a Store in the other process."
        )

    # Transactions

    def reading(self) -> AbstractContextManager[Connection]:
        return self._transaction(_READING)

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
        if self.revision != REVISION:
            raise failures.read_only(self.path)
        is_outermost = self._thread.transaction is None
        with self._transaction(_WRITING) as connection:
            if adding and not self.is_in_memory:
                check_room(self.path, adding)
            yield connection
            if is_outermost:
                connection.exec_driver_sql("DELETE FROM write_permit")

    @contextmanager
    def _transaction(self, opening: tuple[str, ...]) -> Iterator[Connection]:
        if self._thread.transaction:
            yield self._thread.transaction
            return
        with failures.translated(self.path), ExitStack() as held:
            self._thread.transaction = connection = self._locked(opening, held)
            try:
                yield connection
                connection.commit()
            finally:
                self._thread.transaction = None

    def _locked(self, opening: tuple[str, ...], held: ExitStack) -> Connection:
        """Wait for the lock, and leave in `held` whatever releases it."""

        def lock() -> Connection:
            self._check_same_file()
            with ExitStack() as taken:
                taken.enter_context(self._own_turn)
                taken.enter_context(ctrl_z_put_off())
                connection = taken.enter_context(self._engine.connect())
                for statement in opening:
                    connection.exec_driver_sql(statement).close()
                held.push(taken.pop_all())
            return connection

        return once_free(self.path, lock)

    # Opening, creating and migrating

    def exists(self) -> bool:
        """Whether there is a store yet. One from an older release is migrated."""
        if not self._is_open:
            self._open()
        return self._is_open

    def _open(self) -> None:
        failures.check_sqlite()
        if self.is_in_memory:
            self._is_open = self._revision() is not None
            return
        with failures.translated(self.path):
            try:
                self.path.stat()  # Unlike `exists`, it tells of a name that is not allowed.
            except (FileNotFoundError, NotADirectoryError):
                return
            if (revision := self._revision()) is None:
                return
            if revision != REVISION and not self._migrated(revision):
                self.revision = revision
                self.close()
            self._file, self._is_open = self.path.stat(), True

    def _revision(self) -> str | None:
        """The store's schema, or None for a blank file."""
        with self.reading() as connection:
            ask = connection.exec_driver_sql
            if (owner := ask("PRAGMA application_id").scalar()) == APPLICATION_ID:
                return str(ask("SELECT version_num FROM alembic_version").scalar())
            table = ask("SELECT 1 FROM sqlite_master WHERE tbl_name != 'alembic_version'").first()
            if ask("SELECT 1 FROM sqlite_master WHERE instr(sql, ?)", (tables.REFUSAL,)).first():
                raise failures.damaged(self.path, failures.WRONG_HEADER)
        if owner or table:
            raise failures.foreign(self.path, "another program's database")
        return None

    def _create(self) -> None:
        with self.migrating() as connection:
            if self._revision() is None:  # Or another process has just made it.
                tables.create(connection)
        self._open()

    @contextmanager
    def migrating(self) -> Iterator[Connection]:
        """A transaction for the schema. Foreign keys are off, as rebuilding a table requires."""
        with failures.translated(self.path):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            # These two only work on a new file, and outside a transaction.
            fresh = [] if self._revision() else [f"page_size = {PAGE_BYTES}", "auto_vacuum = FULL"]
            pragmas = (f"PRAGMA {pragma}" for pragma in (*fresh, "foreign_keys = OFF"))
            try:
                with self._transaction((*pragmas, "BEGIN EXCLUSIVE")) as connection:
                    yield connection
            finally:
                self.close()

    def _migrated(self, revision: str) -> bool:
        """Bring an older store up to date, and say whether that could be done."""
        if self.rows("PRAGMA integrity_check(alembic_version)") != [("ok",)]:
            raise failures.damaged(self.path, "its revision cannot be read")
        if revision not in AS_IF_MIGRATED:
            raise StoreError(f"{self.path} was written by a newer lifestore. Upgrade to open it.")
        if self._is_left_as_found:
            return False
        from lifestore.storage import migrate

        try:
            with self.migrating() as connection:
                if self._revision() == REVISION:  # Another process has just migrated it.
                    return True
                self.check_quickly()
                migrate.upgrade(connection)
        except failures.ReadOnlyError:
            return False
        logging.getLogger(__name__).warning(
            "Upgraded the store %s. Older releases of lifestore will not open it.", self.path
        )
        return True

    # Only for damage, and its repair

    def check_quickly(self) -> None:
        """Raise DamageError unless the schema is right and every page is where it belongs."""
        with self.reading() as connection:
            integrity.check_schema(connection, self._revision() or REVISION, self.path)
            if self.rows("PRAGMA quick_check(1)") != [("ok",)]:
                raise failures.damaged(self.path, _STRUCTURE)

    def check_thoroughly(self) -> None:
        """As `check_quickly`, and of the indexes too. That takes long, so it holds no lock."""
        if self.is_in_memory:
            self.check_quickly()
            return
        with self.reading() as connection:
            integrity.check_schema(connection, self.revision, self.path)
        with suppress(failures.ReadOnlyError), failures.translated(self.path), ExitStack() as held:
            self._locked(_WRITING_NOTHING, held)  # Damage to the header can forbid writing.
        with failures.translated(self.path):
            if not integrity.is_intact(self.path):
                raise failures.damaged(self.path, _STRUCTURE)

    def as_found(self) -> "Database":
        """The same file, to be read as it is: not migrated, and even if its schema is damaged."""
        found = Database(self.path)
        found._is_left_as_found = True
        return found

    def reopen(self) -> None:
        """Go on with the file that has taken the place of the one that was opened."""
        self.close()
        self._file, self._is_open, self.revision = None, False, REVISION
        self._open()

    def _check_same_file(self) -> None:
        if self._file is None or self._has_opened(self.path):
            return
        if not any(map(self._has_opened, takewhile(Path.exists, places_to_keep(self.path)))):
            raise failures.replaced(self.path)
        self.reopen()  # A repair has put it aside.

    def _has_opened(self, path: Path) -> bool:
        with suppress(FileNotFoundError):
            return self._file is not None and os.path.samestat(self._file, path.stat())
        return False


def places_to_keep(path: Path) -> Iterator[Path]:
    """A repair keeps a damaged store under the first of these names that is free."""
    first = f"{path.resolve()}.damaged"
    yield Path(first)
    yield from (Path(f"{first}-{number}") for number in count(2))


def check_room(path: Path, adding: int) -> None:
    disk = shutil.disk_usage(path)
    reserve = min(RESERVE_BYTES, disk.total // 20)
    if disk.free - adding < reserve:
        raise DiskFullError(
            f"The disk that holds {path} is nearly full. This needs {adding / 1e6:,.1f} MB, and "
            f"lifestore leaves {reserve / 1e6:,.1f} MB of it free."
        )
