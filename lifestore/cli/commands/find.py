"""`life find`: when and where a pattern appears."""

from typing import Annotated

from typer import Argument, Context, Exit, Option

from lifestore.cli import options as o
from lifestore.cli.arguments import pattern_meant
from lifestore.cli.output import print_json, say
from lifestore.cli.progress import reading_history
from lifestore.errors import UsageError
from lifestore.worlds.store import Store
from lifestore.worlds.world import generations


def command(
    context: Context,
    what: Annotated[
        str,
        Argument(metavar="WHAT", help="A pattern's name, an apgcode, a file, WORLD@GEN or text."),
    ],
    name: o.Name = None,
    first: o.First = 0,
    last: o.Last = None,
    region: o.RegionOption = None,
    every: Annotated[
        bool, Option("--all", help="List the matches in every generation, and not just the first.")
    ] = False,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Say when and where a pattern first appears, and how it is turned.

    It may be in any orientation and phase. The exit code is 1 if it is nowhere.

    life find glider
    life find xs4_33 soup --from 500 --all
    life find oo/oo --region 0,0,40x20
    """
    o.exit_with_2_on_errors(context)
    with Store(db) as store:
        if name and what in store and name not in store:
            _refuse_wrong_order(context, what, name)
        pattern, world = pattern_meant(store, what), store.world(name)
        numbers = generations(world, first, last)
        with reading_history(numbers) as progress:
            search = world.find_all if every else world.find
            matches = search(pattern, numbers[0], numbers[-1], region=region, progress=progress)
            is_found = False
            for match in matches:
                is_found = True
                if as_json:
                    print_json(match._asdict() | {"stamp": match.stamp})
                else:
                    place = f"generation {match.generation:,} at {match.x},{match.y}"
                    print(f"{place}  stamp: {match.stamp}")
    if not is_found:
        say(f"It is nowhere in generations {numbers[0]:,} to {numbers[-1]:,}.")
        raise Exit(1)


def _refuse_wrong_order(context: Context, what: str, name: str) -> None:
    from lifestore.cli.guesses import cells_option, did_you_mean

    if cells_option(name) and not cells_option(what):
        swapped = [{what: name, name: what}.get(word, word) for word in context.meta["words"]]
        raise UsageError(f"The pattern comes before the world.{did_you_mean(['find', *swapped])}")
