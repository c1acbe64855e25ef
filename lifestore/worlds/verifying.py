"""Recomputing the events, holding each snapshot to the result, and rebuilding any that differs."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from lifestore.engine import Grid
from lifestore.errors import DamageError, NotFoundError
from lifestore.history.events import Forked
from lifestore.notebook import tabular
from lifestore.storage import catalog_repair, tags
from lifestore.storage.catalog import Catalog
from lifestore.storage.chain import Snapshot
from lifestore.storage.reader import Reader
from lifestore.storage.world_rows import WorldRows
from lifestore.worlds.recomputing import FalseEventError, recomputed

_DAMAGED_FILE = (
    "SQLite's own structure is damaged. If a repair does not mend it, "
    "dump each world and load it into a new store."
)
_REPAIR_HINT = " A repair mends that."


@tabular("sound")
@dataclass
class Verdict:
    """What verifying one world found. Without a `world`, it is about the file itself.

    `damaged` are the generations whose snapshots are wrong or missing, and `repaired` says that
    they have been rebuilt. `problem` is damage that cannot be, such as to the events.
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
    """After a repair, the verdicts are those of verifying again."""
    if repair:
        catalog_repair.repair(catalog)
    verdicts = _verdicts(plan(), repair)
    rebuilt = {verdict.world: verdict.damaged for verdict in verdicts if verdict.repaired}
    if rebuilt:
        verdicts = _verdicts(plan(), repair=False)
        for verdict in verdicts:
            if verdict.world in rebuilt and not verdict.damaged:
                verdict.damaged, verdict.repaired = rebuilt[verdict.world], True
    if whole and catalog.database.exists():
        verdicts += [Verdict(None, problem=problem) for problem in _file_problems(catalog, repair)]
    return verdicts


def _verdicts(plan: Plan, repair: bool) -> list[Verdict]:
    verdicts = []
    while plan:
        reader, last = plan.pop(0)  # Off the list, so that its cache is freed once it is done.
        with suppress(NotFoundError):  # It was removed meanwhile.
            verdicts.append(_verdict(reader, last, repair))
    return verdicts


def _file_problems(catalog: Catalog, repair: bool) -> list[str]:
    """The damage, if any, that belongs to no one world."""
    from lifestore.surveys import verifying as surveys  # Other commands are quicker without it.

    if repair:
        with suppress(DamageError):
            surveys.repair(catalog)
    hint = "" if repair else _REPAIR_HINT
    problems = [] if catalog.database.is_intact() else [_DAMAGED_FILE]
    try:
        problems += [problem + hint for problem in catalog_repair.problems(catalog)]
        problems += [flaw.problem + (hint if flaw.mend else "") for flaw in surveys.flaws(catalog)]
    except DamageError as error:
        return problems or [error.cause]
    return problems


def _verdict(reader: Reader, last: int, repair: bool) -> Verdict:
    world = reader.rows
    verdict = Verdict(None)
    try:
        verdict.world = world.name
        # The whole chain is checked first, so that nothing is rebuilt from a broken one.
        entries = [entry for entry in world.entries() if entry.first - 1 <= last]
        for first, until, expected, _ in recomputed(reader, entries, _inherited(reader)):
            stored = {row.generation: row for row in world.snapshots(first, until)}
            world.check_exists()  # The rows of a world that is being removed are not damaged.
            wrong = [
                row for row in expected if not _agrees(reader, row, stored.get(row.generation))
            ]
            surplus = stored.keys() - {row.generation for row in expected}
            damaged = [*surplus, *(row.generation for row in wrong)]
            _record_damage(world, verdict, damaged, wrong, repair)
            verdict.snapshots += len(expected)
        _record_damage(world, verdict, world.strays(), [], repair)
        tags.check(world)
    except DamageError as error:
        verdict.problem = error.cause
        is_name_damaged = not verdict.world
        if is_name_damaged and not repair:
            verdict.problem += _REPAIR_HINT
    except FalseEventError as error:
        verdict.problem = f"World {verdict.world!r} is damaged: {error}"
    return verdict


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
    # The same cells may have been encoded another way, so it is enough that they can be read.
    try:
        reader.grid(expected.generation)
    except DamageError:
        return False
    return stored._replace(base=expected.base, cells=expected.cells) == expected


def _record_damage(
    world: WorldRows, verdict: Verdict, generations: list[int], rows: list[Snapshot], repair: bool
) -> None:
    """Add damaged generations to a verdict. A repair puts `rows` in their place."""
    generations = sorted(n for n in generations if isinstance(n, int))  # Damage can change a type.
    verdict.damaged += generations
    if repair and generations:
        world.repair(generations, rows)
        verdict.repaired = True
