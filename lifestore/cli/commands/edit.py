"""`life edit`: cells changed by hand, as a new generation."""

from typing import Annotated

from typer import Option

from lifestore.cli import options as o
from lifestore.cli.option_groups import EditKeywords, change_options, changes_in_words
from lifestore.cli.output import report_change, state_in_words
from lifestore.errors import UsageError
from lifestore.worlds.store import Store


@o.with_options(changes=change_options)
def command(
    name: o.Name = None,
    *,
    changes: EditKeywords,
    step: Annotated[
        bool, Option("--step", help="Step first and then edit, so that the world keeps its clock.")
    ] = False,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Change cells by hand, as a new generation.

    life edit --set 3,4 --clear 5,5
    life edit --step --stamp "eater at=31,17"
    life edit --clear 0,0,8x8 --text oo/oo --at 3,3
    life edit --restore 10
    """
    with Store(db) as store:
        keywords = changes(store)
        if set(keywords) <= {"at"}:  # A place alone changes nothing.
            raise UsageError(
                "Say what to change: --set, --clear, --toggle, --stamp, --pattern, --file, --text "
                "or --restore."
            )
        world = store.world(name)
        info = world.edit(step=step, **keywords)
        changed = changes_in_words(world, info.generation)
    report_change(f"Edited {info.name!r}: {changed}, {state_in_words(info)}.", info, as_json)
