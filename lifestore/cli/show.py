"""`life show`: one generation, on the terminal or in a file."""

from typing import Annotated

from typer import Option

from lifestore.cli import meant
from lifestore.cli import options as o
from lifestore.cli.output import say, terminal
from lifestore.display.export import Format, caveat, check_cell, save
from lifestore.display.focus import focused_frame, out_of_view
from lifestore.engine import Region
from lifestore.engine.grid import region_in
from lifestore.reading.generation import Generation
from lifestore.worlds.store import Store


def show(
    name: o.NameAt = None,
    generation: o.Gen = None,
    region: o.RegionOption = None,
    chosen: Annotated[
        Format | None,
        Option(
            "--format",
            case_sensitive=False,
            metavar="FORMAT",
            help="text, rle, cells, json or png. By default it follows from the ending of FILE.",
        ),
    ] = None,
    output: o.Output = None,
    cell: o.CellPixels = None,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Draw one generation, or write it to a file.

    life show --gen 3
    life show gun@300 --region 0,0,40x20
    life show gun -o gun.rle
    life show gun -o gun.png
    """
    format = meant.output_format(chosen, as_json, output)
    check_cell(cell, format)
    with Store(db) as store:
        shown = meant.generation_of(*meant.world_at(store, name, generation))
    if format is None:
        print_generation(shown, region)
        return
    save(shown, meant.output_file(output), format, region, cell=cell)
    if meant.names_file(output):
        say(f"Wrote generation {shown.number:,} of {shown.world!r} to {output}.")
    if format is Format.PNG and not region and (line := out_of_view(shown)):
        say(line)
    if notice := caveat(shown.grid, format, region):
        say(notice)


def heading(generation: Generation) -> str:
    place = f"{generation.world}, generation {generation.number}"
    return f"{place}{', edited' * generation.edited}: population {generation.population:,}"


def print_generation(generation: Generation, region: Region | None) -> None:
    """Under a heading: drawn on a terminal, and plain text elsewhere."""
    frame = region_in(generation.grid, region)
    if console := terminal():
        from lifestore.display.terminal import print_grid

        console.print(heading(generation), style="bold")
        print_grid(console, generation.grid, region or focused_frame(generation))
        if not region and (line := out_of_view(generation)):
            console.print(line, style="dim")
    else:
        print(heading(generation) + ("" if generation.grid.size else f", from {frame.corner}"))
        save(generation, meant.output_file(None), Format.TEXT, region)
