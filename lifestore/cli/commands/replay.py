"""`life replay`: a world's history in motion."""

from itertools import islice, zip_longest
from typing import Annotated

from typer import Option

from lifestore.cli import options as o
from lifestore.cli.arguments import output_file, world_at
from lifestore.cli.drawing import comparison_of, output_format, print_generation, show_comparison
from lifestore.cli.output import command_line, counted, print_table, say, terminal
from lifestore.cli.progress import progress_bar, stop_spinner
from lifestore.display.export import Format, render, save
from lifestore.display.framing import out_of_view
from lifestore.display.look import Look
from lifestore.display.player.terminal import has_terminal
from lifestore.display.replay import Replay
from lifestore.display.replay_files import picture_frame, save_replay
from lifestore.engine import Region
from lifestore.errors import at_most_one
from lifestore.formats.files import ending_of
from lifestore.formats.picture import MAX_PICTURE_CELLS
from lifestore.queries.generation import Generation
from lifestore.worlds.store import Store
from lifestore.worlds.world import World


@o.with_options(look=o.look_options)
def command(
    name: Annotated[
        str | None,
        o.world_argument(
            "NAME[@GEN]", "The world, by default the current one. The replay starts at GEN."
        ),
    ] = None,
    first: o.First = None,
    last: o.Last = None,
    step: Annotated[
        int,
        o.number_option(least=1, help="Show only every Nth generation. To stop sooner, use --to."),
    ] = 1,
    fps: o.Fps = None,
    region: o.RegionOption = None,
    output: Annotated[
        str | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write a .gif, an .html page, a .png strip of numbered frames, or a .npy.",
        ),
    ] = None,
    *,
    look: Look,
    against: Annotated[
        str | None, Option(metavar="WORLD", help="Show how another world differs from this one.")
    ] = None,
    no_animate: Annotated[
        bool,
        Option("--no-animate", help="Print the frames one after another, in place of the player."),
    ] = False,
    columns: Annotated[
        int | None,
        o.number_option(
            least=1, help="Put so many frames side by side, in a .png or on the terminal."
        ),
    ] = None,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Watch a world's history, or write it as a GIF, a strip or a page.

    life replay
    life replay gun@100 --to 200 --fps 30
    life replay gun --to 120 -o gun.gif
    life replay gun -o gun.html
    life replay --to 3 --columns 4 --grid -o handout.png
    life replay gun --against broken
    """
    if output == "-":
        output, no_animate = None, True
    at_most_one(output=output, json=as_json)
    at_most_one(columns=columns, json=as_json)
    look.check(ending_of(output or ""))
    with Store(db) as store:
        world, first = world_at(store, name, first, "--from")
        other = None if against is None else store.world(against)
        asked = Replay.of(world, first or 0, last, step, against=other, region=None, fps=fps)
        numbers, first_last_step = asked.numbers, asked.first_last_step
        unevolved = [each for each in asked.worlds if each.generation == 0]
        if output:
            with progress_bar("Writing frames", len(numbers)) as progress:
                save_replay(
                    world,
                    output,
                    *first_last_step,
                    against=other,
                    region=region,
                    fps=fps,
                    **look._asdict(),
                    columns=columns,
                    progress=progress,
                )
            say(f"Wrote {counted(len(numbers), 'frame')} of {world.name!r} to {output}.")
            shows_only_ash = region is None and ending_of(output) in ("gif", "png")
            if shows_only_ash and (notice := out_of_view(world[numbers[0]], world[numbers[-1]])):
                say(notice)
        elif columns:
            _print_strip(
                Replay.of(world, *first_last_step, against=other, region=region, fps=fps), columns
            )
        elif has_terminal() and not (no_animate or as_json or unevolved):
            from lifestore.display.player.play import play

            _compute_ahead(world, numbers[0])
            stop_spinner()
            play(world, numbers, against=other, fps=fps, region=region)
        elif other:
            for pair in zip(
                world.replay(*first_last_step), other.replay(*first_last_step), strict=True
            ):
                _print_difference(*pair, region, as_json)
        else:
            for generation in world.replay(*first_last_step):
                if as_json:
                    save(generation, output_file(None), Format.JSON, region)
                else:
                    print_generation(generation, region)
                    print()
        for each in unevolved:
            _advise_evolving(each)


def _advise_evolving(world: World) -> None:
    evolve = command_line(["evolve", world.name, "--steps", "100"])
    play = command_line(["play", world.name])
    say(
        f"{world.name!r} has only generation 0. Add more with `life {evolve}`, or run it live "
        f"with `life {play}`."
    )


def _compute_ahead(world: World, number: int) -> None:
    """Read a generation, so that a slow one is computed while the spinner still turns."""
    world[number]


def _print_strip(replay: Replay, columns: int) -> None:
    """The frames side by side: drawn on a terminal or if they must be scaled, or else as text."""
    frame, numbers = picture_frame(replay), replay.numbers
    if terminal() or frame.area > MAX_PICTURE_CELLS:
        from lifestore.display.console import Console
        from lifestore.display.terminal import print_key, print_strip

        console = Console()
        print_strip(console, zip(numbers, replay.pictured(), strict=True), frame, columns)
        if replay.against:
            print_key(console, *replay.legend)
    else:
        # A generation, unlike its grid, knows the symbols that it was typed in.
        shown = (
            replay.pictured() if replay.against else replay.world.replay(*replay.first_last_step)
        )
        frames = zip(numbers, shown, strict=True)
        while row := list(islice(frames, columns)):
            panels = [[f"gen {n}", *render(cells, region=frame).splitlines()] for n, cells in row]
            print_table([list(line) for line in zip_longest(*panels, fillvalue="")])
            print()
    ends = replay.world[numbers[0]], replay.world[numbers[-1]]
    if not replay.region and (notice := out_of_view(*ends)):
        say(notice)


def _print_difference(a: Generation, b: Generation, region: Region | None, as_json: bool) -> None:
    show_comparison(comparison_of(a, b), region, output_format(None, as_json, None), None, Look())
