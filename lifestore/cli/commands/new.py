"""`life new`: a world from a picture, a file, a built-in pattern or chance."""

import re
import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lifestore.cli import options as o
from lifestore.cli.output import confirm, counted, say
from lifestore.cli.pattern_arguments import pattern_from, stamps_from
from lifestore.engine import Edges, Region, Size
from lifestore.errors import UsageError, at_most_one
from lifestore.formats.builtin import CLASSICS
from lifestore.formats.pattern import Pattern
from lifestore.formats.world_options import by_options
from lifestore.grids.grid import Grid
from lifestore.worlds.pattern_lookup import PATTERN_ENDINGS
from lifestore.worlds.store import Store


def command(
    name: Annotated[
        str | None,
        Argument(metavar="NAME", help="The world's name. By default world-1, world-2 and so on."),
    ] = None,
    size: Annotated[
        Size | None,
        Option(
            "--size",
            "-s",
            parser=o.parsed(Size.of),
            metavar="WxH",
            help="The world's width and height. By default a picture's own size, and for other "
            "patterns an endless plane.",
        ),
    ] = None,
    edges: o.EdgesOption = None,
    rule: o.RuleOption = None,
    text: o.PatternText = None,
    file: o.PatternFile = None,
    pattern: o.PatternName = None,
    random: Annotated[
        float | None,
        Option(
            parser=o.density,
            metavar="DENSITY",
            help="Fill --size at random, with this share alive: from 0 to 1.",
        ),
    ] = None,
    seed: Annotated[
        int | None,
        Option(
            metavar="N",
            help="With --random, the same seed gives the same cells. By default a new seed each "
            "time.",
        ),
    ] = None,
    soup: Annotated[
        str | None,
        Option(
            metavar="SEED",
            help="Start from the random 16x16 cells that this seed gives in the Catagolue census. "
            "A soup's address there works too.",
        ),
    ] = None,
    at: o.At = None,
    stamps: o.StampsOption = None,
    alive: o.Alive = None,
    read_as: o.ReadAsOption = None,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Make a world from a pattern, a picture, a file or chance.

    With no options, it is a glider in a 16x12 world. The new world becomes the current one, which
    other commands use when you name none.

    life new
    life new mine --size 20x10 --text ".o./..o/ooo"
    life new gun --pattern gosper-gun
    life new soup --size 256x256 --random 0.5 --seed 1
    life new crash --stamp glider --stamp "glider at=9,3 flip=x"
    """
    at_most_one(text=text, file=file, pattern=pattern, random=random, soup=soup)
    size = by_options(size, edges, rule).size
    if seed is not None and random is None:
        raise UsageError("--seed chooses among random cells, so it needs --random DENSITY.")
    if random is not None and size is None:
        raise UsageError("--random needs a size to fill, such as --size 80x50.")
    if soup is not None:
        state: Pattern | None = Pattern.soup(soup)
    else:
        state = pattern_from(pattern, file, text, alive, read_as)
    if name and state is None and size is None and not stamps:
        _refuse_pattern_as_name(name)
    with Store(db) as store:
        world = store.create(
            name,
            # Random cells get no name here, so that a huge soup can be let go once it is encoded.
            Pattern.random(size, random, seed) if size and random is not None else state,
            size=None if edges is Edges.OPEN and random is not None else size,
            edges=edges,
            rule=rule,
            at=at,
            stamps=stamps_from(store, stamps),
        )
        info = world.info()
        is_cramped = state and state.symbols and size is None and _touches_border(world[0].grid)
    setting = Grid(info.size, edges=info.edges, rule=info.rule).space_and_rule
    cells = f"{counted(info.population, 'live cell')} from {info.origin.source}"
    cells = cells if info.population else "all dead"
    confirm(f"Made {info.name!r}: {setting}, {cells}.", info, as_json)
    if is_cramped:
        say("Its cells touch the border. For room to move, add --size WxH or --edges open.")


def _refuse_pattern_as_name(name: str) -> None:
    if name.lower().endswith(PATTERN_ENDINGS) or Path(name[:200].replace("\0", "")).is_file():
        option = "--file"
    elif name.lower() in CLASSICS:
        option = "--pattern"
    elif re.fullmatch(r"[*0.oO]+([/\n][*0.oO]+)+", name):
        option = "--text"
    else:
        return
    command = f"life new {option} {shlex.quote(name)}"
    raise UsageError(f"{name!r} would only be the world's name. Did you mean `{command}`?")


def _touches_border(grid: Grid) -> bool:
    if grid.size is None:
        return False
    interior = Region(1, 1, grid.size.width - 2, grid.size.height - 2)
    return not interior.holds(grid.bounds)
