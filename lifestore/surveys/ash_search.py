"""Which soups of a survey left some object in their ash.

With each block of soups, the store keeps a number for each kind of object. Its bit n says whether
the nth soup of the block left one.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from operator import or_

from lifestore.analysis.fate import LOOK_AHEAD
from lifestore.analysis.objects import named_objects
from lifestore.engine import CONWAY, Edges, Grid, Rule
from lifestore.errors import InputError
from lifestore.formats.parsing import State, as_pattern
from lifestore.storage.failures import ReadOnlyError
from lifestore.storage.survey_rows import (
    BLOCK,
    UNRECORDED,
    Ash,
    SoupColumns,
    SurveyRows,
    add_ash,
    block_numbers,
)
from lifestore.surveys import scheduling
from lifestore.surveys.kinds import kind_of
from lifestore.surveys.plan import Plan
from lifestore.surveys.soup_fates import fates_of
from lifestore.text import letters_of


def soups_leaving(
    rows: SurveyRows, plan: Plan, done: list[int], what: State, only: bool
) -> Iterator[tuple[int, SoupColumns]]:
    """The index of each such soup's setting, and its figures. `done` counts each one's soups."""
    if _is_nothing(what):
        return _soups_that_died(rows, done)
    return _soups_with_kind(rows, plan, done, _kinds(what, plan.values("rule")), only)


def _soups_that_died(rows: SurveyRows, done: list[int]) -> Iterator[tuple[int, SoupColumns]]:
    for setting_index, count in enumerate(done):
        for block in rows.blocks(setting_index, count):
            for n, population in enumerate(block.populations):
                if population == 0:
                    yield setting_index, block.nth(n)


def _soups_with_kind(
    rows: SurveyRows, plan: Plan, done: list[int], kinds: dict[Rule, str], only: bool
) -> Iterator[tuple[int, SoupColumns]]:
    for setting_index, (setting, count) in enumerate(zip(plan.settings, done, strict=True)):
        kind = kinds.get(setting.rule)
        if kind is None or kind not in rows.objects(setting_index):
            continue
        for first in range(0, count, BLOCK):
            block, ash = _block_and_ash(rows, plan, setting_index, block_numbers(first, count))
            for soup in _matches_in(block, ash, kind, only):
                yield setting_index, soup


def _matches_in(block: SoupColumns, ash: Ash, kind: str, only: bool) -> Iterator[SoupColumns]:
    matches = ash.get(kind, 0)
    if only:
        left_others = reduce(or_, (soups for other, soups in ash.items() if other != kind), 0)
        matches &= ~left_others
    for n, cut_off in enumerate(block.cut_offs):
        # What a growing soup sheds is not counted, so it never leaves only one thing.
        if only and cut_off:
            continue
        if matches >> n & 1:
            yield block.nth(n)


def _block_and_ash(
    rows: SurveyRows, plan: Plan, setting_index: int, numbers: range
) -> tuple[SoupColumns, Ash]:
    """Release 2.0.0 kept no ash, so its soups are run again. If possible, the ash is then kept."""
    block, ash = rows.block_and_ash(setting_index, numbers.start, numbers.stop)
    if ash.pop(UNRECORDED, 0):
        for batch in scheduling.recomputed(plan, setting_index, numbers):
            add_ash(ash, numbers.start, batch.objects)
        with suppress(ReadOnlyError):
            rows.replace_block(setting_index, numbers, list(zip(*block, strict=True)), ash)
    return block, ash


def is_a_word(what: str) -> bool:
    """Whether it names something that a soup can leave, and that has no pattern."""
    return _is_nothing(what) or _growth_code(what) is not None


def _is_nothing(what: State) -> bool:
    return isinstance(what, str) and letters_of(what) == "nothing"


def _growth_code(what: str) -> str | None:
    """The apgcode of a growing pattern, from that code or its name. Such codes start with `yl`."""
    if re.fullmatch(r"yl\d+_\w+", what):
        return what
    growing = ((code, name) for code, (name, _) in named_objects.names() if code.startswith("yl"))
    return next((code for code, name in growing if letters_of(name) == letters_of(what)), None)


def _kinds(what: State, rules: tuple[Rule, ...]) -> dict[Rule, str]:
    """How a census stores it, under each rule in which it is one object."""
    if isinstance(what, str) and (code := _growth_code(what)):
        return dict.fromkeys(rules, code)
    pattern, kinds = as_pattern(what), {}
    cells = pattern.place(edges=Edges.OPEN, rule=CONWAY).to_numpy()
    for rule in rules:
        fates = fates_of(Grid(rule=rule), cells[None], LOOK_AHEAD)
        is_one_object = fates.outcomes[0].lifespan == 0 and fates.counts.total() == 1
        if is_one_object:
            kinds[rule] = kind_of(next(iter(fates.counts)))
    if not kinds:
        raise InputError(
            f"Under this survey's rules, {pattern.origin.source or 'that'} is not one object. "
            "A census counts each still life, oscillator and ship by itself."
        )
    return kinds
