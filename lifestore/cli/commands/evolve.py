"""`life evolve`: more generations for a world."""

from typing import Annotated

from typer import Context, Option

from lifestore.cli import options as o
from lifestore.cli.output import (
    counted,
    draw_if_it_fits,
    naming_last_generation,
    remark_on_bytes,
    report_change,
    say,
    state_in_words,
)
from lifestore.cli.run_progress import run_progress
from lifestore.errors import UsageError
from lifestore.queries.info import Info
from lifestore.worlds.goal import REPEAT_CAP
from lifestore.worlds.memory_limit import bytes_of
from lifestore.worlds.store import Store
from lifestore.worlds.thinning import (
    MOST_ROWS_AFTER_ENDING,
    SECONDS_STORED_WHOLE,
    THINNING_BYTES,
    TOO_MANY_TO_STORE,
)
from lifestore.worlds.world import World

_UNTIL_REPEAT = (
    f"Stop once the world repeats or has settled, or else after --steps, by default {REPEAT_CAP:,}."
)
_MEMORY = "The most that a jump may use for its table, such as 256M or 8G. By default 1G."
_EVERY = (
    "Store every Nth generation, and recompute the others when you read them. By default all are "
    f"stored. But a run stores fewer once it has written {THINNING_BYTES // 10**6} MB, or after "
    f"{SECONDS_STORED_WHOLE} seconds if it has over {TOO_MANY_TO_STORE:,} steps on the open plane. "
    f"And once a world repeats, a rest of over {MOST_ROWS_AFTER_ENDING:,} snapshots is left out. "
    "--every 1 always stores all."
)


def command(
    context: Context,
    name: o.Name = None,
    steps: Annotated[
        int | None,
        o.number_option("--steps", "-n", help="How many generations to add. By default 1."),
    ] = None,
    to: Annotated[
        int | None, o.number_option(help="Go up to this generation, if it is not there yet.")
    ] = None,
    jump: Annotated[
        bool,
        Option(
            "--jump",
            help="Store only the last generation. The others are recomputed when you read them.",
        ),
    ] = False,
    every: Annotated[int | None, o.number_option(least=1, help=_EVERY)] = None,
    until_repeat: Annotated[bool, Option("--until-repeat", help=_UNTIL_REPEAT)] = False,
    memory: Annotated[
        int | None, Option(parser=o.parsed(bytes_of), metavar="SIZE", help=_MEMORY)
    ] = None,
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
        may_thin_out = every is None and not jump
        showing_progress = run_progress(
            total,
            may_end_early=until_repeat,
            may_thin_out=may_thin_out,
            may_hint=may_thin_out and not (quiet or as_json),
        )
        with naming_last_generation(world), showing_progress as progress:
            info = world.evolve(
                steps,
                to=to,
                every=every,
                jump=jump,
                until_repeat=until_repeat,
                memory=memory,
                progress=progress,
            )
        if until_repeat:
            ending = _escape_in_words(world, info) or _why_it_stopped(info, total)
        else:
            ending = _escape_in_words(world, info) if before.lifespan is None else ""
        if not (quiet or as_json):
            draw_if_it_fits(world, info)
    written = remark_on_bytes(info.bytes - before.bytes, " ({} written)")
    report_change(f"{info.name!r} is at {state_in_words(info)}{written}.", info, as_json)
    if ending:
        say(ending)


def _escape_in_words(world: World, info: Info) -> str:
    """A world that has settled without repeating has ships that escape. This lists its objects."""
    if info.lifespan is None or info.cycle:
        return ""
    return f"It {info.fate}: {world.census(info.generation)}."


def _why_it_stopped(info: Info, total: int | None) -> str:
    if info.cycle:
        return f"Stopped at a repeat: generation {info.cycle.end:,} equals {info.cycle.start:,}."
    cap = counted(REPEAT_CAP if total is None else total, "step")
    return f"Stopped at the cap of {cap}, before it had repeated or settled."
