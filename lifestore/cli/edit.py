"""`life edit` and `life fork`, which take the same options for changing cells."""

from collections.abc import Callable
from typing import Annotated, Any

from typer import Argument, Option

from lifestore.cli import meant
from lifestore.cli import options as o
from lifestore.cli.output import confirm, standing
from lifestore.engine import Location, Region
from lifestore.queries.log import told
from lifestore.worlds.store import Store
from lifestore.worlds.world import World, reader_of

_Changes = Callable[[Store], dict[str, Any]]
"""Gives the keywords for `World.edit` or `World.fork`. A stamp may be cut from the store."""


def _cell_or_rectangle(text: str) -> Location | Region:
    return Region.of(text) if text.count(",") > 1 else Location.of(text)


def _change_options(
    set_: Annotated[
        list[Location] | None, o.cell("--set", help="Bring a cell to life. May be repeated.")
    ] = None,
    clear: Annotated[
        list[Any] | None,  # Typer takes no union of types.
        Option(
            parser=o.parsed(_cell_or_rectangle),
            metavar="X,Y",
            help="Kill a cell, or with X,Y,WxH a whole rectangle. May be repeated.",
        ),
    ] = None,
    toggle: Annotated[
        list[Location] | None, o.cell(help="Flip a cell, whichever way it is. May be repeated.")
    ] = None,
    stamps: o.Stamps = None,
    pattern: o.PatternName = None,
    file: o.PatternFile = None,
    text: o.Text = None,
    at: o.At = None,
    restore: Annotated[o.When, o.when(help="Start from the cells of this generation.")] = None,
    alive: o.Alive = None,
    read_as: o.ReadAsOption = None,
) -> _Changes:
    def keywords(store: Store) -> dict[str, Any]:
        given = {
            "alive": set_,
            "dead": [place for place in clear or () if isinstance(place, Location)],
            "clear": [place for place in clear or () if isinstance(place, Region)],
            "toggle": toggle,
            "stamps": meant.stamps(store, stamps),
            "pattern": meant.pattern_from(pattern, file, text, alive, read_as),
            "at": at,
            "restore": restore,
        }
        return {key: value for key, value in given.items() if value not in (None, [])}

    return keywords


def _edit_in_words(world: World, generation: int) -> str:
    timeline = reader_of(world).timeline
    _, details = told(timeline, timeline.span(generation).entry.event)
    if not (details["set"] or details["cleared"]):
        return "nothing changed (the cells were already that way)"
    return f"{details['set']:,} set, {details['cleared']:,} cleared"


@o.with_options(changes=_change_options)
def edit(
    name: o.Name = None,
    *,
    changes: _Changes,
    step: Annotated[
        bool, Option("--step", help="Step first and then edit, so that the world keeps its clock.")
    ] = False,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Change cells by hand, as a new generation.

    life edit --set 3,4 --clear 5,5
    life edit --step --stamp "eater at=31,17"
    life edit --clear 0,0,8x8 --text oo/oo --at 3,3
    life edit --restore 10
    """
    with Store(db) as store:
        if not (keywords := changes(store)).keys() - {"at"}:
            raise o.UsageError(
                "Say what to change: --set, --clear, --toggle, --stamp, --pattern, --file, --text "
                "or --restore."
            )
        world = store.world(name)
        info = world.edit(step=step, **keywords)
        changed = _edit_in_words(world, info.generation)
    confirm(f"Edited {info.name!r}: {changed}, {standing(info)}.", info, as_json)


@o.with_options(changes=_change_options)
def fork(
    source: Annotated[
        str,
        o.world_argument("SOURCE[@GEN]", "The world to fork, by default at its latest generation."),
    ],
    name: Annotated[str, Argument(metavar="NEW", help="The fork's name.")],
    generation: o.Gen = None,
    *,
    changes: _Changes,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Branch off a new world at any generation.

    It shares the history up to there, so nothing is copied. Any changes are to that generation.

    life fork gun twin
    life fork gun@500 what-if --set 20,5
    """
    with Store(db) as store:
        parent, generation = meant.world_at(store, source, generation)
        child = parent.fork(name, generation, **(keywords := changes(store)))
        info = child.info()
        message = f"Forked {info.name!r} from {parent.name!r} at {standing(info)}"
        if keywords:
            message += f": {_edit_in_words(child, info.generation)}"
    confirm(f"{message}.", info, as_json)
