"""`life use`: the choice of the current world."""

from lifestore.cli import options as o
from lifestore.cli.output import confirm, standing
from lifestore.worlds.store import Store


def command(name: o.Existing, as_json: o.Json = False, db: o.Db = None) -> None:
    """Choose the world that commands use when you name none.

    life use gun
    """
    with Store(db) as store:
        info = store.use(name).info()
    confirm(f"Now using {info.name!r}: {standing(info)}.", info, as_json)
