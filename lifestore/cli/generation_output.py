"""The format that cells are written in, and a generation under its heading."""

import sys

from lifestore.cli.file_arguments import names_file, output_file
from lifestore.cli.output import say, terminal
from lifestore.display.export import Format, save
from lifestore.display.framing import frame_around_ash, out_of_view
from lifestore.engine import Region
from lifestore.engine.grid import region_in
from lifestore.errors import UsageError, at_most_one
from lifestore.formats.files import check_writable
from lifestore.formats.picture import MAX_PICTURE_CELLS
from lifestore.storage.generation import Generation


def output_format(chosen: Format | None, as_json: bool, output: str | None) -> Format | None:
    """The format to write in, or None to draw on the terminal."""
    at_most_one(format=chosen is not Format.JSON and chosen, json=as_json)
    chosen = Format.JSON if as_json else chosen
    to_terminal = not names_file(output) and sys.stdout.isatty()
    if chosen is Format.PNG and to_terminal:
        raise UsageError("A terminal cannot show PNG. Write it to a file with -o FILE.")
    if to_terminal and not (chosen or output):
        return None
    format = chosen or Format.of(output or "")
    if output and names_file(output):
        check_writable(output)
    return format


def _heading(generation: Generation) -> str:
    place = f"{generation.world}, generation {generation.number}"
    return f"{place}{', edited' * generation.edited}: population {generation.population:,}"


def print_generation(generation: Generation, region: Region | None) -> None:
    """Under a heading: drawn on a terminal, and plain text elsewhere."""
    if console := terminal():
        from lifestore.display.terminal import print_grid

        console.print(_heading(generation), style="bold")
        print_grid(console, generation.grid, region or frame_around_ash(generation))
        if not region and (line := out_of_view(generation)):
            console.print(line, style="dim")
    else:
        region = region or ash_if_too_large(generation)
        frame = region_in(generation.grid, region)
        print(_heading(generation) + ("" if generation.grid.size else f", from {frame.corner}"))
        save(generation, output_file(None), Format.TEXT, region)


def ash_if_too_large(generation: Generation) -> Region | None:
    """For a pipe, which gets every cell as long as one picture can hold them. It gives notice."""
    if generation.grid.frame.area <= MAX_PICTURE_CELLS:
        return None
    if line := out_of_view(generation):
        say(line)
    return frame_around_ash(generation)
