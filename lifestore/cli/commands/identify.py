"""`life identify`: what a pattern is."""

from dataclasses import asdict
from typing import Annotated

from lifestore.analysis.fate import LOOK_AHEAD, identity
from lifestore.analysis.fate import census as censuses
from lifestore.analysis.fate.identity import Emission, Identity
from lifestore.analysis.fate.look_ahead import Fate, Kind
from lifestore.analysis.fate.trend import Trend
from lifestore.analysis.objects.description import heading_of
from lifestore.analysis.objects.named_objects import other_names
from lifestore.cli import options as o
from lifestore.cli.option_groups import LookAhead, Subject, grid_and_fate
from lifestore.cli.output import counted, print_json, print_table
from lifestore.cli.progress import start_spinner
from lifestore.engine.grid import has_died_out, is_stepped_whole
from lifestore.grid import Grid
from lifestore.text import listed

_TRENDS = {
    Trend.LINEAR: "its peak population rose in step with its age",
    Trend.QUADRATIC: "its peak population rose with the square of its age",
    Trend.IRREGULAR: "its population kept to no steady growth",
}
_MOD = "steps until it is itself again, turned or flipped"
_HEAT = "births and deaths in a step, on average"
_VOLATILITY = "the share of its cells that change"
_MIN_RULE = "it runs the same in every rule from this"
_MAX_RULE = "up to this"

_Period = Annotated[
    int | None,
    o.number_option("--period", least=1, help="Test this period by one jump, and do not search."),
]


@o.with_options(subject=grid_and_fate)
def command(
    *,
    subject: Subject,
    steps: LookAhead = LOOK_AHEAD,
    period: _Period = None,
    as_json: o.Json = False,
) -> None:
    """Say what a pattern is: its name, period, speed and lifespan.

    It takes a world, or cells from --pattern, --file or --text.

    life identify
    life identify --pattern pulsar
    life identify --text .o./..o/ooo
    life identify soup@500 --region 10,10,8x8
    life identify --pattern pulsar --period 30
    """
    with subject as (grid, seek_fate):
        start_spinner("Looking ahead")
        fate = None if period else seek_fate(steps)
    found = identity.identify(grid, fate) if fate else grid.identify(period=period)
    if as_json:
        print_json(asdict(found))
        return
    way = f"moving {found.dx},{found.dy} in a period"
    # A row is left out if its value is None, zero or empty.
    rows = {
        "Name": found.name,
        "Also called": found.name and ", ".join(other_names(found.name)),
        "Kind": _kind_in_words(found, fate),
        "Trend": found.trend and f"{found.trend}, as far as it was seen: {_TRENDS[found.trend]}",
        "Period": found.period and _period_in_words(found),
        "Mod": found.mod not in (None, found.period) and f"{found.mod:,} ({_MOD})",
        "Speed": found.speed and f"{found.speed}, {way}",
        "Emits": found.emits and f"{listed([*map(_emission, found.emits)])} in each period",
        "Lifespan": found.lifespan and f"{found.lifespan:,}",
        "Heat": found.heat and f"{round(found.heat, 2):g} ({_HEAT})",
        "Volatility": found.volatility and _volatility(found.volatility, found.strict_volatility),
        "Symmetry": found.symmetry,
        "From rule": found.min_rule and f"{found.min_rule} ({_MIN_RULE})",
        "To rule": found.max_rule and f"{found.max_rule} ({_MAX_RULE})",
        "Apgcode": found.apgcode,
        "Leaves": _leaves(fate) if fate and found.kind is Kind.SETTLES else None,
    }
    print_table([[label, value] for label, value in rows.items() if value])


def _leaves(fate: Fate[Grid]) -> str | None:
    return None if is_stepped_whole(fate.grid) else str(censuses.of_fate(fate))


def _kind_in_words(found: Identity, fate: Fate[Grid] | None) -> str:
    """There is no fate if a period was given."""
    if found.kind is Kind.UNKNOWN and found.world_period:
        repeats = f"its world repeats every {found.world_period:,} generations"
        return f"unknown: {repeats}, but it may be a spaceship or an oscillator"
    if fate is None:
        return _verdict_on_a_period(found)
    if found.kind is Kind.UNKNOWN:
        return f"unknown: nothing is proved by generation {fate.generation:,}"
    if found.kind is Kind.SETTLES and has_died_out(fate.grid):
        return "dies out"
    if (sources := len(fate.sources)) > 1:
        return f"{found.source}, the largest of {sources} sources"
    return found.source or found.kind


def _verdict_on_a_period(found: Identity) -> str:
    if found.kind is Kind.UNKNOWN:
        return f"unknown: it is not the same after {counted(found.seen_to or 0, 'generation')}"
    return found.kind


def _period_in_words(found: Identity) -> str:
    if found.world_period in (None, found.period):
        return f"{found.period:,}"
    since = f" from generation {found.lifespan:,} on" if found.lifespan else ""
    return f"{found.period:,} for the object, and {found.world_period:,} for its whole world{since}"


def _emission(each: Emission) -> str:
    what = censuses.in_words(each.count, each.name or each.apgcode or "")
    heading = heading_of(each.dx, each.dy)
    return f"{what} to the {heading}" if heading else what


def _volatility(share: float, strict: float | None) -> str:
    strictly = "" if strict in (None, share) else f", and strictly {strict:.2f}"
    return f"{share:.2f}{strictly} ({_VOLATILITY})"
