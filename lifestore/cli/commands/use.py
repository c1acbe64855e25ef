"""`life use`: the choice of the current world."""

from lifestore.cli import options as o
from lifestore.cli.output import report_change, state_in_words
from lifestore.errors import NotFoundError
from lifestore.worlds.store import Store


def command(name: o.Existing, as_json: o.Json = False, db: o.Db = None) -> None:
    """Choose the world that commands use when you name none.

    life use gun
    """
    with Store(db) as store:
        try:
            info = store.use(name).info()
        except NotFoundError as error:
            from lifestore.cli.guesses import ways_to_go_back

            if ways := ways_to_go_back(name):
                error.add_note(ways)
            raise
    report_change(f"Now using {info.name!r}: {state_in_words(info)}.", info, as_json)
