"""Events get their time and their command here, since `history` has no clock."""

import os
from datetime import UTC, datetime

from lifestore.history.entries import Entry, Signature
from lifestore.history.events import Event


class EntryMaker:
    """Makes entries that share an id, so that the log shows them as one."""

    def __init__(self) -> None:
        self._id = os.urandom(8).hex()

    def entry(self, before: Entry | None, event: Event, result: Signature) -> Entry:
        return Entry.after(before, event, self._id, datetime.now(UTC), result)
