"""`life predecessor`: cells that become the given ones."""

import math
import sys
from typing import TYPE_CHECKING, Annotated

from typer import Context, Exit, Option

from lifestore.cli import options as o
from lifestore.cli.option_groups import Subject, grid_and_fate
from lifestore.cli.output import command_line, counted, print_wrapped, refusal, say, terminal
from lifestore.cli.progress import progress_bar
from lifestore.display.export import Format, render
from lifestore.errors import GaveUpError
from lifestore.formats import json_output
from lifestore.formats.pattern import Pattern, with_source
from lifestore.grid import SEARCH_SECONDS, Grid
from lifestore.worlds.store import Store, create_evolved, free_name

if TYPE_CHECKING:
    from lifestore.analysis.predecessors.request import Found

# In a pipe, cells that are spread over a larger area are written as RLE.
_LARGEST_PICTURE = 1_000_000

_parse_seconds = o.number_parser(float, "a number above 0 and up to 1e9", lambda n: 0 < n <= 1e9)
_Steps = Annotated[
    int, o.number_option("--steps", "-n", least=1, help="How many steps to go back. By default 1.")
]
_NewName = Annotated[
    str | None,
    Option("--as", metavar="NEW", help="Make a world of it, and evolve that by the same steps."),
]
_Smallest = Annotated[
    bool, Option("--smallest", help="Go on for the one with the fewest cells, within --seconds.")
]
_Seconds = Annotated[
    float,
    Option(parser=_parse_seconds, metavar="S", help="When to give up. By default after 60."),
]


@o.with_options(subject=grid_and_fate)
def command(
    context: Context,
    *,
    subject: Subject,
    steps: _Steps = 1,
    new_name: _NewName = None,
    seconds: _Seconds = SEARCH_SECONDS,
    smallest: _Smallest = False,
    quiet: o.Quiet = False,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Go back: find cells that become the given ones.

    It takes a world, or cells from --pattern, --file or --text. The exit code is 1 if it proves
    that there are none, and 2 if it gives up.

    life predecessor soup@0
    life predecessor --pattern glider --steps 2
    life predecessor --text o.o.o/ooo.o/o.o.o --steps 3 --as hi
    life predecessor --pattern glider --smallest
    life predecessor --file eden.rle --seconds 600
    """
    o.exit_with_2_on_errors(context)
    with subject as (grid, _), Store(db) as store:
        name = None if new_name is None else free_name(store, new_name)
        try:
            answer = _search(grid, steps, seconds, smallest)
        except GaveUpError as error:
            if as_json:
                _print_json("unknown", steps, grid, smallest)
            say(refusal(error, ["--seconds"]))
            raise Exit(2) from None
        if answer and name is not None:
            start = with_source(Pattern.of(answer.grid), f"a search {counted(steps, 'step')} back")
            create_evolved(store, name, start, steps)

    if as_json:
        _print_json("found" if answer else "none", steps, grid, smallest, answer, name)
    elif answer is None:
        eden = " They are a Garden of Eden." if steps == 1 else ""
        print_wrapped(f"Proved: nothing becomes these cells in {counted(steps, 'step')}.{eden}")
    elif not quiet:
        _draw(answer.grid, steps)
    if answer is None:
        raise Exit(1)
    if smallest:
        say(_how_small(answer))
    if name is not None:
        watch = command_line(["life", "replay", name])
        say(f"Made {name!r}, with the given cells at generation {steps:,}. To watch: {watch}")
    elif quiet:
        say(f"Found a predecessor, {counted(steps, 'step')} back.")


def _search(grid: Grid, steps: int, seconds: float, smallest: bool) -> "Found[Grid] | None":
    from lifestore.analysis.predecessors.request import predecessor  # Help needs no solver.

    with progress_bar("Seconds of search", math.ceil(seconds)) as update:
        return predecessor(
            grid, steps, seconds, smallest, lambda passed, remark: update(int(passed), remark)
        )


def _how_small(found: "Found[Grid]") -> str:
    cells = counted(found.grid.population, "cell")
    if found.is_smallest:
        return f"Proved: with {cells}, it is the smallest that there is."
    if found.margin:
        near = f"within {counted(found.margin, 'cell')} of the given ones"
        return f"It has {cells}. None that stays {near} has fewer, but a wider one may."
    return f"It has {cells}, the fewest that were found. There may be one with fewer."


def _print_json(
    result: str,
    steps: int,
    given: Grid,
    smallest: bool,
    answer: "Found[Grid] | None" = None,
    name: str | None = None,
) -> None:
    fields = {"result": result, "steps": steps, "world": name if answer else None}
    proof = {"proved_smallest": bool(answer and answer.is_smallest)} if smallest else {}
    cells = {"population": answer and answer.grid.population, "cells": answer and answer.grid}
    sys.stdout.writelines(json_output.write(fields | json_output.setting_of(given) | proof | cells))


def _draw(found: Grid, steps: int) -> None:
    heading = f"A predecessor, {counted(steps, 'step')} back: population {found.population:,}"
    if console := terminal():
        from lifestore.display.terminal import print_grid

        console.print(heading, style="bold")
        print_grid(console, found, None)
    elif found.frame.area > _LARGEST_PICTURE:
        print(heading, render(found, Format.RLE), sep="\n", end="")
    else:
        corner = "" if found.size else f", from {found.frame.corner}"
        print(heading + corner, render(found), sep="\n", end="")
