"""Generations and their differences: drawn on a terminal, or written as text or to a file."""

import sys
from typing import NamedTuple

from lifestore.cli.arguments import is_file_path, output_file
from lifestore.cli.output import say
from lifestore.display.export import Format, is_listable, save
from lifestore.display.framing import frame_around_ash, out_of_view
from lifestore.display.look import Look
from lifestore.engine import Region
from lifestore.engine.grid import region_in, surface_of
from lifestore.errors import UsageError, at_most_one
from lifestore.formats.files import check_writable
from lifestore.formats.picture import MAX_PICTURE_CELLS
from lifestore.grid import Diff, Grid, cropped_diff
from lifestore.queries.generation import Generation
from lifestore.text import figure


def output_format(chosen: Format | None, as_json: bool, output: str | None) -> Format | None:
    """The format to write in, or None to draw on the terminal."""
    if chosen is not Format.JSON:
        at_most_one(format=chosen, json=as_json)
    if as_json:
        chosen = Format.JSON
    to_terminal = not is_file_path(output) and sys.stdout.isatty()
    if chosen is Format.PNG and to_terminal:
        raise UsageError("A terminal cannot show PNG. Write it to a file with -o FILE.")
    if to_terminal and not (chosen or output):
        return None
    format = chosen or Format.of(output or "")
    if output and is_file_path(output):
        check_writable(output)
    return format


def _heading(generation: Generation) -> str:
    place = f"{generation.world}, generation {generation.number}"
    edited = ", edited" if generation.edited else ""
    return f"{place}{edited}: population {figure(generation.population)}"


def print_generation(generation: Generation, region: Region | None) -> None:
    """Under a heading: drawn on a terminal or if it must be scaled, and otherwise plain text."""
    if sys.stdout.isatty() or _needs_scaling(generation, region):
        from lifestore.display.console import Console
        from lifestore.display.terminal import print_grid

        console = Console()
        console.print(_heading(generation), style="bold")
        print_grid(console, generation.grid, region or frame_around_ash(generation))
        if not region and (notice := out_of_view(generation)):
            console.print(notice, style="dim")
    else:
        region = region or ash_if_too_large(generation)
        frame = region_in(generation.grid, region)
        corner = "" if generation.grid.size else f", from {frame.corner}"
        print(_heading(generation) + corner + _surface_in_words(generation.grid))
        save(generation, output_file(None), Format.TEXT, region)


def _surface_in_words(grid: Grid) -> str:
    """For the heading of plain text, which has no border to show how the edges join."""
    surface = surface_of(grid)
    return "" if surface.is_plain else f", on a {surface.in_words(grid.size)}"


def _needs_scaling(generation: Generation, region: Region | None) -> bool:
    """Whether the part to show is too large for plain text."""
    frame = region or frame_around_ash(generation) or generation.grid.frame
    return frame.area > MAX_PICTURE_CELLS


def ash_if_too_large(generation: Generation) -> Region | None:
    """The region for a pipe: None, which means every cell, as long as one picture holds them.

    Otherwise it is the region that a terminal would show, and the user is told what is left out.
    """
    if generation.grid.frame.area <= MAX_PICTURE_CELLS:
        return None
    if notice := out_of_view(generation):
        say(notice)
    return frame_around_ash(generation)


class Comparison(NamedTuple):
    """A diff, its title, and the words for the cells that only its second or first side has."""

    title: str
    change: Diff
    sides: tuple[Generation, ...]
    gained: str = "born"
    lost: str = "died"


def comparison_of(a: Generation, b: Generation) -> Comparison:
    change = a.grid.diff(b.grid)
    if a.world == b.world:
        return Comparison(f"{a.world}, generation {a.number} to {b.number}", change, (a, b))
    if a.grid.size != b.grid.size:
        say(f"The sizes differ: {_extent(a)}, and {_extent(b)}. Cells are compared by their X,Y.")
    title = f"{a.world}@{a.number} to {b.world}@{b.number}"
    return Comparison(title, change, (a, b), gained=f"only in {b.world}", lost=f"only in {a.world}")


def _extent(side: Generation) -> str:
    return f"{side.world!r} is {side.grid.size or 'endless'}"


def show_comparison(
    comparison: Comparison,
    region: Region | None,
    format: Format | None,
    output: str | None,
    look: Look,
) -> Diff:
    """Draw or write a difference. Return the part of it that lies in `region`."""
    title, change, sides, gained, lost = comparison
    change = cropped_diff(change, region) if region else change
    born, died = change.born.population, change.died.population
    if born or died:
        title += f": {figure(born)} {gained}, {figure(died)} {lost}"
    else:
        title += ": the cells are the same" + (" in that region" if region else "")
    is_plain_pipe = format is Format.TEXT and output is None
    is_drawn = format is None or (is_plain_pipe and not is_listable(change))
    # Unless a region is given, a picture leaves out the ships that have flown far away.
    is_picture = is_drawn or format is Format.PNG
    around_ash = frame_around_ash(*sides) if is_picture and not region else None
    shown = cropped_diff(change, around_ash) if around_ash else change
    frame = around_ash or region
    if is_drawn:
        from lifestore.display.console import Console
        from lifestore.display.terminal import print_diff

        console = Console()
        console.print(title, style="bold")
        print_diff(console, shown, frame, gained, lost)
        if len(sides) == 1:
            console.print("Generation 0 has none before it, so every cell is new.", style="dim")
    else:
        if is_plain_pipe:
            print(title)
        # With no frame, a picture of the open plane gets a margin.
        save(shown, output_file(output), format, region, **look._asdict(), legend=(gained, lost))
        if is_file_path(output):
            key = f" Green is {gained}, and pink is {lost}." if look.is_bare else ""
            say(f"Wrote {output}. {title}.{key}")
    if around_ash and (notice := out_of_view(*sides)):
        say(notice)
    return change
