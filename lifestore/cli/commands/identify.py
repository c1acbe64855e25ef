"""`life identify`: what a pattern is."""

from dataclasses import asdict

from lifestore.analysis import census as censuses
from lifestore.analysis import identity
from lifestore.analysis.fate import Fate, Kind
from lifestore.cli import options as o
from lifestore.cli.fate_options import grid_and_fate
from lifestore.cli.output import print_json, print_table
from lifestore.grids.grid import Grid


@o.with_options(subject=grid_and_fate)
def command(*, subject: tuple[Grid, Fate[Grid]], as_json: o.Json = False) -> None:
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
