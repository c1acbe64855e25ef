"""`life evolve`: more generations for a world."""

from typing import Annotated

from typer import Context, Option

from lifestore.cli import options as o
from lifestore.cli.output import (
    bytes_text,
    confirm,
    counted,
    if_many,
    naming_last_generation,
    print_latest,
    say,
    standing,
)
from lifestore.cli.progress import progress_bar
from lifestore.errors import UsageError
from lifestore.worlds.evolving import REPEAT_CAP, THINNING_BYTES
from lifestore.worlds.store import Store

_UNTIL_REPEAT = (
    f"Stop once the world repeats or has settled, or else after --steps, by default {REPEAT_CAP:,}."
)


def command(
    context: Context,
    name: o.Name = None,
    steps: Annotated[
        int | None, o.number("--steps", "-n", help="How many generations to add. By default 1.")
    ] = None,
    to: Annotated[
        int | None, o.number(help="Go up to this generation, if it is not there yet.")
    ] = None,
    jump: Annotated[
        bool,
        Option(
            "--jump",
            help="Store only the last generation. The others are recomputed when you read them.",
        ),
    ] = False,
    every: Annotated[
        int | None,
        o.number(
            least=1,
            help="Store only every Nth generation, and recompute the others when you read them. "
            "By default all are stored, until the run has written 500 MB.",
        ),
    ] = None,
    until_repeat: Annotated[bool, Option("--until-repeat", help=_UNTIL_REPEAT)] = False,
    quiet: o.Quiet = False,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Run a world forward, and keep every generation.

    life evolve --steps 5
    life evolve soup --until-repeat
    life evolve soup --steps 1000000 --every 1000
    life evolve machine --to 16777216 --jump
    """
    if name and name.isdecimal():
        from lifestore.cli.guesses import line_meant

        raise UsageError(f"{name} is not a world's name.{line_meant(context)}")
    with Store(db) as store:
        world = store.world(name)
        before = world.info()
        total = steps if to is None else max(to - before.generation, 0)
        with naming_last_generation(world), progress_bar("Evolving", total) as update:

            def progress(done: int, written: int) -> None:
                thins = every is None and not jump
                update(done, _size_in_words(written, done, None if until_repeat else total, thins))

            info = world.evolve(
                steps, to=to, every=every, jump=jump, until_repeat=until_repeat, progress=progress
            )
        has_settled = before.lifespan is None and info.lifespan is not None
        is_news = not info.cycle and (has_settled or (until_repeat and info.lifespan is not None))
        left = world.census(info.generation) if is_news else None
        if not (quiet or as_json):
            print_latest(world, info)
    written = if_many(info.bytes - before.bytes, " ({} written)")
    confirm(f"{info.name!r} is at {standing(info)}{written}.", info, as_json)
    if left:
        say(f"It {info.fate}: {left}.")
    elif until_repeat and info.cycle:
        say(f"Stopped at a repeat: generation {info.cycle.end:,} equals {info.cycle.start:,}.")
    elif until_repeat:
        cap = counted(REPEAT_CAP if total is None else total, "step")
        say(f"Stopped at the cap of {cap}, before it had repeated or settled.")


def _size_in_words(written: int, done: int, total: int | None, thins: bool) -> str:
    """What a run has written, and at this rate will have."""
    if not (written and done and total):
        return f"{bytes_text(written)} written"
    expected, thinning = written * total // done, (written // THINNING_BYTES + 1) * THINNING_BYTES
    if thins and expected > thinning:
        return f"{bytes_text(written)} written, thins at {bytes_text(thinning)}"
    return f"{bytes_text(written)} of about {bytes_text(expected)}"
