"""The questions that only a whole history can answer: why, find, diverge and heatmap."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Annotated

import numpy as np
from typer import Argument, Context, Exit, Option

from lifestore.cli import meant
from lifestore.cli import options as o
from lifestore.cli.listings import edit_in_words
from lifestore.cli.output import counted, print_json, progress_bar, say, terminal, waiting
from lifestore.display.export import check_cell, render
from lifestore.engine import Location
from lifestore.formats.files import ending_of, replacing
from lifestore.queries.diverge import Divergence
from lifestore.queries.heatmap import Counted
from lifestore.queries.summary import Extreme, Summary
from lifestore.queries.why import Explanation, Reason
from lifestore.text import listed
from lifestore.worlds.store import Store
from lifestore.worlds.world import World

_WHY_KEYS = "alive", "neighbours", "reason", "since"
_WHICH = {
    "": "",
    "H": ", not counting those to the north-east and south-west",
    "V": ", not counting the diagonal ones",
}


@contextmanager
def _progress(numbers: range) -> Iterator[Callable[[int], None]]:
    with progress_bar("Reading history", numbers.stop - numbers.start) as update:
        yield lambda generation: update(generation - numbers.start)


def why(
    cell: Annotated[
        Location, Argument(parser=o.parsed(Location.of), metavar="X,Y", help="The cell.")
    ],
    name: o.NameAt = None,
    generation: o.Gen = None,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Explain why a cell is alive or dead.

    life why 8,6
    life why -3,4 gun@100
    """
    with Store(db) as store:
        world, when = meant.world_at(store, name, generation)
        number = world.number(when)
        with _progress(range(number + 1)) as progress:
            found = world.why(cell, number, progress=progress)
        if as_json:
            print_json({key: getattr(found, key) for key in _WHY_KEYS})
            return
        state = "alive" if found.alive else "dead"
        print(f"{world.name}, generation {number:,}: {cell} is {state}.")
        if found.block is not None:
            print(f"A step before, it had {counted(found.neighbours or 0, 'live neighbour')}:")
            if console := terminal():
                from lifestore.display.terminal import print_grid

                print_grid(console, found.block, shift=Location(cell.x - 1, cell.y - 1))
            else:
                print(render(found.block), end="")
        print(_verdict(found, world))
        print(f"It has been {state} since generation {found.since:,}.")


def _verdict(found: Explanation, world: World) -> str:
    rule, reason = world.info().rule, found.reason.capitalize()
    if found.reason is Reason.START:
        return f"Start: the world began so, from {world.info().origin.source}."
    if found.reason is Reason.EDIT:
        edit = ", ".join(edit_in_words(found.edit or {}))
        if not found.is_flipped:
            return f"An edit made this generation ({edit}), and left this cell as it was."
        return f"Edit: it is as an edit left it ({edit}), whatever the rule says."
    was_dead = found.reason in (Reason.BIRTH, Reason.STAYS_DEAD)
    verb = "a dead cell comes alive" if was_dead else "a live cell survives"
    if not (rule.is_totalistic or rule.neighbourhood):
        letters = (found.arrangement or "")[1:] and f", which is written {found.arrangement}"
        doubt = "" if found.alive else "never "
        verb = verb.replace("cell ", f"cell {doubt}")
        return f"{reason}: in this rule, {verb} with just these neighbours{letters}."
    counts = listed([str(n) for n in sorted(rule.birth if was_dead else rule.survival)], "or")
    which = _WHICH[rule.neighbourhood]
    only = "" if found.alive else "only "
    return f"{reason}: {verb} {only}with {counts or 'no number of'} live neighbours{which}."


def find(
    context: Context,
    what: Annotated[
        str,
        Argument(metavar="WHAT", help="A pattern's name, an apgcode, a file, WORLD@GEN or text."),
    ],
    name: o.Name = None,
    first: o.First = 0,
    last: o.Last = None,
    region: o.RegionOption = None,
    every: Annotated[
        bool, Option("--all", help="List the matches in every generation, and not just the first.")
    ] = False,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Say when and where a pattern first appears.

    It may be in any orientation and phase. The exit code is 1 if it is nowhere.

    life find glider
    life find xs4_33 soup --from 500 --all
    life find oo/oo --region 0,0,40x20
    """
    o.fail_with_2(context)
    with Store(db) as store:
        pattern, world = meant.pattern(store, what), meant.named_world(store, name)
        numbers = world.generations(first, last)
        with _progress(numbers) as progress:
            search = world.find_all if every else world.find
            matches = iter(
                search(pattern, numbers[0], numbers[-1], region=region, progress=progress)
            )
            earliest = next(matches, None)
            for match in chain([earliest], matches) if earliest else ():
                if as_json:
                    print_json(match._asdict())
                else:
                    print(f"generation {match.generation:,} at {match.x},{match.y}")
    if earliest is None:
        say(f"It is nowhere in generations {numbers[0]:,} to {numbers[-1]:,}.")
        raise Exit(1)


def diverge(
    one: Annotated[str, o.world_argument("A", "A world.")],
    other: Annotated[str, o.world_argument("B", "Another, often a fork of it.")],
    first: o.First = 0,
    last: Annotated[
        o.When, o.when("--to", help="The last generation. By default the last that both have.")
    ] = None,
    csv: Annotated[
        bool, Option("--csv", help="Print how many cells differ in each generation, as CSV.")
    ] = False,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Say when two worlds part, and how the difference spreads.

    life diverge gun broken
    life diverge gun broken --csv > damage.csv
    """
    o.at_most_one(csv=csv, json=as_json)
    console = None if csv or as_json else terminal()
    with Store(db) as store:
        a, b = store.world(one), store.world(other)
        numbers = a.shared_generations(b, first, last)
        with _progress(numbers) as progress:
            if csv:
                print("generation,cells,x,y,width,height")
                for row in a.damage(b, numbers[0], numbers[-1], progress=progress):
                    print(row.generation, row.cells, *(row.bounds or [""] * 4), sep=",")
                return
            parts = 8 * console.width if console else 1
            found = a.diverge(b, numbers[0], numbers[-1], parts=parts, progress=progress)
    if as_json:
        peak = found.peak and {"generation": found.peak.generation, "cells": found.peak.cells}
        print_json({"first": found.first, "rejoined": found.rejoined, "peak": peak})
        return
    if console and found.peak:
        from lifestore.display.terminal import print_chart

        console.print(f"{one} and {other}: cells that differ, by generation", style="bold")
        worst = Extreme(found.peak.cells, found.peak.generation)
        print_chart(console, Summary(numbers[0], numbers[-1], found.highs, worst, worst))
    print(*_story(found, numbers), sep="\n")


def _story(found: Divergence, numbers: range) -> list[str]:
    if not found.peak:
        return [f"They are equal from generation {numbers[0]:,} to {numbers[-1]:,}."]
    generation, cells, bounds = found.peak
    return [
        f"They first differ at generation {found.first:,}.",
        f"The damage peaks at generation {generation:,}: {counted(cells, 'cell')} in {bounds}.",
        f"It heals: they are equal again from generation {found.rejoined:,}."
        if found.rejoined
        else f"It has not healed by generation {numbers[-1]:,}.",
    ]


def heatmap(
    name: o.Name = None,
    first: o.First = 0,
    last: o.Last = None,
    count: Annotated[
        Counted,
        Option(
            case_sensitive=False,
            metavar="KIND",
            help="alive counts the generations in which a cell lived, and is the default. changes "
            "counts those in which it changed.",
        ),
    ] = Counted.ALIVE,
    region: o.RegionOption = None,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FILE", help="Write a .png or a .npy.")
    ] = None,
    cell: o.CellPixels = None,
    db: o.Db = None,
) -> None:
    """Show where life has been, as a heat map.

    life heatmap
    life heatmap soup --count changes -o soup.png
    """
    from lifestore.display import heatmaps

    check_cell(cell, ending := ending_of(output or ""))
    if output and ending not in ("png", "npy"):
        raise o.UsageError("A heat map is written to a file that ends in .png or .npy.")
    with Store(db) as store:
        world = meant.named_world(store, name)
        numbers, title = world.generations(first, last), world.name
        with waiting("Finding where life has been"):
            frame = region or world.heatmap_frame(numbers[0], numbers[-1])
        with _progress(numbers) as progress:
            counts = world.heatmap(
                numbers[0], numbers[-1], count=count, region=frame, progress=progress
            )
    what = "Generations alive" if count is Counted.ALIVE else "Changes"
    caption = f"{what}, {numbers[0]:,} to {numbers[-1]:,}, in {frame.size} at {frame.corner}"
    if output:
        with replacing(output) as stream:
            if ending == "png":
                heatmaps.write_png(stream, counts, caption, cell)
            else:
                np.save(stream, counts)
        say(f"Wrote {output}. {caption}.")
    elif console := terminal():
        console.print(f"{title}: {caption}", style="bold")
        if (block := heatmaps.print_heatmap(console, counts, frame)) > 1:
            console.print(f"Each square is the most of {block}x{block} cells.", style="dim")
    else:
        say(f"{caption}.")
        np.savetxt(sys.stdout, counts, "%d")
