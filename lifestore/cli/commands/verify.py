"""`life verify`: finding and repairing damage."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Annotated

from typer import Option

from lifestore.cli import options as o
from lifestore.cli.output import counted, print_json, print_wrapped, say
from lifestore.cli.progress import progress_bar
from lifestore.errors import Advice, Call, LifeError
from lifestore.text import listed
from lifestore.worlds.store import Store
from lifestore.worlds.verifying import Verdict

_MOST_RANGES = 10


def command(
    name: Annotated[
        str | None, o.world_argument("NAME", "The world. By default all of them.")
    ] = None,
    repair: Annotated[
        bool, Option("--repair", help="Rebuild whatever is damaged. It destroys nothing.")
    ] = False,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Check the store for damage, and repair it.

    It computes every stored generation again, and compares the two. Surveys are held to their
    checksums.

    life verify
    life verify gun --repair
    """
    with Store(db) as store:
        megabytes = store.path.stat().st_size // 10**6 if store.path.is_file() else None
        with progress_bar("Repairing" if repair else "Replaying history", megabytes) as update:
            verdicts = store.verify(
                name, repair=repair, progress=lambda size: update(size // 10**6, "MB")
            )
    if as_json:
        print_json([asdict(verdict) | {"sound": verdict.sound} for verdict in verdicts])
    elif verdicts:
        print_wrapped("\n".join(line for verdict in verdicts for line in _findings(verdict)))
    else:
        say(f"There are no worlds in {store.path}, and no damage.")
    if unsound := [verdict for verdict in verdicts if not verdict.sound]:
        names = [repr(verdict.world) if verdict.world else "the file" for verdict in unsound]
        places = listed(list(dict.fromkeys(names)))
        if repair:
            raise LifeError(f"The repair could not restore everything in {places}.")
        raise LifeError(f"Found damage in {places}.", Advice("{} mends what it can.", Call.REPAIR))


def _findings(verdict: Verdict) -> list[str]:
    lines = [verdict.problem] if verdict.problem else []
    if verdict.damaged:
        noun = "generations" if len(verdict.damaged) > 1 else "generation"
        outcome = "repaired" if verdict.repaired else "damaged or missing"
        lines.append(f"{noun} {_ranges_in_words(verdict.damaged)} {outcome}")
    lines = lines or [f"sound, {counted(verdict.snapshots, 'snapshot')} checked"]
    return [f"{verdict.world}: {line}" if verdict.world else line for line in lines]


def _ranges_in_words(numbers: Iterable[int]) -> str:
    """Such as "1 to 3, 7" for 1, 2, 3 and 7."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and number == runs[-1][-1] + 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    ranges = [f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    if len(ranges) > _MOST_RANGES:
        ranges = [*ranges[:_MOST_RANGES], "and more"]
    return ", ".join(ranges)
