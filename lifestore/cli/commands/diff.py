"""`life diff`: the cells born and died between two generations."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Annotated

from typer import Context, Exit, Option

from lifestore.cli import options as o
from lifestore.cli.arguments import generation_of, input_file, reference
from lifestore.cli.drawing import (
    Comparison,
    comparison_of,
    output_format,
    show_comparison,
)
from lifestore.display.look import Look
from lifestore.engine import Size
from lifestore.engine.grid import surface_of
from lifestore.errors import Advice, InputError, Keyword, UsageError
from lifestore.formats.files import read_pattern
from lifestore.formats.pattern import Pattern, details_of
from lifestore.formats.read_as import ReadAs
from lifestore.queries.generation import Generation
from lifestore.worlds.pattern_lookup import is_pattern_file
from lifestore.worlds.references import Reference
from lifestore.worlds.store import Store
from lifestore.worlds.world import World


@o.with_options(look=o.look_options)
def command(
    context: Context,
    words: Annotated[
        list[str] | None,
        o.world_argument("[NAME] A B", "A and B may be a generation, a world, NAME@GEN or a file."),
    ] = None,
    region: o.RegionOption = None,
    output: o.OutputFile = None,
    alive: o.Alive = None,
    read_as: o.ReadAsOption = None,
    *,
    look: Look,
    exit_code: Annotated[bool, Option("--exit-code", help="Exit with 1 if they differ.")] = False,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Show the cells born and died between two generations.

    With one generation it shows the step that led to it, and with none the last step. A file is
    placed as `life new` would place it in the other side's world. A typed grid must be of that
    world's size.

    life diff 0 3
    life diff gun 30
    life diff gun@900 what-if@900 -o change.png
    life diff homework@5 answer.txt
    """
    if exit_code:
        o.exit_with_2_on_errors(context)
    if len(words or ()) > 3:
        raise UsageError("Give at most a world and two generations.")
    format = output_format(None, as_json, output)
    look.check(format)
    with Store(db) as store:
        place = partial(_placed, alive=alive, read_as=read_as)
        comparison = _compared(store, words or [], place)
    change = show_comparison(comparison, region, format, output, look)
    if exit_code and not (change.born.is_empty and change.died.is_empty):
        sys.stdout.flush()
        raise Exit(1)


def _compared(
    store: Store, words: list[str], place: Callable[[str, Generation | None], Generation]
) -> Comparison:
    """What `[NAME] [A] [B]` stands for. A side is a generation that is compared, and no file."""
    files = [word for word in words if _is_file(store, word)]
    default, sides = _world_and_sides(store, [word for word in words if word not in files])
    if len(files) + len(sides) > 2:
        raise UsageError("A file is compared with one generation, or with one other file.")
    if len(files) == 2:
        first = place(files[0], None)
        return _comparison_with_file(first, place(files[1], first), files)
    if len(sides) == 2:
        return _between(store, default, *sides)
    name, number = sides[0] if sides else (None, None)
    world = store.world(name or default)
    if not files:
        return _step_to(world, number)
    own = generation_of(world, number)
    placed = place(files[0], own)
    names = [f"{own.world}@{own.number}", files[0]]
    is_file_second = words[-1] in files
    if is_file_second:
        return _comparison_with_file(own, placed, names)
    return _comparison_with_file(placed, own, names[::-1])


def _is_file(store: Store, word: str) -> bool:
    """A world, a generation or a tag goes before a file of the same name."""
    if not (word == "-" or is_pattern_file(word)):
        return False
    name, _ = reference(store, word)
    return name is not None and name not in store


def _placed(
    path: str, beside: Generation | None, alive: str | None, read_as: ReadAs | None
) -> Generation:
    """A file's cells as a generation, in a world like the one that they are compared with."""
    pattern = read_pattern(input_file(path), alive=alive, read_as=read_as)
    if beside is None:
        grid = pattern.as_board().place()
    else:
        _check_size(path, pattern, beside.grid.size)
        grid = pattern.place(beside.grid.size, edges=surface_of(beside.grid), rule=beside.grid.rule)
    return Generation(path, 0, grid)


def _check_size(path: str, pattern: Pattern, world: Size | None) -> None:
    """A typed grid with a row missing has no right place, and centring it could make it pass."""
    details = details_of(pattern)
    typed = details.stated.size or details.box.size
    if details.symbols is None or world in (None, typed):
        return
    advice = Advice("Give the whole grid, or a list of its live cells.")
    if typed.width == 2:  # Its rows may be pairs of X and Y.
        advice = Advice("If it lists live cells, give {}.", Keyword("read_as", "coordinates"))
    raise InputError(f"The grid in {path!r} is {typed}, but the world is {world}.", advice)


def _world_and_sides(store: Store, words: list[str]) -> tuple[str | None, list[Reference]]:
    """A bare name in front only says which world the bare generations after it are of."""
    first_name, _ = reference(store, words[0] if words else None)
    sides = [reference(store, word, tags_of=first_name) for word in words]
    match sides:
        case [(name, None), (None, _)] | [(name, None), _, _]:  # NAME GEN, or NAME A B.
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
    world_a = store.world(name_a)
    world_b = world_a if name_b == name_a else store.world(name_b)
    return comparison_of(generation_of(world_a, number_a), generation_of(world_b, number_b))


def _comparison_with_file(a: Generation, b: Generation, names: list[str]) -> Comparison:
    gained, lost = f"only in {names[1]}", f"only in {names[0]}"
    return Comparison(" to ".join(names), a.grid.diff(b.grid), (a, b), gained, lost)
