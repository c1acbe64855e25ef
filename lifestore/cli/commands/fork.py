"""`life fork`: a new world that shares another's history."""

from typing import Annotated

from typer import Argument

from lifestore.cli import options as o
from lifestore.cli.arguments import world_at
from lifestore.cli.option_groups import EditKeywords, change_options, changes_in_words
from lifestore.cli.output import report_change, state_in_words
from lifestore.worlds.store import Store


@o.with_options(changes=change_options)
def command(
    source: Annotated[
        str,
        o.world_argument("SOURCE[@GEN]", "The world to fork, by default at its latest generation."),
    ],
    name: Annotated[str, Argument(metavar="NEW", help="The fork's name.")],
    generation: o.Gen = None,
    *,
    changes: EditKeywords,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Branch off a new world at any generation.

    It shares the history up to there, so nothing is copied. Any changes are to that generation.

    life fork gun twin
    life fork gun@500 what-if --set 20,5
    """
    with Store(db) as store:
        parent, generation = world_at(store, source, generation)
        keywords = changes(store)
        child = parent.fork(name, generation, **keywords)
        info = child.info()
        message = f"Forked {info.name!r} from {parent.name!r} at {state_in_words(info)}"
        if keywords:
            message += f": {changes_in_words(child, info.generation)}"
    report_change(f"{message}.", info, as_json)
