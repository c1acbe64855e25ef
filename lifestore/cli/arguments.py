"""What the words of a command line stand for: files, generations and patterns."""

import os
import re
import sys
from contextlib import suppress
from functools import partial
from typing import BinaryIO

from lifestore.cli.options import NumberOrTag, parsed
from lifestore.cli.progress import stop_spinner
from lifestore.errors import NotFoundError, UsageError, at_most_one
from lifestore.formats.files import File, read_pattern
from lifestore.formats.freeform.typed_grids import ReadAs
from lifestore.formats.parsing import parse_pattern
from lifestore.formats.pattern import Pattern
from lifestore.formats.stamps import Stamp
from lifestore.storage.generation import Generation
from lifestore.worlds.references import Reference, parse_count, parse_reference
from lifestore.worlds.store import Store
from lifestore.worlds.world import World


def standard_input() -> BinaryIO:
    if sys.stdin.isatty():
        stop_spinner()  # It would write over what is typed.
    return sys.stdin.buffer


def input_file(path: str) -> File:
    if _is_device_or_pipe(path):
        stop_spinner()
    return standard_input() if path == "-" else path


def names_file(path: str | None) -> bool:
    return path not in (None, "-")


def output_file(path: str | None) -> File:
    sys.stdout.flush()
    if path and _is_device_or_pipe(path):
        stop_spinner()
    return str(path) if names_file(path) else sys.stdout.buffer


def _is_device_or_pipe(path: str) -> bool:
    """Such as /dev/stdout. Unlike `Path`, `os.path` does not raise for a path that cannot be."""
    return os.path.exists(path) and not os.path.isfile(path)  # noqa: PTH110, PTH113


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


def pattern_from(
    name: str | None,
    file: str | None,
    text: str | None,
    alive: str | None,
    read_as: ReadAs | None,
) -> Pattern | None:
    from lifestore.worlds import pattern_lookup

    at_most_one(pattern=name, file=file, text=text)
    if file is not None:
        return read_pattern(input_file(file), alive=alive, read_as=read_as)
    if text is not None:
        typed = standard_input().read() if text == "-" else text.replace("\\n", "\n")
        return parse_pattern(typed, alive=alive, read_as=read_as)
    return None if name is None else pattern_lookup.named_pattern(name)


def pattern_meant(store: Store, what: str) -> Pattern:
    """The cells of a name, an apgcode, a file, WORLD@GEN or text."""
    from lifestore.worlds import pattern_lookup

    if what == "-":
        return read_pattern(input_file(what))
    return pattern_lookup.pattern_meant(store, what)


def stamps_from(store: Store, texts: list[str] | None) -> list[Stamp]:
    return [Stamp.of(text, partial(pattern_meant, store)) for text in texts or ()]
