"""`life replay` and `life play`: a world in motion, from its history or live."""

import sys
from typing import Annotated

from typer import Option

from lifestore.cli import meant
from lifestore.cli import options as o
from lifestore.cli.diff import print_difference
from lifestore.cli.evolve import naming_last_generation
from lifestore.cli.output import confirm, counted, progress_bar, say, standing
from lifestore.cli.show import print_generation
from lifestore.display.export import Format, check_cell, save
from lifestore.display.focus import out_of_view
from lifestore.display.replays import DEFAULT_FPS, save_replay
from lifestore.errors import LifeError
from lifestore.formats.files import ending_of
from lifestore.worlds.store import Store


def replay(
    name: Annotated[
        str | None,
        o.world_argument(
            "NAME[@GEN]", "The world, and where to start. By default the current one."
        ),
    ] = None,
    first: o.First = None,
    last: o.Last = None,
    step: Annotated[
        int, o.number(least=1, help="Generations from one frame to the next. By default 1.")
    ] = 1,
    fps: o.Fps = DEFAULT_FPS,
    region: o.RegionOption = None,
    output: Annotated[
        str | None,
        Option("--output", "-o", metavar="FILE", help="Write a .gif, an .html page or a .npy."),
    ] = None,
    cell: o.CellPixels = None,
    against: Annotated[
        str | None, Option(metavar="WORLD", help="Show how another world differs from this one.")
    ] = None,
    no_animate: Annotated[
        bool,
        Option("--no-animate", help="Print the frames one after another, in place of the player."),
    ] = False,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Watch a world's history, or write it as a GIF or a web page.

    life replay
    life replay gun@100 --to 200 --fps 30
    life replay gun --to 120 -o gun.gif
    life replay gun -o gun.html
    life replay gun --against broken
    """
    output, no_animate = (None, True) if output == "-" else (output, no_animate)
    o.at_most_one(output=output, json=as_json)
    check_cell(cell, ending_of(output or ""))
    with Store(db) as store:
        world, first = meant.world_at(store, name, first, "--from")
        first = first or 0
        other = None if against is None else store.world(against)
        last = world.shared_generations(other, first, last)[-1] if other else last
        numbers = world.generations(first, last, step)
        frames = numbers[0], numbers[-1], step
        if output:
            with progress_bar("Writing frames", len(numbers)) as progress:
                save_replay(
                    world,
                    output,
                    *frames,
                    against=other,
                    region=region,
                    fps=fps,
                    cell=cell,
                    progress=progress,
                )
            say(f"Wrote {counted(len(numbers), 'frame')} of {world.name!r} to {output}.")
            is_focused = region is None and ending_of(output) == "gif"
            if is_focused and (line := out_of_view(world[first], world[numbers[-1]])):
                say(line)
        elif _can_run_player() and not (no_animate or as_json):
            from lifestore.display.player.play import play as run_player

            run_player(store, world, numbers, against=other, fps=fps, region=region)
        elif other:
            for pair in zip(world.replay(*frames), other.replay(*frames), strict=True):
                print_difference(*pair, region, as_json)
        else:
            for generation in world.replay(*frames):
                if as_json:
                    save(generation, meant.output_file(None), Format.JSON, region)
                else:
                    print_generation(generation, region)
                    print()


def play(
    name: o.Name = None,
    fps: o.Fps = DEFAULT_FPS,
    region: o.RegionOption = None,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Run a world full screen, and draw on it.

    All that you see is recorded, so you can go back in time. Press ? for the keys.

    life play
    life play soup --fps 30
    """
    with Store(db) as store:
        world = store.world(name)
        if not _can_run_player():
            raise LifeError("The player needs a terminal. Use `life evolve`, then `life replay`.")
        from lifestore.display.player.play import play as run_player

        with naming_last_generation(world):
            info = run_player(store, world, fps=fps, region=region).info()
    confirm(f"{info.name!r} is at {standing(info)}.", info, as_json)


def _can_run_player() -> bool:
    return sys.stdout.isatty() and sys.stdin.isatty()
