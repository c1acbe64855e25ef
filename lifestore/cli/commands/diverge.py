"""`life diverge`: when two worlds part, and how the difference spreads."""

from typing import Annotated

from typer import Option

from lifestore.cli import options as o
from lifestore.cli.output import counted, print_json, print_wrapped, terminal
from lifestore.cli.progress import reading_history
from lifestore.errors import at_most_one
from lifestore.queries.diverge import Divergence
from lifestore.queries.summary import Extreme, Summary
from lifestore.worlds.store import Store
from lifestore.worlds.world import shared_generations


def command(
    one: Annotated[str, o.world_argument("A", "A world.")],
    other: Annotated[str, o.world_argument("B", "Another, often a fork of it.")],
    first: o.First = 0,
    last: Annotated[
        o.NumberOrTag,
        o.generation_option(
            "--to", help="The last generation. By default the last that both have."
        ),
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
    at_most_one(csv=csv, json=as_json)
    console = None if csv or as_json else terminal()
    with Store(db) as store:
        a, b = store.world(one), store.world(other)
        numbers = shared_generations(a, b, first, last)
        if csv:
            print("generation,cells,x,y,width,height")
        with reading_history(numbers) as progress:
            if csv:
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
    print_wrapped("\n".join(_in_words(found, numbers)))


def _in_words(found: Divergence, numbers: range) -> list[str]:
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
