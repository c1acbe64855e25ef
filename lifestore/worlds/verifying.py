"""Recomputing the events, holding each snapshot to the result, and rebuilding any that differs."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from lifestore.engine import Grid
from lifestore.errors import DamageError, NotFoundError, StoreError
from lifestore.history.events import Forked
from lifestore.notebook import tabular
from lifestore.storage import tags
from lifestore.storage.catalog import Catalog
from lifestore.storage.chain import UNCOUNTED, Snapshot
from lifestore.storage.reader import Reader
from lifestore.worlds.recomputing import ExpectedRows, FalseEventError, recomputed


@tabular("sound")
@dataclass
class Verdict:
    """What verifying one world found. Without a `world`, it is about the file itself.

    `damaged` are the generations whose snapshots are wrong or missing, and `repaired` says that
    they have been rebuilt. `problem` is any other damage or, after a repair, what was lost.
    """

    world: str | None
    snapshots: int = 0
    damaged: list[int] = field(default_factory=list)
    repaired: bool = False
    problem: str | None = None

    @property
    def sound(self) -> bool:
        return self.problem is None and (self.repaired or not self.damaged)


Plan = list[tuple[Reader, int]]
"""Some worlds, each with the generation as far as which it has to be checked."""


def verify(catalog: Catalog, plan: Callable[[], Plan], whole: bool, repair: bool) -> list[Verdict]:
    problems = file_problems(catalog, repair) if whole else []
    verdicts = []
    try:
        worlds = plan()
        while worlds:
            # Off the list, so that its cache is freed once it is done.
            reader, last = worlds.pop(0)
            with suppress(NotFoundError):  # It was removed meanwhile.
                verdicts.append(_verdict(reader, last, repair))
    except StoreError:
        if not problems:  # Otherwise they are the cause.
            raise
    return verdicts + [Verdict(None, problem=problem) for problem in problems]


def file_problems(catalog: Catalog, repair: bool) -> list[str]:
    """The damage, if any, that belongs to no one world. A repair has checked the file already."""
    from lifestore.surveys import verifying as surveys  # Other commands are quicker without it.

    try:
        if not catalog.database.exists():
            return []
        if repair:
            surveys.repair(catalog)
        else:
            catalog.database.check_thoroughly()
            catalog.check()
        return surveys.problems(catalog)
    except DamageError as error:
        return [error.cause]


def _verdict(reader: Reader, last: int, repair: bool) -> Verdict:
    verdict = Verdict(None)
    try:
        verdict.world = reader.rows.name
        for snapshots, damaged in compared(reader, last, repair):
            verdict.snapshots += snapshots
            verdict.damaged += damaged
        verdict.repaired = repair and bool(verdict.damaged)
        tags.check(reader.rows)
    except DamageError as error:
        verdict.problem = error.cause
    return verdict


def compared(reader: Reader, last: int, repair: bool) -> Iterator[tuple[int, list[int]]]:
    """For each part of a history, how many snapshots it should have, and the damaged generations.

    A repair puts those right, and reads them back.
    """
    world = reader.rows
    # The whole chain is checked first, so that nothing is rebuilt from a broken one.
    entries = [entry for entry in world.entries() if entry.first - 1 <= last]
    try:
        for expected in recomputed(reader, entries, _inherited(reader)):
            yield len(expected.rows), _damage_among(reader, expected, repair)
    except FalseEventError as error:
        raise DamageError(f"World {world.name!r} is damaged: {error}") from None
    strays = world.strays()
    if repair and strays:
        world.repair(strays, [])
    yield 0, strays


def _damage_among(reader: Reader, expected: ExpectedRows, repair: bool) -> list[int]:
    lacking, unwanted = _differences(reader, expected)
    if repair and (lacking or unwanted):
        reader.rows.repair(unwanted, lacking)
        if any(_differences(reader, expected)):
            raise reader.rows.damaged(expected.last, "the store does not keep what is written")
    return sorted({*unwanted, *(row.generation for row in lacking)})


def _differences(reader: Reader, expected: ExpectedRows) -> tuple[list[Snapshot], list[int]]:
    """The right rows that the store lacks, and the generations of its rows that are not right."""
    stored = {row.generation: row for row in reader.rows.snapshots(expected.first, expected.last)}
    reader.rows.check_exists()  # The rows of a world that is being removed are not damaged.
    lacking = []
    for row in expected.rows:
        if _agrees(reader, row, stored.get(row.generation)):
            del stored[row.generation]
        else:
            lacking.append(row)
    return lacking, [number for number in stored if isinstance(number, int)]  # Types can change.


def _inherited(reader: Reader) -> Grid:
    """The grid that a world's first event starts from. That event's digest vouches for it."""
    opening = reader.rows.opening
    last = opening.last_shared if isinstance(opening, Forked) else -1
    try:
        return reader.before(last + 1)
    except DamageError:  # An ancestor's snapshots are damaged, but its events give the grid too.
        grid = opening.setup.blank
        for _, event in reader.timeline.unforked(last):
            grid = event.applied(grid, reader.stepper.step)
        return grid


def _agrees(reader: Reader, expected: Snapshot, stored: Snapshot | None) -> bool:
    if stored is None:
        return False
    if stored == expected:
        return True
    # The same cells may have been encoded or reached another way. Reading checks the row itself.
    try:
        reader.grid(expected.generation)
    except DamageError:
        return False
    if UNCOUNTED in (stored.births, expected.births):  # Only the populations can be compared.
        return stored.digest == expected.digest and stored.figures[0] == expected.figures[0]
    return stored.digest == expected.digest and stored.figures == expected.figures
