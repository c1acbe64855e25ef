"""`life diff`: the cells born and died between two generations."""

import sys
from typing import Annotated, NamedTuple

from typer import Context, Exit, Option

from lifestore.cli import meant
from lifestore.cli import options as o
from lifestore.cli.output import say, terminal
from lifestore.display.export import Format, check_cell, save
from lifestore.display.focus import focused_frame, out_of_view
from lifestore.engine import Region
from lifestore.grids.grid import Diff
from lifestore.reading.generation import Generation
from lifestore.worlds.store import Store
from lifestore.worlds.world import World


class _Comparison(NamedTuple):
    """A diff, its title, and the words for the cells that only its second or first side has."""

    title: str
    change: Diff
    sides: tuple[Generation, ...]
    gained: str = "born"
    lost: str = "died"


def diff(
    context: Context,
    words: Annotated[
        list[str] | None,
        o.world_argument("[NAME] A B", "A and B are each a generation, a world or NAME@GEN."),
    ] = None,
    region: o.RegionOption = None,
    output: o.Output = None,
    cell: o.CellPixels = None,
    exit_code: Annotated[bool, Option("--exit-code", help="Exit with 1 if they differ.")] = False,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Show the cells born and died between two generations.

    With one generation it shows the step that led to it, and with none the last step.

    life diff 0 3
    life diff gun 30
    life diff gun@900 what-if@900 -o change.png
    """
    if exit_code:
        o.fail_with_2(context)
    if len(words or ()) > 3:
        raise o.UsageError("Give at most a world and two generations.")
    format = meant.output_format(None, as_json, output)
    check_cell(cell, format)
    with Store(db) as store:
        comparison = _compared(store, words or [])
    change = _show(comparison, region, format, output, cell)
    if exit_code and not (change.born.is_empty and change.died.is_empty):
        sys.stdout.flush()
        raise Exit(1)


def print_difference(a: Generation, b: Generation, region: Region | None, as_json: bool) -> None:
    _show(_of_two(a, b), region, meant.output_format(None, as_json, None), None)


def _show(
    comparison: _Comparison,
    region: Region | None,
    format: Format | None,
    output: str | None,
    cell: int | None = None,
) -> Diff:
    """Returns the part that was shown."""
    title, change, sides, gained, lost = comparison
    change = change.cropped(region) if region else change
    title += f": {change.born.population:,} {gained}, {change.died.population:,} {lost}"
    is_picture = format in (None, Format.PNG) and not region
    focus = focused_frame(*sides) if is_picture else None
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
        save(shown, meant.output_file(output), format, region, cell=cell)
        if meant.names_file(output):
            key = f" Green is {gained}, and pink is {lost}." if format is Format.PNG else ""
            say(f"Wrote {output}. {title}.{key}")
    if focus and (line := out_of_view(*sides)):
        say(line)
    return change


def _compared(store: Store, words: list[str]) -> _Comparison:
    """What `[NAME] [A] [B]` stands for."""
    default, sides = _world_and_sides(store, words)
    if len(sides) == 2:
        return _between(store, default, *sides)
    name, number = sides[0] if sides else (None, None)
    return _step_to(meant.named_world(store, name or default), number)


def _world_and_sides(store: Store, words: list[str]) -> tuple[str | None, list[meant.Reference]]:
    """A bare name in front only says which world the bare generations after it are of."""
    beside = meant.reference(store, words[0])[0] if words else None
    match sides := [meant.reference(store, word, beside) for word in words]:
        case [(name, None), (None, _)] | [(name, None), _, _]:
            return name, sides[1:]
        case [_, _, _]:
            raise o.UsageError(
                f"With three arguments the first is a world's name, but got {words[0]}."
            )
    return None, sides


def _step_to(world: World, when: o.When) -> _Comparison:
    number = world.number(when)
    step = f"generation {number - 1} to {number}" if number else "nothing to generation 0"
    sides = tuple(world.replay(max(number - 1, 0), number))
    return _Comparison(f"{world.name}, {step}", world.diff(number), sides)


def _between(store: Store, default: str | None, *sides: meant.Reference) -> _Comparison:
    """A side that names no world is of the default one, or else of the other side's."""
    (name_a, number_a), (name_b, number_b) = sides
    name_a, name_b = name_a or default or name_b, name_b or default or name_a
    world_a = meant.named_world(store, name_a)
    world_b = world_a if name_b == name_a else meant.named_world(store, name_b)
    return _of_two(meant.generation_of(world_a, number_a), meant.generation_of(world_b, number_b))


def _of_two(a: Generation, b: Generation) -> _Comparison:
    change = a.grid.diff(b.grid)
    if a.world == b.world:
        return _Comparison(f"{a.world}, generation {a.number} to {b.number}", change, (a, b))
    if a.grid.size != b.grid.size:
        say(f"The sizes differ: {_extent(a)}, and {_extent(b)}. Cells are compared by their X,Y.")
    title = f"{a.world}@{a.number} to {b.world}@{b.number}"
    return _Comparison(
        title, change, (a, b), gained=f"only in {b.world}", lost=f"only in {a.world}"
    )


def _extent(side: Generation) -> str:
    return f"{side.world!r} is {side.grid.size or 'endless'}"
