"""`life tag`: a name for a generation."""

from typing import Annotated

from typer import Option

from lifestore.cli import options as o
from lifestore.cli.arguments import world_at
from lifestore.cli.output import report_change
from lifestore.errors import UsageError
from lifestore.worlds.store import Store


def command(
    words: Annotated[
        list[str],
        o.world_argument(
            "[NAME[@GEN]] LABEL",
            "The label, for the current world's latest generation unless you name another.",
        ),
    ],
    generation: o.Gen = None,
    delete: Annotated[bool, Option("--delete", help="Take the label away.")] = False,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Give a generation a name.

    The label then works wherever a generation's number does.

    life tag peak
    life tag gun@120 first-glider
    life tag gun first-glider --delete
    """
    if len(words) > 2:
        raise UsageError("Give a label, and before it at most one world and generation.")
    *place, label = words
    with Store(db) as store:
        world, when = world_at(store, place[0] if place else None, generation)
        if delete:
            world.untag(label)
            done = f"Took the tag {label!r} from"
        else:
            number = world.number(when)
            world.tag(label, number)
            done = f"Put the tag {label!r} on generation {number:,} of"
        report_change(f"{done} {world.name!r}.", world.info(), as_json)
