"""`life rm`: removing worlds and surveys."""

import sys
from typing import Annotated

from typer import Exit, Option

from lifestore.cli import options as o
from lifestore.cli.output import info_json, print_json, remark_on_bytes, say, survey_json
from lifestore.cli.progress import start_spinner
from lifestore.errors import DamageError, LifeError
from lifestore.text import listed
from lifestore.worlds.store import Store


def command(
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
    listing = ""
    descriptions: list[object] = []

    def confirm(all_names: list[str]) -> bool:
        nonlocal listing
        listing = listed([repr(name) for name in all_names])
        if as_json:  # They must be described while they still exist.
            descriptions.extend(_json(store, name) for name in all_names)
        return yes or _agrees(listing, "its" if len(all_names) == 1 else "their")

    with Store(db) as store:
        before = store.path.stat().st_size if store.path.exists() else 0
        if not store.remove(*names, forks=forks, confirm=confirm):
            say(f"Kept {listing}.")
            raise Exit(1)
    freed = before - store.path.stat().st_size
    say(f"Removed {listing}{remark_on_bytes(freed, ', which freed {}')}.")
    for description in descriptions:
        print_json(description)


def _json(store: Store, name: str) -> object:
    try:
        if name in store:
            return info_json(store[name].info())
        return survey_json(store.survey(name))
    except DamageError:
        return {"name": name}


def _agrees(listing: str, whose: str) -> bool:
    if not sys.stdin.isatty():
        raise LifeError(f"Nobody is at the terminal to ask. To remove {listing}, add --yes.")
    say(f"Remove {listing}, with all {whose} history, for good? [y/N] ", end="")
    answer = sys.stdin.readline()
    start_spinner()
    return answer.strip().lower() in ("y", "yes")
