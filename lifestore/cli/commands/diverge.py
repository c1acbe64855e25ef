"""`life diverge`: when two worlds part, and how the difference spreads."""

from typing import Annotated

from typer import Option

from lifestore.cli import options as o
from lifestore.cli.output import counted, print_json, print_wrapped, terminal
from lifestore.cli.progress import reading_history
from lifestore.display.chart import print_chart
from lifestore.errors import at_most_one
from lifestore.queries.diverge import Divergence
from lifestore.queries.hand_changes import lag_in_words, lag_of
from lifestore.worlds.store import Store
from lifestore.worlds.world import World, reader_of, shared_generations

_LOOK_CLOSER = "They may differ between samples. Look closer with --from and --to."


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
    region: o.RegionOption = None,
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
        first, last = numbers[0], numbers[-1]
        with reading_history(numbers) as progress:
            if csv:
                rows = a.damage(b, first, last, region=region, progress=progress)
                print("generation,cells,x,y,width,height")
                for row in rows:
                    print(row.generation, row.cells, *(row.bounds or [""] * 4), sep=",")
                return
            parts = 8 * console.width if console else 1
            found = a.diverge(b, first, last, region=region, parts=parts, progress=progress)
        lags = [*_lag(a, b, last), *_lag(b, a, last)] if found.peak and not as_json else []
    if as_json:
        peak = found.peak and {"generation": found.peak.generation, "cells": found.peak.cells}
        print_json(
            {
                "first": found.first,
                "rejoined": found.rejoined,
                "peak": peak,
                "samples": found.samples,
            }
        )
        return
    where = f" in {region}" if region else ""
    if console and found.peak:
        console.print(f"{one} and {other}: cells that differ{where}, by generation", style="bold")
        print_chart(console, found.highs, first, last)
    print_wrapped("\n".join(_in_words(found, numbers, where) + lags))


def _lag(world: World, other: World, last: int) -> list[str]:
    """Of the first edit that put a world behind the other, which may explain most of the damage."""
    lag = lag_of(reader_of(world), reader_of(other), last)
    if not lag:
        return []
    number, steps = min(lag.items())
    return [
        f"{world.name} was edited at generation {number:,}. {lag_in_words(world.name, steps)}.",
        "An edit with --step keeps the worlds in step.",
    ]


def _in_words(found: Divergence, numbers: range, where: str) -> list[str]:
    whole_range = f"from generation {numbers[0]:,} to {numbers[-1]:,}"
    samples = counted(found.samples or 0, "sample")
    if not found.peak:
        if found.first_is_exact:
            return [f"They are equal{where} {whole_range}."]
        return [f"They are equal{where} in {samples} {whole_range}.", _LOOK_CLOSER]

    parting = f"They first differ{where} at generation {found.first:,}."
    if not found.first_is_exact:
        parting = f"They differ{where} at generation {found.first:,}, and in no earlier sample."
    generation, cells, bounds = found.peak
    subject = f"Among {samples}, the damage" if found.samples else "The damage"
    peak = f"{subject} peaks at generation {generation:,}: {counted(cells, 'cell')} in {bounds}."
    if not found.rejoined:
        healing = f"It has not healed by generation {numbers[-1]:,}."
    elif found.rejoined_is_exact:
        healing = f"It heals: they are equal again{where} from generation {found.rejoined:,}."
    else:
        healing = f"They are equal{where} in every sample from generation {found.rejoined:,} on."
    is_exact = found.first_is_exact and found.rejoined_is_exact
    return [parting, peak, healing] if is_exact else [parting, peak, healing, _LOOK_CLOSER]
