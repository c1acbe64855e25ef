"""The commands that list things: log, info, list and patterns."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from lifestore.analysis.cycles import Cycle
from lifestore.cli import meant
from lifestore.cli import options as o
from lifestore.cli import output as out
from lifestore.display.export import render
from lifestore.errors import DamageError, NotFoundError
from lifestore.formats.builtin import CLASSICS, Classic, builtin_pattern, known_names
from lifestore.grids.grid import Grid
from lifestore.history.events import JUMP
from lifestore.queries.info import Info, fate_in_words
from lifestore.queries.log import LogEntry
from lifestore.worlds.store import Store

if TYPE_CHECKING:
    from lifestore.surveys.survey import Survey

_DEEPEST_INDENT = 8


def log(name: o.Name = None, as_json: o.Json = False, db: o.Db = None) -> None:
    """List what has happened to a world.

    life log
    life log gun --json
    """
    with Store(db) as store:
        world = store.world(name)
        if name is None:
            out.say(f"World {world.name!r}")
        entries = world.log()
    if as_json:
        for entry in entries:
            head = {"kind": entry.kind, "generation": entry.generation}
            out.print_json(head | {"time": entry.time.isoformat()} | entry.details)
    else:
        out.print_table([_log_row(entry) for entry in entries])


def _log_row(entry: LogEntry) -> list[str]:
    time = f"{entry.time.astimezone():%Y-%m-%d %H:%M:%S}"
    return [time, entry.kind, f"gen {entry.generation:,}", _story(entry)]


def _story(entry: LogEntry) -> str:
    details, parts = entry.details, []
    if "source" in details:
        parts.append(f"from {details['source']}")
    if "steps" in details:
        parts.append(out.counted(details["steps"], "step"))
    if "thinned_from" in details:
        parts.append(f"thinned out from generation {details['thinned_from']:,}")
    if details.get("every") == JUMP:
        parts.append("in a jump")
    elif details.get("every", 1) > 1:
        parts.append(f"storing every {details['every']:,}")
    parts += edit_in_words(details)
    parts.append(f"population {details['population']:,}")
    if "lifespan" in details:
        cycle = Cycle(**details["cycle"]) if "cycle" in details else None
        parts.append(fate_in_words(cycle, details["lifespan"], details["population"]))
    parts += [f"tag {label} at {number:,}" for label, number in details.get("tags", {}).items()]
    return ", ".join(parts)


def edit_in_words(details: dict[str, Any]) -> list[str]:
    parts = ["after a step"] if "stepped" in details else []
    if "restored" in details:
        parts.append(f"restored generation {details['restored']:,}")
    if "stamped" in details:
        parts.append(f"stamped {details['stamped']}")
    if "set" in details:
        parts.append(f"{details['set']:,} set, {details['cleared']:,} cleared")
    return parts


def _size(info: Info) -> str:
    return str(info.size or "endless")


def info(
    name: o.NameAt = None, generation: o.Gen = None, as_json: o.Json = False, db: o.Db = None
) -> None:
    """Describe a world: its size, rule, fate and origin.

    life info
    life info gun@100 --json
    """
    with Store(db) as store:
        name, generation = meant.name_and_when(store, name, generation)
        world = store.world(name).info(generation)
    if as_json:
        out.print_json(out.info_json(world))
        return
    rows = [
        ("World", world.name),
        ("Size", f"{_size(world)}, {world.edges} edges"),
        ("Rule", str(world.rule)),
        ("Generation", f"{world.generation:,}"),
        ("Population", f"{world.population:,}"),
        ("Fate", world.fate),
        ("Tags", ", ".join(f"{label} at {number:,}" for label, number in world.tags.items())),
        ("Forked from", world.forked_from and "{}@{}".format(*world.forked_from)),
        ("Cells from", world.origin.source),
        ("Pattern", world.origin.name),
        ("Author", world.origin.author),
        *(("" if index else "Comments", line) for index, line in enumerate(world.origin.comments)),
        ("On disk", f"about {out.bytes_text(world.bytes)}"),
    ]
    out.print_table([[label, value] for label, value in rows if value])


def list_(as_json: o.Json = False, db: o.Db = None) -> None:
    """List the worlds and surveys, and say where the store is.

    life list
    life list --json
    """
    with Store(db) as store:
        worlds, current, damage = [], None, []
        for world in store:
            try:
                with suppress(NotFoundError):  # It was removed a moment ago.
                    worlds.append(world.info())
            except DamageError as error:
                damage.append(error)
        with suppress(NotFoundError):
            current = store.world().name
        surveys = []
        try:
            surveys = [] if as_json else store.surveys()
        except DamageError as error:
            damage.append(error)
    if as_json:
        out.print_json([out.info_json(world) for world in worlds])
    elif not (worlds or damage):
        print(f"No worlds in {store.path} yet. Make one with `life new`.")
    else:
        header = ["", "name", "size", "edges", "rule", "generation", "population", "fate"]
        out.print_table(
            [header, *(_list_row(world, depth, current) for world, depth in _family_order(worlds))],
            right=(5, 6),
        )
        print(f"{out.counted(len(worlds), 'world')} in {store.path}")
    if surveys:
        _print_surveys(surveys)
    if damage:
        raise damage[0]


def _print_surveys(surveys: list["Survey"]) -> None:
    from lifestore.cli.survey_report import listing_row

    print()
    header = ["", "survey", "size", "edges", "rule", "soups"]
    out.print_table([header, *(["", *listing_row(survey)] for survey in surveys)], right=(5,))


def _family_order(worlds: list[Info]) -> Iterator[tuple[Info, int]]:
    """Each world with its depth, and its forks after it."""
    names, forks = {world.name for world in worlds}, defaultdict(list)
    for world in reversed(worlds):
        parent = world.forked_from[0] if world.forked_from else None
        forks[parent if parent in names else None].append(world)
    pending = [(world, 0) for world in forks[None]]
    while pending:
        world, depth = pending.pop()
        yield world, depth
        pending += [(fork, depth + 1) for fork in forks[world.name]]


def _list_row(world: Info, depth: int, current: str | None) -> list[str]:
    mark, fate = "*" * (world.name == current), "" if world.lifespan is None else world.fate
    figures = f"{world.generation:,}", f"{world.population:,}"
    name = world.name
    if depth and world.forked_from:
        name = f"{'  ' * min(depth - 1, _DEEPEST_INDENT)}└ {name} @{world.forked_from[1]}"
    return [mark, name, _size(world), world.edges, out.short_rule(world.rule), *figures, fate]


def patterns(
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
    chosen = [builtin_pattern(each) for each in (CLASSICS if name is None else [name])]
    grids = {str(pattern.origin.name): pattern.place() for pattern in chosen}
    facts = {key: CLASSICS.get(key) or _identified(grid) for key, grid in grids.items()}
    if as_json:
        out.print_json(
            [
                {"name": key, "kind": facts[key].kind, "description": facts[key].fact}
                | grid.frame.size._asdict()
                | {"population": grid.population, "cells": grid.cells}
                for key, grid in grids.items()
            ]
        )
    elif console := out.terminal():
        from lifestore.display.terminal import print_gallery

        print_gallery(console, [(key, facts[key].about, grid) for key, grid in grids.items()])
    else:
        for key, grid in grids.items():
            print(f"{key}: {facts[key].about}\n{render(grid)}")


def _identified(grid: Grid) -> Classic:
    identity = grid.identify()
    return Classic(identity.kind, identity.apgcode or f"period {identity.period}", "")
