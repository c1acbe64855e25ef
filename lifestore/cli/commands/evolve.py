"""`life evolve`: more generations for a world."""

import time
from typing import Annotated

from typer import Context, Option

from lifestore.cli import options as o
from lifestore.cli.output import (
    bytes_text,
    counted,
    draw_if_it_fits,
    naming_last_generation,
    remark_on_bytes,
    report_change,
    say,
    state_in_words,
)
from lifestore.cli.progress import progress_bar
from lifestore.errors import UsageError
from lifestore.worlds.evolving import (
    MOST_ROWS_AFTER_ENDING,
    REPEAT_CAP,
    SECONDS_STORED_WHOLE,
    THINNING_BYTES,
    TOO_MANY_TO_STORE,
)
from lifestore.worlds.store import Store

_UNTIL_REPEAT = (
    f"Stop once the world repeats or has settled, or else after --steps, by default {REPEAT_CAP:,}."
)
_EVERY = (
    "Store every Nth generation, and recompute the others when you read them. By default all are "
    f"stored. But a run stores fewer once it has written {THINNING_BYTES // 10**6} MB, or after "
    f"{SECONDS_STORED_WHOLE} seconds if it has over {TOO_MANY_TO_STORE:,} steps on the open plane. "
    f"And once a world repeats, a rest of over {MOST_ROWS_AFTER_ENDING:,} snapshots is left out. "
    "--every 1 always stores all."
)
# A run's pace is judged after so many seconds. If it then needs so many more, it gets a hint.
SECONDS_TO_JUDGE, _LONG_RUN_SECONDS = 2, 30
_JUMP_HINT = "This is a long run. --jump is quicker: it stores only the last generation."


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
        certain_total = None if until_repeat else total
        may_thin_out = every is None and not jump
        may_hint, began = may_thin_out and not (quiet or as_json), time.monotonic()
        with naming_last_generation(world), progress_bar("Evolving", total) as update:

            def progress(done: int, written: int) -> None:
                nonlocal may_hint
                if may_hint and _is_long(time.monotonic() - began, done, certain_total):
                    may_hint = False
                    say(_JUMP_HINT)
                update(done, _size_in_words(written, done, certain_total, may_thin_out))

            info = world.evolve(
                steps, to=to, every=every, jump=jump, until_repeat=until_repeat, progress=progress
            )
        # A world that settles without repeating has ships that escape. Its objects are listed when
        # that is found, and whenever the user asks to run until then.
        settled_without_cycle = info.lifespan is not None and not info.cycle
        wants_census = settled_without_cycle and (before.lifespan is None or until_repeat)
        census = world.census(info.generation) if wants_census else None
        if not (quiet or as_json):
            draw_if_it_fits(world, info)
    written = remark_on_bytes(info.bytes - before.bytes, " ({} written)")
    report_change(f"{info.name!r} is at {state_in_words(info)}{written}.", info, as_json)
    if census:
        say(f"It {info.fate}: {census}.")
    elif until_repeat and info.cycle:
        say(f"Stopped at a repeat: generation {info.cycle.end:,} equals {info.cycle.start:,}.")
    elif until_repeat:
        cap = counted(REPEAT_CAP if total is None else total, "step")
        say(f"Stopped at the cap of {cap}, before it had repeated or settled.")


def _is_long(seconds: float, done: int, total: int | None) -> bool:
    """Whether a run that has done so much in so many seconds has long to go at that pace."""
    if not (done and total) or seconds < SECONDS_TO_JUDGE:
        return False
    return seconds * (total - done) / done > _LONG_RUN_SECONDS


def _size_in_words(written: int, done: int, total: int | None, may_thin_out: bool) -> str:
    """What a run has written, and what it will have written at this rate.

    A run that thins out stores fewer generations each time it has written `THINNING_BYTES`, so no
    rate holds beyond that point.
    """
    if not (written and done and total):
        return f"{bytes_text(written)} written"
    expected = written * total // done
    next_thinning = (written // THINNING_BYTES + 1) * THINNING_BYTES
    if may_thin_out and expected > next_thinning:
        return f"{bytes_text(written)} written, thins by {bytes_text(next_thinning)}"
    return f"{bytes_text(written)} of about {bytes_text(expected)}"
