"""The unit of work: a pure function of some starts, which any thread or worker can run."""

import time
from collections import Counter, defaultdict
from typing import NamedTuple

import lifestore
from lifestore.errors import LifeError
from lifestore.storage.survey_rows import BatchRows
from lifestore.surveys.kinds import kind_of
from lifestore.surveys.plan import Plan
from lifestore.surveys.soup_fates import fates_of


class Batch(NamedTuple):
    """Consecutive starts of one setting. Its plan has only those."""

    plan: Plan
    setting_index: int
    numbers: range
    version: str = lifestore.__version__


def other_version(who: str, theirs: str, ours: str) -> LifeError:
    return LifeError(
        f"{who} has {theirs}, and this survey is run by lifestore {ours}. "
        "Install the same version everywhere, so that the results agree."
    )


def run(batch: Batch) -> tuple[BatchRows, float]:
    """The results, and the seconds that they took."""
    if batch.version != lifestore.__version__:
        raise other_version("A worker", f"lifestore {lifestore.__version__}", batch.version)
    began = time.thread_time()
    plan = batch.plan
    [setting] = plan.settings
    blank = plan.blank(setting)
    soups = []
    counts = Counter[str]()
    soups_by_kind = defaultdict[str, set[int]](set)
    for numbers, cells in plan.starts.arrays(blank, setting, batch.numbers):
        fates = fates_of(blank, cells, plan.steps)
        soups += [(n, *outcome) for n, outcome in zip(numbers, fates.outcomes, strict=True)]
        for found, count in fates.counts.items():
            kind = kind_of(found)
            counts[kind] += count
            soups_by_kind[kind].update([numbers[index] for index in fates.soups[found]])
    objects = {kind: (count, sorted(soups_by_kind[kind])) for kind, count in counts.items()}
    return BatchRows(batch.setting_index, sorted(soups), objects), time.thread_time() - began
