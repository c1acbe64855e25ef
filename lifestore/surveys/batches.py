"""The unit of work: a pure function of some seeds, which any thread or worker can run."""

import time
from typing import NamedTuple

import lifestore
from lifestore.errors import LifeError
from lifestore.storage.survey_rows import BatchRows
from lifestore.surveys.kinds import kind_of
from lifestore.surveys.plan import Plan, Setting
from lifestore.surveys.soup_fates import fates_of


class Batch(NamedTuple):
    """Consecutive soups of one setting. Its plan has only that one, so that it travels light."""

    plan: Plan
    place: int
    numbers: range
    version: str = lifestore.__version__

    @classmethod
    def of(cls, plan: Plan, place: int, numbers: range) -> "Batch":
        rule, size, density = plan.settings[place]
        alone = Plan((rule,), (size,), (density,), plan.edges, plan.root, plan.steps)
        return cls(alone, place, numbers)

    @property
    def setting(self) -> Setting:
        return self.plan.settings[0]


def other_version(who: str, theirs: str, ours: str) -> LifeError:
    return LifeError(
        f"{who} has {theirs}, and this survey is run by lifestore {ours}. "
        "Install the same version everywhere, so that the results agree."
    )


def run(batch: Batch) -> tuple[BatchRows, float]:
    """The results, and the seconds that they took."""
    if batch.version != lifestore.__version__:
        raise other_version("A worker", f"lifestore {lifestore.__version__}", batch.version)
    began, plan, setting, numbers = time.thread_time(), batch.plan, batch.setting, batch.numbers
    fates = fates_of(plan.blank(setting), plan.cells(setting, numbers), plan.steps)
    objects = {
        kind_of(found): (count, [numbers[soup] for soup in fates.examples(found)])
        for found, count in fates.counts.items()
    }
    soups = [
        (number, own.lifespan, own.period, own.population, own.cut_off)
        for number, own in zip(numbers, fates.outcomes, strict=True)
    ]
    return BatchRows(batch.place, soups, objects), time.thread_time() - began
