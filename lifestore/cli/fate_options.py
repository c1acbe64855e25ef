"""The options that say whose fate to look at, which `identify` and `census` share."""

from typing import Annotated

from typer import Context

from lifestore.analysis.fate.look_ahead import LOOK_AHEAD, Fate
from lifestore.cli import options as o
from lifestore.cli.pattern_arguments import pattern_from
from lifestore.cli.spinner import start_spinner
from lifestore.cli.world_arguments import world_at
from lifestore.engine import Edges
from lifestore.engine.transforms import lifted
from lifestore.errors import NotFoundError, UsageError
from lifestore.grid import Grid
from lifestore.worlds.store import Store

_LookAhead = Annotated[
    int, o.number("--steps", "-n", help="How many generations to look ahead. By default 100,000.")
]


def grid_and_fate(
    context: Context,
    name: o.NameAt = None,
    generation: o.Gen = None,
    pattern: o.PatternName = None,
    file: o.PatternFile = None,
    text: o.PatternText = None,
    rule: o.RuleOption = None,
    region: o.RegionOption = None,
    steps: _LookAhead = LOOK_AHEAD,
    alive: o.Alive = None,
    read_as: o.ReadAsOption = None,
    db: o.Db = None,
) -> tuple[Grid, Fate[Grid]]:
    """The grid that the options name, and its fate."""
    given = pattern_from(pattern, file, text, alive, read_as)
    if given and (name or generation is not None):
        raise UsageError("Name a world, or give cells with --pattern, --file or --text, not both.")
    if rule and not given:
        raise UsageError("--rule is for --pattern, --file and --text. A world has its own.")
    start_spinner("Looking ahead")
    with Store(db) as store:
        if given is None:
            try:
                world, asked = world_at(store, name, generation)
            except NotFoundError:
                _refuse_pattern_as_world(context, name or "")
                raise
            grid = world[(number := world.number(asked))].grid
            return lifted(grid, region), world.fate(number, steps, region=region)
        # A picture's border is only where its writer stopped typing.
        is_loose = given.stated.edges is None and ":" not in (rule or "")
        grid = lifted(given.place(edges=Edges.OPEN if is_loose else None, rule=rule), region)
        return grid, grid.fate(steps)


def _refuse_pattern_as_world(context: Context, name: str) -> None:
    from lifestore.cli.guesses import cells_option, did_you_mean

    if option := cells_option(name):
        words = context.meta["words"]
        meant = [part for word in words for part in ([option, word] if word == name else [word])]
        hint = did_you_mean([str(context.info_name), *meant])
        raise NotFoundError(f"There is no world {name!r}.{hint}")
