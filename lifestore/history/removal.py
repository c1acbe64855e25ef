"""Removing worlds: out of sight in one commit, then off the disk in small ones."""

import time

from lifestore.errors import DiskFullError, InputError
from lifestore.history.timeline import Timeline
from lifestore.storage.database import Database
from lifestore.storage.queries import Queries

# A load commits about once a second, so one that has been silent this long has died.
_ABANDONED_SECONDS = 30
_COMMIT_SECONDS = 0.1


def check_no_forks(queries: Queries, timeline: Timeline) -> None:
    name = timeline.row(queries).name
    if forks := [repr(fork.name) for fork in queries.forks_of(timeline.id)]:
        raise InputError(
            f"Cannot remove {name!r} while forks share its history. "
            f"Remove them first: {', '.join(forks)}."
        )


def remove(timeline: Timeline) -> None:
    with timeline.database.writing() as queries:
        check_no_forks(queries, timeline)
        queries.abandon_world(timeline.id)
    sweep(timeline.database)


def sweep(database: Database) -> None:
    """Clear away what removals, and loads that never finished, have left."""
    with database.reading() as queries:  # There is rarely anything, so look before locking.
        if not queries.abandoned_worlds(_ABANDONED_SECONDS):
            return
    with database.writing() as queries:
        abandoned = queries.abandoned_worlds(_ABANDONED_SECONDS)
        for world in abandoned:
            queries.abandon_world(world.id)
    for world in abandoned:
        _purge(database, world.id)


def _purge(database: Database, world_id: int) -> None:
    """Each commit needs room for its journal and frees more, so they start small and grow."""
    rows, gone = 16, False
    while not gone:
        began = time.monotonic()
        try:
            with database.writing() as queries:
                last = queries.purge(world_id, rows)
        except DiskFullError:
            if rows == 1:
                raise
            rows = max(1, rows // 4)
        else:
            gone, rows = last, rows * 2 if time.monotonic() - began < _COMMIT_SECONDS else rows
