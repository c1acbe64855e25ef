"""Which soups of a survey left some object."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from operator import or_

from lifestore.analysis.fate.look_ahead import LOOK_AHEAD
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
    """The place of each such soup's setting, and its figures."""
    is_nothing = isinstance(what, str) and letters_of(what) == "nothing"
    kinds = {} if is_nothing else _kinds(what, plan.values("rule"))
    return _soups(rows, plan, done, kinds, only)


def _soups(
    rows: SurveyRows, plan: Plan, done: list[int], kinds: dict[Rule, str], only: bool
) -> Iterator[tuple[int, SoupColumns]]:
    """With no kinds, it gives the soups that died out."""
    for setting_index, (setting, count) in enumerate(zip(plan.settings, done, strict=True)):
        if not kinds:
            for block in rows.blocks(setting_index, count):
                for n, population in enumerate(block.populations):
                    if population == 0:
                        yield setting_index, block.nth(n)
        elif (kind := kinds.get(setting.rule, "")) in rows.objects(setting_index):
            for first in range(0, count, BLOCK):
                block, ash = _recorded(rows, plan, setting_index, block_numbers(first, count))
                chosen = ash.pop(kind, 0)
                if only:
                    chosen &= ~reduce(or_, ash.values(), 0)
                for n, cut_off in enumerate(block.cut_offs):
                    # What a growing soup sheds is not counted, so it never leaves only one thing.
                    if chosen >> n & 1 and not (only and cut_off):
                        yield setting_index, block.nth(n)


def _recorded(
    rows: SurveyRows, plan: Plan, setting_index: int, numbers: range
) -> tuple[SoupColumns, Ash]:
    """Soups from release 2.0.0 are run again, and only once if the store can be written to."""
    block, ash = rows.block_and_ash(setting_index, numbers.start, numbers.stop)
    if ash.pop(UNRECORDED, 0):
        for batch in scheduling.recomputed(plan, setting_index, numbers):
            add_ash(ash, numbers.start, batch.objects)
        with suppress(ReadOnlyError):
            rows.replace_block(setting_index, numbers, list(zip(*block, strict=True)), ash)
    return block, ash


def is_a_word(what: str) -> bool:
    """Whether it names something that a soup can leave, and that has no pattern."""
    return letters_of(what) == "nothing" or _growth_code(what) is not None


def _growth_code(what: str) -> str | None:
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
        if fates.outcomes[0].lifespan == 0 and fates.counts.total() == 1:
            kinds[rule] = kind_of(next(iter(fates.counts)))
    if not kinds:
        raise InputError(
            f"Under this survey's rules, {pattern.origin.source or 'that'} is not one object. "
            "A census counts each still life, oscillator and ship by itself."
        )
    return kinds
