"""Giving way when another program writes to the same world. A run that is alone needs none of this.

A commit must follow the world's latest event, so it fails with OvertakenError if another writer has
committed first. Then:

1. If the other has only taken some of the same steps, the rest of the draft is committed.
2. Otherwise the draft is thrown away, and the run starts again from the new latest generation.
3. After two such restarts, the run takes the lock first and makes one small commit under it, so
   that a quicker writer cannot hold it back for ever. It then starts counting restarts anew.
"""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from lifestore.history.entries import Entry
from lifestore.storage import chain
from lifestore.storage.chain import Snapshot
from lifestore.storage.database import Database
from lifestore.storage.reader import Reader
from lifestore.storage.world_rows import OvertakenError

# Fewer would make other writers wait more often, and more would waste more drafts.
_RESTARTS_BEFORE_LOCKING = 2


class Turns:
    """The tries of one run at adding to its world."""

    def __init__(self, database: Database) -> None:
        self._database, self._restarts = database, 0

    @property
    def holds_lock(self) -> bool:
        """Whether others are waiting for this turn to end."""
        return self._restarts >= _RESTARTS_BEFORE_LOCKING

    @contextmanager
    def next(self) -> Iterator[None]:
        """A turn, which ends quietly if it is overtaken."""
        try:
            with self._database.writing() if self.holds_lock else nullcontext():
                yield
            self._restarts = 0
        except OvertakenError:
            self._restarts += 1


def rebased(reader: Reader, rows: list[Snapshot], old_tip: Entry, tip: Entry) -> list[Snapshot]:
    """The rows that are still to be committed, now that another writer has moved the tip.

    Raises OvertakenError if they are of no use.
    """
    later = [row for row in rows if row.generation > tip.generation]
    if tip.last_edit != old_tip.last_edit or tip.ending or not later:
        raise OvertakenError
    if later[0].base is not None:  # It is a difference from a row that the other may have skipped.
        before = reader.grid(tip.generation)
        grid = reader.stepper.step(before, 1)
        later[0] = chain.whole_snapshot(reader.rows.id, tip.generation + 1, grid, before)
    return later
