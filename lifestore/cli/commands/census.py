"""`life census`: the objects that a pattern leaves behind."""

from lifestore.analysis.fate import LOOK_AHEAD
from lifestore.analysis.fate import census as censuses
from lifestore.analysis.fate.census import Tally
from lifestore.analysis.fate.look_ahead import Kind
from lifestore.cli import options as o
from lifestore.cli.option_groups import LookAhead, Subject, grid_and_fate
from lifestore.cli.output import counted, one_in, print_json, print_table, say, terminal
from lifestore.cli.progress import start_spinner
from lifestore.engine import CONWAY
from lifestore.grid import Grid


@o.with_options(subject=grid_and_fate)
def command(*, subject: Subject, steps: LookAhead = LOOK_AHEAD, as_json: o.Json = False) -> None:
    """Count the objects that a pattern leaves once it has settled.

    It takes a world, or cells from --pattern, --file or --text.

    life census
    life census --pattern acorn
    life census soup --json
    """
    with subject as (grid, seek_fate):
        censuses.check_countable(grid)
        start_spinner("Looking ahead")
        fate = seek_fate(steps)
    found = censuses.of_fate(fate)
    if found.lifespan is None:
        how = "grows for ever" if fate.kind is Kind.GROWS else "has not settled yet"
        further = " --steps looks further." if fate.kind is Kind.UNKNOWN else ""
        say(f"It {how}, so this counts generation {fate.generation:,}.{further}")
    if as_json:
        objects = list(map(_tally_json, found.objects))
        print_json({"lifespan": found.lifespan, "objects": objects})
        return
    total = counted(sum(tally.count for tally in found.objects), "object")
    print(total if found.lifespan is None else f"Settled at generation {found.lifespan:,}: {total}")
    if console := terminal():
        from lifestore.display.terminal import print_gallery

        print()
        print_gallery(console, [_gallery_item(tally) for tally in found.objects])
    elif found.objects:
        print_table([_row(tally) for tally in found.objects], right=(0,))


def _row(tally: Tally[Grid]) -> list[str]:
    name = tally.name or ("" if tally.apgcode else tally.label)
    return [f"{tally.count:,}", name, tally.apgcode or "", _rarity(tally)]


def _tally_json(tally: Tally[Grid]) -> dict[str, object]:
    known = {"apgcode": tally.apgcode, "name": tally.name, "count": tally.count}
    motion = {"period": tally.period, "dx": tally.dx, "dy": tally.dy}
    return {**known, **motion} if tally.period and not tally.apgcode else {**known}


def _rarity(tally: Tally[Grid]) -> str:
    if tally.one_in is None:
        return "rare" if tally.apgcode and tally.example.rule == CONWAY else ""
    return one_in(tally.one_in)


def _gallery_item(tally: Tally[Grid]) -> tuple[str, str, Grid]:
    code = tally.apgcode if tally.label != tally.apgcode else None
    about = ", ".join(part for part in (_rarity(tally), code) if part)
    return (
        f"{tally.count:,} \N{MULTIPLICATION SIGN} {tally.label}",
        about,
        tally.example,
    )
