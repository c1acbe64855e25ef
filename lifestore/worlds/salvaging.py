"""Repairing more than snapshots and survey results: a new store is made from all that is sound.

The damaged file is only read, and is then kept. So whatever is not understood is not destroyed.
"""

import logging
from collections.abc import Callable
from contextlib import closing

from lifestore.engine.limits import MAX_GENERATION
from lifestore.errors import DamageError
from lifestore.native.stepper import Stepper
from lifestore.storage import tags
from lifestore.storage.catalog import Catalog
from lifestore.storage.database import Database
from lifestore.storage.pages import Pages
from lifestore.storage.reader import Reader
from lifestore.storage.replacement import replacement_of
from lifestore.storage.salvage import Loss, Salvage
from lifestore.storage.world_rows import WorldRows
from lifestore.surveys import verifying as surveys
from lifestore.worlds.verifying import Verdict, compared, file_problems

BytesProgress = Callable[[int], None]
"""Called now and then with the size that the new store has reached."""


def is_needed(database: Database) -> bool:
    """Whether anything is damaged that cannot be computed again. An older store is not migrated."""
    with closing(database.as_found()) as found:
        catalog = Catalog(found)
        try:
            if found.exists():
                found.check_thoroughly()
                catalog.check()
                _check_histories(catalog)
                surveys.check_plans(catalog)
        except DamageError:
            return True
    return False


def _check_histories(catalog: Catalog) -> None:
    for row in catalog.worlds():
        world = WorldRows(catalog.database, row.checked().id)
        tags.check(world)
        for _ in world.entries():  # Reading them checks them.
            pass


def salvage(database: Database, stepper: Stepper, progress: BytesProgress | None) -> list[Verdict]:
    """A verdict on each world of the new store, and one on each thing that did not come over."""
    with replacement_of(database.path) as replacement:
        with closing(database.as_found()) as old, closing(Database(replacement.new_path)) as new:
            catalog = Catalog(new)
            losses = Salvage(Pages(replacement.file), old, catalog).copy()
            losses += [Loss(None, problem) for problem in surveys.losses(catalog)]
            readers = (Reader(WorldRows(new, row.id), stepper) for row in catalog.worlds())
            verdicts = [_rebuilt(reader, progress) for reader in readers]
            _check_new(catalog)
        database.close()
        kept = replacement.put_in_place()
    database.reopen()
    logging.getLogger(__name__).warning(
        "The store was made anew from all that was sound. The damaged file is kept as %s.", kept
    )
    return verdicts + [Verdict(world, problem=problem) for world, problem in losses]


def _check_new(catalog: Catalog) -> None:
    surveys.repair(catalog)
    for problem in file_problems(catalog, repair=False):
        raise DamageError(f"Nothing was changed, since the new store is not sound. {problem}")


def _rebuilt(reader: Reader, progress: BytesProgress | None) -> Verdict:
    """Compute all the snapshots of a world that has none yet."""
    database, verdict = reader.rows.database, Verdict(reader.rows.name)
    with database.writing():
        for snapshots, _ in compared(reader, MAX_GENERATION, repair=True):
            verdict.snapshots += snapshots
            if progress:
                progress(database.path.stat().st_size)
    return verdict
