"""Groups of options that commands share: the changes of an edit, and the cells to be studied."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Annotated, Any

from typer import Context, Option

from lifestore.analysis.fate.look_ahead import Fate
from lifestore.cli import options as o
from lifestore.cli.arguments import pattern_from, stamps_from, world_at
from lifestore.engine import Edges, Location, Region
from lifestore.engine.transforms import region_alone
from lifestore.errors import NotFoundError, UsageError
from lifestore.formats.pattern import details_of
from lifestore.grid import Grid
from lifestore.queries.hand_changes import details_at
from lifestore.worlds.store import Store
from lifestore.worlds.world import World, reader_of

EditKeywords = Callable[[Store], dict[str, Any]]
"""Makes keywords for `World.edit` or `World.fork`. A stamp may name a world in the store."""


def _cell_or_rectangle(text: str) -> Location | Region:
    return Region.of(text) if text.count(",") > 1 else Location.of(text)


def change_options(
    set_: Annotated[
        list[Location] | None, o.cell_option("--set", help="Bring a cell to life. May be repeated.")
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
        list[Location] | None,
        o.cell_option(help="Flip a cell, whichever way it is. May be repeated."),
    ] = None,
    stamps: o.StampsOption = None,
    pattern: o.PatternName = None,
    file: o.PatternFile = None,
    text: o.PatternText = None,
    at: o.At = None,
    restore: Annotated[
        o.NumberOrTag, o.generation_option(help="Start from the cells of this generation.")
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
    details = details_at(reader_of(world), generation)
    if not (details["set"] or details["cleared"]):
        return "nothing changed (the cells were already that way)"
    return f"{details['set']:,} set, {details['cleared']:,} cleared"


LookAhead = Annotated[
    int,
    o.number_option(
        "--steps", "-n", help="How many generations to look ahead. By default 100,000."
    ),
]


_GridAndFate = tuple[Grid, Callable[[int], Fate[Grid]]]
Subject = AbstractContextManager[_GridAndFate]


@contextmanager
def grid_and_fate(
    context: Context,
    name: o.NameAt = None,
    generation: o.Gen = None,
    pattern: o.PatternName = None,
    file: o.PatternFile = None,
    text: o.PatternText = None,
    rule: o.RuleOption = None,
    region: o.RegionOption = None,
    alive: o.Alive = None,
    read_as: o.ReadAsOption = None,
    db: o.Db = None,
) -> Iterator[_GridAndFate]:
    """The grid that the options name, and a way to look so many steps ahead for its fate."""
    given = pattern_from(pattern, file, text, alive, read_as)
    if given and (name or generation is not None):
        raise UsageError("Name a world, or give cells with --pattern, --file or --text, not both.")
    if rule and not given:
        raise UsageError("--rule is for --pattern, --file and --text. A world has its own.")
    with Store(db) as store:
        if given is None:
            try:
                world, asked = world_at(store, name, generation)
            except NotFoundError:
                _refuse_pattern_as_world(context, name or "")
                raise
            number = world.number(asked)
            grid = region_alone(world[number].grid, region)
            yield grid, lambda steps: world.fate(number, limit=steps, region=region)
            return
        # A picture's border is only where its writer stopped typing. So it goes on the open plane,
        # unless the file or a rule such as B3/S23:T20,20 asks for edges.
        has_edges = details_of(given).stated.edges is not None or ":" in (rule or "")
        placed = given.place(edges=None if has_edges else Edges.OPEN, rule=rule)
        grid = region_alone(placed, region)
        yield grid, grid.fate


def _refuse_pattern_as_world(context: Context, name: str) -> None:
    from lifestore.cli.guesses import cells_option, did_you_mean

    if option := cells_option(name):
        meant = []
        for word in context.meta["words"]:
            meant += [option, word] if word == name else [word]
        hint = did_you_mean([str(context.info_name), *meant])
        raise NotFoundError(f"There is no world {name!r}.{hint}")
