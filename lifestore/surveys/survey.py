"""A survey as its reader sees it: a row for each soup, and what they add up to."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, SupportsIndex, overload

import numpy as np

from lifestore.analysis import named_objects
from lifestore.analysis.soup_fates import EXAMPLES, CutOff
from lifestore.engine import Edges, Grid, Rule, Size
from lifestore.engine.limits import check_count, check_type
from lifestore.storage.survey_rows import SurveyRows, code_and_label
from lifestore.surveys.plan import Plan, Setting


class Soup(NamedTuple):
    """`population` is at the lifespan. The last three are None for a soup that did not settle."""

    rule: str
    width: int
    height: int
    density: float
    seed: int | str
    lifespan: int | None
    period: int | None
    population: int | None


class SettingSummary(NamedTuple):
    """Soups that did not settle grew steadily, or reached the cap on steps or on size.

    The later figures are of those that settled. On the open plane there is no final density.
    """

    rule: str
    width: int
    height: int
    density: float
    soups: int
    settled: int
    grew: int
    capped_by_steps: int
    capped_by_size: int
    median_lifespan: float | None
    longest_lifespan: int | None
    mean_population: float | None
    final_density: float | None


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


class Survey:
    """Get one from a `Store`. It is a sequence of `Soup` rows, read as they are needed."""

    def __init__(self, rows: SurveyRows, plan: Plan) -> None:
        self.name, self._rows, self._plan = rows.name, rows, plan
        with rows.database.reading():  # All is as of this moment, though the survey may run on.
            self._done, self._objects = rows.done(len(plan.settings)), rows.objects()
            self.wanted = rows.wanted() * len(plan.settings)

    @property
    def edges(self) -> Edges:
        return self._plan.edges

    @property
    def root(self) -> str | None:
        return self._plan.root

    @property
    def steps(self) -> int:
        return self._plan.steps

    def __len__(self) -> int:
        return sum(self._done)

    def __iter__(self) -> Iterator[Soup]:
        for place, done in enumerate(self._done):
            yield from self._soups(place, range(done))

    @overload
    def __getitem__(self, index: SupportsIndex) -> Soup: ...
    @overload
    def __getitem__(self, index: slice) -> list[Soup]: ...
    def __getitem__(self, index: SupportsIndex | slice) -> Soup | list[Soup]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        position, ends = range(len(self))[index], np.cumsum(self._done)
        place = int(ends.searchsorted(position, "right"))
        return self._soup(place, position - int(ends[place]) + self._done[place])

    def __repr__(self) -> str:
        return f"<Survey {self.name!r} of {len(self):,} soups>"

    def _soups(self, place: int, numbers: range) -> Iterator[Soup]:
        head, seed = _columns(self._plan.settings[place]), self._plan.seed
        for number, *figures in self._rows.soups(place, numbers):
            yield Soup(*head, seed(number), *figures)

    def _soup(self, place: int, number: int) -> Soup:
        for soup in self._soups(place, range(number, number + 1)):
            return soup
        raise self._rows.damaged()

    def grid(self, soup: Soup) -> Grid:
        """A row's soup at generation 0, which `Store.create` turns into a world."""
        check_type(soup, Soup, "A soup is a row such as survey[0]")
        setting = Setting(Rule.of(soup.rule), Size(soup.width, soup.height), soup.density)
        return self._plan.grid(setting, soup.seed)

    def longest_lived(self, count: SupportsIndex = 3) -> list[Soup]:
        return self._greatest("lifespan", count)

    def most_populous(self, count: SupportsIndex = 3) -> list[Soup]:
        return self._greatest("population", count)

    def _greatest(self, column: str, count: SupportsIndex) -> list[Soup]:
        places = self._rows.greatest(column, check_count(count, "The count"), self._done)
        return [self._soup(*place) for place in places]

    @property
    def lifespans(self) -> Counter[int]:
        """How many soups had each lifespan."""
        return self._summed_up[1]

    @property
    def settings(self) -> list[SettingSummary]:
        return self._summed_up[0]

    @cached_property
    def _summed_up(self) -> tuple[list[SettingSummary], Counter[int]]:
        summaries, overall = [], Counter[int]()
        for place, (setting, done) in enumerate(zip(self._plan.settings, self._done, strict=True)):
            lifespans, cut_off, cells = self._rows.totals(place, done)
            mean = cells / lifespans.total() if lifespans else None
            area = setting.size.width * setting.size.height
            density = None if mean is None or self.edges is Edges.OPEN else mean / area
            counts = (
                done,
                lifespans.total(),
                *(cut_off[why] for why in (CutOff.GROWS, CutOff.STEPS, CutOff.SIZE)),
            )
            figures = _median(lifespans), max(lifespans, default=None), mean, density
            summaries.append(SettingSummary._make((*_columns(setting), *counts, *figures)))
            overall.update(lifespans)
        return summaries, overall

    @cached_property
    def objects(self) -> list[Found]:
        """The census: rule by rule, commonest first."""
        counts = {rule: Counter[str]() for rule in self._plan.rules}
        places: dict[tuple[Rule, str], list[tuple[int, int]]] = {}
        for place, kind, count, numbers in self._objects:
            rule = self._plan.settings[place].rule
            counts[rule][kind] += count
            places.setdefault((rule, kind), []).extend((place, number) for number in numbers)
        with self._rows.database.reading():
            return [
                self._found(rule, kind, count, own.total(), places[rule, kind][:EXAMPLES])
                for rule, own in counts.items()
                for kind, count in sorted(own.items(), key=lambda pair: (-pair[1], pair[0]))
            ]

    def _found(
        self, rule: Rule, kind: str, count: int, total: int, places: list[tuple[int, int]]
    ) -> Found:
        apgcode, label = code_and_label(kind)
        name, theirs = named_objects.known(apgcode, rule) or (label, None)
        examples = [self._soup(*where) for where in places]
        seeds = [soup.seed for soup in examples]
        return Found(apgcode, name, count, seeds, str(rule), total / count, theirs, examples)


def _columns(setting: Setting) -> tuple[str, int, int, float]:
    return str(setting.rule), *setting.size, setting.density


def _median(counts: Counter[int]) -> float | None:
    if not counts:
        return None
    values, copies = np.array(sorted(counts.items())).T
    middles = (counts.total() - 1) // 2, counts.total() // 2
    return float(values[copies.cumsum().searchsorted(middles, "right")].mean())


def plan_of(survey: Survey) -> Plan:
    return survey._plan
