"""Handing out a survey's batches, and storing their results in order."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import ExitStack, suppress
from itertools import islice

from lifestore.storage.survey_rows import BatchRows, SurveyRows
from lifestore.storage.world_rows import OvertakenError
from lifestore.surveys import batches
from lifestore.surveys.batches import Batch
from lifestore.surveys.plan import Plan

# Nobody knows beforehand what a rule's soups cost, so batches start small and grow to about this.
_BATCH_SECONDS, _GROWTH = 0.3, 8
_FIRST_CELLS, _MOST_CELLS, _FIRST_SOUPS, _MOST_SOUPS = 1 << 16, 1 << 23, 32, 4000
# For each worker: batches under way, and batches that may wait behind a slow one to be stored.
_UNDER_WAY, _WAITING = 2, 64
_PATIENCE_SECONDS = 0.25

Progress = Callable[[int, int], None]
"""Called a few times a second with the soups that are stored, and how many there are to be."""

_Job = futures.Future[tuple[BatchRows, float]]


def run(
    rows: SurveyRows,
    plan: Plan,
    wanted: int,
    executor: futures.Executor | None,
    workers: int,
    progress: Progress,
) -> None:
    """Bring each setting up to so many soups."""
    with ExitStack() as stack:
        if executor is None:  # The kernel runs without the GIL, so threads use all the cores.
            executor = futures.ThreadPoolExecutor(workers)
            stack.callback(executor.shutdown, wait=False)
        while True:
            # Another command may store the same soups first. Then this one goes on from there.
            with suppress(OvertakenError):
                return _Run(rows, plan, wanted, workers).finish(executor, progress)


class _Run:
    def __init__(self, rows: SurveyRows, plan: Plan, wanted: int, workers: int) -> None:
        self._rows, self._plan, self._wanted, self._workers = rows, plan, wanted, workers
        self._starts = [min(done, wanted) for done in rows.done(len(plan.settings))]
        self._sizes: dict[int, int] = {}

    def finish(self, executor: futures.Executor, progress: Progress) -> None:
        done, total = sum(self._starts), self._wanted * len(self._starts)
        to_do, under_way = self._batches(total - done), set[_Job]()
        jobs: deque[_Job] = deque()
        try:
            while done < total:
                progress(done, total)
                room = _WAITING * self._workers - len(jobs)
                for batch in islice(to_do, min(_UNDER_WAY * self._workers - len(under_way), room)):
                    jobs.append(job := executor.submit(batches.run, batch))
                    under_way.add(job)
                ended, under_way = futures.wait(under_way, _PATIENCE_SECONDS, "FIRST_COMPLETED")
                for job in ended:
                    self._learn(*job.result())
                ready = []
                while jobs and jobs[0] not in under_way:
                    ready.append(jobs.popleft().result()[0])
                if ready:
                    self._rows.append(ready)
                    done += sum(len(batch.soups) for batch in ready)
            progress(done, total)
        finally:
            for job in under_way:
                job.cancel()

    def _batches(self, left: int) -> Iterator[Batch]:
        for place, start in enumerate(self._starts):
            area = self._plan.settings[place].size.width * self._plan.settings[place].size.height
            first = max(min(_FIRST_CELLS // area, _FIRST_SOUPS), 1)
            while start < self._wanted:
                # Towards the end they shrink again, so that all workers finish together.
                fair = max(left // (_UNDER_WAY * self._workers), 4 * first)
                size = min(self._sizes.get(place, first), fair, _MOST_CELLS // area or 1)
                numbers = range(start, min(start + size, self._wanted))
                yield Batch.of(self._plan, place, numbers)
                start, left = numbers.stop, left - len(numbers)

    def _learn(self, batch: BatchRows, seconds: float) -> None:
        growth = min(_BATCH_SECONDS / max(seconds, 1e-6), _GROWTH)
        self._sizes[batch.place] = min(max(int(len(batch.soups) * growth), 1), _MOST_SOUPS)
