"""`life new`: a world from a picture, a file, a built-in pattern or chance."""

import os
import re
import stat
import sys
from contextlib import suppress
from typing import Annotated

from typer import Argument, Context, Option

from lifestore.cli import options as o
from lifestore.cli.arguments import pattern_from, stamps_from
from lifestore.cli.output import counted, draw_if_it_fits, report_change, say
from lifestore.engine import Edges, Size
from lifestore.engine.grid import is_stepped_whole, space_and_rule
from lifestore.errors import UsageError, at_most_one
from lifestore.formats.classics import CLASSICS
from lifestore.formats.pattern import Pattern, classic_shown, details_of
from lifestore.formats.world_options import by_options
from lifestore.grid import Grid
from lifestore.queries.info import Info
from lifestore.worlds.pattern_lookup import is_pattern_file
from lifestore.worlds.store import Store

# A larger picture was not typed by hand, so it gets no warning that its border is in the way.
_LARGEST_TYPED = 10_000


def command(
    context: Context,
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
            help="The world's width and height. By default a picture's own size. Other patterns, "
            "and a bare picture of a classic, get an endless plane. A photo is scaled to fit.",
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
            parser=o.parse_density,
            metavar="DENSITY",
            help="Fill --size at random, with this share alive: from 0 to 1.",
        ),
    ] = None,
    seed: Annotated[
        int | None,
        Option(
            parser=o.number_parser(int, "a whole number, such as 7"),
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
    symmetry: Annotated[
        str | None,
        Option(metavar="NAME", help="With --soup: one of Catagolue's, such as C2_4 or D8_1."),
    ] = None,
    replace: Annotated[
        bool,
        Option(
            "--replace",
            help="Start NAME again, if there is such a world. Its history is lost, so a world "
            "with forks is refused.",
        ),
    ] = False,
    at: o.At = None,
    stamps: o.StampsOption = None,
    alive: o.Alive = None,
    read_as: o.ReadAsOption = None,
    quiet: o.Quiet = False,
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
    sources = text, file, pattern, random, soup
    has_cells = bool(stamps) or any(source is not None for source in sources)
    if name and size is None and text is None and file is None:
        _refuse_option_as_name(context, name, has_cells)
    _check_chance(size, random, seed, soup, symmetry)
    if soup is not None:
        state: Pattern | None = Pattern.soup(soup, symmetry)
    else:
        state = pattern_from(pattern, file, text, alive, read_as)
    with Store(db) as store:
        world = store.create(
            name,
            # No variable holds the random cells, so a huge soup is freed once it is encoded.
            Pattern.random(size, random, seed) if size and random is not None else state,
            size=None if edges is Edges.OPEN and random is not None else size,
            edges=edges,
            rule=rule,
            at=at,
            stamps=stamps_from(store, stamps),
            replace=replace,
        )
        info = world.info()
        is_sized_by_picture = bool(state and details_of(state).symbols) and not (size or edges)
        hint = _hint_on_picture(state, world[0].grid) if state and is_sized_by_picture else ""
        if not (quiet or as_json):
            draw_if_it_fits(world, info)
    report_change(_what_was_made(info, state), info, as_json)
    if hint:
        say(hint)
    if not has_cells and _is_input_redirected():
        say("The input was not read. To take the cells from it, add `--file -`.")


def _what_was_made(info: Info, state: Pattern | None) -> str:
    setting = space_and_rule(Grid(info.size, edges=info.surface or info.edges, rule=info.rule))
    cells = "all dead"
    if info.population:
        cells = f"{counted(info.population, 'live cell')} from {info.origin.source}"
    if state and details_of(state).is_order_assumed:
        cells += ", read as x, y (--read-as row-col swaps them)"
    return f"Made {info.name!r}: {setting}, {cells}."


def _check_chance(
    size: Size | None,
    random: float | None,
    seed: int | None,
    soup: str | None,
    symmetry: str | None,
) -> None:
    if seed is not None and random is None:
        raise UsageError("--seed chooses among random cells, so it needs --random DENSITY.")
    if symmetry is not None and soup is None:
        raise UsageError("--symmetry is that of a soup, so it needs --soup SEED.")
    if random is not None and size is None:
        raise UsageError("--random needs a size to fill, such as --size 80x50.")


def _hint_on_picture(picture: Pattern, grid: Grid) -> str:
    """For a world that has its size and edges from a typed picture alone."""
    if grid.size is None and (classic := classic_shown(picture)):
        return (
            f"The picture is a classic pattern ({classic}), so it is on the open plane. "
            f"For a board of its own size, add --size {details_of(picture).stated.size}."
        )
    if _border_matters(grid):
        return "The border is in its way. For room to move, add --size WxH or --edges open."
    return ""


def _refuse_option_as_name(context: Context, name: str, has_cells: bool) -> None:
    from lifestore.cli.guesses import PICTURE, line_meant

    is_picture = re.fullmatch(PICTURE, name)
    is_cells = is_picture or name.lower() in CLASSICS or is_pattern_file(name)
    is_size = re.fullmatch(r"\d+[xX]\d+", name)
    if is_size or (is_cells and not has_cells):
        raise UsageError(f"{name!r} would only be the world's name.{line_meant(context)}")


def _border_matters(grid: Grid) -> bool:
    """Whether a small grid's first step differs from that on the open plane."""
    if grid.size is None or is_stepped_whole(grid) or grid.frame.area > _LARGEST_TYPED:
        return False
    plane = Grid(rule=grid.rule)
    with_border = plane | grid.step()
    without_border = (plane | grid).step()
    return with_border != without_border


def _is_input_redirected() -> bool:
    """Stdin is not read to find out: it may be an idle pipe, or the rest of a calling script."""
    with suppress(OSError, ValueError, AttributeError):  # There is no stdin, or it is no file.
        return not stat.S_ISCHR(os.fstat(sys.stdin.fileno()).st_mode)
    return False
