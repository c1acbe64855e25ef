"""The options for changing cells, which `edit` and `fork` share."""

from collections.abc import Callable
from typing import Annotated, Any

from typer import Option

from lifestore.cli import options as o
from lifestore.cli.pattern_arguments import pattern_from, stamps_from
from lifestore.engine import Location, Region
from lifestore.queries.log import told
from lifestore.worlds.store import Store
from lifestore.worlds.world import World, reader_of

EditKeywords = Callable[[Store], dict[str, Any]]
"""Gives the keywords for `World.edit` or `World.fork`. A stamp may be cut from the store."""


def _cell_or_rectangle(text: str) -> Location | Region:
    return Region.of(text) if text.count(",") > 1 else Location.of(text)


def change_options(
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
    stamps: o.StampsOption = None,
    pattern: o.PatternName = None,
    file: o.PatternFile = None,
    text: o.PatternText = None,
    at: o.At = None,
    restore: Annotated[
        o.NumberOrTag, o.when(help="Start from the cells of this generation.")
    ] = None,
    alive: o.Alive = None,
    read_as: o.ReadAsOption = None,
) -> EditKeywords:
    def keywords(store: Store) -> dict[str, Any]:
        given = {
            "alive": set_,
            "dead": [place for place in clear or () if isinstance(place, Location)],
            "clear": [place for place in clear or () if isinstance(place, Region)],
            "toggle": toggle,
            "stamps": stamps_from(store, stamps),
            "pattern": pattern_from(pattern, file, text, alive, read_as),
            "at": at,
            "restore": restore,
        }
        return {key: value for key, value in given.items() if value not in (None, [])}

    return keywords


def changes_in_words(world: World, generation: int) -> str:
    timeline = reader_of(world).timeline
    _, details = told(timeline, timeline.event_range(generation).entry.event)
    if not (details["set"] or details["cleared"]):
        return "nothing changed (the cells were already that way)"
    return f"{details['set']:,} set, {details['cleared']:,} cleared"
