"""The world and generation that `NAME`, `GEN` or `NAME@GEN` stands for."""

import re
from contextlib import suppress

from lifestore.cli.options import NumberOrTag, parsed
from lifestore.errors import NotFoundError, UsageError
from lifestore.storage.generation import Generation
from lifestore.worlds.references import Reference, parse_count, parse_reference
from lifestore.worlds.store import Store
from lifestore.worlds.world import World


def reference(store: Store, text: str | None, beside: str | None = None) -> Reference:
    """The parts of `NAME`, `GEN` or `NAME@GEN`. A word is a tag only if no world has that name."""
    if text is None:
        return None, None
    if re.fullmatch(r"[+-]?\d+", text):
        return None, parsed(parse_count)(text)
    if "@" in text:
        return parsed(parse_reference)(text)
    with suppress(NotFoundError):
        if text not in store and store.world(beside).number(text) >= 0:
            return None, text
    return text, None


def name_and_when(
    store: Store, text: str | None, given: NumberOrTag, option: str = "--gen"
) -> Reference:
    """The parts of `NAME@GEN`, where GEN stands for an option that may be `given` too."""
    name, suffix = reference(store, text)
    if None not in (suffix, given) and suffix != given:
        raise UsageError(f"{text} and {option} {given} name two generations. Choose one.")
    return name, given if suffix is None else suffix


def world_at(
    store: Store, text: str | None, given: NumberOrTag, option: str = "--gen"
) -> tuple[World, NumberOrTag]:
    name, generation = name_and_when(store, text, given, option)
    return store.world(name), generation


def generation_of(world: World, when: NumberOrTag) -> Generation:
    return world[world.number(when)]
