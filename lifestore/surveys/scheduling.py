"""Handing out a survey's batches, and storing their results in order."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent import futures
from contextlib import closing, suppress
from itertools import islice
from math import prod

from lifestore.native.threads import Threads, cores
from lifestore.storage.survey_rows import BatchRows, SurveyRows
from lifestore.storage.world_rows import OvertakenError
from lifestore.surveys import batches
from lifestore.surveys.batches import Batch
from lifestore.surveys.plan import Plan
from lifestore.surveys.starts import MOST_CELLS_AT_ONCE

# Nobody knows beforehand what a rule's soups cost, so batches start small and grow to about this.
_BATCH_SECONDS, _MOST_GROWTH = 0.3, 8
_FIRST_CELLS, _FIRST_SOUPS, _MOST_SOUPS, _USUAL_SIZE = 1 << 16, 32, 4000, (32, 32)
# For each worker: batches under way, and batches that may wait behind a slow one to be stored.
_RUNNING_PER_WORKER, _UNSTORED_PER_WORKER = 2, 64
_PROGRESS_SECONDS = 0.25

SoupsProgress = Callable[[int, int], None]
"""Called a few times a second with the soups that are stored, and how many there are to be."""

_BatchFuture = futures.Future[tuple[BatchRows, float]]


def run(
    rows: SurveyRows,
    plan: Plan,
    wanted: int,
    executor: futures.Executor | None,
    workers: int,
    progress: SoupsProgress,
) -> None:
    """Bring each setting up to so many soups."""
    settings = len(plan.settings)
    while True:
        firsts = [min(done, wanted) for done in rows.done(settings)]
        to_do = {setting_index: range(first, wanted) for setting_index, first in enumerate(firsts)}
        done, total = sum(firsts), wanted * settings
        progress(done, total)
        # Another command may store the same soups first. Then this one goes on from there.
        with suppress(OvertakenError), closing(computed(plan, to_do, executor, workers)) as results:
            for ready in results:
                if ready:
                    rows.append(ready)
                    done += sum(len(batch.soups) for batch in ready)
                progress(done, total)
            return


def computed(
    plan: Plan,
    to_do: dict[int, range],
    executor: futures.Executor | None = None,
    workers: int | None = None,
) -> Generator[list[BatchRows], None, None]:
    """Some soups of some settings, in order: a few times a second, the batches that are ready."""
    workers = workers or cores()
    sizer, left = _BatchSizer(plan, workers), sum(map(len, to_do.values()))
    waiting = sizer.batches(to_do, left)
    under_way, jobs = set[_BatchFuture](), deque[_BatchFuture]()
    with Threads(workers) as threads:  # The kernel runs without the GIL, so they use all the cores.
        start = threads.start if executor is None else executor.submit
        try:
            while left:
                room = min(
                    _RUNNING_PER_WORKER * workers - len(under_way),
                    _UNSTORED_PER_WORKER * workers - len(jobs),
                )
                for batch in islice(waiting, room):
                    jobs.append(job := start(batches.run, batch))
                    under_way.add(job)
                ended, under_way = futures.wait(under_way, _PROGRESS_SECONDS, "FIRST_COMPLETED")
                for job in ended:
                    sizer.learn(*job.result())
                ready = []
                while jobs and jobs[0] not in under_way:
                    ready.append(jobs.popleft().result()[0])
                left -= sum(len(batch.soups) for batch in ready)
                yield ready
        finally:
            for job in under_way:
                job.cancel()


def recomputed(plan: Plan, setting_index: int, numbers: range) -> Iterator[BatchRows]:
    """Some soups of one setting, computed here and not stored."""
    with closing(computed(plan, {setting_index: numbers})) as results:
        for ready in results:
            yield from ready


class _BatchSizer:
    """Cuts soups into batches, of a size that it learns from those that have run."""

    def __init__(self, plan: Plan, workers: int) -> None:
        self._plan, self._workers = plan, workers
        self._sizes: dict[int, int] = {}

    def batches(self, to_do: dict[int, range], left: int) -> Iterator[Batch]:
        for setting_index, numbers in to_do.items():
            area = prod(self._plan.settings[setting_index].size or _USUAL_SIZE)
            first = max(min(_FIRST_CELLS // area, _FIRST_SOUPS), 1)
            while numbers:
                # Towards the end they shrink again, so that all workers finish together.
                fair = max(left // (_RUNNING_PER_WORKER * self._workers), 4 * first)
                size = min(
                    self._sizes.get(setting_index, first), fair, MOST_CELLS_AT_ONCE // area or 1
                )
                yield Batch(
                    self._plan.only(setting_index, numbers[:size]), setting_index, numbers[:size]
                )
                numbers, left = numbers[size:], left - len(numbers[:size])

    def learn(self, batch: BatchRows, seconds: float) -> None:
        growth = min(_BATCH_SECONDS / max(seconds, 1e-6), _MOST_GROWTH)
        self._sizes[batch.place] = min(max(int(len(batch.soups) * growth), 1), _MOST_SOUPS)
