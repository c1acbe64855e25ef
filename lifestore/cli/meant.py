"""What the words of a command stand for: files, formats, patterns, worlds and generations."""

import re
import sys
from contextlib import suppress
from functools import partial

from lifestore.cli.options import UsageError, When, at_most_one, number_or_tag, whole
from lifestore.cli.output import say
from lifestore.display.export import Format
from lifestore.errors import NotFoundError
from lifestore.formats.builtin import builtin_pattern
from lifestore.formats.files import File, read_pattern
from lifestore.formats.freeform.typed_grids import ReadAs
from lifestore.formats.parsing import parse_pattern
from lifestore.formats.pattern import Pattern
from lifestore.formats.stamps import Stamp
from lifestore.reading.generation import Generation
from lifestore.worlds import pattern_lookup
from lifestore.worlds.store import Store
from lifestore.worlds.world import World

Reference = tuple[str | None, When]


def input_file(path: str) -> File:
    return sys.stdin.buffer if path == "-" else path


def names_file(path: str | None) -> bool:
    return path not in (None, "-")


def output_file(path: str | None) -> File:
    sys.stdout.flush()
    return str(path) if names_file(path) else sys.stdout.buffer


def output_format(chosen: Format | None, as_json: bool, output: str | None) -> Format | None:
    """The format to write in, or None to draw on the terminal."""
    at_most_one(format=chosen is not Format.JSON and chosen, json=as_json)
    chosen = Format.JSON if as_json else chosen
    to_terminal = not names_file(output) and sys.stdout.isatty()
    if chosen is Format.PNG and to_terminal:
        raise UsageError("A terminal cannot show PNG. Write it to a file with -o FILE.")
    if to_terminal and not (chosen or output):
        return None
    return chosen or Format.of(output_file(output))


def pattern_from(
    name: str | None,
    file: str | None,
    text: str | None,
    alive: str | None,
    read_as: ReadAs | None,
) -> Pattern | None:
    at_most_one(pattern=name, file=file, text=text)
    if file is not None:
        return read_pattern(input_file(file), alive=alive, read_as=read_as)
    if text is not None:
        typed = sys.stdin.buffer.read() if text == "-" else text.replace("\\n", "\n")
        return parse_pattern(typed, alive=alive, read_as=read_as)
    return None if name is None else builtin_pattern(name)


def pattern(store: Store, what: str) -> Pattern:
    return (
        read_pattern(input_file(what)) if what == "-" else pattern_lookup.pattern_meant(store, what)
    )


def stamps(store: Store, texts: list[str] | None) -> list[Stamp]:
    return [Stamp.of(text, partial(pattern, store)) for text in texts or ()]


def reference(store: Store, text: str | None, beside: str | None = None) -> Reference:
    """The parts of `NAME`, `GEN` or `NAME@GEN`. A word is a tag only if no world has that name."""
    if text is None:
        return None, None
    if re.fullmatch(r"[+-]?\d+", text):
        return None, whole(0)(text)
    name, at, generation = text.partition("@")
    if at:
        return name or None, number_or_tag(generation)
    with suppress(NotFoundError):
        if text not in store and store.world(beside).number(text) >= 0:
            return None, text
    return name, None


def name_and_when(store: Store, text: str | None, given: When, option: str = "--gen") -> Reference:
    """The parts of `NAME@GEN`, where GEN stands for an option that may be `given` too."""
    name, suffix = reference(store, text)
    if None not in (suffix, given) and suffix != given:
        raise UsageError(f"{text} and {option} {given} name two generations. Choose one.")
    return name, given if suffix is None else suffix


def world_at(
    store: Store, text: str | None, given: When, option: str = "--gen"
) -> tuple[World, When]:
    name, generation = name_and_when(store, text, given, option)
    return named_world(store, name), generation


def generation_of(world: World, when: When) -> Generation:
    return world[world.number(when)]


def named_world(store: Store, name: str | None) -> World:
    """The world to read. If it is assumed and the output will not name it, stderr does."""
    world = store.world(name)
    if name is None and not sys.stdout.isatty():
        say(f"World {world.name!r}")
    return world
