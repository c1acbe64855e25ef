"""A survey as its reader sees it: a row for each soup, and what they add up to."""

import heapq
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, groupby
from math import prod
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

# So many of the soups that reached the cap on steps are singled out. All of them may have.
_MOST_CAPPED = 20

_SoupKey = tuple[int, int]
"""The index of a soup's setting, and its number there."""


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
    """What one reading of all the soups gives.

    For lifespans and for populations, `peaks` has each block's greatest value, with the number of
    the block's first soup. `capped` has the first few soups that reached the cap on steps.
    """

    settings: list[SettingSummary]
    lifespans: Counter[int]
    peaks: dict[str, list["_Rank"]]
    capped: list[_SoupKey]


class _Rank(NamedTuple):
    """A soup by one of its figures. The greatest sorts first, and among equals the earliest."""

    negated_figure: int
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
            return self._rows_at(self._located([positions]))[0]
        return self._rows_at(self._located(positions))

    def _located(self, positions: Iterable[int]) -> Iterator[_SoupKey]:
        """The rows are in order of setting, and then of number."""
        first_positions = [0, *accumulate(self._done)]
        for position in positions:
            setting_index = bisect(first_positions, position) - 1
            yield setting_index, position - first_positions[setting_index]

    def __repr__(self) -> str:
        return f"<Survey {self.name!r} of {len(self):,} soups>"

    def _repr_html_(self) -> str:
        heading = {"name": self.name, "soups": len(self), "edges": self.edges}
        return record_table(heading | {"settings": self.settings, "objects": self.objects})

    def _block(self, setting_index: int, number: int) -> SoupColumns:
        return self._rows.block(setting_index, number, self._done[setting_index])

    def _rows_at(self, keys: Iterable[_SoupKey]) -> list[Soup]:
        """The rows of some soups, in the order given. Each block is read only once."""
        wanted = list(keys)
        found = {}
        for (setting_index, first), keys_in_block in groupby(sorted(wanted), _first_in_block):
            block = self._block(setting_index, first)
            for _, number in keys_in_block:
                [row] = rows_of(self._plan, setting_index, block.nth(number - first))
                found[setting_index, number] = row
        return Results(found[key] for key in wanted)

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
            columns = first_columns(self._plan, setting)
            is_alike = columns == soup[: len(columns)]
            if is_alike and (setting.symmetry or ASYMMETRIC) == symmetry:
                return setting
        return None

    def _number_of(self, soup: Soup) -> int | None:
        digits = str(soup.seed).removeprefix(self.root or "")
        if not digits.isdecimal():
            return None
        starts = self._plan.starts
        count = self._rows.wanted() if isinstance(starts, Listed) else starts.count
        is_past_the_end = count and int(digits) >= count
        return None if is_past_the_end else int(digits)

    def leaving(self, what: State, only: bool = False) -> list[Soup]:
        """The rows that left an object, or `only` such objects. "nothing" is those that died."""
        return Results(rows_leaving(self, what, only))

    def longest_lived(self, count: SupportsIndex = 3) -> list[Soup]:
        return self._greatest("lifespans", count)

    def most_populous(self, count: SupportsIndex = 3) -> list[Soup]:
        return self._greatest("populations", count)

    def _greatest(self, column: str, count: SupportsIndex) -> list[Soup]:
        """The top n soups lie in the n blocks with the highest peaks, so only those are read."""
        count = check_count(count, "The count")
        ranks = (
            rank
            for _, setting_index, first in heapq.nsmallest(count, self._totals.peaks[column])
            for rank in _ranks(setting_index, self._block(setting_index, first), column)
        )
        best = heapq.nsmallest(count, ranks)
        return self._rows_at((rank.setting_index, rank.number) for rank in best)

    @property
    def lifespans(self) -> Counter[int]:
        """How many soups had each lifespan."""
        return self._totals.lifespans

    @property
    def settings(self) -> list[SettingSummary]:
        return self._totals.settings

    @cached_property
    def _totals(self) -> _Totals:
        totals = _Totals(Results(), Counter(), {"lifespans": [], "populations": []}, [])
        for setting_index, (setting, done) in enumerate(
            zip(self._plan.settings, self._done, strict=True)
        ):
            lifespans, cut_offs = Counter[Any](), Counter[str | None]()
            total_population = 0
            for block in self._rows.blocks(setting_index, done):
                lifespans.update(block.lifespans)
                cut_offs.update(filter(None, block.cut_offs))
                total_population += sum(filter(None, block.populations))
                if len(totals.capped) < _MOST_CAPPED and CutOff.STEPS in block.cut_offs:
                    totals.capped.extend(_capped(setting_index, block))
                for column, peaks in totals.peaks.items():
                    if peak := max(filter(None, getattr(block, column)), default=0):
                        peaks.append(_Rank(-peak, setting_index, block.numbers[0]))
            del lifespans[None]  # Those that did not settle.
            summary = self._summary(setting, done, lifespans, cut_offs, total_population)
            totals.settings.append(summary)
            totals.lifespans.update(lifespans)
        return totals

    def _summary(
        self,
        setting: Setting,
        soups: int,
        lifespans: Counter[int],
        cut_offs: Counter[str | None],
        total_population: int,
    ) -> SettingSummary:
        rule, width, height, density = first_columns(self._plan, setting)
        mean = total_population / lifespans.total() if lifespans else None
        world_size = self._plan.blank(setting).size
        return SettingSummary(
            rule,
            width,
            height,
            density,
            soups=soups,
            settled=lifespans.total(),
            grew=cut_offs[CutOff.GROWS],
            capped_by_steps=cut_offs[CutOff.STEPS],
            capped_by_size=cut_offs[CutOff.SIZE],
            median_lifespan=_median(lifespans),
            longest_lifespan=max(lifespans, default=None),
            mean_population=mean,
            final_density=None if mean is None or world_size is None else mean / prod(world_size),
            symmetry=setting.symmetry,
        )

    @cached_property
    def objects(self) -> list[Found]:
        """The census: rule by rule, commonest first."""
        counts = {rule: Counter[str]() for rule in self._plan.values("rule")}
        example_keys: dict[tuple[Rule, str], list[_SoupKey]] = {}
        for setting_index, objects in enumerate(self._objects):
            rule = self._plan.settings[setting_index].rule
            for kind, (count, numbers) in objects.items():
                counts[rule][kind] += count
                keys = example_keys.setdefault((rule, kind), [])
                keys += [(setting_index, number) for number in numbers[: EXAMPLES - len(keys)]]

        # All the examples are fetched together, since many of them share a block.
        all_keys = [key for keys in example_keys.values() for key in keys]
        rows = dict(zip(all_keys, self._rows_at(all_keys), strict=True))
        census: list[Found] = Results()
        for rule, counts_by_kind in counts.items():
            total = counts_by_kind.total()
            for kind, count in sorted(counts_by_kind.items(), key=_commonest_first):
                examples = [rows[key] for key in example_keys[rule, kind]]
                census.append(_found(rule, kind, count, total, examples))
        return census


def _first_in_block(key: _SoupKey) -> _SoupKey:
    setting_index, number = key
    return setting_index, number - number % BLOCK


def _commonest_first(counted: tuple[str, int]) -> tuple[int, str]:
    kind, count = counted
    return -count, kind


def _found(rule: Rule, kind: str, count: int, total: int, examples: list[Soup]) -> Found:
    found, seeds = object_of_kind(kind, rule), [soup.seed for soup in examples]
    name = found.name if found.apgcode else found.label
    return Found(
        found.apgcode, name, count, seeds, str(rule), total / count, found.one_in, examples
    )


def _ranks(setting_index: int, block: SoupColumns, column: str) -> Iterator[_Rank]:
    figures = zip(getattr(block, column), block.numbers, strict=True)
    return (_Rank(-figure, setting_index, number) for figure, number in figures if figure)


def _capped(setting_index: int, block: SoupColumns) -> Iterator[_SoupKey]:
    cut_offs = zip(block.numbers, block.cut_offs, strict=True)
    return ((setting_index, number) for number, cut_off in cut_offs if cut_off == CutOff.STEPS)


def _median(counts: Counter[int]) -> float | None:
    if not counts:
        return None
    values, copies = np.array(sorted(counts.items())).T
    # The positions of the two middle values, which are the same one if the count is odd.
    middles = (counts.total() - 1) // 2, counts.total() // 2
    return float(values[copies.cumsum().searchsorted(middles, "right")].mean())


# The command line needs these, but they are not for users, so they are not methods.


def rows_leaving(survey: Survey, what: State, only: bool) -> Iterator[Soup]:
    soups = soups_leaving(survey._rows, survey._plan, survey._done, what, only)
    return (
        row for setting_index, soup in soups for row in rows_of(survey._plan, setting_index, soup)
    )


def first_capped(survey: Survey) -> list[Soup]:
    """The first few rows that reached the cap on steps."""
    return survey._rows_at(survey._totals.capped[:_MOST_CAPPED])


def flips_of(survey: Survey) -> Iterator[tuple[int, int, int | None, int | None]]:
    """For the first setting of some edits: each x, y, lifespan and final population."""
    starts = survey._plan.starts
    assert isinstance(starts, Flips)
    for block in survey._rows.blocks(0, survey._done[0]):
        for number, lifespan, _, population, _ in zip(*block, strict=True):
            yield *starts.cell(number), lifespan, population


def plan_of(survey: Survey) -> Plan:
    return survey._plan
