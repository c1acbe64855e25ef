"""The store's file: opening it, migrating it, and short transactions on it.

It uses the rollback journal and not WAL, so that a store at rest is one file, which can be
copied, and read from a read-only folder.
"""

import os
import shutil
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DBAPIError

from lifestore.errors import DamageError, DiskFullError, LifeError, StoreError
from lifestore.storage.tables import APPLICATION_ID, AS_IF_MIGRATED, REVISION

# Free space that history never takes: this, or a twentieth of a smaller disk.
RESERVE_BYTES = 200_000_000

_PATIENCE_SECONDS = 60
# SQLite is deaf to Ctrl-C while it waits for a lock, so it waits only briefly each time.
_BUSY_SECONDS = 0.2

_migrating = threading.Lock()  # Alembic's state is global.

_SETTINGS = """
PRAGMA synchronous = FULL;
PRAGMA foreign_keys = ON;
PRAGMA temp_store = MEMORY;
PRAGMA secure_delete = OFF;  -- Or removing a world would journal all of it.
PRAGMA cache_size = -16000;  -- In KB: more than one commit.
"""
_OTHER_STORE = "Name another store with `Store(path)`."


class ReadOnlyError(StoreError):
    pass


def default_path() -> Path:
    if chosen := os.environ.get("LIFE_DB"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_data_path("lifestore", appauthor=False) / "worlds.db"


class Database:
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = Path(os.path.expanduser(default_path() if path is None else path)).absolute()  # noqa: PTH111
        self._ready = self._outdated = False
        self._engine = create_engine(
            URL.create("sqlite", database=str(self.path)),
            connect_args={"isolation_level": None, "timeout": _BUSY_SECONDS},
            max_overflow=-1,
        )
        event.listen(self._engine, "connect", self._configure)

    def _configure(self, connection: sqlite3.Connection, _record: object) -> None:
        connection.executescript(_SETTINGS + (AS_IF_MIGRATED if self._outdated else ""))

    def close(self) -> None:
        self._engine.dispose()

    def exists(self) -> bool:
        """Whether there is a store yet. One from an older release is migrated."""
        with self._translated():
            if not self._ready and self.path.exists():
                with self._transaction(write=False) as connection:
                    revision = self._revision(connection)
                try:
                    if revision not in (None, REVISION):
                        self._migrate(revision)
                except ReadOnlyError:
                    self._outdated = True
                    self.close()
                self._ready = revision is not None
        return self._ready

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._translated(), self._transaction(write=False) as connection:
            yield connection

    @contextmanager
    def writing(self, adding: int = 0) -> Iterator[Connection]:
        """A transaction that may add so many bytes. It creates the store if there is none."""
        with self._translated():
            if not self.exists():
                self._migrate(None)
            if self._outdated:
                raise self._read_only()
            if adding:
                self._check_room(adding)
            with self._transaction(write=True) as connection:
                yield connection

    def is_intact(self) -> bool:
        with suppress(DamageError), self.reading() as connection:
            return bool(connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar() == "ok")
        return False

    def reindex(self) -> None:
        """Rebuild SQLite's indexes from its tables, if they disagree and that can be done."""
        if not self.is_intact():
            with suppress(DamageError), self.writing() as connection:
                connection.exec_driver_sql("REINDEX")

    @contextmanager
    def migrating(self) -> Iterator[Connection]:
        """A transaction for Alembic. Foreign keys are off, as rebuilding a table requires."""
        with _migrating, self._translated():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self._transaction(write=False) as connection:
                is_new = self._revision(connection) is None
            # These two only work on a new file, and outside a transaction.
            fresh = ["page_size = 8192", "auto_vacuum = FULL"] if is_new else []
            try:
                with self._transaction(
                    write=True, pragmas=[*fresh, "foreign_keys = OFF"]
                ) as connection:
                    yield connection
            finally:
                self.close()

    def _migrate(self, revision: str | None) -> None:
        from lifestore.storage import migrate

        if revision is not None and not migrate.knows(revision):
            raise StoreError(f"{self.path} was written by a newer lifestore. Upgrade to open it.")
        with self.migrating() as connection:
            migrate.upgrade(connection)
        self._ready = True

    def _revision(self, connection: Connection) -> str | None:
        """The store's schema, or None for a blank file."""
        ask = connection.exec_driver_sql
        owner = ask("PRAGMA application_id").scalar()
        if owner == APPLICATION_ID:
            return str(ask("SELECT version_num FROM alembic_version").scalar())
        if owner or ask("SELECT 1 FROM sqlite_master WHERE tbl_name != 'alembic_version'").first():
            raise self._foreign("another program's database")
        return None

    def _foreign(self, what: str) -> StoreError:
        return StoreError(f"{self.path} is {what}, not a lifestore store.", _OTHER_STORE)

    def _read_only(self) -> ReadOnlyError:
        problem = "it or its folder is read-only, or not yours"
        return ReadOnlyError(f"Cannot open {self.path} for this: {problem}.", _OTHER_STORE)

    def _check_room(self, adding: int) -> None:
        disk = shutil.disk_usage(self.path.resolve().parent)
        reserve = min(RESERVE_BYTES, disk.total // 20)
        if disk.free - adding < reserve:
            raise DiskFullError(
                f"The disk that holds {self.path} is nearly full, and lifestore leaves "
                f"{reserve / 1e6:,.1f} MB of it free."
            )

    @contextmanager
    def _transaction(
        self, *, write: bool, pragmas: list[str] | None = None
    ) -> Iterator[Connection]:
        # Each takes its whole lock at the start, so that no later statement can find it busy.
        opening = ["BEGIN EXCLUSIVE"] if write else ["BEGIN", "PRAGMA schema_version"]
        with self._locked([f"PRAGMA {pragma}" for pragma in pragmas or ()] + opening) as connection:
            yield connection
            connection.commit()

    def _locked(self, opening: list[str]) -> Connection:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            try:
                with ExitStack() as on_failure:
                    connection = on_failure.enter_context(self._engine.connect())
                    for statement in opening:
                        connection.exec_driver_sql(statement).close()
                    on_failure.pop_all()
                    return connection
            except DBAPIError as error:
                if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            raise self._explained(error) from error
        except UnicodeDecodeError as error:
            raise DamageError(f"{self.path} is damaged: its schema cannot be read.") from error
        except OSError as error:
            problem = f"Cannot use the store {self.path}: {error.strerror}."
            raise StoreError(problem, _OTHER_STORE) from error

    def _explained(self, error: DBAPIError) -> LifeError:
        match _code(error):
            case sqlite3.SQLITE_NOTADB:
                return self._foreign("some other kind of file")
            case sqlite3.SQLITE_CANTOPEN if self.path.is_dir():
                return self._foreign("a folder")
            case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY | sqlite3.SQLITE_PERM:
                return self._read_only()
            case sqlite3.SQLITE_FULL:
                return DiskFullError(f"The disk that holds {self.path} is full.")
            case sqlite3.SQLITE_IOERR:
                return DiskFullError(f"The disk that holds {self.path} is full, or is failing.")
            case sqlite3.SQLITE_BUSY:
                return StoreError(
                    f"Another program has kept {self.path} locked for {_PATIENCE_SECONDS} seconds."
                )
            case _:
                cause = ascii(str(error.orig)[:200])
                return DamageError(
                    f"{self.path} is damaged: {cause}.", "`store.verify()` says more."
                )


def _code(error: DBAPIError) -> int:
    code: int = getattr(error.orig, "sqlite_errorcode", 0)
    return code & 0xFF
