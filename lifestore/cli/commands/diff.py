"""`life diff`: the cells born and died between two generations."""

import sys
from typing import Annotated

from typer import Context, Exit, Option

from lifestore.cli import options as o
from lifestore.cli.diff_output import Comparison, comparison_of, show_comparison
from lifestore.cli.generation_output import output_format
from lifestore.cli.world_arguments import generation_of, named_world, reference
from lifestore.display.export import check_cell
from lifestore.errors import UsageError
from lifestore.worlds.references import Reference
from lifestore.worlds.store import Store
from lifestore.worlds.world import World


def command(
    context: Context,
    words: Annotated[
        list[str] | None,
        o.world_argument("[NAME] A B", "A and B are each a generation, a world or NAME@GEN."),
    ] = None,
    region: o.RegionOption = None,
    output: o.OutputFile = None,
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
        raise UsageError("Give at most a world and two generations.")
    format = output_format(None, as_json, output)
    check_cell(cell, format)
    with Store(db) as store:
        comparison = _compared(store, words or [])
    change = show_comparison(comparison, region, format, output, cell)
    if exit_code and not (change.born.is_empty and change.died.is_empty):
        sys.stdout.flush()
        raise Exit(1)


def _compared(store: Store, words: list[str]) -> Comparison:
    """What `[NAME] [A] [B]` stands for."""
    default, sides = _world_and_sides(store, words)
    if len(sides) == 2:
        return _between(store, default, *sides)
    name, number = sides[0] if sides else (None, None)
    return _step_to(named_world(store, name or default), number)


def _world_and_sides(store: Store, words: list[str]) -> tuple[str | None, list[Reference]]:
    """A bare name in front only says which world the bare generations after it are of."""
    beside = reference(store, words[0])[0] if words else None
    match sides := [reference(store, word, beside) for word in words]:
        case [(name, None), (None, _)] | [(name, None), _, _]:
            return name, sides[1:]
        case [_, _, _]:
            raise UsageError(
                f"With three arguments the first is a world's name, but got {words[0]}."
            )
    return None, sides


def _step_to(world: World, when: o.NumberOrTag) -> Comparison:
    number = world.number(when)
    step = f"generation {number - 1} to {number}" if number else "nothing to generation 0"
    sides = tuple(world.replay(max(number - 1, 0), number))
    return Comparison(f"{world.name}, {step}", world.diff(number), sides)


def _between(store: Store, default: str | None, *sides: Reference) -> Comparison:
    """A side that names no world is of the default one, or else of the other side's."""
    (name_a, number_a), (name_b, number_b) = sides
    name_a, name_b = name_a or default or name_b, name_b or default or name_a
    world_a = named_world(store, name_a)
    world_b = world_a if name_b == name_a else named_world(store, name_b)
    return comparison_of(generation_of(world_a, number_a), generation_of(world_b, number_b))
