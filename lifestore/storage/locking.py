"""Waiting for a store that another program has locked, and not keeping others waiting."""

import logging
import signal
import sqlite3
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from sqlalchemy.exc import DBAPIError

from lifestore.errors import StoreError
from lifestore.storage import failures

# A wait for the lock is mentioned after the first of these, and given up after the second.
_SILENT_SECONDS = 1.5
PATIENCE_SECONDS = 60
# SQLite is deaf to Ctrl-C while it waits for a lock, so it waits only briefly each time.
BUSY_SECONDS = 0.2

_Locked = TypeVar("_Locked")


def once_free(path: Path, lock: Callable[[], _Locked]) -> _Locked:
    """Try to lock a store again and again, for as long as it is busy."""
    began, told = time.monotonic(), False
    while True:
        try:
            return lock()
        except DBAPIError as error:
            if failures.code_of(error.orig) != sqlite3.SQLITE_BUSY:
                raise
        if (waited := time.monotonic() - began) > PATIENCE_SECONDS:
            raise StoreError(f"Another program has kept {path} locked for a minute.")
        if waited > _SILENT_SECONDS and not told:
            failures.check_locks(path)
            logging.getLogger(__name__).warning("Waiting for another program to unlock %s.", path)
            told = True


@contextmanager
def ctrl_z_put_off() -> Iterator[None]:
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
