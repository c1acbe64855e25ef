"""The database of `Store(":memory:")`, which is never written to a file."""

import sqlite3
from typing import Self

MEMORY = ":memory:"


class MemoryConnection(sqlite3.Connection):
    """The only connection to such a database. It lasts as long as this object.

    Threads share it, so each has to hold a lock for the whole of a transaction.
    """

    def __init__(self) -> None:
        super().__init__(MEMORY, isolation_level=None, check_same_thread=False)

    def reopened(self) -> Self:
        """As a new connection would be: without a transaction that Ctrl-C has cut short."""
        self.rollback()
        return self

    def close(self) -> None:
        """SQLAlchemy closes a connection after Ctrl-C, for one, and that would lose every world."""

    def __del__(self) -> None:
        super().close()
