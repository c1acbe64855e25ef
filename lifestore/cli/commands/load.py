"""`life load`: worlds rebuilt from their dumps."""

import os
import re
from glob import glob
from pathlib import Path
from typing import Annotated

from typer import Argument

from lifestore.cli import options as o
from lifestore.cli.arguments import input_file
from lifestore.cli.output import report_change, state_in_words
from lifestore.cli.progress import start_spinner
from lifestore.errors import InputError, LifeError
from lifestore.worlds.store import Store


def command(
    words: Annotated[
        list[str],
        Argument(
            metavar="FILE...",
            help="Files from `life dump`, or - for stdin. A single file may be followed by a new "
            "name for its world.",
        ),
    ],
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Rebuild worlds from their dumps.

    life load gun.jsonl
    life load gun.jsonl soup.jsonl
    life load gun.jsonl "gun again"
    """
    files, name = _files_and_name(_expanded(words) if os.name == "nt" else words)
    loaded: list[str] = []
    with Store(db) as store:
        for file in files:
            start_spinner("Replaying history")
            try:
                info = store.load(input_file(file), name).info()
            except (LifeError, MemoryError) as error:
                if len(files) > 1:
                    error.add_note(f"Stopped at {file}. Loaded: {', '.join(loaded) or 'none'}.")
                raise
            loaded.append(repr(info.name))
            report_change(f"Loaded {info.name!r}: {state_in_words(info)}.", info, as_json)


def _expanded(words: list[str]) -> list[str]:
    """Windows' shells leave ~, * and ? to the program. A bracket is only a bracket there."""
    expanded: list[str] = []
    for word in words:
        pattern = os.path.expanduser(word).replace("[", "[[]")  # noqa: PTH111
        expanded += sorted(glob(pattern)) or [word]  # noqa: PTH207
    return expanded


def _files_and_name(words: list[str]) -> tuple[list[str], str | None]:
    """The dumps, all known to exist. The second of two words is a name, unless it means a file."""
    files, name = words, None
    if len(words) == 2 and not (_is_input(words[1]) or _looks_like_dump(words[1], words[0])):
        files, name = words[:1], words[1]
    if "" in files:
        raise InputError("The name of a file is empty, so nothing was loaded.")
    if missing := [file for file in files if not _is_input(file)]:
        raise InputError(f"There is no file {' or '.join(missing)}, so nothing was loaded.")
    return files, name


def _is_input(word: str) -> bool:
    # A pipe counts. Unlike `Path`, `os.path` does not raise for a word too long to be a path.
    return word == "-" or (os.path.exists(word) and not os.path.isdir(word))  # noqa: PTH110, PTH112


def _looks_like_dump(word: str, other_dump: str) -> bool:
    ending = Path(word).suffix
    ends_alike = ending != "" and ending == Path(other_dump).suffix
    in_folder = ("/" in word or os.sep in word) and os.path.isdir(Path(word).parent)  # noqa: PTH112
    return ends_alike or in_folder or bool(re.match(r"\.(js|ndjson|gz)", ending.lower()))
