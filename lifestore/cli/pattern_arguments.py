"""The cells that --pattern, --file, --text and --stamp stand for."""

from functools import partial

from lifestore.cli.file_arguments import input_file, standard_input
from lifestore.errors import at_most_one
from lifestore.formats.files import read_pattern
from lifestore.formats.freeform.typed_grids import ReadAs
from lifestore.formats.parsing import parse_pattern
from lifestore.formats.pattern import Pattern
from lifestore.formats.stamps import Stamp
from lifestore.worlds import pattern_lookup
from lifestore.worlds.store import Store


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
    return None if name is None else pattern_lookup.named_pattern(name)


def pattern_meant(store: Store, what: str) -> Pattern:
    return (
        read_pattern(input_file(what)) if what == "-" else pattern_lookup.pattern_meant(store, what)
    )


def stamps_from(store: Store, texts: list[str] | None) -> list[Stamp]:
    return [Stamp.of(text, partial(pattern_meant, store)) for text in texts or ()]
