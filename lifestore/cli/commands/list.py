"""`life list`: the worlds and surveys of a store."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from lifestore.cli import options as o
from lifestore.cli.output import (
    counted,
    info_json,
    print_json,
    print_table,
    print_wrapped,
    short_rule,
    size_in_words,
    soups_in_words,
)
from lifestore.engine.surfaces import size_and_surface
from lifestore.errors import DamageError, NotFoundError
from lifestore.queries.info import Info
from lifestore.text import figure
from lifestore.worlds.store import Store

if TYPE_CHECKING:
    from lifestore.surveys.survey import Survey


_HEADER = ["", "name", "size", "edges", "rule", "generation", "population", "fate"]
_DEEPEST_INDENT = 8


def command(as_json: o.Json = False, db: o.Db = None) -> None:
    """List the worlds and surveys, and say where the store is.

    life list
    life list --json
    """
    with Store(db) as store:
        # Damage is reported last, so that whatever is sound is still listed.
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
        print_json([info_json(world) for world in worlds])
    elif not (worlds or damage):
        print_wrapped(f"No worlds in {store.path} yet. Make one with `life new`.")
    else:
        rows = [_list_row(world, depth, current) for world, depth in _family_order(worlds)]
        print_table([_HEADER, *rows], right=(5, 6), spare=_spare_columns(worlds))
        print_wrapped(f"{counted(len(worlds), 'world')} in {store.path}")
    if surveys:
        _print_surveys(surveys)
    if damage:
        raise damage[0]


def _spare_columns(worlds: list[Info]) -> tuple[int, ...]:
    """The rule matters least if it is the same for all, and then the edges."""
    edges, rule = _HEADER.index("edges"), _HEADER.index("rule")
    has_one_rule = len({world.rule for world in worlds}) == 1
    return (rule, edges) if has_one_rule else (edges,)


def _print_surveys(surveys: list["Survey"]) -> None:
    print()
    header = ["", "survey", "size", "edges", "rule", "soups"]
    print_table([header, *(["", *_survey_row(survey)] for survey in surveys)], right=(5,))


def _family_order(worlds: list[Info]) -> Iterator[tuple[Info, int]]:
    """Each world with its depth, and its forks after it."""
    names = {world.name for world in worlds}
    forks = defaultdict(list)  # By the parent's name. Worlds without a parent are under None.
    for world in reversed(worlds):  # `pending` is a stack, which reverses them again.
        parent = world.forked_from[0] if world.forked_from else None
        forks[parent if parent in names else None].append(world)
    pending = [(world, 0) for world in forks[None]]
    while pending:
        world, depth = pending.pop()
        yield world, depth
        pending += [(fork, depth + 1) for fork in forks[world.name]]


def _list_row(world: Info, depth: int, current: str | None) -> list[str]:
    mark = "*" if world.name == current else ""
    fate = "" if world.lifespan is None else world.fate
    figures = f"{world.generation:,}", figure(world.population)
    name = world.name
    if depth and world.forked_from:
        indent = "  " * min(depth - 1, _DEEPEST_INDENT)
        _, fork_generation = world.forked_from
        name = f"{indent}└ {name} @{fork_generation}"
    _, surface = size_and_surface(world.surface or world.edges)
    edges = f"{world.edges}{surface.shift:+}" if surface.shift else world.edges
    return [mark, name, size_in_words(world), edges, short_rule(world.rule), *figures, fate]


def _survey_row(survey: "Survey") -> list[str]:
    from lifestore.surveys.survey import plan_of

    plan = plan_of(survey)
    sizes = {plan.starts.shown(setting).size for setting in plan.settings}
    size = str(sizes.pop() or "varies") if len(sizes) == 1 else f"{len(sizes)} sizes"
    rules = plan.values("rule")
    rule = short_rule(rules[0]) if len(rules) == 1 else f"{len(rules)} rules"
    return [survey.name, size, survey.edges, rule, soups_in_words(survey)]
