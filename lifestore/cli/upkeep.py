"""The commands that look after the store: use, rename, rm, verify, dump and load."""

import os
import re
import sys
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from lifestore.cli import meant
from lifestore.cli import options as o
from lifestore.cli import output as out
from lifestore.errors import DamageError, InputError, LifeError
from lifestore.text import listed
from lifestore.worlds.store import Store
from lifestore.worlds.verifying import Verdict

_MOST_RANGES = 10


def use(name: o.Existing, as_json: o.Json = False, db: o.Db = None) -> None:
    """Choose the world that commands use when you name none.

    life use gun
    """
    with Store(db) as store:
        info = store.use(name).info()
    out.confirm(f"Now using {info.name!r}: {out.standing(info)}.", info, as_json)


def rename(
    old: Annotated[str, o.world_argument("OLD", "The world.")],
    new: Annotated[str, Argument(metavar="NEW", help="Its new name.")],
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Rename a world.

    life rename world-1 "first try"
    """
    with Store(db) as store:
        info = store.rename(old, new).info()
    out.confirm(f"Renamed {old!r} to {info.name!r}.", info, as_json)


def rm(
    names: Annotated[list[str], o.world_argument("NAME...", "The worlds or surveys.")],
    forks: Annotated[bool, Option("--forks", help="Remove their forks too.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Remove worlds or surveys for good, and free their space.

    life rm soup
    life rm gun soup --forks --yes
    """
    doomed = ""
    last_words: list[object] = []

    def confirm(all_names: list[str]) -> bool:
        nonlocal doomed
        doomed = listed([repr(name) for name in all_names])
        last_words.extend(_last_words(store, name) for name in all_names if as_json)
        return yes or _agrees(doomed, "its" if len(all_names) == 1 else "their")

    with Store(db) as store:
        before = store.path.stat().st_size if store.path.exists() else 0
        if not store.remove(*names, forks=forks, confirm=confirm):
            out.say(f"Kept {doomed}.")
            raise Exit(1)
    freed = before - store.path.stat().st_size
    out.say(f"Removed {doomed}" + (f", which freed {out.bytes_text(freed)}." if freed > 0 else "."))
    for words in last_words:
        out.print_json(words)


def _last_words(store: Store, name: str) -> object:
    if name in store:
        return out.info_json(store[name].info())
    from lifestore.cli.survey_report import heading_json

    try:
        return heading_json(store.survey(name))
    except DamageError:
        return {"name": name}


def _agrees(doomed: str, whose: str) -> bool:
    if not sys.stdin.isatty():
        raise LifeError(f"Nobody is at the terminal to ask. To remove {doomed}, add --yes.")
    out.say(f"Remove {doomed}, with all {whose} history, for good? [y/N] ", end="")
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def verify(
    name: Annotated[
        str | None, o.world_argument("NAME", "The world. By default all of them.")
    ] = None,
    repair: Annotated[
        bool, Option("--repair", help="Rebuild whatever is damaged, where that can be done.")
    ] = False,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Check the store for damage, and repair it.

    It computes every stored generation again, and compares the two. Surveys are held to their
    checksums.

    life verify
    life verify gun --repair
    """
    with Store(db) as store, out.waiting("Replaying history"):
        verdicts = store.verify(name, repair=repair)
    if as_json:
        out.print_json([asdict(verdict) | {"sound": verdict.sound} for verdict in verdicts])
    elif verdicts:
        print(*(line for verdict in verdicts for line in _findings(verdict)), sep="\n")
    else:
        out.say(f"There are no worlds in {store.path}, and no damage.")
    if unsound := [verdict for verdict in verdicts if not verdict.sound]:
        places = ", ".join(repr(v.world) if v.world else "the file" for v in unsound)
        curable = any(verdict.damaged and not verdict.repaired for verdict in unsound)
        cure = " `life verify --repair` rebuilds snapshots from the events." if curable else ""
        raise LifeError(f"Found damage in {places}.{cure}")


def _findings(verdict: Verdict) -> list[str]:
    lines = [verdict.problem] if verdict.problem else []
    if verdict.damaged:
        runs = groupby(enumerate(verdict.damaged), key=lambda pair: pair[1] - pair[0])
        numbers = ([number for _, number in run] for _, run in runs)
        ranges = [f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in numbers]
        which = ", ".join(ranges[:_MOST_RANGES] + ["and more"] * (len(ranges) > _MOST_RANGES))
        outcome = "repaired" if verdict.repaired else "damaged or missing"
        lines.append(f"generation{'s' * (len(verdict.damaged) > 1)} {which} {outcome}")
    lines = lines or [f"sound, {out.counted(verdict.snapshots, 'snapshot')} checked"]
    return [f"{verdict.world}: {line}" if verdict.world else line for line in lines]


def dump(name: o.Name = None, output: o.Output = None, db: o.Db = None) -> None:
    """Write a world's whole history to a small file.

    It holds the start and the edits as JSON Lines, from which `life load` computes the rest.

    life dump gun -o gun.jsonl
    life dump gun | life load - --db other.db
    """
    with Store(db) as store:
        world = store.world(name)
        world.dump(meant.output_file(output))
        out.say(f"Dumped {world.name!r}" + (f" to {output}." if meant.names_file(output) else "."))


def load(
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
    files, name = _files_and_name(words)
    loaded: list[str] = []
    with Store(db) as store:
        for file in files:
            try:
                with out.waiting("Replaying history"):
                    info = store.load(meant.input_file(file), name).info()
            except (LifeError, MemoryError) as error:
                if len(files) > 1:
                    error.add_note(f"Stopped at {file}. Loaded: {', '.join(loaded) or 'none'}.")
                raise
            loaded.append(repr(info.name))
            out.confirm(f"Loaded {info.name!r}: {out.standing(info)}.", info, as_json)


def _files_and_name(words: list[str]) -> tuple[list[str], str | None]:
    """The dumps, all known to exist. The second of two words is a name, unless it means a file."""
    files, name = words, None
    if len(words) == 2 and not (_is_input(words[1]) or _looks_like_dump(words[1], words[0])):
        files, name = words[:1], words[1]
    if missing := [file for file in files if not _is_input(file)]:
        raise InputError(f"There is no file {' or '.join(missing)}, so nothing was loaded.")
    return files, name


def _is_input(word: str) -> bool:
    # A pipe counts. Unlike `Path`, `os.path` does not raise for a word too long to be a path.
    return word == "-" or (os.path.exists(word) and not os.path.isdir(word))  # noqa: PTH110, PTH112


def _looks_like_dump(word: str, other_dump: str) -> bool:
    ending = Path(word).suffix
    ends_alike = ending != "" and ending == Path(other_dump).suffix
    in_folder = "/" in word and os.path.isdir(Path(word).parent)  # noqa: PTH112
    return ends_alike or in_folder or bool(re.match(r"\.(js|ndjson|gz)", ending.lower()))
