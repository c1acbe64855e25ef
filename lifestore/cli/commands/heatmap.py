"""`life heatmap`: where life has been."""

import sys
from typing import Annotated

import numpy as np
from typer import Option

from lifestore.cli import options as o
from lifestore.cli.output import say, terminal
from lifestore.cli.progress import reading_history
from lifestore.display.look import Look
from lifestore.errors import UsageError
from lifestore.formats.files import check_writable, ending_of, replacing
from lifestore.queries.heatmap import Counted
from lifestore.worlds.store import Store
from lifestore.worlds.world import generations


@o.with_options(look=o.look_options)
def command(
    name: o.Name = None,
    first: o.First = 0,
    last: o.Last = None,
    count: Annotated[
        Counted,
        o.choice_option(
            Counted,
            metavar="KIND",
            help="alive counts the generations in which a cell lived, and is the default. changes "
            "counts those in which it changed.",
        ),
    ] = Counted.ALIVE,
    region: o.RegionOption = None,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FILE", help="Write a .png or a .npy.")
    ] = None,
    *,
    look: Look,
    db: o.Db = None,
) -> None:
    """Show where life has been, as a heat map.

    life heatmap
    life heatmap soup --count changes -o soup.png
    """
    from lifestore.display import heatmaps

    ending = ending_of(output or "")
    look.check(ending)
    if output and ending not in ("png", "npy"):
        raise UsageError("A heat map is written to a file that ends in .png or .npy.")
    if output:
        check_writable(output)
    with Store(db) as store:
        world = store.world(name)
        numbers, title = generations(world, first, last), world.name
        with reading_history(numbers, "Finding where life has been") as progress:
            frame = region or world.heatmap_frame(numbers[0], numbers[-1], progress=progress)
        if ending == "png":  # Too many pixels are refused before the cells are counted.
            from lifestore.display.images import cell_pixels

            cell_pixels(look, *frame.size)
        with reading_history(numbers) as progress:
            counts = world.heatmap(
                numbers[0], numbers[-1], count=count, region=frame, progress=progress
            )
    what = "Generations alive" if count is Counted.ALIVE else "Changes"
    caption = f"{what}, {numbers[0]:,} to {numbers[-1]:,}, in {frame.size} at {frame.corner}"
    if output:
        with replacing(output) as stream:
            if ending == "png":
                heatmaps.write_png(stream, counts, caption, look)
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
