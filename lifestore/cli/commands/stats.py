"""`life stats`: population, births and deaths over time."""

import sys
from itertools import islice, pairwise
from typing import Annotated

from typer import Option

from lifestore.cli import options as o
from lifestore.cli.arguments import world_at
from lifestore.cli.output import counted, print_table, say, terminal
from lifestore.cli.progress import reading_history
from lifestore.display.chart import print_chart, print_growth_chart
from lifestore.engine import Region
from lifestore.errors import at_most_one
from lifestore.text import figure
from lifestore.worlds.store import Store
from lifestore.worlds.world import World, generations

# Off a terminal, a longer range of figures gets only its summary.
_LONGEST_TABLE = 10_000
_COLUMNS = "generation", "population", "births", "deaths"
# Rows are formatted from templates and written in batches. There may be millions of them.
_ROWS_PER_WRITE = 4096
_BOOLEANS = {False: "false", True: "true"}
_CSV_ROW = "%d,%d,%d,%d,%s\n"
_JSON_ROW = '{"generation": %d, "population": %d, "births": %d, "deaths": %d, "edited": %s}\n'


def command(
    name: Annotated[
        str | None,
        o.world_argument(
            "NAME[@GEN]", "The world, by default the current one. The chart stops at GEN."
        ),
    ] = None,
    first: o.First = 0,
    last: o.Last = None,
    step: Annotated[
        int,
        o.number_option(least=1, help="Take only every Nth generation. To stop sooner, use --to."),
    ] = 1,
    log: Annotated[
        bool, Option("--log", help="Take generations 1, 2, 4, 8 and so on, to show the growth.")
    ] = False,
    region: o.RegionOption = None,
    csv: Annotated[
        bool, Option("--csv", help="Print each generation's population, births and deaths as CSV.")
    ] = False,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Chart a world's population over time.

    life stats
    life stats soup --to 1000 --csv > soup.csv
    life stats breeder --log
    life stats far --step 65536 --csv
    """
    at_most_one(csv=csv, json=as_json)
    with Store(db) as store:
        world, last = world_at(store, name, last, "--to")
        numbers = generations(world, first, last, step)
        if not (csv or as_json):
            (_print_growth if log else _print_summary)(world, numbers, region)
            return
        template = _CSV_ROW if csv else _JSON_ROW
        with reading_history(numbers) as progress:
            figures = world.stats(
                first, numbers[-1], step, log=log, region=region, progress=progress
            )
            if csv:
                print(*_COLUMNS, "edited", sep=",")
            while batch := list(islice(figures, _ROWS_PER_WRITE)):
                lines = [template % (*row[:4], _BOOLEANS[row.edited]) for row in batch]
                sys.stdout.write("".join(lines))


def _print_growth(world: World, numbers: range, region: Region | None) -> None:
    """A row for each power of two, with the factor by which the population has grown."""
    first, last, step = numbers[0], numbers[-1], numbers.step
    with reading_history(numbers) as progress:
        figures = list(world.stats(first, last, step, log=True, region=region, progress=progress))
    populations = [row.population for row in figures]
    factors = [
        f"x{now / before:.2f}" if before else "" for before, now in pairwise([0, *populations])
    ]
    if console := terminal():
        rows = [
            [f"2^{row.generation.bit_length() - 1}", figure(row.population), factor]
            for row, factor in zip(figures, factors, strict=True)
        ]
        print_table([[*_COLUMNS[:2], "growth"], *rows], right=(0, 1, 2))
        where = f" of {region}" if region else ""
        console.print(f"{world.name}: population{where} by generation, log-log", style="bold")
        print_growth_chart(console, figures)
    else:
        rows = [
            [*map(str, row[:4]), factor, "edited" if row.edited else ""]
            for row, factor in zip(figures, factors, strict=True)
        ]
        print_table([[*_COLUMNS, "growth", ""], *rows], right=(0, 1, 2, 3, 4))
    say("Each row doubles the generation: growth of x2 is linear, and x4 is quadratic.")


def _print_summary(world: World, numbers: range, region: Region | None) -> None:
    console, info = terminal(), world.info()
    parts = 8 * console.width if console else 1
    first, last, step = numbers[0], numbers[-1], numbers.step
    with reading_history(numbers) as progress:
        summary = world.summary(first, last, step, parts=parts, region=region, progress=progress)
    sampled = f", from {counted(summary.samples, 'sample')}" if summary.samples else ""
    if console:
        where = f" of {region}" if region else ""
        console.print(f"{info.name}: population{where} by generation{sampled}", style="bold")
        print_chart(console, summary.highs, summary.first, summary.last)
    elif len(numbers) <= _LONGEST_TABLE:
        with reading_history(numbers) as progress:
            figures = world.stats(first, last, step, region=region, progress=progress)
            rows = [[*map(str, row[:4]), "edited" if row.edited else ""] for row in figures]
        print_table([[*_COLUMNS, ""], *rows], right=(0, 1, 2, 3))
    else:
        say(f"This sums up {len(numbers):,} generations. --csv and --json print each of them.")
    extremes = {"Minimum": summary.minimum, "Maximum": summary.maximum}
    rows = [
        [label, f"{figure(population)} at generation {number:,}{sampled}"]
        for label, (population, number) in extremes.items()
    ]
    print_table([*rows, ["Fate", info.fate]])
