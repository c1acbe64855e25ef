"""`life patterns`: the built-in patterns, and every other name that --pattern takes."""

from typing import Annotated

from typer import Argument, Option

from lifestore.analysis.objects.named_objects import by_apgcode
from lifestore.cli import options as o
from lifestore.cli.output import command_line, counted, print_json, print_table, say, terminal
from lifestore.display.export import render
from lifestore.errors import NotFoundError
from lifestore.formats.builtin import builtin_pattern, known_names, named_codes
from lifestore.formats.classics import CLASSICS, Classic
from lifestore.grid import Grid
from lifestore.text import letters_of, suggestion

# By the start of a named object's code.
_KINDS = {
    "xs": "still life",
    "xp": "oscillator",
    "xq": "spaceship",
    "yl": "grows",
    "st": "methuselah",
}


def command(
    word: Annotated[
        str | None,
        Argument(
            metavar="WORD",
            help="A pattern to preview. Any other word, or a kind such as oscillator, is sought "
            "among all the names. By default the classics are shown.",
            autocompletion=known_names,
        ),
    ] = None,
    every: Annotated[
        bool,
        Option("--all", help="List every name that --pattern takes, or all that hold WORD."),
    ] = False,
    as_json: o.Json = False,
    db: Annotated[str | None, Option(hidden=True)] = None,
) -> None:
    """Preview the built-in patterns, or search their names.

    life patterns
    life patterns pulsar
    life patterns shuttle
    life patterns --all
    """
    if not every and (word is None or _is_pattern(word)):
        _preview(list(CLASSICS) if word is None else [word], as_json)
        if not as_json and terminal():
            _point_to_others(word)
        return
    found = _search(word or "")
    if not found:
        hint = suggestion(word or "", known_names()) or " `life patterns --all` lists them."
        raise NotFoundError(f"No pattern has {word!r} in its name.{hint}")
    if as_json:
        print_json([_json(name, _grid(name), facts) for name, facts in found.items()])
        return
    print_table([[name, facts.kind] for name, facts in found.items()])
    example = command_line([next(iter(found))])
    say(f"{counted(len(found), 'name')}. To see one: life patterns {example}")


def _is_pattern(word: str) -> bool:
    try:
        builtin_pattern(word)
    except NotFoundError:
        return False
    return True


def _search(word: str) -> dict[str, Classic]:
    """The patterns that have a word in their name, or are of that kind. The classics come first."""
    sought = letters_of(word)
    others = {name: _of_code(code) for name, code in named_codes().items() if name not in CLASSICS}
    return {
        name: facts
        for name, facts in (CLASSICS | dict(sorted(others.items()))).items()
        if sought in letters_of(name) or sought.removesuffix("s") == letters_of(facts.kind)
    }


def _of_code(code: str) -> Classic:
    is_apgcode = not code.startswith("start_")
    return Classic(_KINDS[code[:2]], code if is_apgcode else by_apgcode()[code].name, "")


def _point_to_others(word: str | None) -> None:
    if word is None:
        say(f"There are {len(known_names()):,} names in all. To search them: life patterns WORD")
    elif (count := len(_search(word))) > 1:
        say(f"{count:,} names hold that word. See: life patterns {command_line([word])} --all")


def _grid(name: str) -> Grid:
    return builtin_pattern(name).place()


def _json(name: str, grid: Grid, facts: Classic) -> dict[str, object]:
    about = {"name": name, "kind": facts.kind, "description": facts.fact}
    return about | grid.frame.size._asdict() | {"population": grid.population, "cells": grid.cells}


def _preview(names: list[str], as_json: bool) -> None:
    grids = {str(pattern.origin.name): pattern.place() for pattern in map(builtin_pattern, names)}
    facts = {key: CLASSICS.get(key) or _identified(grid) for key, grid in grids.items()}
    if as_json:
        print_json([_json(key, grid, facts[key]) for key, grid in grids.items()])
    elif console := terminal():
        from lifestore.display.terminal import print_gallery

        print_gallery(console, [(key, facts[key].about, grid) for key, grid in grids.items()])
    else:
        for key, grid in grids.items():
            print(f"{key}: {facts[key].about}\n{render(grid)}")


def _identified(grid: Grid) -> Classic:
    identity = grid.identify()
    return Classic(identity.kind, identity.apgcode or f"period {identity.period}", "")
