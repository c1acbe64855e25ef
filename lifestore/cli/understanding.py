"""`life identify` and `life census`: what some cells are, and what they leave behind."""

from dataclasses import asdict
from typing import Annotated

from lifestore.analysis import census as censuses
from lifestore.analysis import identity
from lifestore.analysis.census import Tally
from lifestore.analysis.fate import LOOK_AHEAD, Fate, Kind
from lifestore.cli import meant
from lifestore.cli import options as o
from lifestore.cli.output import counted, one_in, print_json, print_table, say, terminal, waiting
from lifestore.engine import CONWAY, Edges
from lifestore.engine.transforms import lifted
from lifestore.grids.grid import Grid
from lifestore.worlds.store import Store

Steps = Annotated[
    int, o.number("--steps", "-n", help="How many generations to look ahead. By default 100,000.")
]


def _subject(
    name: o.NameAt = None,
    generation: o.Gen = None,
    pattern: o.PatternName = None,
    file: o.PatternFile = None,
    text: o.Text = None,
    rule: o.RuleOption = None,
    region: o.RegionOption = None,
    steps: Steps = LOOK_AHEAD,
    alive: o.Alive = None,
    read_as: o.ReadAsOption = None,
    db: o.Db = None,
) -> tuple[Grid, Fate[Grid]]:
    """The grid that the options name, and its fate."""
    given = meant.pattern_from(pattern, file, text, alive, read_as)
    if given and (name or generation is not None):
        raise o.UsageError(
            "Name a world, or give cells with --pattern, --file or --text, not both."
        )
    if rule and not given:
        raise o.UsageError("--rule is for --pattern, --file and --text. A world has its own.")
    with Store(db) as store, waiting("Looking ahead"):
        if given is None:
            world, asked = meant.world_at(store, name, generation)
            grid = world[(number := world.number(asked))].grid
            return lifted(grid, region), world.fate(number, steps, region=region)
        # A picture's border is only where its writer stopped typing.
        is_loose = given.stated.edges is None and ":" not in (rule or "")
        grid = lifted(given.place(edges=Edges.OPEN if is_loose else None, rule=rule), region)
        return grid, grid.fate(steps)


@o.with_options(subject=_subject)
def identify(*, subject: tuple[Grid, Fate[Grid]], as_json: o.Json = False) -> None:
    """Say what a pattern is: its name, period, speed and lifespan.

    It takes a world, or cells from --pattern, --file or --text.

    life identify
    life identify --pattern pulsar
    life identify --text .o./..o/ooo
    life identify soup@500 --region 10,10,8x8
    """
    grid, its_fate = subject
    found = identity.identify(grid, its_fate)
    if as_json:
        print_json(asdict(found))
        return
    rows = {
        "Name": found.name,
        "Kind": _kind_in_words(found.kind, its_fate),
        "Period": found.period and f"{found.period:,}",
        "Speed": found.speed and f"{found.speed}, moving {found.dx},{found.dy} in a period",
        "Lifespan": found.lifespan and f"{found.lifespan:,}",
        "Heat": found.heat and f"{round(found.heat, 2):g}",
        "Volatility": found.volatility and f"{found.volatility:.2f}",
        "Apgcode": found.apgcode,
        "Leaves": found.kind is Kind.SETTLES and censuses.of_fate(its_fate).in_words(),
    }
    print_table([[label, value] for label, value in rows.items() if value])


def _kind_in_words(kind: Kind, its_fate: Fate[Grid]) -> str:
    if kind is Kind.UNKNOWN:
        return f"unknown: it has not settled by generation {its_fate.generation:,}"
    if kind is Kind.SETTLES and its_fate.grid.is_empty:
        return "dies out"
    return "grows steadily, as a gun or a puffer does" if kind is Kind.GROWS else kind


@o.with_options(subject=_subject)
def census(*, subject: tuple[Grid, Fate[Grid]], as_json: o.Json = False) -> None:
    """Count the objects that a pattern leaves once it has settled.

    It takes a world, or cells from --pattern, --file or --text.

    life census
    life census --pattern acorn
    life census soup --json
    """
    _, its_fate = subject
    found = censuses.of_fate(its_fate)
    if found.lifespan is None:
        how = "grows steadily" if its_fate.kind is Kind.GROWS else "has not settled yet"
        further = " --steps looks further." * (its_fate.kind is Kind.UNKNOWN)
        say(f"It {how}, so this counts generation {its_fate.generation:,}.{further}")
    if as_json:
        objects = list(map(_tally_json, found.objects))
        print_json({"lifespan": found.lifespan, "objects": objects})
        return
    total = counted(sum(tally.count for tally in found.objects), "object")
    print(total if found.lifespan is None else f"Settled at generation {found.lifespan:,}: {total}")
    if console := terminal():
        from lifestore.display.terminal import print_gallery

        print()
        print_gallery(console, [_exhibit(tally) for tally in found.objects])
    elif found.objects:
        rows = [
            [f"{t.count:,}", t.name or t.label * (not t.apgcode), t.apgcode or "", _rarity(t)]
            for t in found.objects
        ]
        print_table(rows, right=(0,))


def _tally_json(tally: Tally[Grid]) -> dict[str, object]:
    known = {"apgcode": tally.apgcode, "name": tally.name, "count": tally.count}
    motion = {"period": tally.period, "dx": tally.dx, "dy": tally.dy}
    return {**known, **motion} if tally.period and not tally.apgcode else {**known}


def _rarity(tally: Tally[Grid]) -> str:
    if tally.one_in is None:
        return "rare" if tally.apgcode and tally.example.rule == CONWAY else ""
    return one_in(tally.one_in)


def _exhibit(tally: Tally[Grid]) -> tuple[str, str, Grid]:
    about = ", ".join(
        filter(None, [_rarity(tally), tally.apgcode if tally.label != tally.apgcode else ""])
    )
    return (
        f"{tally.count:,} \N{MULTIPLICATION SIGN} {tally.label}",
        about,
        tally.example,
    )
