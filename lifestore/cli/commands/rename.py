"""`life rename`: another name for a world."""

from typing import Annotated

from typer import Argument

from lifestore.cli import options as o
from lifestore.cli.output import report_change
from lifestore.worlds.store import Store


def command(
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
    report_change(f"Renamed {old!r} to {info.name!r}.", info, as_json)
