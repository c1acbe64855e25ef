"""Checking every row of every survey, and computing again what is damaged."""

import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from lifestore.errors import DamageError, NotFoundError
from lifestore.storage import survey_repair
from lifestore.storage.catalog import Catalog
from lifestore.storage.survey_rows import (
    BLOCK,
    Ash,
    Counts,
    SurveyRows,
    add_ash,
    add_counts,
    block_numbers,
)
from lifestore.surveys import scheduling
from lifestore.surveys.plan import Plan, plan_in
from lifestore.surveys.starts import Listed


class Flaw(NamedTuple):
    """`mend` is None if nothing can be done about it."""

    problem: str
    mend: Callable[[], None] | None = None


def problems(catalog: Catalog) -> list[str]:
    """The first flaw of each damaged survey."""
    first_flaws = (next(_damage_to(rows), None) for rows in _surveys(catalog))
    return [flaw.problem for flaw in first_flaws if flaw]


def repair(catalog: Catalog) -> None:
    """Compute again the results that are damaged."""
    for rows in _surveys(catalog):
        tried = []
        with suppress(NotFoundError, DamageError):  # Verifying then reports whatever is left.
            for problem, mend in _damage_to(rows):
                if mend:
                    mend()
                    tried.append(problem)
        if tried and not any(_damage_to(rows)):
            for problem in tried:
                logging.getLogger(__name__).warning("%s That is now mended.", problem)


def check_plans(catalog: Catalog) -> None:
    for rows in _surveys(catalog):
        _checked_plan(rows)


def losses(catalog: Catalog) -> Iterator[str]:
    """What the surveys of a salvaged store lack. One that cannot be run any more is removed."""
    for rows in _surveys(catalog):
        try:
            _restore_wanted(rows, plan_in(rows))
            settings = range(len(_checked_plan(rows).settings))
        except DamageError:
            catalog.remove([], [rows.id])
            yield f"The survey {rows.name!r} is lost with its starts or their number."
            continue
        try:
            rows.done(len(settings))
        except DamageError:  # Only counting tells how far it had come, and rows may be missing.
            if any(_done(rows, index) < rows.wanted() for index in settings):
                yield f"The survey {rows.name!r} may have lost soups. Run it again to finish it."


def _surveys(catalog: Catalog) -> list[SurveyRows]:
    return [SurveyRows(catalog.database, key, name) for name, key in catalog.surveys().items()]


def _checked_plan(rows: SurveyRows) -> Plan:
    """Reads all of a survey that cannot be computed again, which raises DamageError if need be."""
    plan, wanted = plan_in(rows), rows.wanted()
    if isinstance(plan.starts, Listed):
        for first in range(0, wanted, BLOCK):
            rows.starts(range(first, first + 1))  # To read one start checks its whole block.
    return plan


def _damage_to(rows: SurveyRows) -> Iterator[Flaw]:
    """The caller may mend each flaw before it asks for the next, so nothing is read ahead."""
    try:
        plan = _checked_plan(rows)
        settings = len(plan.settings)
        yield from _strays(rows, survey_repair.strays(rows, settings))
        for setting_index in range(settings):
            yield from _damage_to_setting(rows, plan, setting_index)
    except DamageError as error:
        yield Flaw(error.cause)
    except NotFoundError:  # It was removed meanwhile.
        return


def _damage_to_setting(rows: SurveyRows, plan: Plan, setting_index: int) -> Iterator[Flaw]:
    read_census = partial(rows.objects, setting_index)
    yield from _flaw_in_reading(read_census, partial(_recount, rows, plan, setting_index))
    with rows.database.reading():
        done = rows.state(setting_index).done
        surplus = survey_repair.surplus(rows, setting_index, done)
    yield from _strays(rows, surplus)
    for first in range(0, done, BLOCK):
        read_block = partial(rows.block, setting_index, first, done)
        rerun = partial(_rerun, rows, plan, setting_index, block_numbers(first, done))
        yield from _flaw_in_reading(read_block, rerun)


def _flaw_in_reading(read: Callable[[], object], mend: Callable[[], None]) -> Iterator[Flaw]:
    try:
        read()
    except DamageError as error:
        yield Flaw(error.cause, mend)


def _strays(rows: SurveyRows, found: survey_repair.Strays) -> Iterator[Flaw]:
    if found:
        problem = f"The survey {rows.name!r} is damaged: it has rows that belong nowhere."
        yield Flaw(problem, partial(survey_repair.drop, rows.database, found))


def _rerun(rows: SurveyRows, plan: Plan, setting_index: int, numbers: range) -> None:
    soups, ash = [], Ash()
    for batch in scheduling.recomputed(plan, setting_index, numbers):
        soups += batch.soups
        add_ash(ash, numbers.start, batch.objects)
    rows.replace_block(setting_index, numbers, soups, ash)


def _recount(rows: SurveyRows, plan: Plan, setting_index: int) -> None:
    """A census is a sum, so it takes all the soups of its setting."""
    done, counts = _done(rows, setting_index), Counts()
    for batch in scheduling.recomputed(plan, setting_index, range(done)):
        add_counts(counts, batch.objects)
    with rows.database.writing():
        if _done(rows, setting_index) == done:  # Unless another command has added soups.
            survey_repair.replace_census(rows, setting_index, done, counts)


def _restore_wanted(rows: SurveyRows, plan: Plan) -> None:
    """Work out how many soups were asked for, in case the stored number is damaged."""
    if isinstance(plan.starts, Listed):
        rows.restore_wanted(survey_repair.count_starts(rows))
    else:
        rows.restore_wanted(max(_done(rows, index) for index in range(len(plan.settings))))


def _done(rows: SurveyRows, setting_index: int) -> int:
    try:
        return rows.state(setting_index).done
    except DamageError:
        return survey_repair.count_soups(rows, setting_index)
