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
from lifestore.engine import CONWAY, Edges
from lifestore.formats.soups import text_for
from lifestore.formats.symmetries import ASYMMETRIC
from lifestore.grid import Grid
from lifestore.queries.summary import Extreme, Summary
from lifestore.surveys.rows import Soup, row_class
from lifestore.surveys.survey import Found, SettingSummary, Survey, plan_of
from lifestore.text import listed

if TYPE_CHECKING:
    from lifestore.display.console import Console

_PICTURED, _LONGEST_LIVED, _RAREST = 10, 3, 5
# One object in so many.
_RARE = 2000
# A spreadsheet would take these for a formula, a number or a date.
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_NOT_TEXT = re.compile(rf"(?i)[\s=+@'-].*|[$.(]?\d[-+\d\s.,:/e]*|({_MONTHS})[a-z]*[-/\s\d]+")


def print_csv(survey: Survey, rows: Iterable[Soup]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(row_class(plan_of(survey))._fields)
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

    title(f"{survey.name}: {out.soups_in_words(survey)} soup{'s' * (survey.wanted != 1)}")
    out.print_wrapped(f"Of {plan_of(survey).in_words}.")
    print()
    _print_settings(survey)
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
    last = "final cells" if survey.edges is Edges.OPEN else "final density"
    header = ["rule", "symmetry", "size", "density", "settled", "median life", "longest", last]
    columns = zip(header, *map(_setting_row, survey.settings), strict=True)
    used = [column for n, column in enumerate(columns) if n >= 4 or any(column[1:])]
    numbers = tuple(n for n, column in enumerate(used) if column[0] in header[3:])
    out.print_table([list(row) for row in zip(*used, strict=True)], right=numbers)
    reasons = {
        "grew": "kept growing",
        "capped_by_steps": f"reached the cap of {out.counted(survey.steps, 'step')}",
        "capped_by_size": "grew too large",
    }
    counts = {
        words: sum(getattr(s, key) for s in survey.settings) for key, words in reasons.items()
    }
    if parts := [f"{count:,} {words}" for words, count in counts.items() if count]:
        out.print_wrapped(f"Not settled: {listed(parts)}.")


def _setting_row(own: SettingSummary) -> list[str]:
    settled = f"{own.settled:,}" + (f" of {own.soups:,}" if own.settled < own.soups else "")
    size = f"{own.width}x{own.height}" if own.width else ""
    density = "" if own.density is None else f"{own.density:g}"
    row = [out.short_rule(own.rule), own.symmetry or "", size, density, settled]
    if not own.settled:
        return [*row, "", "", ""]
    last = (
        f"{own.mean_population:,.1f}" if own.final_density is None else f"{own.final_density:.4f}"
    )
    return [*row, f"{own.median_lifespan:,.0f}", f"{own.longest_lifespan:,}", last]


def _print_lifespans(console: "Console", lifespans: Counter[int]) -> None:
    """The longest hundredth are left out, or they would squeeze all the rest into a corner."""
    from lifestore.display.terminal import print_chart

    values, copies = np.array(sorted(lifespans.items())).T
    end = int(values[copies.cumsum().searchsorted(0.99 * copies.sum())])
    width = end // max(min(console.width - 12, int(copies.sum()) // 4), 8) + 1
    is_shown = values // width <= end // width
    bars = np.bincount(values[is_shown] // width, copies[is_shown]).astype(int).tolist()
    top = Extreme(max(bars), 0)
    print_chart(console, Summary(0, len(bars) * width - 1, bars, top, top), most_rows=8)
    if beyond := int(copies[~is_shown].sum()):
        console.print(f"{out.counted(beyond, 'soup')} lived longer.", style="dim")


def _rarity(found: Found) -> str:
    theirs = f", Catagolue {out.one_in(found.catagolue_one_in)}" if found.catagolue_one_in else ""
    return f"{out.one_in(found.one_in)}{theirs}"


def _print_census(console: "Console | None", objects: list[Found]) -> None:
    if not console:
        rows = [[f"{f.count:,}", f.name or "", f.apgcode or "", _rarity(f)] for f in objects]
        out.print_table(rows, right=(0,))
        return
    from lifestore.display.terminal import print_gallery

    exhibits = [
        (
            f"{found.count:,} \N{MULTIPLICATION SIGN} {found.name or found.apgcode}",
            _rarity(found),
            apgcodes.decode(found.apgcode or "") or Grid(),
        )
        for found in objects[:_PICTURED]
    ]
    print_gallery(console, exhibits)
    if rest := len(objects[_PICTURED:]):
        console.print(f"And {out.counted(rest, 'more kind')}, which --json lists.", style="dim")


def _is_rare(found: Found) -> bool:
    if found.catagolue_one_in:
        return found.catagolue_one_in >= _RARE
    return found.count == 1 or found.one_in >= _RARE


def _finds(survey: Survey) -> list[tuple[str, Soup]]:
    finds = [(f"Lives {s.lifespan:,} generations", s) for s in survey.longest_lived(_LONGEST_LIVED)]
    finds += [
        (f"Leaves {out.counted(s.population or 0, 'cell')}", s) for s in survey.most_populous(1)
    ]
    coded = [found for found in survey.objects if found.apgcode and _is_rare(found)]
    # The rarest of each sort, since there are far more rare still lifes than anything else.
    rarest: dict[str, Found] = {}
    for found in sorted(
        coded, key=lambda f: (f.count, -(f.catagolue_one_in or np.inf), -len(f.apgcode or ""))
    ):
        sort = (found.apgcode or "").partition("_")[0]
        rarest.setdefault("xs" if sort.startswith("xs") else sort, found)
    return finds + [
        (f"Has a rare object: {f.name or f.apgcode} ({f.count:,} in this survey)", f.examples[0])
        for f in list(rarest.values())[:_RAREST]
    ]


def command_for(survey: Survey, soup: Soup) -> str:
    """The command that makes a row a world."""
    if start := getattr(soup, "start", None):
        words = ["--text", start]
    elif survey.root is not None:
        words = ["--soup", text_for(str(soup.seed), getattr(soup, "symmetry", ASYMMETRIC))]
    else:
        size, edges = f"{soup.width}x{soup.height}", ["--edges", str(survey.edges)]
        words = ["--size", size, "--random", repr(soup.density), "--seed", str(soup.seed)]
        words += edges * (survey.edges is not Edges.WRAP)
    return command_line(
        ["life", "new", *words, *["--rule", soup.rule] * (soup.rule != str(CONWAY))]
    )
