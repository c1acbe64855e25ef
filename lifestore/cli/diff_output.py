"""The difference between two generations, on the terminal or in a file."""

from typing import NamedTuple

from lifestore.cli.file_arguments import names_file, output_file
from lifestore.cli.generation_output import output_format
from lifestore.cli.output import say, terminal
from lifestore.display.export import Format, save
from lifestore.display.framing import frame_around_ash, out_of_view
from lifestore.display.look import Look
from lifestore.engine import Region
from lifestore.grid import Diff
from lifestore.storage.generation import Generation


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


def comparison_with_file(a: Generation, b: Generation, names: list[str]) -> Comparison:
    gained, lost = f"only in {names[1]}", f"only in {names[0]}"
    return Comparison(" to ".join(names), a.grid.diff(b.grid), (a, b), gained, lost)


def _extent(side: Generation) -> str:
    return f"{side.world!r} is {side.grid.size or 'endless'}"


def print_difference(a: Generation, b: Generation, region: Region | None, as_json: bool) -> None:
    show_comparison(comparison_of(a, b), region, output_format(None, as_json, None), None, Look())


def show_comparison(
    comparison: Comparison,
    region: Region | None,
    format: Format | None,
    output: str | None,
    look: Look,
) -> Diff:
    """Returns the part that was shown."""
    title, change, sides, gained, lost = comparison
    change = change.cropped(region) if region else change
    title += f": {change.born.population:,} {gained}, {change.died.population:,} {lost}"
    is_picture = format in (None, Format.PNG) and not region
    focus = frame_around_ash(*sides) if is_picture else None
    shown, frame = (change.cropped(focus), focus) if focus else (change, region)
    if format is None and (console := terminal()):
        from lifestore.display.terminal import print_diff

        console.print(title, style="bold")
        print_diff(console, shown, frame, gained, lost)
        if len(sides) == 1:
            console.print("Generation 0 has none before it, so every cell is new.", style="dim")
    else:
        if format is Format.TEXT and output is None:
            print(title)
        # With no frame, a picture of the open plane gets a margin.
        save(shown, output_file(output), format, region, **look._asdict(), legend=(gained, lost))
        if names_file(output):
            key = f" Green is {gained}, and pink is {lost}." if look.is_bare else ""
            say(f"Wrote {output}. {title}.{key}")
    if focus and (line := out_of_view(*sides)):
        say(line)
    return change
