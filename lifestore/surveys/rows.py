"""A survey's rows. Some kinds of start add columns to those that all have."""

from collections import namedtuple
from collections.abc import Iterator
from itertools import repeat
from typing import Any, NamedTuple

from lifestore.formats import rle_writing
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


# A named tuple cannot add fields to its base. So each of these takes its fields from a longer named
# tuple, and names `Soup` as a second base in order to count as one.


class SymmetricSoup(namedtuple("SymmetricSoup", [*Soup._fields, "symmetry"]), Soup):  # type: ignore[misc]
    """A row of a survey that was given a symmetry."""

    __slots__ = ()


class Start(namedtuple("Start", [*Soup._fields, "start"]), Soup):  # type: ignore[misc]
    """A row of a collision or a listed start. `start` has its cells, as a line of RLE."""

    __slots__ = ()


class Flip(namedtuple("Flip", [*Soup._fields, "start", "x", "y"]), Soup):  # type: ignore[misc]
    """A row of a survey of edits. `start` is the grid with the cell at `x`, `y` flipped."""

    __slots__ = ()


def row_class(plan: Plan) -> type[Soup]:
    if isinstance(plan.starts, RandomSoups | CatagolueSoups):
        return SymmetricSoup if plan.settings[0].symmetry else Soup
    return Flip if isinstance(plan.starts, Flips) else Start


def first_columns(plan: Plan, setting: Setting) -> tuple[Any, ...]:
    """The rule, width, height and density, which all the rows of a setting share."""
    rule, size, density, _ = plan.starts.shown(setting)
    width, height = size or (None, None)
    return str(rule), width, height, density


def rows_of(plan: Plan, setting_index: int, block: SoupColumns) -> Iterator[Soup]:
    """The soups of `block` have to be consecutive."""
    setting = plan.settings[setting_index]
    numbers = range(block.numbers[0], block.numbers[-1] + 1)
    make_row, seed_of = row_class(plan)._make, plan.starts.seed
    first = first_columns(plan, setting)
    extras = _extra_columns(plan, setting, numbers)
    for number, lifespan, period, population, _, extra in zip(*block, extras, strict=False):
        yield make_row((*first, seed_of(number), lifespan, period, population, *extra))


def _extra_columns(plan: Plan, setting: Setting, numbers: range) -> Iterator[tuple[Any, ...]]:
    """For each start, the columns that its kind of row adds to those of `Soup`."""
    starts = plan.starts
    if isinstance(starts, RandomSoups | CatagolueSoups):
        return repeat((setting.symmetry,) if setting.symmetry else ())
    texts = map(rle_writing.one_line, starts.grids(plan.blank(setting), setting, numbers))
    if isinstance(starts, Flips):
        return ((text, *starts.cell(n)) for text, n in zip(texts, numbers, strict=True))
    return ((text,) for text in texts)
