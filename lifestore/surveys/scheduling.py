"""Handing out a survey's batches, and storing their results in order.

Batches end in any order, but one is stored only after all those before it. So how far a setting
has come is always one number, and a survey that is stopped at any moment can go on from there.
"""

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

# Nobody knows beforehand what a rule's soups cost, so batches start small and grow until one takes
# about so long. Longer ones would waste less on overhead, but lose more when a survey is stopped.
_BATCH_SECONDS = 0.3
# A batch is at most so many times the last one, whose soups may have been quick by chance.
_MOST_GROWTH = 8
# The first batch of a setting has at most so many cells, and so many soups.
_FIRST_CELLS, _FIRST_SOUPS = 1 << 16, 32
_MOST_SOUPS = 4000
# The size that is assumed for starts whose setting has none.
_USUAL_SIZE = 32, 32
# With a second batch in hand, a worker is not idle while its first is being stored.
_RUNNING_PER_WORKER = 2
# Results wait in memory behind a slow batch. More of them keep the other workers busy for longer.
_UNSTORED_PER_WORKER = 64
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
    sizer = _BatchSizer(plan, workers)
    soups_left = sum(map(len, to_do.values()))
    unstarted = sizer.batches(to_do, soups_left)
    running = set[_BatchFuture]()
    unstored = deque[_BatchFuture]()  # Running or ended, in the order in which they were started.
    with Threads(workers) as threads:  # The kernel runs without the GIL, so they use all the cores.
        start = threads.start if executor is None else executor.submit
        try:
            while soups_left:
                room_to_run = _RUNNING_PER_WORKER * workers - len(running)
                room_to_wait = _UNSTORED_PER_WORKER * workers - len(unstored)
                for batch in islice(unstarted, min(room_to_run, room_to_wait)):
                    job = start(batches.run, batch)
                    unstored.append(job)
                    running.add(job)
                ended, running = futures.wait(running, _PROGRESS_SECONDS, futures.FIRST_COMPLETED)
                for job in ended:
                    sizer.learn(*job.result())
                ready = []
                while unstored and unstored[0] not in running:
                    results, _seconds = unstored.popleft().result()
                    ready.append(results)
                soups_left -= sum(len(results.soups) for results in ready)
                yield ready
        finally:
            for job in running:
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

    def batches(self, to_do: dict[int, range], soups_left: int) -> Iterator[Batch]:
        """Each is cut only when it is asked for, so that it has the latest size."""
        for setting_index, numbers in to_do.items():
            while numbers:
                size = self._next_size(setting_index, soups_left)
                taken, numbers = numbers[:size], numbers[size:]
                soups_left -= len(taken)
                yield Batch(self._plan.only(setting_index, taken), setting_index, taken)

    def _next_size(self, setting_index: int, soups_left: int) -> int:
        area = prod(self._plan.settings[setting_index].size or _USUAL_SIZE)
        first_size = max(min(_FIRST_CELLS // area, _FIRST_SOUPS), 1)
        learnt_size = self._sizes.get(setting_index, first_size)
        # Towards the end batches shrink again, so that all workers finish together.
        fair_share = max(soups_left // (_RUNNING_PER_WORKER * self._workers), 4 * first_size)
        fits_in_memory = max(MOST_CELLS_AT_ONCE // area, 1)
        return min(learnt_size, fair_share, fits_in_memory)

    def learn(self, batch: BatchRows, seconds: float) -> None:
        growth = min(_BATCH_SECONDS / max(seconds, 1e-6), _MOST_GROWTH)
        size = int(len(batch.soups) * growth)
        self._sizes[batch.place] = min(max(size, 1), _MOST_SOUPS)
