"""What the words of a command line stand for: files, generations and patterns."""

import os
import re
import sys
from functools import partial
from typing import BinaryIO

from lifestore.cli.options import NumberOrTag, parsed
from lifestore.cli.progress import stop_spinner
from lifestore.errors import Call, NotFoundError, UsageError, at_most_one
from lifestore.formats.builtin import builtin_pattern
from lifestore.formats.files import File, read_pattern
from lifestore.formats.parsing import lacking_reading_options, parse_pattern
from lifestore.formats.pattern import Pattern
from lifestore.formats.read_as import ReadAs
from lifestore.formats.stamps import Stamp, as_stamp
from lifestore.history.names import NUMBER_LIKE
from lifestore.queries.generation import Generation
from lifestore.worlds.references import Reference, parse_count, parse_reference
from lifestore.worlds.store import Store
from lifestore.worlds.world import World


def standard_input() -> BinaryIO:
    if sys.stdin.isatty():
        stop_spinner()  # It would write over what is typed.
    return sys.stdin.buffer


def input_file(path: str) -> File:
    if _is_device_or_pipe(path):
        stop_spinner()  # It may be the terminal.
    return standard_input() if path == "-" else path


def is_file_path(path: str | None) -> bool:
    return path not in (None, "-")


def output_file(path: str | None) -> File:
    sys.stdout.flush()
    if path and _is_device_or_pipe(path):
        stop_spinner()
    return str(path) if is_file_path(path) else sys.stdout.buffer


def _is_device_or_pipe(path: str) -> bool:
    """Such as /dev/stdout. Unlike `Path`, `os.path` does not raise for a path that cannot be."""
    return os.path.exists(path) and not os.path.isfile(path)  # noqa: PTH110, PTH113


def reference(store: Store, text: str | None, tags_of: str | None = None) -> Reference:
    """The parts of `NAME`, `GEN` or `NAME@GEN`.

    A bare word is a world's name. If no world has that name, it may be a tag of the world
    `tags_of`, which is by default the current one.
    """
    if text is None:
        return None, None
    if re.fullmatch(r"[+-]?\d+", text):
        return None, parsed(parse_count)(text)
    if re.fullmatch(NUMBER_LIKE, text) and text not in store:  # A world may be called 1e9.
        return None, parsed(parse_count)(text)
    if "@" in text:
        return parsed(parse_reference)(text)
    if _is_tag(store, text, tags_of):
        return None, text
    return text, None


def _is_tag(store: Store, word: str, world_name: str | None) -> bool:
    try:
        return word not in store and store.world(world_name).number(word) >= 0
    except NotFoundError:  # There is no such world, or it has no such tag.
        return False


def name_and_generation(
    store: Store, text: str | None, given: NumberOrTag, option: str = "--gen"
) -> Reference:
    """The parts of `NAME@GEN`. The generation may instead be `given`, as the value of `option`."""
    name, suffix = reference(store, text)
    if suffix is not None and given is not None and suffix != given:
        raise UsageError(f"{text} and {option} {given} name two generations. Choose one.")
    return name, given if suffix is None else suffix


def world_at(
    store: Store, text: str | None, given: NumberOrTag, option: str = "--gen"
) -> tuple[World, NumberOrTag]:
    name, generation = name_and_generation(store, text, given, option)
    return store.world(name), generation


def generation_of(world: World, when: NumberOrTag) -> Generation:
    return world[world.number(when)]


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
        typed = standard_input().read() if text == "-" else text.replace("\\n", "\n")
        return parse_pattern(typed, alive=alive, read_as=read_as)
    return None if name is None else builtin_pattern(name)


def pattern_meant(store: Store, what: str) -> Pattern:
    """The cells of a name, an apgcode, a file, WORLD@GEN or text."""
    from lifestore.worlds import pattern_lookup

    if what == "-":
        with lacking_reading_options(Call.READ_PATTERN):
            return read_pattern(input_file(what))
    return pattern_lookup.pattern_meant(store, what)


def stamps_from(store: Store, texts: list[str] | None) -> list[Stamp]:
    return [as_stamp(text, partial(pattern_meant, store)) for text in texts or ()]
