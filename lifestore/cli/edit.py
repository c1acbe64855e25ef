"""`life edit` and `life fork`, which take the same options for changing cells."""

from typing import Annotated, TypedDict

from typer import Argument

from lifestore.cli import options as o
from lifestore.cli.output import confirm, standing
from lifestore.engine import Diff, Location
from lifestore.formats.pattern import Pattern
from lifestore.worlds.store import Store


class _Changes(TypedDict):
    """The keywords that `World.edit` and `World.fork` share."""

    alive: list[Location]
    dead: list[Location]
    pattern: Pattern | None
    at: Location | None
    restore: o.When


def _change_options(
    set_: Annotated[
        list[Location] | None, o.cell("--set", help="Bring a cell to life. May be repeated.")
    ] = None,
    clear: Annotated[
        list[Location] | None, o.cell("--clear", help="Kill a cell. May be repeated.")
    ] = None,
    pattern: o.PatternName = None,
    file: o.PatternFile = None,
    at: o.At = None,
    restore: Annotated[o.When, o.when(help="Start from the cells of this generation.")] = None,
    alive: o.Alive = None,
    read_as: o.ReadAsOption = None,
) -> _Changes:
    stamp = o.pattern_from(pattern, file, alive, read_as)
    return _Changes(alive=set_ or [], dead=clear or [], pattern=stamp, at=at, restore=restore)


def _asks_for_change(changes: _Changes) -> bool:
    cells = changes["alive"] or changes["dead"] or changes["pattern"]
    return bool(cells) or changes["restore"] is not None


def _in_words(diff: Diff) -> str:
    if diff.born.is_empty and diff.died.is_empty:
        return "nothing changed (the cells were already that way)"
    return f"{diff.born.population:,} set, {diff.died.population:,} cleared"


@o.with_options(changes=_change_options)
def edit(
    name: o.Name = None, *, changes: _Changes, as_json: o.Json = False, db: o.Db = None
) -> None:
    """Add one generation: the latest one with your changes, not stepped.

    \b
    life edit --set 3,4 --clear 5,5
    life edit --pattern glider --at 0,0
    life edit --restore 10
    """
    if not _asks_for_change(changes):
        raise o.UsageError("Say what to change: --set, --clear, --pattern, --file or --restore.")
    with Store(db) as store:
        world = store.world(name)
        info = world.edit(**changes)
        changed = _in_words(world.diff(info.generation))
    confirm(f"Edited {info.name!r}: {changed}, {standing(info)}.", info, as_json)


@o.with_options(changes=_change_options)
def fork(
    source: Annotated[str, o.world_argument("SOURCE[@GEN]", "The world to fork.")],
    name: Annotated[str, Argument(metavar="NEW", help="The fork's name.")],
    generation: o.Gen = None,
    *,
    changes: _Changes,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Branch off a new world at any generation, edited or not. Nothing is copied.

    \b
    life fork gun twin
    life fork gun@500 what-if --set 20,5
    """
    with Store(db) as store:
        parent, generation = o.world_at(store, source, generation)
        child = parent.fork(name, generation, **changes)
        info = child.info()
        message = f"Forked {info.name!r} from {parent.name!r} at {standing(info)}"
        if _asks_for_change(changes):
            message += f": {_in_words(parent[info.generation].grid.diff(child.latest.grid))}"
    confirm(f"{message}.", info, as_json)
