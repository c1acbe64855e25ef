"""`life why`: why a cell is alive or dead."""

from typing import Annotated

from typer import Argument

from lifestore.cli import options as o
from lifestore.cli.arguments import world_at
from lifestore.cli.output import counted, print_json, print_wrapped, terminal
from lifestore.cli.progress import progress_bar
from lifestore.display.export import render
from lifestore.engine import Location
from lifestore.queries.log import edit_in_words
from lifestore.queries.why import Explanation, Reason
from lifestore.text import listed
from lifestore.worlds.store import Store
from lifestore.worlds.world import World

_JSON_KEYS = "alive", "neighbours", "reason", "since"
# By the letter that ends a rule: H for a hexagonal neighbourhood, and V for von Neumann's.
_UNCOUNTED_NEIGHBOURS = {
    "": "",
    "H": ", not counting those to the north-east and south-west",
    "V": ", not counting the diagonal ones",
}


def command(
    cell: Annotated[
        Location, Argument(parser=o.parsed(Location.of), metavar="X,Y", help="The cell.")
    ],
    name: o.NameAt = None,
    generation: o.Gen = None,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Explain why a cell is alive or dead.

    life why 8,6
    life why -3,4 gun@100
    """
    with Store(db) as store:
        world, when = world_at(store, name, generation)
        number = world.number(when)
        with progress_bar("Reading generation", None) as progress:
            found = world.why(cell, number, progress=progress)
        if as_json:
            print_json({key: getattr(found, key) for key in _JSON_KEYS})
            return
        state = "alive" if found.alive else "dead"
        print_wrapped(f"{world.name}, generation {number:,}: {cell} is {state}.")
        if found.block is not None:
            print_wrapped(
                f"A step before, it had {counted(found.neighbours or 0, 'live neighbour')}:"
            )
            if console := terminal():
                from lifestore.display.terminal import print_neighbourhood

                print_neighbourhood(console, found.block, cell)
            else:
                print(render(found.block), end="")
        print_wrapped(_verdict(found, world))
        print_wrapped(f"It has been {state} since generation {found.since:,}.")


def _verdict(found: Explanation, world: World) -> str:
    rule, reason = world.info().rule, found.reason.capitalize()
    if found.reason is Reason.START:
        return f"Start: the world began so, from {world.info().origin.source}."
    if found.reason is Reason.EDIT:
        edit = ", ".join(edit_in_words(found.edit or {}))
        if not found.is_flipped:
            return f"An edit made this generation ({edit}), and left this cell as it was."
        return f"Edit: it is as an edit left it ({edit}), whatever the rule says."
    was_dead = found.reason in (Reason.BIRTH, Reason.STAYS_DEAD)
    verb = "a dead cell comes alive" if was_dead else "a live cell survives"
    if not (rule.is_totalistic or rule.neighbourhood):
        # An arrangement is a count of neighbours, and perhaps a letter for where they are: "2a".
        has_letter = len(found.arrangement or "") > 1
        letters = f", which is written {found.arrangement}" if has_letter else ""
        if not found.alive:
            verb = verb.replace("cell ", "cell never ")
        return f"{reason}: in this rule, {verb} with just these neighbours{letters}."
    needed = rule.birth if was_dead else rule.survival
    counts = listed([str(count) for count in sorted(needed)], "or")
    which = _UNCOUNTED_NEIGHBOURS[rule.neighbourhood]
    only = "" if found.alive else "only "
    return f"{reason}: {verb} {only}with {counts or 'no number of'} live neighbours{which}."
