"""A survey in words and pictures, as CSV, and as JSON."""

import csv
import re
import sys
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from lifestore.analysis.objects import apgcodes
from lifestore.cli import output as out
from lifestore.cli.output import command_line
from lifestore.display.chart import print_chart
from lifestore.engine import CONWAY, Edges
from lifestore.formats.soups import text_for
from lifestore.formats.symmetries import ASYMMETRIC
from lifestore.grid import Grid
from lifestore.surveys.rows import Soup, row_class
from lifestore.surveys.survey import Found, SettingSummary, Survey, first_capped, plan_of
from lifestore.text import listed

if TYPE_CHECKING:
    from lifestore.display.console import Console

# How many of the commonest objects are drawn.
_PICTURED = 10
# How many soups of each sort are among the best finds.
_LONGEST_LIVED, _RAREST = 3, 5
# An object is rare if it is at most one in so many.
_RARE = 2000
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_FORMULA = r"[\s=+@'-].*"
_NUMBER = r"[$.(]?\d[-+\d\s.,:/e]*"
_DATE = rf"({_MONTHS})[a-z]*[-/\s\d]+"
# What a spreadsheet would not keep as text, unless an apostrophe comes before it.
_NOT_TEXT = re.compile(f"{_FORMULA}|{_NUMBER}|{_DATE}", re.IGNORECASE)


def print_csv(survey: Survey, rows: Iterable[Soup]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(row_class(plan_of(survey))._fields)
    # Each seed is the root and a number, so one seed stands for them all.
    if survey.root is not None and _NOT_TEXT.fullmatch(f"{survey.root}1"):
        rows = (soup._replace(seed=f"'{soup.seed}") for soup in rows)
    writer.writerows(rows)


def print_as_json(survey: Survey) -> None:
    objects = [
        found._asdict() | {"examples": [command_for(survey, soup) for soup in found.examples]}
        for found in survey.objects
    ]
    settings = [setting._asdict() for setting in survey.settings]
    finds = [
        {"what": what, "command": command_for(survey, soup), **soup._asdict()}
        for what, soup in _finds(survey)
    ]
    out.print_json(
        out.survey_json(survey) | {"settings": settings, "objects": objects, "finds": finds}
    )


def print_report(survey: Survey) -> None:
    console, finds = out.terminal(), _finds(survey)  # Any damage shows before the first line.

    def title(text: str) -> None:
        out.print_wrapped(text, "bold")

    noun = "soup" if survey.wanted == 1 else "soups"
    title(f"{survey.name}: {out.soups_in_words(survey)} {noun}")
    out.print_wrapped(f"Of {plan_of(survey).in_words}.")
    print()
    _print_settings(survey)
    _print_unsettled(survey)
    if console and survey.lifespans:
        title("\nSoups by lifespan")
        _print_lifespans(console, survey.lifespans)
    for rule, group in groupby(survey.objects, lambda found: found.rule):
        objects = list(group)
        total = out.counted(sum(found.count for found in objects), "object")
        title(f"\n{total} of {out.counted(len(objects), 'kind')} under {rule}")
        if any(found.catagolue_one_in for found in objects):
            out.print_wrapped(
                "Each with how common it is here, and in Catagolue's census of asymmetric soups."
            )
        _print_census(console, objects)
    if finds:
        title("\nBest finds")
    for what, soup in finds:
        out.print_wrapped(what)
        print(f"  {command_for(survey, soup)}")


def _print_settings(survey: Survey) -> None:
    """A row for each combination of options. An option that none of them has gets no column."""
    options = ["rule", "symmetry", "size", "density"]
    final = "final cells" if survey.edges is Edges.OPEN else "final density"
    results = ["settled", "median life", "longest", final]
    columns = zip([*options, *results], *map(_setting_row, survey.settings), strict=True)
    used = [[heading, *cells] for heading, *cells in columns if heading in results or any(cells)]
    rows = [list(row) for row in zip(*used, strict=True)]
    numbers = [index for index, heading in enumerate(rows[0]) if heading in ("density", *results)]
    out.print_table(rows, right=tuple(numbers))


def _print_unsettled(survey: Survey) -> None:
    settings = survey.settings
    cap = out.counted(survey.steps, "step")
    counts = {
        "kept growing": sum(setting.grew for setting in settings),
        f"reached the cap of {cap}": sum(setting.capped_by_steps for setting in settings),
        "grew too large": sum(setting.capped_by_size for setting in settings),
    }
    if parts := [f"{count:,} {reason}" for reason, count in counts.items() if count]:
        out.print_wrapped(f"Not settled: {listed(parts)}.")


def _setting_row(setting: SettingSummary) -> list[str]:
    settled = f"{setting.settled:,}" + (
        f" of {setting.soups:,}" if setting.settled < setting.soups else ""
    )
    size = f"{setting.width}x{setting.height}" if setting.width else ""
    density = "" if setting.density is None else f"{setting.density:g}"
    row = [out.short_rule(setting.rule), setting.symmetry or "", size, density, settled]
    if not setting.settled:
        return [*row, "", "", ""]
    last = (
        f"{setting.mean_population:,.1f}"
        if setting.final_density is None
        else f"{setting.final_density:.4f}"
    )
    return [*row, f"{setting.median_lifespan:,.0f}", f"{setting.longest_lifespan:,}", last]


def _print_lifespans(console: "Console", lifespans: Counter[int]) -> None:
    """The longest hundredth are left out, or they would squeeze all the rest into a corner."""
    values, soups = np.array(sorted(lifespans.items())).T
    total = int(soups.sum())
    longest_shown = int(values[soups.cumsum().searchsorted(0.99 * total)])
    # As many bars as fit beside the axis, but with about four soups to a bar, and at least eight.
    most_bars = max(min(console.width - 12, total // 4), 8)
    bar_width = longest_shown // most_bars + 1
    bar_of_value = values // bar_width
    is_shown = bar_of_value <= longest_shown // bar_width
    bars = np.bincount(bar_of_value[is_shown], soups[is_shown]).astype(int).tolist()
    print_chart(console, bars, 0, len(bars) * bar_width - 1, most_rows=8)
    if beyond := int(soups[~is_shown].sum()):
        console.print(f"{out.counted(beyond, 'soup')} lived longer.", style="dim")


def _rarity(found: Found) -> str:
    theirs = f", Catagolue {out.one_in(found.catagolue_one_in)}" if found.catagolue_one_in else ""
    return f"{out.one_in(found.one_in)}{theirs}"


def _print_census(console: "Console | None", objects: list[Found]) -> None:
    if not console:
        rows = [
            [f"{found.count:,}", found.name or "", found.apgcode or "", _rarity(found)]
            for found in objects
        ]
        out.print_table(rows, right=(0,))
        return
    from lifestore.display.terminal import print_gallery

    gallery = [
        (
            f"{found.count:,} \N{MULTIPLICATION SIGN} {found.name or found.apgcode}",
            _rarity(found),
            apgcodes.decode(found.apgcode or "") or Grid(),
        )
        for found in objects[:_PICTURED]
    ]
    print_gallery(console, gallery)
    if rest := len(objects[_PICTURED:]):
        console.print(f"And {out.counted(rest, 'more kind')}, which --json lists.", style="dim")


def _is_rare(found: Found) -> bool:
    if found.catagolue_one_in:
        return found.catagolue_one_in >= _RARE
    return found.count == 1 or found.one_in >= _RARE


def _finds(survey: Survey) -> list[tuple[str, Soup]]:
    """The soups that are worth a look, each with the reason."""
    finds = []
    for soup in survey.longest_lived(_LONGEST_LIVED):
        finds.append((f"Lives {soup.lifespan:,} generations", soup))
    for soup in survey.most_populous(1):
        finds.append((f"Leaves {out.counted(soup.population or 0, 'cell')}", soup))
    for found in _rarest_of_each_sort(survey.objects)[:_RAREST]:
        what = f"{found.name or found.apgcode} ({found.count:,} in this survey)"
        finds.append((f"Has a rare object: {what}", found.examples[0]))
    for soup in first_capped(survey):
        finds.append((f"Has not settled after {out.counted(survey.steps, 'generation')}", soup))
    return finds


def _rarest_of_each_sort(objects: Iterable[Found]) -> list[Found]:
    """One of each sort, since there are far more rare still lifes than anything else.

    The sort is the start of an apgcode, such as xp2 for oscillators of period 2. Still lifes of
    every size (xs4, xs5 and so on) count as one sort.
    """
    rare = [found for found in objects if found.apgcode and _is_rare(found)]
    rarest: dict[str, Found] = {}
    for found in sorted(rare, key=_rarest_first):
        prefix = (found.apgcode or "").partition("_")[0]
        sort = "xs" if prefix.startswith("xs") else prefix
        rarest.setdefault(sort, found)
    return list(rarest.values())


def _rarest_first(found: Found) -> tuple[int, float, int]:
    """The fewest in this survey, then the rarest in Catagolue, and then the longest apgcode."""
    return found.count, -(found.catagolue_one_in or np.inf), -len(found.apgcode or "")


def command_for(survey: Survey, soup: Soup) -> str:
    """The command that makes a row a world."""
    if start := getattr(soup, "start", None):
        words = ["--text", start]
    elif survey.root is not None:
        words = ["--soup", text_for(str(soup.seed), getattr(soup, "symmetry", ASYMMETRIC))]
    else:
        size = f"{soup.width}x{soup.height}"
        words = ["--size", size, "--random", repr(soup.density), "--seed", str(soup.seed)]
        if survey.edges is not Edges.WRAP:
            words += ["--edges", str(survey.edges)]
    if soup.rule != str(CONWAY):
        words += ["--rule", soup.rule]
    return command_line(["life", "new", *words])
