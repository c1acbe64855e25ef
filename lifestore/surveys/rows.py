"""A survey's rows. Some kinds of start add columns to those that all have."""

from collections import namedtuple
from collections.abc import Iterator
from itertools import repeat
from typing import Any, NamedTuple

from lifestore.formats import rle
from lifestore.notebook import tabular
from lifestore.storage.survey_rows import SoupColumns
from lifestore.surveys.plan import Plan
from lifestore.surveys.starts import CatagolueSoups, Flips, RandomSoups, Setting


@tabular()
class Soup(NamedTuple):
    """`population` is at the lifespan. The last three are None for a soup that did not settle."""

    rule: str
    width: int | None
    height: int | None
    density: float | None
    seed: int | str
    lifespan: int | None
    period: int | None
    population: int | None


def _soup_with(name: str, *columns: str) -> Any:
    fields = namedtuple(name, Soup._fields + columns)  # type: ignore[misc]
    return type(name, (fields, Soup), {"__slots__": (), "__module__": __name__})


SymmetricSoup = _soup_with("SymmetricSoup", "symmetry")
Start = _soup_with("Start", "start")
Flip = _soup_with("Flip", "start", "x", "y")


def row_class(plan: Plan) -> Any:
    if isinstance(plan.starts, RandomSoups | CatagolueSoups):
        return SymmetricSoup if plan.settings[0].symmetry else Soup
    return Flip if isinstance(plan.starts, Flips) else Start


def first_columns(plan: Plan, setting: Setting) -> tuple[Any, ...]:
    rule, size, density, _ = plan.starts.shown(setting)
    return str(rule), *(size or (None, None)), density


def rows_of(plan: Plan, setting_index: int, block: SoupColumns) -> Iterator[Soup]:
    """The soups of `block` have to be consecutive."""
    setting, numbers = plan.settings[setting_index], range(block.numbers[0], block.numbers[-1] + 1)
    row, first, seed = row_class(plan), first_columns(plan, setting), plan.starts.seed
    extras = _last_columns(plan, setting, numbers)
    for number, lifespan, period, population, _, last in zip(*block, extras, strict=False):
        yield row(*first, seed(number), lifespan, period, population, *last)


def _last_columns(plan: Plan, setting: Setting, numbers: range) -> Iterator[tuple[Any, ...]]:
    starts = plan.starts
    if isinstance(starts, RandomSoups | CatagolueSoups):
        return repeat((setting.symmetry,) if setting.symmetry else ())
    texts = map(rle.one_line, starts.grids(plan.blank(setting), setting, numbers))
    if isinstance(starts, Flips):
        return ((text, *starts.cell(n)) for text, n in zip(texts, numbers, strict=True))
    return zip(texts)
