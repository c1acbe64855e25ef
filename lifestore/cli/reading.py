"""The commands that show cells and figures: show, replay, diff and stats."""

import sys
from itertools import islice
from typing import Annotated

import typer

from lifestore.cli import options as o
from lifestore.cli.output import counted, print_table, progress_bar, say, terminal
from lifestore.display.export import DEFAULT_FPS, Format, dropped, save, save_replay
from lifestore.engine import Diff, Region
from lifestore.history.reader import Generation
from lifestore.history.store import Store
from lifestore.history.world import World

# Off a terminal, a longer range of figures gets only its summary.
_LONGEST_TABLE = 10_000
_JSON_FIGURES = '{"generation": %d, "population": %d, "births": %d, "deaths": %d, "edited": %s}\n'


def heading(generation: Generation) -> str:
    place = f"{generation.world}, generation {generation.number}"
    return f"{place}{', edited' * generation.edited}: population {generation.population:,}"


def print_generation(generation: Generation, region: Region | None) -> None:
    """Under a heading: drawn on a terminal, and plain text elsewhere."""
    frame = generation.grid.part(region)
    if console := terminal():
        from lifestore.display.terminal import print_grid

        console.print(heading(generation), style="bold")
        print_grid(console, generation.grid, region)
    else:
        print(heading(generation) + ("" if generation.grid.size else f", from {frame.corner}"))
        save(generation, o.output_file(None), Format.TEXT, region)


def _format(chosen: Format | None, as_json: bool, output: str | None) -> Format | None:
    """The format to write in, or None to draw on the terminal."""
    o.at_most_one(format=chosen is not Format.JSON and chosen, json=as_json)
    chosen = Format.JSON if as_json else chosen
    to_terminal = output in (None, "-") and sys.stdout.isatty()
    if chosen is Format.PNG and to_terminal:
        raise o.UsageError("A terminal cannot show PNG. Write it to a file with -o FILE.")
    return (
        None
        if to_terminal and not (chosen or output)
        else chosen or Format.of(o.output_file(output))
    )


def show(
    name: o.NameAt = None,
    generation: o.Gen = None,
    region: o.RegionOption = None,
    chosen: Annotated[
        Format | None,
        typer.Option("--format", case_sensitive=False, help="By default, as FILE ends."),
    ] = None,
    output: o.Output = None,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Print one generation, or write it to a file.

    \b
    life show --gen 3
    life show gun@300 --region 0,0,40x20
    life show gun -o gun.rle
    life show gun -o gun.png
    """
    format = _format(chosen, as_json, output)
    with Store(db) as store:
        world, generation = o.world_at(store, name, generation)
        shown = world.latest if generation is None else world[generation]
    if format is None:
        print_generation(shown, region)
        return
    save(shown, o.output_file(output), format, region)
    if output not in (None, "-"):
        say(f"Wrote generation {shown.number:,} of {shown.world!r} to {output}.")
    if lost := dropped(shown.grid, format, region):
        say(f"The {format} format drops this world's {' and '.join(lost)}. RLE and JSON keep all.")


def replay(
    name: o.Name = None,
    first: o.First = 0,
    last: o.Last = None,
    step: Annotated[int, o.number(least=1, help="Generations from one frame to the next.")] = 1,
    fps: o.Fps = DEFAULT_FPS,
    region: o.RegionOption = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE", help="Write a .gif or a .npy.")
    ] = None,
    no_animate: Annotated[
        bool, typer.Option("--no-animate", help="Print frames, on a terminal too.")
    ] = False,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Watch a world's history in the player, print its frames, or write a GIF or an array.

    \b
    life replay
    life replay gun --from 100 --to 200 --fps 30
    life replay gun --to 120 -o gun.gif
    """
    output, no_animate = (None, True) if output == "-" else (output, no_animate)
    o.at_most_one(output=output, json=as_json)
    with Store(db) as store:
        world = o.named_world(store, name)
        numbers = world.generations(first, last, step)
        if output:
            with progress_bar("Writing frames", len(numbers)) as progress:
                save_replay(
                    world,
                    output,
                    first,
                    numbers[-1],
                    step,
                    region=region,
                    fps=fps,
                    progress=progress,
                )
            say(f"Wrote {counted(len(numbers), 'frame')} of {world.name!r} to {output}.")
        elif sys.stdout.isatty() and sys.stdin.isatty() and not (no_animate or as_json):
            from lifestore.display.player import running

            running.play(store, world, numbers, fps=fps, region=region)
        else:
            for generation in world.replay(first, numbers[-1], step):
                if as_json:
                    save(generation, o.output_file(None), Format.JSON, region)
                else:
                    print_generation(generation, region)
                    print()


def _compared(store: Store, words: list[str]) -> tuple[str, Diff]:
    """The diff that `[NAME] [A] [B]` stands for, and a title for it."""
    sides = [o.reference(word) for word in words]
    default = None
    # A bare name in front only says which world the bare generations after it are of.
    if len(sides) == 3 or (len(sides) == 2 and sides[0][1] is None and sides[1][0] is None):
        if sides[0][1] is not None:
            raise o.UsageError(
                f"With three arguments the first is a world's name, but got {words[0]}."
            )
        default = sides.pop(0)[0]
    if len(sides) < 2:
        name, number = sides[0] if sides else (None, None)
        world = o.named_world(store, name or default)
        number = world.generation if number is None else number
        step = f"generation {number - 1} to {number}" if number else "nothing to generation 0"
        return f"{world.name}, {step}", world.diff(number)
    names = [
        name or default or other for (name, _), (other, _) in zip(sides, sides[::-1], strict=True)
    ]
    worlds = {name: o.named_world(store, name) for name in dict.fromkeys(names)}
    a, b = (
        worlds[name].latest if n is None else worlds[name][n]
        for name, (_, n) in zip(names, sides, strict=True)
    )
    if a.world == b.world:
        return f"{a.world}, generation {a.number} to {b.number}", a.grid.diff(b.grid)
    return f"{a.world}@{a.number} to {b.world}@{b.number}", a.grid.diff(b.grid)


def diff(
    words: Annotated[
        list[str] | None,
        o.world_argument("NAME A B", "A and B are each GEN, NAME or NAME@GEN."),
    ] = None,
    region: o.RegionOption = None,
    output: o.Output = None,
    exit_code: Annotated[
        bool, typer.Option("--exit-code", help="Exit with 1 if they differ.")
    ] = False,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Show the cells born and died from A to B. For one generation, in the step that led to it.

    \b
    life diff 0 3
    life diff gun 30
    life diff gun@900 what-if@900 -o change.png
    """
    if len(words or ()) > 3:
        raise o.UsageError("Give at most a world and two generations.")
    format = _format(None, as_json, output)
    with Store(db) as store:
        title, change = _compared(store, words or [])
    change = change.cropped(region) if region else change
    title += f": {change.born.population:,} born, {change.died.population:,} died"
    if format is None and (console := terminal()):
        from lifestore.display.terminal import print_diff

        console.print(title, style="bold")
        print_diff(console, change, region)
    else:
        if format is Format.TEXT and output is None:
            print(title)
        save(change, o.output_file(output), format, region)
        if output not in (None, "-"):
            say(f"Wrote {output}. {title}.")
    if exit_code and not (change.born.is_empty and change.died.is_empty):
        sys.stdout.flush()
        raise typer.Exit(1)


def stats(
    name: o.Name = None,
    first: o.First = 0,
    last: o.Last = None,
    csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Chart a world's population, or print its births and deaths too.

    \b
    life stats
    life stats soup --to 1000 --csv > soup.csv
    """
    o.at_most_one(csv=csv, json=as_json)
    with Store(db) as store:
        world = o.named_world(store, name)
        numbers = world.generations(first, last)
        if not (csv or as_json):
            _print_summary(world, numbers)
            return
        if csv:
            print("generation,population,births,deaths,edited")
        line = "%d,%d,%d,%d,%s\n" if csv else _JSON_FIGURES
        figures, flags = world.stats(first, numbers[-1]), ("false", "true")
        while lines := [line % (*row[:4], flags[row.edited]) for row in islice(figures, 4096)]:
            sys.stdout.write("".join(lines))


def _print_summary(world: World, numbers: range) -> None:
    console, info = terminal(), world.info()
    summary = world.summary(numbers[0], numbers[-1], parts=8 * console.width if console else 1)
    if console:
        from lifestore.display.terminal import print_chart

        console.print(f"{info.name}: population by generation", style="bold")
        print_chart(console, summary)
    elif len(numbers) <= _LONGEST_TABLE:
        rows = [
            [*map(str, row[:4]), "edited" * row.edited]
            for row in world.stats(numbers[0], numbers[-1])
        ]
        print_table(
            [["generation", "population", "births", "deaths", ""], *rows], right=(0, 1, 2, 3)
        )
    else:
        say(f"This sums up {len(numbers):,} generations. --csv and --json print each of them.")
    for label, (population, generation) in (
        ("Minimum", summary.minimum),
        ("Maximum", summary.maximum),
    ):
        print(f"{label}  {population:,} at generation {generation:,}")
    print(f"Fate     {info.fate}")
