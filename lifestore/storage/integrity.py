"""SQLite's check of its own structure, which reads the whole file, without shutting anyone out."""

import logging
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

from lifestore.native.threads import Threads, result_of

_TRIES = 4


def is_intact(path: Path) -> bool:
    """The check takes no lock, so another program's write can make a sound file fail it.

    A file is therefore called damaged only after two failures during which nobody wrote.
    """
    undisturbed_failures = 0
    with closing(sqlite3.connect(path, timeout=60)) as watcher:
        for _ in range(_TRIES):
            version = watcher.execute("PRAGMA data_version").fetchall()
            if _passes(path):
                return True
            if watcher.execute("PRAGMA data_version").fetchall() == version:
                undisturbed_failures += 1
            if undisturbed_failures == 2:
                return False
    logging.getLogger(__name__).warning(
        "SQLite's own structure was not checked, since another program keeps writing to the store."
    )
    return True


def _passes(path: Path) -> bool:
    # With its slashes quoted too, SQLite cannot take the server of a network path for a URI's host.
    address = f"file:{quote(bytes(path), safe='')}?immutable=1"
    unlocked = sqlite3.connect(address, uri=True, check_same_thread=False)

    def check() -> bool:
        try:
            return bool(unlocked.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)])
        except (sqlite3.DatabaseError, UnicodeDecodeError):
            return False

    with Threads(1) as threads:  # This thread stays free for Ctrl-C.
        try:
            passed = result_of(threads.start(check))
        except BaseException:
            unlocked.interrupt()
            raise
    unlocked.close()
    return passed
