"""`life patterns`: the built-in patterns."""

from typing import Annotated

from typer import Argument, Option

from lifestore.cli import options as o
from lifestore.cli.output import print_json, terminal
from lifestore.display.export import render
from lifestore.formats.builtin import CLASSICS, Classic, known_names
from lifestore.grid import Grid
from lifestore.worlds.pattern_lookup import named_pattern


def command(
    name: Annotated[
        str | None,
        Argument(
            metavar="NAME",
            help="Show only this pattern. By default all are shown.",
            autocompletion=known_names,
        ),
    ] = None,
    as_json: o.Json = False,
    db: Annotated[str | None, Option(hidden=True)] = None,
) -> None:
    """List and preview the built-in patterns.

    life patterns
    life patterns pulsar
    """
    chosen = [named_pattern(each) for each in (CLASSICS if name is None else [name])]
    grids = {str(pattern.origin.name): pattern.place() for pattern in chosen}
    facts = {key: CLASSICS.get(key) or _identified(grid) for key, grid in grids.items()}
    if as_json:
        print_json(
            [
                {"name": key, "kind": facts[key].kind, "description": facts[key].fact}
                | grid.frame.size._asdict()
                | {"population": grid.population, "cells": grid.cells}
                for key, grid in grids.items()
            ]
        )
    elif console := terminal():
        from lifestore.display.terminal import print_gallery

        print_gallery(console, [(key, facts[key].about, grid) for key, grid in grids.items()])
    else:
        for key, grid in grids.items():
            print(f"{key}: {facts[key].about}\n{render(grid)}")


def _identified(grid: Grid) -> Classic:
    identity = grid.identify()
    return Classic(identity.kind, identity.apgcode or f"period {identity.period}", "")
