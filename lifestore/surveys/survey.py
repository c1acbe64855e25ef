"""A survey as its reader sees it: a row for each soup, and what they add up to."""

import heapq
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, groupby
from math import inf, prod
from typing import Any, NamedTuple, SupportsIndex, overload

import numpy as np

from lifestore.engine import Edges, Rule
from lifestore.engine.checks import check_count, check_type
from lifestore.errors import InputError
from lifestore.formats.parsing import State
from lifestore.formats.symmetries import ASYMMETRIC
from lifestore.grid import Grid, origin_in, public
from lifestore.notebook import Results, record_table, tabular
from lifestore.storage.survey_rows import BLOCK, EXAMPLES, SoupColumns, SurveyRows
from lifestore.surveys.ash_search import soups_leaving
from lifestore.surveys.kinds import object_of_kind
from lifestore.surveys.one_soup import CutOff
from lifestore.surveys.plan import Plan, plan_in
from lifestore.surveys.rows import Soup, first_columns, rows_of
from lifestore.surveys.starts import CatagolueSoups, Flips, Listed, Setting


@tabular()
class SettingSummary(NamedTuple):
    """Soups that did not settle grew steadily, or reached the cap on steps or on size.

    The later figures are of those that settled. On the open plane there is no final density.
    """

    rule: str
    width: int | None
    height: int | None
    density: float | None
    soups: int
    settled: int
    grew: int
    capped_by_steps: int
    capped_by_size: int
    median_lifespan: float | None
    longest_lifespan: int | None
    mean_population: float | None
    final_density: float | None
    symmetry: str | None


@tabular()
class Found(NamedTuple):
    """One kind of object under one rule. One in `one_in` of that rule's objects is such a one.

    `examples` are the first few soups that left it, and `seeds` are theirs.
    """

    apgcode: str | None
    name: str | None
    count: int  # type: ignore[assignment]
    seeds: list[int | str]
    rule: str
    one_in: float
    catagolue_one_in: float | None
    examples: list[Soup]


class _Totals(NamedTuple):
    """What one reading of all the soups gives. `peaks` has each block's greatest, by column."""

    settings: list[SettingSummary]
    lifespans: Counter[int]
    peaks: dict[str, list["_Rank"]]


class _Rank(NamedTuple):
    """A soup by one of its figures. The greatest sorts first, and among equals the earliest."""

    negated: int
    setting_index: int
    number: int


class Survey:
    """Get one from a `Store`. It is a sequence of `Soup` rows, read as they are needed."""

    def __init__(self, rows: SurveyRows) -> None:
        self.name, self._rows = rows.name, rows
        with rows.database.reading():  # All is as of this moment, though the survey may run on.
            self._plan = plan = plan_in(rows)
            self._done = rows.done(len(plan.settings))
            self._objects = [
                rows.objects(setting_index) for setting_index in range(len(plan.settings))
            ]
            self.wanted = rows.wanted() * len(plan.settings)

    @property
    def edges(self) -> Edges:
        return self._plan.edges

    @property
    def root(self) -> str | None:
        starts = self._plan.starts
        return starts.root if isinstance(starts, CatagolueSoups) else None

    @property
    def steps(self) -> int:
        return self._plan.steps

    def __len__(self) -> int:
        return sum(self._done)

    def __iter__(self) -> Iterator[Soup]:
        for setting_index, done in enumerate(self._done):
            for block in self._rows.blocks(setting_index, done):
                yield from rows_of(self._plan, setting_index, block)

    @overload
    def __getitem__(self, index: SupportsIndex) -> Soup: ...
    @overload
    def __getitem__(self, index: slice) -> list[Soup]: ...
    def __getitem__(self, index: SupportsIndex | slice) -> Soup | list[Soup]:
        positions = range(len(self))[index]
        if isinstance(positions, int):
            return self[positions : positions + 1][0]
        offsets = [0, *accumulate(self._done)]
        places = ((bisect(offsets, position) - 1, position) for position in positions)
        return self._chosen(
            (setting_index, position - offsets[setting_index]) for setting_index, position in places
        )

    def __repr__(self) -> str:
        return f"<Survey {self.name!r} of {len(self):,} soups>"

    def _repr_html_(self) -> str:
        heading = {"name": self.name, "soups": len(self), "edges": self.edges}
        return record_table(heading | {"settings": self.settings, "objects": self.objects})

    def _block(self, setting_index: int, number: int) -> SoupColumns:
        return self._rows.block(setting_index, number, self._done[setting_index])

    def _chosen(self, soups: Iterable[tuple[int, int]]) -> list[Soup]:
        """The soups of some places and numbers. Each block is read once."""
        wanted, found = list(soups), {}
        for (setting_index, index), own in groupby(
            sorted(wanted), lambda at: (at[0], at[1] // BLOCK)
        ):
            block = self._block(setting_index, index * BLOCK)
            for _, number in own:
                [found[setting_index, number]] = rows_of(
                    self._plan, setting_index, block.nth(number % BLOCK)
                )
        return Results(found[soup] for soup in wanted)

    def grid(self, soup: Soup) -> Grid:
        """A row's soup at generation 0, which `Store.create` turns into a world."""
        check_type(soup, Soup, "A soup is a row such as survey[0]")
        plan, setting, number = self._plan, self._setting_of(soup), self._number_of(soup)
        if setting is None or number is None:
            raise InputError(f"That is not a row of the survey {self.name!r}.")
        [grid] = plan.starts.grids(plan.blank(setting), setting, range(number, number + 1))
        return public(grid, origin_in(grid))

    def _setting_of(self, soup: Soup) -> Setting | None:
        symmetry = getattr(soup, "symmetry", ASYMMETRIC)
        for setting in self._plan.settings:
            is_alike = first_columns(self._plan, setting) == soup[:4]
            if is_alike and (setting.symmetry or ASYMMETRIC) == symmetry:
                return setting
        return None

    def _number_of(self, soup: Soup) -> int | None:
        digits, starts = str(soup.seed).removeprefix(self.root or ""), self._plan.starts
        count = self._rows.wanted() if isinstance(starts, Listed) else starts.count
        return int(digits) if digits.isdecimal() and int(digits) < (count or inf) else None

    def leaving(self, what: State, only: bool = False) -> list[Soup]:
        """The rows that left an object, or `only` such objects. "nothing" is those that died."""
        return Results(rows_leaving(self, what, only))

    def longest_lived(self, count: SupportsIndex = 3) -> list[Soup]:
        return self._greatest("lifespans", count)

    def most_populous(self, count: SupportsIndex = 3) -> list[Soup]:
        return self._greatest("populations", count)

    def _greatest(self, column: str, count: SupportsIndex) -> list[Soup]:
        """The greatest few lie in the few blocks whose own greatest are greatest."""
        few = check_count(count, "The count")
        ranks = (
            rank
            for _, setting_index, number in heapq.nsmallest(few, self._totals.peaks[column])
            for rank in _ranks(setting_index, self._block(setting_index, number), column)
        )
        return self._chosen(
            (setting_index, number) for _, setting_index, number in heapq.nsmallest(few, ranks)
        )

    @property
    def lifespans(self) -> Counter[int]:
        """How many soups had each lifespan."""
        return self._totals.lifespans

    @property
    def settings(self) -> list[SettingSummary]:
        return self._totals.settings

    @cached_property
    def _totals(self) -> _Totals:
        totals = _Totals(Results(), Counter(), {"lifespans": [], "populations": []})
        for setting_index, (setting, done) in enumerate(
            zip(self._plan.settings, self._done, strict=True)
        ):
            lifespans, cut_off, cells = Counter[Any](), Counter[str | None](), 0
            for block in self._rows.blocks(setting_index, done):
                lifespans.update(block.lifespans)
                cut_off.update(filter(None, block.cut_offs))
                cells += sum(filter(None, block.populations))
                for column, peaks in totals.peaks.items():
                    if peak := max(filter(None, getattr(block, column)), default=0):
                        peaks.append(_Rank(-peak, setting_index, block.numbers[0]))
            del lifespans[None]
            mean = cells / lifespans.total() if lifespans else None
            size = self._plan.blank(setting).size
            density = None if mean is None or size is None else mean / prod(size)
            unsettled = cut_off[CutOff.GROWS], cut_off[CutOff.STEPS], cut_off[CutOff.SIZE]
            counts = done, lifespans.total(), *unsettled
            figures = _median(lifespans), max(lifespans, default=None), mean, density
            columns = *first_columns(self._plan, setting), *counts, *figures, setting.symmetry
            totals.settings.append(SettingSummary._make(columns))
            totals.lifespans.update(lifespans)
        return totals

    @cached_property
    def objects(self) -> list[Found]:
        """The census: rule by rule, commonest first."""
        counts = {rule: Counter[str]() for rule in self._plan.values("rule")}
        places: dict[tuple[Rule, str], list[tuple[int, int]]] = {}
        for setting_index, objects in enumerate(self._objects):
            rule = self._plan.settings[setting_index].rule
            for kind, (count, numbers) in objects.items():
                counts[rule][kind] += count
                examples = places.setdefault((rule, kind), [])
                examples += [
                    (setting_index, number) for number in numbers[: EXAMPLES - len(examples)]
                ]
        every = [where for examples in places.values() for where in examples]
        soups = dict(zip(every, self._chosen(every), strict=True))
        totals = {rule: own.total() for rule, own in counts.items()}
        return Results(
            _found(rule, kind, count, totals[rule], [soups[where] for where in places[rule, kind]])
            for rule, own in counts.items()
            for kind, count in sorted(own.items(), key=lambda pair: (-pair[1], pair[0]))
        )


def _found(rule: Rule, kind: str, count: int, total: int, examples: list[Soup]) -> Found:
    found, seeds = object_of_kind(kind, rule), [soup.seed for soup in examples]
    name = found.name if found.apgcode else found.label
    return Found(
        found.apgcode, name, count, seeds, str(rule), total / count, found.one_in, examples
    )


def _ranks(setting_index: int, block: SoupColumns, column: str) -> Iterator[_Rank]:
    figures = zip(getattr(block, column), block.numbers, strict=True)
    return (_Rank(-figure, setting_index, number) for figure, number in figures if figure)


def _median(counts: Counter[int]) -> float | None:
    if not counts:
        return None
    values, copies = np.array(sorted(counts.items())).T
    middles = (counts.total() - 1) // 2, counts.total() // 2
    return float(values[copies.cumsum().searchsorted(middles, "right")].mean())


def rows_leaving(survey: Survey, what: State, only: bool) -> Iterator[Soup]:
    soups = soups_leaving(survey._rows, survey._plan, survey._done, what, only)
    return (
        row for setting_index, soup in soups for row in rows_of(survey._plan, setting_index, soup)
    )


def flips_of(survey: Survey) -> Iterator[tuple[int, int, int | None, int | None]]:
    """For the first setting of some edits: each x, y, lifespan and final population."""
    starts = survey._plan.starts
    assert isinstance(starts, Flips)
    for block in survey._rows.blocks(0, survey._done[0]):
        for number, lifespan, _, population, _ in zip(*block, strict=True):
            yield *starts.cell(number), lifespan, population


def plan_of(survey: Survey) -> Plan:
    return survey._plan
